//! A section, a key or a resource of a document, or an environment variable.

use callweave_operations::views::Evidence;
use maud::{Markup, html};
use serde::Deserialize;

use super::Around;
use crate::shapes::{Mention, Use};
use crate::views::{Drawn, Page};
use crate::visit::Visit;
use crate::widgets as w;

#[derive(Deserialize)]
pub(super) struct Item {
    name: String,
    kind: String,
    /// A variable has no place.
    file: Option<String>,
    line: Option<u32>,
    end_line: Option<u32>,
    #[serde(default)]
    title: String,
    #[serde(flatten)]
    outgoing: Outgoing,
    #[serde(default)]
    variables: Vec<String>,
    sites: Vec<Use>,
}

#[derive(Deserialize)]
pub(super) struct Outgoing {
    #[serde(default)]
    refers_to: Vec<Related>,
    #[serde(default)]
    broken: Vec<Unmatched>,
}

#[derive(Deserialize)]
pub(super) struct Related {
    #[serde(flatten)]
    place: Mention,
    relation: String,
    evidence: Evidence,
}

#[derive(Deserialize)]
struct Unmatched {
    line: u32,
    text: String,
}

pub(super) fn related(visit: &Visit<'_>, title: &str, all: &[Related]) -> Markup {
    w::listed(
        visit,
        title,
        all,
        |Related {
             place,
             relation,
             evidence,
         }| {
            html! {
                @if !place.name.is_empty() { span.name { (place.name) } " " }
                (w::place(visit, &place.file, place.line)) " " (w::tag(relation)) (w::doubt(*evidence))
            }
        },
    )
}

impl Outgoing {
    pub fn draw(&self, visit: &Visit<'_>, file: &str) -> Markup {
        html! {
            (w::listed(visit, "Broken references", &self.broken, |it| {
                w::link(visit, &w::address_of_line(file, None, it.line), html! { span.name { (it.text) } })
            }))
            (related(visit, "Refers to", &self.refers_to))
        }
    }
}

pub(super) fn draw(visit: &Visit<'_>, item: &Item, around: &Around) -> Drawn {
    let file = item.file.as_deref().unwrap_or_default();
    let body = html! {
        div.columns {
            div {
                @if let Some((first, last)) = item.line.zip(item.end_line) { (w::source(visit, file, first..=last)?) }
                (w::section("Used in", Some(item.sites.len()), match item.sites.is_empty() {
                    true => w::empty("Nothing refers to it by name", "Search finds what mentions it in other words."),
                    false => w::uses(visit, "uses", &Vec::from_iter(&item.sites)),
                }))
            }
            div.side {
                (item.outgoing.draw(visit, file))
                (w::listed(visit, "Variables", &item.variables, |it| w::link(visit, &w::address_of_target(&format!("env:{it}")), w::path(it))))
                (around.others(visit))
            }
        }
    };
    let title = if item.kind == "section" && !item.title.is_empty() {
        &item.title
    } else {
        &item.name
    };
    Ok(Page::new(title, body)
        .below(w::crumbs(visit, file, w::address_of_file))
        .led(w::tag(&item.kind)))
}
