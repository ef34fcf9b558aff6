//! Text on its way into the store, and out of it.

use callweave_history::Repository;
use callweave_notes::book::{Kind, Note};
use callweave_secrets::{Origin, masked};
use jiff::Timestamp;

use crate::answer::{Page, clipped};
use crate::{Failure, Project};

/// A page. What is longer is a document, and belongs in the repository.
pub(crate) const MOST_TEXT_BYTES: usize = 4_000;
pub(crate) const MOST_REASON_BYTES: usize = 2_000;
pub(crate) const MOST_NAME_BYTES: usize = 200;
/// However little room a page has, a text that is cut shorter says nothing.
const LEAST_SHOWN_CHARACTERS: usize = 240;

/// Marks that a reader cannot see, and that could carry words for a model or reorder a line. Joiners, which some
/// scripts need, are kept.
pub(crate) fn is_hidden(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character as u32, 0x200B | 0x202A..=0x202E | 0x2060..=0x2069 | 0xFEFF | 0xE0000..=0xE01EF)
}

/// Without secrets and hidden marks.
pub(crate) fn cleaned(text: &str) -> String {
    let text = text
        .replace(['\u{85}', '\u{2028}', '\u{2029}'], "\n")
        .replace(is_hidden, "");
    masked(text.trim_start_matches('\n').trim_end(), Origin::Prose).into_owned()
}

/// A fact's object may be the secret that its subject or its predicate names.
pub(crate) fn mask_object(note: &mut Note) {
    for name in note
        .subject
        .iter()
        .chain(&note.predicate)
        .filter(|_| note.kind == Kind::Fact)
    {
        let said = format!("{name}: {}", note.text);
        // A mask is as long as its value.
        note.text = masked(&said, Origin::Prose)[name.len() + 2..].to_owned();
    }
}

pub(crate) fn bounded(what: &str, text: &str, most: usize) -> Result<String, Failure> {
    let clean = (text.len() <= most).then(|| cleaned(text));
    clean
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Failure::Usage(format!("the {what} must have from 1 to {most} bytes")))
}

pub(crate) fn one_line(what: &str, text: &str, most: usize) -> Result<String, Failure> {
    Ok(Vec::from_iter(bounded(what, text, most)?.split_whitespace()).join(" "))
}

/// Models send an empty text for what they leave out.
pub(crate) fn optional_line(
    what: &str,
    text: Option<&str>,
    most: usize,
) -> Result<Option<String>, Failure> {
    text.filter(|it| !it.trim().is_empty())
        .map(|it| one_line(what, it, most))
        .transpose()
}

/// For what a model or a hook wrote, where there is no one to refuse.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let mut text = cleaned(text.trim());
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most - '…'.len_utf8()));
        text.push('…');
    }
    text
}

pub(crate) fn author(project: &Project, given: Option<&str>) -> Result<String, Failure> {
    if let Some(name) = optional_line(
        "author's name",
        given.or(project.agent.as_deref()),
        MOST_NAME_BYTES,
    )? {
        return Ok(name);
    }
    let account = || {
        ["USER", "USERNAME"]
            .into_iter()
            .find_map(|it| std::env::var(it).ok())
    };
    let name = Repository::open(&project.root)?
        .and_then(|it| it.user())
        .or_else(account);
    Ok(
        optional_line("author's name", name.as_deref(), MOST_NAME_BYTES)?
            .unwrap_or("unknown".to_owned()),
    )
}

/// On one line and within quotes, so that it cannot pass for a part of the answer.
pub(crate) fn quoted(page: &mut Page, text: &str) -> String {
    let whole = text.chars().count();
    let room = page.characters().max(LEAST_SHOWN_CHARACTERS);
    if whole > room {
        page.allow(usize::MAX, 2);
    }
    serde_json::Value::from(clipped(text, room)).to_string()
}

/// RFC 3339, in UTC.
pub(crate) fn time(milliseconds: i64) -> String {
    Timestamp::from_second(milliseconds / 1_000)
        .unwrap_or_default()
        .to_string()
}
