//! Functions that are copies of one another, side by side.

use callweave_operations::views::Listing;
use maud::{Markup, html};
use serde::Deserialize;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::{Level, Mention};
use crate::visit::{Answer, Input, Visit};
use crate::widgets::{self as w, Pager};

pub(crate) static VIEW: View = View {
    slug: "duplicates",
    title: "Duplicates",
    group: Some(Group::Health),
    draw,
};

const GROUPS_TO_A_PAGE: usize = 6;
const MOST_LINES: u32 = 60;
const MOST_MEMBERS: usize = 12;

#[derive(Deserialize)]
pub(crate) struct Copies {
    pub groups: Vec<Alike>,
    lines_saved: usize,
    compared: usize,
}

#[derive(Deserialize)]
pub(crate) struct Alike {
    kind: String,
    pub level: Level,
    similarity: f64,
    pub lines_saved: usize,
    reasons: Vec<String>,
    members: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    #[serde(flatten)]
    place: Mention,
    last_line: u32,
}

impl Answer for Copies {
    const OPERATION: &str = "duplicates";
    const INPUTS: &[Input] = &[];
    const LANE: Lane = Lane::Report;
}

fn code_of(member: &Member) -> String {
    format!("{}:{}", member.place.file, member.place.line)
}

/// The first, and the one that the address names or else the second.
fn pair<'g>(visit: &Visit<'_>, group: &'g Alike) -> [&'g Member; 2] {
    let chosen = group.members[1..]
        .iter()
        .find(|it| visit.query.get("with") == Some(&code_of(it)));
    [&group.members[0], chosen.unwrap_or(&group.members[1])]
}

fn group(visit: &Visit<'_>, place: usize, group: &Alike, listings: &[Listing]) -> Markup {
    let pair = pair(visit, group);
    let texts =
        |it: &Listing| Vec::from_iter(it.lines.iter().map(|it| it.text().trim().to_owned()));
    let others = Vec::from_iter(
        group
            .members
            .iter()
            .filter(|it| pair.iter().all(|shown| !std::ptr::eq(*shown, *it))),
    );
    html! {
        section id={ "group-" (place) } {
            h2 { (w::count(group.members.len(), "copy")) " of " span.name { (pair[0].place.name) } }
            div.row {
                (w::level(group.level)) (w::tag(&group.kind))
                span { (format!("{:.0}% alike; ", 100.0 * group.similarity)) (w::count(group.lines_saved, "line")) " to save" }
                span.quiet { (w::prose(&group.reasons.join("; "))) }
            }
            div.pair {
                @for (side, (member, listing)) in pair.iter().zip(listings).enumerate() {
                    @let other = texts(&listings[1 - side]);
                    div.file {
                        h3 { (w::mention(visit, &member.place)) }
                        (w::excerpt(visit, &listing.lines, |line| !line.text().trim().is_empty() && !other.iter().any(|it| it == line.text().trim())))
                        @if let Some(more @ 1..) = member.last_line.checked_sub(member.place.line + MOST_LINES) { p.quiet { (w::count(more as usize, "more line")) } }
                    }
                }
            }
            @if !others.is_empty() {
                p.quiet {
                    "Other copies: "
                    @for (rank, member) in others.iter().take(MOST_MEMBERS).enumerate() {
                        @if rank > 0 { "· " }
                        (w::link(visit, &format!("{}#group-{place}", visit.here(&visit.query.with("with", code_of(member)))), w::path(&code_of(member)))) " "
                    }
                    @if others.len() > MOST_MEMBERS { "and " (others.len() - MOST_MEMBERS) " more" }
                }
            }
        }
    }
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let copies = visit.report::<Copies>()?;
    let groups = Vec::from_iter(copies.groups.iter().filter(|it| it.members.len() > 1));
    let pager = Pager::new(visit, "page", groups.len(), GROUPS_TO_A_PAGE);
    let shown = &groups[pager.range()];
    let members = shown.iter().flat_map(|it| pair(visit, it));
    let wanted = members.map(|it| {
        (
            &*it.place.file,
            it.place.line..=it.last_line.min(it.place.line + MOST_LINES),
        )
    });
    let listings = visit.views().listings(&Vec::from_iter(wanted))?;
    let body = html! {
        div.controls { (w::path_filter(visit)) }
        @if groups.is_empty() {
            (w::empty("No copies were found here", "Short functions and tests are not compared. `callweave duplicates --tests` takes in the tests."))
        }
        @for (place, (it, listings)) in shown.iter().zip(listings.chunks(2)).enumerate() { (group(visit, place, it, listings)) }
        (pager)
    };
    let lead = format!(
        "{} among {}; merging all would save {}. A line with a bar is not in the other copy.",
        w::count(groups.len(), "group"),
        w::count(copies.compared, "function"),
        w::count(copies.lines_saved, "line")
    );
    Ok(Page::new(VIEW.title, body).led(lead))
}
