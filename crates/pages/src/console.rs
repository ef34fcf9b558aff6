//! Pages that are made of commands alone: a table for each that lists, and a form for each that takes arguments.

use callweave_operations::{Description, Failure};
use maud::{Markup, html};
use serde_json::{Map, Value};

use crate::frame::Frame;
use crate::views::Page;
use crate::widgets as w;
use crate::{Outcome, Query, Site};

/// The field of a form that names its command.
pub const COMMAND: &str = "command";
/// The arguments that are never shown again.
pub const SECRETS: [&str; 3] = ["password", "current", "token"];

pub struct Board {
    pub address: String,
    pub title: &'static str,
    pub lead: &'static str,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub command: &'static str,
    pub description: Description,
    pub writes: bool,
    /// `None` if it was not run.
    pub answer: Option<Result<Value, Failure>>,
}

fn cell(row: &Map<String, Value>, column: &str) -> Markup {
    let text = |name: &str| row.get(name).and_then(Value::as_str);
    let at = |name, value| Query::default().and(name, value);
    html! {
        @match (column, &row[column], text("repo")) {
            (_, Value::Null, _) => {},
            (_, Value::Bool(it), _) => (if *it { "yes" } else { "no" }),
            (_, Value::Number(it), _) => (it),
            ("repo", _, Some(repo)) => a href={ "/r/" (repo) "/overview" } { (repo) },
            ("file", Value::String(file), Some(repo)) => {
                @let line = row.get("line").and_then(Value::as_u64).unwrap_or(1) as u32;
                a href={ "/r/" (repo) "/" (w::address_of_line(file, None, line)) } { (w::path(file)) }
            },
            ("conversation", Value::String(it), _) => a.name href={ "/team/timeline" (at("conversation", it)) } { (it) },
            ("time" | "started" | "ended" | "expires" | "synced", Value::String(it), _) => span.whole { (it.replace(['T', 'Z'], " ")) },
            ("id" | "commit", Value::String(it), _) => code.whole { (format!("{it:.12}")) },
            ("text" | "signature" | "name" | "url" | "arguments" | "path", Value::String(it), _) => code.text { (it) },
            (_, Value::String(it), _) => (w::prose(it)),
            (_, other, _) => code { (other) },
        }
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(fields) => Vec::from_iter(
            fields
                .iter()
                .map(|(name, it)| format!("{name} {}", plain(it))),
        )
        .join(", "),
        other => other.to_string(),
    }
}

fn answer(part: &Part, answer: &Value, query: &Query) -> Markup {
    let fields = answer
        .as_object()
        .into_iter()
        .flatten()
        .filter(|it| !["rows", "more", "notice"].contains(&&**it.0))
        .collect::<Vec<_>>();
    let rows = Vec::from_iter(
        answer["rows"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_object),
    );
    let page = query.number::<usize>("page").unwrap_or(1).max(1);
    html! {
        @if let Some(notice) = answer["notice"].as_str() { p.callout.good[part.writes] role="status" { (w::prose(&w::capitalised(notice))) } }
        @for (name, value) in &fields {
            p { (w::capitalised(&w::spoken(name))) ": " code.command[part.writes] { (plain(value)) } }
        }
        @if let Some(first) = rows.first() {
            @let headings = Vec::from_iter(first.keys().map(|it| w::capitalised(&w::spoken(it))));
            (w::table(&Vec::from_iter(headings.iter().map(|it| &**it)), html! {
                @for row in &rows { tr { @for column in first.keys() { td { (cell(row, column)) } } } }
            }))
        } @else if answer["rows"].is_array() && !part.writes && fields.is_empty() {
            (w::empty("There are none", "Only what you may see is listed."))
        }
        @if page > 1 || answer["more"] == true {
            p.pager {
                @if page > 1 { a.button href=(query.with("page", page - 1).to_string()) { "← Previous" } }
                @if answer["more"] == true { a.button href=(query.with("page", page + 1).to_string()) { "Next →" } }
            }
        }
    }
}

fn field(name: &str, property: &Value, is_required: bool, typed: Option<&str>) -> Markup {
    let flags = ["true", "false"].map(Value::from);
    let choices = if property["type"] == "boolean" {
        Some(&flags[..])
    } else {
        property["enum"].as_array().map(Vec::as_slice)
    };
    html! {
        label {
            span { (w::capitalised(&w::spoken(name))) " " span.quiet { (w::prose(property["description"].as_str().unwrap_or_default())) } }
            @if let Some(choices) = choices {
                select name=(name) required[is_required] {
                    option value="" { "–" }
                    @for choice in choices.iter().filter_map(Value::as_str) { option selected[typed == Some(choice)] { (choice) } }
                }
            } @else if SECRETS.contains(&name) {
                input type="password" name=(name) required[is_required] autocomplete="off";
            } @else {
                input name=(name) required[is_required] value=[typed] spellcheck="false";
            }
        }
    }
}

fn form(part: &Part, typed: &Query) -> Markup {
    let schema = &part.description.schema;
    let is_required = |name: &str| {
        schema
            .get("required")
            .and_then(Value::as_array)
            .is_some_and(|it| it.contains(&name.into()))
    };
    let properties = schema["properties"].as_object().into_iter().flatten();
    html! {
        form.fields method=(if part.writes { "post" } else { "get" }) {
            @if part.writes { input type="hidden" name=(COMMAND) value=(part.command); }
            @for (name, property) in properties { (field(name, property, is_required(name), typed.get(name))) }
            div { button.primary[part.writes] { @if part.writes { (w::capitalised(part.command)) } @else { "Show" } } }
        }
    }
}

impl Site {
    /// `typed` is the form that was just submitted, if one was.
    pub fn board(&self, board: &Board, query: &Query, typed: &Query) -> Outcome {
        let outcome = |part: &Part| match &part.answer {
            Some(Ok(it)) => answer(part, it, query),
            Some(Err(failure)) => w::failed(failure),
            None => html! {},
        };
        // The first sentence is the title.
        let sentences = |part: &Part| {
            let summary = &part.description.summary;
            let (title, rest) = summary.split_once(". ").unwrap_or((summary, ""));
            (
                title.to_owned(),
                html! { @if !rest.is_empty() { p.quiet { (w::prose(rest)) } } },
            )
        };
        let (writing, listing): (Vec<&Part>, Vec<&Part>) =
            board.parts.iter().partition(|it| it.writes);
        let body = html! {
            @for part in &writing { (outcome(part)) }
            @for part in &listing {
                @let has_fields = part.description.schema["properties"].as_object().is_some_and(|it| !it.is_empty());
                @let (title, rest) = sentences(part);
                (w::section(&title, None, html! { (rest) @if has_fields { (form(part, query)) } (outcome(part)) }))
            }
            @if !writing.is_empty() {
                (w::section("Change", None, html! {
                    @for part in &writing {
                        @let has_failed = matches!(part.answer, Some(Err(_)));
                        @let (title, rest) = sentences(part);
                        details.card open[has_failed] { summary { (title) } (rest) (form(part, if has_failed { typed } else { query })) }
                    }
                }))
            }
        };
        let blame = board
            .parts
            .iter()
            .find_map(|it| Some(it.answer.as_ref()?.as_ref().err()?.blame()));
        let frame = Frame {
            address: board.address.clone(),
            ..Frame::around(self)
        };
        Outcome::Page(
            frame.draw(Page::new(board.title, body).led(board.lead)),
            blame,
        )
    }
}
