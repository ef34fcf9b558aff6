//! Walking from code to all that depends on it, likeliest first.
//!
//! A step's *cost* is about the negative logarithm, in tenths, of the chance that running the dependent runs
//! the code. A plain call at the top of a function is nearly free. A call under conditions, through one of
//! many overrides, or of an unproven target costs more. Dijkstra's walk then meets the dependents in the order
//! in which a change is likely to show in them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use callweave_facts::{DefinitionKey, DefinitionKind, FileId, FileRole, folder_of};
use callweave_index::{Graph, Link, Symbol, on_workers};
use callweave_languages::customs_of;
use callweave_resolve::{EdgeKind, Evidence, Target};
use callweave_wiring::Wiring;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::calls::{dispatches, runs};
use crate::fixtures::{served_by, shared_suite};
use crate::wired::{Reached, Wired};

const CALL: u32 = 1;
/// For each block that a call stands in, within its function. About half of them run.
const BLOCK: u32 = 6;
/// For each doubling of the caller's complexity, which may hide an early return.
const BRANCHING: u32 = 1;
const INFERRED: u32 = 2;
const AMBIGUOUS: u32 = 15;
/// For each doubling of the methods that a call may run.
const RIVALS: u32 = 7;
/// A function that is passed or stored, or is defined in the dependent, may never be called.
const HANDED_ON: u32 = 6;
/// A type that is only named runs none of its code.
const NAMED: u32 = 15;
/// From a method that the language or a library calls, to its type.
const IMPLICIT: u32 = 15;
/// From any symbol to its type or its file, when nothing is known of who calls it.
const NEARBY: u32 = 35;
const IMPORT: u32 = 10;
/// One chance in twenty thousand. Beyond it, everything depends on everything.
const MOST_COST: u32 = 100;
/// No one step costs more, so a walk that has passed this has met every direct dependent.
pub(crate) const DEAREST_STEP: u32 = 40;
/// Indexing this many files takes about as long as handing them to other threads.
const MOST_INDEXED_IN_TURN: usize = 4;

/// A symbol that stands alone, or the code at the top of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node<'g> {
    pub file: FileId,
    pub symbol: Option<Symbol<'g>>,
}

impl<'g> Node<'g> {
    pub fn of(symbol: Symbol<'g>) -> Self {
        Self {
            file: symbol.file,
            symbol: Some(symbol),
        }
    }

    pub fn top(file: FileId) -> Self {
        Self { file, symbol: None }
    }

    pub fn around(link: Link<'g>) -> Self {
        let mut outwards = link.within().into_iter().flat_map(Symbol::outwards);
        Self {
            file: link.file,
            symbol: outwards.find(|it| it.stands_alone()),
        }
    }

    /// The symbol's text, or the whole file's. Empty if it can no longer be read.
    pub fn source(self, graph: &'g Graph) -> &'g str {
        let text = graph.text(self.file).map_or("", |it| it.as_str());
        self.symbol.map_or(text, |it| it.definition().span.of(text))
    }

    pub fn role(self, graph: &Graph) -> FileRole {
        self.symbol
            .map_or(graph.files()[self.file].role, Symbol::role)
    }
}

#[derive(Clone, Copy)]
pub struct Dependent<'g> {
    pub node: Node<'g>,
    /// In steps; 0 for where the walk began.
    pub distance: u32,
    /// Of the weakest step on the way. A step that is only a guess is ambiguous.
    pub evidence: Evidence,
    pub(crate) cost: u32,
    /// The override from which the way came by dispatch.
    pub(crate) through: Option<Symbol<'g>>,
}

/// A file's edges to symbols, as indexes sorted by target.
type Targets = Rc<[(FileId, DefinitionKey, u32)]>;

/// Keeps what one walk has read for the next.
pub struct Walker<'g> {
    pub graph: &'g Graph,
    targets: FxHashMap<FileId, Targets>,
    rivals: FxHashMap<Symbol<'g>, u32>,
    wired: Wired<'g>,
}

pub(crate) type Step<'g> = (Node<'g>, u32, Evidence);

impl<'g> Walker<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            targets: FxHashMap::default(),
            rivals: FxHashMap::default(),
            wired: Wired::new(graph),
        }
    }

    pub fn wiring(&self) -> &Wiring<'g> {
        &self.wired.wiring
    }

    /// Of the handlers with no name in a file's seeds, only those that hold one of these lines count.
    pub fn focus(&mut self, file: FileId, lines: Vec<u32>) {
        self.wired.focus.insert(file, lines);
    }

    /// Those that the latest walk with no guesses has met so far, likeliest first.
    pub fn routes_reached(&self) -> &[Reached] {
        &self.wired.reached
    }

    /// Walks over at most so many dependents, only to meet routes.
    pub fn find_routes(&mut self, seeds: &[Node<'g>], most: usize) {
        self.wired.begin(false);
        if !self.wiring().routes().all.is_empty() {
            self.walk(seeds, false).take(most).for_each(drop);
        }
    }

    /// The seeds, then what depends on them by exact and inferred edges and by dispatch.
    pub fn dependents(&mut self, seeds: &[Node<'g>]) -> impl Iterator<Item = Dependent<'g>> {
        self.wired.begin(true);
        self.walk(seeds, false)
    }

    /// With `guesses`, also by ambiguous edges, and from a symbol to the users of its type or its file.
    pub(crate) fn walk(
        &mut self,
        seeds: &[Node<'g>],
        guesses: bool,
    ) -> impl Iterator<Item = Dependent<'g>> {
        let mut met = Met::default();
        for &node in seeds {
            met.offer(Dependent {
                node,
                distance: 0,
                evidence: Evidence::Exact,
                cost: 0,
                through: None,
            });
        }
        let mut last: Option<Dependent<'g>> = None;
        std::iter::from_fn(move || {
            if let Some(from) = last {
                let dispatched = from
                    .node
                    .symbol
                    .map(|it| self.dispatched(from, it, guesses));
                let through = dispatched
                    .as_ref()
                    .filter(|it| !it.is_empty())
                    .and_then(|_| last_override(from));
                let steps = self
                    .steps(from, guesses, through.is_some())
                    .into_iter()
                    .map(|it| (it, from.through));
                let dispatched = dispatched.into_iter().flatten().map(|it| (it, through));
                for ((node, cost, evidence), through) in steps.chain(dispatched) {
                    if from.cost + cost <= MOST_COST && (guesses || evidence < Evidence::Ambiguous)
                    {
                        met.offer(Dependent {
                            node,
                            distance: from.distance + 1,
                            evidence: evidence.max(from.evidence),
                            cost: from.cost + cost,
                            through,
                        });
                    }
                }
            }
            last = met.take();
            last
        })
    }

    fn steps(&mut self, from: Dependent<'g>, guesses: bool, is_dispatched: bool) -> Vec<Step<'g>> {
        let mut steps = match from.distance == 0 && !guesses {
            true => self.wired.steps_in_seed(from),
            false => Vec::new(),
        };
        let Some(symbol) = from.node.symbol else {
            if guesses || from.distance == 0 {
                steps.extend(self.importers(from.node.file));
            }
            return steps;
        };
        let incoming = self.incoming(symbol);
        if !guesses {
            steps.extend(self.wired.steps_from(from, symbol, &incoming));
        }
        for link in incoming {
            let cost = match link.edge.kind {
                _ if runs(link) => 0,
                EdgeKind::Value => HANDED_ON,
                EdgeKind::Read | EdgeKind::Write | EdgeKind::Inherit => 0,
                EdgeKind::Lambda if from.distance == 0 => 0,
                EdgeKind::Type if from.distance == 0 => NAMED,
                _ => continue,
            };
            steps.extend(self.steps_by(from, link, cost, guesses));
        }
        let kind = symbol.definition().kind;
        let holder = symbol.outwards().skip(1).find(|it| is_code(*it));
        if let Some(holder) = holder.filter(|_| kind != DefinitionKind::TestCase) {
            steps.push((Node::of(holder), HANDED_ON, Evidence::Inferred));
        }
        steps.extend(shared_suite(symbol).map(|it| (Node::of(it), CALL, Evidence::Exact)));
        if symbol.role() == FileRole::Test {
            let served = served_by(symbol).into_iter();
            steps.extend(served.map(|it| (Node::of(it), CALL, Evidence::Inferred)));
        }
        if guesses {
            let is_implicit = (customs_of(symbol.facts.language).is_implicit)(symbol.name());
            let cost = if is_implicit || steps.is_empty() && !is_dispatched {
                IMPLICIT
            } else {
                NEARBY
            };
            steps.push(match symbol.holder() {
                Some(holder) => (Node::of(holder), cost, Evidence::Ambiguous),
                None => (Node::top(symbol.file), NEARBY, Evidence::Ambiguous),
            });
        }
        steps
    }

    /// To the calls of what a method overrides.
    fn dispatched(
        &mut self,
        from: Dependent<'g>,
        symbol: Symbol<'g>,
        guesses: bool,
    ) -> Vec<Step<'g>> {
        let mut steps = Vec::new();
        if !matches!(
            symbol.definition().kind,
            DefinitionKind::Method | DefinitionKind::Property
        ) {
            return steps;
        }
        for declared in symbol.overridden() {
            let rivals = *self
                .rivals
                .entry(declared)
                .or_insert_with(|| declared.overrides().len() as u32);
            let links = self.incoming(declared).into_iter();
            let links = links.filter(|&it| runs(it) && dispatches(it));
            // Production code runs a test's override only within that test.
            let links =
                links.filter(|it| symbol.role() != FileRole::Test || it.role() == FileRole::Test);
            steps
                .extend(links.flat_map(|it| {
                    self.steps_by(from, it, RIVALS * (rivals + 1).ilog2(), guesses)
                }));
        }
        steps
    }

    /// To where an edge starts, and to what asks for the handler with no name that it may stand in.
    fn steps_by(
        &mut self,
        from: Dependent<'g>,
        link: Link<'g>,
        cost: u32,
        guesses: bool,
    ) -> impl Iterator<Item = Step<'g>> + use<'g> {
        let own = step(link, cost);
        let further = if guesses {
            Vec::new()
        } else {
            self.wired.steps_at(from, link)
        };
        let further = further
            .into_iter()
            .map(move |it| (it.0, (it.1 + own.1).min(DEAREST_STEP), it.2.max(own.2)));
        std::iter::once(own).chain(further)
    }

    fn importers(&self, file: FileId) -> Vec<Step<'g>> {
        let graph = self.graph;
        let by_name = graph.files_importing(file).into_iter().map(|it| it.0);
        let by_package = graph.files_importing_folder(folder_of(&graph.files()[file].path));
        by_name
            .chain(by_package)
            .map(|it| (Node::top(it), IMPORT, Evidence::Inferred))
            .collect()
    }

    /// The same as [`Symbol::incoming`], without a pass over each file's edges for each symbol.
    fn incoming(&mut self, symbol: Symbol<'g>) -> Vec<Link<'g>> {
        let (graph, id) = (self.graph, symbol.id());
        let files: Vec<FileId> = graph.files_using(id).into_iter().map(|it| it.0).collect();
        let new: Vec<FileId> = files
            .iter()
            .copied()
            .filter(|it| !self.targets.contains_key(it))
            .collect();
        let index = |&file: &FileId| {
            let edges = (0..).zip(&graph.edges(file).edges);
            let mut targets: Vec<_> = edges
                .filter_map(|(index, edge)| match edge.target {
                    Target::Symbol(it) => Some((it.file, it.key, index)),
                    _ => None,
                })
                .collect();
            targets.sort_unstable();
            graph.facts(file);
            (file, targets)
        };
        let indexed: Vec<_> = match new.len() {
            ..=MOST_INDEXED_IN_TURN => new.iter().map(index).collect(),
            _ => on_workers(|| new.par_iter().map(index).collect()),
        };
        self.targets
            .extend(indexed.into_iter().map(|(file, it)| (file, it.into())));
        let mut links = Vec::new();
        for file in files {
            let (targets, edges) = (&self.targets[&file], &graph.edges(file).edges);
            let rest = &targets[targets.partition_point(|it| (it.0, it.1) < (id.file, id.key))..];
            let own = rest
                .iter()
                .take_while(|it| (it.0, it.1) == (id.file, id.key));
            links.extend(own.filter_map(|it| {
                Some(Link::new(
                    graph,
                    file,
                    graph.facts(file)?,
                    &edges[it.2 as usize],
                ))
            }));
        }
        links
    }
}

/// The override from which a step by dispatch leads. One of a subclass that led to it says more.
fn last_override(from: Dependent<'_>) -> Option<Symbol<'_>> {
    let own = from.node.symbol?;
    let is_of_subclass = |it: &Symbol<'_>| {
        it.overridden()
            .iter()
            .any(|base| base.parent() == own.parent())
    };
    from.through.filter(is_of_subclass).or(Some(own))
}

fn is_code(symbol: Symbol<'_>) -> bool {
    let kind = symbol.definition().kind;
    kind.is_function() || kind == DefinitionKind::TestCase
}

fn step(link: Link<'_>, mut cost: u32) -> Step<'_> {
    let node = Node::around(link);
    cost += CALL
        + match link.edge.evidence {
            Evidence::Exact => 0,
            Evidence::Inferred => INFERRED,
            _ => AMBIGUOUS,
        };
    // A test means to run all that it holds.
    if let Some(caller) = node
        .symbol
        .filter(|it| it.definition().complexity > 1 && it.role() != FileRole::Test)
    {
        let complexity = u32::from(caller.definition().complexity);
        cost += BRANCHING * complexity.ilog2()
            + BLOCK * blocks_around(caller, link.line()).min(complexity - 1);
    }
    (node, cost.min(DEAREST_STEP), link.edge.evidence)
}

/// How many lines that are indented less than it stand over a line, within a function.
fn blocks_around(function: Symbol<'_>, line: u32) -> u32 {
    let Some(text) = function.graph.text(function.file) else {
        return 0;
    };
    let body = text.line_of(function.definition().header.end) + 1;
    let (mut blocks, mut margin) = (0, usize::MAX);
    for (is_own, line) in (body..=line).rev().map(|it| (it == line, text.line(it))) {
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        if !code.is_empty() && indentation < margin {
            margin = indentation;
            let always_runs = ["try", "with ", "finally"]
                .iter()
                .any(|it| code.starts_with(it));
            blocks += u32::from(!is_own && !always_runs && code.ends_with([':', '{']));
        }
    }
    blocks
}

/// The nodes that a walk has met. Ties go to the one met first, which no file id decides.
#[derive(Default)]
struct Met<'g> {
    all: Vec<(Dependent<'g>, bool)>,
    places: FxHashMap<Node<'g>, usize>,
    waiting: BinaryHeap<Reverse<(u32, usize)>>,
}

impl<'g> Met<'g> {
    fn offer(&mut self, new: Dependent<'g>) {
        let place = match self.places.entry(new.node) {
            Entry::Vacant(entry) => {
                self.all.push((new, false));
                *entry.insert(self.all.len() - 1)
            }
            Entry::Occupied(entry) => {
                let known = &mut self.all[*entry.get()].0;
                (known.distance, known.evidence) =
                    (known.distance, known.evidence).min((new.distance, new.evidence));
                if known.cost <= new.cost {
                    return;
                }
                (known.cost, known.through) = (new.cost, new.through);
                *entry.get()
            }
        };
        self.waiting.push(Reverse((new.cost, place)));
    }

    fn take(&mut self) -> Option<Dependent<'g>> {
        loop {
            let (dependent, is_taken) = &mut self.all[self.waiting.pop()?.0.1];
            if !std::mem::replace(is_taken, true) {
                return Some(*dependent);
            }
        }
    }
}
