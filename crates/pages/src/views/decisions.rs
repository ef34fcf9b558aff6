//! Decision records, and the code that they bind.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{Level, Note};
use crate::visit::{Answer, Input, Visit};
use crate::widgets::{self as w, Tone};

pub(crate) static VIEW: View = View {
    slug: "decisions",
    title: "Decisions",
    group: Some(Group::Knowledge),
    draw,
};

#[derive(Deserialize)]
struct Log {
    records: Vec<Record>,
    stale: Vec<Stale>,
    proposals: Vec<Note>,
}

#[derive(Deserialize)]
struct Record {
    id: String,
    file: String,
    title: String,
    status: String,
    date: Option<String>,
    binding: bool,
    committed: bool,
    gist: String,
    superseded_by: Vec<String>,
    applies_to: Vec<Applied>,
}

#[derive(Deserialize)]
struct Applied {
    target: String,
}

#[derive(Deserialize)]
struct Stale {
    file: String,
    line: u32,
    level: Level,
    reason: String,
}

impl Answer for Log {
    const OPERATION: &str = "decisions";
    const INPUTS: &[Input] = &[Input::Commits, Input::Notes];
    const LANE: Lane = Lane::Quick;
}

fn record(visit: &Visit<'_>, record: &Record) -> Markup {
    html! {
        div.card {
            div.row {
                (w::link(visit, &w::address_of_file(&record.file), html! { strong { (record.id) " " (record.title) } }))
                (w::badge(if record.binding { Tone::Good } else { Tone::Plain }, &record.status))
                @if !record.committed { (w::tag("not committed")) }
                @if let Some(date) = &record.date { span.quiet { (date) } }
            }
            p { (w::prose(&record.gist)) }
            @if !record.superseded_by.is_empty() { p.quiet { "Superseded by " (record.superseded_by.join(", ")) } }
            @if !record.applies_to.is_empty() {
                p.quiet { "Applies to " @for it in &record.applies_to { (w::link(visit, &w::address_of_target(&it.target), w::path(&it.target))) " " } }
            }
        }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let log = visit.ask::<Log>(json!({}))?;
    let body = html! {
        @if log.records.is_empty() {
            (w::empty(
                "No decision record was found",
                "Keep them as Markdown in a folder such as `docs/adr`. `callweave remember --propose TITLE TEXT` proposes one.",
            ))
        }
        (w::listed(visit, "Out of step with the code", &log.stale, |it| html! {
            (w::level(it.level)) " " (w::place(visit, &it.file, it.line)) " " (w::prose(&it.reason))
        }))
        (w::paged(visit, "page", w::ROWS / 2, &log.records, |records| html! { @for it in records { (record(visit, it)) } }))
        (w::listed(visit, "Proposed", &log.proposals, |it| w::note(visit, it, true)))
    };
    Ok(Page::new(VIEW.title, body).led("ADRs, RFCs, standards and runbooks. Agents are shown those that bind the code which they edit."))
}
