//! Ranking files and symbols for a task in words.
//!
//! Every file gets a BM25 score from the index's postings, and credit for being named in the query.
//! The best few dozen are then read, and each of their symbols is scored with BM25F. Nothing is stored
//! per symbol, which keeps the index small and quick to build; and all statistics come from live files,
//! so an updated index ranks as a new one does.
//!
//! A file's score is a weighted sum of [signals](crate::signals): text scores, each scaled by its best
//! value for the query, and counts of mentions, each taken as `ln(1 + count)`. Ties go by path.

use callweave_facts::{FileId, FileRole};
use callweave_index::{File, Graph, Symbol, on_workers};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Filter;
use crate::bm25::{FileScores, score_files};
use crate::mentions::Mentions;
use crate::passages::{Passage, Reader, Reading};
use crate::query::Query;
use crate::signals::{Signal, Signals};

/// How many of the best symbols vote for their files.
const VOTERS: usize = 30;
/// How many files are read. One that its text and mentions leave below this rarely climbs to the top.
const FILES_READ: usize = 40;
/// A match is weak when no leading file has this share of the first line's words.
const LEAST_COVERAGE: f32 = 0.5;
const LEADING_FILES: usize = 3;

/// Within a file, what a passage gains by its name and by its meaning, beside its text's share of 1.
const NAME_SHARE: f32 = 0.25;
const MEANING_SHARE: f32 = 0.5;
/// A word that n passages of a file have counts 1/n to this power in choosing among them.
const COMMONNESS: f32 = 0.25;
/// A task is about what code does, and that stands in functions. A type's long comment matches as well.
const SHARE_KEPT_BY_OTHERS: f32 = 0.9;

/// A function of a line or two is nearly all name, so it matches well and shows nothing.
const SHARE_KEPT_BY_ACCESSORS: f32 = 0.75;
const LEAST_TELLING_LINES: u32 = 3;

/// A line that a model finds near the query, from 1 for the nearest down to 0.
#[derive(Clone, Copy)]
pub struct Hint {
    pub file: FileId,
    pub line: u32,
    pub strength: f32,
}

pub struct Ranking<'g> {
    /// Best first.
    pub files: Vec<RankedFile<'g>>,
    /// The symbols that the first line names outright, in its order; then those of a stack trace,
    /// innermost first.
    pub named: Vec<Symbol<'g>>,
    /// Whether the task is nothing but names that the project defines.
    pub is_only_names: bool,
    pub is_weak: bool,
}

pub struct RankedFile<'g> {
    pub file: FileId,
    pub score: f32,
    /// Best first, each with its score as a share of the best passage's in any file.
    pub passages: Vec<(Passage<'g>, f32)>,
    coverage: f32,
}

pub fn rank<'g>(graph: &'g Graph, text: &str, filter: &Filter, hints: &[Hint]) -> Ranking<'g> {
    let query = Query::new(text);
    let scores = score_files(graph, &query);
    let mentions = Mentions::find(graph, &query, &scores);
    let mut leading = priors(graph, &query, &scores, &mentions, filter, hints);
    leading.truncate(FILES_READ);

    let reader = Reader {
        query: &query,
        rarities: &scores.rarities,
        hints,
        frames: &mentions.frames,
    };
    let read = leading
        .par_iter()
        .with_max_len(1)
        .map(|it| reader.read(graph, it.0));
    let mut readings: Vec<Reading<'g>> = on_workers(|| read.collect());

    for reading in &mut readings {
        reading.passages.retain(|passage| {
            filter.admits_place(passage.symbol) && counts(graph, &query, passage)
        });
    }
    add_texts(&query, &mut leading, &readings);

    let mut ranked = ranked(&leading, readings);
    ranked.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then(graph.files().order(a.file, b.file))
    });
    let named = meant(&mentions, &ranked);
    let is_sure = |it: &RankedFile<'g>| {
        it.coverage >= LEAST_COVERAGE || named.iter().any(|symbol| symbol.file == it.file)
    };
    Ranking {
        is_weak: !ranked.iter().take(LEADING_FILES).any(is_sure) && mentions.frames.is_empty(),
        is_only_names: mentions.is_all_there_is,
        named,
        files: ranked,
    }
}

/// The rest of a task tells which of several symbols a name means.
fn meant<'g>(mentions: &Mentions<'g>, ranked: &[RankedFile<'g>]) -> Vec<Symbol<'g>> {
    let passages = || {
        ranked
            .iter()
            .flat_map(|it| &it.passages)
            .filter_map(|it| it.0.symbol)
    };
    let mut meant = Vec::new();
    for namesakes in &mentions.symbols {
        let best = passages()
            .find(|it| namesakes.contains(it))
            .filter(|_| !mentions.is_all_there_is);
        meant.extend(
            best.or(namesakes.first().copied())
                .filter(|it| !meant.contains(it)),
        );
    }
    meant
}

/// The files that match at all, best first by what is known without reading them.
fn priors(
    graph: &Graph,
    query: &Query<'_>,
    scores: &FileScores,
    mentions: &Mentions<'_>,
    filter: &Filter,
    hints: &[Hint],
) -> Vec<(FileId, Signals)> {
    let admitted = || {
        graph
            .files()
            .iter()
            .filter(|(_, file)| filter.admits_file(file))
    };
    let best_text = best(admitted().map(|(id, _)| scores.scores[id.index()]));
    let mut all = Vec::new();
    for (id, file) in admitted() {
        let hint = hints.iter().find(|it| it.file == id);
        if scores.scores[id.index()] == 0.0 && hint.is_none() {
            continue;
        }
        let mut signals = mentions.files.get(&id).copied().unwrap_or_default();
        signals.0 = signals.0.map(f32::ln_1p);
        signals[Signal::Text] = scores.scores[id.index()] / best_text;
        signals[Signal::Meaning] = hint.map_or(0.0, |it| it.strength);
        signals[Signal::Size] = (file.lines as f32).ln_1p();
        if let Some(role) = role_signal(file, query) {
            signals[role] = 1.0;
        }
        all.push((signals.score(), id, signals));
    }
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter().map(|it| (it.1, it.2)).collect()
}

/// A test within a production file is no reason to change that file.
fn counts(graph: &Graph, query: &Query<'_>, passage: &Passage<'_>) -> bool {
    let role = graph.files()[passage.file].role;
    passage
        .symbol
        .is_none_or(|it| it.role() == role || Some(it.role()) == query.wanted)
}

fn add_texts(query: &Query<'_>, leading: &mut [(FileId, Signals)], readings: &[Reading<'_>]) {
    let wanted = query.wanted.unwrap_or(FileRole::Production);
    let voting = |reading: &Reading<'_>| -> Vec<f32> {
        let own = reading
            .passages
            .iter()
            .filter(|it| it.symbol.is_some_and(|it| it.role() == wanted));
        own.map(|it| it.score).collect()
    };
    let mut voters: Vec<f32> = readings.iter().flat_map(voting).collect();
    voters.sort_by(|a, b| b.total_cmp(a));
    let least_voter = voters.get(VOTERS - 1).copied().unwrap_or(0.0);
    for ((_, signals), reading) in leading.iter_mut().zip(readings) {
        let best_of =
            |score: fn(&Passage<'_>) -> f32| reading.passages.iter().map(score).fold(0.0, f32::max);
        let votes = voting(reading).into_iter().filter(|&it| it >= least_voter);
        signals[Signal::Votes] = votes.map(|it| it.powi(3)).sum::<f32>().sqrt();
        signals[Signal::BestSymbol] = best_of(|it| it.score);
        signals[Signal::BestName] = best_of(|it| it.name_score);
        signals[Signal::PathWords] = reading.path_score;
        signals[Signal::Phrases] = (reading.phrases as f32).ln_1p();
    }
    for signal in [
        Signal::Votes,
        Signal::BestSymbol,
        Signal::BestName,
        Signal::PathWords,
    ] {
        scale(leading, signal);
    }
}

/// Makes the best file's value 1.
fn scale(leading: &mut [(FileId, Signals)], signal: Signal) {
    let most = best(leading.iter().map(|it| it.1[signal]));
    leading.iter_mut().for_each(|it| it.1[signal] /= most);
}

fn ranked<'g>(leading: &[(FileId, Signals)], readings: Vec<Reading<'g>>) -> Vec<RankedFile<'g>> {
    let all = || readings.iter().flat_map(|it| &it.passages);
    let best_name = best(all().map(|it| it.name_score));
    let texts: Vec<Vec<f32>> = readings.iter().map(distinctive_scores).collect();
    let best_text = best(texts.iter().flatten().copied());
    let worth = |passage: &Passage<'_>, text: f32| {
        let kept = match passage.symbol.map(Symbol::definition) {
            Some(it) if it.kind.is_function() && it.last_line - it.line < LEAST_TELLING_LINES => {
                SHARE_KEPT_BY_ACCESSORS
            }
            Some(it) if it.kind.is_function() => 1.0,
            _ => SHARE_KEPT_BY_OTHERS,
        };
        let sum = text / best_text
            + NAME_SHARE * passage.name_score / best_name
            + MEANING_SHARE * passage.hint;
        sum * kept
    };
    let worths: Vec<f32> = all()
        .zip(texts.iter().flatten())
        .map(|(it, &text)| worth(it, text))
        .collect();
    let most = best(worths.iter().copied());
    let mut worths = worths.into_iter();
    let files = leading
        .iter()
        .zip(readings)
        .map(|(&(file, signals), reading)| {
            let mut passages: Vec<_> = reading
                .passages
                .into_iter()
                .zip(worths.by_ref().map(|it| it / most))
                .collect();
            passages.sort_by(|a, b| b.1.total_cmp(&a.1));
            RankedFile {
                file,
                score: signals.score(),
                passages,
                coverage: reading.coverage,
            }
        });
    files.collect()
}

/// Each passage's score, with less from the words that its whole file is about.
fn distinctive_scores(reading: &Reading<'_>) -> Vec<f32> {
    let mut holders: FxHashMap<usize, f32> = FxHashMap::default();
    for &(term, _) in reading.passages.iter().flat_map(|it| &it.terms) {
        *holders.entry(term).or_default() += 1.0;
    }
    let score = |passage: &Passage<'_>| {
        passage
            .terms
            .iter()
            .map(|it| it.1 / holders[&it.0].powf(COMMONNESS))
            .sum()
    };
    reading.passages.iter().map(score).collect()
}

/// Never 0, so that it can divide.
fn best(scores: impl Iterator<Item = f32>) -> f32 {
    scores.fold(f32::EPSILON, f32::max)
}

/// What counts against a file for its role. Data, templates and settings rank as documents do.
fn role_signal(file: &File, query: &Query<'_>) -> Option<Signal> {
    let role = match (file.role, file.language) {
        (FileRole::Test, _) | (_, Some(_)) => file.role,
        (_, None) => FileRole::Document,
    };
    match (role, query.wanted) {
        (_, Some(wanted)) if role == wanted => None,
        (_, Some(_)) | (FileRole::Test, None) => Some(Signal::Test),
        (FileRole::Production, None) => None,
        (FileRole::Document, None) => Some(Signal::Document),
        (FileRole::Example | FileRole::Generated | FileRole::Vendored, None) => {
            Some(Signal::Secondary)
        }
    }
}
