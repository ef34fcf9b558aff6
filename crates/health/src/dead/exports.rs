//! What a file offers to those who have it whole: other projects, tools, and code that passes a module around.

use callweave_facts::{
    BindingFlags, BindingId, DefinitionKind, FileId, ReferenceKind, ScopeId, ScopeKind, Term,
    TermId, Visibility,
};
use callweave_languages::usage::Start;
use callweave_languages::usage_of;
use callweave_resolve::{Site, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::doubt::Doubt;
use super::standing::Access;
use super::unit::{Form, Unit, Units};
use super::web::{Node, Tie, Why};
use crate::architecture::module_in;

struct Offers<'o, 'g> {
    units: &'o Units<'g>,
    unit: &'o Unit<'g>,
    ties: &'o mut Vec<Tie>,
    targets: FxHashMap<TermId, Vec<Target>>,
    seen: FxHashSet<(Node, TermId)>,
}

pub(super) fn tie_offers(units: &Units<'_>, unit: &Unit<'_>, ties: &mut Vec<Tie>) {
    let (facts, open) = (unit.facts, unit.open());
    ties.push(Tie::new(open, unit.top(), Why::Structure));
    ties.extend(match unit.standing.access {
        _ if matches!(
            unit.standing.start,
            Some(Start::Loaded | Start::Declarations)
        ) =>
        {
            Some(Tie::new(Node::WORLD, open, Why::Use))
        }
        Access::Declared | Access::Open => Some(Tie::new(Node::WORLD, open, Why::Offer)),
        Access::Leaked => Some(Tie::new(
            unit.top(),
            open,
            Why::Doubt(Doubt::DeepImport, None),
        )),
        Access::Closed => None,
    });
    let mut targets = FxHashMap::<_, Vec<_>>::default();
    for edge in &units.graph.edges(unit.file).edges {
        if let Site::Reference(id) = edge.site
            && matches!(
                facts[id].kind,
                ReferenceKind::Import | ReferenceKind::TypeImport | ReferenceKind::Read
            )
        {
            targets.entry(facts[id].term).or_default().push(edge.target);
        }
    }
    let mut offers = Offers {
        units,
        unit,
        ties,
        targets,
        seen: FxHashSet::default(),
    };
    offers.scope(open, facts.exports);
    // What is exported whole has no name of its own that could show it to be unused.
    let listed = facts.members(facts.exports).iter().map(|&it| &facts[it]);
    let whole = listed
        .filter(|it| facts.exports != ScopeId::ROOT && it.flags.contains(BindingFlags::UNLISTED));
    offers.ties.extend(
        whole.filter_map(|it| Some(Tie::new(unit.top(), unit.node(it.definition?), Why::Use))),
    );
    // Where a file lists its exports, what is public besides is so for a script, or in a namespace.
    let is_listing = facts.exports != ScopeId::ROOT && !facts.members(facts.exports).is_empty();
    for id in unit
        .ids()
        .filter(|&it| unit.item(it).form != Form::Test && unit.item(it).holder.is_none())
    {
        let definition = &facts[id];
        let module = definition
            .parent
            .filter(|&it| facts[it].kind == DefinitionKind::Module);
        let is_free = definition.parent.is_none() && !is_listing || module.is_some();
        if definition.visibility == Visibility::Public && is_free {
            offers.add(module.map_or(open, |it| unit.node(it)), unit.node(id));
        }
        // An exported macro stands at its crate's root, wherever it is written.
        if definition.kind == DefinitionKind::Macro
            && definition.visibility == Visibility::Public
            && unit.standing.is_library != Some(false)
        {
            offers
                .ties
                .push(Tie::new(unit.top(), unit.node(id), Why::Offer));
        }
        if let Some(members) = definition
            .members
            .filter(|_| definition.kind == DefinitionKind::Module)
        {
            offers.scope(unit.node(id), members);
        }
    }
}

impl Offers<'_, '_> {
    fn add(&mut self, from: Node, to: Node) {
        self.ties.push(Tie::new(from, to, Why::Structure));
    }

    fn scope(&mut self, from: Node, scope: ScopeId) {
        let facts = self.unit.facts;
        // In a scope that is only for exports, that flag marks the default one.
        let is_list = scope != ScopeId::ROOT
            && (facts[scope].kind == ScopeKind::Members || scope == facts.exports);
        for &id in facts.members(scope) {
            if is_list || !facts[id].flags.contains(BindingFlags::UNLISTED) {
                self.binding(from, id, is_list);
            }
        }
        for glob in facts[scope].globs.iter().filter(|it| !it.unlisted) {
            self.term(from, glob.of, "", is_list);
        }
    }

    /// `is_listed` if being named here exports it, whatever its own visibility.
    fn binding(&mut self, from: Node, id: BindingId, is_listed: bool) {
        let (unit, binding) = (self.unit, &self.unit.facts[id]);
        if let Some(id) = binding.definition
            && (is_listed || unit.facts[id].visibility == Visibility::Public)
        {
            self.add(from, unit.node(id));
        }
        if let Some(value) = binding
            .value
            .filter(|_| binding.definition.is_none() || is_listed)
        {
            self.term(from, value, &unit.facts[binding.name], is_listed);
        }
    }

    fn term(&mut self, from: Node, term: TermId, alias: &str, is_listed: bool) {
        let facts = self.unit.facts;
        if !self.seen.insert((from, term)) {
            return;
        }
        for target in self.targets.get(&term).cloned().unwrap_or_default() {
            let to = match target {
                Target::File(file) => self.units.get(file).map(Unit::open),
                Target::Symbol(id) => self.units.find(id).and_then(|(home, id)| {
                    let is_renamed = !home.facts.spells(home.facts[id].name, alias);
                    (is_listed || is_renamed || home.facts[id].visibility == Visibility::Public)
                        .then(|| home.node(id))
                }),
                _ => None,
            };
            to.into_iter().for_each(|it| self.add(from, it));
        }
        match facts[term] {
            Term::Bound { bindings, .. } if is_listed => facts
                .bindings_in(bindings)
                .iter()
                .for_each(|&it| self.binding(from, it, true)),
            Term::Free { name, .. } if is_listed => {
                let named = facts.members_named(ScopeId::ROOT, &facts[name]);
                named.iter().for_each(|&it| self.binding(from, it, true));
            }
            Term::First(terms) if facts.terms_in(terms).len() == 1 => {
                self.term(from, module_in(facts, term), alias, is_listed)
            }
            Term::Record(scope) if is_listed => self.scope(from, scope),
            Term::Union(terms) => facts
                .terms_in(terms)
                .iter()
                .for_each(|&it| self.term(from, it, alias, is_listed)),
            _ => {}
        }
    }
}

/// A module that is passed, stored or indexed may have any of its exports used.
pub(super) fn tie_escapes(units: &Units<'_>, file: FileId, ties: &mut Vec<Tie>) {
    let graph = units.graph;
    let Some(facts) = graph
        .facts(file)
        .filter(|it| usage_of(it.language).is_duck_typed)
    else {
        return;
    };
    let mut modules = FxHashMap::<TermId, Vec<_>>::default();
    for link in graph.links(file) {
        if let (Target::File(target), Some(reference)) = (link.edge.target, link.reference()) {
            modules
                .entry(reference.term)
                .or_default()
                .extend(units.get(target).map(|it| (reference, it)));
        }
    }
    if modules.is_empty() {
        return;
    }
    // How many more times each term is read than one of its members is.
    let mut bare_reads = FxHashMap::<TermId, i32>::default();
    for reference in facts
        .references
        .iter()
        .filter(|it| it.kind == ReferenceKind::Read)
    {
        *bare_reads.entry(reference.term).or_default() += 1;
    }
    let mut consumed = FxHashSet::from_iter(
        facts
            .scopes
            .iter()
            .flat_map(|it| &it.globs)
            .map(|it| module_in(facts, it.of)),
    );
    for term in &facts.terms {
        if let Term::Member { of: inner, .. } = *term {
            *bare_reads.entry(inner).or_default() -= 1;
            consumed.insert(module_in(facts, inner));
        }
    }
    let mut passed = FxHashSet::<BindingId>::default();
    for (&term, _) in bare_reads.iter().filter(|it| *it.1 > 0) {
        if let Term::Bound { bindings, .. } = facts[term] {
            passed.extend(facts.bindings_in(bindings));
        }
    }
    let mut escaped = FxHashSet::default();
    for (binding, id) in facts.bindings.iter().zip((0..).map(BindingId::new)) {
        let Some(value) = binding.value else { continue };
        let module = module_in(facts, value);
        consumed.insert(module);
        let is_stored = facts[binding.scope].kind == ScopeKind::Members;
        escaped.extend(Some(module).filter(|_| is_stored || passed.contains(&id)));
    }
    let own = units.get(file);
    let mut imports: Vec<_> = modules.into_iter().collect();
    imports.sort_by_key(|it| it.0);
    for (term, imports) in imports {
        for (reference, target) in imports {
            let is_statement = || {
                graph.text(file).is_some_and(|it| {
                    let line = it.line(reference.line).trim_start();
                    line.starts_with("import ") || line.starts_with("from ")
                })
            };
            if escaped.contains(&term) || !consumed.contains(&term) && !is_statement() {
                let from = own.map_or(units.outsider(file), |it| it.node_around(reference.within));
                ties.push(Tie::new(from, target.open(), Why::Use));
            }
        }
    }
}
