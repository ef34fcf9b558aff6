//! The dependencies between files, summed over whatever parts the files are grouped into.

use std::collections::BTreeMap;

use callweave_facts::FileId;
use callweave_index::Graph;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use super::Dependency;
use super::dependencies::{Dependencies, is_judged};

pub struct Parts {
    /// With how many files each has. A part stands before those that it depends on, as far as cycles allow.
    pub parts: Vec<(String, usize)>,
    pub ties: Vec<Tie>,
}

pub struct Tie {
    /// A place among the parts, as is `to`.
    pub from: usize,
    pub to: usize,
    /// Whether there is a way back.
    pub is_cyclic: bool,
    pub dependencies: Vec<Dependency>,
}

/// A production file for which `part_of` gives `None` is left out.
pub fn find(graph: &Graph, part_of: impl Fn(&str) -> Option<String>) -> Parts {
    let judged = graph.files().iter().filter(|it| is_judged(graph, it.0));
    let homes: BTreeMap<FileId, String> = judged
        .filter_map(|(id, it)| Some((id, part_of(&it.path)?)))
        .collect();
    let mut sizes = BTreeMap::<&str, usize>::new();
    homes
        .values()
        .for_each(|it| *sizes.entry(it).or_default() += 1);
    let mut network = DiGraph::<&str, ()>::new();
    let nodes: BTreeMap<&str, _> = sizes.keys().map(|&it| (it, network.add_node(it))).collect();

    let mut files = Vec::from_iter(homes.keys().copied());
    files.sort_by(|&a, &b| graph.files().order(a, b));
    let mut ties = BTreeMap::<_, Vec<Dependency>>::new();
    for dependency in Dependencies::new(graph).of_all(&files) {
        let [from, to] =
            [dependency.from, dependency.to].map(|it| homes.get(&it).map(|it| nodes[&**it]));
        if let Some(ends) = from.zip(to).filter(|it| it.0 != it.1) {
            ties.entry(ends).or_default().push(dependency.clone());
        }
    }
    network.extend_with_edges(ties.keys().copied());

    let (mut order, mut tangle_of) = (Vec::new(), BTreeMap::new());
    for (number, mut tangle) in tarjan_scc(&network).into_iter().rev().enumerate() {
        tangle.sort();
        tangle_of.extend(tangle.iter().map(|&it| (it, number)));
        // Within a tangle, the part that takes the most and gives the least goes first, so that few ties lead back.
        let weight = |from, to| ties.get(&(from, to)).map_or(0, |it| it.len() as i64);
        let surplus = |it| {
            tangle
                .iter()
                .map(|&other| weight(it, other) - weight(other, it))
                .sum::<i64>()
        };
        let mut left = Vec::from_iter(tangle.iter().map(|&it| (surplus(it), it)));
        while let Some(first) = (0..left.len()).max_by_key(|&it| left[it].0) {
            let (_, taken) = left.remove(first);
            left.iter_mut()
                .for_each(|(surplus, it)| *surplus -= weight(*it, taken) - weight(taken, *it));
            order.push(taken);
        }
    }
    let places: BTreeMap<_, usize> = order.iter().copied().zip(0..).collect();
    let ties = ties.into_iter().map(|((from, to), dependencies)| Tie {
        from: places[&from],
        to: places[&to],
        is_cyclic: tangle_of[&from] == tangle_of[&to],
        dependencies,
    });
    Parts {
        parts: order
            .iter()
            .map(|&it| (network[it].to_owned(), sizes[network[it]]))
            .collect(),
        ties: ties.collect(),
    }
}
