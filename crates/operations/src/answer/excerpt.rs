//! Numbered source that folds to its most telling lines.

use std::ops::RangeInclusive;

use callweave_documents::Document;
use callweave_index::{Symbol, Text};
use serde::Serialize;

use super::{Page, clipped};

/// Longer lines are data, not code.
const MOST_LINE_CHARACTERS: usize = 240;

#[derive(Default, Serialize)]
pub(crate) struct Excerpt {
    /// The number of the first of `lines`.
    first_line: u32,
    lines: Vec<String>,
    /// Indexes into `lines`, in the order in which they earn a place.
    #[serde(skip)]
    order: Vec<usize>,
    /// How many of those were asked for.
    #[serde(skip)]
    telling: usize,
}

impl Excerpt {
    /// `telling` lines come first, then the rest from the top.
    pub fn new(
        text: &Text,
        range: RangeInclusive<u32>,
        telling: impl IntoIterator<Item = u32>,
    ) -> Self {
        let first_line = *range.start();
        let lines: Vec<String> = range.clone().map(|it| text.line(it).to_owned()).collect();
        let mut placed = vec![false; lines.len()];
        let mut place = |line: u32| {
            let index = range
                .contains(&line)
                .then(|| (line - first_line) as usize)?;
            (!std::mem::replace(&mut placed[index], true)).then_some(index)
        };
        let mut order: Vec<usize> = telling.into_iter().filter_map(&mut place).collect();
        let telling = order.len();
        order.extend(range.clone().filter_map(place));
        Self {
            first_line,
            lines,
            order,
            telling,
        }
    }

    /// Keeps the other lines folded, however much room there is.
    pub fn telling_only(mut self) -> Self {
        self.order.truncate(self.telling);
        self
    }

    /// A symbol's source, its signature first.
    pub fn of(symbol: Symbol<'_>, telling: impl IntoIterator<Item = u32>) -> Self {
        let definition = symbol.definition();
        let Some(text) = symbol.graph.text(symbol.file) else {
            return Self::default();
        };
        let header_end = text.line_of(definition.header.end.saturating_sub(1));
        let header = definition.line..=header_end.max(definition.line);
        let range = definition.first_line..=definition.last_line;
        Self::new(text, range, header.chain(telling))
    }

    /// Without the values that a document gives to variables and secrets.
    pub fn redacted(mut self, document: Option<&Document>) -> Self {
        if let Some(document) = document {
            document.redact(self.first_line, &mut self.lines);
        }
        self
    }

    /// The most lines that it would write.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Writes about `most` lines, less their shared indentation.
    pub fn write(&self, page: &mut Page, most: usize) {
        let mut shown = vec![false; self.lines.len()];
        self.order
            .iter()
            .take(most)
            .for_each(|&it| shown[it] = true);
        // A mark for one missing line saves nothing.
        for index in 1..shown.len() {
            shown[index] |= shown[index - 1] && shown.get(index + 1) != Some(&false);
        }
        let indentation = |line: &String| line.len() - line.trim_start_matches([' ', '\t']).len();
        let written = self.lines.iter().filter(|line| !line.trim().is_empty());
        let margin = written.map(indentation).min().unwrap_or(0);
        let width = (self.first_line as usize + self.lines.len())
            .to_string()
            .len();
        let numbered: Vec<_> = (self.first_line..).zip(&self.lines).zip(shown).collect();
        let mut runs = numbered.chunk_by(|a, b| a.1 == b.1).peekable();
        while let Some(run) = runs.next() {
            if !run[0].1 {
                continue;
            }
            // In an outline, where lines stand alone, the mark takes no line of its own.
            let is_folded = runs.peek().is_some();
            let mark = if is_folded && run.len() == 1 {
                " …"
            } else {
                ""
            };
            for ((number, line), _) in run {
                let line = clipped(line.get(margin..).unwrap_or_default(), MOST_LINE_CHARACTERS);
                page.line(format_args!("{number:>width$}  {line}{mark}"));
            }
            if is_folded && run.len() > 1 {
                page.line(format_args!("{:>width$}", "…"));
            }
        }
    }
}
