//! The files where complex code keeps changing.

use maud::html;
use serde::Deserialize;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{Level, Mention};
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "hotspots",
    title: "Hotspots",
    group: Some(Group::Health),
    draw,
};

const MOST_FUNCTIONS: usize = 3;

#[derive(Deserialize)]
pub(crate) struct Hotspots {
    pub hotspots: Vec<Hotspot>,
    pub history: Option<serde::de::IgnoredAny>,
    files: usize,
    notices: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Hotspot {
    file: String,
    score: u32,
    pub level: Level,
    reasons: Vec<String>,
    functions: Vec<Function>,
    authors: Vec<Author>,
    single_owner: bool,
}

#[derive(Deserialize)]
struct Function {
    #[serde(flatten)]
    place: Mention,
    complexity: u32,
}

#[derive(Deserialize)]
struct Author {
    name: String,
}

impl Answer for Hotspots {
    const OPERATION: &str = "hotspots";
    const INPUTS: &[Input] = &[Input::Commits, Input::Notes];
    const LANE: Lane = Lane::Report;
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let ranked = visit.report::<Hotspots>()?;
    let body = html! {
        (w::notices(&ranked.notices))
        div.controls { (w::path_filter(visit)) }
        @if ranked.hotspots.is_empty() {
            (w::empty("No file here is both complex and often changed", "Only production code counts. Clear the filter, if one is set."))
        } @else {
            (w::paged_table(visit, "page", &["File", "Score#", "Level", "Most complex"], &ranked.hotspots, |it| html! {
                td {
                    (w::file(visit, &it.file))
                    p.quiet {
                        (it.reasons.join("; "))
                        @if let Some(author) = it.authors.first().filter(|_| it.single_owner) { "; nearly all by " (author.name) }
                    }
                }
                td.number { (w::number(it.score)) }
                td { (w::level(it.level)) }
                td { @for it in it.functions.iter().take(MOST_FUNCTIONS) { p { (w::symbol(visit, &it.place)) " " span.quiet { (it.complexity) } } } }
            }))
        }
    };
    Ok(Page::new(VIEW.title, body).led(format!(
        "Where complex code keeps changing, among {}.",
        w::count(ranked.files, "production file")
    )))
}
