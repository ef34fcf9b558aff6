//! What nothing uses.

use maud::html;
use serde::Deserialize;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{BlindSpots, Level, Mention};
use crate::visit::{Answer, Input, Visit};
use crate::widgets::{self as w, Tone};

pub(crate) static VIEW: View = View {
    slug: "dead-code",
    title: "Dead code",
    group: Some(Group::Health),
    draw,
};

#[derive(Deserialize)]
pub(crate) struct Unused {
    symbols: Vec<Dead>,
    files: Vec<Dead>,
    dependencies: Vec<Dead>,
    helm_values: Vec<Dead>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Deserialize)]
pub(crate) struct Dead {
    #[serde(flatten)]
    place: Mention,
    pub confidence: Level,
    kind: Option<String>,
    lines: Option<u32>,
    reason: String,
}

impl Answer for Unused {
    const OPERATION: &str = "dead-code";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Report;
}

impl Unused {
    fn kinds(&self) -> impl Iterator<Item = (&'static str, &Dead)> + Clone {
        let all = [
            ("symbol", &self.symbols),
            ("file", &self.files),
            ("dependency", &self.dependencies),
            ("helm value", &self.helm_values),
        ];
        all.into_iter()
            .flat_map(|(kind, found)| found.iter().map(move |it| (kind, it)))
    }

    pub fn all(&self) -> impl Iterator<Item = &Dead> + Clone {
        self.kinds().map(|it| it.1)
    }
}

fn certainty(level: Level) -> (Tone, &'static str) {
    match level {
        Level::Low => (Tone::Plain, "perhaps"),
        Level::Medium => (Tone::Warn, "probably"),
        Level::High | Level::Critical => (Tone::Bad, "surely"),
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let unused = visit.report::<Unused>()?;
    let mut found = Vec::from_iter(unused.kinds().filter(|it| {
        visit
            .query
            .get("only")
            .is_none_or(|only| only == it.1.confidence.name())
    }));
    found.sort_by_key(|it| std::cmp::Reverse((it.1.confidence, it.1.lines)));
    let label = |level| {
        format!(
            "{} {}",
            w::capitalised(certainty(level).1),
            w::number(unused.all().filter(|it| it.confidence == level).count())
        )
    };
    let levels = [Level::High, Level::Medium, Level::Low].map(|it| (it.name(), label(it)));
    let body = html! {
        div.controls { (w::tabs(visit, "only", &[&[("", "All".to_owned())], &levels[..]].concat())) (w::path_filter(visit)) }
        @if found.is_empty() {
            (w::empty("No unused code was found here", "Whatever a framework, a decorator or a string may use counts as alive. Clear the filters, if any are set."))
        } @else {
            (w::paged_table(visit, "page", &["What", "Unused", "Lines#", "Why"], &found, |(kind, it)| html! {
                td {
                    @if *kind == "symbol" { (w::symbol(visit, &it.place)) } @else { span.name { (it.place.name) } }
                    " " (w::tag(it.kind.as_deref().unwrap_or(kind)))
                    p { (w::place(visit, &it.place.file, it.place.line)) }
                }
                td { @let (tone, word) = certainty(it.confidence); (w::badge(tone, word)) }
                td.number { @if let Some(lines) = it.lines { (w::number(lines)) } }
                td.quiet { (w::prose(&it.reason)) }
            }))
        }
        (w::blind_spots(visit, &unused.blind_spots))
    };
    Ok(Page::new(VIEW.title, body)
        .led("Symbols, files and dependencies that nothing uses, the surest and largest first."))
}
