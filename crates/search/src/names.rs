//! Finding symbols by a whole, partial or misspelt name.

use std::cmp::Reverse;

use callweave_facts::{DefinitionFlags, FileId};
use callweave_index::words::fold;
use callweave_index::{Graph, Symbol, on_workers};
use rayon::prelude::*;

use crate::Filter;

/// Shorter fragments stand inside nearly every name.
const LEAST_PARTIAL_BYTES: usize = 3;
/// One slip is allowed for every so many letters.
const LETTERS_TO_A_SLIP: usize = 4;
const MOST_SLIPS: usize = 3;

/// How a name matches, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    Exact,
    /// But for case and underscores.
    Folded,
    Prefix,
    Inside,
    /// With this many slips of the keyboard.
    Misspelt(usize),
}

struct Wanted<'w> {
    name: &'w str,
    folded: String,
}

impl<'w> Wanted<'w> {
    fn new(name: &'w str) -> Self {
        let folded = fold(name);
        Self { name, folded }
    }

    fn compare(&self, name: &str) -> Option<NameMatch> {
        let (wanted, folded) = (&self.folded, fold(name));
        let may_be_part = wanted.len() >= LEAST_PARTIAL_BYTES;
        if name == self.name {
            Some(NameMatch::Exact)
        } else if folded == *wanted {
            Some(NameMatch::Folded)
        } else if may_be_part && folded.starts_with(wanted) {
            Some(NameMatch::Prefix)
        } else if may_be_part && folded.contains(wanted) {
            Some(NameMatch::Inside)
        } else {
            let allowed = (wanted.len() / LETTERS_TO_A_SLIP).min(MOST_SLIPS);
            (folded.len().abs_diff(wanted.len()) <= allowed)
                .then(|| strsim::osa_distance(wanted, &folded))
                .filter(|&slips| slips <= allowed)
                .map(NameMatch::Misspelt)
        }
    }

    /// Each file's matching names, from the short rows of names rather than from facts.
    fn scan(&self, graph: &Graph, filter: &Filter) -> Vec<(NameMatch, FileId, String)> {
        let files = graph.files();
        let admitted = files
            .ids()
            .par_iter()
            .filter(|&&it| filter.admits_file(&files[it]));
        let found = admitted.flat_map_iter(|&file| {
            let names = graph.names(file).into_iter();
            names.filter_map(move |name| Some((self.compare(&name)?, file, name)))
        });
        on_workers(|| found.collect())
    }
}

/// The symbols whose names match, best first. Misspellings count only when nothing else matches.
pub fn by_name<'g>(graph: &'g Graph, name: &str, filter: &Filter) -> Vec<(Symbol<'g>, NameMatch)> {
    let names = Wanted::new(name).scan(graph, filter);
    let symbols_of = |misspelt: bool| {
        let wanted = names.par_iter();
        let wanted = wanted.filter(move |it| matches!(it.0, NameMatch::Misspelt(_)) == misspelt);
        let symbols = wanted.flat_map_iter(|(how, file, name)| {
            let symbols = graph.symbols(*file).filter(move |it| it.name() == name);
            symbols
                .filter(|&it| filter.admits_symbol(it) && !it.has(DefinitionFlags::OVERLOAD))
                .map(|it| (it, *how))
        });
        on_workers(|| symbols.collect::<Vec<_>>())
    };
    let mut found = symbols_of(false);
    if found.is_empty() {
        found = symbols_of(true);
    }
    found.sort_by_cached_key(|&(symbol, how)| {
        let is_whole = how <= NameMatch::Folded;
        let is_minor = symbol.has(DefinitionFlags::LOCAL) || symbol.definition().kind.is_variable();
        let uses = Reverse(symbol.use_count());
        (
            !is_whole,
            symbol.role(),
            is_minor,
            how,
            uses,
            symbol.name().len(),
        )
    });
    found
}

/// The distinct names most like one that nothing has, nearest first.
pub fn nearest_names(graph: &Graph, name: &str, most: usize) -> Vec<String> {
    let mut found = Wanted::new(name).scan(graph, &Filter::default());
    found.sort_by_cached_key(|(_, file, other)| {
        let slips = strsim::osa_distance(name, other);
        (slips, graph.files()[*file].role, other.clone())
    });
    let mut names = Vec::new();
    for (_, _, name) in found {
        if names.len() < most && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Every symbol that passes a filter: production code first, and then the most used.
pub fn by_filter<'g>(graph: &'g Graph, filter: &Filter) -> Vec<Symbol<'g>> {
    let files = graph.files();
    let admitted = files
        .ids()
        .par_iter()
        .filter(|&&it| filter.admits_file(&files[it]));
    let symbols =
        admitted.flat_map_iter(|&file| graph.symbols(file).filter(|&it| filter.admits_symbol(it)));
    let mut found: Vec<Symbol<'g>> = on_workers(|| symbols.collect());
    found.sort_by_cached_key(|it| (it.role(), Reverse(it.use_count())));
    found
}
