//! Keeping graphs from one of a server's answers to the next.
//!
//! Answers that run at once each have a graph of their own. A graph works things out lazily, on the shared workers,
//! and a worker that waits for its own work takes up another answer's: in one graph, that could wait for itself.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::source::Watch;
use crate::{Error, Graph, Index, Limits, Progress, Verdicts};

/// An agent's server is one of many on a laptop.
const USUAL_HELD_FILES: usize = 1_500;
/// Each holds open files. More answers than this seldom run at once.
const MOST_IDLE_GRAPHS: usize = 8;

/// Watches one project at a time.
pub struct Warm {
    keeper: Mutex<Option<Arc<Keeper>>>,
    most_held_files: usize,
}

struct Keeper {
    /// The index's folder, and its limits.
    subject: (PathBuf, Limits),
    /// Locked while the tree is walked for it.
    watched: Mutex<Watched>,
}

struct Watched {
    /// `None` where watching does not work.
    watch: Option<Arc<Watch>>,
    /// For the disk as the last walk saw it.
    idle: Option<Arc<Idle>>,
}

/// The graphs of one state of the disk that no answer is using.
pub(crate) struct Idle {
    graphs: Mutex<Vec<Arc<Graph>>>,
    most_held_files: usize,
}

/// A graph, for the length of one answer.
pub struct Lease {
    /// `None` once it is returned.
    graph: Option<Arc<Graph>>,
    lender: Option<Arc<Idle>>,
}

impl Default for Warm {
    fn default() -> Self {
        Self::holding(USUAL_HELD_FILES)
    }
}

impl Warm {
    /// Between answers, its graphs together hold something of at most so many files in memory.
    pub fn holding(files: usize) -> Self {
        Self {
            keeper: Mutex::default(),
            most_held_files: files.max(USUAL_HELD_FILES),
        }
    }

    fn keeper_of(&self, index: &Index) -> Arc<Keeper> {
        let subject = (index.folder().to_owned(), index.limits);
        let mut keeper = self.keeper.lock();
        keeper.take_if(|it| it.subject != subject);
        let new = || {
            Arc::new(Keeper {
                subject,
                watched: Mutex::new(Watched {
                    watch: Watch::new().map(Arc::new),
                    idle: None,
                }),
            })
        };
        keeper.get_or_insert_with(new).clone()
    }

    /// As [`Index::refresh`], with no walk if nothing has changed.
    pub fn refresh(&self, index: &Index, progress: &dyn Progress) -> Result<Lease, Error> {
        let keeper = self.keeper_of(index);
        let mut watched = keeper.watched.lock();
        let Some(watch) = watched.watch.clone() else {
            drop(watched);
            return index.refresh(progress).map(Lease::from);
        };
        if let Some(idle) = watched.idle.clone().filter(|_| watch.is_quiet()) {
            drop(watched);
            let graph = idle
                .take()
                .map_or_else(|| index.refresh(progress).map(Arc::new), Ok)?;
            return Ok(Lease::from_among(graph, &idle));
        }
        watched.idle = None;
        let graph = Some(index.refresh_with(Some(watch), progress)?.into());
        watched.watch.take_if(|it| it.has_gap());
        watched.idle = watched
            .watch
            .is_some()
            .then(|| Idle::holding(self.most_held_files));
        Ok(Lease {
            graph,
            lender: watched.idle.clone(),
        })
    }
}

impl Idle {
    pub fn holding(most_held_files: usize) -> Arc<Self> {
        Arc::new(Self {
            graphs: Mutex::default(),
            most_held_files,
        })
    }

    /// The one that has the most worked out, unless another process has written to the store since.
    pub fn take(&self) -> Option<Arc<Graph>> {
        let mut graphs = self.graphs.lock();
        let fullest = (0..graphs.len()).max_by_key(|&it| graphs[it].held_files())?;
        let graph = graphs.remove(fullest);
        let is_current = graph.store.as_ref().is_none_or(|it| it.resume());
        is_current.then_some(graph)
    }

    fn put(&self, graph: Arc<Graph>) {
        let mut graphs = self.graphs.lock();
        graphs.push(graph);
        let mut held = Vec::from_iter(graphs.iter().map(|it| it.held_files()));
        // They are freed once the lock is.
        let mut dropped = Vec::new();
        while held.iter().sum::<usize>() > self.most_held_files || held.len() > MOST_IDLE_GRAPHS {
            let too_full = held.iter().position(|&it| it > self.most_held_files);
            let emptiest = (0..held.len()).min_by_key(|&it| held[it]);
            let place = too_full.or(emptiest).unwrap_or_default();
            held.remove(place);
            dropped.push(graphs.remove(place));
        }
        drop(graphs);
    }
}

impl From<Graph> for Lease {
    fn from(graph: Graph) -> Self {
        Self {
            graph: Some(graph.into()),
            lender: None,
        }
    }
}

impl Lease {
    pub(crate) fn from_among(graph: Arc<Graph>, idle: &Arc<Idle>) -> Self {
        Self {
            graph: Some(graph),
            lender: Some(idle.clone()),
        }
    }

    pub fn graph(&self) -> &Arc<Graph> {
        self.graph
            .as_ref()
            .expect("it is returned only when the lease ends")
    }

    /// Lays these over the graph, in place of any that it was kept with. Call it before the graph is shared.
    pub fn settled_by(mut self, verdicts: Option<Box<dyn Verdicts>>) -> Self {
        let graph = self.graph.as_mut().and_then(Arc::get_mut);
        graph
            .expect("a graph is kept only if no one shares it")
            .settle(verdicts);
        self
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let (Some(graph), Some(lender)) = (self.graph.take(), &self.lender)
            && graph.check().is_ok()
            && Arc::strong_count(&graph) == 1
            && graph.is_whole
            && graph.store.as_ref().is_none_or(|it| it.pause())
        {
            lender.put(graph);
        }
    }
}
