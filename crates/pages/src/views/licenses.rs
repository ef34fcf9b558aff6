//! The packages' licences, beside the project's own.

use maud::html;
use serde::Deserialize;
use serde_json::json;

use super::dependencies;
use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::visit::{Answer, Input, Visit};
use crate::widgets::{self as w, Tone};

pub(crate) static VIEW: View = View {
    slug: "licenses",
    title: "Licences",
    group: Some(Group::Security),
    draw,
};

#[derive(Deserialize)]
struct Licenses {
    projects: Vec<Own>,
    packages: Vec<Licensed>,
    unread: Vec<dependencies::Unread>,
    notice: String,
}

#[derive(Deserialize)]
struct Own {
    license: Option<String>,
}

#[derive(Deserialize)]
struct Licensed {
    name: String,
    version: String,
    license: Option<String>,
    verdict: String,
    reason: String,
}

impl Answer for Licenses {
    const OPERATION: &str = "licenses";
    const INPUTS: &[Input] = &[Input::Machine];
    const LANE: Lane = Lane::Quick;
}

/// The gravest first.
const VERDICTS: [(&str, Tone); 4] = [
    ("conflict", Tone::Bad),
    ("review", Tone::Warn),
    ("unknown", Tone::Plain),
    ("fine", Tone::Good),
];

fn draw(visit: &Visit<'_>) -> Drawn {
    let found = visit.ask::<Licenses>(json!({}))?;
    let with = |verdict: &'static str| {
        found
            .packages
            .iter()
            .filter(move |it| it.verdict == verdict)
    };
    let chosen = VERDICTS
        .iter()
        .filter(|it| visit.query.get("only").is_none_or(|only| only == it.0));
    let rows =
        Vec::from_iter(chosen.flat_map(|&(verdict, tone)| with(verdict).map(move |it| (it, tone))));
    let counted = VERDICTS.map(|it| {
        (
            it.0,
            format!("{} {}", w::capitalised(it.0), w::number(with(it.0).count())),
        )
    });
    let body = html! {
        (dependencies::unread(&found.unread))
        @if found.packages.is_empty() {
            (dependencies::no_lockfile())
        } @else {
            div.controls { (w::tabs(visit, "only", &[&[("", "All".to_owned())], &counted[..]].concat())) }
            @if with("unknown").count() * 2 > found.packages.len() {
                p.callout { "Most licences are read from installed packages. Install them, or run " code { "callweave licenses --online" } "." }
            }
            @if rows.is_empty() {
                (w::empty("No package has this verdict", "Choose All."))
            } @else {
                (w::paged_table(visit, "page", &["Package", "Licence", "Verdict", "Why"], &rows, |(it, tone)| html! {
                    td { (dependencies::package(visit, &it.name, &it.version)) }
                    td { (it.license.as_deref().unwrap_or("not known")) }
                    td { (w::badge(*tone, &it.verdict)) }
                    td.quiet { (w::prose(&it.reason)) }
                }))
            }
        }
    };
    let own = std::collections::BTreeSet::from_iter(
        found.projects.iter().filter_map(|it| it.license.as_deref()),
    );
    let own = if own.is_empty() {
        "not known".to_owned()
    } else {
        Vec::from_iter(own).join("; ")
    };
    Ok(Page::new(VIEW.title, body).led(format!(
        "The project's own licence: {own}. {}",
        found.notice
    )))
}
