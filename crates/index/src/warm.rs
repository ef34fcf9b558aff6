//! Keeping a graph from one of a server's answers to the next.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::source::Watch;
use crate::{Error, Graph, Index, Limits, Progress, Verdicts};

/// A graph that holds more files than this in memory is let go.
const MOST_HELD_FILES: usize = 1_500;

/// Watches one project at a time.
#[derive(Default)]
pub struct Warm(Mutex<Option<Kept>>);

struct Kept {
    /// The index's folder, and its limits.
    subject: (PathBuf, Limits),
    /// `None` where watching does not work.
    watch: Option<Arc<Watch>>,
    graph: Option<Arc<Graph>>,
}

/// A graph, for the length of one answer.
pub struct Lease<'w> {
    graph: Arc<Graph>,
    lender: Option<MutexGuard<'w, Option<Kept>>>,
}

impl Warm {
    /// As [`Index::refresh`], with no walk if nothing has changed. While the graph is lent, others walk.
    pub fn refresh(&self, index: &Index, progress: &dyn Progress) -> Result<Lease<'_>, Error> {
        let Ok(mut lender) = self.0.try_lock() else {
            return index.refresh(progress).map(Lease::from);
        };
        let subject = (index.folder().to_owned(), index.limits);
        lender.take_if(|it| it.subject != subject);
        let kept = lender.get_or_insert_with(|| Kept {
            subject,
            watch: Watch::new().map(Arc::new),
            graph: None,
        });
        let is_current = |graph: &Arc<Graph>| {
            kept.watch.as_ref().is_some_and(|it| it.is_quiet())
                && graph.store.as_ref().is_some_and(|it| it.resume())
        };
        let graph = match kept.graph.take().filter(is_current) {
            Some(graph) => graph,
            None => index.refresh_with(kept.watch.clone(), progress)?.into(),
        };
        kept.watch.take_if(|it| it.has_gap());
        Ok(Lease {
            graph,
            lender: Some(lender),
        })
    }
}

impl From<Graph> for Lease<'_> {
    fn from(graph: Graph) -> Self {
        Self {
            graph: graph.into(),
            lender: None,
        }
    }
}

impl Lease<'_> {
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// Lays these over the graph, in place of any that it was kept with. Call it before the graph is shared.
    pub fn settled_by(mut self, verdicts: Option<Box<dyn Verdicts>>) -> Self {
        let graph =
            Arc::get_mut(&mut self.graph).expect("a graph is kept only if no one shares it");
        graph.settle(verdicts);
        self
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let (graph, kept) = (&self.graph, self.lender.as_mut().and_then(|it| it.as_mut()));
        if let Some(kept) = kept.filter(|it| it.watch.is_some())
            && graph.check().is_ok()
            && graph.held_files() <= MOST_HELD_FILES
            && Arc::strong_count(graph) == 1
            && graph.store.as_ref().is_some_and(|it| it.pause())
        {
            kept.graph = Some(graph.clone());
        }
    }
}
