//! What a record says that it supersedes, or is superseded by.

use std::ops::Range;

use super::fields::{Field, Sheet};
use super::page::{Passage, sentences, words_of};
use super::status::PARTLY;
use crate::decisions::candidates::{is_markdown, is_numbered};
use crate::decisions::numbers::{Number, date_at, is_among, leading_digits, numbers_in};
use crate::decisions::record::{Claim, Pointer};

const ACTIVE: &str = "supersedes supercedes replaces obsoletes overrides";
const PASSIVE: &str = "superseded superceded replaced obsoleted overridden";
/// The words that may stand before the verb when the record speaks of itself.
const SUBJECTS: &str = "this adr rfc record decision document standard runbook proposal it is was has been now and fully also note status short in accepted deprecated updates warning important on";
/// Outside its header, a record must name itself: a bare `Replaces` may be said of anything.
const SELVES: &str = "adr rfc record decision document standard runbook proposal";
/// Between the verb and what it points at, or between two of those.
const JOINTS: &str = "by with the and adr rfc decision record in on see";
/// After what it points at, these narrow the claim.
const NARROWING: &str =
    "s parts section sections clause portion only respect regarding for where insofar except";
/// The sections in which MADR and its kin keep links to other records.
const LINK_SECTIONS: [&str; 7] = [
    "links",
    "more information",
    "related",
    "related decisions",
    "related adrs",
    "references",
    "see also",
];

/// `series` is that of a bare number.
pub(super) fn claims(sheet: &Sheet, series: &str) -> Vec<Claim> {
    let mut claims = Vec::new();
    for field in &sheet.fields {
        if let Some((is_superseded, is_partial)) = verb_of(field) {
            let mut found = objects(&field.value, is_superseded, is_partial, series);
            if found.is_empty() && field.is_front_matter {
                found.extend(named(&field.value, is_superseded, is_partial));
            }
            claims.extend(found);
        } else if field.label == "status" {
            in_prose(&field.value, true, series, &mut claims);
        }
    }
    for section in &sheet.sections {
        let is_header = section.is_header() || LINK_SECTIONS.contains(&section.label());
        for passage in &section.passages {
            if is_header || passage.text.contains("uperse") || passage.text.contains("uperce") {
                in_prose(passage, is_header, series, &mut claims);
            }
        }
    }
    claims
}

/// Whether a field's label is passive, and whether it is partial.
fn verb_of(field: &Field) -> Option<(bool, bool)> {
    let (partly, words): (Vec<&str>, Vec<&str>) = field
        .label
        .split(' ')
        .partition(|it| is_among(it, PARTLY) || *it == "in");
    match words[..] {
        [verb] if is_among(verb, ACTIVE) => Some((false, !partly.is_empty())),
        [verb, "by"] if is_among(verb, PASSIVE) => Some((true, !partly.is_empty())),
        _ => None,
    }
}

/// In front matter, a file's name needs no ending.
fn named(value: &Passage, is_superseded: bool, is_partial: bool) -> Option<Claim> {
    let name = value.text.trim_matches(['[', ']']);
    let is_name = name.contains(char::is_alphabetic)
        && !name.contains(' ')
        && !is_among(&name.to_lowercase(), "none n/a na nil tbd false no");
    is_name.then(|| Claim {
        line: value.line,
        is_superseded,
        is_partial,
        other: Some(Pointer {
            written: name.to_owned(),
            address: Some(name.to_owned()),
            number: None,
        }),
    })
}

fn in_prose(passage: &Passage, is_header: bool, series: &str, claims: &mut Vec<Claim>) {
    let text = &passage.text;
    for sentence in sentences(text) {
        let words = callweave_index::words::identifiers(&text[sentence.clone()]);
        for (at, word) in words.map(|it| (sentence.start + it.0, it.1)) {
            let verb = word.to_lowercase();
            let is_superseded = is_among(&verb, PASSIVE);
            if !is_superseded && !is_among(&verb, ACTIVE) {
                continue;
            }
            let mut subject = &text[sentence.start..at];
            // In a header, each line stands alone.
            if is_header && (word.starts_with(char::is_uppercase) || subject.contains("Status")) {
                subject = subject.rsplit('\n').next().unwrap_or_default();
            }
            let is_partial = words_of(subject).any(|it| is_among(&it, PARTLY));
            let is_itself = words_of(subject)
                .all(|it| is_among(&it, SUBJECTS) || is_among(&it, PARTLY))
                && (words_of(subject).any(|it| it == "this")
                    || numbers_in(subject).next().is_none())
                && (is_header
                    || words_of(subject).any(|it| it == "this")
                        && words_of(subject).any(|it| is_among(&it, SELVES)));
            if !is_itself {
                continue;
            }
            let rest = passage.part(at + word.len()..sentence.end);
            let found = objects(&rest, is_superseded, is_partial, series);
            // An empty `Superseded by:` is a template's, and says nothing.
            if found.is_empty()
                && is_superseded
                && words_of(subject).any(|it| is_among(&it, SELVES))
            {
                let is_partial = is_partial || words_of(&rest.text).any(|it| is_among(&it, PARTLY));
                claims.push(Claim {
                    line: rest.line,
                    is_superseded,
                    is_partial,
                    other: None,
                });
            }
            claims.extend(found);
        }
    }
}

/// The records that a text opens with. Other words before the first make the claim one about a part of it.
fn objects(text: &Passage, is_superseded: bool, mut is_partial: bool, series: &str) -> Vec<Claim> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (range, pointer) in pointers(text, series) {
        let gap = &text.text[end..range.start];
        let is_joined = match found.is_empty() {
            true => words_of(gap).all(|it| is_among(&it, JOINTS)),
            false => words_of(&without_asides(gap)).all(|it| is_among(&it, JOINTS)),
        };
        let is_denied = words_of(gap)
            .next()
            .is_some_and(|it| is_among(&it, "none nothing n no"));
        if !is_joined && (!found.is_empty() || gap.contains(['\n', ';']) || is_denied) {
            break;
        }
        is_partial |=
            !is_joined && (!is_superseded || words_of(gap).any(|it| is_among(&it, PARTLY)));
        found.push((text.line_at(range.start), pointer));
        end = range.end;
    }
    let rest = text.text[end..].lines().next().unwrap_or_default();
    let is_narrowed = rest.contains('§')
        || words_of(rest).any(|it| is_among(&it, PARTLY))
        || !rest.starts_with(':')
            && words_of(rest)
                .next()
                .is_some_and(|it| is_among(&it, NARROWING));
    let claims = found.into_iter().map(|(line, pointer)| Claim {
        line,
        is_superseded,
        is_partial: is_partial || is_narrowed,
        other: Some(pointer),
    });
    claims.collect()
}

fn without_asides(text: &str) -> String {
    let pieces = text
        .split(')')
        .map(|it| it.split('(').next().unwrap_or_default());
    pieces.collect()
}

/// In order, none within another.
fn pointers(passage: &Passage, series: &str) -> Vec<(Range<usize>, Pointer)> {
    let text = &passage.text;
    let pointer = |range: Range<usize>, address: Option<&str>, number| {
        let written = text[range.clone()].replace('\n', " ");
        (
            range,
            Pointer {
                written,
                address: address.map(str::to_owned),
                number,
            },
        )
    };
    let number_in = |text: &str| numbers_in(text).next().map(|it| it.number());
    let links = passage.links.iter();
    let mut found: Vec<_> = links
        .map(|(range, url)| pointer(range.clone(), Some(url), number_in(&text[range.clone()])))
        .collect();
    let is_list = !text.contains(char::is_alphabetic);
    for range in passage.pieces(|it| it.is_whitespace() || ",;()[]".contains(it)) {
        let word = text[range.clone()].trim_end_matches('.');
        let digits = leading_digits(word.trim_start_matches('#'));
        if is_markdown(word) || word.contains("://") {
            found.push(pointer(range, Some(word), None));
        } else if let Some(digits) = digits.filter(|it| {
            is_list || it.starts_with('0') || range.start <= " by ".len() && !word.starts_with('#')
        }) {
            let number = digits.parse().ok().map(|value| Number {
                series: series.to_owned(),
                value,
            });
            found.push(pointer(range, None, number));
        } else if is_numbered(word) && date_at(word).is_some() && word.contains(char::is_alphabetic)
        {
            found.push(pointer(range, Some(word), None));
        }
    }
    found.extend(numbers_in(text).map(|it| pointer(it.range.clone(), None, Some(it.number()))));
    found.sort_by_key(|it| it.0.start);
    let mut end = 0;
    found.retain(|it| {
        let is_apart = it.0.start >= end;
        end = end.max(it.0.end);
        is_apart
    });
    found
}
