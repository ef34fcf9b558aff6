//! The security findings.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::finding;
use super::{Drawn, Group, Page, View};
use crate::Query;
use crate::kept::Lane;
use crate::shapes::Finding;
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "security",
    title: "Security",
    group: Some(Group::Security),
    draw,
};

#[derive(Deserialize)]
pub(crate) struct Audit {
    pub grade: Option<String>,
    pub findings: Vec<Finding>,
    pub suppressed: Vec<Finding>,
    checked: BTreeMap<String, usize>,
    not_checked: BTreeMap<String, usize>,
    notice: Option<String>,
}

impl Answer for Audit {
    const OPERATION: &str = "audit";
    const INPUTS: &[Input] = &[Input::Notes];
    const LANE: Lane = Lane::Report;
}

pub(crate) fn brief(visit: &Visit<'_>, finding: &Finding) -> Markup {
    let address = finding::VIEW.at(&Query::default().and("id", &finding.fingerprint));
    html! {
        p { (w::level(finding.severity)) " " (w::link(visit, &address, html! { strong { (w::prose(&w::capitalised(&finding.message))) } })) }
        p.quiet { (finding.rule) " · " (w::place(visit, &finding.file, finding.line)) }
    }
}

pub(crate) fn suppression(finding: &Finding) -> Markup {
    html! {
        @if let Some(it) = &finding.suppression {
            (w::tag(if it.kind == "comment" { "allowed by a comment" } else { &it.kind })) " " (it.reason)
            @if let Some(author) = &it.author { span.quiet { " · " (author) " · " (w::day(it.date.as_deref().unwrap_or_default())) } }
        }
    }
}

fn card(visit: &Visit<'_>, finding: &Finding) -> Markup {
    html! {
        div.card {
            (brief(visit, finding))
            @if visit.is_report && finding.flow.len() > 1 {
                ol.flow { @for step in &finding.flow { li { (w::place(visit, &step.file, step.line)) code.block { (step.text) } } } }
            } @else {
                code.block { (finding.text) }
            }
            @if let Some(route) = finding.routes.first() {
                p { (w::address_of_route(&route.method, &route.path)) " " (w::guard(route.guarded))
                    @if finding.routes.len() > 1 { span.quiet { " and " (w::count(finding.routes.len() - 1, "more route")) } } }
            }
            @if finding.suppression.is_some() { p { (suppression(finding)) } }
        }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let audit = visit.ask::<Audit>(json!({}))?;
    let only = visit.query.get("only").unwrap_or_default();
    let of = |only: &str| match only {
        "set-aside" => Vec::from_iter(&audit.suppressed),
        _ => Vec::from_iter(
            audit
                .findings
                .iter()
                .filter(|it| only.is_empty() || it.severity.name() == only),
        ),
    };
    let choices = [
        ("", "Open"),
        ("high", "High"),
        ("medium", "Medium"),
        ("low", "Low"),
        ("set-aside", "Set aside"),
    ];
    let choices =
        choices.map(|(value, label)| (value, format!("{label} {}", w::number(of(value).len()))));
    let mut findings = of(only);
    findings.retain(|it| w::is_admitted(visit, "has", &format!("{} {}", it.rule, it.file)));
    let files = |counts: &BTreeMap<String, usize>| {
        Vec::from_iter(
            counts
                .iter()
                .map(|it| format!("{} {}", it.0, w::number(it.1))),
        )
        .join(", ")
    };
    let body = html! {
        (w::notices(&audit.notice))
        div.controls { (w::tabs(visit, "only", &choices)) (w::filter(visit, "Filter", &[("has", "Rule or file")])) }
        @if audit.findings.is_empty() && only != "set-aside" {
            (w::empty("No rule has an open finding", "That is no proof: rules find known shapes of flaw, in the files counted below."))
        } @else if findings.is_empty() {
            (w::empty("None passes this filter", "Choose Open, or clear the field."))
        }
        (w::paged(visit, "page", w::ROWS / 2, &findings, |findings| html! { @for it in findings { (card(visit, it)) } }))
        p.quiet {
            @if !audit.checked.is_empty() { "Files checked: " (files(&audit.checked)) ". " }
            @if !audit.not_checked.is_empty() { "Not checked by the rules on code: " (files(&audit.not_checked)) "." }
        }
    };
    let grade = audit
        .grade
        .as_ref()
        .map(|it| format!("Grade {it}. "))
        .unwrap_or_default();
    Ok(Page::new("Security findings", body).led(format!(
        "{grade}The gravest first, and of those the ones that a request reaches."
    )))
}
