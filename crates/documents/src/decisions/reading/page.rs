//! Markdown as headings and passages of plain text.

use std::ops::Range;

use callweave_facts::Lines;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_HEADING_ATTRIBUTES);

/// A paragraph, an item, a heading or a row, with the line breaks of its source.
#[derive(Clone, Default)]
pub(super) struct Passage {
    pub line: u32,
    pub text: String,
    pub links: Vec<(Range<usize>, String)>,
    pub spans: Vec<Range<usize>>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shape {
    #[default]
    Paragraph,
    Item,
    Heading(usize),
    /// With a tab after each cell.
    Row,
}

impl Passage {
    pub fn plain(line: u32, text: String) -> Self {
        Self {
            line,
            text,
            ..Self::default()
        }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.line + self.text[..offset].matches('\n').count() as u32
    }

    /// Without the space around it.
    pub fn part(&self, range: Range<usize>) -> Self {
        let text = self.text[range.clone()].trim();
        let start = range.end - self.text[range].trim_start().len();
        let moved = |it: &Range<usize>| {
            let (from, to) = (it.start.max(start), it.end.min(start + text.len()));
            (from < to).then(|| from - start..to - start)
        };
        let links = self.links.iter();
        Self {
            line: self.line_at(start),
            text: text.to_owned(),
            links: links
                .filter_map(|it| Some((moved(&it.0)?, it.1.clone())))
                .collect(),
            spans: self.spans.iter().filter_map(moved).collect(),
            shape: self.shape,
        }
    }

    /// The ranges between the characters that `is_cut`.
    pub fn pieces(&self, is_cut: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.text.split_inclusive(is_cut).map(move |piece| {
            start += piece.len();
            start - piece.len()..start - piece.len() + piece.trim_end_matches(is_cut).len()
        })
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.shape, Shape::Heading(_))
    }
}

/// The passages from byte `start` on. Blocks of code, comments and what is struck out are left out.
pub(super) fn passages(text: &str, start: usize, lines: &Lines) -> Vec<Passage> {
    let (mut all, mut open) = (Vec::new(), Passage::default());
    let (mut link, mut is_hidden, mut items) = (None, false, 0_usize);
    for (event, bytes) in Parser::new_ext(&text[start..], EXTENSIONS).into_offset_iter() {
        if open.text.is_empty() {
            open.line = lines.line_of((start + bytes.start) as u32);
        }
        let mut begin = |shape| {
            let ended = std::mem::replace(
                &mut open,
                Passage {
                    shape,
                    ..Passage::default()
                },
            );
            all.extend(Some(ended).filter(|it| !it.text.trim().is_empty()));
        };
        let usual = if items > 0 {
            Shape::Item
        } else {
            Shape::Paragraph
        };
        match event {
            Event::Start(Tag::Heading { level, .. }) => begin(Shape::Heading(level as usize)),
            Event::Start(Tag::TableHead | Tag::TableRow) => begin(Shape::Row),
            Event::Start(Tag::Paragraph) => begin(usual),
            Event::Start(Tag::Item) => {
                items += 1;
                begin(Shape::Item);
            }
            Event::End(TagEnd::Item) => items = items.saturating_sub(1),
            Event::End(TagEnd::Heading(_) | TagEnd::Table) => begin(usual),
            Event::End(TagEnd::TableCell) => open.text.push('\t'),
            Event::Start(Tag::CodeBlock(_) | Tag::Strikethrough) => is_hidden = true,
            Event::End(TagEnd::CodeBlock | TagEnd::Strikethrough) => is_hidden = false,
            Event::SoftBreak | Event::HardBreak => open.text.push('\n'),
            _ if is_hidden => {}
            Event::Start(Tag::Link { dest_url, .. }) => link = Some((open.text.len(), dest_url)),
            Event::End(TagEnd::Link) => {
                let ended = link
                    .take()
                    .map(|(from, url)| (from..open.text.len(), url.to_string()));
                open.links.extend(ended);
            }
            Event::Text(text) => open.text.push_str(&text),
            Event::Code(code) => {
                open.spans
                    .push(open.text.len()..open.text.len() + code.len());
                open.text.push_str(&code);
            }
            Event::InlineHtml(html) if html.starts_with("<br") => open.text.push(' '),
            _ => {}
        }
    }
    all.extend(Some(open).filter(|it| !it.text.trim().is_empty()));
    all
}

/// The words of a text in lower case, with a space between them. `superseded_by` and `supersededBy` give two.
pub(super) fn label_of(text: &str) -> String {
    let mut label = String::new();
    for word in text.split(|it: char| !it.is_alphabetic()) {
        for part in callweave_index::words::parts(word) {
            if !label.is_empty() {
                label.push(' ');
            }
            label.push_str(&part.to_lowercase());
        }
    }
    label
}

/// The runs of letters, in lower case.
pub(super) fn words_of(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphabetic());
    words.filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// The ranges of a text's sentences, each with its full stop.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    /// A full stop after these ends no sentence.
    const SHORTENED: [&str; 6] = ["e.g", "i.e", "vs", "cf", "etc", " no"];
    let stops = text
        .match_indices(['.', '!', '?', '。'])
        .filter(move |&(at, sign)| {
            let (before, after) = (&text[..at], &text[at + sign.len()..]);
            // As in the link text `9. Help scripts`.
            let number = before.rsplit([' ', '\n']).next().unwrap_or_default();
            let is_ordinal = number.parse::<u8>().is_ok()
                && !number.starts_with('0')
                && !before[..at - number.len()].ends_with("ADR ");
            sign == "。"
                || after.starts_with(char::is_whitespace)
                    && !is_ordinal
                    && !SHORTENED.iter().any(|it| before.ends_with(it))
        });
    let mut start = 0;
    let ends = stops.map(|(at, sign)| at + sign.len()).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end)..end)
}
