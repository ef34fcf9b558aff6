//! One figure over time.

use maud::{Markup, html};

use super::percent;

pub(crate) struct Point {
    pub value: i64,
    pub title: String,
    pub is_regression: bool,
}

/// The oldest first. The scale runs from the least value to the greatest, which the caller names.
pub(crate) fn line(label: &str, points: &[Point]) -> Markup {
    let values = || points.iter().map(|it| it.value);
    let (least, most) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
    let place = |(at, point): (usize, &Point)| {
        let x = if points.len() > 1 {
            at as f64 / (points.len() - 1) as f64
        } else {
            0.5
        };
        let height = if most > least {
            (point.value - least) as f64 / (most - least) as f64
        } else {
            0.5
        };
        (x, 0.9 - 0.8 * height)
    };
    let places = Vec::from_iter(points.iter().enumerate().map(place));
    let corners = Vec::from_iter(places.iter().map(|(x, y)| format!("{x:.3},{y:.3}"))).join(" ");
    html! {
        svg.chart role="img" aria-label=(label) {
            svg viewBox="0 0 1 1" preserveAspectRatio="none" {
                @if points.len() > 1 { polygon points={ "0,1 " (corners) " 1,1" } {} }
                polyline points=(corners) {}
            }
            @for ((x, y), point) in places.iter().zip(points) {
                circle.regression[point.is_regression] cx=(percent(*x)) cy=(percent(*y)) r=(if point.is_regression { 5 } else { 2 }) {
                    title { (point.title) }
                }
            }
        }
    }
}
