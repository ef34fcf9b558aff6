//! Fitting an answer's text to a budget.
//!
//! A page has *room*: how many items the most important list may show. Lesser lists take a fraction of
//! it, so they shrink first. The answer is written with the most room at which it fits.

use std::borrow::Cow;
use std::fmt::Display;

use super::{Answer, Audience, most_that_fits};

const CHARACTERS_TO_AN_ITEM: usize = 80;

pub(crate) struct Page {
    text: String,
    room: usize,
    is_cut: bool,
    audience: Audience,
}

pub(super) fn fit(answer: &impl Answer, bytes: Option<usize>, audience: Audience) -> String {
    let notice = match audience {
        Audience::Shell => "(cut to fit: raise --max-tokens, or 0 for all)\n",
        Audience::Tool => "(cut to fit: raise max_tokens, or 0 for all)\n",
        Audience::Bystander => "",
    };
    let write = |room| {
        let mut page = Page {
            text: String::new(),
            room,
            is_cut: false,
            audience,
        };
        answer.write(&mut page);
        page.text + if page.is_cut { notice } else { "" }
    };
    let whole = write(usize::MAX);
    let Some(bytes) = bytes.filter(|&bytes| whole.len() > bytes) else {
        return whole;
    };
    let mut text = most_that_fits(bytes, write);
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes.saturating_sub(notice.len())));
        text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
        text.push_str(notice);
    }
    text
}

impl Page {
    /// Control characters from a file's text or name would drive the terminal, or forge a line.
    pub fn line(&mut self, line: impl Display) {
        let is_control = |it: char| it.is_control() && it != '\t';
        let line = line.to_string();
        let line = line.trim_end();
        match line.contains(is_control) {
            true => self.text.push_str(&line.replace(is_control, "\u{fffd}")),
            false => self.text.push_str(line),
        }
        self.text.push('\n');
    }

    /// Adds lines that are already in their final form.
    pub fn data(&mut self, lines: &str) {
        self.text.push_str(lines);
    }

    /// A blank line, unless the page is empty or ends with one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// How many of `wanted` items to show, in a list that gets one part in `divisor` of the room.
    pub fn allow(&mut self, wanted: usize, divisor: usize) -> usize {
        let allowed = wanted.min(self.room.div_ceil(divisor));
        self.is_cut |= allowed < wanted;
        allowed
    }

    /// How long a text that could be of any length may be.
    pub fn characters(&self) -> usize {
        self.room
            .saturating_add(1)
            .saturating_mul(CHARACTERS_TO_AN_ITEM)
    }

    /// A line for each item that there is room for, and a count of the rest.
    pub fn list<T>(&mut self, items: &[T], divisor: usize, line: impl Fn(&T) -> String) {
        let shown = self.allow(items.len(), divisor);
        items[..shown].iter().for_each(|it| self.line(line(it)));
        if shown < items.len() {
            self.line(format_args!("  +{} more", items.len() - shown));
        }
    }

    /// The items on one line after a label; nothing if there are none.
    pub fn row(&mut self, label: &str, items: &[impl Display], divisor: usize) {
        self.row_of_at_most(usize::MAX, label, items, divisor);
    }

    /// The same, for a list that is only a pointer to another question.
    pub fn row_of_at_most(
        &mut self,
        most: usize,
        label: &str,
        items: &[impl Display],
        divisor: usize,
    ) {
        if items.is_empty() {
            return;
        }
        let shown = self.allow(items.len().min(most), divisor);
        let mut parts: Vec<String> = items[..shown].iter().map(ToString::to_string).collect();
        if shown < items.len() {
            parts.push(format!("+{} more", items.len() - shown));
        }
        self.line(format_args!("{label}: {}", parts.join(", ")));
    }

    /// How the reader asks another question.
    pub fn command(&self, name: &str, argument: &str) -> String {
        match self.audience {
            Audience::Shell | Audience::Bystander if argument.starts_with('-') => {
                format!("callweave {name} -- {}", shell_word(argument))
            }
            Audience::Shell | Audience::Bystander => {
                format!("callweave {name} {}", shell_word(argument))
            }
            Audience::Tool => format!("{name} {argument}"),
        }
    }

    /// The same, for a question that is asked through an option.
    pub fn command_with(&self, name: &str, option: &str, value: &str) -> String {
        match self.audience {
            Audience::Shell | Audience::Bystander => {
                let joint = if value.starts_with('-') { '=' } else { ' ' };
                format!("callweave {name} --{option}{joint}{}", shell_word(value))
            }
            Audience::Tool => format!("{name} {option}={value}"),
        }
    }
}

/// Quoted so that a POSIX shell reads it as one word, and runs nothing in it.
pub(crate) fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |it: char| {
        it.is_alphanumeric() || "_-./:@+,".contains(it) || (it == '=' && text.starts_with('-'))
    };
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''")).into()
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// With one space for each run of white space.
pub(crate) fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn clipped(text: &str, most_characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde::Serialize;

    use super::*;

    #[derive(Serialize)]
    struct Numbers(Vec<u32>);

    impl Answer for Numbers {
        fn write(&self, page: &mut Page) {
            page.line("numbers");
            page.list(&self.0, 1, |it| format!("  {it}"));
            page.row("again", &self.0, 10);
        }
    }

    #[test]
    fn text_fits_and_says_what_is_missing() {
        let numbers = Numbers((0..500).collect());
        for bytes in [60, 100, 1_000, 3_000] {
            let text = fit(&numbers, Some(bytes), Audience::Shell);
            assert!(text.len() <= bytes, "{text}");
            assert!(text.len() + 20 > bytes, "room was left unused: {text}");
            assert!(text.ends_with("or 0 for all)\n"));
        }
        assert!(fit(&numbers, None, Audience::Shell).ends_with("498, 499\n"));
    }

    #[test]
    fn a_printed_argument_stays_text() {
        assert_eq!(shell_word("src/a.py:Model.save"), "src/a.py:Model.save");
        assert_eq!(shell_word("it's $(x)"), r"'it'\''s $(x)'");
    }
}
