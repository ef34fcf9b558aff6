//! The Python in a notebook's cells, as one text.

use std::ops::Range;

use callweave_facts::Span;

use super::json::Value;

/// The magics that run the Python which follows them.
const RUNNING_MAGICS: [&str; 6] = ["time", "timeit", "prun", "capture", "memit", "debug"];
/// IPython takes these for magics even with no `%`.
const BARE_MAGICS: [&str; 8] = [
    "pip",
    "conda",
    "cd",
    "ls",
    "cat",
    "run",
    "load_ext",
    "matplotlib",
];
/// Their options that take a value.
const VALUED_OPTIONS: [&str; 7] = ["-n", "-r", "-p", "-l", "-s", "-T", "-D"];

#[derive(Default)]
pub(super) struct Code {
    pub text: String,
    /// Where each byte is written in the notebook.
    origins: Vec<Span>,
    /// A line break stands between each and the next.
    pub cells: Vec<Range<usize>>,
}

impl Code {
    /// A cell's `source`, which is a string or a list of them.
    pub fn of(cell: Value<'_>) -> Self {
        let mut code = Self::default();
        let strings = cell
            .get("source")
            .into_iter()
            .flat_map(|it| it.items().chain([it]));
        for (character, origin) in strings.flat_map(Value::characters) {
            code.text.push(character);
            code.origins.resize(code.text.len(), origin);
        }
        code
    }

    pub fn add_cell(&mut self, cell: &Self) {
        let mut lines = cell.text.split_inclusive('\n').scan(0, |at, line| {
            *at += line.len();
            Some((*at - line.len(), line))
        });
        let Some(first) = lines.find(|it| !it.1.trim().is_empty()) else {
            return;
        };
        let magic = first.1.trim_start().strip_prefix("%%");
        let is_foreign = magic.is_some_and(|it| {
            !RUNNING_MAGICS.contains(&it.split_whitespace().next().unwrap_or_default())
        });
        if is_foreign || (is_bare_magic(first.1) && cell.text.trim().lines().count() == 1) {
            return;
        }
        // IPython takes the first line's indentation off every line.
        let margin = &first.1[..indentation(first.1)];
        let start = self.text.len();
        for (at, line) in magic.is_none().then_some(first).into_iter().chain(lines) {
            let kept = if line.starts_with(margin) {
                margin.len()
            } else {
                0
            };
            let statement = timed_statement(line).unwrap_or(indentation(line));
            self.copy(cell, at + kept..at + indentation(line));
            self.copy(cell, at + statement..at + line.len());
        }
        if let Some(&last) = self.origins.last().filter(|_| self.text.len() > start) {
            self.cells.push(start..self.text.len());
            self.text.push('\n');
            self.origins.push(Span::new(last.end, last.end));
        }
    }

    fn copy(&mut self, from: &Self, range: Range<usize>) {
        self.text.push_str(&from.text[range.clone()]);
        self.origins.extend_from_slice(&from.origins[range]);
    }

    /// Where in the notebook the byte at an offset is written.
    pub fn origin(&self, at: u32) -> u32 {
        let origin = self.origins.get(at as usize).or(self.origins.last());
        origin.map_or(0, |it| it.start)
    }

    pub fn span(&self, span: Span) -> Span {
        match self
            .origins
            .get(span.range())
            .and_then(|it| it.first().zip(it.last()))
        {
            Some((first, last)) => Span::new(first.start, last.end),
            None => Span::default(),
        }
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn is_bare_magic(line: &str) -> bool {
    let (name, rest) = line.trim().split_once(' ').unwrap_or_default();
    let is_python = rest
        .trim_start()
        .starts_with(['=', '(', ':', ',', '+', '*']);
    BARE_MAGICS.contains(&name) && !is_python
}

/// The offset of the statement in `%timeit -n 5 statement`.
fn timed_statement(line: &str) -> Option<usize> {
    let after_word = |text| Some(str::split_once(text, ' ')?.1.trim_start_matches(' '));
    let magic = line[indentation(line)..].strip_prefix('%')?;
    RUNNING_MAGICS
        .contains(&magic.split(' ').next()?)
        .then_some(())?;
    let mut rest = after_word(magic)?;
    while rest.starts_with('-') {
        if VALUED_OPTIONS.contains(&rest.split(' ').next()?) {
            rest = after_word(rest)?;
        }
        rest = after_word(rest)?;
    }
    Some(line.len() - rest.len())
}
