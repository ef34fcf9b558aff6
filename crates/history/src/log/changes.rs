//! The files that one commit changed.

use callweave_facts::decode;
use gix::ObjectId;
use gix::diff::tree::recorder::Change;
use gix::diff::tree::{Recorder, State};
use gix::objs::TreeRefIter;
use serde::{Deserialize, Serialize};

use super::objects::Objects;
use super::renames::{Blob, Renames};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind<Path> {
    Added,
    Modified,
    Deleted,
    /// From that path.
    Renamed(Path),
}

pub(super) struct Changes {
    /// By path.
    pub files: Vec<(String, Kind<String>)>,
    /// False if a partial clone lacks files that might show a rename.
    pub is_settled: bool,
}

/// Against its first parent. `None` if a tree is missing, or the allowance runs out.
pub(super) fn of(commit: ObjectId, objects: &Objects<'_>) -> Option<Changes> {
    let (repository, hash) = (objects.repository, commit.kind());
    let tree_of = |commit: &gix::Commit<'_>| objects.read(commit.tree_id().ok()?.detach());
    let commit = repository.find_commit(commit).ok()?;
    let before = match commit.parent_ids().next() {
        Some(parent) => tree_of(&repository.find_commit(parent).ok()?)?,
        None => Vec::new(),
    };
    let (after, mut recorder) = (tree_of(&commit)?, Recorder::default());
    let [before, after] = [&before, &after].map(|it| TreeRefIter::from_bytes(it, hash));
    gix::diff::tree(before, after, State::default(), objects, &mut recorder).ok()?;

    let (mut files, mut added, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    for change in recorder.records {
        let (Change::Addition {
            entry_mode,
            oid,
            path,
            ..
        }
        | Change::Deletion {
            entry_mode,
            oid,
            path,
            ..
        }
        | Change::Modification {
            entry_mode,
            oid,
            path,
            ..
        }) = &change;
        let (path, id) = (decode(path).into_owned(), *oid);
        match change {
            _ if !entry_mode.is_blob_or_symlink() => {}
            Change::Addition { .. } => added.push(Blob { path, id }),
            Change::Deletion { .. } => deleted.push(Blob { path, id }),
            Change::Modification { .. } => files.push((path, Kind::Modified)),
        }
    }
    let renames = Renames::among(&deleted, &added, objects);
    if !renames.is_settled && objects.is_spent() {
        return None;
    }
    for (blob, source) in added.into_iter().zip(renames.sources) {
        let kind = source.map_or(Kind::Added, |it| Kind::Renamed(deleted[it].path.clone()));
        files.push((blob.path, kind));
    }
    let gone = deleted.into_iter().zip(renames.is_taken).filter(|it| !it.1);
    files.extend(gone.map(|it| (it.0.path, Kind::Deleted)));
    files.sort_by(|a, b| a.0.cmp(&b.0));
    Some(Changes {
        files,
        is_settled: renames.is_settled,
    })
}
