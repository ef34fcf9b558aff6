//! Uses, routes, tests and risk, which several pages list.

use maud::{Markup, html};
use serde::Deserialize;

use super::{
    Tone, address_of_line, badge, count, doubt, empty, file, level, link, listed, mention, paged,
    path, place, prose, section, symbol, tag,
};
use crate::shapes::{Breach, Mention, Reliance, Risk, Route, Use};
use crate::visit::Visit;

const USES_TO_A_PAGE: usize = 25;

/// Under their files, each with its line.
pub(crate) fn uses(visit: &Visit<'_>, name: &str, sites: &[&Use]) -> Markup {
    paged(visit, name, USES_TO_A_PAGE, sites, |sites| {
        html! {
            div.uses {
                @for group in sites.chunk_by(|a, b| a.file == b.file) {
                    h3 { (file(visit, &group[0].file)) }
                    ul {
                        @for site in group {
                            li {
                                span.no { (site.line) }
                                div {
                                    @let label = html! { span.name { (site.within.as_deref().unwrap_or("top of the file")) } };
                                    (link(visit, &address_of_line(&site.file, site.within.as_deref().filter(|_| site.is_in_code()), site.line), label))
                                    @if site.kind != "call" { " " (tag(&site.kind)) }
                                    (doubt(site.evidence))
                                    @if let Some(via) = &site.via { span.quiet { " through " (symbol(visit, via)) } }
                                }
                                code { (site.text) }
                            }
                        }
                    }
                }
            }
        }
    })
}

pub(crate) fn guard(is_guarded: bool) -> Markup {
    if is_guarded {
        badge(Tone::Good, "guarded")
    } else {
        badge(Tone::Warn, "no guard")
    }
}

pub(crate) fn address_of_route(method: &str, address: &str) -> Markup {
    html! { span.method { (method) } " " (path(address)) }
}

pub(crate) fn routes(visit: &Visit<'_>, routes: &[Route]) -> Markup {
    listed(visit, "Reached from", routes, |route| {
        let Mention { file, line, .. } = &route.handler;
        html! { (link(visit, &address_of_line(file, None, *line), address_of_route(&route.method, &route.path))) " " (guard(route.guarded)) }
    })
}

pub(crate) fn risk(risk: &Risk) -> Markup {
    section(
        "Risk",
        None,
        html! {
            p.score { strong { (risk.score) } " " (level(risk.level)) }
            ul.list { @for it in &risk.reasons { li.split { span { (prose(&it.reason)) } span.quiet { "+" (it.points) } } } }
        },
    )
}

#[derive(Deserialize)]
pub(crate) struct TestPlan {
    tests: Vec<Test>,
    commands: Vec<String>,
    suite_commands: Vec<String>,
    check_commands: Vec<String>,
    test_files_reached: usize,
    most_of_suite: bool,
}

#[derive(Deserialize)]
struct Test {
    #[serde(flatten)]
    place: Mention,
    basis: String,
}

pub(crate) fn test_plan(visit: &Visit<'_>, plan: &TestPlan) -> Markup {
    let commands = plan
        .commands
        .iter()
        .chain(&plan.suite_commands)
        .chain(&plan.check_commands);
    html! {
        @if plan.tests.is_empty() {
            (section("Tests", None, empty("No test reaches it", "None calls it, however indirectly. A test may still reach it through a request or a process.")))
        }
        @if commands.clone().next().is_some() {
            (section("Run", None, html! {
                @for command in commands { pre.command tabindex="0" { (command) } }
                @if plan.most_of_suite { p.quiet { (count(plan.test_files_reached, "test file")) " reach it, which is most of the suite." } }
            }))
        }
        (listed(visit, "Tests", &plan.tests, |it| html! { (mention(visit, &it.place)) @if it.basis == "guess" { " " (tag("guess")) } }))
    }
}

pub(crate) fn reliance(visit: &Visit<'_>, site: &Reliance) -> Markup {
    const MOST_NAMES: usize = 4;
    html! {
        (place(visit, &site.file, site.line)) " → " (path(&site.target))
        @if !site.names.is_empty() {
            " " span.where { (site.names[..site.names.len().min(MOST_NAMES)].join(", ")) @if site.names.len() > MOST_NAMES { ", …" } }
        }
    }
}

pub(crate) fn breach(visit: &Visit<'_>, breach: &Breach) -> Markup {
    html! {
        (level(breach.level)) " " (reliance(visit, &breach.site))
        p.quiet { (breach.rule) @if let Some(reason) = &breach.reason { ": " (reason) } }
    }
}
