//! BM25F over the symbols of one file, from its text at the time of the query.

use std::cell::RefCell;
use std::collections::BTreeMap;

use callweave_facts::{FileId, file_name, folder_of};
use callweave_index::words::{Counter, identifiers, parts};
use callweave_index::{Graph, Symbol, Text};
use rustc_hash::FxHashSet;

use crate::Hint;
use crate::bm25::{length_norm, saturate};
use crate::mentions::module_path;
use crate::query::{Phraser, Query};

/// What a word counts for in each field. The names around a symbol are its owners' and its file's.
const NAME_WEIGHT: f32 = 4.0;
const SURROUNDING_NAME_WEIGHT: f32 = 2.0;
const SIGNATURE_WEIGHT: f32 = 1.5;
/// A function of about fifteen lines.
const USUAL_BODY_BYTES: f32 = 600.0;
/// In a path, the file's name counts this many times a folder's.
const FILE_NAME_WEIGHT: f32 = 2.0;

thread_local! {
    static COUNTER: RefCell<Counter> = RefCell::default();
}

/// A symbol without the symbols in it, or the text of a file that stands outside any.
#[derive(Clone)]
pub struct Passage<'g> {
    pub file: FileId,
    pub symbol: Option<Symbol<'g>>,
    /// The lines that hold the query's words, best first.
    pub lines: Vec<u32>,
    pub(crate) score: f32,
    /// What each term adds to the score, in the order of the terms.
    pub(crate) terms: Vec<(usize, f32)>,

    /// How rare the first line's words in its name are, by the share of the name that they make.
    pub(crate) name_score: f32,
    /// The strength of its best [`Hint`].
    pub(crate) hint: f32,
}

impl Passage<'_> {
    /// The share of its score that comes from terms which another has as strongly.
    pub(crate) fn overlap(&self, other: &Self) -> f32 {
        let shared = self
            .terms
            .iter()
            .filter_map(|own| Some(other.terms.iter().find(|it| it.0 == own.0)?.1.min(own.1)));
        shared.sum::<f32>() / self.score.max(f32::EPSILON)
    }
}

/// What reading a file tells of its match.
#[derive(Default)]
pub(crate) struct Reading<'g> {
    pub passages: Vec<Passage<'g>>,
    /// How many of the query's runs of three words it has.
    pub phrases: usize,

    pub path_score: f32,
    /// The share of the first line's words that it has, weighed by rarity.
    pub coverage: f32,
}

/// A passage while it is being read.
#[derive(Default)]
struct Draft {
    bytes: usize,
    /// The offset and the term of each word of the query in it.
    hits: Vec<(u32, usize)>,
}

pub(crate) struct Reader<'r> {
    pub query: &'r Query<'r>,
    pub rarities: &'r [f32],
    pub hints: &'r [Hint],
    /// The lines of a stack trace.
    pub frames: &'r [(FileId, u32)],
}

impl Reader<'_> {
    pub fn read<'g>(&self, graph: &'g Graph, file: FileId) -> Reading<'g> {
        let Some(text) = graph.text(file) else {
            return Reading::default();
        };
        let mut symbols: Vec<Symbol<'g>> =
            graph.symbols(file).filter(|it| it.stands_alone()).collect();
        symbols.sort_by_key(|&it| it.extent().start);
        let (drafts, phrases) = self.scan(text.as_str(), &symbols);

        let path = &graph.files()[file].path;
        let mut present: FxHashSet<usize> = self.terms_in(path).into_iter().collect();
        present.extend(drafts.iter().flat_map(|it| &it.hits).map(|it| it.1));
        let expected = (self.query.terms.iter().enumerate())
            .filter(|it| it.1.in_headline && !it.1.is_joined && !it.1.is_number);
        let (found, all) = expected.fold((0.0, f32::EPSILON), |(found, all), (term, _)| {
            let rarity = self.rarities[term];
            (
                found + f32::from(present.contains(&term)) * rarity,
                all + rarity,
            )
        });

        let in_file_name = self.terms_in(file_name(module_path(path)));
        let owners = symbols.iter().copied().map(Some).chain([None]);
        let passages = (owners.zip(&drafts))
            .filter(|(_, draft)| !draft.hits.is_empty())
            .map(|(symbol, draft)| self.passage(file, text, symbol, draft, &in_file_name));
        let mut passages: Vec<Passage<'g>> = passages.collect();
        let hints = self
            .hints
            .iter()
            .filter(|it| it.file == file)
            .map(|it| (it.line, it.strength));
        let frames = self
            .frames
            .iter()
            .filter(|it| it.0 == file)
            .map(|it| (it.1, 1.0));
        // The best comes last, and so ends up first among its passage's lines.
        for (line, strength) in hints.rev().chain(frames.rev()) {
            let symbol = graph.standing_at(file, line);
            let place = passages
                .iter()
                .position(|it| it.symbol == symbol)
                .unwrap_or_else(|| {
                    passages.push(self.passage(
                        file,
                        text,
                        symbol,
                        &Draft::default(),
                        &in_file_name,
                    ));
                    passages.len() - 1
                });
            passages[place].hint = strength;
            passages[place].lines.insert(0, line);
        }
        Reading {
            passages,
            phrases,
            path_score: self.path_score(path, &in_file_name),
            coverage: found / all,
        }
    }

    /// Gives each word to the innermost symbol around it. The last draft is the file's own.
    fn scan(&self, text: &str, symbols: &[Symbol<'_>]) -> (Vec<Draft>, usize) {
        let mut drafts: Vec<Draft> = (0..=symbols.len()).map(|_| Draft::default()).collect();
        let mut phrases = FxHashSet::default();
        let mut phraser = Phraser::default();
        let mut waiting = symbols.iter().map(|&it| it.extent()).enumerate().peekable();
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut read = 0;
        COUNTER.with_borrow_mut(|counter| {
            for (at, identifier) in identifiers(text) {
                while let Some((place, extent)) = waiting.next_if(|it| it.1.start <= at) {
                    open.push((place, extent.end));
                }
                while open.pop_if(|it| it.1 <= at).is_some() {}
                let draft = &mut drafts[open.last().map_or(symbols.len(), |it| it.0)];
                draft.bytes += at - std::mem::replace(&mut read, at);
                let words = counter.words_of(identifier).iter();
                let terms = words.filter_map(|word| self.query.places.get(word));
                draft.hits.extend(terms.map(|&term| (at as u32, term)));
                phrases.extend(self.query.phrases.get(&phraser.push(identifier)).copied());
            }
        });
        (drafts, phrases.len())
    }

    fn passage<'g>(
        &self,
        file: FileId,
        text: &Text,
        symbol: Option<Symbol<'g>>,
        draft: &Draft,
        in_file_name: &[usize],
    ) -> Passage<'g> {
        let mut counts: BTreeMap<usize, f32> = BTreeMap::new();
        let mut add = |term: usize, weight: f32| *counts.entry(term).or_default() += weight;
        let norm = length_norm(draft.bytes as f32 / USUAL_BODY_BYTES);
        let header = symbol.map_or(0..0, |it| it.definition().header.range());
        for &(at, term) in &draft.hits {
            let in_header = header.contains(&(at as usize));
            add(
                term,
                if in_header {
                    SIGNATURE_WEIGHT
                } else {
                    1.0 / norm
                },
            );
        }
        let names = symbol.map_or(Vec::new(), |it| it.facts.name_path(it.local));
        for (outwards, name) in names.iter().rev().enumerate() {
            let weight = if outwards == 0 {
                NAME_WEIGHT
            } else {
                SURROUNDING_NAME_WEIGHT
            };
            self.terms_in(name)
                .into_iter()
                .for_each(|term| add(term, weight));
        }
        in_file_name
            .iter()
            .for_each(|&term| add(term, SURROUNDING_NAME_WEIGHT));

        let terms: Vec<(usize, f32)> = counts
            .into_iter()
            .map(|(term, count)| (term, self.worth(term) * saturate(count)))
            .collect();
        Passage {
            file,
            symbol,
            lines: self.best_lines(text, draft),
            score: terms.iter().map(|it| it.1).sum(),
            terms,
            name_score: symbol.map_or(0.0, |it| self.name_score(it.name())),
            hint: 0.0,
        }
    }

    fn name_score(&self, name: &str) -> f32 {
        let (mut rarity, mut found, mut all) = (0.0, 0.0, f32::EPSILON);
        for part in identifiers(name).flat_map(|it| parts(it.1)) {
            let term = self
                .terms_in(part)
                .into_iter()
                .find(|&it| self.query.terms[it].in_headline);
            rarity += term.map_or(0.0, |it| self.rarities[it]);
            found += f32::from(term.is_some());
            all += 1.0;
        }
        rarity * found / all
    }

    fn best_lines(&self, text: &Text, draft: &Draft) -> Vec<u32> {
        let hits = draft
            .hits
            .iter()
            .map(|&(at, term)| (text.line_of(at), term));
        let mut hits: Vec<(u32, usize)> = hits.collect();
        hits.sort_unstable();
        hits.dedup();
        let mut lines: Vec<(u32, f32)> = hits
            .chunk_by(|a, b| a.0 == b.0)
            .map(|line| (line[0].0, line.iter().map(|it| self.worth(it.1)).sum()))
            .collect();
        lines.sort_by(|a, b| b.1.total_cmp(&a.1));
        lines.into_iter().map(|it| it.0).collect()
    }

    fn path_score(&self, path: &str, in_file_name: &[usize]) -> f32 {
        let in_folders = self.terms_in(folder_of(module_path(path)));
        let terms = self
            .query
            .terms
            .iter()
            .enumerate()
            .filter(|it| it.1.in_headline);
        let score = |term: usize| {
            let count = FILE_NAME_WEIGHT * f32::from(in_file_name.contains(&term))
                + f32::from(in_folders.contains(&term));
            self.rarities[term] * saturate(count)
        };
        terms.map(|it| score(it.0)).sum()
    }

    fn worth(&self, term: usize) -> f32 {
        self.query.terms[term].weight * self.rarities[term]
    }

    /// Names and paths run words together with `-` as code does with `_`.
    fn terms_in(&self, name: &str) -> Vec<usize> {
        let mut terms = Vec::new();
        COUNTER.with_borrow_mut(|counter| {
            for (_, identifier) in identifiers(&name.replace('-', "_")) {
                let words = counter.words_of(identifier).iter();
                terms.extend(words.filter_map(|word| self.query.places.get(word)));
            }
        });
        terms
    }
}
