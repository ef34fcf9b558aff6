//! The dependency matrix, with the cycles and the broken boundaries.

use std::collections::BTreeMap;

use callweave_operations::views::{Packages, Tie};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::packages;
use super::{Drawn, Group, Page, View};
use crate::Query;
use crate::kept::Lane;
use crate::shapes::{Breach, Level, Reliance};
use crate::visit::{Answer, Input, Visit};
use crate::widgets::{self as w, Tone};

pub(crate) static VIEW: View = View {
    slug: "matrix",
    title: "Dependency matrix",
    group: Some(Group::Structure),
    draw,
};

/// As many columns as a wide screen has room for.
const MOST_ROWS: usize = 32;
const CYCLES_TO_A_PAGE: usize = 8;
const MOST_CUTS: usize = 4;

#[derive(Deserialize)]
pub(crate) struct Cycles {
    pub cycles: Vec<Cycle>,
}

#[derive(Deserialize)]
pub(crate) struct Cycle {
    pub level: Level,
    among: String,
    reason: String,
    members: Vec<String>,
    example: Vec<String>,
    cuts: Vec<Cut>,
}

#[derive(Deserialize)]
struct Cut {
    sites: Vec<Reliance>,
}

impl Answer for Cycles {
    const OPERATION: &str = "cycles";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Quick;
}

#[derive(Deserialize)]
pub(crate) struct Boundaries {
    pub violations: Vec<Breach>,
    layers: Vec<serde::de::IgnoredAny>,
    deny_rules: usize,
}

impl Answer for Boundaries {
    const OPERATION: &str = "boundaries";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Quick;
}

impl Boundaries {
    pub fn has_rules(&self) -> bool {
        self.layers.len() + self.deny_rules > 0
    }
}

fn at_folder(folder: &str) -> String {
    VIEW.at(&Query::default().and("folder", folder))
}

fn cell(visit: &Visit<'_>, found: &Packages, tie: &Tie) -> Markup {
    let [from, to] = [tie.from, tie.to].map(|it| &found.packages[it].path);
    let (class, sign, meaning) = match tie.is_cyclic && tie.to < tie.from {
        _ if packages::is_broken(tie) => ("broken", "!", ", against a boundary"),
        true => ("back", "↺", ", closing a cycle"),
        false if tie.sites.len() >= 10 => ("many", "", ""),
        false => ("some", "", ""),
    };
    let title = format!(
        "{from} depends on {to} in {}{meaning}",
        w::count(tie.sites.len(), "place")
    );
    let address = format!(
        "{}#places",
        visit.here(
            &visit
                .query
                .keeping(|it, _| it == "folder")
                .and("from", from)
                .and("to", to)
        )
    );
    html! {
        td class=(class) title=(title) {
            @if visit.is_report { (sign) (tie.sites.len()) } @else { a href=(address) aria-label={ (sign) (tie.sites.len()) ": " (title) } { (sign) (tie.sites.len()) } }
        }
    }
}

fn grid(visit: &Visit<'_>, found: &Packages) -> Markup {
    let shown = packages::busiest(found, MOST_ROWS);
    let ties: BTreeMap<_, _> = found.ties.iter().map(|it| ((it.from, it.to), it)).collect();
    html! {
        div.table.fitted tabindex="0" {
            table.matrix {
                thead { tr {
                    th scope="col" { "Row depends on column" }
                    @for (number, &to) in (1..).zip(&shown) { th scope="col" title=(found.packages[to].path) { (number) } }
                } }
                tbody {
                    @for (number, &from) in (1..).zip(&shown) {
                        @let package = &found.packages[from];
                        @let label = html! { span.name { (packages::label(found, package)) } };
                        tr {
                            th scope="row" {
                                span.no { (number) }
                                @if package.path.ends_with('/') { (w::link(visit, &at_folder(&package.path), label)) }
                                @else if package.path.ends_with('*') { (label) }
                                @else { (w::link(visit, &w::address_of_file(&package.path), label)) }
                            }
                            @for &to in &shown {
                                @if let Some(tie) = ties.get(&(from, to)) { (cell(visit, found, tie)) } @else { td.own[from == to] {} }
                            }
                        }
                    }
                }
            }
        }
        p.legend {
            "A number counts pairs of files. Rows are ordered so that dependencies lie above the diagonal."
            span { b.back { "↺" } " closes a cycle" } span { b.broken { "!" } " breaks a boundary" }
            @if shown.len() < found.packages.len() { span { "Only the " (shown.len()) " most connected of " (found.packages.len()) " are shown." } }
        }
    }
}

fn places(visit: &Visit<'_>, found: &Packages) -> Option<Markup> {
    let ends = [visit.query.get("from")?, visit.query.get("to")?];
    let tie = found
        .ties
        .iter()
        .find(|tie| [tie.from, tie.to].map(|it| &*found.packages[it].path) == ends);
    let sites = tie.map_or(&[][..], |it| &it.sites);
    let table = w::paged_table(
        visit,
        "places",
        &["Place", "Depends on", "For"],
        sites,
        |it| {
            html! {
                td { (w::place(visit, &it.file, it.line)) }
                td { (w::file(visit, &it.target)) @if let Some(rule) = &it.broken_rule { " " (w::badge(Tone::Bad, rule)) } }
                td.where { (it.names.join(", ")) }
            }
        },
    );
    Some(w::section(
        &format!("{} → {}", ends[0], ends[1]),
        Some(sites.len()),
        table,
    ))
}

fn cycle(visit: &Visit<'_>, cycle: &Cycle) -> Markup {
    let sites = Vec::from_iter(cycle.cuts.iter().flat_map(|it| &it.sites));
    html! {
        div.card {
            p { (w::level(cycle.level)) " " strong { (cycle.members.len()) " " (cycle.among) } ": " (cycle.reason) }
            p { @for (place, it) in cycle.example.iter().chain(cycle.example.first()).enumerate() { @if place > 0 { " → " } (w::path(it)) } }
            @if !sites.is_empty() {
                p.quiet { "To break it, cut " (w::count(sites.len(), "dependency")) @if sites.len() > MOST_CUTS { ", starting with" } ":" }
                ul.list { @for site in sites.iter().take(MOST_CUTS) { li { (w::reliance(visit, site)) } } }
            }
        }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let folder = visit.query.get("folder").map(str::to_owned);
    let found = visit.keep(format!("{folder:?}"), (&[], Lane::Quick), move |it| {
        it.packages(folder.as_deref(), &[])
    })?;
    let (boundaries, cycles) = (
        visit.ask::<Boundaries>(json!({}))?,
        visit.ask::<Cycles>(json!({}))?,
    );
    let chosen = if visit.query.get("folder").is_some() {
        &*found.folder
    } else {
        ""
    };
    let violations = Vec::from_iter(
        boundaries
            .violations
            .iter()
            .filter(|it| it.site.file.starts_with(chosen)),
    );
    let cycles = Vec::from_iter(
        cycles
            .cycles
            .iter()
            .filter(|it| it.members.iter().any(|it| it.starts_with(chosen))),
    );
    let body = html! {
        (w::crumbs(visit, &found.folder, at_folder))
        @if found.packages.is_empty() { (packages::no_packages()) } @else { (grid(visit, &found)) }
        @if let Some(places) = places(visit, &found) { (places) }
        (w::listed(visit, "Boundary violations", &violations, |it| w::breach(visit, it)))
        @if violations.is_empty() {
            (w::section("Boundary violations", Some(0), match boundaries.has_rules() {
                true => w::empty("No boundary is broken here", "`callweave boundaries --fail-on any` keeps it so in CI."),
                false => w::empty("No boundaries are set", "Give `callweave.toml` layers or deny rules; `callweave boundaries` shows how."),
            }))
        }
        (w::section("Cycles", Some(cycles.len()), match cycles.is_empty() {
            true => w::empty("There is no cycle among these files and packages", "`callweave review` tells when a change adds one."),
            false => w::paged(visit, "cycles", CYCLES_TO_A_PAGE, &cycles, |cycles| html! { @for it in cycles { (cycle(visit, it)) } }),
        }))
    };
    Ok(Page::new(VIEW.title, body)
        .led("What each folder of production code depends on, by exact edges."))
}
