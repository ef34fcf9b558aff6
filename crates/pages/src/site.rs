//! From an address to a page.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use callweave_operations::{Blame, Failure};

use crate::frame::Frame;
use crate::views::{self, Page, VIEWS, View};
use crate::visit::{Halt, Visit};
use crate::{Query, Repository, forms, verdicts, widgets};

/// How long a page waits for its answers before it is sent without them. A person's attention lasts about as long.
const PATIENCE: Duration = Duration::from_millis(1_500);
const PAUSE: Duration = Duration::from_millis(10);

/// The repositories that a visitor may see.
#[derive(Clone)]
pub struct Site {
    pub repositories: Vec<Arc<Repository>>,
}

pub enum Outcome {
    /// With who is to blame, if it only says why it could not be drawn.
    Page(String, Option<Blame>),
    Text(String),
    /// An address on this server.
    Elsewhere(String),
}

/// Waits for the first index, if that ends in time.
pub(crate) fn begin<'r>(
    repository: &'r Repository,
    view: &'static View,
    query: Query,
    deadline: Instant,
) -> Result<Visit<'r>, Halt> {
    while !repository.is_ready() {
        if Instant::now() > deadline {
            return Err(Halt::Pending);
        }
        sleep(PAUSE);
    }
    Ok(Visit::new(repository, view, query, Some(deadline))?)
}

impl Site {
    pub fn named(&self, name: &str) -> Option<&Arc<Repository>> {
        self.repositories.iter().find(|it| it.name == name)
    }

    /// Indexes every repository, then works out what the first pages show. It takes seconds for each.
    pub fn prepare(&self) {
        self.repositories.iter().for_each(|it| it.index());
        for repository in &self.repositories {
            if let Ok(visit) =
                Visit::new(repository, &views::overview::VIEW, Query::default(), None)
            {
                match self.repositories.len() {
                    1 => drop((visit.view.draw)(&visit)),
                    _ => drop(verdicts::of(&visit)),
                }
            }
        }
    }

    pub fn home(&self, query: &Query) -> Outcome {
        match &self.repositories[..] {
            [only] => Outcome::Elsewhere(format!("/r/{}/overview", only.name)),
            _ => {
                let (page, is_pending) =
                    views::repositories::draw(self, query, Instant::now() + PATIENCE);
                Outcome::Page(
                    Frame {
                        is_pending,
                        ..Frame::around(self)
                    }
                    .draw(page),
                    None,
                )
            }
        }
    }

    /// What is at `/r/NAME/SLUG`; with a form, what submitting it there leads to.
    pub fn page(&self, name: &str, slug: &str, query: Query, form: Option<Query>) -> Outcome {
        let repository = self.named(name);
        let view = VIEWS.iter().find(|it| it.slug == slug).copied();
        let deadline = Instant::now() + PATIENCE;
        let (repository, view) = match (repository, view) {
            (Some(repository), Some(view)) => (repository, view),
            (Some(_), None) if slug.is_empty() => {
                return Outcome::Elsewhere(format!("/r/{name}/overview"));
            }
            (Some(repository), None) if slug == "state" => {
                let visit = begin(repository, &views::overview::VIEW, query, deadline);
                return Outcome::Text(visit.map(|it| it.stamp()).unwrap_or_default());
            }
            _ => return self.nothing(),
        };
        let mut frame = Frame {
            repository: Some(repository),
            view: Some(view),
            query: query.clone(),
            ..Frame::around(self)
        };
        if let Some(form) = form {
            return match forms::submit(repository, &form) {
                Ok(()) => {
                    Outcome::Elsewhere(format!("/r/{name}/{}", forms::after(view, &query, &form)))
                }
                Err(failure) => Outcome::Page(
                    frame.draw(forms::again(&form, &failure)),
                    Some(failure.blame()),
                ),
            };
        }
        let drawn = begin(repository, view, query, deadline).and_then(|visit| {
            let page = (view.draw)(&visit);
            (frame.stamp, frame.is_pending) = (Some(visit.stamp()), visit.is_pending());
            page
        });
        let (page, blame) = match drawn {
            Ok(page) => (page, None),
            Err(Halt::Pending) => {
                (frame.is_pending, frame.is_bare) = (true, true);
                (Page::new(view.title, widgets::working(repository)), None)
            }
            Err(Halt::Failed(failure)) => {
                // It follows edits all the same, as one may mend the cause.
                frame.stamp.get_or_insert_default();
                let blame = Some(failure.blame()).filter(|&it| it != Blame::Subject);
                (Page::new(view.title, widgets::failed(&failure)), blame)
            }
        };
        Outcome::Page(frame.draw(page), blame)
    }

    pub fn nothing(&self) -> Outcome {
        let failure = Failure::Usage("there is no page at this address".to_owned());
        Outcome::Page(
            Frame::around(self).draw(Page::new("Not found", widgets::failed(&failure))),
            Some(Blame::Target),
        )
    }
}
