//! What the commits say of each file: how often it changes, by whose hand, and with which other files.
//!
//! The [ledger](ledger) holds what is known of each commit that was ever read, and that depends on the commit
//! alone. A [`History`] walks it from `HEAD`, reads the commits that it lacks, and follows renames through the
//! result. Whatever depends on anything else, such as the order, the limit, a shallow clone's edge or `.mailmap`, is
//! worked out anew each time. So nothing is ever invalidated, and a history from a cache equals one from nothing.

mod blobs;
mod cache;
mod changes;
mod file;
mod ledger;
mod lineage;
mod lines;
mod objects;
mod renames;
mod walk;

use callweave_facts::{Source, decode};
use callweave_index::{Progress, Root, Stage, WorkTree, on_workers, open_git};
use gix::ObjectId;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use self::blobs::{BlobExtent, BlobLimits, PastFile, past_files};
pub use self::cache::Cache;
pub use self::file::{Author, Churn, Companion, FileHistory, Summary};
use self::ledger::{Ledger, Node};
use self::lineage::Lineages;
pub use self::lines::LineHistory;
use self::objects::Objects;
use self::walk::Walk;
use crate::Error;
use crate::people::Mailmap;

/// Ten years or more of all but the busiest projects, in a cache that loads in a few milliseconds.
pub const MOST_COMMITS: usize = 20_000;
/// A whole round of releases and holidays, counted back from the date of `HEAD`.
pub const RECENT_DAYS: u32 = 365;

/// A glance reads so many commits that the cache lacks, and so many trees and files for them all. Together they take
/// a millisecond or two.
const GLANCE_COMMITS: usize = 20;
const GLANCE_OBJECTS: usize = 120;
/// It passes over more commits than that to get back to the cached ones, since their headers alone are cheap.
const GLANCE_HEADERS: usize = 200;
/// More folders than any real commit touches. A made-up tree can hold itself many times over.
const MOST_OBJECTS_TO_A_COMMIT: usize = 200_000;
/// Neighbouring commits share most of their trees, so a worker takes a run of them.
const COMMITS_TO_A_WORKER: usize = 256;
/// Some seconds of work, which is the most that a kill costs.
const COMMITS_TO_A_SAVE: usize = 4_096;

/// The commits that `HEAD` reaches.
pub struct History {
    repository: gix::Repository,
    ledger: Ledger,
    /// Newest first, and each before its parents.
    order: Vec<Node>,
    lineages: Lineages,
    mailmap: Mailmap,
    extent: Extent,
}

/// How much of the history was read.
#[derive(Clone, Debug, Serialize)]
pub struct Extent {
    /// With merges.
    pub commits: usize,
    /// The day of `HEAD`.
    pub until: String,
    /// Whether some commits were left unread, to save time or because git lacks their objects.
    pub partial: bool,
    /// Whether there are more than [`MOST_COMMITS`].
    pub limited: bool,
    pub shallow: bool,
}

impl History {
    /// Reads what the cache lacks, and saves it there if it can. `None` if there is no repository, or no commit.
    pub fn read(
        root: &Root,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Option<Self>, Error> {
        let Some((repository, head)) = open(root)? else {
            return Ok(None);
        };
        let mut ledger = cache.load();
        let known = ledger.len();
        let walk = Walk::from(head, &repository, &mut ledger, usize::MAX)?;
        let unread = walk.counted().filter(|&it| !ledger.is_settled(it));
        let unread: Vec<Node> = unread.collect();
        let (shared, mut is_unsaved) = (repository.clone().into_sync(), ledger.len() > known);
        progress.begin(Stage::History, unread.len());
        for batch in unread.chunks(COMMITS_TO_A_SAVE) {
            let read_run = |run: &[Node]| {
                let repository = objects::tuned(shared.to_thread_local());
                let read = |&node: &Node| {
                    progress.step();
                    let objects = Objects::new(&repository, MOST_OBJECTS_TO_A_COMMIT);
                    (node, changes::of(ledger.id(node), &objects))
                };
                run.iter().map(read).collect::<Vec<_>>()
            };
            let runs = batch.par_chunks(COMMITS_TO_A_WORKER);
            for (node, found) in on_workers(|| runs.flat_map_iter(read_run).collect::<Vec<_>>()) {
                is_unsaved |= found.is_some_and(|it| ledger.record(node, &it));
            }
            if std::mem::take(&mut is_unsaved) {
                cache.save(&ledger);
            }
        }
        if is_unsaved {
            cache.save(&ledger);
        }
        progress.end();
        Ok(Some(Self::new(root, repository, ledger, walk)))
    }

    /// What the cache holds, and a few commits more. It writes nothing, so the same question gets the same answer.
    pub fn glance(root: &Root, cache: &Cache) -> Result<Option<Self>, Error> {
        let Some((repository, head)) = open(root)? else {
            return Ok(None);
        };
        let mut ledger = cache.load();
        let headers = match ledger.len() {
            0 => GLANCE_COMMITS,
            _ => GLANCE_HEADERS,
        };
        let walk = Walk::from(head, &repository, &mut ledger, headers)?;
        let unread = walk.counted().filter(|&it| ledger.changes(it).is_none());
        let objects = Objects::new(&repository, GLANCE_OBJECTS);
        for node in unread.take(GLANCE_COMMITS).collect::<Vec<_>>() {
            let Some(found) = changes::of(ledger.id(node), &objects) else {
                break;
            };
            ledger.record(node, &found);
        }
        Ok(Some(Self::new(root, repository, ledger, walk)))
    }

    fn new(root: &Root, repository: gix::Repository, ledger: Ledger, walk: Walk) -> Self {
        let disk = WorkTree::new(root.clone());
        let text_of = |path| decode(&disk.read(path).unwrap_or_default()).into_owned();
        let ignored = ignored_commits(&text_of(".git-blame-ignore-revs"), &ledger);
        let unread = walk.counted().filter(|&it| ledger.changes(it).is_none());
        let unread = unread.count();
        Self {
            lineages: Lineages::follow(&ledger, walk.counted(), &ignored),
            mailmap: Mailmap::parse(&text_of(".mailmap")),
            extent: Extent {
                commits: walk.order.len() - unread - walk.edge.len(),
                until: day(ledger.time(walk.order[0])),
                partial: walk.has_gap || unread > 0,
                limited: walk.is_limited,
                shallow: !walk.edge.is_empty(),
            },
            order: walk.order,
            repository,
            ledger,
        }
    }

    pub fn extent(&self) -> &Extent {
        &self.extent
    }
}

/// With the commit at `HEAD`.
fn open(root: &Root) -> Result<Option<(gix::Repository, ObjectId)>, Error> {
    if !root.path().join(".git").exists() {
        return Ok(None);
    }
    let repository = objects::tuned(open_git(root.path()).map_err(Error::unreadable)?);
    let head = repository.head().map_err(Error::unreadable)?.id();
    let head = head.map(gix::Id::detach);
    Ok(head.map(|it| (repository, it)))
}

/// A full id to a line, and `#` starts a comment.
fn ignored_commits(text: &str, ledger: &Ledger) -> FxHashSet<Node> {
    let ids = text.lines().filter_map(|it| it.split('#').next());
    ids.filter_map(|it| ledger.find(ObjectId::from_hex(it.trim().as_bytes()).ok()?))
        .collect()
}

/// In UTC.
fn day(seconds: i64) -> String {
    gix::date::Time::new(seconds, 0).format_or_unix(gix::date::time::format::SHORT)
}
