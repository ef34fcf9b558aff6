use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Byte offsets into a file's [decoded](crate::decode) text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// The spanned text; empty if the text has changed so that the span no longer fits it.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

/// Where a text's lines start. Lines count from 1 and end at `\n`, as git and ripgrep count them.
#[derive(Clone, Debug)]
pub struct Lines {
    starts: Vec<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self {
            starts: std::iter::once(0).chain(after_breaks).collect(),
        }
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The text of a line without its ending; empty past the last line.
    pub fn text<'t>(&self, text: &'t str, line: u32) -> &'t str {
        let start_of = |line: u32| self.starts.get(line.checked_sub(1)? as usize).copied();
        let Some(start) = start_of(line) else {
            return "";
        };
        let end = start_of(line + 1).unwrap_or(text.len() as u32);
        Span::new(start, end)
            .of(text)
            .trim_end_matches(['\n', '\r'])
    }
}
