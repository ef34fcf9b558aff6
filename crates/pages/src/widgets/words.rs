//! Numbers, sentences and badges.

use callweave_operations::views::Evidence;
use maud::{Markup, html};

use crate::shapes::Level;

/// `12,345`.
pub(crate) fn number(value: impl ToString) -> String {
    let mut text = value.to_string();
    let digits = text.trim_start_matches('-').len();
    let end = text.len();
    (3..digits)
        .step_by(3)
        .for_each(|it| text.insert(end - it, ','));
    text
}

/// `1 file`, `2 files`, `2 copies`.
pub(crate) fn count(how_many: usize, noun: &str) -> String {
    match (
        how_many,
        noun.strip_suffix('y')
            .filter(|it| !it.ends_with(['a', 'e'])),
    ) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", number(how_many)),
        _ => format!("{} {noun}s", number(how_many)),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

/// A word of an answer's JSON, for people.
pub(crate) fn spoken(word: &str) -> String {
    word.replace(['_', '-'], " ")
}

/// What stands between backticks is code.
pub(crate) fn prose(text: &str) -> Markup {
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! { @for (place, part) in text.split('`').enumerate() { @if place % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// The date of a time.
pub(crate) fn day(time: &str) -> &str {
    time.split(['T', ' ']).next().unwrap_or(time)
}

/// Each has a sign of its own, so that colour is never needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) enum Tone {
    Good,
    Plain,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Plain => "plain",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }

    pub fn of(level: Level) -> Self {
        match level {
            Level::Low => Self::Plain,
            Level::Medium => Self::Warn,
            Level::High | Level::Critical => Self::Bad,
        }
    }
}

pub(crate) fn badge(tone: Tone, text: &str) -> Markup {
    html! { span class={ "badge " (tone.class()) } { (text) } }
}

pub(crate) fn level(level: Level) -> Markup {
    badge(Tone::of(level), level.name())
}

pub(crate) fn tag(text: &str) -> Markup {
    html! { span.tag { (spoken(text)) } }
}

/// What is proven carries no mark.
pub(crate) fn doubt(evidence: Evidence) -> Markup {
    html! { @if evidence != Evidence::Exact { " " span class={ "tag " (evidence.name()) } { (evidence.name()) } } }
}

/// `2 high, 5 medium`.
pub(crate) fn tally(levels: impl Iterator<Item = Level> + Clone) -> String {
    let all = [Level::Critical, Level::High, Level::Medium, Level::Low];
    let counts = all.map(|level| (levels.clone().filter(|&it| it == level).count(), level));
    Vec::from_iter(
        counts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|it| format!("{} {}", number(it.0), it.1.name())),
    )
    .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_plurals() {
        assert_eq!(
            [0, 999, 1_000, -123_456, 1_234_567].map(number),
            ["0", "999", "1,000", "-123,456", "1,234,567"]
        );
        assert_eq!(
            [count(1, "copy"), count(2, "copy"), count(30, "day")],
            ["1 copy", "2 copies", "30 days"]
        );
    }

    #[test]
    fn prose_marks_code_and_escapes_it() {
        assert_eq!(prose("use `<b>` here").0, "use <code>&lt;b&gt;</code> here");
        assert_eq!(prose("one ` alone").0, "one ` alone");
    }
}
