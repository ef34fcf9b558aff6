//! Where requests and commands enter.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{BlindSpots, Mention, Route};
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "routes",
    title: "Entry points",
    group: Some(Group::Structure),
    draw,
};

#[derive(Deserialize)]
struct Routes {
    routes: Vec<Route>,
    total: usize,
    incomplete: bool,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

impl Answer for Routes {
    const OPERATION: &str = "routes";
    const INPUTS: &[Input] = &[Input::Notes];
    const LANE: Lane = Lane::Report;
}

/// It may be a function with no name, or a name that only the framework knows.
fn handler(visit: &Visit<'_>, Mention { file, line, name }: &Mention) -> Markup {
    html! { span.name { (name) } " " span.where { (w::place(visit, file, *line)) } }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let only = visit.query.get("only");
    let found = visit.ask::<Routes>(
        json!({ "unguarded": only == Some("unguarded"), "sensitive": only == Some("sensitive") }),
    )?;
    let text = |it: &Route| {
        format!(
            "{} {} {} {}",
            it.method, it.path, it.handler.name, it.handler.file
        )
    };
    let routes = Vec::from_iter(
        found
            .routes
            .iter()
            .filter(|it| w::is_admitted(visit, "has", &text(it))),
    );
    let body = html! {
        div.controls {
            (w::tabs(visit, "only", &[("", "All"), ("unguarded", "With no guard"), ("sensitive", "Reaching sensitive code")]))
            (w::filter(visit, "Filter", &[("has", "Path, handler or file")]))
        }
        @if found.incomplete { p.callout.warn { "A limit was met, so some may be missing." } }
        @if found.total == 0 {
            (w::empty("No route, command or tool was found", "A library has none. Otherwise its framework is not one that Callweave reads; the manual lists those."))
            (w::blind_spots(visit, &found.blind_spots))
        } @else if routes.is_empty() {
            (w::empty("None passes this filter", "Choose All, or clear the field."))
        } @else {
            (w::paged_table(visit, "page", &["Entry", "Handler", "Who may call", "Framework"], &routes, |it| html! {
                td { (w::address_of_route(&it.method, &it.path)) @if !it.mounted { " " (w::tag("not mounted")) } }
                td { (handler(visit, &it.handler)) }
                td { @if it.path.starts_with('/') || it.guarded { (w::guard(it.guarded)) " " span.where { (it.checks.join(", ")) } } }
                td.quiet { (it.framework) }
            }))
        }
    };
    let lead = format!(
        "{}: HTTP routes, commands and MCP tools. A guard is whatever seems to check who is calling.",
        w::count(found.total, "entry point")
    );
    Ok(Page::new(VIEW.title, body).led(lead))
}
