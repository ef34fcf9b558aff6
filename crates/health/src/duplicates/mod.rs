//! Functions that are copies of one another, and how to merge them.
//!
//! Each body is read into tokens (`lexer`), which are reduced to a few hashes (`fingerprint`). Equal hashes give the
//! identical and the renamed copies, and MinHash proposes the near ones (`clusters`). Nothing is stored.

mod body;
mod clusters;
mod differences;
mod fingerprint;
mod functions;
mod group;
mod home;
mod inks;
mod lexer;
mod lexicon;
mod literals;
mod plan;
mod purpose;
mod risks;
#[cfg(test)]
mod tests;
mod token;

use std::cmp::Reverse;

use callweave_index::{Graph, Symbol};
use rustc_hash::FxHashMap;

pub use differences::{Departure, Differences, Parameter};
pub use functions::{LEAST_LINES, LEAST_TOKENS};
pub use group::{Group, Kind, Member};
pub use home::Home;
pub use inks::{Ink, inks};
pub use plan::{MOST_COMPARED, Plan};
pub use risks::{Risk, RiskKind};

use crate::Level;
use clusters::{Alike, clusters};
use functions::{Function, functions_of};

/// Below this, functions that merely follow one pattern outnumber the copies. The bands of MinHash are chosen for it.
pub const LEAST_SIMILARITY: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Options {
    /// The least for a near copy, from [`LEAST_SIMILARITY`] to 1.
    pub similarity: f64,
    pub with_tests: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            similarity: LEAST_SIMILARITY,
            with_tests: false,
        }
    }
}

pub struct Duplicates<'g> {
    /// By the lines that a merge would save, with those of a low level last. No function is in two.
    pub groups: Vec<Group<'g>>,
    /// How many functions were large enough to compare.
    pub compared: usize,
}

pub fn find(graph: &Graph, options: Options) -> Duplicates<'_> {
    let functions = functions_of(graph, options.with_tests);
    let mut clusters = clusters(&functions, options.similarity);
    drop_nested(&functions, &mut clusters);
    let mut groups: Vec<Group<'_>> = clusters
        .iter()
        .map(|it| Group::of(&functions, it))
        .collect();
    groups.sort_by_key(|it| {
        let first = it.members[0].symbol;
        (
            it.level == Level::Low,
            Reverse(it.lines_saved),
            first.path(),
            first.definition().span.start,
        )
    });
    Duplicates {
        groups,
        compared: functions.len(),
    }
}

/// Merging two functions merges what they hold, so an inner function counts in only one of them. Nor is a function
/// a copy of the wrapper around it.
fn drop_nested<'g>(functions: &[Function<'g>], clusters: &mut Vec<Vec<Alike>>) {
    let mut homes: FxHashMap<Symbol<'g>, usize> = FxHashMap::default();
    let has_copies = |cluster: &Vec<Alike>| cluster.iter().map(Vec::len).sum::<usize>() > 1;
    let retain = |cluster: &mut Vec<Alike>, keeps: &mut dyn FnMut(Symbol<'g>) -> bool| {
        cluster
            .iter_mut()
            .for_each(|set| set.retain(|&it| keeps(functions[it].symbol)));
        cluster.retain(|it| !it.is_empty());
    };
    for (place, cluster) in clusters.iter_mut().enumerate() {
        homes.extend(
            cluster
                .iter()
                .flatten()
                .map(|&it| (functions[it].symbol, place)),
        );
        retain(cluster, &mut |it| {
            it.outwards()
                .skip(1)
                .all(|it| homes.get(&it) != Some(&place))
        });
    }
    homes.retain(|_, place| has_copies(&clusters[*place]));
    for cluster in clusters.iter_mut() {
        let mut chosen = FxHashMap::default();
        retain(cluster, &mut |symbol| {
            let outer = symbol
                .outwards()
                .skip(1)
                .find_map(|it| Some((*homes.get(&it)?, it)));
            outer.is_none_or(|(place, outer)| *chosen.entry(place).or_insert(outer) == outer)
        });
    }
    clusters.retain(has_copies);
}

/// Each function that is worth comparing, with its lines, and a hash that its copies share if they differ only in
/// layout, comments and the names of variables.
pub fn prints(graph: &Graph) -> Vec<(Symbol<'_>, u32, u64)> {
    let functions = functions_of(graph, false).into_iter();
    functions
        .map(|it| (it.symbol, it.lines, it.print.meaning))
        .collect()
}
