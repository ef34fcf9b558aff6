//! The text of advice. It states facts, as agents distrust orders that come with a tool's result.

use callweave_impact::Conventions;
use serde::Serialize;

use crate::answer::{Answer, Fault, Mention, Page, count, write_conventions, write_faults};
use crate::noted::{Attached, NoteView, write_notes};

const MOST_CALLERS_LISTED: usize = 6;

#[derive(Serialize)]
pub(super) enum Note {
    Line(String),
    /// With the number of broken places.
    Status(usize),
    Map {
        size: String,
        folders: Vec<String>,
        conventions: Conventions,
    },
    Starts(Vec<String>),
    Conversation {
        id: String,
        notes: Vec<NoteView>,
    },
    Callers(Vec<Called>, Attached),
    Broken {
        when: &'static str,
        broken: Vec<Fault>,
        retargeted: Vec<Fault>,
    },
}

#[derive(Serialize)]
pub(super) struct Called {
    pub name: String,
    pub target: String,
    pub callers: Vec<Mention>,
    pub tests: usize,
    pub overrides: Vec<Mention>,
}

impl Answer for Note {
    fn write(&self, page: &mut Page) {
        match self {
            Self::Status(0) => page.line("callweave: nothing broken"),
            Self::Status(places) => page.line(format_args!("callweave: {places} broken")),
            Self::Line(line) => page.line(format_args!("Callweave: {line}")),
            Self::Map {
                size,
                folders,
                conventions,
            } => {
                page.line(format_args!("Callweave has indexed this project: {size}."));
                page.row("source files by folder", folders, 1);
                write_conventions(page, conventions, 2);
                page.line("Its tools, or `callweave` in a shell: `context` finds the code for a task, `impact` lists what depends on a symbol, `review` says what a change broke.");
            }
            Self::Starts(starts) => {
                page.line("Callweave: the code that best matches this prompt");
                page.list(starts, 1, |it| format!("  {it}"));
            }
            Self::Conversation { id, notes } => {
                page.line(format_args!("Callweave keeps notes on this project: `recall` finds them and `remember` adds one. For those that are only for this conversation, its id is {id}."));
                write_notes(page, "this conversation's notes", notes, usize::MAX, 8);
            }
            Self::Callers(all, attached) => {
                if !attached.notes.is_empty() {
                    page.line("Callweave: this code has notes");
                    attached.write(page, 1);
                }
                for called in &all[..page.allow(all.len(), 2)] {
                    let (callers, tests) = (
                        count(called.callers.len(), "caller"),
                        count(called.tests, "test"),
                    );
                    page.line(format_args!(
                        "Callweave: `{}` has {callers} and {tests} that call it ({})",
                        called.name,
                        page.command("impact", &called.target)
                    ));
                    page.row_of_at_most(MOST_CALLERS_LISTED, "  callers", &called.callers, 1);
                    page.row_of_at_most(
                        MOST_CALLERS_LISTED,
                        "  overridden by",
                        &called.overrides,
                        2,
                    );
                }
            }
            Self::Broken {
                when,
                broken,
                retargeted,
            } => {
                if !broken.is_empty() {
                    page.line(format_args!(
                        "Callweave: {} {when} (`callweave review` has all)",
                        count(broken.len(), "place")
                    ));
                    write_faults(page, broken, 1);
                }
                if !retargeted.is_empty() {
                    page.line(format_args!(
                        "Callweave: {} not edited, and now leading elsewhere",
                        count(retargeted.len(), "place")
                    ));
                    write_faults(page, retargeted, 2);
                }
            }
        }
    }
}
