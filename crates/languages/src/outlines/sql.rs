//! The statements of SQL that define something. Only their first words are read, which all dialects share.

use std::ops::Range;

use super::Outline;

const VERBS: [&str; 3] = ["create", "alter", "drop"];
const OBJECTS: [&str; 14] = [
    "table",
    "view",
    "index",
    "function",
    "procedure",
    "trigger",
    "type",
    "schema",
    "sequence",
    "extension",
    "policy",
    "domain",
    "database",
    "package",
];
/// What may stand between a kind of object and its name.
const FILLERS: [&str; 6] = ["if", "not", "exists", "concurrently", "only", "body"];
const HEAD_WORDS: usize = 12;

/// The length of the comment, quotation or dollar-quoted body that a text starts with.
fn opaque_length(rest: &str) -> Option<usize> {
    let (opening, closing) = match rest.as_bytes() {
        [b'-', b'-', ..] => (2, "\n"),
        [b'/', b'*', ..] => (2, "*/"),
        [b'\'' | b'"' | b'`', ..] => (1, &rest[..1]),
        [b'$', tag @ ..] => {
            let length = tag
                .iter()
                .position(|it| !it.is_ascii_alphabetic() && *it != b'_')
                .filter(|&it| tag[it] == b'$')?
                + 2;
            (length, &rest[..length])
        }
        _ => return None,
    };
    Some(
        rest[opening..]
            .find(closing)
            .map_or(rest.len(), |it| opening + it + closing.len()),
    )
}

/// Each from its first word to its `;`, or to a `GO` on a line of its own.
fn split(text: &str) -> Vec<Range<usize>> {
    let (mut all, mut start, mut at) = (Vec::new(), None, 0);
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        let is_go = text[..at].ends_with('\n')
            && rest
                .lines()
                .next()
                .is_some_and(|it| it.trim_end().eq_ignore_ascii_case("go"));
        let opaque = opaque_length(rest);
        let end = at
            + if is_go {
                2
            } else {
                opaque.unwrap_or(next.len_utf8())
            };
        if is_go || next == ';' {
            all.extend(start.take().map(|it| it..end));
        } else if opaque.is_none() && !next.is_whitespace() {
            start.get_or_insert(at);
        }
        at = end;
    }
    all.extend(start.map(|it| it..text.trim_end().len()));
    all
}

pub(super) fn statements(text: &str, outline: &mut Outline) {
    for bytes in split(text) {
        let words = text[bytes.clone()].split(|it: char| it.is_whitespace() || "(;".contains(it));
        let mut words = words.filter(|it| !it.is_empty()).take(HEAD_WORDS);
        let among = |all: &[&'static str], word: &str| {
            all.iter().copied().find(|it| it.eq_ignore_ascii_case(word))
        };
        if let Some(verb) = words.next().and_then(|it| among(&VERBS, it))
            && let Some(object) = words.find_map(|it| among(&OBJECTS, it))
            && let Some(name) = words.find(|it| among(&FILLERS, it).is_none())
        {
            outline.add(&format!("{verb} {object} {name}"), bytes, 0);
        }
    }
}
