//! Cutting a file into pieces that fit a model.
//!
//! Each line belongs to the innermost symbol around it. A symbol that is too long is cut before its least
//! indented lines, which is where its statements start. Every piece opens with the symbol's name.

use callweave_facts::{FileId, FileRole, Lines, file_name};
use callweave_index::words::{identifiers, parts};
use callweave_index::{Graph, Symbol};

/// Change it whenever the same file would give other pieces.
pub(crate) const VERSION: u64 = 1;
/// A shorter variable or type says no more than its name, which words already find.
const LEAST_BYTES: usize = 40;
/// A symbol that needs more pieces is a table.
const MOST_PIECES: usize = 12;

pub(crate) struct Chunk {
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Copy)]
struct Row<'t> {
    line: u32,
    indent: usize,
    text: &'t str,
}

pub(crate) fn of_file(graph: &Graph, file: FileId, text: &str, most_bytes: usize) -> Vec<Chunk> {
    let lines = Lines::new(text);
    let symbols: Vec<Symbol<'_>> = graph.symbols(file).filter(|it| it.stands_alone()).collect();
    let mut owners = vec![None; graph.files()[file].lines as usize + 1];
    for (place, symbol) in symbols.iter().enumerate() {
        let first = lines.line_of(symbol.extent().start as u32) as usize;
        let own = owners
            .iter_mut()
            .take(symbol.definition().last_line as usize + 1)
            .skip(first);
        own.for_each(|it| *it = Some(place));
    }
    let mut rows: Vec<Vec<Row<'_>>> = vec![Vec::new(); symbols.len()];
    for (line, owner) in (0..).zip(owners) {
        if let Some(owner) = owner {
            rows[owner].extend(row(line, lines.text(text, line)));
        }
    }
    let wanted = symbols.iter().zip(&rows).filter(|(symbol, rows)| {
        symbol.role() != FileRole::Test
            && (symbol.definition().kind.is_function() || size(rows) >= LEAST_BYTES)
    });
    let mut chunks = Vec::new();
    for (&symbol, rows) in wanted {
        let title = title(symbol);
        let pieces = cut(
            rows,
            most_bytes.saturating_sub(title.len()).max(LEAST_BYTES),
        );
        chunks.extend(pieces.take(MOST_PIECES).map(|piece| Chunk {
            line: piece[0].line.max(symbol.definition().line),
            text: joined(&title, piece, most_bytes),
        }));
    }
    chunks
}

/// The start of a symbol, as a model reads it.
pub fn passage_text(symbol: Symbol<'_>, most_bytes: usize) -> String {
    let definition = symbol.definition();
    let title = format!("{} {}", title(symbol), &symbol.facts[definition.summary]);
    let source = symbol.graph.text(symbol.file);
    let lines = definition.line..=definition.last_line;
    let rows: Vec<Row<'_>> = lines.filter_map(|it| row(it, source?.line(it))).collect();
    joined(&title, &rows, most_bytes)
}

/// A line of brackets alone means nothing.
fn row(line: u32, written: &str) -> Option<Row<'_>> {
    let text = written.trim_start();
    let indent = written.len() - text.len();
    text.contains(char::is_alphanumeric).then(|| Row {
        line,
        indent,
        text: text.trim_end(),
    })
}

fn size(rows: &[Row<'_>]) -> usize {
    rows.iter().map(|it| it.text.len() + 1).sum()
}

/// Models that were trained on prose know the words of a name, but not the name.
fn title(symbol: Symbol<'_>) -> String {
    let stem = file_name(symbol.path())
        .split('.')
        .next()
        .unwrap_or_default();
    let names = format!("{stem} {}", symbol.qualified_name());
    let words: Vec<&str> = identifiers(&names).flat_map(|it| parts(it.1)).collect();
    words.join(" ") + ":"
}

fn joined(title: &str, rows: &[Row<'_>], most_bytes: usize) -> String {
    let mut text = rows
        .iter()
        .fold(title.to_owned(), |text, row| text + "\n" + row.text);
    text.truncate(text.floor_char_boundary(most_bytes));
    text
}

fn cut<'r, 't>(mut rest: &'r [Row<'t>], most_bytes: usize) -> impl Iterator<Item = &'r [Row<'t>]> {
    std::iter::from_fn(move || {
        rest.first()?;
        let mut bytes = 0;
        let fitting = rest.iter().take_while(|it| {
            bytes += it.text.len() + 1;
            bytes <= most_bytes
        });
        let fitting = fitting.count().max(1);
        // Of the least indented lines in the second half, the last.
        let places = (fitting.div_ceil(2)..=fitting).rev();
        let end = places.min_by_key(|&at| rest.get(at).map(|it| it.indent))?;
        rest.split_off(..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str, most_bytes: usize) -> Vec<Vec<u32>> {
        let rows: Vec<Row<'_>> = (1..)
            .zip(text.lines())
            .filter_map(|(line, it)| row(line, it))
            .collect();
        cut(&rows, most_bytes)
            .map(|it| it.iter().map(|it| it.line).collect())
            .collect()
    }

    #[test]
    fn a_cut_falls_before_a_statement_and_loses_no_line() {
        let text = "def f():\n first()\n second()\n if ready:\n  third()\n  fourth()\n";
        assert_eq!(pieces(text, 45), [vec![1, 2, 3], vec![4, 5, 6]]);
        for most_bytes in 0..80 {
            assert_eq!(pieces(text, most_bytes).concat(), [1, 2, 3, 4, 5, 6]);
        }
    }
}
