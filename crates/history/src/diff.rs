//! A unified diff, laid over the files on disk or taken off them.

use callweave_facts::join_path;
use callweave_index::{Graph, Patch};
use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};

use crate::Error;

/// What turns the files on disk into the other side of a diff.
pub enum Applied {
    /// The disk has the change, and this undoes it.
    Already(Patch),
    NotYet(Patch),
}

/// One file's part of a diff. A side's path is `None` if the file is not there.
struct Part<'d> {
    paths: [Option<String>; 2],
    is_copy: bool,
    hunks: &'d diffy::Patch<'d, str>,
}

/// Line endings are set aside on both sides, as a diff seldom keeps those of the checkout.
pub fn apply_diff(diff: &str, disk: &Graph) -> Result<Applied, Error> {
    if diff.trim().is_empty() {
        return Ok(Applied::Already(Patch::new()));
    }
    if diff.lines().any(|it| it.starts_with("@@@ ")) {
        return Err(Error::Diff(
            "it is a combined diff, of a merge; give `git diff HEAD` instead".to_owned(),
        ));
    }
    let diff: String = diff.lines().flat_map(|it| [it, "\n"]).collect();
    let options = match diff.lines().any(|it| it.starts_with("diff --git ")) {
        true => ParseOptions::gitdiff(),
        false => ParseOptions::unidiff(),
    };
    let files: Result<Vec<_>, _> = PatchSet::parse(&diff, options).collect();
    let files = files.map_err(|cause| {
        Error::Diff(format!(
            "{cause}; it must be a unified diff, without colours"
        ))
    })?;
    let mut parts = Vec::new();
    for file in &files {
        parts.extend(Part::of(file, disk)?);
    }
    // A hunk at the edge of a file can fit both ways. The side of which more lines are found is the disk's.
    let hunks = || parts.iter().flat_map(|it| it.hunks.hunks());
    let grows = hunks().map(|it| it.new_range().len()).sum::<usize>()
        >= hunks().map(|it| it.old_range().len()).sum::<usize>();
    match (patch(&parts, disk, true), patch(&parts, disk, false)) {
        (Ok(undo), Ok(_)) if grows => Ok(Applied::Already(undo)),
        (_, Ok(apply)) => Ok(Applied::NotYet(apply)),
        (Ok(undo), _) => Ok(Applied::Already(undo)),
        (Err(undone), Err(applied)) => Err(Error::Diff(match undone == applied {
            true if disk.files().find(&applied).is_none() => {
                format!("the project has no {applied}; paths must be from its root")
            }
            true => format!("{applied} on disk matches neither side of it"),
            false => {
                format!("{undone} on disk is not its new side, and {applied} is not its old side")
            }
        })),
    }
}

impl<'d> Part<'d> {
    /// `None` for a file that is not indexed text.
    fn of(file: &'d FilePatch<'d, str>, disk: &Graph) -> Result<Option<Self>, Error> {
        let operation = file.operation();
        let written = match operation {
            FileOperation::Create(path) => [None, Some(path)],
            FileOperation::Delete(path) => [Some(path), None],
            FileOperation::Modify {
                original: from,
                modified: to,
            }
            | FileOperation::Rename { from, to }
            | FileOperation::Copy { from, to } => [Some(from), Some(to)],
        };
        let is_prefixed = !matches!(
            operation,
            FileOperation::Rename { .. } | FileOperation::Copy { .. }
        );
        let mut paths = [None, None];
        for (path, written) in paths.iter_mut().zip(written) {
            let Some(written) = written else { continue };
            let bare = if is_prefixed {
                without_prefix(written, disk)
            } else {
                written
            };
            let inside = join_path("", bare).filter(|it| !it.is_empty() && !bare.starts_with('/'));
            *path = Some(inside.ok_or_else(|| {
                Error::Diff(format!("{} is outside the project", written.escape_debug()))
            })?);
        }
        // `diff -u old new` names two files for one.
        if let (FileOperation::Modify { .. }, [Some(old), Some(new)]) = (operation, &paths) {
            let path = if disk.files().find(new).is_some() {
                new
            } else {
                old
            };
            paths = [Some(path.clone()), Some(path.clone())];
        }
        let is_special = [file.old_mode(), file.new_mode()]
            .iter()
            .any(|it| matches!(it, Some(FileMode::Symlink | FileMode::Gitlink)));
        let is_skipped = paths
            .iter()
            .flatten()
            .any(|it| disk.files().skips(it) || !disk.files().below(it).is_empty());
        let hunks = file
            .patch()
            .as_text()
            .filter(|_| !is_special && !is_skipped);
        let is_copy = matches!(operation, FileOperation::Copy { .. });
        Ok(hunks.map(|hunks| Self {
            paths,
            is_copy,
            hunks,
        }))
    }
}

/// Git writes `a/` and `b/`, or other letters, before paths unless it is told not to.
fn without_prefix<'p>(path: &'p str, disk: &Graph) -> &'p str {
    let is_there = |path: &str| disk.files().find(path).is_some();
    match path.split_once('/') {
        Some((first, rest)) if !is_there(path) && (first.len() == 1 || is_there(rest)) => rest,
        _ => path,
    }
}

/// Fails with the path of the first file that does not fit.
fn patch(parts: &[Part<'_>], disk: &Graph, undo: bool) -> Result<Patch, String> {
    let mut patch = Patch::new();
    let mut parts: Vec<&Part<'_>> = parts.iter().collect();
    if undo {
        parts.reverse();
    }
    for part in parts {
        let read = |path: &String| match patch.get(path) {
            Some(bytes) => bytes
                .as_ref()
                .map(|it| String::from_utf8_lossy(it).into_owned()),
            None => disk
                .read_unmasked(disk.files().find(path)?)
                .map(|it| it.replace("\r\n", "\n")),
        };
        let (from, to) = (
            &part.paths[usize::from(undo)],
            &part.paths[usize::from(!undo)],
        );
        let misfit = || {
            part.paths
                .iter()
                .flatten()
                .last()
                .cloned()
                .unwrap_or_default()
        };
        let text = match from {
            Some(from) => read(from).ok_or_else(misfit)?,
            None if to.as_ref().and_then(read).is_some() => return Err(misfit()),
            None => String::new(),
        };
        let reversed = part.hunks.reverse();
        let apply = |text: &str| diffy::apply(text, if undo { &reversed } else { part.hunks });
        // The file's byte order mark, which reading it drops, is part of the first line of a diff.
        let text = apply(&text)
            .or_else(|_| apply(&format!("\u{feff}{text}")))
            .map_err(|_| misfit())?;
        if let Some(from) = from.as_ref().filter(|_| undo || !part.is_copy) {
            patch.insert(from.clone(), None);
        }
        if let Some(to) = to.as_ref().filter(|_| !(undo && part.is_copy)) {
            patch.insert(to.clone(), Some(text.into_bytes()));
        }
    }
    Ok(patch)
}
