//! Cheap edges whose removal leaves no cycle.
//!
//! The least such set is NP-hard to find. This is the local-ratio method of Demetrescu and Finocchi: take the lightest
//! edge's weight off every edge of some cycle until none is left, then put back the edges that were not needed.

use std::cmp::Reverse;
use std::collections::VecDeque;

/// Putting an edge back takes a search. Past so many steps in all, the rest stay cut.
const MOST_STEPS: usize = 20_000_000;

#[derive(Clone, Copy)]
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub weight: u32,
}

pub(super) struct Knot<'k> {
    arrows: &'k [Arrow],
    /// By node, the arrows that leave it.
    leaving: Vec<Vec<usize>>,
}

impl<'k> Knot<'k> {
    pub fn new(nodes: usize, arrows: &'k [Arrow]) -> Self {
        let mut leaving = vec![Vec::new(); nodes];
        arrows
            .iter()
            .enumerate()
            .for_each(|(place, it)| leaving[it.from].push(place));
        Self { arrows, leaving }
    }

    /// The lightest first.
    pub fn cuts(&self) -> Vec<usize> {
        let mut is_cut = self.wear_through();
        let mut cuts: Vec<usize> = (0..self.arrows.len()).filter(|&it| is_cut[it]).collect();
        cuts.sort_by_key(|&it| Reverse(self.arrows[it].weight));
        let mut steps = 0;
        cuts.retain(|&cut| {
            is_cut[cut] = steps > MOST_STEPS || self.way_back(cut, &is_cut, &mut steps).is_some();
            is_cut[cut]
        });
        cuts.sort_by_key(|&it| (self.arrows[it].weight, it));
        cuts
    }

    /// A shortest cycle that starts with an arrow.
    pub fn loop_through(&self, arrow: usize) -> Vec<usize> {
        let rest = self.way_back(arrow, &vec![false; self.arrows.len()], &mut 0);
        std::iter::once(arrow)
            .chain(rest.unwrap_or_default())
            .collect()
    }

    /// One depth-first search, which backs up to the first arrow that each cycle wears through.
    fn wear_through(&self) -> Vec<bool> {
        let mut left: Vec<u32> = self.arrows.iter().map(|it| it.weight.max(1)).collect();
        let nodes = self.leaving.len();
        let (mut next, mut depth) = (vec![0; nodes], vec![None; nodes]);
        let is_done = |next: &[usize], node: usize| next[node] == self.leaving[node].len();
        for start in 0..nodes {
            let mut path = vec![start];
            while let Some(&node) = path.last() {
                depth[node] = Some(path.len() - 1);
                let Some(&arrow) = self.leaving[node].get(next[node]) else {
                    depth[node] = None;
                    path.pop();
                    continue;
                };
                let to = self.arrows[arrow].to;
                if left[arrow] == 0 || is_done(&next, to) {
                    next[node] += 1;
                } else if let Some(first) = depth[to] {
                    let cycle: Vec<usize> = path[first..]
                        .iter()
                        .map(|&it| self.leaving[it][next[it]])
                        .collect();
                    let least = cycle.iter().map(|&it| left[it]).min().unwrap_or(0);
                    cycle.iter().for_each(|&it| left[it] -= least);
                    let kept = first + cycle.iter().take_while(|&&it| left[it] > 0).count() + 1;
                    path.drain(kept..).for_each(|it| depth[it] = None);
                } else {
                    path.push(to);
                }
            }
        }
        left.into_iter().map(|it| it == 0).collect()
    }

    /// A shortest way from an arrow's end to its start.
    fn way_back(&self, arrow: usize, is_cut: &[bool], steps: &mut usize) -> Option<Vec<usize>> {
        let Arrow {
            from: goal,
            to: start,
            ..
        } = self.arrows[arrow];
        let mut came_by = vec![None; self.leaving.len()];
        let mut pending = VecDeque::from([start]);
        while let Some(node) = pending.pop_front() {
            if node == goal {
                let back = |it: &usize| came_by[self.arrows[*it].from];
                let mut way: Vec<usize> = std::iter::successors(came_by[goal], back).collect();
                way.reverse();
                return Some(way);
            }
            *steps += self.leaving[node].len();
            for &next in self.leaving[node].iter().filter(|&&it| !is_cut[it]) {
                let to = self.arrows[next].to;
                if to != start && came_by[to].is_none() {
                    came_by[to] = Some(next);
                    pending.push_back(to);
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::is_cyclic_directed;
    use petgraph::graph::DiGraph;

    use super::*;

    fn is_cyclic(arrows: &[Arrow], cuts: &[usize]) -> bool {
        let kept = arrows.iter().enumerate().filter(|it| !cuts.contains(&it.0));
        is_cyclic_directed(&DiGraph::<(), ()>::from_edges(
            kept.map(|(_, it)| (it.from as u32, it.to as u32)),
        ))
    }

    #[test]
    fn the_cuts_break_every_cycle_and_none_is_spare() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..300 {
            let arrow = |_| Arrow {
                from: random.usize(..9),
                to: random.usize(..9),
                weight: random.u32(1..6),
            };
            let arrows: Vec<Arrow> = (0..22).map(arrow).filter(|it| it.from != it.to).collect();
            let knot = Knot::new(9, &arrows);
            let cuts = knot.cuts();
            assert!(!is_cyclic(&arrows, &cuts));
            for &cut in &cuts {
                assert!(is_cyclic(
                    &arrows,
                    &Vec::from_iter(cuts.iter().copied().filter(|&it| it != cut))
                ));
                let cycle = knot.loop_through(cut);
                let following = cycle.iter().cycle().skip(1);
                assert!(
                    cycle
                        .iter()
                        .zip(following)
                        .all(|(&a, &b)| arrows[a].to == arrows[b].from)
                );
            }
        }
    }

    #[test]
    fn one_shared_edge_is_cut_rather_than_three_lighter_ones() {
        let ends = [
            (0, 1, 3),
            (1, 2, 9),
            (2, 0, 2),
            (1, 3, 9),
            (3, 0, 2),
            (1, 4, 9),
            (4, 0, 2),
        ];
        let arrows = ends.map(|(from, to, weight)| Arrow { from, to, weight });
        assert_eq!(Knot::new(5, &arrows).cuts(), [0]);
    }
}
