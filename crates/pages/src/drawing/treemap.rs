//! Areas within areas. Places are percentages, so that labels keep their size at any width.

use maud::{Markup, html};
use streemap::{Rect, squarify};

use super::percent;

/// The size for which shapes are made square, and labels are fitted.
const WIDTH: f64 = 1_080.0;
const HEIGHT: f64 = 480.0;
const HEADING: f64 = 20.0;
const LEAST_LABELLED: (f64, f64) = (44.0, 19.0);
/// A smaller one could be neither seen nor hit.
const LEAST_AREA: f64 = 30.0;

pub(crate) struct Tile {
    pub label: String,
    pub title: String,
    pub address: Option<String>,
    pub size: f64,
    /// From 0 to 4.
    pub heat: usize,
    /// The largest first.
    pub tiles: Vec<Tile>,
}

fn placed(tiles: &[Tile], within: Rect<f64>) -> Vec<(&Tile, Rect<f64>)> {
    let mut all = Vec::from_iter(tiles.iter().map(|it| (it, within)));
    squarify(within, &mut all, |it| it.0.size, |it, rect| it.1 = rect);
    all.retain(|it| it.1.w * it.1.h >= LEAST_AREA);
    all
}

/// The keyboard goes through the outer tiles alone, each of which leads to a map of its own.
fn tile(tile: &Tile, rect: Rect<f64>, is_outer: bool) -> Markup {
    let is_holder = tile.tiles.len() > 1
        && rect.w >= 1.5 * LEAST_LABELLED.0
        && rect.h >= 2.5 * HEADING
        && is_outer;
    let shape = html! {
        svg class=(if is_holder { "holder".to_owned() } else { format!("tile heat-{}", tile.heat) })
            x=(percent(rect.x / WIDTH)) y=(percent(rect.y / HEIGHT)) width=(percent(rect.w / WIDTH)) height=(percent(rect.h / HEIGHT)) {
            title { (tile.title) }
            rect width="100%" height="100%" {}
            @if rect.w >= LEAST_LABELLED.0 && rect.h >= LEAST_LABELLED.1 { text x="6" y="15" { (tile.label) } }
        }
    };
    let inside = Rect {
        x: rect.x + 2.0,
        y: rect.y + HEADING,
        w: rect.w - 4.0,
        h: rect.h - HEADING - 2.0,
    };
    html! {
        @if let Some(address) = &tile.address {
            a href=(address) aria-label=(tile.title) tabindex=[(!is_outer).then_some(-1)] { (shape) }
        } @else {
            (shape)
        }
        @if is_holder { @for (inner, rect) in placed(&tile.tiles, inside) { (self::tile(inner, rect, false)) } }
    }
}

pub(crate) fn draw(label: &str, tiles: &[Tile]) -> Markup {
    html! {
        svg.treemap role="group" aria-label=(label) {
            @for (outer, rect) in placed(tiles, Rect::from_size(WIDTH, HEIGHT)) { (tile(outer, rect, true)) }
        }
    }
}
