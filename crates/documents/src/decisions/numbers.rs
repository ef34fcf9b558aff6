//! The numbers by which records are cited: `ADR-0012`, `adr013`, `RFC 7`, `ARCH-001`.

use std::ops::Range;

/// Longer runs are dates.
const MOST_DIGITS: usize = 5;
/// The Internet's RFCs that code still cites start with UDP, which is 768.
const LEAST_INTERNET_RFC: u32 = 700;
/// `ODH-ADR-Operator` is about the longest in use.
const MOST_SERIES_BYTES: usize = 32;
/// Before a number, these say that it is another project's, or no citation.
const DISOWNING: &str = "upstream external their like example e.g eg";
/// These are capitalised with no project meant.
const CUES: &str = "see per todo fixme note ref refs cf implements the and in by";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Number {
    /// In upper case.
    pub series: String,
    pub value: u32,
}

pub(super) struct Written<'t> {
    pub range: Range<usize>,
    pub series: &'t str,
    pub digits: &'t str,
}

impl Written<'_> {
    pub fn number(&self) -> Number {
        Number {
            series: self.series.to_ascii_uppercase(),
            value: self.digits.parse().unwrap_or_default(),
        }
    }

    /// Whether the words around it in `text` give it to someone else, as in `the Cosmos ADR-036`.
    pub fn is_foreign(&self, text: &str) -> bool {
        let before = &text[..self.range.start];
        let mut words = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .split_whitespace();
        let last = words.next_back().unwrap_or_default();
        let is_mid_sentence = words
            .next_back()
            .is_some_and(|it| it.ends_with(char::is_alphabetic));
        let bare = last
            .trim_matches(|it: char| !it.is_alphanumeric())
            .to_lowercase();
        let is_name = last.ends_with(char::is_alphabetic)
            && last.starts_with(char::is_alphabetic)
            && (last.contains(['-', '/', '\'', '’'])
                || is_mid_sentence && last.starts_with(char::is_uppercase));
        let after = &text[self.range.end..];
        last.contains("://") && before.ends_with(last)
            || is_among(&bare, DISOWNING)
            || is_name && !is_among(&bare, CUES)
            || after.starts_with(" of ")
    }

    /// Whether it can only be a project's own: `RFC 7231` is the Internet's.
    pub fn may_be_local(&self) -> bool {
        !self.series.eq_ignore_ascii_case("rfc") || self.number().value < LEAST_INTERNET_RFC
    }
}

/// Whether a word is in a list of words with spaces between them.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// `ADR` and `RFC` are written in any way; another series only with a capital and a hyphen.
pub(super) fn numbers_in(text: &str) -> impl Iterator<Item = Written<'_>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
            at = start
                + bytes[start..]
                    .iter()
                    .take_while(|it| it.is_ascii_digit())
                    .count();
            if let Some(found) = ending_in(text, start..at) {
                return Some(found);
            }
        }
    })
}

fn ending_in(text: &str, digits: Range<usize>) -> Option<Written<'_>> {
    let (before, after) = (&text[..digits.start], &text[digits.end..]);
    let is_decimal = after
        .strip_prefix('.')
        .is_some_and(|it| it.starts_with(char::is_numeric));
    if digits.len() > MOST_DIGITS
        || is_decimal
        || after.starts_with(|it: char| it.is_ascii_alphabetic())
        || date_at(&text[digits.start..]).is_some()
    {
        return None;
    }
    let signs = [
        "-", " #", "#", "_", " ", "\u{a0}", "\u{2011}", "\u{2013}", "",
    ];
    let (sign, stem) = signs
        .into_iter()
        .find_map(|it| Some((it, before.strip_suffix(it)?)))?;
    let letters = stem.bytes().rev().take(MOST_SERIES_BYTES);
    let length = letters
        .take_while(|it| it.is_ascii_alphabetic() || *it == b'-')
        .count();
    let series = stem[stem.len() - length..].trim_start_matches('-');
    let start = stem.len() - series.len();
    let is_usual = ["adr", "rfc"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(series));
    let is_own = sign == "-" && series.len() > 1 && series.starts_with(char::is_uppercase);
    let is_whole = !text[..start].ends_with(|it: char| it.is_ascii_alphanumeric() || it == '_');
    (is_whole && (is_usual || is_own)).then(|| Written {
        range: start..digits.end,
        series,
        digits: &text[digits],
    })
}

/// The digits that a name starts with, unless they are a date.
pub(super) fn leading_digits(name: &str) -> Option<&str> {
    let (digits, rest) = name.split_at(name.bytes().take_while(u8::is_ascii_digit).count());
    let is_number = (1..=MOST_DIGITS).contains(&digits.len())
        && !rest.starts_with(char::is_alphabetic)
        && date_at(name).is_none();
    is_number.then_some(digits)
}

/// The date that a text starts with, year first, as `2024-03-01`.
pub(super) fn date_at(text: &str) -> Option<String> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (year, month, day) = match digits(text) {
        8 => (&text[..4], &text[4..6], &text[6..8]),
        4 => {
            let rest = text[4..].strip_prefix(['-', '/', '.'])?;
            let (month, rest) = rest.split_at(digits(rest));
            let rest = rest.strip_prefix(['-', '/', '.'])?;
            (&text[..4], month, &rest[..digits(rest)])
        }
        _ => return None,
    };
    let (month, day): (u8, u8) = (month.parse().ok()?, day.parse().ok()?);
    let is_real =
        year.starts_with(['1', '2']) && (1..=12).contains(&month) && (1..=31).contains(&day);
    is_real.then(|| format!("{year}-{month:02}-{day:02}"))
}
