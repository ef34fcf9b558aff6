//! Who calls whom, with dispatch followed.
//!
//! An edge through a base or an interface points at the declared method. So the callers of an override
//! include the calls of what it overrides, and a call of a declared method may run any override.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use callweave_facts::{DefinitionKind, FileId, FileRole, Term};
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence};
use callweave_wiring::{Handler, Mechanism, Wire, Wiring};
use rustc_hash::{FxHashMap, FxHashSet};

/// What each doubling of the methods that a call may run costs, in plain calls. Without it, the shortest
/// way to anywhere leads through some `Write` or `Close`.
const COST_OF_A_DOUBLING: usize = 2;
/// Production code runs a test's override only within that test.
const COST_OF_A_MOCK: usize = 20;
/// How much dearer than the best path another may be, and still be worth showing.
const PATH_SLACK: usize = 2;

/// One way in which one symbol runs another.
#[derive(Clone, Copy)]
pub struct Call<'g> {
    pub link: Link<'g>,
    pub callee: Symbol<'g>,
    /// The declaration that the site names, if the callee is an override of it.
    pub via: Option<Symbol<'g>>,
    /// How many overrides `via` has.
    rivals: usize,
    /// Set if the link only sends a name or a request, which leads to the callee.
    pub wire: Option<(Mechanism, Evidence)>,
}

impl Call<'_> {
    pub fn evidence(&self) -> Evidence {
        self.wire.map_or(self.link.edge.evidence, |it| it.1)
    }

    pub fn is_doubtful(&self) -> bool {
        self.evidence() == Evidence::Ambiguous
    }

    /// 1 for a plain call, and more the less likely it is that this callee is the one that runs.
    pub fn cost(&self) -> usize {
        let is_mock = self.via.is_some()
            && self.callee.role() == FileRole::Test
            && self.link.role() != FileRole::Test;
        1 + usize::from(self.evidence() != Evidence::Exact)
            + COST_OF_A_DOUBLING * (self.rivals + 1).ilog2() as usize
            + COST_OF_A_MOCK * usize::from(is_mock)
    }
}

/// Whether following the edge runs code.
pub fn runs(link: Link<'_>) -> bool {
    match link.edge.kind {
        EdgeKind::Call | EdgeKind::Construct | EdgeKind::Apply => true,
        EdgeKind::Read | EdgeKind::Write => link
            .target()
            .is_some_and(|it| it.definition().kind == DefinitionKind::Property),
        _ => false,
    }
}

/// Whether the receiver's type at run time picks the method. A constructor and a `super` call name theirs.
pub fn dispatches(link: Link<'_>) -> bool {
    let facts = link.facts;
    let mut term = link.reference().map(|it| facts[it.term]);
    if let Some(Term::Call { callee, .. }) = term {
        term = Some(facts[callee]);
    }
    let is_super = |term: Term| match term {
        Term::Member { of, .. } => matches!(facts[of], Term::Super(_)),
        other => matches!(other, Term::Super(_)),
    };
    let is_method = |it: Symbol<'_>| {
        matches!(
            it.definition().kind,
            DefinitionKind::Method | DefinitionKind::Property
        )
    };
    link.edge.kind != EdgeKind::Construct
        && !term.is_some_and(is_super)
        && link.target().is_some_and(is_method)
}

/// The direct calls, then those through each overridden declaration, nearest first.
pub fn calls_of(callee: Symbol<'_>) -> Vec<Call<'_>> {
    let declarations = std::iter::once(None).chain(callee.overridden().into_iter().map(Some));
    let mut sites = FxHashSet::default();
    let mut calls = Vec::new();
    for via in declarations {
        let links = via.unwrap_or(callee).incoming().into_iter();
        let links = links.filter(|&link| runs(link) && (via.is_none() || dispatches(link)));
        let links = links.filter(|link| sites.insert((link.file, link.edge.site)));
        let rivals = via.map_or(0, |it| it.overrides().len());
        calls.extend(links.map(|link| Call {
            link,
            callee,
            via,
            rivals,
            wire: None,
        }));
    }
    calls
}

/// The calls within a symbol that stay in the repository, each followed by the overrides that it may
/// run. A call of a class counts as a call of its constructor, if it has one.
pub fn calls_in(caller: Symbol<'_>) -> Vec<Call<'_>> {
    calls_among(caller.outgoing().collect())
}

/// The same, with what it sends to by name or by request.
pub fn calls_onwards<'g>(wiring: &Wiring<'g>, caller: Symbol<'g>) -> Vec<Call<'g>> {
    let definition = caller.definition();
    [
        calls_in(caller),
        wired_from(wiring, caller.file, definition.line..=definition.last_line),
    ]
    .concat()
}

/// Its calls, and what sends to it by name or by request.
pub fn calls_backwards<'g>(wiring: &Wiring<'g>, callee: Symbol<'g>) -> Vec<Call<'g>> {
    let (mut wires, routes) = (
        wiring.dispatch_to(callee, &callee.incoming()).wires,
        wiring.routes(),
    );
    let own = routes
        .running(callee.id())
        .iter()
        .filter(|&&it| routes.all[it].handler.symbol == Some(callee.id()));
    wires.extend(own.flat_map(|&it| wiring.requests_to(it)));
    let wired = wires.iter().filter_map(|it| by_wire(wiring.graph, it));
    calls_of(callee).into_iter().chain(wired).collect()
}

/// The edges that start in a handler's body. A class has those of its own methods.
pub fn links_of_code<'g>(graph: &'g Graph, code: &Handler) -> Vec<Link<'g>> {
    let body = body_of(graph, code);
    let links = graph.links(code.file).filter(|_| code.last_line.is_some());
    links
        .filter(|it| body.contains(&it.line()) && it.reference().is_some())
        .collect()
}

/// What a handler calls, and sends to.
pub fn calls_of_code<'g>(wiring: &Wiring<'g>, code: &Handler) -> Vec<Call<'g>> {
    let mut calls = calls_among(links_of_code(wiring.graph, code));
    if code.last_line.is_some() {
        calls.extend(wired_from(wiring, code.file, body_of(wiring.graph, code)));
    }
    calls
}

/// A function with no name shares its first line with the call that registers it, unless it has no other.
fn body_of(graph: &Graph, code: &Handler) -> RangeInclusive<u32> {
    let opens_block = graph
        .text(code.file)
        .is_some_and(|it| it.line(code.line).trim_end().ends_with('{'));
    code.line + u32::from(code.is_anonymous() && opens_block)..=*code.lines().end()
}

fn wired_from<'g>(wiring: &Wiring<'g>, file: FileId, lines: RangeInclusive<u32>) -> Vec<Call<'g>> {
    let all = [
        wiring.dispatch_from(file, lines.clone(), false),
        wiring.requests_from(file, lines),
    ];
    let wires = all.iter().flat_map(|it| &it.wires);
    wires.filter_map(|it| by_wire(wiring.graph, it)).collect()
}

fn by_wire<'g>(graph: &'g Graph, wire: &Wire) -> Option<Call<'g>> {
    let mut links = graph
        .links(wire.from.file)
        .filter(|_| !wire.from.mechanism.is_injection());
    Some(Call {
        link: links.find(|it| it.line() == wire.from.line)?,
        callee: graph.symbol(wire.to.symbol?)?,
        via: None,
        rivals: 0,
        wire: Some((wire.from.mechanism, wire.evidence)),
    })
}

fn calls_among(mut links: Vec<Link<'_>>) -> Vec<Call<'_>> {
    links.retain(|&link| runs(link));
    let mut overrides = FxHashMap::default();
    let mut calls = Vec::new();
    for site in links.chunk_by(|a, b| a.edge.site == b.edge.site) {
        let constructs =
            |link: &Link<'_>| link.edge.kind == EdgeKind::Construct && link.target().is_some();
        let has_constructor = site.iter().any(constructs);
        for &link in site {
            let Some(callee) = link.target() else {
                continue;
            };
            if has_constructor && callee.definition().kind.is_type() {
                continue;
            }
            let direct = Call {
                link,
                callee,
                via: None,
                rivals: 0,
                wire: None,
            };
            calls.push(direct);
            if dispatches(link) && !direct.is_doubtful() {
                let all: &Vec<_> = overrides
                    .entry(callee)
                    .or_insert_with(|| callee.overrides());
                let (via, rivals) = (Some(callee), all.len());
                calls.extend(all.iter().map(|&callee| Call {
                    link,
                    callee,
                    via,
                    rivals,
                    wire: None,
                }));
            }
        }
    }
    calls
}

/// The last call of a chain.
struct Trail<'g> {
    call: Call<'g>,
    /// An index into the trails.
    before: Option<usize>,
}

/// Up to `most` of the cheapest chains of at most `depth` calls, each with a different last caller. They start
/// with one of the calls in `first`, and `next` gives those of a callee.
pub fn paths<'g>(
    first: &[Call<'g>],
    next: impl Fn(Symbol<'g>) -> Vec<Call<'g>>,
    to: Symbol<'g>,
    depth: usize,
    most: usize,
    with_doubtful: bool,
) -> Vec<Vec<Call<'g>>> {
    let arrives = |call: &Call<'g>| {
        call.callee == to
            || call.link.edge.kind == EdgeKind::Construct && call.callee.parent() == Some(to)
    };
    let mut trails: Vec<Trail<'g>> = Vec::new();
    let mut waiting = BinaryHeap::from([Reverse((0, 0, None::<usize>))]);
    // A symbol is left again only if a dearer chain reaches it in fewer calls, which may beat the depth.
    let mut fewest_calls: FxHashMap<Option<Symbol<'g>>, usize> = FxHashMap::default();
    let mut calls_from = FxHashMap::default();
    let mut paths: Vec<Vec<Call<'g>>> = Vec::new();
    let mut dearest = usize::MAX;
    while let Some(Reverse((cost, length, trail))) = waiting.pop() {
        if cost > dearest || paths.len() == most {
            break;
        }
        let last = trail.map(|it| trails[it].call);
        if let Some(last) = last.filter(arrives) {
            let caller = |path: &Vec<Call<'g>>| path.last().and_then(|it| it.link.within());
            if paths.iter().all(|path| caller(path) != last.link.within()) {
                let chain = std::iter::successors(trail, |&it| trails[it].before);
                let mut path: Vec<Call<'g>> = chain.map(|it| trails[it].call).collect();
                path.reverse();
                paths.push(path);
            }
            dearest = dearest.min(cost + PATH_SLACK);
            continue;
        }
        let caller = last.map(|it| it.callee);
        let fewest = fewest_calls.entry(caller).or_insert(depth);
        if length >= *fewest || caller.is_some_and(|it| it.definition().kind.is_type()) {
            continue;
        }
        *fewest = length;
        for &call in calls_from
            .entry(caller)
            .or_insert_with(|| caller.map_or_else(|| first.to_vec(), &next))
            .iter()
        {
            let is_new = fewest_calls
                .get(&Some(call.callee))
                .is_none_or(|&it| length + 1 < it);
            if (is_new || arrives(&call)) && (with_doubtful || !call.is_doubtful()) {
                waiting.push(Reverse((
                    cost + call.cost(),
                    length + 1,
                    Some(trails.len()),
                )));
                trails.push(Trail {
                    call,
                    before: trail,
                });
            }
        }
    }
    paths
}
