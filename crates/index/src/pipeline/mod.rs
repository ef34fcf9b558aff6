//! From an older graph and a source to a newer graph.
//!
//! A first index is the same run, from an empty graph.
//!
//! 1. [`survey`] holds the listing against the table of files, and picks those whose stamps differ.
//! 2. [`reading`] hashes them, and extracts the facts and words of those whose bytes differ. Each gives
//!    the keys that it changed: its outward facts, its content, and the layout if it came or went.
//! 3. [`linking`] resolves them, and every file whose last resolution looked up a changed key.
//!
//! The result equals a graph built from nothing because facts depend on a file's path and bytes alone,
//! and edges on the file's facts and its recorded lookups alone. Edges never depend on other edges, so
//! one round is enough.
//!
//! A run that is [out of time](Progress::is_out_of_time), or has made `most_bytes` of rows, stops taking files. Those that it did not read keep
//! their old stamps, and those that it did not resolve are marked pending, so the next run finds both.

mod linking;
mod reading;
mod survey;

use std::sync::Arc;

use callweave_facts::{FileId, Key, Source, folder_of};
use callweave_resolve::Tree;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::postings::{List, Topic};
use crate::rows::{Rows, Shelf};
use crate::{Error, Files, Graph, on_workers};

pub(crate) use survey::Suspect;
pub(crate) use survey::{among, is_current, suspects};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Another process is writing the index.
    Waiting,
    Reading,
    Resolving,
    Saving,
    Downloading,
    Embedding,
    /// A language server is asked about each file.
    Asking,
    /// Commits are counted, not files.
    Scoring,
    /// Git's history is read. Commits are counted here too.
    History,
    /// The health of commits is measured.
    Measuring,
}

impl Stage {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Waiting => "waiting for another process that is indexing",
            Self::Reading => "reading",
            Self::Resolving => "resolving",
            Self::Saving => "saving",
            Self::Downloading => "pulling",
            Self::Embedding => "embedding",
            Self::Asking => "asking",
            Self::Scoring => "scoring",
            Self::History => "history",
            Self::Measuring => "measuring",
        }
    }
}

/// Hears how far an update has come.
pub trait Progress: Sync {
    /// `files` is 0 for a stage that is not counted in files.
    fn begin(&self, stage: Stage, files: usize);
    /// One more file is through the stage.
    fn step(&self);
    fn end(&self);

    /// Once true it must stay so. An update then saves what it has done, and fails as unfinished.
    fn is_out_of_time(&self) -> bool {
        false
    }
}

pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: Stage, _: usize) {}
    fn step(&self) {}
    fn end(&self) {}
}

/// How many indexed files an update touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    pub added: usize,
    pub modified: usize,
    pub removed: usize,
    pub resolved: usize,
}

fn must_stop(rows: &Rows, progress: &dyn Progress) -> bool {
    progress.is_out_of_time() || rows.is_overfull()
}

pub(crate) fn advance(
    old: &Graph,
    source: Arc<dyn Source>,
    suspects: &[Suspect<'_>],
    most_bytes: usize,
    progress: &dyn Progress,
) -> Result<Graph, Error> {
    let graph = on_workers(|| {
        let is_first = old.files.slots().is_empty();
        let base = (!is_first).then(|| old.rows.clone() as Arc<dyn Shelf>);
        let rows = Arc::new(Rows::over(base).holding(most_bytes));
        let outcomes = reading::read(old, &rows, &*source, suspects, progress);
        let has_read_all = outcomes.len() == suspects.len();

        let mut slots = old.files.slots().to_vec();
        for outcome in &outcomes {
            let place = outcome.id.index();
            slots.resize(slots.len().max(place + 1), None);
            slots[place].clone_from(&outcome.file);
        }
        let mut graph = Graph::new(rows, Files::new(slots), source);
        let (mut keys, has_dependents) = (FxHashSet::default(), old.files.has_resolved());
        // Every page of the table is saved, even one whose files were all left for later.
        let mut touched: Vec<FileId> = (old.files.slots().len()..graph.files.slots().len())
            .map(FileId::new)
            .collect();
        let mut stale = Vec::new();
        for outcome in outcomes {
            if old.files.get(outcome.id) != graph.files.get(outcome.id) {
                touched.push(outcome.id);
            }
            if outcome.differs {
                stale.push(outcome.id);
                keys.extend(outcome.keys);
                let came_or_went = |&key: &Key| old.is_published(key) != graph.is_published(key);
                keys.extend(outcome.namespaces.into_iter().filter(came_or_went));
                note_layout(
                    &old.files,
                    &mut graph,
                    outcome.id,
                    has_dependents,
                    &mut keys,
                );
            }
            if let Some(facts) = outcome.facts {
                graph.preload(outcome.id, facts);
            }
        }
        if has_dependents && !stale.is_empty() {
            stale.extend(dependents(old, keys));
        }
        stale.extend(old.files.iter().filter(|it| it.1.is_pending).map(|it| it.0));
        let mut graph = linking::link(graph, &mut stale, progress);
        graph.changes.resolved = stale.len();
        graph.is_whole = has_read_all && !stale.iter().any(|&it| graph.files[it].is_pending);
        graph
            .files
            .save(&graph.rows, touched.iter().chain(&stale).copied());
        graph.resolved = stale;
        graph
    });
    old.check()?;
    graph.check()?;
    Ok(graph)
}

/// Counts a changed file, and adds the keys of its content and, if it came or went, of its place.
fn note_layout(
    before: &Files,
    graph: &mut Graph,
    id: FileId,
    has_dependents: bool,
    keys: &mut FxHashSet<Key>,
) {
    let after = &graph.files;
    let [old, new] = [before, after].map(|files| files.get(id).filter(|it| it.is_indexed()));
    let path = match (old, new) {
        (None, None) => return,
        (Some(_), Some(file)) => {
            graph.changes.modified += 1;
            keys.insert(Key::content(&file.path));
            return;
        }
        (None, Some(file)) => {
            graph.changes.added += 1;
            &file.path
        }
        (Some(file), None) => {
            graph.changes.removed += 1;
            &file.path
        }
    };
    if !has_dependents {
        return;
    }
    keys.extend(Key::of_layout(path));
    let folders = std::iter::successors(Some(folder_of(path)), |it| Some(folder_of(it)));
    let came_or_went = |it: &&str| before.below(it).is_empty() != after.below(it).is_empty();
    keys.extend(
        folders
            .take_while(|it| !it.is_empty())
            .take_while(came_or_went)
            .map(Key::path),
    );
}

/// The files whose edges may no longer hold. What a failed resolution looked up is not known.
fn dependents(old: &Graph, keys: FxHashSet<Key>) -> FxHashSet<FileId> {
    let failed = old.files.iter().filter(|(_, file)| file.resolver_failed);
    keys.into_iter()
        .flat_map(|key| old.holders(List::Lookups, Topic::Key(key)))
        .chain(failed.map(|(id, _)| id))
        .collect()
}
