//! The packages in the lockfiles, and their known flaws.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::Query;
use crate::kept::Lane;
use crate::shapes::{Level, Use};
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "dependencies",
    title: "Dependencies",
    group: Some(Group::Security),
    draw,
};

#[derive(Deserialize)]
pub(crate) struct Dependencies {
    pub advisories: Advisories,
    #[serde(default)]
    pub lockfiles: Vec<Lockfile>,
    /// Of the one package that was asked for.
    #[serde(default)]
    versions: Vec<Version>,
    unread: Vec<Unread>,
}

#[derive(Deserialize)]
pub(crate) struct Advisories {
    /// `None` if there is no database.
    pub found: Option<Vec<Flaw>>,
    checked: usize,
    not_checked: Vec<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
pub(crate) struct Flaw {
    package: String,
    version: String,
    id: String,
    summary: String,
    pub severity: Option<Level>,
    fixed: Option<String>,
    reach: String,
    sites: Vec<Use>,
}

#[derive(Deserialize)]
pub(crate) struct Lockfile {
    file: String,
    pub packages: Vec<Locked>,
}

#[derive(Deserialize)]
pub(crate) struct Locked {
    name: String,
    version: String,
    direct: Option<bool>,
    development: Option<bool>,
    uses: Option<Uses>,
}

#[derive(Deserialize)]
struct Uses {
    calls: usize,
    files: usize,
}

#[derive(Deserialize)]
struct Version {
    file: String,
    line: u32,
    version: String,
    chain: Vec<String>,
    needed_by: Vec<String>,
    imports: Vec<Use>,
}

#[derive(Deserialize)]
pub(crate) struct Unread {
    file: String,
    reason: String,
}

impl Answer for Dependencies {
    const OPERATION: &str = "deps";
    const INPUTS: &[Input] = &[Input::Machine];
    const LANE: Lane = Lane::Quick;
}

pub(crate) fn unread(all: &[Unread]) -> Markup {
    html! { @for it in all { p.callout.warn { (w::path(&it.file)) " was not read: " (w::prose(&it.reason)) } } }
}

pub(crate) fn no_lockfile() -> Markup {
    w::empty(
        "No lockfile was found",
        "Versions are read from lockfiles, such as `package-lock.json`, `uv.lock` or `Cargo.lock`. Have the package manager write one.",
    )
}

pub(crate) fn package(visit: &Visit<'_>, name: &str, version: &str) -> Markup {
    html! { (w::link(visit, &VIEW.at(&Query::default().and("target", name)), w::path(name))) " " span.where { (version) } }
}

fn flaws(visit: &Visit<'_>, advisories: &Advisories) -> Markup {
    let Some(found) = &advisories.found else {
        let how = "Set `advisories` in your own settings to a copy of the OSV database, or run `callweave deps --online`.";
        return w::section("Known flaws", None, w::empty("Not checked", how));
    };
    w::section(
        "Known flaws",
        Some(found.len()),
        html! {
            @if !found.is_empty() {
                (w::paged_table(visit, "flaws", &["Severity", "Package", "Flaw", "Reach", "Fixed in"], found, |it| html! {
                    td { @if let Some(level) = it.severity { (w::level(level)) } @else { (w::tag("unrated")) } }
                    td { (package(visit, &it.package, &it.version)) }
                    td { (it.summary) " " span.where { (it.id) } }
                    td { (w::tag(&it.reach)) @if let Some(site) = it.sites.first() { " " (w::place(visit, &site.file, site.line)) } }
                    td { (it.fixed.as_deref().unwrap_or("no fix")) }
                }))
            }
            p.quiet { (w::count(advisories.checked, "version")) " checked, and " (advisories.not_checked.len()) " could not be." }
        },
    )
}

fn one(visit: &Visit<'_>, name: &str) -> Drawn {
    let found = visit.ask::<Dependencies>(json!({ "package": name }))?;
    let body = html! {
        (flaws(visit, &found.advisories))
        @for (place, it) in found.versions.iter().enumerate() {
            (w::section(&format!("Version {}", if it.version.is_empty() { "not pinned" } else { &it.version }), None, html! {
                p { "In " (w::place(visit, &it.file, it.line)) @if it.chain.len() > 1 { ", by way of " (it.chain.join(" → ")) } "." }
                @if !it.needed_by.is_empty() { p { "Needed by " (it.needed_by.join(", ")) "." } }
                @if it.imports.is_empty() { p.quiet { "No import of it was found in this project's code." } }
                (w::uses(visit, &format!("imports-{place}"), &Vec::from_iter(&it.imports)))
            }))
        }
    };
    Ok(Page::new(name, body).below(html! { p.crumbs { a href=(VIEW.slug) { (VIEW.title) } } }))
}

fn draw(visit: &Visit<'_>) -> Drawn {
    if let Some(name) = visit.query.get("target") {
        return one(visit, name);
    }
    let found = visit.ask::<Dependencies>(json!({}))?;
    let all = found
        .lockfiles
        .iter()
        .flat_map(|file| file.packages.iter().map(move |it| (&file.file, it)));
    let mut packages = Vec::from_iter(
        all.clone()
            .filter(|it| w::is_admitted(visit, "has", &it.1.name)),
    );
    packages.sort_by_key(|(_, it)| {
        (
            it.direct == Some(false),
            std::cmp::Reverse(it.uses.as_ref().map(|it| it.files)),
        )
    });
    let body = html! {
        (unread(&found.unread))
        @if found.lockfiles.is_empty() {
            (no_lockfile())
        } @else {
            (flaws(visit, &found.advisories))
            (w::section("Packages", Some(packages.len()), html! {
                (w::filter(visit, "Filter", &[("has", "Name")]))
                (w::paged_table(visit, "packages", &["Package", "Kind", "Files that use it#", "Calls#", "Lockfile"], &packages, |(file, it)| html! {
                    td { (package(visit, &it.name, &it.version)) }
                    td {
                        @if let Some(direct) = it.direct { (w::tag(if direct { "direct" } else { "indirect" })) " " }
                        @if it.development == Some(true) { (w::tag("development")) }
                    }
                    td.number { @if let Some(uses) = &it.uses { (w::number(uses.files)) } }
                    td.number { @if let Some(uses) = &it.uses { (w::number(uses.calls)) } }
                    td.where { (w::path(file)) }
                }))
            }))
        }
    };
    let lead = format!(
        "{} in {}.",
        w::count(all.count(), "package"),
        w::count(found.lockfiles.len(), "lockfile")
    );
    Ok(Page::new(VIEW.title, body).led(lead))
}
