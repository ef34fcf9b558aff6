//! The main pages as one file, which loads nothing and runs nothing.

use std::path::PathBuf;

use callweave_index::Root;
use callweave_operations::{Failure, replace_file};
use clap::Args;
use maud::{PreEscaped, html};

use crate::frame::{STYLE, brand, document};
use crate::views::{self, Page, View};
use crate::visit::{Halt, Visit};
use crate::{Query, Repository, widgets};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const PARTS: [&View; 12] = [
    &views::overview::VIEW,
    &views::review::VIEW,
    &views::security::VIEW,
    &views::dependencies::VIEW,
    &views::licenses::VIEW,
    &views::cleanup::VIEW,
    &views::hotspots::VIEW,
    &views::dead_code::VIEW,
    &views::duplicates::VIEW,
    &views::matrix::VIEW,
    &views::routes::VIEW,
    &views::coverage::VIEW,
];

/// Write the dashboard's findings as one self-contained HTML file, as for CI
#[derive(Args)]
pub struct Report {
    /// Where to write it [default: standard output]
    file: Option<PathBuf>,
    /// Also review all since the merge base with this branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

impl Report {
    /// What to print.
    pub fn run(&self, root: Root, as_json: bool) -> Result<String, Failure> {
        let html = self.html(&Repository::all(vec![root])[0])?;
        let Some(file) = &self.file else {
            return Ok(html);
        };
        replace_file(file, html.as_bytes())
            .map_err(|it| Failure::Usage(format!("cannot write {}: {it}", file.display())))?;
        Ok(match as_json {
            true => format!(
                "{}\n",
                serde_json::json!({ "file": file.to_string_lossy(), "bytes": html.len() })
            ),
            false => format!("wrote {}\n", file.display()),
        })
    }

    fn html(&self, repository: &Repository) -> Result<String, Failure> {
        let query = self
            .base
            .iter()
            .fold(Query::default(), |query, it| query.and("base", it));
        let mut visit = Visit::new(repository, PARTS[0], query, None)?;
        visit.is_report = true;
        let mut parts = Vec::new();
        for view in PARTS {
            let is_review = view.slug == views::review::VIEW.slug;
            if is_review && self.base.is_none() {
                continue;
            }
            visit.view = view;
            parts.push((
                view,
                match (view.draw)(&visit) {
                    Ok(page) => page,
                    // A report that CI keeps must not look whole when it is not.
                    Err(Halt::Failed(it)) if is_review || !it.is_expected() => {
                        return Err(Failure::Usage(it.message()));
                    }
                    Err(Halt::Failed(failure)) => Page::new(view.title, widgets::failed(&failure)),
                    Err(Halt::Pending) => {
                        return Err(Failure::Crashed(format!(
                            "{} was not worked out",
                            view.slug
                        )));
                    }
                },
            ));
        }
        let head = html! {
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            style { (PreEscaped(STYLE)) }
        };
        let body = html! {
            body.report {
                header.top { span.brand { (brand()) } span.repository { (repository.name) } }
                main {
                    nav.tabs aria-label="Parts" { @for (view, _) in &parts { a href={ "#" (view.slug) } { (view.title) } } }
                    @for (view, page) in &parts {
                        article id=(view.slug) {
                            header.heading { h1 { (page.title) } @if let Some(lead) = &page.lead { div.lead { (lead) } } }
                            (page.body)
                        }
                    }
                }
            }
        };
        Ok(document(
            &format!("{} · Callweave report", repository.name),
            head,
            body,
        ))
    }
}
