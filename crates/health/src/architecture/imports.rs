//! The files that a file imports, and when each import runs.

use std::cell::LazyCell;

use callweave_facts::{
    BindingId, DefinitionKind, FileFacts, FileId, Language, Reference, ScopeId, Space, Term,
    TermId, file_name, folder_of,
};
use callweave_index::{Graph, Link};
use callweave_resolve::{EdgeKind, Evidence, SymbolId, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependency, Nature};

/// An import whose name is never read is there for what loading the module does, and no edit of a use replaces that.
const EFFECT_WEIGHT: u32 = 20;

/// A module's import, with the names that are taken from it.
struct Statement<'g> {
    module: Link<'g>,
    members: Vec<Link<'g>>,
}

pub(super) fn imports_of(graph: &Graph, from: FileId, facts: &FileFacts) -> Vec<Dependency> {
    let mut statements: Vec<Statement<'_>> = Vec::new();
    let (mut by_term, mut members) = (FxHashMap::<TermId, Vec<usize>>::default(), Vec::new());
    let mut uses = FxHashMap::<SymbolId, u32>::default();
    for link in graph.links(from) {
        let Some(reference) = link.reference() else {
            continue;
        };
        match (link.edge.kind, facts[reference.term], link.edge.target) {
            (EdgeKind::Import | EdgeKind::TypeImport, Term::Module(_), _) => {
                by_term
                    .entry(reference.term)
                    .or_default()
                    .push(statements.len());
                statements.push(Statement {
                    module: link,
                    members: Vec::new(),
                });
            }
            (EdgeKind::Import | EdgeKind::TypeImport, ..) => {
                members.extend(module_of(facts, reference.term).map(|it| (it, link)))
            }
            (EdgeKind::Construct, ..) => {}
            (.., Target::Symbol(id))
                if id.file != from && link.edge.evidence == Evidence::Exact =>
            {
                *uses.entry(id).or_default() += 1
            }
            _ => {}
        }
    }
    for (module, link) in members {
        let own = by_term.get(&module).into_iter().flatten().copied();
        if let Some(place) =
            own.min_by_key(|&it| statements[it].module.line().abs_diff(link.line()))
        {
            statements[place].members.push(link);
        }
    }
    let erasure = LazyCell::new(|| Erasure::of(facts));
    let mut sites = Vec::new();
    for Statement { module, members } in &statements {
        let nature = match () {
            () if module.edge.kind == EdgeKind::TypeImport => Nature::TypeOnly,
            () if !members.is_empty()
                && members
                    .iter()
                    .all(|it| it.edge.kind == EdgeKind::TypeImport) =>
            {
                Nature::TypeOnly
            }
            () if facts.language == Language::TypeScript && erasure.erases(*module, members) => {
                Nature::TypeOnly
            }
            () if is_lazy(*module) => Nature::Lazy,
            () if facts.language.family() == callweave_facts::Family::C => Nature::Use,
            () => Nature::Import,
        };
        let mut add = |link: Link<'_>, named: Vec<SymbolId>| {
            let (Target::File(to), Evidence::Exact) = (link.edge.target, link.edge.evidence) else {
                return;
            };
            let mut symbols = named;
            if symbols.is_empty() {
                symbols.extend(uses.keys().filter(|it| it.file == to));
                symbols.sort_by_key(|it| it.key);
            }
            // A name that is imported and not used is handed on, to whoever uses it elsewhere.
            let handed_on = |&id: &SymbolId| graph.files_using(id).iter().map(|it| it.1).sum();
            let places = symbols
                .iter()
                .map(|it| uses.get(it).copied().unwrap_or_else(|| handed_on(it)));
            let weight = 1 + match places.sum::<u32>() {
                0 if symbols.is_empty() => reads_of(link).unwrap_or(EFFECT_WEIGHT),
                places => places,
            };
            sites.push(Dependency {
                from,
                to,
                nature,
                line: module.line(),
                weight,
                symbols,
            });
        };
        // `from package import module` depends on the module, and not on the package's own file.
        let (submodules, names): (Vec<&Link<'_>>, Vec<_>) =
            members.iter().partition(|&&it| is_submodule(*module, it));
        submodules.iter().for_each(|&&it| add(it, Vec::new()));
        if submodules.is_empty() || !names.is_empty() {
            let named = names.iter().filter_map(|it| match it.edge.target {
                Target::Symbol(id) => Some(id),
                _ => None,
            });
            add(*module, named.collect());
        }
    }
    sites
}

/// The module that a `require` gives, or that a default import falls back on. Any other term is itself.
pub(crate) fn module_in(facts: &FileFacts, term: TermId) -> TermId {
    match facts[term] {
        Term::First(terms) => facts.terms_in(terms).last().copied().unwrap_or(term),
        _ => term,
    }
}

fn module_of(facts: &FileFacts, member: TermId) -> Option<TermId> {
    match facts[member] {
        Term::Member { of, .. } => Some(module_in(facts, of)),
        Term::First(_) => Some(module_in(facts, member)),
        _ => None,
    }
}

/// How often the name that an import binds is used, if at all.
fn reads_of(import: Link<'_>) -> Option<u32> {
    let (facts, term) = (import.facts, import.reference()?.term);
    let is_own = |&it: &BindingId| {
        facts[it]
            .value
            .is_some_and(|it| it == term || module_in(facts, it) == term)
    };
    let reads = facts.terms.iter().filter(|it| matches!(**it, Term::Bound { bindings, .. } if facts.bindings_in(bindings).iter().any(is_own)));
    Some(reads.count() as u32).filter(|&it| it > 0)
}

fn is_submodule(module: Link<'_>, member: Link<'_>) -> bool {
    let path = |file: FileId| &*module.graph.files()[file].path;
    let is_package = |path: &str| file_name(path).starts_with("__init__.");
    let Target::File(file) = member.edge.target else {
        return false;
    };
    let own = if is_package(path(file)) {
        folder_of(path(file))
    } else {
        path(file)
    };
    file_name(own).split('.').next() == Some(member.name())
        && match module.edge.target {
            Target::File(package) => {
                is_package(path(package)) && folder_of(own) == folder_of(path(package))
            }
            _ => true,
        }
}

fn is_lazy(module: Link<'_>) -> bool {
    let facts = module.facts;
    let is_deferred = |line: &str| {
        let before = line.split(module.name()).next().unwrap_or_default();
        before.contains("import(") || before.contains("=>")
    };
    let term = module.reference().map(|it| it.term);
    let mut bindings = facts.bindings.iter().filter(|it| {
        it.value.is_some()
            && (it.value == term || it.value.and_then(|it| module_of(facts, it)) == term)
    });
    let is_in_function = |scope: ScopeId| {
        std::iter::successors(Some(scope), |&it| facts[it].parent)
            .any(|it| facts[it].kind == callweave_facts::ScopeKind::Function)
    };
    module
        .within()
        .is_some_and(|it| it.outwards().any(|it| it.definition().kind.is_function()))
        || facts.exports != ScopeId::ROOT
            && (module.graph.text(module.file).is_some_and(|it| {
                is_deferred(it.line(module.line()))
                    || module.line() > 1
                        && it.line(module.line() - 1).trim_end().ends_with("import(")
            }) || bindings.next().is_some_and(|it| is_in_function(it.scope)))
}

/// TypeScript drops an import whose names are never used as values.
struct Erasure<'f> {
    facts: &'f FileFacts,
    /// By the term that each is given.
    bindings: FxHashMap<TermId, Vec<BindingId>>,
    as_values: FxHashSet<BindingId>,
}

impl<'f> Erasure<'f> {
    fn of(facts: &'f FileFacts) -> Self {
        let mut as_values = FxHashSet::default();
        for term in &facts.terms {
            match *term {
                Term::Bound { bindings, space } if space.contains(Space::VALUE) => {
                    as_values.extend(facts.bindings_in(bindings))
                }
                Term::Free { name, space, .. } if space.contains(Space::VALUE) => {
                    as_values.extend(facts.members_named(ScopeId::ROOT, &facts[name]))
                }
                _ => {}
            }
        }
        let mut bindings = FxHashMap::<_, Vec<_>>::default();
        for (binding, id) in facts.bindings.iter().zip((0..).map(BindingId::new)) {
            binding
                .value
                .into_iter()
                .for_each(|it| bindings.entry(it).or_default().push(id));
        }
        Self {
            facts,
            bindings,
            as_values,
        }
    }

    fn erases(&self, module: Link<'_>, members: &[Link<'_>]) -> bool {
        let is_erased = |reference: &Reference| {
            let own = self.bindings.get(&reference.term);
            own.is_some_and(|it| {
                it.iter().all(|it| {
                    self.facts[*it].scope == ScopeId::ROOT && !self.as_values.contains(it)
                })
            })
        };
        let is_type = |it: &Link<'_>| {
            it.edge.kind == EdgeKind::TypeImport
                || it.reference().is_some_and(is_erased)
                || it.target().is_some_and(|it| {
                    matches!(
                        it.definition().kind,
                        DefinitionKind::Interface | DefinitionKind::TypeAlias
                    )
                })
        };
        let is_declaration = || {
            module
                .graph
                .text(module.file)
                .is_some_and(|it| !it.line(module.line()).contains('('))
        };
        self.facts.path.contains(".d.")
            || match members {
                [] => module.reference().is_some_and(is_erased) && is_declaration(),
                _ => members.iter().all(is_type) && is_declaration(),
            }
    }
}
