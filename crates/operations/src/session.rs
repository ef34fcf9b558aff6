//! What an operation runs against.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use callweave_facts::join_path;
use callweave_history::Repository;
use callweave_index::{Error, Graph, Index, Lease, Progress, Root, Silent, Warm};

use crate::Failure;
use crate::hosted::{Hosting, Peers};
use crate::models::Models;
use crate::settings::{Setting, Settings};
use crate::settled::verdicts;

/// Some seconds of work, after which the graph is brought up to date again.
const CHUNKS_TO_A_TURN: usize = 256;

/// A root, with its settings and its index.
pub struct Project {
    pub(crate) root: Root,
    pub(crate) settings: Settings,
    pub(crate) index: Index,
    /// The program that asks, unless a person does.
    pub(crate) agent: Option<String>,
    /// Whether its calls count as usage.
    pub(crate) is_counted: bool,
    warm: Option<Arc<Warm>>,
    /// Set if it is a commit on a team server, and no folder.
    pub(crate) hosting: Option<Hosting>,
    pub(crate) peers: Option<Arc<dyn Peers>>,
}

impl Project {
    /// The project around `folder`, or around the current folder.
    pub fn open(folder: Option<&Path>) -> Result<Self, Failure> {
        Self::at(folder.map_or_else(Root::implied, Root::named)?)
    }

    /// The project around a folder that the user did not name, and that may be a whole home or disk.
    pub fn around(folder: &Path) -> Result<Self, Failure> {
        Self::at(Root::implied_by(folder)?)
    }

    pub fn at(root: Root) -> Result<Self, Failure> {
        let settings = Settings::load(&root)?;
        Ok(Self {
            index: Index::new(root.clone(), settings.index_dir.as_deref(), settings.limits),
            root,
            settings,
            agent: None,
            is_counted: true,
            warm: None,
            hosting: None,
            peers: None,
        })
    }

    /// For a server, which keeps its graph between answers.
    pub fn kept(self, warm: &Arc<Warm>) -> Self {
        Self {
            warm: Some(warm.clone()),
            ..self
        }
    }

    /// What is stored then has this agent for its author.
    pub fn asked_by(self, agent: String) -> Self {
        Self {
            agent: Some(agent),
            ..self
        }
    }

    /// For pages, whose questions are no agent's.
    pub fn uncounted(self) -> Self {
        Self {
            is_counted: false,
            ..self
        }
    }

    /// Its answers then name the callers in other repositories.
    pub fn among(self, peers: Arc<dyn Peers>) -> Self {
        Self {
            peers: Some(peers),
            ..self
        }
    }

    pub fn alone(self) -> Self {
        Self {
            peers: None,
            ..self
        }
    }

    /// For what compares versions of files.
    pub(crate) fn repository(&self) -> Result<Option<Repository>, Failure> {
        if self.hosting.as_ref().is_some_and(|it| !it.snapshot.has_git) {
            let why = "the server has the latest commit alone, with no working tree or earlier files: ask in a checkout, or for a review give its `diff`";
            return Err(Failure::Unanswerable(why.to_owned()));
        }
        Ok(Repository::open(&self.root)?)
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub fn settings(&self) -> Vec<Setting> {
        self.settings.in_force()
    }

    /// A path that a user gave. One that is there as seen from the current folder, and not from the root, is
    /// taken from the current folder.
    pub(crate) fn path_from_root(&self, given: &str) -> Result<String, Failure> {
        let root = self.root.path();
        let real = Path::new(given)
            .canonicalize()
            .ok()
            .filter(|it| it.starts_with(root) && !root.join(given).exists());
        let path = real.as_deref().unwrap_or(Path::new(given));
        let below = path
            .strip_prefix(root)
            .ok()
            .or(path.is_relative().then_some(path));
        below
            .and_then(|it| join_path("", &it.to_str()?.replace('\\', "/")))
            .ok_or_else(|| {
                Failure::Usage(format!("`{}` is outside the project", given.escape_debug()))
            })
    }

    /// Brings the index up to date ahead of the first question.
    pub fn warm(&self, progress: &dyn Progress) -> Result<(), Failure> {
        self.run(progress, |session| session.graph().map(drop))
    }

    pub fn has_model(&self) -> bool {
        Models::new(&self.settings)
            .name(callweave_meaning::Purpose::Embedding)
            .is_some()
    }

    /// Embeds some more of the project, if a model is set, and says whether there is more to do.
    pub fn embed_some(&self) -> Result<bool, Failure> {
        let Some(vectors) = Models::new(&self.settings).vectors()? else {
            return Ok(false);
        };
        self.run(&Silent, |session| {
            let coverage = vectors.catch_up(session.graph()?, CHUNKS_TO_A_TURN, &Silent)?;
            Ok(coverage.embedded < coverage.files)
        })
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
            session
                .graph
                .get()
                .map_or(Ok(()), |it| it.graph().check())?;
            answer
        };
        match attempt() {
            Err(Failure::Index(Error::Damaged(_))) if self.hosting.is_none() => {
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
    pub progress: &'s dyn Progress,
    graph: OnceCell<Lease>,
}

impl Session<'_> {
    /// The graph of the disk as it is when this is first asked.
    pub fn graph(&self) -> Result<&Arc<Graph>, Failure> {
        if let Some(lease) = self.graph.get() {
            return Ok(lease.graph());
        }
        let Project {
            index,
            warm,
            hosting,
            ..
        } = self.project;
        if let Some(hosting) = hosting {
            return Ok(self
                .graph
                .get_or_init(|| hosting.snapshot.sealed.lease())
                .graph());
        }
        let lease = match warm {
            Some(warm) => warm.refresh(index, self.progress)?,
            None => index.refresh(self.progress)?.into(),
        };
        let lease = lease.settled_by(verdicts(self.project));
        Ok(self.graph.get_or_init(|| lease).graph())
    }
}
