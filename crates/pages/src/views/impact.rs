//! What a change to a symbol or a file would reach.

use maud::html;
use serde::Deserialize;
use serde_json::json;

use super::show;
use super::{Drawn, Page, View};
use crate::kept::Lane;
use crate::shapes::{BlindSpots, Risk, Route, Use};
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "impact",
    title: "Impact",
    group: None,
    draw,
};

#[derive(Deserialize)]
struct Reach {
    sites: Vec<Use>,
    routes: Vec<Route>,
    #[serde(flatten)]
    plan: w::TestPlan,
    risk: Risk,
    cautions: Vec<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

impl Answer for Reach {
    const OPERATION: &str = "impact";
    const INPUTS: &[Input] = &[Input::Commits, Input::Notes];
    const LANE: Lane = Lane::Report;
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let Some(target) = show::target_of(visit)? else {
        return Ok(Page::new(
            VIEW.title,
            w::empty(
                "No symbol is chosen",
                "Search for one, and press Impact on its page.",
            ),
        ));
    };
    let reach = visit.ask::<Reach>(json!({ "targets": target }))?;
    let name = ["name", "file", "target"]
        .into_iter()
        .find_map(|it| visit.query.get(it))
        .unwrap_or_default();
    let body = html! {
        (w::notices(&reach.cautions))
        div.columns {
            div {
                (w::section("Places to check", Some(reach.sites.len()), html! {
                    @if reach.sites.is_empty() { (w::empty("Nothing here uses it", "A framework, or another project, may still do so.")) }
                    (w::uses(visit, "places", &Vec::from_iter(&reach.sites)))
                    (w::blind_spots(visit, &reach.blind_spots))
                }))
                (w::test_plan(visit, &reach.plan))
            }
            div.side { (w::risk(&reach.risk)) (w::routes(visit, &reach.routes)) }
        }
    };
    let own = visit
        .query
        .keeping(|it, _| ["name", "file", "line", "target"].contains(&it));
    let lead =
        html! { "What a change to " a.name href=(show::VIEW.at(&own)) { (name) } " would reach." };
    Ok(Page::new(VIEW.title, body).led(lead))
}
