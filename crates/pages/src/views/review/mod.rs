//! A change: what it broke, what to run, and its lines with their comments.

mod comments;
mod diff;

use callweave_operations::views::Evidence;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use self::comments::{Comment, Reviews};
use super::{Drawn, Group, Page, View};
use super::{coverage, security};
use crate::kept::Lane;
use crate::shapes::{BlindSpots, Breach, Finding, Mention, Reliance, Risk, Route};
use crate::visit::{Answer, Halt, Input, Visit};
use crate::widgets::{self as w, Pager, Tone};

pub(crate) static VIEW: View = View {
    slug: "review",
    title: "Review",
    group: Some(Group::Project),
    draw,
};

const FILES_TO_A_PAGE: usize = 10;
const COMMENTS_TO_A_PAGE: usize = 20;

#[derive(Deserialize)]
struct Report {
    scope: String,
    files: Vec<File>,
    broken: Vec<Fault>,
    retargeted: Vec<Fault>,
    new_violations: Vec<Breach>,
    new_cycles: Vec<Reliance>,
    security: Security,
    changes: Vec<Change>,
    routes: Vec<Route>,
    #[serde(flatten)]
    plan: w::TestPlan,
    risk: Risk,
    notice: Option<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Deserialize)]
struct File {
    file: String,
    status: String,
}

#[derive(Deserialize)]
struct Fault {
    file: String,
    line: u32,
    reason: String,
    evidence: Evidence,
    text: String,
}

#[derive(Deserialize)]
struct Security {
    added: Vec<Finding>,
    fixed: Vec<Finding>,
}

#[derive(Deserialize)]
struct Change {
    #[serde(flatten)]
    place: Mention,
    change: String,
    breaks_api: Option<bool>,
}

impl Answer for Report {
    const OPERATION: &str = "review";
    const INPUTS: &[Input] = &[Input::Commits, Input::Stage, Input::Notes];
    const LANE: Lane = Lane::Quick;
}

fn fault(visit: &Visit<'_>, fault: &Fault) -> Markup {
    html! { (w::place(visit, &fault.file, fault.line)) " " (w::prose(&fault.reason)) (w::doubt(fault.evidence)) code.block { (fault.text) } }
}

fn findings(visit: &Visit<'_>, report: &Report) -> Markup {
    let problems = report.broken.len() + report.new_violations.len() + report.security.added.len();
    html! {
        @if problems == 0 {
            p.callout.good { "No broken place was found, no boundary is crossed, and no security finding is added." }
        }
        (w::listed(visit, "Broken", &report.broken, |it| fault(visit, it)))
        (w::listed(visit, "Now runs something else", &report.retargeted, |it| fault(visit, it)))
        (w::listed(visit, "New security findings", &report.security.added, |it| security::brief(visit, it)))
        (w::listed(visit, "New boundary violations", &report.new_violations, |it| w::breach(visit, it)))
        (w::listed(visit, "New cycles", &report.new_cycles, |it| w::reliance(visit, it)))
    }
}

fn side(visit: &Visit<'_>, report: &Report) -> Markup {
    html! {
        (w::risk(&report.risk))
        (w::test_plan(visit, &report.plan))
        (w::listed(visit, "Changed symbols", &report.changes, |it| html! {
            @if it.change == "removed" { span.name { (it.place.name) } } @else { (w::symbol(visit, &it.place)) }
            " " (w::tag(&it.change))
            @if it.breaks_api == Some(true) { " " (w::badge(Tone::Warn, "breaks the API")) }
        }))
        (w::routes(visit, &report.routes))
        (w::listed(visit, "Security findings fixed", &report.security.fixed, |it| html! { (it.rule) " " span.where { (w::path(&it.file)) } }))
    }
}

fn change(visit: &Visit<'_>, report: &Report, comments: &[&Comment]) -> Result<Markup, Halt> {
    let (base, staged) = scope(visit);
    let pager = Pager::new(visit, "files", report.files.len(), FILES_TO_A_PAGE);
    let places = pager.range();
    let key = format!("{base:?} {staged} {places:?}");
    let changes = visit.keep(
        key,
        (&[Input::Commits, Input::Stage], Lane::Quick),
        move |it| it.changes(base.as_deref(), staged, places),
    )?;
    Ok(html! {
        div.columns {
            div {
                (findings(visit, report))
                (w::section("Files", Some(report.files.len()), html! {
                    div #files { @for (place, file) in changes.files.iter().enumerate() { (diff::draw(visit, place, file, report, comments)) } }
                    (pager)
                }))
            }
            div.side { (side(visit, report)) }
        }
    })
}

/// The base, and whether only what is staged counts.
fn scope(visit: &Visit<'_>) -> (Option<String>, bool) {
    (
        visit.query.get("base").map(|it| it.trim().to_owned()),
        visit.query.get("staged").is_some(),
    )
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let (base, staged) = scope(visit);
    let report = visit.ask::<Report>(json!({ "base": base, "staged": staged }));
    // A report has no field in which to correct the base.
    let report = if visit.is_report { Ok(report?) } else { report };
    let reviews = visit.ask::<Reviews>(json!({ "all": visit.query.get("comments").is_some() }))?;
    let files = report.as_ref().map_or(&[][..], |it| &it.files);
    // Comments are on the lines of the disk, which those of the stage need not be.
    let is_beside =
        |it: &&Comment| !staged && !it.outdated && files.iter().any(|file| file.file == it.file);
    let (beside, apart): (Vec<&Comment>, Vec<&Comment>) = reviews
        .reviews
        .iter()
        .flat_map(|it| &it.comments)
        .partition(is_beside);
    let lead = report.as_ref().ok().map(|it| {
        format!(
            "{}: {}.",
            w::capitalised(&it.scope),
            w::count(it.files.len(), "file")
        )
    });
    let summaries = Vec::from_iter(reviews.reviews.iter().filter(|it| it.summary.is_some()));
    let drawn = report.as_ref().map_err(Halt::clone).and_then(|report| match report.files.is_empty() {
        true => Ok(w::empty("No indexed file has changed", "Edit a file, and it shows here. To review a branch, give the branch that it started from.")),
        false => Ok(html! { (w::notices(&report.notice)) (change(visit, report, &beside)?) }),
    });
    let body = html! {
        div.controls {
            (w::tabs(visit, "staged", &[("", "Working tree"), ("1", "Staged")]))
            (w::tabs(visit, "comments", &[("", "Open comments"), ("all", "All comments")]))
            (w::filter(visit, "Compare", &[("base", "Since a branch or commit")]))
        }
        (w::part(visit, drawn))
        @if let Ok(report) = &report {
            p.quiet { "Changes to " (w::link(visit, coverage::VIEW.slug, "files that are not indexed")) ", such as binaries and " code { ".env" } ", are not shown." }
            (w::blind_spots(visit, &report.blind_spots))
        }
        (w::listed(visit, "What reviewers said", &summaries, |it| comments::summary(it)))
        @if !apart.is_empty() {
            @let pager = Pager::new(visit, "others", apart.len(), COMMENTS_TO_A_PAGE);
            (w::section("Comments on other code", Some(apart.len()), html! { div #others { (comments::with_code(visit, &apart[pager.range()])?) (pager) } }))
        }
    };
    Ok(Page {
        lead: lead.map(|it| html! { (it) }),
        ..Page::new(VIEW.title, body)
    })
}
