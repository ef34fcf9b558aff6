//! Search, which the box at the top of every page leads to as one types.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::show;
use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{BlindSpots, Card};
use crate::visit::{Answer, Halt, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "search",
    title: "Search",
    group: Some(Group::Project),
    draw,
};

const HITS_TO_A_PAGE: usize = 30;

#[derive(Deserialize)]
struct Found {
    hits: Vec<Hit>,
    notice: Option<String>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Deserialize)]
struct Hit {
    file: String,
    line: u32,
    matched: String,
    symbol: Option<Card>,
    text: Option<String>,
}

impl Answer for Found {
    const OPERATION: &str = "search";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Quick;
}

fn hit(hit: &Hit) -> Markup {
    let address = match (&hit.symbol, &hit.text) {
        (Some(card), None) => show::VIEW.at(&w::query_of(&card.place.handle())),
        (card, _) => {
            w::address_of_line(&hit.file, card.as_ref().map(|it| &*it.place.name), hit.line)
        }
    };
    html! {
        a.hit href=(address) {
            span.split {
                span {
                    @if let Some(card) = &hit.symbol {
                        strong.name { (card.place.name) } " " (w::tag(&card.kind))
                        @if card.role != "production" { " " (w::tag(&card.role)) }
                    }
                    @if hit.matched == "similar_name" { " " (w::tag("spelt alike")) }
                }
                span.where { (w::path(&format!("{}:{}", hit.file, hit.line))) }
            }
            @if let Some(text) = &hit.text {
                code { (text) }
            } @else if let Some(card) = &hit.symbol {
                code { (card.signature) }
                @if !card.summary.is_empty() { span.quiet { (card.summary) } }
            }
        }
    }
}

fn results(visit: &Visit<'_>, query: &str) -> Result<Markup, Halt> {
    let by = visit.query.get("by");
    let found = visit.ask::<Found>(json!({
        "query": query,
        "regex": by == Some("regex"),
        "pattern": by == Some("pattern"),
        "kind": visit.query.get("kind").map(str::trim),
        "path": visit.query.get("path").map(str::trim),
    }))?;
    Ok(html! {
        (w::notices(&found.notice))
        @if found.hits.is_empty() {
            (w::empty("Nothing matches", "Try fewer or other words, a part of a name, or no filter."))
            (w::blind_spots(visit, &found.blind_spots))
        } @else {
            p #tally .quiet { (w::count(found.hits.len(), "hit")) }
            (w::paged(visit, "page", HITS_TO_A_PAGE, &found.hits, |hits| html! { div.hits { @for it in hits { (hit(it)) } } }))
        }
    })
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let body = html! {
        div.controls {
            (w::tabs(visit, "by", &[("", "Names and words"), ("regex", "Regex"), ("pattern", "Syntax pattern")]))
            (w::filter(visit, "Filter", &[("kind", "Kind, such as class"), ("path", "File, folder or glob")]))
        }
        @match visit.query.get("q") {
            // Half a regex is no fault while it is being typed.
            Some(query) => (w::part(visit, results(visit, query))),
            None => (w::empty(
                "Type in the box above",
                "A name, whole or in part, or some words about what the code does. `/` goes to the box from any page, `↓` to the hits, and `Enter` opens one.",
            )),
        }
    };
    Ok(Page::new(VIEW.title, body))
}
