//! A status from the words that teams use for it.

use super::fields::Sheet;
use super::page::{Passage, words_of};
use crate::decisions::Status;
use crate::decisions::numbers::is_among;

const WORDS: [(Status, &str); 5] = [
    (
        Status::Proposed,
        "proposed proposal draft pending review wip open deferred postponed hold discussion exploring provisional",
    ),
    (
        Status::Accepted,
        "accepted approved adopted agreed decided ratified",
    ),
    (
        Status::Rejected,
        "rejected declined withdrawn abandoned cancelled canceled",
    ),
    (
        Status::Deprecated,
        "deprecated obsolete retired archived discontinued reverted removed revoked inactive outdated",
    ),
    (
        Status::Superseded,
        "superseded superceded replaced overridden obsoleted",
    ),
];
/// These mean accepted as the first word, and after `Proposed` only that work has begun.
const UNDER_WAY: &str = "implemented active final stable current enforced force effect done complete completed released recommended ready published merged shipped living mandatory";
/// What may stand before the word that tells.
const FILLERS: &str = "status this adr rfc record decision document standard runbook it is was has been now later then but in on under fully previously note warning x";
pub(super) const PARTLY: &str = "partly partial partially mostly largely part";
/// What may follow it in any clause but the first: `Rejected options are below` states nothing.
const FOLLOWERS: &str = "by on in as see";
/// Two may be a history, as in `Proposed / Accepted`.
const LEAST_CHOICES: usize = 3;

pub(super) struct Stated {
    pub status: Status,
    pub text: String,
    pub line: u32,
    /// Whether it is still a template's list of choices.
    pub is_blank: bool,
}

pub(super) fn stated(sheet: &Sheet) -> Option<Stated> {
    let mut values = sheet.values(&["status", "adr status", "decision status", "state", "stage"]);
    values.retain(|it| !it.text.starts_with("[ ]"));
    let first = *values.first()?;
    let choices = first
        .text
        .split(['|', '/', ','])
        .filter(|it| leading(it, true).is_some());
    let is_blank = choices.count() >= LEAST_CHOICES || first.text.starts_with(['{', '<']);
    let mut best = (Status::Unknown, first);
    for value in values.into_iter().filter(|_| !is_blank) {
        let status = latest(value, best.0 == Status::Unknown);
        if status > best.0 {
            best = (status, value);
        }
    }
    Some(Stated {
        status: best.0,
        text: best
            .1
            .text
            .lines()
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned(),
        line: best.1.line,
        is_blank,
    })
}

/// A notice at the top that ends a record whatever its status says: `This RFC was withdrawn`, `[superseded]`.
pub(super) fn notice(sheet: &Sheet, title: &str) -> Option<Status> {
    let tags = title
        .split(['[', '('])
        .skip(1)
        .filter_map(|it| Some(it.split_once([']', ')'])?.0));
    let tags = tags.filter_map(|it| leading(it, false));
    let top = sheet.sections[0].passages.iter().filter(|it| {
        let first = words_of(&it.text).find(|it| !is_among(it, "note warning"));
        first.is_some_and(|it| is_among(&it, "this deprecated obsolete withdrawn"))
    });
    let notices = top.map(|it| latest(it, false));
    tags.chain(notices)
        .max()
        .filter(|it| *it > Status::Accepted)
}

fn latest(value: &Passage, mut is_first: bool) -> Status {
    let mut latest = Status::Unknown;
    for clause in value
        .text
        .split(['.', ',', ';', ':', '&', '→', '>', '\n', '\t', '(', '—', '|'])
    {
        latest = latest.max(leading(clause, is_first).unwrap_or(Status::Unknown));
        is_first &= words_of(clause).all(|it| is_among(&it, FILLERS));
    }
    // `Superseded (in part)`
    let is_partial = words_of(&value.text).any(|it| is_among(&it, PARTLY));
    if latest == Status::Superseded && is_partial {
        Status::Accepted
    } else {
        latest
    }
}

fn leading(clause: &str, is_first: bool) -> Option<Status> {
    let mut words = words_of(clause)
        .skip_while(|it| is_among(it, FILLERS))
        .peekable();
    let is_partial = words.next_if(|it| is_among(it, PARTLY)).is_some();
    let word = words.next()?;
    if is_among(&word, UNDER_WAY) {
        return is_first.then_some(Status::Accepted);
    }
    let status = WORDS.iter().find(|it| is_among(&word, it.1))?.0;
    let stands_alone = is_first || words.next().is_none_or(|it| is_among(&it, FOLLOWERS));
    stands_alone.then_some(if is_partial {
        status.min(Status::Accepted)
    } else {
        status
    })
}
