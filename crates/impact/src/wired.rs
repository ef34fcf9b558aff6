//! The steps of a walk that routes, requests and dispatch by name add.

use std::rc::Rc;

use callweave_facts::FileId;
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::Evidence;
use callweave_wiring::{Handler, Wire, Wiring};
use rustc_hash::FxHashMap;

use crate::reach::Step;
use crate::{Dependent, Node};

/// A listener or a handler runs nearly whenever it is asked to.
const WIRE: u32 = 2;
const UNSURE_WIRE: u32 = 4;
/// Finding a route's requests parses files. Code behind more routes than this has tests enough.
const MOST_ROUTES_FOLLOWED: usize = 20;

/// A route that runs the code from which a walk began.
#[derive(Clone, Copy)]
pub struct Reached {
    /// An index into [`Wiring::routes`].
    pub route: usize,
    /// In steps from the handler or the guard.
    pub distance: u32,
    pub evidence: Evidence,
    pub is_by_guard: bool,
}

pub(crate) struct Wired<'g> {
    pub wiring: Wiring<'g>,
    /// Of the latest walk, likeliest first.
    pub reached: Vec<Reached>,
    places: FxHashMap<usize, usize>,
    followed: usize,
    /// In these files, only these lines of a seed count.
    pub focus: FxHashMap<FileId, Vec<u32>>,
    dispatch_to: FxHashMap<Symbol<'g>, Rc<[Wire]>>,
    dispatch_within: FxHashMap<FileId, Rc<[Wire]>>,
    requests_to: FxHashMap<usize, Rc<[Wire]>>,
}

impl<'g> Wired<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            wiring: Wiring::new(graph),
            reached: Vec::new(),
            places: FxHashMap::default(),
            followed: 0,
            focus: FxHashMap::default(),
            dispatch_to: FxHashMap::default(),
            dispatch_within: FxHashMap::default(),
            requests_to: FxHashMap::default(),
        }
    }

    pub fn begin(&mut self, follows_requests: bool) {
        self.reached.clear();
        self.places.clear();
        self.followed = if follows_requests {
            0
        } else {
            MOST_ROUTES_FOLLOWED
        };
    }

    /// From a symbol that is a handler, a guard or a listener.
    pub fn steps_from(
        &mut self,
        met: Dependent<'g>,
        symbol: Symbol<'g>,
        incoming: &[Link<'g>],
    ) -> Vec<Step<'g>> {
        let wires = self.dispatch_to.entry(symbol);
        let wires = wires
            .or_insert_with(|| self.wiring.dispatch_to(symbol, incoming).wires.into())
            .clone();
        let mut steps: Vec<Step<'g>> = wires.iter().map(|it| self.step(it)).collect();
        for route in self.wiring.routes().running(symbol.id()).to_vec() {
            let own = &self.wiring.routes().all[route];
            let runs = |code: &Handler| runs(code, symbol, met.through);
            if own.code().any(runs) {
                steps.extend(self.reach(route, !runs(&own.handler), met.distance, met.evidence));
            }
        }
        steps
    }

    /// From a line that may stand in a handler or a listener with no name. `met` is what the line depends on.
    pub fn steps_at(&mut self, met: Dependent<'g>, link: Link<'g>) -> Vec<Step<'g>> {
        let met = Dependent {
            distance: met.distance + 1,
            evidence: met.evidence.max(link.edge.evidence),
            ..met
        };
        self.steps_in(link.file, met, |it| it.lines().contains(&link.line()))
    }

    /// From the code at which a walk begins, which may hold such handlers.
    pub fn steps_in_seed(&mut self, seed: Dependent<'g>) -> Vec<Step<'g>> {
        let (graph, Node { file, symbol }) = (self.wiring.graph, seed.node);
        let focus = self.focus.get(&file).cloned();
        self.steps_in(file, seed, |it| {
            graph.standing_at(file, it.line) == symbol
                && focus
                    .as_ref()
                    .is_none_or(|lines| lines.iter().any(|line| it.lines().contains(line)))
        })
    }

    fn steps_in(
        &mut self,
        file: FileId,
        met: Dependent<'g>,
        is_it: impl Fn(&Handler) -> bool,
    ) -> Vec<Step<'g>> {
        if met.evidence > Evidence::Inferred {
            return Vec::new();
        }
        let wires = self.dispatch_within.entry(file);
        let wires = wires
            .or_insert_with(|| self.wiring.dispatch_within(file).into())
            .clone();
        let mut steps: Vec<Step<'g>> = wires
            .iter()
            .filter(|it| is_it(&it.to))
            .map(|it| self.step(it))
            .collect();
        let routes = self.wiring.routes();
        let own = routes.anonymous_in(file).filter(|it| is_it(it.1));
        let own: Vec<(usize, bool)> = own
            .map(|(route, code)| (route, *code != routes.all[route].handler))
            .collect();
        for (route, is_by_guard) in own {
            steps.extend(self.reach(route, is_by_guard, met.distance, met.evidence));
        }
        steps
    }

    fn reach(
        &mut self,
        route: usize,
        is_by_guard: bool,
        distance: u32,
        evidence: Evidence,
    ) -> Vec<Step<'g>> {
        let new = Reached {
            route,
            distance,
            evidence,
            is_by_guard,
        };
        if let Some(&place) = self.places.get(&route) {
            if self.reached[place].is_by_guard && !is_by_guard {
                self.reached[place] = new;
            }
            return Vec::new();
        }
        self.places.insert(route, self.reached.len());
        self.reached.push(new);
        self.followed += 1;
        if self.followed > MOST_ROUTES_FOLLOWED {
            return Vec::new();
        }
        let wires = self.requests_to.entry(route);
        let wires = wires
            .or_insert_with(|| self.wiring.requests_to(route).into())
            .clone();
        wires.iter().map(|it| self.step(it)).collect()
    }

    fn step(&self, wire: &Wire) -> Step<'g> {
        let node = Node {
            file: wire.from.file,
            symbol: self
                .wiring
                .graph
                .standing_at(wire.from.file, wire.from.line),
        };
        (
            node,
            if wire.evidence == Evidence::Exact {
                WIRE
            } else {
                UNSURE_WIRE
            },
            wire.evidence,
        )
    }
}

/// A method that a class inherits does not lead, for that class, to the override that a sibling has.
fn runs(code: &Handler, symbol: Symbol<'_>, through: Option<Symbol<'_>>) -> bool {
    let is_part = |it: &Symbol<'_>| code.parts.contains(&it.id());
    let is_a_siblings = |it: Symbol<'_>| !is_part(&it) && it.overridden().iter().any(is_part);
    code.symbol == Some(symbol.id()) || is_part(&symbol) && !through.is_some_and(is_a_siblings)
}
