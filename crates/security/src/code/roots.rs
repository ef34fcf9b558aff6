//! The files whose functions are run, found without parsing any.

use callweave_facts::{Family, FileId, FileRole, Language, without_arity};
use callweave_impact::calls::calls_of;
use callweave_index::words::Word;
use callweave_index::{Graph, Symbol, on_workers};
use callweave_resolve::EdgeKind;
use callweave_wiring::Wiring;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::checks::{Book, label_of};
use super::inputs::Inputs;
use super::names::{Called, whole_name};

/// When only some files are asked about, input is looked for among so many of their functions' callers, nearest first.
const MOST_CALLERS: usize = 300;

/// By path.
pub(super) fn of(graph: &Graph, book: &Book<'_>, files: &[FileId]) -> Vec<FileId> {
    let mut roots: Vec<FileId> = on_workers(|| {
        files
            .par_iter()
            .copied()
            .filter(|&it| has_check(graph, book, it))
            .collect()
    });
    let mut languages: Vec<Language> = files
        .iter()
        .filter_map(|&it| graph.files()[it].language)
        .collect();
    languages.sort_unstable();
    languages.dedup();
    let holding = |language: Language| {
        let words = Inputs::of(language).words.split_whitespace();
        let holders = words
            .flat_map(|it| graph.files_with(Word::of(it)))
            .map(|it| it.0);
        holders.filter(move |&it| {
            graph.files()[it]
                .language
                .is_some_and(|it| it.family() == language.family())
        })
    };
    let mut with_input: FxHashSet<FileId> = languages.into_iter().flat_map(holding).collect();
    if !files.is_empty() {
        with_input.extend(
            Wiring::new(graph)
                .routes()
                .all
                .iter()
                .map(|it| it.handler.file),
        );
    }
    let is_judged = |&it: &FileId| {
        let file = &graph.files()[it];
        matches!(file.role, FileRole::Production | FileRole::Example)
            && file.language.and_then(label_of).is_some()
    };
    with_input.retain(is_judged);
    let asked: FxHashSet<FileId> = files.iter().copied().collect();
    let callers = match with_input.is_subset(&asked) {
        true => Default::default(),
        false => calling(graph, files),
    };
    roots.extend(
        with_input
            .into_iter()
            .filter(|it| asked.contains(it) || callers.contains(it)),
    );
    roots.sort_by(|&a, &b| graph.files().order(a, b));
    roots.dedup();
    roots
}

fn has_check(graph: &Graph, book: &Book<'_>, file: FileId) -> bool {
    let Some((facts, chapter)) = graph
        .facts(file)
        .and_then(|it| Some((it, book.chapter(it.language)?)))
    else {
        return false;
    };
    // In these the resolver names what is called. The others write it in ways that only the sketch shows.
    let is_named = matches!(
        facts.language.family(),
        Family::Python | Family::JavaScript | Family::Go | Family::Rust
    );
    let mut seen = FxHashSet::default();
    let mut calls = graph.links(file).filter(|it| {
        matches!(it.edge.kind, EdgeKind::Call | EdgeKind::Apply)
            && seen.insert((it.name(), it.edge.target))
    });
    let is_checked =
        |it: callweave_index::Link<'_>| match it.outside().filter(|it| !it.package.is_empty()) {
            Some(outside) => !chapter
                .on(&Called {
                    names: vec![whole_name(outside, it.name())],
                    own: None,
                    is_method: true,
                })
                .is_empty(),
            None => {
                chapter.has_leaf(without_arity(it.target().map_or(it.name(), Symbol::name)))
                    || chapter.has_leaf(it.name())
            }
        };
    let sets = || {
        chapter
            .sets
            .iter()
            .flat_map(|it| it.check.set.iter())
            .filter_map(|it| it.split('*').max_by_key(|it| it.len()))
    };
    !is_named
        || calls.any(is_checked)
        || graph
            .read(file)
            .is_some_and(|text| sets().any(|it| text.contains(it)))
}

fn calling(graph: &Graph, files: &[FileId]) -> FxHashSet<FileId> {
    let functions = files
        .iter()
        .flat_map(|&it| graph.symbols(it))
        .filter(|it| it.definition().kind.is_function());
    let mut met: Vec<Symbol<'_>> = functions.collect();
    let (mut seen, most) = (
        FxHashSet::from_iter(met.iter().copied()),
        met.len() + MOST_CALLERS,
    );
    let (mut callers, mut next) = (FxHashSet::default(), 0);
    while let Some(&symbol) = met.get(next).filter(|_| next < most) {
        for call in calls_of(symbol)
            .into_iter()
            .filter(|it| !it.is_doubtful() && it.link.role() != FileRole::Test)
        {
            callers.insert(call.link.file);
            met.extend(call.link.within().filter(|&it| seen.insert(it)));
        }
        next += 1;
    }
    callers
}
