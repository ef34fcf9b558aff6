//! How agents use the tools.

use std::collections::BTreeMap;

use maud::html;
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::visit::{Answer, Input, Visit};
use crate::widgets as w;

pub(crate) static VIEW: View = View {
    slug: "usage",
    title: "Agents' usage",
    group: Some(Group::Knowledge),
    draw,
};

#[derive(Deserialize)]
struct Counts {
    days: usize,
    counting: bool,
    hooks_seen: bool,
    tools: BTreeMap<String, Tool>,
}

#[derive(Deserialize)]
struct Tool {
    calls: usize,
    failed: usize,
    median_ms: u64,
    p95_ms: u64,
    estimated_tokens: usize,
    naming_files: usize,
    then_read: usize,
    then_edited: usize,
}

impl Answer for Counts {
    const OPERATION: &str = "stats";
    const INPUTS: &[Input] = &[Input::Usage, Input::Machine];
    const LANE: Lane = Lane::Quick;
}

fn draw(visit: &Visit<'_>) -> Drawn {
    if visit.project.is_hosted() {
        let body = html! { div.empty { p { "This server keeps each call: see " a href="/team/conversations" { "Conversations" } "." } } };
        return Ok(Page::new(VIEW.title, body));
    }
    let counts = visit.ask::<Counts>(json!({ "days": visit.query.number::<u16>("days") }))?;
    let mut tools = Vec::from_iter(&counts.tools);
    tools.sort_by_key(|it| std::cmp::Reverse(it.1.calls));
    let most = tools.first().map_or(1, |it| it.1.calls);
    let headings = [
        "Tool",
        "Calls#",
        "Share",
        "Failed#",
        "Median ms#",
        "95th centile ms#",
        "Tokens a call#",
        "Then read#",
        "Then edited#",
    ];
    let body = html! {
        div.controls { (w::tabs(visit, "days", &[("1", "A day"), ("7", "A week"), ("", "30 days"), ("365", "A year")])) }
        @if !counts.counting { p.callout { "Counting is off. The " code { "stats" } " setting turns it on." } }
        @if tools.is_empty() {
            (w::empty("No tool was called in this time", "`callweave install` sets up your agents. These pages' own questions are not counted."))
        } @else {
            (w::table(&headings, html! {
                @for (name, tool) in &tools {
                    tr {
                        th.name scope="row" { (name) }
                        td.number { (w::number(tool.calls)) }
                        td { meter max=(most) value=(tool.calls) aria-label={ "Calls of " (name) } {} }
                        @for value in [tool.failed as u64, tool.median_ms, tool.p95_ms, (tool.estimated_tokens / tool.calls.max(1)) as u64] { td.number { (w::number(value)) } }
                        @for value in [tool.then_read, tool.then_edited] {
                            td.number { @if counts.hooks_seen && tool.naming_files > 0 { (100 * value / tool.naming_files) "%" } @else { "–" } }
                        }
                    }
                }
            }))
            p.quiet { "The last two columns say how often an agent went on to read or edit a file that the answer named. They need the agent's hooks." }
        }
    };
    let calls = w::count(tools.iter().map(|it| it.1.calls).sum(), "call");
    Ok(Page::new(VIEW.title, body).led(format!(
        "{calls} in {}, from agents, the API and the command line. Nothing is sent anywhere.",
        w::count(counts.days, "day")
    )))
}
