//! Where repositories come from: folders of this machine, or a team server.

use std::sync::Arc;
use std::time::Duration;

use callweave_index::Root;
use callweave_operations::{Failure, Role};
use serde_json::{Map, Value};

use crate::visit::Visit;
use crate::{Query, Repository, verdicts, views};

/// The repositories as one caller sees them. Its methods may wait for a database.
pub trait Host: Send + Sync {
    /// By name.
    fn listed(&self) -> Result<Vec<Listed>, Failure>;

    /// The only way to a repository. One that the caller may not see is refused as one that is not there.
    fn open(&self, name: &str, needed: Role) -> Result<Arc<Repository>, Failure>;

    /// `None` where there are no accounts.
    fn viewer(&self) -> Option<Viewer> {
        None
    }

    /// Hears of each call once it has ended or been refused.
    fn record(&self, _: Call<'_>) {}
}

pub struct Listed {
    pub name: String,
    pub is_ready: bool,
    /// For programs.
    pub details: Map<String, Value>,
    /// What [`Repository::standing`] gave, if that is kept; null before it is known.
    pub standing: Option<Value>,
}

pub struct Viewer {
    pub name: String,
    /// Further pages, each an address and a title.
    pub links: Vec<(String, &'static str)>,
}

pub struct Call<'c> {
    pub operation: &'c str,
    pub repository: Option<&'c str>,
    pub arguments: &'c Value,
    pub role: Role,
    pub took: Duration,
    pub outcome: Result<&'c str, &'c Failure>,
}

pub struct Folders(Vec<Arc<Repository>>);

impl Folders {
    pub fn new(roots: Vec<Root>) -> Self {
        Self(Repository::all(roots))
    }

    /// Indexes each, then works out what the first pages show. It takes seconds for each.
    pub fn prepare(&self) {
        self.0.iter().for_each(|it| it.index());
        for repository in &self.0 {
            if let Ok(visit) =
                Visit::new(repository, &views::overview::VIEW, Query::default(), None)
            {
                match self.0.len() {
                    1 => drop((visit.view.draw)(&visit)),
                    _ => drop(verdicts::of(&visit)),
                }
            }
        }
    }
}

impl Host for Folders {
    fn listed(&self) -> Result<Vec<Listed>, Failure> {
        let all = self.0.iter().map(|it| Listed {
            name: it.name.clone(),
            is_ready: it.is_ready(),
            details: Map::from_iter([("root".to_owned(), it.root.path().to_string_lossy().into())]),
            standing: None,
        });
        Ok(all.collect())
    }

    fn open(&self, name: &str, _: Role) -> Result<Arc<Repository>, Failure> {
        let found = self
            .0
            .iter()
            .find(|it| it.name == name || it.root.path().as_os_str() == name);
        found.cloned().ok_or(Failure::NoSuch("repository"))
    }
}
