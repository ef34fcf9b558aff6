//! Numbered source that folds to its most telling lines.

use std::ops::RangeInclusive;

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
        let order = (telling.into_iter().chain(range.clone()))
            .filter(|line| range.contains(line))
            .map(|line| (line - first_line) as usize)
            .filter(|&index| !std::mem::replace(&mut placed[index], true));
        Self {
            first_line,
            order: order.collect(),
            lines,
        }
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

    pub fn len(&self) -> usize {
        self.lines.len()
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
        for (index, line) in self.lines.iter().enumerate() {
            if shown[index] {
                let number = self.first_line as usize + index;
                let line = clipped(line.get(margin..).unwrap_or_default(), MOST_LINE_CHARACTERS);
                page.line(format_args!("{number:>width$}  {line}"));
            } else if index > 0 && shown[index - 1] {
                page.line(format_args!("{:>width$}", "…"));
            }
        }
    }
}
