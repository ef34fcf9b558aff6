//! One page to a [`Record`], with no look at any other file.

mod claims;
mod fields;
mod front_matter;
mod gist;
mod kind;
mod mentions;
mod page;
mod status;

use callweave_facts::FileId;

use self::fields::Sheet;
use self::kind::Signs;
use super::candidates::stem_of;
use super::numbers::{Number, date_at, leading_digits, numbers_in};
use super::{Record, RecordKind, Status};

const DECISIONS: [&str; 6] = [
    "decision outcome",
    "decision",
    "decisions",
    "the decision",
    "decision summary",
    "decision and rationale",
];
const CONTEXTS: [&str; 4] = [
    "context",
    "context and problem statement",
    "context problem statement",
    "problem statement",
];
const DATES: [&str; 8] = [
    "date",
    "decision date",
    "decided",
    "start date",
    "created",
    "date created",
    "last updated",
    "updated",
];
/// A title or a status that is longer is a paragraph.
const MOST_CHARACTERS: usize = 120;

/// `None` if the page is no record.
pub(super) fn read(file: FileId, path: &str, text: &str) -> Option<Record> {
    let sheet = match text.contains('\n') {
        true => Sheet::read(text),
        false => Sheet::read(&text.replace('\r', "\n")),
    };
    let stem = stem_of(path);
    let title = sheet
        .value(&["title"])
        .or(sheet.heading.as_deref())
        .unwrap_or_default()
        .trim();
    let (stated, declared) = (status::stated(&sheet), mentions::declared(&sheet));
    let signs = Signs {
        path,
        title,
        sheet: &sheet,
        stated: stated.as_ref(),
        has_scope: !declared.is_empty(),
    };
    let kind = signs.kind()?;
    let (id, number) = identity(
        kind,
        [sheet.value(&["id"]).unwrap_or_default(), stem, title],
    )
    .unzip();
    let series = number.as_ref().map_or(kind.name(), |it| &it.series);
    let claims = claims::claims(&sheet, series);

    // In Rust's process an RFC has no status: it is merged when it is accepted, and is given its number then.
    let is_merged = number.as_ref().is_some_and(|it| it.value > 0)
        && sheet
            .value(&["rfc pr"])
            .is_some_and(|it| it.contains(|it: char| ('1'..='9').contains(&it)));
    let implied = if is_merged {
        Status::Accepted
    } else {
        Status::Unstated
    };
    let is_superseded = claims.iter().any(|it| it.is_superseded && !it.is_partial);
    let is_narrowed = claims.iter().any(|it| it.is_superseded && it.is_partial);
    let status = match stated.as_ref().map_or(implied, |it| it.status) {
        _ if is_superseded => Status::Superseded,
        Status::Superseded
            if is_narrowed
                && sheet
                    .values(&["status"])
                    .iter()
                    .any(|it| it.text.to_lowercase().contains("accepted")) =>
        {
            Status::Accepted
        }
        status => status.max(
            status::notice(&sheet, title)
                .filter(|_| !is_narrowed)
                .unwrap_or(status),
        ),
    };
    let date = sheet
        .value(&DATES)
        .filter(|it| it.contains(char::is_numeric));
    Some(Record {
        file,
        path: path.to_owned(),
        kind,
        id: id.unwrap_or_else(|| stem.to_owned()),
        title: match without_id(title) {
            "" => without_id(stem).replace(['-', '_'], " "),
            title => shortened(title, MOST_CHARACTERS),
        },
        status,
        status_line: stated.as_ref().map_or(1, |it| it.line),
        status_text: stated.map(|it| shortened(&it.text, MOST_CHARACTERS)),
        date: date
            .map(|it| date_at(it).unwrap_or_else(|| shortened(it, MOST_CHARACTERS)))
            .or_else(|| date_at(stem)),
        gist: gist::gist(&sheet),
        is_in_force: false,
        supersedes: Vec::new(),
        superseded_by: Vec::new(),
        partly_superseded_by: Vec::new(),
        number,
        states_a_decision: sheet.has_section(&DECISIONS),
        claims,
        declared,
        mentions: mentions::mentions(&sheet),
    })
}

/// From the first name that starts with an id or a number. Standards and runbooks are numbered only to sort them.
fn identity(kind: RecordKind, names: [&str; 3]) -> Option<(String, Number)> {
    names.into_iter().find_map(|name| {
        let (series, digits) = match numbers_in(name).next().filter(|it| it.range.start == 0) {
            Some(id) => (id.series, id.digits),
            None if kind <= RecordKind::Rfc => (kind.name(), leading_digits(name)?),
            None => return None,
        };
        let number = Number {
            series: series.to_ascii_uppercase(),
            value: digits.parse().ok()?,
        };
        let series = if series.contains('-') {
            series
        } else {
            &number.series
        };
        Some((format!("{series}-{digits}"), number))
    })
}

/// `12. Title` and `ADR-012: Title` give `Title`.
fn without_id(title: &str) -> &str {
    let id = numbers_in(title)
        .next()
        .filter(|it| title[..it.range.start].trim_matches('[').is_empty());
    let digits = leading_digits(title)
        .filter(|it| it.starts_with('0') || !title[it.len()..].starts_with(' '));
    match id.map(|it| it.range.end).or(digits.map(str::len)) {
        Some(end) => {
            title[end..].trim_start_matches(|it: char| it.is_whitespace() || ".:-–—_]".contains(it))
        }
        None => title,
    }
}

/// On one line.
fn shortened(text: &str, most_characters: usize) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    match line.char_indices().nth(most_characters) {
        Some((end, _)) => format!(
            "{}…",
            line[..end].rsplit_once(' ').map_or(&line[..end], |it| it.0)
        ),
        None => line,
    }
}
