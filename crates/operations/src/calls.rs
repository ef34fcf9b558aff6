//! Who calls whom, with dispatch followed.
//!
//! An edge through a base or an interface points at the declared method. So the callers of an override
//! include the calls of what it overrides, and a call of a declared method may run any override.

use std::collections::VecDeque;

use callweave_facts::{DefinitionKind, Term};
use callweave_index::{Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence};
use rustc_hash::{FxHashMap, FxHashSet};

/// One way in which one symbol runs another.
#[derive(Clone, Copy)]
pub(crate) struct Call<'g> {
    pub link: Link<'g>,
    pub callee: Symbol<'g>,
    /// The declaration that the site names, if the callee is an override of it.
    pub via: Option<Symbol<'g>>,
}

impl Call<'_> {
    pub fn is_doubtful(&self) -> bool {
        self.link.edge.evidence == Evidence::Ambiguous
    }
}

/// Whether following the edge runs code.
pub(crate) fn runs(link: Link<'_>) -> bool {
    match link.edge.kind {
        EdgeKind::Call | EdgeKind::Construct | EdgeKind::Apply => true,
        EdgeKind::Read | EdgeKind::Write => link
            .target()
            .is_some_and(|it| it.definition().kind == DefinitionKind::Property),
        _ => false,
    }
}

/// Whether the receiver's type at run time picks the method. A constructor and a `super` call name theirs.
pub(crate) fn dispatches(link: Link<'_>) -> bool {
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
pub(crate) fn calls_of(callee: Symbol<'_>) -> Vec<Call<'_>> {
    let declarations = std::iter::once(None).chain(callee.overridden().into_iter().map(Some));
    let mut sites = FxHashSet::default();
    let mut calls = Vec::new();
    for via in declarations {
        let links = via.unwrap_or(callee).incoming().into_iter();
        let links = links.filter(|&link| runs(link) && (via.is_none() || dispatches(link)));
        let links = links.filter(|link| sites.insert((link.file, link.edge.site)));
        calls.extend(links.map(|link| Call { link, callee, via }));
    }
    calls
}

/// The calls within a symbol that stay in the repository, each followed by the overrides that it may
/// run. A call of a class counts as a call of its constructor, if it has one.
pub(crate) fn calls_in(caller: Symbol<'_>) -> Vec<Call<'_>> {
    let links: Vec<Link<'_>> = caller.outgoing().filter(|&link| runs(link)).collect();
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
            let via = None;
            calls.push(Call { link, callee, via });
            if dispatches(link) && link.edge.evidence != Evidence::Ambiguous {
                let via = Some(callee);
                let all: &Vec<_> = overrides
                    .entry(callee)
                    .or_insert_with(|| callee.overrides());
                calls.extend(all.iter().map(|&callee| Call { link, callee, via }));
            }
        }
    }
    calls
}

/// Up to `most` shortest chains of calls, each with a different last caller.
pub(crate) fn paths<'g>(
    from: Symbol<'g>,
    to: Symbol<'g>,
    depth: usize,
    most: usize,
    with_doubtful: bool,
) -> Vec<Vec<Call<'g>>> {
    let mut reached_by: FxHashMap<Symbol<'g>, (Symbol<'g>, Call<'g>)> = FxHashMap::default();
    let mut waiting = VecDeque::from([(from, 0)]);
    let mut paths: Vec<Vec<Call<'g>>> = Vec::new();
    while let Some((caller, distance)) = waiting.pop_front() {
        let limit = paths.first().map_or(depth, Vec::len);
        if distance >= limit || paths.len() == most {
            break;
        }
        let mut calls = calls_in(caller);
        calls.retain(|call| with_doubtful || !call.is_doubtful());
        let arrives = |call: &&Call<'g>| {
            call.callee == to
                || call.link.edge.kind == EdgeKind::Construct && call.callee.parent() == Some(to)
        };
        if let Some(&last) = calls.iter().find(arrives) {
            let earlier =
                std::iter::successors(reached_by.get(&caller), |it| reached_by.get(&it.0));
            let mut path: Vec<Call<'g>> =
                [last].into_iter().chain(earlier.map(|it| it.1)).collect();
            path.reverse();
            paths.push(path);
        }
        for call in calls {
            let is_new = call.callee != from && !reached_by.contains_key(&call.callee);
            if is_new && !call.callee.definition().kind.is_type() {
                reached_by.insert(call.callee, (caller, call));
                waiting.push_back((call.callee, distance + 1));
            }
        }
    }
    paths
}
