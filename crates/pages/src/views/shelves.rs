//! The docs and the configuration, file by file.

use maud::{Markup, html};

use super::show;
use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::visit::Visit;
use crate::widgets::{self as w, Tone};

pub(crate) static DOCS: View = View {
    slug: "docs",
    title: "Docs",
    group: Some(Group::Knowledge),
    draw: |it| draw(it, true),
};
pub(crate) static CONFIGURATION: View = View {
    slug: "configuration",
    title: "Configuration",
    group: Some(Group::Knowledge),
    draw: |it| draw(it, false),
};

fn settings(visit: &Visit<'_>) -> Markup {
    let settings = visit.project.settings();
    let set = Vec::from_iter(settings.iter().filter(|it| it.origin.is_some()));
    w::section(
        "Callweave's settings",
        None,
        match set.is_empty() {
            true => w::empty(
                "All are at their defaults",
                "Set them in `callweave.toml` at the root; `callweave doctor` lists them.",
            ),
            false => w::table(
                &["Key", "Value", "From"],
                html! {
                    @for it in set { tr { td.name { (it.key) } td.name { (it.value.as_deref().unwrap_or_default()) } td.where { (w::path(it.origin.as_deref().unwrap_or_default())) } } }
                },
            ),
        },
    )
}

fn draw(visit: &Visit<'_>, of_prose: bool) -> Drawn {
    let shelf = visit.keep(of_prose.to_string(), (&[], Lane::Quick), move |it| {
        it.shelf(of_prose)
    })?;
    let files = Vec::from_iter(
        shelf
            .iter()
            .filter(|it| w::is_admitted(visit, "has", &it.file)),
    );
    let body = html! {
        div.controls {
            (w::filter(visit, "Filter", &[("has", "A part of the path")]))
            @if !of_prose {
                form.filter action=(show::VIEW.slug) {
                    input name="target" aria-label="An environment variable" placeholder="An environment variable" spellcheck="false" required;
                    button { "Trace" }
                }
            }
        }
        @if files.is_empty() {
            (w::empty("No such file was found", match of_prose {
                _ if !shelf.is_empty() => "Clear the filter.",
                true => "Markdown and reStructuredText are read. Add a `README.md`, and it shows here.",
                false => "YAML, Helm charts, Dockerfiles and Terraform are read. Search finds text in other formats.",
            }))
        } @else {
            (w::paged_table(visit, "page", &["File", "Lines#", "Holds"], &files, |it| html! {
                td { (w::file(visit, &it.file)) @if let Some(line) = it.fault { " " (w::badge(Tone::Warn, &format!("syntax error on line {line}"))) } }
                td.number { (w::number(it.lines)) }
                td.quiet {
                    @for (place, (name, label)) in it.items.iter().enumerate() {
                        @if place > 0 { " · " }
                        a.plain href=(w::address_of_target(&format!("./{}#{name}", it.file))) { (label) }
                    }
                }
            }))
        }
        @if !of_prose && !visit.project.is_hosted() { (settings(visit)) }
    };
    let lead = format!(
        "{}. Each one's page says what it refers to, and which references are broken.",
        w::count(shelf.len(), "file")
    );
    Ok(Page::new(visit.view.title, body).led(lead))
}
