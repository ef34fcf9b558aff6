//! From an address to a page.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use callweave_operations::{Blame, Failure, Role};

use crate::frame::Frame;
use crate::views::{self, Page, VIEWS, View};
use crate::visit::{Halt, Visit};
use crate::{Host, Listed, Query, Repository, forms, widgets};

/// How long a page waits for its answers before it is sent without them. A person's attention lasts about as long.
const PATIENCE: Duration = Duration::from_millis(1_500);
const PAUSE: Duration = Duration::from_millis(10);

/// The repositories that a visitor may see.
#[derive(Clone)]
pub struct Site {
    pub host: Arc<dyn Host>,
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
    pub fn home(&self, query: &Query) -> Outcome {
        let listed = match self.host.listed() {
            Ok(listed) => listed,
            Err(failure) => return self.failed("Repositories", &failure),
        };
        match &listed[..] {
            [only] if self.host.viewer().is_none() => {
                Outcome::Elsewhere(format!("/r/{}/overview", only.name))
            }
            _ => {
                let stamp = Some(self.stamp_of(&listed));
                let (page, is_pending) =
                    views::repositories::draw(self, listed, query, Instant::now() + PATIENCE);
                Outcome::Page(
                    Frame {
                        is_pending,
                        stamp,
                        ..Frame::around(self)
                    }
                    .draw(page),
                    None,
                )
            }
        }
    }

    /// Changes whenever the list of repositories may have.
    pub fn state(&self) -> Outcome {
        Outcome::Text(
            self.host
                .listed()
                .map(|it| self.stamp_of(&it))
                .unwrap_or_default(),
        )
    }

    fn stamp_of(&self, listed: &[Listed]) -> String {
        let mut hasher = DefaultHasher::new();
        for it in listed {
            let stamp = it
                .standing
                .as_ref()
                .map_or_else(|| self.stamp(&it.name, Instant::now()), ToString::to_string);
            (
                &it.name,
                stamp,
                it.details.get("state").map(ToString::to_string),
            )
                .hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }

    /// Empty for one that cannot be opened.
    fn stamp(&self, name: &str, deadline: Instant) -> String {
        let stamp = |it: Arc<Repository>| {
            Some(
                begin(&it, &views::overview::VIEW, Query::default(), deadline)
                    .ok()?
                    .stamp(),
            )
        };
        self.host
            .open(name, Role::Viewer)
            .ok()
            .and_then(stamp)
            .unwrap_or_default()
    }

    /// What is at `/r/NAME/SLUG`; with a form, what submitting it there leads to.
    pub fn page(&self, name: &str, slug: &str, query: Query, form: Option<Query>) -> Outcome {
        let deadline = Instant::now() + PATIENCE;
        if slug == "state" {
            return Outcome::Text(self.stamp(name, deadline));
        }
        let repository = match self.host.open(name, Role::Viewer) {
            Ok(repository) => repository,
            Err(failure) => return self.failed("Nothing to show", &failure),
        };
        let view = match VIEWS.iter().find(|it| it.slug == slug) {
            Some(&view) => view,
            None if slug.is_empty() => {
                return Outcome::Elsewhere(format!("/r/{}/overview", repository.name));
            }
            None => return self.nothing(),
        };
        let mut frame = Frame {
            repository: Some(&repository),
            view: Some(view),
            query: query.clone(),
            ..Frame::around(self)
        };
        if let Some(form) = form {
            return match forms::submit(&*self.host, name, &form) {
                Ok(()) => Outcome::Elsewhere(format!(
                    "/r/{}/{}",
                    repository.name,
                    forms::after(view, &query, &form)
                )),
                Err(failure) => Outcome::Page(
                    frame.draw(forms::again(&form, &failure)),
                    Some(failure.blame()),
                ),
            };
        }
        let drawn = begin(&repository, view, query, deadline).and_then(|visit| {
            let page = (view.draw)(&visit);
            (frame.stamp, frame.is_pending) = (Some(visit.stamp()), visit.is_pending());
            page
        });
        let (page, blame) = match drawn {
            Ok(page) => (page, None),
            Err(Halt::Pending) => {
                (frame.is_pending, frame.is_bare) = (true, true);
                (Page::new(view.title, widgets::working(&repository)), None)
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
        self.failed("Not found", &Failure::NoSuch("page"))
    }

    pub fn failed(&self, title: &str, failure: &Failure) -> Outcome {
        let page = Page::new(title, widgets::failed(failure));
        Outcome::Page(Frame::around(self).draw(page), Some(failure.blame()))
    }
}
