//! Whatever a target names: a symbol, a file, a folder, or an item of a document.

mod file;
mod folder;
mod item;
mod symbol;

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::security;
use super::{Drawn, Page, View};
use crate::kept::Lane;
use crate::shapes::{Finding, Note};
use crate::visit::{Answer, Halt, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "show",
    title: "Code",
    group: None,
    draw,
};

#[derive(Deserialize)]
struct Shown {
    targets: Vec<Target>,
    notice: Option<String>,
}

#[derive(Deserialize)]
struct Target {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    around: Around,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Subject {
    Symbol(Box<symbol::Symbol>),
    File(Box<file::File>),
    Folder(Box<folder::Folder>),
    Item(Box<item::Item>),
}

/// What is known of any target.
#[derive(Deserialize)]
struct Around {
    coverage: Option<Coverage>,
    history: Option<History>,
    #[serde(default)]
    findings: Vec<Finding>,
    #[serde(default)]
    notes: Vec<Note>,
    notes_problem: Option<String>,
    other_matches: Vec<String>,
}

#[derive(Deserialize)]
struct Coverage {
    run: usize,
    missed: Vec<u32>,
}

#[derive(Deserialize)]
struct History {
    commits: Vec<Commit>,
    #[serde(default)]
    authors: Vec<Author>,
    #[serde(default)]
    code_owners: Vec<String>,
    #[serde(default)]
    changes_with: Vec<Companion>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
    date: String,
    author: String,
    subject: String,
}

#[derive(Deserialize)]
struct Author {
    name: String,
    percent: u32,
}

#[derive(Deserialize)]
struct Companion {
    file: String,
    commits: usize,
}

impl Answer for Shown {
    const OPERATION: &str = "show";
    const INPUTS: &[Input] = &[Input::Commits, Input::Notes];
    const LANE: Lane = Lane::Quick;
}

/// What the address names, as a target. A symbol that is no longer in its file gives way to the file.
pub(crate) fn target_of(visit: &Visit<'_>) -> Result<Option<String>, Halt> {
    let Some(handle) = w::handle_in(&visit.query) else {
        return Ok(visit.query.get("target").map(str::to_owned));
    };
    let symbol = if handle.name.is_empty() {
        None
    } else {
        visit.views().target_of(&handle)?
    };
    Ok(symbol.or_else(|| Some(format!("./{}", handle.file))))
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let shown =
        visit.ask::<Shown>(json!({ "targets": target_of(visit)?.unwrap_or(".".to_owned()) }))?;
    let Some(Target { subject, around }) = shown.targets.first() else {
        return Ok(Page::new(
            VIEW.title,
            w::empty("Nothing matches", "Search for it by a part of its name."),
        ));
    };
    let page = match subject {
        Subject::Symbol(it) => symbol::draw(visit, it, around)?,
        Subject::File(it) => file::draw(visit, it, around)?,
        Subject::Folder(it) => folder::draw(visit, it, around),
        Subject::Item(it) => item::draw(visit, it, around)?,
    };
    let lost = visit
        .query
        .get("name")
        .filter(|_| matches!(subject, Subject::File(_)));
    let body = html! {
        (w::notices(shown.notice.iter().chain(&around.notes_problem)))
        @if let Some(name) = lost { p.callout { code { (name) } " is not among this file's symbols, so here is the file." } }
        (page.body)
    };
    Ok(Page { body, ..page })
}

impl Around {
    fn findings(&self, visit: &Visit<'_>) -> Markup {
        w::listed(visit, "Security findings", &self.findings, |it| {
            security::brief(visit, it)
        })
    }

    /// `on` is as for [`w::note_form`].
    fn notes(&self, visit: &Visit<'_>, on: &[(&str, &str)]) -> Markup {
        w::section(
            "Notes",
            Some(self.notes.len()).filter(|&it| it > 0),
            html! {
                (w::paged(visit, "notes", w::ROWS, &self.notes, |notes| html! { @for note in notes { (w::note(visit, note, false)) } }))
                (w::note_form(visit, on))
            },
        )
    }

    fn coverage(&self) -> Markup {
        html! {
            @if let Some(Coverage { run, missed }) = &self.coverage {
                span.tag { "tests ran " (run) " of " (w::count(run + missed.len(), "line")) }
            }
        }
    }

    fn history(&self, visit: &Visit<'_>) -> Markup {
        html! {
            @if let Some(history) = &self.history {
                (w::listed(visit, "Latest commits", &history.commits, |it| html! {
                    (it.subject) p.quiet { code { (format!("{:.8}", it.id)) } " " (it.date) " · " (it.author) }
                }))
                (w::listed(visit, "Authors", &history.authors, |it| html! { span.split { span { (it.name) } span.quiet { (it.percent) "%" } } }))
                (w::listed(visit, "Code owners", &history.code_owners, |it| html! { (it) }))
                (w::listed(visit, "Changes with", &history.changes_with, |it| html! {
                    (w::file(visit, &it.file)) " " span.quiet { (w::count(it.commits, "commit")) }
                }))
            }
        }
    }

    fn others(&self, visit: &Visit<'_>) -> Markup {
        // A match is a path, or `path:line name`.
        let target = |it: &str| {
            let is_place = |end: &usize| {
                it[..*end]
                    .rsplit_once(':')
                    .is_some_and(|it| it.1.parse::<u32>().is_ok())
            };
            it[..it
                .match_indices(' ')
                .map(|it| it.0)
                .find(is_place)
                .unwrap_or(it.len())]
                .to_owned()
        };
        w::listed(visit, "Also matches", &self.other_matches, |it| {
            w::link(visit, &w::address_of_target(&target(it)), w::path(it))
        })
    }
}
