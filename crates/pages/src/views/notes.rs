//! What people and agents have written down.

use maud::html;
use serde::Deserialize;
use serde_json::json;

use super::{Drawn, Group, Page, View};
use crate::kept::Lane;
use crate::shapes::Note;
use crate::visit::{Answer, Input, Visit};
use crate::widgets::{self as w, Pager};

pub(crate) static VIEW: View = View {
    slug: "notes",
    title: "Notes",
    group: Some(Group::Knowledge),
    draw,
};

const NOTES_TO_A_PAGE: usize = 25;
/// As many as `recall` gives. Older ones are found by their words.
const MOST_NOTES: usize = 10_000;

#[derive(Deserialize)]
struct Recalled {
    notes: Vec<Note>,
    more: bool,
    notice: Option<String>,
}

impl Answer for Recalled {
    const OPERATION: &str = "recall";
    const INPUTS: &[Input] = &[Input::Notes];
    const LANE: Lane = Lane::Quick;
}

fn draw(visit: &Visit<'_>) -> Drawn {
    let (stale, words) = (visit.query.get("only").is_some(), visit.query.get("has"));
    let page = visit.query.number::<usize>("page").unwrap_or(1).max(1);
    // One more than the page holds shows that there is a next.
    let limit = page
        .saturating_mul(NOTES_TO_A_PAGE)
        .saturating_add(1)
        .min(MOST_NOTES);
    let found = visit.ask::<Recalled>(
        json!({ "stale": stale, "query": words.filter(|_| !stale), "limit": limit }),
    )?;
    let pager =
        Pager::new(visit, "page", found.notes.len(), NOTES_TO_A_PAGE).open_ended(found.more);
    let body = html! {
        (w::notices(&found.notice))
        @if visit.repository.role >= callweave_operations::Role::Member { div.card { (w::note_form(visit, &[])) } }
        div.controls {
            (w::tabs(visit, "only", &[("", "All"), ("stale", "Whose code has changed")]))
            @if !stale { (w::filter(visit, "Find", &[("has", "Words")])) }
        }
        @if found.notes.is_empty() {
            @if stale { (w::empty("Every note's code is as it was", "A note shows here once its code is edited or gone, to be confirmed or forgotten.")) }
            @else if words.is_some() { (w::empty("No note has these words", "Try others, or clear the field.")) }
            @else { (w::empty("There are no notes yet", "Add one above, or on a symbol's page. Agents add theirs with `remember`, in the `notes` toolset.")) }
        }
        @for note in &found.notes[pager.range()] { (w::note(visit, note, true)) }
        (pager)
    };
    Ok(Page::new(VIEW.title, body).led("A note follows its code through edits and renames, and is shown to whoever works there next."))
}
