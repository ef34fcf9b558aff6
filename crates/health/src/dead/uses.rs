//! The ties that a file's edges give.

use callweave_facts::{BindingFlags, DefinitionId, FileId, Reference, ReferenceKind, Term, TermId};
use callweave_index::{Graph, Link};
use callweave_languages::usage::Hooks;
use callweave_resolve::{Edge, EdgeKind, Evidence, Site, Target};
use rustc_hash::FxHashSet;

use super::doubt::Doubt;
use super::unit::{Form, Unit, Units, export_scopes};
use super::web::{Node, Tie, Why};

pub(super) fn tie(units: &Units<'_>, file: FileId, ties: &mut Vec<Tie>) {
    let graph = units.graph;
    let own = units.get(file);
    let listed = own.map(listed_terms).unwrap_or_default();
    let running = own.map(running_variables).unwrap_or_default();
    let mut seen = FxHashSet::default();
    for link in graph.links(file) {
        let from = match (own, link.edge.site) {
            (None, _) => units.outsider(file),
            (Some(unit), Site::Definition(id)) => unit.node_around(Some(id)),
            (Some(unit), Site::Reference(id)) => {
                let reference = &unit.facts[id];
                if listed.contains(&reference.term) || heads_extension(unit, reference) {
                    continue;
                }
                unit.node_around(reference.within.filter(|it| !running.contains(it)))
            }
        };
        let Edge {
            kind,
            evidence,
            target,
            ..
        } = *link.edge;
        if seen.insert((from, kind, evidence, target)) {
            tie_link(units, from, link, ties);
        }
    }
    if let Some(unit) = own {
        tie_aliases(unit, &running, ties);
        let why = Why::Doubt(Doubt::Effects, None);
        let mut running = Vec::from_iter(running);
        running.sort_unstable();
        ties.extend(
            running
                .into_iter()
                .map(|it| Tie::new(unit.top(), unit.node(it), why)),
        );
    }
}

fn tie_link(units: &Units<'_>, from: Node, link: Link<'_>, ties: &mut Vec<Tie>) {
    let (unit, id) = match link.edge.target {
        Target::File(file) => {
            return ties.extend(units.get(file).map(|it| Tie::new(from, it.top(), Why::Use)));
        }
        Target::Symbol(target) => match units.find(target) {
            Some(found) => found,
            // Code that is not judged may call what it declares.
            None if link.edge.kind == EdgeKind::Override => {
                return tie_override(units, Node::WORLD, link, ties);
            }
            None => return,
        },
        _ => return,
    };
    let (to, holder) = (unit.node(id), units.holder(unit, id));
    let doubt = |doubt| Why::Doubt(doubt, Some((link.file, link.line())));
    match (link.edge.kind, link.edge.evidence) {
        (EdgeKind::Import | EdgeKind::TypeImport, _) => {
            ties.push(Tie::new(from, unit.top(), Why::Use));
            if unit.item(id).form != Form::Label {
                ties.push(Tie::new(from, to, doubt(Doubt::Imported)));
            }
        }
        (EdgeKind::Override, _) => {
            ties.push(Tie::new(from, to, Why::Use));
            tie_override(units, to, link, ties);
        }
        // To satisfy an interface by chance is no use of it.
        (EdgeKind::Inherit, _) if link.reference().is_none() => {}
        // A path through a module uses only what it ends in.
        _ if unit.facts[id].members.is_some()
            && unit.item(id).form == Form::Label
            && !unit.usage.is_duck_typed => {}
        (_, Evidence::Exact) => ties.push(Tie::new(from, to, Why::Use)),
        (_, Evidence::Inferred) => {
            ties.push(Tie::new(from, to, Why::Use).gated(holder));
            ties.push(Tie::new(from, to, doubt(Doubt::Ambiguous)));
        }
        _ => ties.push(Tie::new(from, to, doubt(Doubt::Ambiguous)).gated(holder)),
    }
}

/// The edge of a call through `const short = long.name` leads past the variable.
fn tie_aliases(unit: &Unit<'_>, running: &FxHashSet<DefinitionId>, ties: &mut Vec<Tie>) {
    let facts = unit.facts;
    for reference in &facts.references {
        let name = match facts[reference.term] {
            Term::Call { callee, .. } => facts[callee],
            name => name,
        };
        let Term::Bound { bindings, .. } = name else {
            continue;
        };
        let named = facts
            .bindings_in(bindings)
            .iter()
            .filter_map(|&it| facts[it].definition);
        for id in named.filter(|&it| {
            facts[it].kind.is_variable()
                && reference.kind != ReferenceKind::Read
                && unit.item(it).form == Form::Whole
        }) {
            let from = unit.node_around(reference.within.filter(|it| !running.contains(it)));
            ties.push(Tie::new(from, unit.node(id), Why::Use));
        }
    }
}

fn tie_override(units: &Units<'_>, declared: Node, link: Link<'_>, ties: &mut Vec<Tie>) {
    if let (Some(unit), Site::Definition(id)) = (units.get(link.file), link.edge.site) {
        let gate = units.holder(unit, id).unwrap_or(unit.top());
        ties.push(Tie::new(declared, unit.node(id), Why::Use).gated(Some(gate)));
    }
}

/// The names that stand in `module.exports = { a, b }`. To be listed is to be offered, not used.
fn listed_terms(unit: &Unit<'_>) -> FxHashSet<TermId> {
    let facts = unit.facts;
    let scopes = export_scopes(facts)
        .into_iter()
        .filter(|&it| it != callweave_facts::ScopeId::ROOT);
    let bindings = scopes
        .flat_map(|it| facts.members(it))
        .map(|&it| &facts[it]);
    // What is exported whole goes by any name that an importer gives it.
    let aliases = bindings.filter(|it| {
        it.flags.contains(BindingFlags::ALIAS) && !it.flags.contains(BindingFlags::UNLISTED)
    });
    let values: FxHashSet<TermId> = aliases.filter_map(|it| it.value).collect();
    let reads = facts
        .references
        .iter()
        .filter(|it| it.kind == ReferenceKind::Read && values.contains(&it.term));
    reads.map(|it| it.term).collect()
}

/// `impl Thing` does not keep `Thing` alive.
fn heads_extension(unit: &Unit<'_>, reference: &Reference) -> bool {
    unit.usage.hooks == Hooks::Declared
        && reference.kind == ReferenceKind::Type
        && unit.node_around(reference.within) == unit.top()
        && unit
            .facts
            .extensions
            .iter()
            .any(|it| it.target_name == reference.name)
        && unit
            .text
            .line(reference.line)
            .split([' ', '<'])
            .any(|it| it == "impl")
}

/// The variables whose initialisers call something, which happens whether or not they are read.
fn running_variables(unit: &Unit<'_>) -> FxHashSet<DefinitionId> {
    let calls = unit
        .facts
        .references
        .iter()
        .filter(|it| it.kind == ReferenceKind::Call);
    let around = calls.filter_map(|it| it.within);
    around
        .filter(|&it| unit.facts[it].kind.is_variable() && unit.item(it).form == Form::Whole)
        .collect()
}

/// Whether the top of a file has a call as a statement of its own.
pub(super) fn runs_something(graph: &Graph, unit: &Unit<'_>) -> bool {
    let mut at_top = graph
        .links(unit.file)
        .filter(|it| it.edge.kind == EdgeKind::Call && it.within().is_none());
    at_top.any(|it| it.name() != "require")
}
