//! Which production files depend on which, and how central that makes each.

use callweave_facts::{FileId, FileRole, folder_of};
use callweave_index::{Graph, Link, on_workers};
use callweave_resolve::{Edge, EdgeKind, Evidence, Target};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// Shortest ways are followed from so many files. Up to that, betweenness is exact; beyond, its cost grows with the
/// edges alone.
const MOST_SOURCES: usize = 256;

pub(super) struct Dependencies<'g> {
    graph: &'g Graph,
    /// By path. The other lists go by the places in this one.
    pub files: Vec<FileId>,
    uses: Vec<Vec<usize>>,
}

fn target_file(edge: &Edge) -> Option<FileId> {
    match edge.target {
        Target::Symbol(symbol) => Some(symbol.file),
        Target::File(file) => Some(file),
        _ => None,
    }
}

/// Whether either file imports the other or its package, or uses anything in it.
pub fn are_linked(graph: &Graph, a: FileId, b: FileId) -> bool {
    let uses = |from: FileId, to: FileId| {
        let (resolution, folder) = (graph.edges(from), folder_of(&graph.files()[to].path));
        resolution.folders.iter().any(|it| it == folder)
            || (resolution.edges.iter())
                .any(|it| it.evidence <= Evidence::Inferred && target_file(it) == Some(to))
    };
    uses(a, b) || uses(b, a)
}

impl<'g> Dependencies<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let production = graph.files().iter();
        let production = production.filter(|it| it.1.is_production_source());
        let files: Vec<FileId> = production.map(|it| it.0).collect();
        let places: FxHashMap<FileId, usize> = files.iter().copied().zip(0..).collect();
        let uses_of = |&file: &FileId| {
            // A type that happens to satisfy an interface does not depend on it.
            let is_use = |it: &Link<'_>| {
                it.edge.evidence <= Evidence::Inferred
                    && it.edge.kind != EdgeKind::Override
                    && it.reference().is_some()
                    && target_file(it.edge).is_some_and(|it| it != file)
                    && it.role() == FileRole::Production
            };
            let links = graph.links(file).filter(is_use);
            let mut used: Vec<usize> = links
                .filter_map(|it| places.get(&target_file(it.edge)?).copied())
                .collect();
            used.sort_unstable();
            used.dedup();
            used
        };
        let uses = on_workers(|| files.par_iter().map(uses_of).collect());
        Self { graph, files, uses }
    }

    pub fn fan_in(&self) -> Vec<u32> {
        let mut users = vec![0; self.files.len()];
        self.uses.iter().flatten().for_each(|&it| users[it] += 1);
        users
    }

    /// The sample goes by the hashes of the paths, so a new file replaces one of it at most.
    pub fn betweenness(&self) -> Vec<f64> {
        let path = |place: usize| &self.graph.files()[self.files[place]].path;
        let sources = (0..self.files.len()).filter(|&it| !self.uses[it].is_empty());
        let mut sources: Vec<usize> = sources.collect();
        sources.sort_by_cached_key(|&it| xxh3_64(path(it).as_bytes()));
        sources.truncate(MOST_SOURCES);
        betweenness(&self.uses, &sources)
    }
}

/// Brandes's algorithm, as a share of the pairs that are joined at all.
fn betweenness(uses: &[Vec<usize>], sources: &[usize]) -> Vec<f64> {
    #[derive(Clone, Copy, Default)]
    struct Visit {
        distance: Option<u32>,
        /// How many shortest ways lead here.
        ways: f64,
        /// How many files are reached through here, counting part of one that has other ways too.
        beyond: f64,
    }
    let (mut through, mut pairs) = (vec![0.0; uses.len()], 0);
    let mut visits = vec![Visit::default(); uses.len()];
    for &source in sources {
        (visits[source].distance, visits[source].ways) = (Some(0), 1.0);
        let (mut met, mut next) = (vec![source], 0);
        while let Some(&from) = met.get(next) {
            let Visit { distance, ways, .. } = visits[from];
            let further = distance.map(|it| it + 1);
            for &to in &uses[from] {
                if visits[to].distance.is_none() {
                    visits[to].distance = further;
                    met.push(to);
                }
                if visits[to].distance == further {
                    visits[to].ways += ways;
                }
            }
            next += 1;
        }
        for &from in met[1..].iter().rev() {
            let Visit { distance, ways, .. } = visits[from];
            let onwards = uses[from].iter().map(|&it| visits[it]);
            let onwards = onwards.filter(|it| it.distance > distance);
            visits[from].beyond = onwards.map(|it| ways / it.ways * (1.0 + it.beyond)).sum();
            through[from] += visits[from].beyond;
        }
        pairs += met.len() - 1;
        met.iter().for_each(|&it| visits[it] = Visit::default());
    }
    let share = |it: f64| it / pairs.max(1) as f64;
    through.into_iter().map(share).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_ways_share_a_pair() {
        // A diamond with a tail joins nine pairs.
        let uses = [vec![1, 2], vec![3], vec![3], vec![4], vec![]];
        let expected = [0.0, 1.0, 1.0, 3.0, 0.0].map(|it| it / 9.0);
        assert_eq!(betweenness(&uses, &[0, 1, 2, 3]), expected);
    }

    #[test]
    fn a_sample_finds_the_share_of_a_hub() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut uses_of = |_| {
            let mut used = vec![random.usize(..2_000), random.usize(..2_000)];
            used.extend((random.usize(..10) == 0).then_some(0));
            used
        };
        let mut uses: Vec<Vec<usize>> = (0..2_000).map(&mut uses_of).collect();
        uses[0] = (1..100).collect();
        let all: Vec<usize> = (0..uses.len()).collect();
        let exact = betweenness(&uses, &all)[0];
        let sampled = betweenness(&uses, &all[..MOST_SOURCES])[0];
        assert!(
            exact > 0.5 && (exact - sampled).abs() < 0.05,
            "{exact} {sampled}"
        );
    }
}
