//! Tasks for the user's language model. Nothing that it says is taken on trust: it is checked, marked as generated,
//! and changes neither the working tree nor a gate.

mod branch;
mod brief;
mod fix;
mod review;
mod summarize;
mod triage;

use callweave_ask::Error;
use callweave_index::Graph;
use callweave_notes::book::{Kind, Note, Replacing};
use serde::Serialize;

pub(super) use self::brief::Brief;
pub(super) use self::fix::Fix;
pub(super) use self::review::Review;
pub(super) use self::summarize::Summarize;
pub(super) use self::triage::Triage;
use crate::answer::Page;
use crate::noted::text::{MOST_NAME_BYTES, author, shortened};
use crate::noted::{NoteView, Places, Site};
use crate::{Failure, Project};

/// What a run over many items left undone.
#[derive(Default, Serialize)]
struct Shortfall {
    /// Each item that was passed over, with why.
    skipped: Vec<String>,
    /// Why the rest were not tried.
    stopped: Option<String>,
    #[serde(skip)]
    done: usize,
}

impl Shortfall {
    /// A useless reply costs its own item. Any other failure stops the run, and is an error if nothing was done.
    fn take<T>(&mut self, item: &str, outcome: Result<T, Error>) -> Result<Option<T>, Failure> {
        match outcome {
            Ok(value) => {
                self.done += 1;
                return Ok(Some(value));
            }
            Err(cause @ Error::Malformed(_)) => self.skipped.push(format!("{item}: {cause}")),
            Err(cause) if self.done == 0 => return Err(cause.into()),
            Err(cause) => self.stopped = Some(cause.to_string()),
        }
        Ok(None)
    }

    fn is_none(&self) -> bool {
        self.skipped.is_empty() && self.stopped.is_none()
    }

    fn write(&self, page: &mut Page) {
        self.stopped
            .iter()
            .for_each(|it| page.line(format_args!("stopped early: {it}")));
        if !self.skipped.is_empty() {
            page.line(format_args!("skipped: {}", self.skipped.len()));
            page.list(&self.skipped, 2, |it| format!("  {it}"));
        }
    }
}

/// What a model wrote of some code.
struct Generated<'g> {
    kind: Kind,
    subject: Option<String>,
    text: String,
    site: Site<'g>,
}

impl<'g> Generated<'g> {
    /// In place of what was generated for the same before.
    fn store(self, project: &Project, graph: &'g Graph, model: &str) -> Result<NoteView, Failure> {
        let mut note = Note::new(self.kind, self.text, author(project, None)?);
        (note.subject, note.model) = (self.subject, Some(shortened(model, MOST_NAME_BYTES)));
        let places = Places::new(graph);
        project.write_book(|book| {
            places.attach(book, &mut note, &self.site)?;
            let view = NoteView::of(
                book,
                Some(&places),
                book.remember(note, Replacing::OtherValues)?.note,
            )?;
            places.store(book).map(|()| view)
        })
    }
}
