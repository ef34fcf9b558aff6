//! Verdicts, next steps and the map of one repository.

use callweave_operations::views::Plot;
use maud::{Markup, html};
use serde_json::json;

use super::{Drawn, Group, Page, View};
use super::{cleanup, coverage, security};
use crate::Query;
use crate::drawing::treemap::{self, Tile};
use crate::kept::Lane;
use crate::shapes::Level;
use crate::verdicts::{self, TOPICS};
use crate::visit::{Halt, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "overview",
    title: "Overview",
    group: Some(Group::Project),
    draw,
};

const STEPS: usize = 6;
const FINDINGS_AMONG_STEPS: usize = 3;
/// The least churn of each heat but the coldest: never, a few times, every two months, monthly, and more.
const HEATS: [(f64, &str); 4] = [
    (0.5, "1–2"),
    (2.5, "3–5"),
    (5.5, "6–14"),
    (14.5, "15 or more"),
];

fn draw(visit: &Visit<'_>) -> Drawn {
    let status = visit.ask::<coverage::Status>(json!({}))?;
    if status.languages.is_empty() {
        let why = w::empty(
            "There is no source in a language that Callweave reads",
            "Search still finds text. If source is missing, the list of skipped files says why.",
        );
        return Ok(Page::new(
            VIEW.title,
            html! { (why) (coverage::summary(visit, &status)) },
        ));
    }
    // The map is the quickest, so it is asked for first.
    let map = w::part(visit, map(visit));
    let body = html! {
        div.verdicts {
            @for (topic, verdict) in TOPICS.iter().zip(verdicts::of(visit)) {
                @let address = if visit.is_report { format!("#{}", topic.view.slug) } else { topic.view.slug.to_owned() };
                a class={ "verdict " (verdict.tone.class()) } href=(address) {
                    span.split { span { (topic.title) } (verdict.badge()) }
                    strong { (verdict.headline) }
                    span.quiet { (verdict.detail) }
                }
            }
        }
        (w::section("Size and churn", None, map))
        (w::section("Next steps", None, w::part(visit, next_steps(visit))))
        @if !visit.is_report { (w::section("What is indexed", None, coverage::summary(visit, &status))) }
    };
    Ok(Page::new(VIEW.title, body).led(status.headline()))
}

fn next_steps(visit: &Visit<'_>) -> Result<Markup, Halt> {
    let (audit, plan) = (
        visit.ask::<security::Audit>(json!({}))?,
        visit.ask::<cleanup::Plan>(json!({}))?,
    );
    let grave = audit
        .findings
        .iter()
        .filter(|it| it.severity >= Level::High);
    let findings = Vec::from_iter(grave.take(FINDINGS_AMONG_STEPS));
    if findings.is_empty() && plan.steps.is_empty() {
        return Ok(w::empty(
            "Nothing stands out",
            "There is no grave security finding, and the cleanup plan is empty.",
        ));
    }
    Ok(html! {
        ol.steps {
            @for finding in &findings { li { (security::brief(visit, finding)) } }
            @for step in plan.steps.iter().take(STEPS - findings.len()) { li { (cleanup::brief(visit, step)) } }
        }
        @if !visit.is_report && !plan.steps.is_empty() {
            p { a href=(cleanup::VIEW.slug) { "The whole plan has " (w::count(plan.steps.len(), "step")) " →" } }
        }
    })
}

fn address_of_folder(folder: &str) -> String {
    format!("{}#map", VIEW.at(&Query::default().and("folder", folder)))
}

fn tile(visit: &Visit<'_>, plot: &Plot, has_history: bool) -> Tile {
    let name = plot
        .path
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let is_folder = plot.path.ends_with('/');
    let churn = has_history.then(|| {
        format!(
            ", {:.0} commits in a year{}",
            plot.churn(),
            if is_folder { " to its usual file" } else { "" }
        )
    });
    let address = if is_folder {
        address_of_folder(&plot.path)
    } else {
        w::address_of_file(&plot.path)
    };
    Tile {
        label: format!("{name}{}", if is_folder { "/" } else { "" }),
        title: format!(
            "{}: {}{}",
            plot.path,
            w::count(plot.lines as usize, "line"),
            churn.unwrap_or_default()
        ),
        address: Some(address).filter(|_| !visit.is_report),
        size: plot.lines as f64,
        heat: HEATS.iter().filter(|it| plot.churn() >= it.0).count(),
        tiles: plot
            .plots
            .iter()
            .map(|it| tile(visit, it, has_history))
            .collect(),
    }
}

fn map(visit: &Visit<'_>) -> Result<Markup, Halt> {
    let folder = visit.query.get("folder").map(str::to_owned);
    let territory = visit.keep(
        format!("{folder:?}"),
        (&[Input::Commits], Lane::Quick),
        move |it| it.territory(folder.as_deref()),
    )?;
    let tiles = Vec::from_iter(
        territory
            .plots
            .iter()
            .map(|it| tile(visit, it, territory.has_history)),
    );
    Ok(html! {
        div #map {
            (w::crumbs(visit, &territory.folder, address_of_folder))
            @if tiles.is_empty() {
                (w::empty("There is no production code here", "Tests, examples and generated files are not drawn. Choose a folder above."))
            } @else {
                (treemap::draw("Production code by size and churn", &tiles))
                p.legend {
                    "Area is lines of production code. "
                    @if territory.has_history {
                        "Commits in the last year: " span { i.heat-0 {} "none" }
                        @for (heat, (_, label)) in (1..).zip(HEATS) { span { i class={ "heat-" (heat) } {} (label) } }
                    } @else {
                        "There is no git history, so no churn is shown."
                    }
                }
            }
        }
    })
}
