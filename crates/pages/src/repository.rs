//! A project that is served, with what is kept of it between requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use callweave_index::{Root, Warm};
use callweave_operations::{Failure, Project, Role, Tracker};

use crate::kept::Kept;
use crate::visit::Visit;
use crate::{Query, verdicts, views};

/// Shared by all that are served. A project of Django's size then stays in memory whole.
const MOST_HELD_FILES: usize = 12_000;

/// The pages' answers about one snapshot, which all who may see it share.
#[derive(Default)]
pub struct Memory(Arc<Kept>);

pub struct Repository {
    /// Safe in an address as it is.
    pub name: String,
    pub root: Root,
    /// That of whoever opened it.
    pub role: Role,
    pub tracker: Arc<Tracker>,
    pub(crate) kept: Arc<Kept>,
    open: Box<dyn Fn() -> Result<Project, Failure> + Send + Sync>,
    /// Whether the first update of its index has ended, well or not.
    is_ready: AtomicBool,
}

impl Repository {
    /// Each is named for its folder, with a number if an earlier one has that name.
    pub(crate) fn all(mut roots: Vec<Root>) -> Vec<Arc<Self>> {
        let mut all = Vec::<Arc<Self>>::new();
        let mut seen = std::collections::HashSet::new();
        roots.retain(|it| seen.insert(it.clone()));
        let held_files = MOST_HELD_FILES / roots.len().max(1);
        for root in roots {
            let folder = root
                .path()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            let plain = folder.replace(
                |it: char| !it.is_ascii_alphanumeric() && !"._".contains(it),
                "-",
            );
            let stem = Some(plain.trim_matches(['-', '.']))
                .filter(|it| !it.is_empty())
                .unwrap_or("repo");
            let numbered = (2..).map(|it| format!("{stem}-{it}"));
            let mut names = std::iter::once(stem.to_owned()).chain(numbered);
            let (own, warm) = (root.clone(), Arc::new(Warm::holding(held_files)));
            all.push(Arc::new(Self {
                name: names
                    .find(|name| all.iter().all(|it| it.name != *name))
                    .unwrap_or_default(),
                root,
                tracker: Arc::default(),
                kept: Arc::default(),
                role: Role::Admin,
                open: Box::new(move || Ok(Project::at(own.clone())?.kept(&warm))),
                is_ready: AtomicBool::new(false),
            }));
        }
        all
    }

    /// A snapshot, for one caller.
    pub fn hosted(
        name: &str,
        root: Root,
        role: Role,
        memory: &Memory,
        open: impl Fn() -> Result<Project, Failure> + Send + Sync + 'static,
    ) -> Self {
        let (name, kept) = (name.to_owned(), memory.0.clone());
        Self {
            name,
            root,
            role,
            tracker: Arc::default(),
            kept,
            open: Box::new(open),
            is_ready: AtomicBool::new(true),
        }
    }

    /// With its settings as they are now.
    pub fn project(&self) -> Result<Project, Failure> {
        (self.open)()
    }

    /// Its verdicts, for a [`Listed`](crate::Listed) to give back. It waits for them all.
    pub fn standing(&self) -> Result<serde_json::Value, Failure> {
        let visit = Visit::new(self, &views::overview::VIEW, Query::default(), None)?;
        Ok(serde_json::json!(verdicts::of(&visit)))
    }

    /// What goes wrong here goes wrong again in each page, where it is shown.
    pub(crate) fn index(&self) {
        self.project().and_then(|it| it.warm(&*self.tracker)).ok();
        self.is_ready.store(true, Ordering::Release);
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Acquire)
    }
}
