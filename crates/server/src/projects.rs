//! Which project a tool call is about.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use callweave_index::{Root, Warm};
use callweave_operations::{Failure, Project, Tracker};
use callweave_pages::{Repository, Site};

pub(crate) enum Projects {
    /// Any that the call names, for a client that runs as the same user.
    Anywhere {
        /// Where the project is, unless a call says otherwise. `None` is the current folder.
        folder: Option<PathBuf>,
        warm: Arc<Warm>,
        trackers: Mutex<HashMap<Root, Arc<Tracker>>>,
    },
    /// Only those that are served.
    Among {
        site: Site,
        usual: Option<Arc<Repository>>,
    },
}

impl Projects {
    pub fn around(folder: Option<PathBuf>) -> Self {
        Self::Anywhere {
            folder,
            warm: Arc::default(),
            trackers: Mutex::default(),
        }
    }

    /// What a tool list says of the `root` argument.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Anywhere { .. } => {
                "Absolute path of the project, if not the one that the server started in"
            }
            Self::Among { .. } => "Name of the repository, if the server has several",
        }
    }

    pub fn open(&self, root: Option<&Path>) -> Result<(Project, Arc<Tracker>), Failure> {
        match self {
            Self::Anywhere {
                folder,
                warm,
                trackers,
            } => {
                let folder = match (root, folder) {
                    (Some(root), Some(start)) => Some(start.join(root)),
                    (root, start) => root.map(Path::to_owned).or_else(|| start.clone()),
                };
                let project = Project::open(folder.as_deref())?.kept(warm);
                let mut trackers = trackers.lock().unwrap_or_else(PoisonError::into_inner);
                let tracker = trackers.entry(project.root().clone()).or_default().clone();
                Ok((project, tracker))
            }
            Self::Among { site, usual } => {
                let all = &site.repositories;
                let chosen = match root {
                    Some(root) => all
                        .iter()
                        .find(|it| Path::new(&it.name) == root || it.root.path() == root),
                    None => usual.as_ref().or(all.first().filter(|_| all.len() == 1)),
                };
                let repository = chosen.ok_or_else(|| {
                    let names = Vec::from_iter(all.iter().map(|it| &*it.name));
                    Failure::Unanswerable(format!(
                        "give one of this server's repositories as `root`: {}",
                        names.join(", ")
                    ))
                })?;
                Ok((repository.project()?, repository.tracker.clone()))
            }
        }
    }
}
