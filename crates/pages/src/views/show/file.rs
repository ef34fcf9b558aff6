//! A file: its source, its outline and its neighbours.

use maud::{Markup, html};
use serde::Deserialize;

use super::Around;
use super::item::{Outgoing, Related, related};
use crate::Query;
use crate::shapes::Mention;
use crate::views::impact;
use crate::views::{Drawn, Page};
use crate::visit::Visit;
use crate::widgets as w;

#[derive(Deserialize)]
pub(super) struct File {
    file: String,
    language: Option<String>,
    role: String,
    lines: u32,
    syntax_error: Option<SyntaxError>,
    outline: Vec<Entry>,
    imports: Vec<String>,
    packages: Vec<String>,
    imported_by: Vec<String>,
    #[serde(default)]
    items: Vec<Item>,
    #[serde(flatten)]
    outgoing: Outgoing,
    #[serde(default)]
    referred_to_by: Vec<Related>,
}

#[derive(Deserialize)]
struct SyntaxError {
    line: u32,
    message: String,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    place: Mention,
    depth: usize,
}

#[derive(Deserialize)]
struct Item {
    name: String,
    title: String,
    depth: usize,
}

/// Each entry with how deep it is.
fn outline(visit: &Visit<'_>, entries: &[(usize, Markup)]) -> Markup {
    let list = |entries: &[(usize, Markup)]| html! { ul.outline { @for (depth, entry) in entries { li.inner[*depth > 0] { (entry) } } } };
    html! { @if !entries.is_empty() { (w::section("Outline", Some(entries.len()), w::paged(visit, "outline", w::ROWS, entries, list))) } }
}

pub(super) fn draw(visit: &Visit<'_>, shown: &File, around: &Around) -> Drawn {
    let path = &shown.file;
    let symbols = shown
        .outline
        .iter()
        .map(|it| (it.depth, w::symbol(visit, &it.place)));
    let items = shown.items.iter().map(|it| {
        let label = if it.title.is_empty() || shown.role != "document" {
            &it.name
        } else {
            &it.title
        };
        (
            it.depth,
            w::link(
                visit,
                &w::address_of_target(&format!("./{path}#{}", it.name)),
                label,
            ),
        )
    });
    let files = |title, all: &[String]| w::listed(visit, title, all, |it| w::file(visit, it));
    let body = html! {
        @if let Some(SyntaxError { line, message }) = &shown.syntax_error {
            p.callout.warn { "It does not parse at " (w::place(visit, path, *line)) ": " (w::prose(message)) }
        }
        div.columns {
            div {
                @if shown.lines == 0 {
                    (w::empty("This file is empty", "It is shown here as soon as something is saved in it."))
                } @else {
                    (w::source(visit, path, 1..=shown.lines)?)
                    @if shown.language.is_some() { (w::legend_of_calls()) }
                }
            }
            div.side {
                (around.findings(visit))
                (around.notes(visit, &[("on", &format!("./{path}"))]))
                (outline(visit, &Vec::from_iter(symbols.chain(items))))
                (shown.outgoing.draw(visit, path))
                (related(visit, "Referred to by", &shown.referred_to_by))
                (files("Imports", &shown.imports))
                (w::listed(visit, "Outside packages", &shown.packages, |it| w::path(it)))
                (files("Imported by", &shown.imported_by))
                (around.history(visit))
                (around.others(visit))
            }
        }
    };
    let lead = html! {
        div.row {
            @if let Some(language) = &shown.language { (w::tag(language)) }
            @if shown.role != "production" { (w::tag(&shown.role)) }
            span.tag { (w::count(shown.lines as usize, "line")) }
            (around.coverage())
            a.button href=(impact::VIEW.at(&Query::default().and("file", path))) { "Impact" }
        }
    };
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |it| it + 1));
    Ok(Page::new(name, body)
        .below(w::crumbs(visit, folder, w::address_of_file))
        .led(lead))
}
