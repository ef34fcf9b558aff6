//! What was decided, in a sentence.

use super::fields::{Sheet, labelled};
use super::page::{Passage, Shape, sentences};
use super::{DECISIONS, shortened};

/// About two lines of a terminal.
const MOST_CHARACTERS: usize = 200;
const SUMMARIES: [&str; 9] = [
    "summary", "tl dr", "abstract", "what", "proposal", "rule", "meaning", "purpose", "overview",
];
/// Anything shorter is a label or a `Yes.`
const LEAST_WORDS: usize = 3;

pub(super) fn gist(sheet: &Sheet) -> String {
    let under = |label: &&str| {
        let sections = sheet
            .sections
            .iter()
            .filter(|it| it.trail.iter().any(|it| it == label));
        opening(sections.flat_map(|it| &it.passages))
    };
    let field = |labels: &[&str]| opening(sheet.values(labels).into_iter());
    let anywhere = || {
        let sections = sheet
            .sections
            .iter()
            .filter(|it| it.trail.is_empty() || !it.is_header() && it.label() != "changelog");
        let passages = sections.flat_map(|it| &it.passages);
        opening(passages.filter(|it| it.shape == Shape::Paragraph && labelled(it).is_none()))
    };
    let found = field(&["decision", "summary"])
        .or_else(|| DECISIONS.iter().chain(&SUMMARIES).find_map(under))
        .or_else(|| field(&["description"]))
        .or_else(anywhere);
    shortened(&found.unwrap_or_default(), MOST_CHARACTERS)
}

/// The first sentence, with the list that it leads into.
fn opening<'p>(passages: impl Iterator<Item = &'p Passage>) -> Option<String> {
    let first_sentence =
        |it: &'p Passage| it.text[sentences(&it.text).next().unwrap_or_default()].trim();
    let mut passages = passages.filter(|it| it.shape != Shape::Row && !it.is_heading());
    let is_telling =
        |it: &&str| it.split_whitespace().count() >= LEAST_WORDS || it.ends_with([':', '.', '。']);
    let first = passages.by_ref().map(first_sentence).find(is_telling)?;
    if !first.ends_with(':') && !first.ends_with("because") {
        return Some(first.to_owned());
    }
    let items = passages.take_while(|it| it.shape == Shape::Item);
    let items =
        Vec::from_iter(items.map(|it| first_sentence(it).trim_end_matches(['.', ';', ','])));
    Some(format!("{first} {}", items.join("; ")))
}
