//! One drawing of one page: its address, the state of the project, and the way to ask questions.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use callweave_operations::views::Views;
use callweave_operations::{Audience, Entry, Failure, Format, Project, State};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::kept::Lane;
use crate::views::View;
use crate::{Query, Repository};

/// Why there is nothing to draw.
#[derive(Clone)]
pub(crate) enum Halt {
    /// Not yet.
    Pending,
    Failed(Arc<Failure>),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.into())
    }
}

/// What an answer is made from, besides the code and the settings.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Commits,
    Stage,
    Notes,
    Usage,
    /// Installed packages and advisories, which nothing watches.
    Machine,
}

/// For how many seconds an answer is kept that rests on what nothing watches.
const MACHINE_SECONDS: u64 = 10;
/// Notes expire, and say how old they are, by the day.
const NOTES_SECONDS: u64 = 3_600;

/// The parts of an operation's JSON that pages use.
pub(crate) trait Answer: DeserializeOwned + Send + Sync + 'static {
    const OPERATION: &str;
    const INPUTS: &[Input];
    const LANE: Lane;
}

pub(crate) struct Visit<'v> {
    pub repository: &'v Repository,
    pub view: &'static View,
    pub query: Query,
    /// A report has no links, no forms and no further pages.
    pub is_report: bool,
    pub project: Arc<Project>,
    state: State,
    deadline: Option<Instant>,
    /// Whether some part of the page is still being worked out.
    is_pending: Cell<bool>,
}

/// An operation's JSON.
pub(crate) fn call(views: Views<'_>, operation: &str, arguments: Value) -> Result<String, Failure> {
    let entry = Entry::named(operation).expect("pages ask only what the catalogue has");
    let request = entry.parse_json(arguments.as_object().cloned().unwrap_or_default())?;
    let format = Format {
        json: true,
        max_tokens: None,
        audience: Audience::Shell,
    };
    Ok(request.answer(views.project, format, views.progress)?.text)
}

impl<'v> Visit<'v> {
    /// Without a deadline, it waits for every answer.
    pub fn new(
        repository: &'v Repository,
        view: &'static View,
        query: Query,
        deadline: Option<Instant>,
    ) -> Result<Self, Failure> {
        // Its answers are shared with other callers, so they must name no other repository.
        let project = repository.project()?.uncounted().alone();
        Ok(Self {
            state: project.state(&*repository.tracker)?,
            project: project.into(),
            repository,
            view,
            query,
            is_report: false,
            deadline,
            is_pending: Cell::new(false),
        })
    }

    pub fn is_pending(&self) -> bool {
        self.is_pending.get()
    }

    /// Changes whenever a page may have.
    pub fn stamp(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.state.hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    fn basis(&self, inputs: &[Input]) -> u64 {
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let mut hasher = DefaultHasher::new();
        self.state.code.hash(&mut hasher);
        for input in inputs {
            let part = match input {
                Input::Commits => self.state.commits,
                Input::Stage => self.state.stage,
                Input::Notes => self.state.notes.wrapping_add(now / NOTES_SECONDS),
                Input::Usage => self.state.usage,
                Input::Machine => now / MACHINE_SECONDS,
            };
            part.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// For what is too quick to be worth keeping.
    pub fn views(&self) -> Views<'_> {
        Views {
            project: &self.project,
            progress: &*self.repository.tracker,
        }
    }

    /// `key` tells the work from all other work that gives a `T`.
    pub fn keep<T: Send + Sync + 'static>(
        &self,
        key: String,
        (inputs, lane): (&[Input], Lane),
        work: impl FnOnce(Views<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<Arc<T>, Halt> {
        let (project, tracker) = (self.project.clone(), self.repository.tracker.clone());
        let work = move || {
            work(Views {
                project: &project,
                progress: &*tracker,
            })
        };
        let found = self
            .repository
            .kept
            .get((key, self.basis(inputs), lane), self.deadline, work);
        if matches!(found, Err(Halt::Pending)) {
            self.is_pending.set(true);
        }
        found
    }

    pub fn ask<A: Answer>(&self, mut arguments: Value) -> Result<Arc<A>, Halt> {
        // So that a filter which is not set makes no other question.
        if let Some(named) = arguments.as_object_mut() {
            named.retain(|_, it| !it.is_null() && *it != false);
        }
        self.keep(arguments.to_string(), (A::INPUTS, A::LANE), move |views| {
            let json = call(views, A::OPERATION, arguments)?;
            serde_json::from_str(&json)
                .map_err(|it| Failure::Crashed(format!("reading {}: {it}", A::OPERATION)))
        })
    }

    /// A report, for the files that the address names under `path`, or else for all.
    pub fn report<A: Answer>(&self) -> Result<Arc<A>, Halt> {
        self.ask(serde_json::json!({ "path": self.query.get("path").map(str::trim) }))
    }

    /// This page with another query.
    pub fn here(&self, query: &Query) -> String {
        self.view.at(query)
    }
}
