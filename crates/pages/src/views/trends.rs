//! The health figures of the latest commits, as charts.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::drawing::chart;
use crate::kept::Lane;
use crate::shapes::Level;
use crate::visit::{Answer, Halt, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "trends",
    title: "Trends",
    group: Some(Group::Health),
    draw,
};

/// As `trends` names them, each with a title.
const FIGURES: [(&str, &str); 9] = [
    ("lines", "Lines of production code"),
    ("branches", "Branches"),
    ("complex_functions", "Complex functions"),
    ("duplicated_lines", "Duplicated lines"),
    ("dead_symbols", "Surely dead symbols"),
    ("probably_unused", "Probably unused"),
    ("files_in_cycles", "Files in cycles"),
    ("packages_in_cycles", "Packages in cycles"),
    ("violations", "Boundary violations"),
];

#[derive(Deserialize)]
struct Course {
    /// The newest first.
    commits: Vec<Commit>,
    regressions: Vec<Regression>,
    notices: Vec<String>,
}

#[derive(Deserialize)]
struct Commit {
    commit: String,
    date: String,
    subject: String,
    figures: BTreeMap<String, i64>,
}

#[derive(Deserialize)]
struct Regression {
    commit: String,
    figure: String,
    from: i64,
    to: i64,
    level: Level,
    lasts: bool,
}

impl Answer for Course {
    const OPERATION: &str = "trends";
    const INPUTS: &[Input] = &[Input::Commits];
    const LANE: Lane = Lane::Report;
}

fn figure(course: &Course, key: &str, title: &str) -> Markup {
    let points = course.commits.iter().rev().map(|commit| {
        let value = commit.figures.get(key).copied().unwrap_or_default();
        chart::Point {
            value,
            title: format!(
                "{}: {} {:.8} {}",
                w::number(value),
                commit.date,
                commit.commit,
                commit.subject
            ),
            is_regression: course
                .regressions
                .iter()
                .any(|it| it.commit == commit.commit && it.figure == key),
        }
    });
    let points = Vec::from_iter(points);
    let values = Vec::from_iter(points.iter().map(|it| it.value));
    let [first, last, least, most] = [
        values.first(),
        values.last(),
        values.iter().min(),
        values.iter().max(),
    ]
    .map(|it| *it.unwrap_or(&0));
    let label = format!(
        "{title}, the oldest first: {}",
        Vec::from_iter(values.iter().map(i64::to_string)).join(", ")
    );
    html! {
        div.card {
            p.quiet { (title) }
            p.score {
                strong { (w::number(last)) } " "
                span.quiet { @if last > first { "▲ " (w::number(last - first)) } @else if last < first { "▼ " (w::number(first - last)) } @else { "no change" } }
            }
            (chart::line(&label, &points))
            p.quiet { @if most > least { "Scale: " (w::number(least)) " to " (w::number(most)) } @else { "The same throughout" } }
        }
    }
}

fn charts(visit: &Visit<'_>) -> Result<Markup, Halt> {
    let course = visit.ask::<Course>(json!({ "every": visit.query.number::<u32>("every"), "path": visit.query.get("path").map(str::trim) }))?;
    Ok(html! {
        (w::notices(&course.notices))
        @if let [newest, .., oldest] = &course.commits[..] {
            p.quiet { (w::count(course.commits.len(), "commit")) " from " (oldest.date) " to " (newest.date) ". A ring marks a regression." }
        } @else {
            (w::empty("One commit makes no trend", "Come back after the next, or choose a smaller step."))
        }
        div.charts { @for (key, title) in FIGURES { (figure(&course, key, title)) } }
        (w::listed(visit, "Regressions", &course.regressions, |it| html! {
            @let title = FIGURES.iter().find(|figure| figure.0 == it.figure).map_or(&*it.figure, |it| it.1);
            (w::level(it.level)) " " (title) ": " (w::number(it.from)) " → " (w::number(it.to))
            @if !it.lasts { " " (w::tag("since mended")) }
            @for commit in course.commits.iter().filter(|commit| commit.commit == it.commit) {
                p.quiet { code { (format!("{:.8}", commit.commit)) } " " (commit.date) " · " (commit.subject) }
            }
        }))
    })
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let drawn = match charts(visit) {
        Err(Halt::Failed(it)) if it.blame() == callweave_operations::Blame::Subject => w::empty(
            "There are no commits to measure",
            "Trends are read from git. Commit the project, or serve a clone of it.",
        ),
        drawn => w::part(visit, drawn),
    };
    let steps = [
        ("", "Every commit"),
        ("10", "Every 10th"),
        ("100", "Every 100th"),
    ];
    let body = html! { div.controls { (w::tabs(visit, "every", &steps)) (w::path_filter(visit)) } (drawn) };
    Ok(Page::new(VIEW.title, body)
        .led("Each commit is measured once, which takes about as long as the cleanup plan."))
}
