//! A folder: its parts, and where to start reading.

use maud::html;
use serde::Deserialize;

use super::Around;
use crate::Query;
use crate::shapes::Mention;
use crate::views::Page;
use crate::views::{matrix, packages};
use crate::visit::Visit;
use crate::widgets as w;

#[derive(Deserialize)]
pub(super) struct Folder {
    #[serde(flatten)]
    whole: Part,
    parts: Vec<Part>,
    entry_points: Vec<Entrance>,
    central: Vec<Central>,
}

#[derive(Deserialize)]
struct Part {
    path: String,
    files: usize,
    source_lines: usize,
    summary: String,
}

#[derive(Deserialize)]
struct Entrance {
    #[serde(flatten)]
    place: Mention,
    label: String,
}

#[derive(Deserialize)]
struct Central {
    #[serde(flatten)]
    place: Mention,
    users: usize,
}

pub(super) fn draw(visit: &Visit<'_>, folder: &Folder, around: &Around) -> Page {
    let path = folder.whole.path.trim_start_matches("./");
    let narrowed = Query::default().and("folder", if path.is_empty() { "." } else { path });
    let body = html! {
        div.columns {
            (w::paged_table(visit, "page", &["Name", "Files#", "Source lines#", "About"], &folder.parts, |it| html! {
                td { (w::link(visit, &w::address_of_file(&it.path), w::path(it.path.strip_prefix(path).unwrap_or(&it.path)))) }
                td.number { (w::number(it.files)) } td.number { (w::number(it.source_lines)) } td.quiet { (it.summary) }
            }))
            div.side {
                @if !path.is_empty() { (around.notes(visit, &[("on", &format!("./{path}"))])) }
                (w::listed(visit, "Starts at", &folder.entry_points, |it| html! { (w::symbol(visit, &it.place)) " " span.quiet { (it.label) } }))
                (w::listed(visit, "Most used", &folder.central, |it| html! {
                    span.split { (w::symbol(visit, &it.place)) span.quiet { (w::count(it.users, "file")) } }
                }))
                (around.others(visit))
            }
        }
    };
    let lead = html! {
        div.row {
            span.tag { (w::count(folder.whole.files, "file")) }
            a.button href=(packages::VIEW.at(&narrowed)) { "Package graph" }
            a.button href=(matrix::VIEW.at(&narrowed)) { "Matrix" }
        }
    };
    let page = Page::new(
        if path.is_empty() {
            &visit.repository.name
        } else {
            path
        },
        body,
    )
    .led(lead);
    page.below(w::crumbs(visit, path, w::address_of_file))
}
