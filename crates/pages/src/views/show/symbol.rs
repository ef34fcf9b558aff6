//! A symbol: its source, and all that is tied to it.

use callweave_operations::views::Evidence;
use maud::{Markup, html};
use serde::Deserialize;

use super::Around;
use super::item::{Related, related};
use crate::shapes::{BlindSpots, Card, Mention, Route, Use};
use crate::views::{Drawn, Page};
use crate::views::{calls, impact};
use crate::visit::Visit;
use crate::widgets as w;

#[derive(Deserialize)]
pub(super) struct Symbol {
    #[serde(flatten)]
    card: Card,
    doc: Option<Excerpt>,
    members: Vec<Card>,
    subtypes: Vec<Mention>,
    overrides: Vec<Mention>,
    overridden_by: Vec<Mention>,
    callers: Option<Callers>,
    callees: Option<Vec<Callee>>,
    #[serde(default)]
    routes: Vec<Route>,
    uses: Vec<Mention>,
    docs: Vec<Related>,
}

#[derive(Deserialize)]
struct Excerpt {
    first_line: u32,
}

#[derive(Deserialize)]
struct Callers {
    sites: Vec<Use>,
    #[serde(default)]
    dispatch: Dispatch,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Default, Deserialize)]
struct Dispatch {
    channels: Vec<Channel>,
}

#[derive(Deserialize)]
struct Channel {
    #[serde(default)]
    sites: Vec<Use>,
}

#[derive(Deserialize)]
struct Callee {
    evidence: Evidence,
    target: Option<Mention>,
}

fn callers(visit: &Visit<'_>, callers: &Callers, impact: &str) -> Markup {
    let all = callers
        .sites
        .iter()
        .chain(callers.dispatch.channels.iter().flat_map(|it| &it.sites));
    let (tests, others): (Vec<&Use>, Vec<&Use>) = all.partition(|it| it.role == "test");
    html! {
        (w::section("Callers", Some(others.len()), html! {
            @if others.is_empty() {
                (w::empty("No call was found outside tests", "A framework, or another project, may still call it. Dead code says whether it can go."))
            }
            (w::uses(visit, "callers", &others))
            (w::blind_spots(visit, &callers.blind_spots))
        }))
        (w::section("Calls in tests", Some(tests.len()), html! {
            (w::uses(visit, "tests", &tests))
            p { a href=(impact) { "All the tests that reach it, and how to run them →" } }
        }))
    }
}

pub(super) fn draw(visit: &Visit<'_>, symbol: &Symbol, around: &Around) -> Drawn {
    let Symbol { card, .. } = symbol;
    let Mention { file, line, name } = &card.place;
    let (query, line) = (w::query_of(&card.place.handle()), line.to_string());
    let first = symbol
        .doc
        .as_ref()
        .map_or(card.first_line, |it| it.first_line);
    let mut callees = Vec::from_iter(
        symbol
            .callees
            .iter()
            .flatten()
            .filter_map(|it| Some((it.target.as_ref()?, it.evidence))),
    );
    let mut seen = std::collections::HashSet::new();
    callees.retain(|it| seen.insert((&it.0.file, it.0.line)));
    let mentions =
        |title, all: &[Mention]| w::listed(visit, title, all, |it| w::mention(visit, it));
    let body = html! {
        div.columns {
            div {
                (w::source(visit, file, first..=card.last_line)?)
                (w::legend_of_calls())
                @if let Some(it) = &symbol.callers { (callers(visit, it, &impact::VIEW.at(&query))) }
                (mentions("Used in", &symbol.uses))
            }
            div.side {
                (around.findings(visit))
                (around.notes(visit, &[("file", file), ("name", name), ("line", &line)]))
                (w::routes(visit, &symbol.routes))
                (w::listed(visit, "Calls", &callees, |it| html! { (w::symbol(visit, it.0)) (w::doubt(it.1)) }))
                (w::listed(visit, "Members elsewhere", &symbol.members, |it| w::symbol(visit, &it.place)))
                (mentions("Overrides", &symbol.overrides))
                (mentions("Overridden by", &symbol.overridden_by))
                (mentions("Subtypes", &symbol.subtypes))
                (related(visit, "In the docs", &symbol.docs))
                (around.history(visit))
                (around.others(visit))
            }
        }
    };
    let lead = html! {
        div.row {
            (w::tag(&card.kind)) (w::tag(&card.visibility))
            @if card.role != "production" { (w::tag(&card.role)) }
            @if card.complexity > 1 { span.tag { "complexity " (card.complexity) } }
            (around.coverage())
            a.button href=(calls::VIEW.at(&query)) { "Call graph" }
            a.button href=(impact::VIEW.at(&query)) { "Impact" }
        }
    };
    Ok(Page::new(name, body)
        .below(w::crumbs(visit, file, w::address_of_file))
        .led(lead))
}
