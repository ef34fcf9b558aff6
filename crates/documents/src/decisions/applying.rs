//! The code that a record applies to, and the records that bind some code.

use callweave_facts::FileId;
use callweave_impact::Node;
use callweave_index::{Graph, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::candidates::is_markdown;
use super::declared::{Entry, Pattern, exclusions, subjects};
use super::naming::subject_of;
use super::record::Form;
use super::register::Meant;
use super::{RecordId, Register};
use crate::Library;
use crate::prose::last_name;

/// The surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The record gives it as its scope.
    Declared,
    /// A comment in it cites the record.
    Cited,
    /// The record's text names it.
    Named,
}

#[derive(Clone, PartialEq)]
pub enum Subject<'g> {
    Symbol(Symbol<'g>),
    File(FileId),
    /// A folder or a glob, with the files that it covers.
    Files(String, Vec<FileId>),
}

pub struct Application<'g> {
    pub subject: Subject<'g>,
    pub basis: Basis,
    /// Of the comment if it is cited, and otherwise in the record.
    pub line: u32,
}

impl Subject<'_> {
    pub fn files(&self) -> &[FileId] {
        match self {
            Self::Symbol(symbol) => std::slice::from_ref(&symbol.file),
            Self::File(file) => std::slice::from_ref(file),
            Self::Files(_, files) => files,
        }
    }
}

/// The code that a question is about.
struct Asked<'g> {
    graph: &'g Graph,
    /// `None` stands for all of a file.
    symbols: FxHashMap<FileId, Vec<Option<Symbol<'g>>>>,
    /// The names of its symbols, files and folders. A reference that ends in no such name is not looked up.
    names: FxHashSet<String>,
}

impl<'g> Asked<'g> {
    fn new(graph: &'g Graph, nodes: &[Node<'g>]) -> Self {
        let mut symbols = FxHashMap::<_, Vec<_>>::default();
        nodes
            .iter()
            .for_each(|it| symbols.entry(it.file).or_default().push(it.symbol));
        let mut names = FxHashSet::default();
        for &file in symbols.keys() {
            let parts = graph.files()[file].path.split('/');
            names.extend(
                parts
                    .flat_map(|it| [it, it.split('.').next().unwrap_or(it)])
                    .map(str::to_owned),
            );
            names.extend(graph.names(file));
        }
        let holders = nodes.iter().filter_map(|it| it.symbol?.holder());
        names.extend(holders.map(|it| it.name().to_owned()));
        Self {
            graph,
            symbols,
            names,
        }
    }

    fn may_be_named_by(&self, text: &str) -> bool {
        let text = text
            .split('(')
            .next()
            .unwrap_or_default()
            .trim_end_matches('/');
        let last = text.rsplit('/').next().unwrap_or_default();
        let file = last.split([':', '#']).next().unwrap_or_default();
        self.names.contains(file) || self.names.contains(last_name(last))
    }

    fn meets(&self, subject: &Subject<'g>) -> bool {
        let Subject::Symbol(symbol) = *subject else {
            return subject
                .files()
                .iter()
                .any(|it| self.symbols.contains_key(it));
        };
        let holds = |outer: Symbol<'g>, inner: Symbol<'g>| {
            inner
                .outwards()
                .chain([inner])
                .chain(inner.holder())
                .any(|it| it == outer)
        };
        let is_near =
            |it: &Option<Symbol<'g>>| it.is_none_or(|it| holds(it, symbol) || holds(symbol, it));
        self.symbols
            .get(&symbol.file)
            .is_some_and(|it| it.iter().any(is_near))
            || symbol.definition().kind.is_type()
                && self
                    .symbols
                    .values()
                    .flatten()
                    .flatten()
                    .any(|it| it.holder() == Some(symbol))
    }

    fn matches(&self, glob: &Pattern, excluded: &[Pattern]) -> bool {
        let mut paths = self.symbols.keys().map(|&it| &self.graph.files()[it].path);
        paths.any(|path| glob.is_match(path) && !excluded.iter().any(|it| it.is_match(path)))
    }
}

impl Register {
    /// The binding records that apply to some code: those that cite or declare it, then those that only name it.
    /// The top of a file stands for all of it.
    pub fn binding_on<'g>(&self, graph: &'g Graph, nodes: &[Node<'g>]) -> Vec<(RecordId, Basis)> {
        if !self.records.iter().any(|it| it.is_binding()) {
            return Vec::new();
        }
        let is_code = |it: &&Node<'g>| !is_markdown(&graph.files()[it.file].path);
        let asked = Asked::new(
            graph,
            &Vec::from_iter(nodes.iter().filter(is_code).copied()),
        );
        let library = Library::new(graph);
        let mut cited = FxHashSet::default();
        for &file in asked.symbols.keys() {
            for citation in self.citations_in(graph, file) {
                if let Meant::Record(id) = citation.meant
                    && asked.meets(&citation.subject(graph))
                {
                    cited.insert(id);
                }
            }
        }
        let mut found = Vec::new();
        for (id, record) in self.iter().filter(|it| it.1.is_binding()) {
            let excluded = exclusions(graph, record);
            let is_declared =
                record
                    .declared
                    .iter()
                    .any(|declared| match Entry::of(graph, record, declared) {
                        Entry::Paths(glob) => asked.matches(&glob, &excluded),
                        Entry::Name if asked.may_be_named_by(&declared.text) => {
                            subjects(graph, declared).iter().any(|it| asked.meets(it))
                        }
                        _ => false,
                    });
            let is_named = || {
                record.mentions.iter().any(|mention| {
                    matches!(&mention.form, Form::Link(text) | Form::Span(text) if asked.may_be_named_by(text))
                        && subject_of(&library, record, &mention.form).is_some_and(|it| asked.meets(&it))
                })
            };
            match (cited.contains(&id), is_declared) {
                (true, _) => found.push((id, Basis::Cited)),
                (_, true) => found.push((id, Basis::Declared)),
                _ if is_named() => found.push((id, Basis::Named)),
                _ => {}
            }
        }
        // A comment is about this very code, and a scope may be the whole project.
        found.sort_by_key(|it| (it.1 != Basis::Cited, it.1));
        found
    }
}
