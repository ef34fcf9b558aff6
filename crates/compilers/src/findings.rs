//! From what a tool says that a name means to what is stored. Whatever is unclear settles nothing.

use callweave_facts::{DefinitionFlags, DefinitionKind, FileId, decode, file_name, without_arity};
use callweave_index::{Graph, Link, Symbol};
use callweave_notes::{Callee, SettledCall, SettledFile};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::doubts::Doubt;
use crate::positions::{Encoding, has_other_line_ends, name_range, symbols_on};
use crate::stored::{symbol_named, text_of};

/// Bases that lead in a circle are given up on here.
const MOST_ANCESTORS: usize = 32;

/// One of the definitions that a tool gives for a name.
#[derive(Clone, PartialEq)]
pub(crate) enum Meaning<'g> {
    Symbol(Symbol<'g>),
    Outside {
        package: String,
        /// The name of the file that defines it, if that is known.
        file: String,
    },
    /// A parameter, a local, a build's output: nothing that the graph has.
    Unknown,
}

impl<'g> Meaning<'g> {
    /// Lines count from 1.
    pub fn at(
        graph: &'g Graph,
        file: FileId,
        line: u32,
        column: usize,
        encoding: Encoding,
    ) -> Self {
        let find = || {
            let byte = encoding.byte(graph.text(file)?.line(line), column)?;
            symbols_on(graph, file, line)
                .find(|&it| name_range(it).is_some_and(|it| it.start == byte))
        };
        find().map_or(Self::Unknown, |it| Self::Symbol(implementation(it)))
    }

    pub fn is_overloaded(&self) -> bool {
        let &Self::Symbol(symbol) = self else {
            return false;
        };
        let mut others = symbol.graph.symbols(symbol.file).filter(|&it| it != symbol);
        others.any(|it| {
            it.name() == symbol.name() && it.definition().scope == symbol.definition().scope
        })
    }
}

/// What one tool made of the doubts in the files that it knows.
pub struct Findings {
    pub tool: String,
    pub files: Vec<SettledFile>,
    /// Call sites, as are the next two.
    pub doubted: usize,
    pub inside: usize,
    pub outside: usize,
    sound: FxHashMap<FileId, bool>,
}

impl Findings {
    pub(crate) fn new(tool: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            files: Vec::new(),
            doubted: 0,
            inside: 0,
            outside: 0,
            sound: FxHashMap::default(),
        }
    }

    /// Whether a tool's positions in a file are ours. It may have been edited since it was indexed.
    pub(crate) fn is_sound(&mut self, graph: &Graph, file: FileId) -> bool {
        *self.sound.entry(file).or_insert_with(|| {
            let (Some(text), listed) = (graph.text(file), &graph.files()[file]) else {
                return false;
            };
            let bytes = graph.source().read(&listed.path);
            bytes.is_ok_and(|it| Some(xxh3_64(&it)) == listed.hash && decode(&it) == text.as_str())
                && !has_other_line_ends(text.as_str())
        })
    }

    /// `ask` is given a doubt and a byte of its line.
    pub(crate) fn add_file<'g, E>(
        &mut self,
        graph: &'g Graph,
        file: FileId,
        doubts: &[Doubt<'g>],
        mut ask: impl FnMut(&Doubt<'g>, usize) -> Result<Vec<Meaning<'g>>, E>,
    ) -> Result<(), E> {
        let mut calls = Vec::new();
        for doubt in doubts {
            self.doubted += doubt.calls;
            if !self.is_sound(graph, file) {
                continue;
            }
            let mut meanings = Vec::new();
            for &start in &doubt.starts {
                meanings.push(choose(doubt.name, ask(doubt, start)?));
            }
            let meaning = agreed(meanings);
            if matches!(meaning, Meaning::Symbol(it) if !self.is_sound(graph, it.file)) {
                continue;
            }
            let Some((callee, constructor)) = judge(doubt, &meaning) else {
                continue;
            };
            match callee {
                Callee::Inside { .. } => self.inside += doubt.calls,
                Callee::Outside { .. } => self.outside += doubt.calls,
            }
            let call = |callee, is_constructor| SettledCall {
                line: doubt.line,
                name: doubt.name.to_owned(),
                is_constructor,
                tool: self.tool.clone(),
                callee,
            };
            calls.push(call(callee, false));
            calls.extend(constructor.map(|it| call(it, true)));
        }
        self.add_calls(graph, file, calls);
        Ok(())
    }

    /// Even none replace what the tool said of the file before.
    pub(crate) fn add_calls(&mut self, graph: &Graph, file: FileId, calls: Vec<SettledCall>) {
        let (text, tool) = (text_of(graph, file), self.tool.clone());
        self.files.push(SettledFile { text, tool, calls });
    }
}

/// Tools point at a prototype or at the overload that fits. The graph's calls point at the body.
fn implementation(symbol: Symbol<'_>) -> Symbol<'_> {
    if !symbol.has(DefinitionFlags::OVERLOAD) {
        return symbol;
    }
    let graph = symbol.graph;
    let is_body = |it: &Symbol<'_>| {
        it.name() == symbol.name()
            && !it.has(DefinitionFlags::OVERLOAD)
            && match it.facts.binds_late {
                true => it.prototypes().contains(&symbol),
                false => {
                    it.file == symbol.file
                        && it.definition().kind.is_function()
                        && it.definition().scope == symbol.definition().scope
                }
            }
    };
    let files = graph.files_defining(symbol.name()).into_iter();
    only(files.flat_map(|it| graph.symbols(it)).filter(is_body)).unwrap_or(symbol)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// A class may come with its constructor, which then says more.
fn choose<'g>(name: &str, mut meanings: Vec<Meaning<'g>>) -> Meaning<'g> {
    let built = meanings.iter().filter_map(|it| match *it {
        Meaning::Symbol(it) => class_built_by(it, name),
        _ => None,
    });
    let built: Vec<Meaning<'g>> = built.map(Meaning::Symbol).collect();
    meanings.retain(|it| !built.contains(it));
    agreed(meanings)
}

fn agreed(mut meanings: Vec<Meaning<'_>>) -> Meaning<'_> {
    meanings.dedup_by(|a, b| match (a, b) {
        (Meaning::Outside { package: other, .. }, Meaning::Outside { package, .. }) => {
            if package != other {
                package.clear();
            }
            true
        }
        (a, b) => a == b,
    });
    only(meanings.into_iter()).unwrap_or(Meaning::Unknown)
}

/// `None` where the call names the constructor itself, as `super().__init__()` does.
fn class_built_by<'g>(constructor: Symbol<'g>, name: &str) -> Option<Symbol<'g>> {
    let is_constructor = constructor.definition().kind == DefinitionKind::Constructor;
    let class = is_constructor.then(|| constructor.holder()).flatten();
    class.filter(|it| without_arity(it.name()) == name)
}

/// Its own, or the one that it inherits along a single line of bases.
fn constructor_of(class: Symbol<'_>) -> Option<Symbol<'_>> {
    let line = std::iter::successors(Some(class), |it| {
        only(it.bases().into_iter()).and_then(Link::target)
    });
    let mut declared = line.take(MOST_ANCESTORS).map(|class| {
        let mut members = class.members();
        members.retain(|it| {
            it.definition().kind == DefinitionKind::Constructor
                && !it.has(DefinitionFlags::OVERLOAD)
        });
        members
    });
    only(declared.find(|it| !it.is_empty())?.into_iter())
}

fn stem(file: &str) -> &str {
    file.split_once('.').map_or(file, |it| it.0)
}

/// The callee, and the constructor that it runs.
fn judge(doubt: &Doubt<'_>, meaning: &Meaning<'_>) -> Option<(Callee, Option<Callee>)> {
    // The resolver followed a variable to what it holds, which says more than where it is declared.
    let is_followed = doubt
        .candidates
        .iter()
        .any(|it| without_arity(it.name()) != doubt.name);
    match meaning {
        Meaning::Unknown => None,
        Meaning::Outside { package, file } => {
            // Tests and sibling packages may be compiled against an installed or built copy of the project.
            let is_copy = doubt
                .candidates
                .iter()
                .any(|it| stem(file_name(it.path())) == stem(file));
            let (package, name) = (package.clone(), doubt.name.to_owned());
            (!is_followed && !is_copy).then_some((Callee::Outside { package, name }, None))
        }
        &Meaning::Symbol(symbol) => {
            let kind = symbol.definition().kind;
            if let Some(class) = class_built_by(symbol, doubt.name) {
                Some((stored_form(class)?, stored_form(symbol)))
            } else if kind.is_variable() && (is_followed || symbol.has(DefinitionFlags::LOCAL)) {
                None
            } else if kind == DefinitionKind::Constructor && symbol.name() != doubt.name {
                // It is inherited or renamed, and the class that the call names is not known.
                None
            } else {
                let constructor = (kind == DefinitionKind::Class).then(|| constructor_of(symbol));
                Some((
                    stored_form(symbol)?,
                    constructor.flatten().and_then(stored_form),
                ))
            }
        }
    }
}

/// `None` if a line and a name would not find it again.
fn stored_form(symbol: Symbol<'_>) -> Option<Callee> {
    let (graph, file, line) = (symbol.graph, symbol.file, symbol.definition().line);
    let is_sound = symbol_named(graph, file, line, symbol.name()) == Some(symbol);
    is_sound.then(|| Callee::Inside {
        text: text_of(graph, file),
        line,
        name: symbol.name().to_owned(),
    })
}
