//! BM25 over whole files, from the index's postings.

use callweave_index::Graph;

use crate::query::Query;

/// How soon repeats of a word stop counting, and how much a long text is marked down: the usual values.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// What a count is divided by in a text of this many times the usual length.
pub(crate) fn length_norm(relative_length: f32) -> f32 {
    1.0 - B + B * relative_length
}

pub(crate) fn saturate(count: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1)
}

pub(crate) struct FileScores {
    /// By file id.
    pub scores: Vec<f32>,
    /// By term, its inverse document frequency.
    pub rarities: Vec<f32>,
    /// That of a word which one file has.
    pub most_rarity: f32,
}

pub(crate) fn score_files(graph: &Graph, query: &Query<'_>) -> FileScores {
    let files = graph.files();
    let count = files.ids().len() as f32;
    let words: u64 = files.iter().map(|(_, it)| u64::from(it.words)).sum();
    let usual_length = (words as f32 / count).max(1.0);
    let rarity = |holders: f32| ((count - holders + 0.5) / (holders + 0.5)).ln_1p();

    let slots = files.ids().iter().map(|it| it.index() + 1).max();
    let mut scores = vec![0.0; slots.unwrap_or(0)];
    let mut rarities = Vec::with_capacity(query.terms.len());
    for term in &query.terms {
        let holders = graph.files_with(term.word);
        let rarity = rarity(holders.len() as f32);
        rarities.push(rarity);
        for (file, count) in holders {
            let norm = length_norm(files[file].words as f32 / usual_length);
            scores[file.index()] += term.weight * rarity * saturate(count as f32 / norm);
        }
    }
    FileScores {
        scores,
        rarities,
        most_rarity: rarity(1.0),
    }
}
