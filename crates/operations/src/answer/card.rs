//! How an answer names a symbol.

use std::fmt::{self, Display};

use callweave_facts::{DefinitionKind, FileRole, Visibility};
use callweave_index::{Graph, Link, Symbol};
use callweave_search::EntryPoint;
use callweave_wiring::Handler;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::clipped;

/// Two lines of a terminal. The source has the rest.
const MOST_SIGNATURE_CHARACTERS: usize = 200;

/// A symbol in passing.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Mention {
    pub file: String,
    pub line: u32,
    pub name: String,
}

impl Mention {
    pub fn of(symbol: Symbol<'_>) -> Self {
        Self {
            file: symbol.path().to_owned(),
            line: symbol.definition().line,
            name: symbol.qualified_name(),
        }
    }

    pub fn of_code(graph: &Graph, code: &Handler) -> Self {
        Self {
            file: graph.files()[code.file].path.clone(),
            line: code.line,
            name: code.name.clone(),
        }
    }

    /// The code at the top of a file.
    pub fn top(file: &str) -> Self {
        Self {
            file: file.to_owned(),
            line: 1,
            name: String::new(),
        }
    }

    /// Production code first, and otherwise in the order given.
    pub fn all(mut symbols: Vec<Symbol<'_>>) -> Vec<Self> {
        symbols.sort_by_key(|it| it.role());
        symbols.into_iter().map(Self::of).collect()
    }

    /// Where an edge starts, named for the symbol around it; the name is empty at the top of a file.
    pub fn at(link: Link<'_>) -> Self {
        Self {
            file: link.facts.path.clone(),
            line: link.line(),
            name: link.within().map_or(String::new(), Symbol::qualified_name),
        }
    }

    /// The first of the edges from each symbol, production code first.
    pub fn places(mut links: Vec<Link<'_>>) -> Vec<Self> {
        let mut seen = FxHashSet::default();
        links.retain(|link| seen.insert((link.file, link.within().ok_or(link.line()))));
        links.sort_by_key(|link| link.role());
        links.into_iter().map(Self::at).collect()
    }
}

impl Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = if self.name.is_empty() { "" } else { " " };
        write!(f, "{}:{}{space}{}", self.file, self.line, self.name)
    }
}

/// Where a program or a library starts.
#[derive(Serialize)]
pub(crate) struct Entrance {
    #[serde(flatten)]
    place: Mention,
    label: String,
}

impl Entrance {
    pub fn of(graph: &Graph, entry: &EntryPoint<'_>) -> Self {
        let top = || Mention::top(&graph.files()[entry.file].path);
        Self {
            place: entry.symbol.map_or_else(top, Mention::of),
            label: entry.label.clone(),
        }
    }
}

impl Display for Entrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.name.is_empty() {
            true => write!(f, "{} ({})", self.place.file, self.label),
            false => write!(f, "{} ({})", self.place, self.label),
        }
    }
}

/// A symbol that an answer is about.
#[derive(Serialize)]
pub(crate) struct Card {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub kind: DefinitionKind,
    pub first_line: u32,
    pub last_line: u32,
    pub signature: String,
    pub summary: String,
    pub visibility: Visibility,
    pub complexity: u16,
    pub role: FileRole,
}

impl Card {
    pub fn of(symbol: Symbol<'_>) -> Self {
        let definition = symbol.definition();

        Self {
            file: symbol.path().to_owned(),
            line: definition.line,
            name: symbol.qualified_name(),
            kind: definition.kind,
            first_line: definition.first_line,
            last_line: definition.last_line,
            signature: on_one_line(symbol.header()),
            summary: symbol.facts[definition.summary].to_owned(),
            visibility: definition.visibility,
            complexity: definition.complexity,
            role: symbol.role(),
        }
    }

    /// `41-58`, or `41` for a single line.
    pub fn lines(&self) -> String {
        match self.first_line == self.last_line {
            true => self.line.to_string(),
            false => format!("{}-{}", self.first_line, self.last_line),
        }
    }

    /// Where it is and what it is called.
    pub fn title(&self) -> String {
        format!("{}:{}  {}", self.file, self.lines(), self.name)
    }

    /// The first line of an answer about it.
    pub fn heading(&self) -> String {
        format!("{}  {}", self.title(), self.brief())
    }

    /// The signature, or the kind where that would only repeat the name.
    pub fn brief(&self) -> String {
        match self.name.ends_with(&self.signature) {
            true => self.kind.name().to_owned(),
            false => clipped(&self.signature, MOST_SIGNATURE_CHARACTERS).into_owned(),
        }
    }

    /// A target that means this symbol and no other.
    pub fn as_target(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

fn on_one_line(header: &str) -> String {
    let mut line = String::with_capacity(header.len());
    for part in header.lines().map(str::trim) {
        if part.starts_with(')') {
            line.truncate(line.trim_end_matches(',').len());
        } else if !line.is_empty() && !line.ends_with('(') {
            line.push(' ');
        }
        line.push_str(part);
    }
    line
}
