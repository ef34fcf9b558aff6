//! The calls around some symbols, few enough to draw.

use std::collections::BTreeMap;

use callweave_facts::FileRole;
use callweave_impact::calls::{Call, calls_backwards, calls_onwards};
use callweave_index::Symbol;
use callweave_resolve::Evidence;
use callweave_wiring::Wiring;

use super::{Handle, Views};
use crate::Failure;
use crate::targets::choose_symbol;

/// In each direction. A taller column no longer fits a screen.
const MOST_NEIGHBOURS: usize = 10;

#[derive(Default)]
pub struct Neighbourhood {
    /// The first is the target.
    pub symbols: Vec<Neighbour>,
    pub arrows: Vec<Arrow>,
}

pub struct Neighbour {
    pub handle: Handle,
    pub is_test: bool,
    pub is_open: bool,
    /// The callers and callees that are not drawn although it is open.
    pub left_out: usize,
}

pub struct Arrow {
    /// A place among the symbols, as is `to`.
    pub from: usize,
    pub to: usize,
    /// The strongest of the sites that it stands for.
    pub evidence: Evidence,
}

/// The other ends of some calls: production code and strong evidence first.
fn ranked<'g>(
    calls: Vec<Call<'g>>,
    end: impl Fn(&Call<'g>) -> Option<Symbol<'g>>,
) -> Vec<(Symbol<'g>, Evidence)> {
    let ends = calls.iter().filter_map(|call| {
        let symbol = end(call)?.outwards().find(|it| it.stands_alone())?;
        // Which override runs is never proven.
        let least = if call.via.is_some() {
            Evidence::Inferred
        } else {
            Evidence::Exact
        };
        Some((symbol, call.evidence().max(least)))
    });
    let mut ends = Vec::from_iter(ends);
    ends.sort_by_key(|(symbol, evidence)| (symbol.role(), *evidence));
    let mut seen = rustc_hash::FxHashSet::default();
    ends.retain(|it| seen.insert(it.0));
    ends
}

impl Views<'_> {
    /// The target with its callers and callees, and those of each symbol in `opened` that has come into view.
    pub fn neighbourhood(self, target: &str, opened: &[Handle]) -> Result<Neighbourhood, Failure> {
        self.project.run(self.progress, |session| {
            let graph = session.graph()?;
            let wiring = Wiring::new(graph);
            let centre = choose_symbol(session, target, "the graph")?.0;
            let opened = Vec::from_iter(
                opened
                    .iter()
                    .filter_map(|it| it.find(graph))
                    .chain([centre]),
            );
            let (mut symbols, mut arrows) = (vec![(centre, 0)], BTreeMap::new());
            let mut next = 0;
            while let Some(&(symbol, _)) = symbols.get(next) {
                if opened.contains(&symbol) {
                    let callers = ranked(calls_backwards(&wiring, symbol), |it| it.link.within());
                    let callees = ranked(calls_onwards(&wiring, symbol), |it| Some(it.callee));
                    for (ends, is_outward) in [(callers, false), (callees, true)] {
                        for (rank, (other, evidence)) in ends.into_iter().enumerate() {
                            let place = match symbols.iter().position(|it| it.0 == other) {
                                Some(place) => place,
                                None if rank < MOST_NEIGHBOURS => {
                                    symbols.push((other, 0));
                                    symbols.len() - 1
                                }
                                None => {
                                    symbols[next].1 += 1;
                                    continue;
                                }
                            };
                            arrows.insert(
                                if is_outward {
                                    (next, place)
                                } else {
                                    (place, next)
                                },
                                evidence,
                            );
                        }
                    }
                }
                next += 1;
            }
            let symbols = symbols.into_iter().map(|(symbol, left_out)| Neighbour {
                handle: Handle::of(symbol),
                is_test: symbol.role() == FileRole::Test,
                is_open: opened.contains(&symbol),
                left_out,
            });
            let arrows =
                arrows
                    .into_iter()
                    .map(|((from, to), evidence)| Arrow { from, to, evidence });
            Ok(Neighbourhood {
                symbols: symbols.collect(),
                arrows: arrows.collect(),
            })
        })
    }
}
