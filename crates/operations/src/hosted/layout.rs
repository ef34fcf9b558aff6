//! The files that are read from a project's folder, and not through its graph. A snapshot carries them, masked.

use std::fs;
use std::path::Path;

use callweave_facts::{Source, decode, file_name, join_path};
use callweave_index::Enclosure;
use callweave_secrets::{Origin, masked};
use callweave_supply::licenses::Project;

use crate::Failure;

const OF_HISTORY: [&str; 2] = [".mailmap", ".git-blame-ignore-revs"];
/// Those nearest to the root are kept.
const MOST_FILES: usize = 1_000;
const MOST_BYTES: u64 = 256 << 10;

pub(super) fn unwritable(cause: std::io::Error) -> Failure {
    Failure::Unavailable(format!("cannot write to the cache: {cause}"))
}

/// A commit can name any path, so none may lead up or into git's own folder.
fn is_wanted(path: &str) -> bool {
    let mut folders = path.rsplit('/').skip(1);
    let is_plain = |it: &str| !it.is_empty() && it.len() < 256 && !it.starts_with('.');
    (OF_HISTORY.contains(&path) || Project::reads(file_name(path)))
        && path.len() < 1_000
        && !path.contains(['\\', ':'])
        && folders.all(is_plain)
}

pub(super) fn of(tree: &dyn Source) -> Vec<Enclosure> {
    let mut files = tree.list().unwrap_or_default();
    files.retain(|it| it.size <= MOST_BYTES && is_wanted(&it.path));
    files.sort_by_key(|it| it.path.matches('/').count());
    let read = |path: String| {
        let text = masked(&decode(&tree.read(&path).ok()?), Origin::Prose).into_owned();
        Some((path, text.into_bytes()))
    };
    files
        .into_iter()
        .take(MOST_FILES)
        .filter_map(|it| read(it.path))
        .collect()
}

/// Removes those of an earlier commit from a clone.
pub(super) fn clear(clone: &Path) -> Result<(), Failure> {
    let entries = fs::read_dir(clone).map_err(unwritable)?.flatten();
    entries
        .filter(|it| it.file_name() != ".git")
        .map(|it| it.path())
        .try_for_each(|it| {
            if it.is_dir() {
                fs::remove_dir_all(it)
            } else {
                fs::remove_file(it)
            }
        })
        .map_err(unwritable)
}

pub(super) fn write(folder: &Path, files: &[Enclosure]) -> Result<(), Failure> {
    files.iter().try_for_each(|(name, bytes)| {
        let inside = join_path("", name)
            .ok_or_else(|| Failure::Crashed(format!("a snapshot encloses {name}")))?;
        let place = folder.join(inside);
        fs::create_dir_all(place.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&place, bytes))
            .map_err(unwritable)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_manifests_and_licences_below_the_root_are_laid_out() {
        let wanted = ["COPYING.txt", ".mailmap", "web/package.json"];
        let others = [
            "a.py",
            "../LICENSE",
            "/LICENSE",
            ".git/LICENSE",
            "a/../../LICENSE",
            "..\\LICENSE-MIT",
            "C:/LICENSE",
        ];
        assert_eq!(
            Vec::from_iter(
                wanted
                    .into_iter()
                    .chain(others)
                    .filter(|it| super::is_wanted(it))
            ),
            wanted
        );
    }
}
