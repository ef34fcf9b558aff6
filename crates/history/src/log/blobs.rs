//! Every version of every file that was ever committed, each read once.

use callweave_facts::decode;
use callweave_index::{Progress, Root, Stage, on_workers, open_git};
use gix::ObjectId;
use gix::diff::tree::recorder::Change;
use gix::diff::tree::{Recorder, State};
use gix::objs::TreeRefIter;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::objects::{Objects, tuned};
use crate::Error;

/// Neighbours share most of their bytes in a pack, and a thread's cache holds about so many.
const ITEMS_TO_A_TASK: usize = 256;

/// Past these, the oldest is left out.
#[derive(Clone, Copy)]
pub struct BlobLimits {
    pub commits: usize,
    /// Of one version.
    pub file_bytes: u64,
    pub total_bytes: u64,
}

/// A version of a file, where it first appeared.
pub struct PastFile<T> {
    pub commit: String,
    pub date: String,
    pub path: String,
    pub found: T,
}

/// What was read, and what was not.
#[derive(Clone, Default, Serialize)]
pub struct BlobExtent {
    pub commits: usize,
    pub versions: usize,
    pub too_large: usize,
    /// Commits, trees and files that the repository lacks, as a partial clone does.
    pub missing: usize,
    pub shallow: bool,
    /// Whether a limit left older commits or versions unread.
    pub limited: bool,
}

struct Commit {
    id: ObjectId,
    time: i64,
    tree: ObjectId,
    parents: Vec<ObjectId>,
}

struct Blob {
    id: ObjectId,
    path: String,
    /// A place among the commits.
    commit: usize,
}

/// Shows `look` the path and bytes of each distinct file in the commits that `HEAD`, a branch or a tag reaches, and
/// gives what it finds, oldest first.
pub fn past_files<T: Send>(
    root: &Root,
    limits: BlobLimits,
    progress: &dyn Progress,
    look: impl Fn(&str, &[u8]) -> Option<T> + Sync,
) -> Result<(Vec<PastFile<T>>, BlobExtent), Error> {
    let repository = tuned(open_git(root.path()).map_err(Error::unreadable)?);
    let mut extent = BlobExtent::default();
    let commits = oldest_first(reachable(&repository, limits.commits, &mut extent)?);
    let shared = repository.clone().into_sync();
    let trees: FxHashMap<ObjectId, ObjectId> = commits.iter().map(|it| (it.id, it.tree)).collect();
    progress.begin(Stage::History, commits.len());
    let written = each(&shared, &commits, |commit, objects| {
        progress.step();
        let earlier = commit.parents.first().and_then(|it| trees.get(it));
        written(earlier.copied(), commit.tree, objects)
    });
    let (mut blobs, mut seen) = (Vec::new(), FxHashSet::default());
    for (commit, files) in written.into_iter().enumerate() {
        extent.missing += usize::from(files.is_none());
        let new = files.into_iter().flatten().filter(|it| seen.insert(it.0));
        blobs.extend(new.map(|(id, path)| Blob { id, path, commit }));
    }
    let sizes = each(&shared, &blobs, |blob, objects| objects.size(blob.id));
    let mut blobs = within(limits, blobs.into_iter().zip(sizes), &mut extent);
    blobs.sort_by(|a, b| a.path.cmp(&b.path));
    progress.begin(Stage::History, blobs.len());
    let looked = each(&shared, &blobs, |blob, objects| {
        progress.step();
        objects.read(blob.id).map(|it| look(&blob.path, &it))
    });
    let versions = looked.iter().flatten().count();
    extent.missing += blobs.len() - versions;
    (extent.commits, extent.versions) = (commits.len(), versions);
    let found = blobs.into_iter().zip(looked);
    let mut found = Vec::from_iter(found.filter_map(|(blob, it)| Some((blob, it??))));
    found.sort_by_key(|it| it.0.commit);
    let describe = |(blob, found): (Blob, T)| {
        let id = commits[blob.commit].id;
        let time = (repository.find_commit(id).ok()).and_then(|it| it.time().ok());
        PastFile {
            commit: id.to_string(),
            date: (time.unwrap_or_default()).format_or_unix(gix::date::time::format::SHORT),
            path: blob.path,
            found,
        }
    };
    Ok((found.into_iter().map(describe).collect(), extent))
}

fn each<I: Sync, O: Send>(
    repository: &gix::ThreadSafeRepository,
    items: &[I],
    work: impl Fn(&I, &Objects<'_>) -> O + Sync,
) -> Vec<O> {
    let task = |items: &[I]| {
        let repository = tuned(repository.to_thread_local());
        let objects = Objects::new(&repository, usize::MAX);
        Vec::from_iter(items.iter().map(|it| work(it, &objects)))
    };
    on_workers(|| {
        items
            .par_chunks(ITEMS_TO_A_TASK)
            .flat_map_iter(task)
            .collect()
    })
}

/// The newest so many.
fn reachable(
    repository: &gix::Repository,
    most: usize,
    extent: &mut BlobExtent,
) -> Result<Vec<Commit>, Error> {
    let references = repository.references().map_err(Error::unreadable)?;
    let mut waiting = Vec::from_iter(repository.head_id().ok().map(gix::Id::detach));
    for prefix in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
        let named = references.prefixed(prefix).map_err(Error::unreadable)?;
        waiting.extend(named.filter_map(|it| Some(it.ok()?.peel_to_commit().ok()?.id)));
    }
    let edge = repository.shallow_commits().map_err(Error::unreadable)?;
    let edge: FxHashSet<ObjectId> = edge.iter().flat_map(|it| it.iter()).copied().collect();
    let read = |id: ObjectId| {
        let commit = repository.find_commit(id).ok()?;
        Some(Commit {
            id,
            time: commit.committer().map_or(0, |it| it.seconds()),
            tree: commit.tree_id().ok()?.detach(),
            parents: commit.parent_ids().map(gix::Id::detach).collect(),
        })
    };
    let (mut commits, mut met) = (Vec::new(), FxHashSet::default());
    let mut queue = std::collections::BTreeMap::new();
    loop {
        for id in waiting.drain(..).filter(|&it| met.insert(it)) {
            match read(id) {
                Some(commit) => drop(queue.insert((commit.time, id), commit)),
                None => extent.missing += 1,
            }
        }
        let Some((_, commit)) = queue.pop_last() else {
            return Ok(commits);
        };
        if commits.len() == most {
            extent.limited = true;
            return Ok(commits);
        } else if edge.contains(&commit.id) {
            extent.shallow |= !commit.parents.is_empty();
        } else {
            waiting.extend(&commit.parents);
        }
        commits.push(commit);
    }
}

/// Each after its parents, which dates alone do not ensure.
fn oldest_first(mut commits: Vec<Commit>) -> Vec<Commit> {
    commits.sort_by_key(|it| std::cmp::Reverse((it.time, it.id)));
    let mut stack = Vec::from_iter(commits.iter().map(|it| it.id));
    let mut unplaced: FxHashMap<_, _> = commits.into_iter().map(|it| (it.id, it)).collect();
    let (mut order, mut opened) = (Vec::new(), FxHashSet::default());
    while let Some(id) = stack.pop() {
        if opened.insert(id)
            && let Some(commit) = unplaced.get(&id)
        {
            stack.push(id);
            stack.extend(commit.parents.iter().filter(|it| !opened.contains(*it)));
        } else {
            order.extend(unplaced.remove(&id));
        }
    }
    order
}

/// The files in a tree that an earlier one lacks. `None` if a tree is missing.
fn written(
    earlier: Option<ObjectId>,
    tree: ObjectId,
    objects: &Objects<'_>,
) -> Option<Vec<(ObjectId, String)>> {
    let before = earlier.map_or(Some(Vec::new()), |it| objects.read(it))?;
    let (after, mut recorder) = (objects.read(tree)?, Recorder::default());
    let [before, after] = [&before, &after].map(|it| TreeRefIter::from_bytes(it, tree.kind()));
    gix::diff::tree(before, after, State::default(), objects, &mut recorder).ok()?;
    let files = recorder.records.into_iter().filter_map(|it| match it {
        Change::Addition {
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
        } if entry_mode.is_blob() => Some((oid, decode(&path).into_owned())),
        _ => None,
    });
    Some(files.collect())
}

/// The newest that fit the limits, newest first.
fn within(
    limits: BlobLimits,
    sized: impl DoubleEndedIterator<Item = (Blob, Option<u64>)>,
    extent: &mut BlobExtent,
) -> Vec<Blob> {
    let (mut blobs, mut left) = (Vec::new(), limits.total_bytes);
    for (blob, size) in sized.rev() {
        match size {
            None => extent.missing += 1,
            Some(size) if size > limits.file_bytes => extent.too_large += 1,
            Some(size) if size > left => {
                extent.limited = true;
                break;
            }
            Some(size) => {
                left -= size;
                blobs.push(blob);
            }
        }
    }
    blobs
}
