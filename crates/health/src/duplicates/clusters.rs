//! Sorting functions into sets of copies.
//!
//! Three rounds go from the closest likeness to the loosest, and each moves whole sets of the round before, so a
//! near copy never parts two identical ones. A set is joined only by what is like its first function, and never by
//! way of a later one: a chain of small edits does not tie its two ends together. Every look-up is bounded, so
//! thousands of alike functions cost in proportion to their number.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::fingerprint::{BANDS, Fingerprint};
use super::functions::Function;

/// A function with fewer different runs is boilerplate or a table, and only the same text makes it a copy.
const LEAST_VARIETY: usize = 30;
/// What a parameter costs, in runs: it is declared, passed by each caller and used. Where the parameters would
/// outweigh the code that is shared, two functions only follow one pattern.
const VARIETY_TO_A_PARAMETER: usize = 10;
/// How many sets of one shape, or in one bucket, a function is held against.
const MOST_RIVALS: usize = 16;
/// How many of a set's first functions a near copy must be like.
const MOST_WITNESSES: usize = 8;

/// Indexes of functions that differ at most in names and constants. The first stands for all.
pub(super) type Alike = Vec<usize>;

/// Each cluster has two functions or more.
pub(super) fn clusters(functions: &[Function<'_>], least_similarity: f64) -> Vec<Vec<Alike>> {
    let mut all = near(
        functions,
        renamed(functions, identical(functions)),
        least_similarity,
    );
    all.retain(|it| it.len() > 1 || it[0].len() > 1);
    all
}

fn is_worth_merging(a: &Fingerprint, b: &Fingerprint) -> bool {
    let variety = a.variety.min(b.variety);
    a.meaning == b.meaning
        || variety >= LEAST_VARIETY && a.parameters(b) * VARIETY_TO_A_PARAMETER <= variety
}

fn identical(functions: &[Function<'_>]) -> Vec<Alike> {
    let (mut sets, mut places) = (Vec::<Alike>::new(), FxHashMap::default());
    for (index, it) in functions.iter().enumerate() {
        let key = (it.symbol.facts.language.family(), it.print.text);
        match *places.entry(key).or_insert(sets.len()) {
            new if new == sets.len() => sets.push(vec![index]),
            known => sets[known].push(index),
        }
    }
    sets
}

fn renamed(functions: &[Function<'_>], mut sets: Vec<Alike>) -> Vec<Alike> {
    let print = |set: &Alike| &functions[set[0]].print;
    let shape = |set: &Alike| {
        (
            functions[set[0]].symbol.facts.language.family(),
            print(set).shape,
        )
    };
    // Those with the same words come to stand together.
    sets.sort_by_key(|it| (shape(it), &print(it).vocabulary, print(it).meaning));
    let mut joined: Vec<Alike> = Vec::new();
    for set in sets {
        let rivals = joined
            .iter_mut()
            .rev()
            .take(MOST_RIVALS)
            .take_while(|it| shape(it) == shape(&set));
        let fitting = rivals.filter(|it| is_worth_merging(print(it), print(&set)));
        match fitting.min_by_key(|it| print(it).parameters(print(&set))) {
            Some(known) => known.extend(set),
            None => joined.push(set),
        }
    }
    joined
}

fn near(
    functions: &[Function<'_>],
    mut sets: Vec<Alike>,
    least_similarity: f64,
) -> Vec<Vec<Alike>> {
    let print = |set: &Alike| &functions[set[0]].print;
    sets.sort_by_key(|it| (Reverse(it.len()), Reverse(print(it).runs.len()), it[0]));
    let (mut clusters, mut buckets) = (Vec::<Vec<Alike>>::new(), Buckets::default());
    let mut rivals = Vec::new();
    for set in sets {
        let (own, family) = (
            print(&set),
            functions[set[0]].symbol.facts.language.family(),
        );
        let similarity = |other: &Alike| {
            let (lengths, is_kin) = (
                [own.runs.len(), print(other).runs.len()].map(|it| it as f64),
                functions[other[0]].symbol.facts.language.family() == family,
            );
            let may_reach =
                lengths[0].min(lengths[1]) >= least_similarity * lengths[0].max(lengths[1]);
            (is_kin && may_reach && is_worth_merging(own, print(other)))
                .then(|| own.similarity(print(other)))
                .filter(|&it| it >= least_similarity)
        };
        buckets.sharing(own, &mut rivals);
        let fitting = rivals.iter().filter_map(|&cluster| {
            let mut witnesses = clusters[cluster]
                .iter()
                .take(MOST_WITNESSES)
                .map(similarity);
            let to_first = witnesses.next()??;
            witnesses
                .all(|it| it.is_some())
                .then_some((to_first, cluster))
        });
        match fitting.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, cluster)) => clusters[cluster].push(set),
            None => {
                buckets.add((own.variety >= LEAST_VARIETY).then_some(own));
                clusters.push(vec![set]);
            }
        }
    }
    clusters
}

/// The clusters, by the bands of their first functions.
#[derive(Default)]
struct Buckets {
    latest: FxHashMap<(u8, u32), u32>,
    /// For each cluster and band, the one before it in that bucket.
    earlier: Vec<[Option<u32>; BANDS]>,
}

impl Buckets {
    /// Adds the next cluster. One without a fingerprint is never found.
    fn add(&mut self, print: Option<&Fingerprint>) {
        let cluster = self.earlier.len() as u32;
        let earlier = std::array::from_fn(|band| {
            self.latest
                .insert((band as u8, print?.bands[band]), cluster)
        });
        self.earlier.push(earlier);
    }

    /// Replaces `found` with the clusters that share a band, in order.
    fn sharing(&self, print: &Fingerprint, found: &mut Vec<usize>) {
        found.clear();
        for (band, &key) in print.bands.iter().enumerate() {
            let latest = self.latest.get(&(band as u8, key)).copied();
            let bucket = std::iter::successors(latest, |&it| self.earlier[it as usize][band]);
            found.extend(bucket.take(MOST_RIVALS).map(|it| it as usize));
        }
        found.sort_unstable();
        found.dedup();
    }
}
