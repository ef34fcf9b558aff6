//! One security finding: the input's path, the rule's guide, and triage.

use std::collections::BTreeMap;

use callweave_operations::views::Listing;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::security;
use super::{Drawn, Page, View};
use crate::forms::{Action, form};
use crate::kept::Lane;
use crate::shapes::Finding;
use crate::visit::{Answer, Halt, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "finding",
    title: "Finding",
    group: None,
    draw,
};

const MARGIN: u32 = 3;

#[derive(Deserialize)]
struct Guides {
    rules: Vec<Guide>,
}

#[derive(Deserialize)]
struct Guide {
    title: String,
    reason: String,
    fix: String,
    examples: BTreeMap<String, Example>,
}

#[derive(Deserialize)]
struct Example {
    flagged: String,
    fixed: String,
}

impl Answer for Guides {
    const OPERATION: &str = "rule";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Quick;
}

fn path(visit: &Visit<'_>, finding: &Finding) -> Result<(Markup, Option<&'static str>), Halt> {
    let mut steps = Vec::from_iter(
        finding
            .flow
            .iter()
            .map(|it| (&*it.file, it.line))
            .chain([(&*finding.file, finding.line)]),
    );
    steps.dedup();
    let margin = |place: usize| if place + 1 == steps.len() { MARGIN } else { 0 };
    let wanted = steps.iter().enumerate().map(|(place, &(file, line))| {
        (
            file,
            line.saturating_sub(margin(place))..=line + margin(place),
        )
    });
    let listings = visit.views().listings(&Vec::from_iter(wanted))?;
    let drawn = html! {
        ol.flow {
            @for (&(file, line), listing) in steps.iter().zip(&listings) {
                li {
                    @if listing.lines.is_empty() {
                        (w::path(&format!("{file}:{line}"))) code.block { (finding.text) }
                    } @else {
                        (w::place(visit, file, line)) (w::excerpt(visit, &listing.lines, |it| it.number == line && listing.lines.len() > 1))
                    }
                }
            }
        }
    };
    Ok((drawn, listings.last().and_then(|it| it.language)))
}

fn guide(visit: &Visit<'_>, guide: &Guide, language: Option<&str>) -> Markup {
    let own = language.map(|it| {
        if ["typescript", "vue", "svelte"].contains(&it) {
            "javascript"
        } else {
            it
        }
    });
    let example = own
        .and_then(|it| guide.examples.get_key_value(it))
        .or(guide.examples.first_key_value());
    html! {
        (w::section("Why it matters", None, html! { p { (w::prose(&guide.reason)) } }))
        (w::section("How to fix it", None, html! {
            p { (w::prose(&guide.fix)) }
            @if let Some((language, example)) = example {
                div.pair {
                    @for (title, text) in [("Flagged", &example.flagged), ("Fixed", &example.fixed)] {
                        div.file { h3 { (title) } (w::excerpt(visit, &Listing::of_example(language, text).lines, |_| false)) }
                    }
                }
            }
        }))
    }
}

fn triage(visit: &Visit<'_>, finding: &Finding) -> Markup {
    let is_by_comment = finding
        .suppression
        .as_ref()
        .is_some_and(|it| it.kind == "comment");
    w::section(
        "Triage",
        None,
        html! {
            @if finding.suppression.is_some() { p { (security::suppression(finding)) } }
            @if is_by_comment {
                p.quiet { "To open it again, remove the comment from the code." }
        } @else if visit.repository.role < callweave_operations::Role::Admin {
            p.quiet { "An admin of this repository can set it aside, or open it again." }
            } @else {
                (form(visit, Action::Triage, &[("id", &finding.fingerprint)], html! {
                    @if finding.suppression.is_some() {
                    input type="hidden" name="verdict" value="open";
                } @else {
                    @for (verdict, label) in [("false-positive", "It is a false positive"), ("accepted", "It is real, and we accept the risk")] {
                        label.choice { input type="radio" name="verdict" value=(verdict) required; (label) }
                    }
                }
                label { "Why" input name="reason" required; }
                div.row { button { @if finding.suppression.is_some() { "Open it again" } @else { "Set it aside" } } }
                }))
            }
        },
    )
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let audit = visit.ask::<security::Audit>(json!({}))?;
    let back = html! { p.crumbs { a href=(security::VIEW.slug) { "Security findings" } } };
    let mut all = audit.findings.iter().chain(&audit.suppressed);
    let Some(finding) = all.find(|it| Some(&*it.fingerprint) == visit.query.get("id")) else {
        let why = w::empty(
            "This finding is gone",
            "Its code was fixed, or has changed. The list has those that stand now.",
        );
        return Ok(Page::new(VIEW.title, why).below(back));
    };
    let guides = visit.ask::<Guides>(json!({ "id": finding.rule }))?;
    let (path, language) = path(visit, finding)?;
    let body = html! {
        div.columns {
            div {
                (w::section(if finding.flow.is_empty() { "Where" } else { "The path of the input" }, None, path))
                @for it in &guides.rules { (guide(visit, it, language)) }
            }
            div.side {
                (triage(visit, finding))
                (w::listed(visit, "Reached from", &finding.routes, |it| html! { (w::address_of_route(&it.method, &it.path)) " " (w::guard(it.guarded)) }))
            }
        }
    };
    let lead = html! {
        div.row { (w::level(finding.severity)) span.tag { "CWE-" (finding.cwe) } span.tag { (finding.rule) } span { (w::prose(&w::capitalised(&finding.message))) } }
    };
    Ok(Page::new(
        guides.rules.first().map_or(&finding.rule, |it| &it.title),
        body,
    )
    .below(back)
    .led(lead))
}
