//! What an operation runs against.

use std::cell::OnceCell;
use std::path::Path;

use callweave_index::{Error, Graph, Index, Progress, Root};

use crate::Failure;
use crate::settings::Settings;

/// A root, with its settings and its index.
pub struct Project {
    pub(crate) root: Root,
    pub(crate) settings: Settings,
    pub(crate) index: Index,
}

impl Project {
    /// The project around `folder`, or around the current folder.
    pub fn open(folder: Option<&Path>) -> Result<Self, Failure> {
        let root = folder.map_or_else(Root::implied, Root::named)?;
        let settings = Settings::load(&root)?;
        Ok(Self {
            index: Index::new(root.clone(), settings.index_dir.as_deref(), settings.limits),
            root,
            settings,
        })
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Brings the index up to date ahead of the first question.
    pub fn warm(&self, progress: &dyn Progress) -> Result<(), Failure> {
        self.run(progress, |session| session.graph().map(drop))
    }

    /// Damage may show only in the rows that an answer reads. That answer is dropped, and made again
    /// from a new index.
    pub(crate) fn run<T>(
        &self,
        progress: &dyn Progress,
        operation: impl Fn(&Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let attempt = || {
            let session = Session {
                project: self,
                progress,
                graph: OnceCell::new(),
            };
            let answer = operation(&session);
            session.graph.get().map_or(Ok(()), Graph::check)?;
            answer
        };
        match attempt() {
            Err(Failure::Index(Error::Damaged(_))) => {
                self.index.discard(progress)?;
                attempt()
            }
            answer => answer,
        }
    }
}

/// One run of one operation.
pub(crate) struct Session<'s> {
    pub project: &'s Project,
    progress: &'s dyn Progress,
    graph: OnceCell<Graph>,
}

impl Session<'_> {
    /// The graph of the disk as it is when this is first asked.
    pub fn graph(&self) -> Result<&Graph, Failure> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        let graph = self.project.index.refresh(self.progress)?;
        Ok(self.graph.get_or_init(|| graph))
    }
}
