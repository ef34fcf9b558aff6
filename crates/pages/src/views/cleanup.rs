//! The cleanup plan.

use maud::{Markup, html};
use serde::Deserialize;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{BlindSpots, Level};
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "cleanup",
    title: "Cleanup plan",
    group: Some(Group::Health),
    draw,
};

#[derive(Deserialize)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Deserialize)]
pub(crate) struct Step {
    file: String,
    line: u32,
    action: String,
    reason: String,
    report: String,
    level: Level,
    effort: String,
    safety: String,
}

impl Answer for Plan {
    const OPERATION: &str = "cleanup";
    const INPUTS: &[Input] = &[Input::Commits, Input::Notes];
    const LANE: Lane = Lane::Report;
}

pub(crate) fn brief(visit: &Visit<'_>, step: &Step) -> Markup {
    html! {
        p { (w::level(step.level)) " " strong { (w::prose(&w::capitalised(&step.action))) } }
        p.quiet { (w::place(visit, &step.file, step.line)) " · " (w::prose(&step.reason)) }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let plan = visit.report::<Plan>()?;
    let steps = Vec::from_iter(
        plan.steps
            .iter()
            .filter(|it| visit.query.get("only").is_none_or(|only| it.safety == only)),
    );
    let body = html! {
        div.controls { (w::tabs(visit, "only", &[("", "All"), ("safe", "Safe"), ("check", "To check"), ("risky", "Risky")])) (w::path_filter(visit)) }
        @if steps.is_empty() {
            (w::empty("There is nothing to clean up here", "The plan draws on dead code, duplicates, cycles, boundaries and hotspots. Their pages also list the smaller findings."))
            (w::blind_spots(visit, &plan.blind_spots))
        } @else {
            (w::paged_table(visit, "page", &["Step", "Effort", "Safety", "From"], &steps, |step| html! {
                td { (brief(visit, step)) }
                td { (w::tag(&step.effort)) }
                td { (w::tag(&step.safety)) }
                td.whole {
                    @let view = super::VIEWS.iter().find(|it| it.slug == step.report).copied().unwrap_or(&super::matrix::VIEW);
                    (w::link(visit, view.slug, w::spoken(&step.report)))
                }
            }))
        }
    };
    Ok(Page::new(VIEW.title, body).led(format!(
        "{}, the most worthwhile first.",
        w::count(plan.steps.len(), "step")
    )))
}
