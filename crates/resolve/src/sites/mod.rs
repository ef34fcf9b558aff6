//! From one file's references and definitions to its edges.

mod dispatch;
mod guess;
mod targets;

use callweave_facts::{
    DefinitionKind, FileFacts, FileId, Reference, ReferenceId, ReferenceKind, Run, Term, TermId,
    without_arity,
};
use rustc_hash::FxHashMap;

use crate::solver::{Def, Shape, Solver, Ty, Unit};
use crate::{Edge, EdgeKind, Evidence, Outside, Resolution, Site, SymbolId, Target};
use targets::Targets;

struct Sites<'s, 't> {
    solver: &'s mut Solver<'t>,
    file: FileId,
    unit: Unit,
    facts: &'t FileFacts,
    resolution: Resolution,
    outside: FxHashMap<Outside, u32>,
    guesses: guess::Guesses<'t>,
}

pub(crate) fn resolve(solver: &mut Solver<'_>, file: FileId) -> Resolution {
    let Some(unit) = solver.unit(file) else {
        return Resolution::default();
    };
    let facts = solver.facts(unit);
    let mut sites = Sites {
        solver,
        file,
        unit,
        facts,
        resolution: Resolution::default(),
        outside: FxHashMap::default(),
        guesses: guess::Guesses::default(),
    };
    for (index, reference) in facts.references.iter().enumerate() {
        let site = Site::Reference(ReferenceId::new(index));
        let completed = sites.attempt(|sites| sites.reference(site, reference));
        if !completed && reference.kind == ReferenceKind::Call {
            sites.push(site, EdgeKind::Call, Evidence::Unresolved, Target::None);
        }
    }
    for (id, _) in facts.symbols() {
        sites.attempt(|sites| sites.dispatch(id));
    }
    let mut resolution = sites.resolution;
    resolution.edges.shrink_to_fit();
    resolution.lookups = solver.memo.end_file(unit);
    resolution
}

impl<'t> Sites<'_, 't> {
    /// Keeps the edges of one site only if the solver saw it through.
    fn attempt(&mut self, work: impl FnOnce(&mut Self)) -> bool {
        let Resolution {
            edges,
            outside,
            folders,
            ..
        } = &self.resolution;
        let before = (edges.len(), outside.len(), folders.len());
        work(self);
        let completed = self.solver.memo.end_site();
        if !completed {
            self.resolution.edges.truncate(before.0);
            self.resolution.outside.truncate(before.1);
            self.outside.retain(|_, index| (*index as usize) < before.1);
            self.resolution.folders.truncate(before.2);
        }
        completed
    }

    fn push(&mut self, site: Site, kind: EdgeKind, evidence: Evidence, target: Target) {
        self.resolution.edges.push(Edge {
            site,
            kind,
            evidence,
            target,
        });
    }

    fn reference(&mut self, site: Site, reference: &Reference) {
        let kind = match reference.kind {
            ReferenceKind::Call => return self.call(site, reference),
            ReferenceKind::Import => return self.import(site, reference.term, EdgeKind::Import),
            ReferenceKind::TypeImport => {
                return self.import(site, reference.term, EdgeKind::TypeImport);
            }
            ReferenceKind::Lambda => return self.lambda(site, reference.term),
            ReferenceKind::Read => EdgeKind::Read,
            ReferenceKind::Write => EdgeKind::Write,
            ReferenceKind::Type => EdgeKind::Type,
            ReferenceKind::Base => EdgeKind::Inherit,
            ReferenceKind::Apply => EdgeKind::Apply,
        };
        let meaning = self.solver.meaning(self.unit, reference.term);
        let follow = matches!(kind, EdgeKind::Inherit | EdgeKind::Apply);
        let targets = Targets::of(self.solver, meaning, follow);
        for (def, evidence) in targets.graded() {
            let defined = self.solver.facts(def.unit)[def.id].kind;
            let is_value =
                (defined.is_function() && defined != DefinitionKind::Property) || defined.is_type();
            let kind = if kind == EdgeKind::Read && is_value {
                EdgeKind::Value
            } else {
                kind
            };
            self.push(site, kind, evidence, self.symbol(def));
        }
        if follow && targets.symbols.is_empty() {
            self.leave(site, kind, &targets);
        }
    }

    fn lambda(&mut self, site: Site, expected: TermId) {
        let expected = self.solver.value(self.unit, expected);
        let evidence = match self.solver.types.alternatives(expected)[..] {
            [only] if !only.is_doubted() => Evidence::Exact,
            _ => Evidence::Inferred,
        };
        if let Some(method) = self.solver.expected_function(expected)
            && let Some(id) = method.definition
            && let target @ Target::Symbol(_) = self.symbol(Def {
                unit: method.unit,
                id,
            })
        {
            self.push(site, EdgeKind::Lambda, evidence, target);
        }
    }

    fn import(&mut self, site: Site, term: TermId, kind: EdgeKind) {
        let meaning = self.solver.meaning(self.unit, term);
        let targets = Targets::of(self.solver, meaning, false);
        for (def, evidence) in targets.graded() {
            self.push(site, kind, evidence, self.symbol(def));
        }
        let mut found = !targets.symbols.is_empty();
        for one in self.solver.types.alternatives(meaning) {
            let target = match self.solver.shape(one) {
                Shape::File(file) => Target::File(file),
                Shape::Namespace { .. } if self.solver.dialect.nested_namespaces => continue,
                Shape::Folder(folder) | Shape::Namespace { name: folder, .. } => {
                    self.resolution
                        .folders
                        .push(self.solver.types.spell(folder).to_owned());
                    Target::Folder(self.resolution.folders.len() as u32 - 1)
                }
                _ => continue,
            };
            let evidence = if one.is_doubted() {
                Evidence::Inferred
            } else {
                Evidence::Exact
            };
            self.push(site, kind, evidence, target);
            found = true;
        }
        if !found && !self.leave(site, kind, &targets) && meaning == Ty::UNKNOWN {
            self.push(site, kind, Evidence::Unresolved, Target::None);
        }
    }

    fn call(&mut self, site: Site, reference: &Reference) {
        let Term::Call {
            mut callee,
            arguments,
        } = self.facts[reference.term]
        else {
            return;
        };
        let mut types = Run::EMPTY;
        if let Term::Specialise { of, arguments } = self.facts[callee] {
            (callee, types) = (of, arguments);
        }
        let written = self.solver.written(self.unit, arguments);
        let mut arguments = written.clone();
        let uniform = self
            .solver
            .uniform_callee(self.unit, callee, types, &mut arguments);
        let meaning = uniform.unwrap_or_else(|| self.solver.callee(self.unit, callee, &arguments));
        let meaning = self.solver.eligible(self.unit, meaning, types);
        let meaning = self
            .solver
            .with_arity(meaning, self.facts.terms_in(types).len());
        let meaning = self.solver.choose_implementations(meaning, &arguments);
        let mut targets = Targets::of(self.solver, meaning, true);
        targets.symbols.retain(|it| self.can_name(it.0));
        targets.add_call_method(self.solver, meaning);
        let mut found = !targets.symbols.is_empty();
        for (def, evidence) in targets.graded() {
            self.push(site, EdgeKind::Call, evidence, self.symbol(def));
        }
        let member = match self.facts[callee] {
            Term::Member { of, name, .. } => Some((of, &self.facts[name])),
            Term::Free { name, .. } if self.facts.binds_late => {
                Some((TermId::UNKNOWN, &self.facts[name]))
            }
            _ => None,
        };
        let member = member
            .filter(|_| !found)
            .map(|(of, name)| (of, without_arity(name)));
        if let Some((_, name)) = member.filter(|it| self.solver.knows_all_members(self.unit, it.0))
        {
            // Only another package can have given the type this method.
            targets.outside = targets
                .outside
                .or(Some(self.solver.types.outside("", name)));
        } else if let Some((of, name)) = member {
            let guesses = if targets.is_surely_outside() {
                let of = self.implied_receiver(callee).unwrap_or(of);
                self.extending_outside(of, name, &written)
            } else {
                self.guess(reference, of, name, &written, targets.outside)
            };
            found = !guesses.is_empty();
            for (def, evidence) in guesses {
                self.push(site, EdgeKind::Call, evidence, self.symbol(def));
            }
        }
        if !found && !self.leave(site, EdgeKind::Call, &targets) {
            self.push(site, EdgeKind::Call, Evidence::Unresolved, Target::None);
        }
        let mut others = targets.declared_classes.to_vec();
        if !found && self.solver.dialect.dynamic {
            match self.facts[callee] {
                Term::Member { of, name, .. } => {
                    others.extend(self.overriding_outside(of, &self.facts[name]));
                }
                Term::Free { name, scope, .. } if self.facts.binds_late => {
                    let of = self.solver.receiver_in(self.unit, scope);
                    others.extend(self.overriding_outside(of, &self.facts[name]));
                }
                _ => {}
            }
        }
        for def in others {
            self.push(site, EdgeKind::Call, Evidence::Ambiguous, self.symbol(def));
        }
        let is_labelled = self.solver.dialect.labels;
        if is_labelled && targets.symbols.is_empty() {
            // The repository may add a constructor to another package's type.
            let class = self.solver.read(meaning);
            targets
                .constructed
                .push(self.solver.instance_of(class, &[]));
        }
        for &instance in &targets.constructed {
            let mut constructor = self.solver.constructor_places(instance);
            if is_labelled {
                constructor = self
                    .solver
                    .taking_constructors(self.unit, constructor, &arguments);
            }
            let constructor = self.solver.select(constructor, &arguments);
            for (def, evidence) in Targets::of(self.solver, constructor, false).graded() {
                self.push(site, EdgeKind::Construct, evidence, self.symbol(def));
            }
        }
    }

    /// The nearest receiver whose member a bare name may be.
    fn implied_receiver(&self, callee: TermId) -> Option<TermId> {
        let Term::Free { scope, .. } = self.facts[callee] else {
            return None;
        };
        std::iter::successors(Some(scope), |&it| self.facts[it].parent)
            .find_map(|it| self.facts[it].receiver)
    }

    /// A package that this one does not depend on may extend a type that both use.
    fn can_name(&mut self, def: Def) -> bool {
        let (from, home) = (self.file, self.solver.file(def.unit));
        let is_foreign_extension = def.unit != self.unit
            && self.solver.dialect.deref.is_some()
            && self.solver.facts(def.unit)[def.id].kind == DefinitionKind::Method;
        home.filter(|_| is_foreign_extension).is_none_or(|home| {
            self.solver
                .consult(|rules, project| rules.builds_with(project, from, home))
        })
    }

    /// Adds the edge that leaves the repository, if there is one.
    fn leave(&mut self, site: Site, kind: EdgeKind, targets: &Targets) -> bool {
        let Some(ty) = targets.outside else {
            return false;
        };
        let Shape::Outside { package, path, .. } = self.solver.shape(ty) else {
            return false;
        };
        let spell = |text| self.solver.types.spell(text).to_owned();
        let outside = Outside {
            package: spell(package),
            name: spell(path),
        };
        let index = *self.outside.entry(outside).or_insert_with_key(|outside| {
            self.resolution.outside.push(outside.clone());
            self.resolution.outside.len() as u32 - 1
        });
        self.push(site, kind, Evidence::External, Target::Outside(index));
        true
    }

    fn symbol(&self, def: Def) -> Target {
        let key = self.solver.facts(def.unit)[def.id].key;
        self.solver
            .file(def.unit)
            .map_or(Target::None, |file| Target::Symbol(SymbolId { file, key }))
    }
}
