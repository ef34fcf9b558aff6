//! Columns, which facts do not keep, found again in the text.

use std::ops::Range;

use callweave_facts::{FileId, without_arity};
use callweave_index::{Graph, Symbol};
use rustc_hash::FxHashSet;

/// What a tool's columns count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    pub fn column(self, line: &str, byte: usize) -> usize {
        line[..byte].chars().map(|it| self.width(it)).sum()
    }

    /// `None` past the line's end, or within a character.
    pub fn byte(self, line: &str, column: usize) -> Option<usize> {
        if self == Self::Utf8 || line.is_ascii() {
            return line.is_char_boundary(column).then_some(column);
        }
        let mut left = column;
        for (byte, character) in line.char_indices() {
            if left == 0 {
                return Some(byte);
            }
            left = left.checked_sub(self.width(character))?;
        }
        (left == 0).then_some(line.len())
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(crate) fn splits_word(line: &str, byte: usize) -> bool {
    line[..byte].ends_with(is_in_word) && line[byte..].starts_with(is_in_word)
}

/// The bytes at which a line has a name as a whole word.
pub(crate) fn spellings(line: &str, name: &str) -> Vec<usize> {
    let starts = line.match_indices(name).map(|it| it.0);
    starts
        .filter(|&it| {
            !name.is_empty() && !splits_word(line, it) && !splits_word(line, it + name.len())
        })
        .collect()
}

/// Keeps the spellings that an opening bracket follows, if there are enough of those to be all the calls.
pub(crate) fn narrow_to_calls(starts: &mut Vec<usize>, line: &str, name: &str, calls: usize) {
    let opens = |start: &usize| line[start + name.len()..].trim_start().starts_with('(');
    if starts.iter().copied().filter(opens).count() >= calls {
        starts.retain(opens);
    }
}

/// The bytes of a symbol's name within its line.
pub(crate) fn name_range(symbol: Symbol<'_>) -> Option<Range<usize>> {
    let (text, definition) = (symbol.graph.text(symbol.file)?, symbol.definition());
    let (line, name) = (text.line(definition.line), without_arity(symbol.name()));
    let mut starts = spellings(line, name);
    let offset = line
        .as_ptr()
        .addr()
        .checked_sub(text.as_str().as_ptr().addr())?;
    let header = definition.header.range();
    if starts.iter().any(|it| header.contains(&(offset + it))) {
        starts.retain(|it| header.contains(&(offset + it)));
    }
    if definition.kind.is_function() {
        // A receiver's or a result's type may be spelled like the function.
        narrow_to_calls(&mut starts, line, name, 1);
    }
    starts.first().map(|&it| it..it + name.len())
}

/// The line and the byte at which each of a file's symbols has its name.
pub(crate) fn defined_names(graph: &Graph, file: FileId) -> FxHashSet<(u32, usize)> {
    let place = |it: Symbol<'_>| Some((it.definition().line, name_range(it)?.start));
    graph.symbols(file).filter_map(place).collect()
}

/// Other tools end lines at these too, and so number them differently.
pub(crate) fn has_other_line_ends(text: &str) -> bool {
    text.lines()
        .any(|it| it.contains(['\r', '\u{2028}', '\u{2029}']))
}

/// Those whose names stand on a line.
pub(crate) fn symbols_on(
    graph: &Graph,
    file: FileId,
    line: u32,
) -> impl Iterator<Item = Symbol<'_>> {
    let all = graph.facts(file).into_iter().flat_map(|it| it.symbols());
    all.filter(move |it| it.1.line == line)
        .filter_map(move |it| graph.symbol_in(file, it.0))
}
