//! What was indexed and what was not.

use std::collections::BTreeMap;

use callweave_operations::views::{Evidence, SkipReason, skip_phrase};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "index",
    title: "Index",
    group: Some(Group::Knowledge),
    draw,
};

#[derive(Deserialize)]
pub(crate) struct Status {
    files: Files,
    pub languages: BTreeMap<String, Totals>,
    suggestion: Option<String>,
}

#[derive(Deserialize)]
struct Files {
    indexed: usize,
    skipped: Vec<Skipped>,
    partial: Vec<Partial>,
}

#[derive(Deserialize)]
struct Skipped {
    file: String,
    reason: SkipReason,
}

#[derive(Deserialize)]
struct Partial {
    file: String,
    line: Option<u32>,
    reason: String,
}

#[derive(Deserialize)]
pub(crate) struct Totals {
    files: usize,
    lines: usize,
    symbols: usize,
    calls: BTreeMap<Evidence, usize>,
}

impl Answer for Status {
    const OPERATION: &str = "status";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Quick;
}

impl Status {
    pub fn headline(&self) -> String {
        let sum = |part: fn(&Totals) -> usize| self.languages.values().map(part).sum();
        format!(
            "{} in {}, with {} and {}.",
            w::count(sum(|it| it.lines), "line"),
            w::count(sum(|it| it.files), "source file"),
            w::count(sum(|it| it.symbols), "symbol"),
            w::count(sum(|it| it.calls.values().sum()), "call"),
        )
    }
}

pub(crate) fn summary(visit: &Visit<'_>, status: &Status) -> Markup {
    let mut languages = Vec::from_iter(&status.languages);
    languages.sort_by_key(|it| std::cmp::Reverse(it.1.lines));
    let mut reasons = BTreeMap::<SkipReason, usize>::new();
    status
        .files
        .skipped
        .iter()
        .for_each(|it| *reasons.entry(it.reason).or_default() += 1);
    let reasons = Vec::from_iter(
        reasons
            .iter()
            .map(|(&reason, &files)| format!("{} {}", w::number(files), skip_phrase(reason))),
    );
    let headings = [
        "Language",
        "Files#",
        "Lines#",
        "Symbols#",
        "Calls#",
        "Exact#",
        "Inferred#",
        "Ambiguous#",
        "External#",
        "Unresolved#",
    ];
    html! {
        @if !languages.is_empty() {
            (w::table(&headings, html! {
                @for (name, totals) in languages {
                    @let calls = totals.calls.values().sum::<usize>();
                    tr {
                        th scope="row" { (name) }
                        @for value in [totals.files, totals.lines, totals.symbols, calls] { td.number { (w::number(value)) } }
                        @for evidence in Evidence::ALL {
                            @let share = *totals.calls.get(&evidence).unwrap_or(&0) as f64 / calls.max(1) as f64;
                            td.number { (format!("{:.0}%", 100.0 * share)) }
                        }
                    }
                }
            }))
        }
        p.quiet {
            (w::count(status.files.indexed, "file")) " can be searched. "
            @if !reasons.is_empty() { "Skipped: " (w::link(visit, VIEW.slug, reasons.join(", "))) ". " }
            @if !status.files.partial.is_empty() { "Only partly read: " (w::link(visit, VIEW.slug, w::count(status.files.partial.len(), "file"))) "." }
        }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let status = visit.ask::<Status>(json!({}))?;
    let mut skipped = Vec::from_iter(&status.files.skipped);
    skipped.sort_by_key(|it| it.reason);
    let partial = &status.files.partial;
    let body = html! {
        (w::notices(&status.suggestion))
        (summary(visit, &status))
        @if !partial.is_empty() {
            (w::section("Only partly read", Some(partial.len()), w::paged_table(visit, "partial", &["File", "Why"], partial, |it| html! {
                td { (w::place(visit, &it.file, it.line.unwrap_or(1))) } td { (w::prose(&it.reason)) }
            })))
        }
        (w::section("Skipped", Some(skipped.len()), match skipped.is_empty() {
            true => w::empty("No file was skipped", "What git ignores is never looked at. `callweave ignore add` leaves out more."),
            false => w::paged_table(visit, "skipped", &["File", "Why"], &skipped, |it| html! { td { (w::path(&it.file)) } td { (skip_phrase(it.reason)) } }),
        }))
    };
    Ok(Page::new(VIEW.title, body).led(status.headline()))
}
