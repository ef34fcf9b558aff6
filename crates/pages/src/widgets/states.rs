//! What a page says when it has nothing to list: why, and what to do.

use callweave_operations::{Blame, Failure};
use maud::{Markup, html};

use super::{capitalised, count, link, prose};
use crate::Repository;
use crate::shapes::BlindSpots;
use crate::views::coverage;
use crate::visit::{Halt, Visit};

pub(crate) fn empty(why: &str, what_to_do: &str) -> Markup {
    html! { div.empty { p { strong { (prose(why)) } } p { (prose(what_to_do)) } } }
}

pub(crate) fn notices<'n>(texts: impl IntoIterator<Item = &'n String>) -> Markup {
    html! { @for text in texts { p.callout { (prose(&capitalised(text))) } } }
}

pub(crate) fn working(repository: &Repository) -> Markup {
    let task = if repository.is_ready() {
        "Working it out"
    } else {
        "Indexing"
    };
    html! {
        div.empty.working {
            p { strong { (task) "…" } }
            p { @if let Some(state) = repository.tracker.describe() { (capitalised(&state)) ". " } "This page fills in by itself." }
        }
    }
}

pub(crate) fn failed(failure: &Failure) -> Markup {
    let message = capitalised(&failure.message());
    html! {
        @if let Failure::NoTarget { target, nearest, .. } = failure && !nearest.is_empty() {
            div.empty {
                p { strong { "Nothing matches " code { (target) } } }
                p { "Nearest: " @for name in nearest { a.name href=(crate::Query::default().and("target", name).to_string()) { (name) } " " } }
            }
        } @else if failure.blame() == Blame::Subject {
            div.empty { p { (prose(&message)) } }
        } @else {
            p.callout.bad { (prose(&message)) }
        }
    }
}

/// A part of a page that may be late, or fail, without the rest.
pub(crate) fn part(visit: &Visit<'_>, drawn: Result<Markup, Halt>) -> Markup {
    drawn.unwrap_or_else(|halt| match halt {
        Halt::Pending => working(visit.repository),
        Halt::Failed(failure) => failed(&failure),
    })
}

/// So that an empty list never looks like proof.
pub(crate) fn blind_spots(visit: &Visit<'_>, spots: &BlindSpots) -> Markup {
    let counts = [
        (
            spots.unresolved.unwrap_or(0),
            "call",
            "of this name could not be resolved",
        ),
        (spots.skipped_source_files, "source file", "skipped"),
        (spots.partly_indexed_files, "file", "only partly read"),
    ];
    let phrases = Vec::from_iter(
        counts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|it| format!("{} {}", count(it.0, it.1), it.2)),
    );
    html! {
        @if !phrases.is_empty() { p.quiet { "Not seen: " (link(visit, coverage::VIEW.slug, phrases.join(", "))) "." } }
    }
}
