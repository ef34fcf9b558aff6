//! Boxes and arrows from left to right, placed by dagre.

use std::fmt::Write;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir, layout};
use maud::{Markup, html};

/// Of the monospace font at the two sizes that the style gives.
const LABEL_ADVANCE: f64 = 7.9;
const DETAIL_ADVANCE: f64 = 6.7;
const MOST_CHARACTERS: usize = 38;
const BOX_HEIGHT: f64 = 42.0;
const PADDING: f64 = 10.0;
const KNOB_WIDTH: f64 = 26.0;
const MARGIN: f64 = 24.0;
/// A small graph is not blown up to fill its frame.
const LEAST_VIEW: (f64, f64) = (900.0, 420.0);

pub(crate) struct Node {
    pub label: String,
    pub detail: String,
    pub class: &'static str,
    /// What a click on it does, in a verb, and the address.
    pub action: Option<(&'static str, String)>,
    /// Its own page.
    pub address: String,
}

pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    /// Whether it is to lead from right to left. The layout turns more, if cycles remain.
    pub is_back: bool,
    /// Gives the style of its line.
    pub class: String,
    pub title: String,
}

impl Arrow {
    /// The ids of its left and its right box, and a name that tells it from an arrow the other way.
    fn key(&self) -> (String, String, Option<&'static str>) {
        let (from, to) = (self.from.to_string(), self.to.to_string());
        if self.is_back {
            (to, from, Some("back"))
        } else {
            (from, to, None)
        }
    }
}

/// The end of a name tells the most.
fn fitted(text: &str) -> String {
    match text.chars().count().checked_sub(MOST_CHARACTERS) {
        Some(excess @ 1..) => format!("…{}", String::from_iter(text.chars().skip(excess + 1))),
        _ => text.to_owned(),
    }
}

fn width(node: &Node) -> f64 {
    let length = |text: &str| fitted(text).chars().count() as f64;
    (LABEL_ADVANCE * length(&node.label)).max(DETAIL_ADVANCE * length(&node.detail))
        + 2.0 * PADDING
        + KNOB_WIDTH
}

/// Leaves each point level, as a wire would.
fn curve(points: &[Point]) -> String {
    let mut path = String::new();
    for (place, Point { x, y }) in points.iter().enumerate() {
        let written = match place.checked_sub(1).map(|it| &points[it]) {
            None => write!(path, "M{x:.0} {y:.0}"),
            Some(before) => write!(
                path,
                "C{0:.0} {1:.0} {0:.0} {y:.0} {x:.0} {y:.0}",
                (before.x + x) / 2.0,
                before.y
            ),
        };
        written.ok();
    }
    path
}

pub(crate) fn draw(label: &str, nodes: &[Node], arrows: &[Arrow]) -> Markup {
    let arrows = Vec::from_iter(arrows.iter().filter(|it| it.from != it.to));
    let mut graph = Graph::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: true,
    });
    for (id, node) in nodes.iter().enumerate() {
        graph.set_node(
            id.to_string(),
            Some(NodeLabel {
                width: width(node),
                height: BOX_HEIGHT,
                ..NodeLabel::default()
            }),
        );
    }
    for arrow in &arrows {
        let (left, right, name) = arrow.key();
        graph.set_edge(left, right, Some(EdgeLabel::default()), name);
    }
    // Where arrows pass between boxes, they need the height more than the width.
    let is_tangled = 4 * arrows.len() > 5 * nodes.len();
    let options = LayoutOptions {
        rankdir: RankDir::LR,
        nodesep: if is_tangled { 36.0 } else { 12.0 },
        edgesep: 24.0,
        ranksep: if is_tangled { 56.0 } else { 90.0 },
        ..LayoutOptions::default()
    };
    layout(&mut graph, Some(options));

    let centre = |id: usize| {
        let placed = graph.node(&id.to_string());
        Point::new(
            placed.and_then(|it| it.x).unwrap_or(0.0),
            placed.and_then(|it| it.y).unwrap_or(0.0),
        )
    };
    let route = |arrow: &Arrow| {
        let (from, to) = (centre(arrow.from), centre(arrow.to));
        let way = (to.x - from.x).signum();
        let (left, right, name) = arrow.key();
        let mut found = graph
            .edge(&left, &right, name)
            .map_or(Vec::new(), |it| it.points.clone());
        if arrow.is_back {
            found.reverse();
        }
        // Of the layout's points, only those that lead past other boxes are kept: every second one.
        let between = found
            .iter()
            .take(found.len().saturating_sub(1))
            .skip(2)
            .step_by(2)
            .map(|it| Point::new(it.x, it.y));
        // An arrow that leads back must not lie on the one that leads forth.
        let shift = if way < 0.0 { BOX_HEIGHT / 4.0 } else { 0.0 };
        let start = Point::new(
            from.x + way * width(&nodes[arrow.from]) / 2.0,
            from.y + shift,
        );
        let end = Point::new(
            to.x - way * (width(&nodes[arrow.to]) / 2.0 + 2.0),
            to.y + shift,
        );
        Vec::from_iter([start].into_iter().chain(between).chain([end]))
    };
    let routes = Vec::from_iter(arrows.iter().map(|it| route(it)));
    let corners = (0..nodes.len()).map(|id| {
        (
            centre(id).x + width(&nodes[id]) / 2.0,
            centre(id).y + BOX_HEIGHT / 2.0,
        )
    });
    let bends = routes.iter().flatten().map(|it| (it.x, it.y));
    let (right, bottom) = corners.chain(bends).fold((0.0_f64, 0.0_f64), |most, it| {
        (most.0.max(it.0), most.1.max(it.1))
    });
    let (wide, high) = (
        (right + 2.0 * MARGIN).max(LEAST_VIEW.0),
        (bottom + 2.0 * MARGIN).max(LEAST_VIEW.1),
    );
    let view = format!(
        "{:.0} {:.0} {wide:.0} {high:.0}",
        (right - wide) / 2.0,
        (bottom - high) / 2.0
    );
    html! {
        div.explorer {
            svg.graph viewBox=(view) data-whole=(view) role="group" aria-label=(label) tabindex="0" {
                defs { marker #arrow viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto" { path d="M0 1L10 5L0 9z" {} } }
                @for (arrow, points) in arrows.iter().zip(&routes) {
                    path class={ "arrow " (arrow.class) } d=(curve(points)) marker-end="url(#arrow)" data-ends={ (arrow.from) " " (arrow.to) } { title { (arrow.title) } }
                }
                @for (id, node) in nodes.iter().enumerate() { (shape(id, node, &centre(id))) }
            }
            div.zoom hidden {
                button type="button" data-zoom="in" aria-label="Zoom in" { "+" }
                button type="button" data-zoom="out" aria-label="Zoom out" { "−" }
                button type="button" data-zoom="fit" { "Fit" }
            }
        }
    }
}

fn shape(id: usize, node: &Node, centre: &Point) -> Markup {
    let width = width(node).round();
    let corner = format!(
        "translate({:.0} {:.0})",
        centre.x - width / 2.0,
        centre.y - BOX_HEIGHT / 2.0
    );
    let (verb, address) = node
        .action
        .as_ref()
        .map_or(("Open", &node.address), |it| (it.0, &it.1));
    html! {
        g class={ "node " (node.class) } transform=(corner) data-node=(id) {
            a href=(address) aria-label={ (verb) " " (fitted(&node.label)) " " (fitted(&node.detail)) } {
                title { (verb) " " (node.label) }
                rect width=(width) height=(BOX_HEIGHT) rx="7" {}
                text.label x=(PADDING) y="18" { (fitted(&node.label)) " " }
                text.detail x=(PADDING) y="33" { (fitted(&node.detail)) }
            }
            a.knob href=(node.address) aria-label={ "The page of " (node.label) } {
                title { "The page of " (node.label) }
                rect x=(width - KNOB_WIDTH) y="4" width=(KNOB_WIDTH - 4.0) height=(BOX_HEIGHT - 8.0) rx="4" {}
                path d={ "M" (width - 19.0) " 25l8-8m-6 0h6v6" } {}
            }
        }
    }
}

/// Each a class of line, with its meaning.
pub(crate) fn legend(styles: &[(&str, &str)]) -> Markup {
    html! {
        p.legend {
            @for (class, meaning) in styles {
                span { svg width="30" height="8" aria-hidden="true" { path class={ "arrow " (class) } d="M0 4h30" {} } " " (meaning) }
            }
            span { "Drag or use the arrow keys to move; scroll, + or − to zoom." }
        }
    }
}
