//! Ranking files and symbols for a task in words.
//!
//! Every file gets a BM25 score from the index's postings, and credit for being named in the query.
//! The best few dozen are then read, and each of their symbols is scored with BM25F. Nothing is stored
//! per symbol, which keeps the index small and quick to build; and all statistics come from live files,
//! so an updated index ranks as a new one does.
//!
//! A file's score is a weighted sum of text scores, each scaled by its best value for the query, and of
//! counts of mentions, each taken as `ln(1 + count)`. Ties go by path.

use callweave_facts::{FileId, FileRole};
use callweave_index::{File, Graph, Symbol, on_workers};
use rayon::prelude::*;

use crate::Filter;
use crate::bm25::score_files;
use crate::mentions::{Counts, Mentions};
use crate::passages::{Passage, Reader, Reading};
use crate::query::Query;

// The weights were fitted on commit messages and issues, to find the file that was then changed.
const FILE_TEXT: f32 = 2.9;
const BEST_SYMBOL: f32 = 1.2;
const BEST_HEADLINE_SYMBOL: f32 = 1.3;
const SYMBOL_VOTES: f32 = 2.0;
const PATH: f32 = 0.6;
const IDENTIFIER_MENTION: f32 = 1.8;
const MEMBER_MENTION: f32 = 0.9;
const PATH_MENTION: f32 = 1.5;
const MODULE_MENTION: f32 = 1.6;
const PHRASE: f32 = 0.9;
const TEST_PENALTY: f32 = 4.0;
const DOCUMENT_PENALTY: f32 = 2.4;
const SECONDARY_PENALTY: f32 = 1.3;
/// How many of the best symbols vote for their files.
const VOTERS: usize = 30;

/// How many files are read. One that its text and mentions leave below this rarely climbs to the top.
const FILES_READ: usize = 40;
/// A match is weak when no leading file has this share of the first line's words.
const LEAST_COVERAGE: f32 = 0.5;
const LEADING_FILES: usize = 3;

pub struct Ranking<'g> {
    /// Best first.
    pub files: Vec<RankedFile<'g>>,
    /// The symbols that the first line names outright, in its order.
    pub named: Vec<Symbol<'g>>,
    pub is_weak: bool,
}

pub struct RankedFile<'g> {
    pub file: FileId,
    pub score: f32,
    /// Best first, each with its score as a share of the best passage's in any file.
    pub passages: Vec<(Passage<'g>, f32)>,
    coverage: f32,
}

pub fn rank<'g>(graph: &'g Graph, text: &str, filter: &Filter) -> Ranking<'g> {
    let query = Query::new(text);
    let scores = score_files(graph, &query);
    let mentions = Mentions::find(graph, &query, &scores);
    let files = graph.files();

    let admitted = || files.iter().filter(|(_, file)| filter.admits_file(file));
    let best_text = best(admitted().map(|(id, _)| scores.scores[id.index()]));
    let mut leading: Vec<(FileId, f32)> = admitted()
        .filter(|(id, _)| scores.scores[id.index()] > 0.0)
        .map(|(id, file)| {
            let text = FILE_TEXT * scores.scores[id.index()] / best_text;
            let mentioned = mentions.files.get(&id).copied().map_or(0.0, mention_score);
            (id, text + mentioned - penalty(role_of(file), &query))
        })
        .collect();
    leading.sort_by(|a, b| b.1.total_cmp(&a.1));
    leading.truncate(FILES_READ);

    let reader = Reader {
        query: &query,
        rarities: &scores.rarities,
    };
    let read = leading.par_iter().with_max_len(1).map(|&(file, _)| {
        let mut reading = reader.read(graph, file);
        reading.passages.retain(|passage| match passage.symbol {
            Some(symbol) => filter.admits_symbol(symbol),
            None => filter.kind.is_none(),
        });
        reading
    });
    let readings: Vec<Reading<'g>> = on_workers(|| read.collect());
    let mut ranked = combine(graph, &query, &leading, readings);
    ranked.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then(files.order(a.file, b.file))
    });
    let mut first = ranked.iter().take(LEADING_FILES);
    Ranking {
        is_weak: !first.any(|it| it.coverage >= LEAST_COVERAGE),
        files: ranked,
        named: mentions.symbols,
    }
}

fn combine<'g>(
    graph: &Graph,
    query: &Query<'_>,
    leading: &[(FileId, f32)],
    readings: Vec<Reading<'g>>,
) -> Vec<RankedFile<'g>> {
    // A test within a production file is no reason to change that file.
    let counts = |passage: &&Passage<'_>| {
        let role = graph.files()[passage.file].role;
        passage
            .symbol
            .is_none_or(|it| it.role() == role || Some(it.role()) == query.wanted)
    };
    let may_vote = |passage: &&Passage<'_>| {
        let wanted = query.wanted.unwrap_or(FileRole::Production);
        passage.symbol.is_some_and(|it| it.role() == wanted)
    };
    let all = || readings.iter().flat_map(|it| &it.passages).filter(counts);
    let best_symbol = best(all().map(|it| it.score));
    let best_headline = best(all().map(|it| it.headline_score));
    let best_path = best(readings.iter().map(|it| it.path_score));
    let mut voters: Vec<f32> = all().filter(may_vote).map(|it| it.score).collect();
    voters.sort_by(|a, b| b.total_cmp(a));
    let least_voter = voters.get(VOTERS - 1).copied().unwrap_or(0.0);
    let votes = |reading: &Reading<'_>| {
        let scores = reading.passages.iter().filter(may_vote).map(|it| it.score);
        let voting = scores.filter(|&it| it >= least_voter);
        voting
            .map(|it| (it / best_symbol).powi(3))
            .sum::<f32>()
            .sqrt()
    };
    let best_votes = best(readings.iter().map(votes));

    let ranked = leading
        .iter()
        .zip(&readings)
        .map(|(&(file, prior), reading)| {
            let own = || reading.passages.iter().filter(counts);
            let score = prior
                + BEST_SYMBOL * best(own().map(|it| it.score)) / best_symbol
                + BEST_HEADLINE_SYMBOL * best(own().map(|it| it.headline_score)) / best_headline
                + SYMBOL_VOTES * votes(reading) / best_votes
                + PATH * reading.path_score / best_path
                + PHRASE * (reading.phrases as f32).ln_1p();
            let mut passages: Vec<_> = own()
                .map(|it| (it.clone(), it.score / best_symbol))
                .collect();
            passages.sort_by(|a, b| b.1.total_cmp(&a.1));
            RankedFile {
                file,
                score,
                passages,
                coverage: reading.coverage,
            }
        });
    ranked.collect()
}

/// Never 0, so that it can divide.
fn best(scores: impl Iterator<Item = f32>) -> f32 {
    scores.fold(f32::EPSILON, f32::max)
}

fn mention_score(counts: Counts) -> f32 {
    IDENTIFIER_MENTION * counts.identifiers.ln_1p()
        + MEMBER_MENTION * counts.members.ln_1p()
        + PATH_MENTION * counts.paths.ln_1p()
        + MODULE_MENTION * counts.modules.ln_1p()
}

/// Data, templates and settings rank as documents do.
fn role_of(file: &File) -> FileRole {
    match (file.role, file.language) {
        (FileRole::Test, _) | (_, Some(_)) => file.role,
        (_, None) => FileRole::Document,
    }
}

fn penalty(role: FileRole, query: &Query<'_>) -> f32 {
    match (role, query.wanted) {
        (_, Some(wanted)) if role == wanted => 0.0,
        (_, Some(_)) | (FileRole::Test, None) => TEST_PENALTY,
        (FileRole::Production, None) => 0.0,
        (FileRole::Document, None) => DOCUMENT_PENALTY,
        (FileRole::Example | FileRole::Generated | FileRole::Vendored, None) => SECONDARY_PENALTY,
    }
}
