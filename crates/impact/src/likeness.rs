//! How far a test is written in the words of some code.

use std::cell::RefCell;

use callweave_facts::{FileId, FileRole, file_name};
use callweave_index::Graph;
use callweave_index::words::{Counter, Word};
use rustc_hash::FxHashMap;

use crate::{Dependent, Node};

// What a word weighs, by where the code has it.
const IN_NAME: f32 = 3.0;
const IN_HOLDER: f32 = 1.0;
const IN_CALLER: f32 = 1.0;
const IN_BODY: f32 = 0.4;
/// A word in a test's name or its file's says what the test is about, and counts this many times.
const AS_SUBJECT: f32 = 2.0;
/// More code than this has no one subject.
const MOST_SEEDS: usize = 20;
const MOST_CALLERS: usize = 4;
const MOST_WORDS: usize = 60;
const MOST_FILES: usize = 12;

pub(crate) struct Likeness<'g> {
    graph: &'g Graph,
    /// Sorted by word. The weights add up to 1.
    words: Vec<(Word, f32)>,
    /// The test files that have any, with the weight of those that they have.
    files: FxHashMap<FileId, f32>,
    counter: RefCell<Counter>,
}

fn stem(graph: &Graph, file: FileId) -> &str {
    let name = file_name(&graph.files()[file].path);
    name.split('.').next().unwrap_or(name)
}

impl<'g> Likeness<'g> {
    pub fn new(graph: &'g Graph, code: &[Node<'g>], dependents: &[Dependent<'g>]) -> Self {
        let mut counter = Counter::default();
        let mut weights: FxHashMap<Word, f32> = FxHashMap::default();
        let mut add = |text: &str, weight: f32| {
            for (word, _) in counter.count(text) {
                let known = weights.entry(word).or_default();
                *known = known.max(weight);
            }
        };
        for &node in code.iter().take(MOST_SEEDS) {
            add(stem(graph, node.file), IN_HOLDER);
            if let Some(symbol) = node.symbol {
                add(symbol.name(), IN_NAME);
                add(&symbol.qualified_name(), IN_HOLDER);
                add(
                    node.source(graph),
                    if symbol.definition().kind.is_type() {
                        0.0
                    } else {
                        IN_BODY
                    },
                );
            }
        }
        for caller in dependents
            .iter()
            .filter_map(|it| it.node.symbol)
            .take(MOST_CALLERS)
        {
            add(caller.name(), IN_CALLER);
        }

        let is_test = |file: FileId| {
            graph.files()[file].role == FileRole::Test && graph.files()[file].language.is_some()
        };
        let all = graph
            .files()
            .ids()
            .iter()
            .filter(|&&it| is_test(it))
            .count() as f32;
        let mut words: Vec<(Word, f32, Vec<FileId>)> = Vec::new();
        for (word, weight) in weights {
            let files: Vec<FileId> = graph
                .files_with(word)
                .into_iter()
                .map(|it| it.0)
                .filter(|&it| is_test(it))
                .collect();
            // A word that no test has still counts against them all, if it is in the name.
            if !files.is_empty() || weight == IN_NAME {
                words.push((
                    word,
                    weight * (1.0 + all / files.len().max(1) as f32).ln(),
                    files,
                ));
            }
        }
        words.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        words.truncate(MOST_WORDS);
        words.sort_by_key(|it| it.0);
        let total = words.iter().map(|it| it.1).sum::<f32>().max(f32::EPSILON);
        let mut files: FxHashMap<FileId, f32> = FxHashMap::default();
        for (_, weight, holders) in &words {
            holders
                .iter()
                .for_each(|&it| *files.entry(it).or_default() += weight / total);
        }
        Self {
            graph,
            words: words.into_iter().map(|it| (it.0, it.1 / total)).collect(),
            files,
            counter: counter.into(),
        }
    }

    /// The test files that are most alike.
    pub fn files(&self) -> Vec<FileId> {
        let with_name = |(&file, shared): (&FileId, &f32)| {
            (
                file,
                shared + AS_SUBJECT * self.shared(stem(self.graph, file)),
            )
        };
        let mut files: Vec<(FileId, f32)> = self.files.iter().map(with_name).collect();
        files.sort_by(|a, b| b.1.total_cmp(&a.1).then(self.graph.files().order(a.0, b.0)));
        files.into_iter().take(MOST_FILES).map(|it| it.0).collect()
    }

    /// From 0 to 1.
    pub fn of(&self, test: Node<'g>) -> f32 {
        let name = test.symbol.map_or(String::new(), |it| it.qualified_name());
        let subject = self.shared(&format!("{} {name}", stem(self.graph, test.file)));
        (self.shared(test.source(self.graph)) + (AS_SUBJECT - 1.0) * subject) / AS_SUBJECT
    }

    fn shared(&self, text: &str) -> f32 {
        let words = self.counter.borrow_mut().count(text).into_iter();
        let found =
            words.filter_map(|(word, _)| self.words.binary_search_by_key(&word, |it| it.0).ok());
        found.map(|it| self.words[it].1).sum()
    }
}
