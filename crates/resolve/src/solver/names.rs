//! Finding names in modules: imports, globs, namespaces and the prelude.

use callweave_facts::{
    BindingFlags, FileFacts, FileId, ScopeId, ScopeKind, Space, StrId, Term, TermId,
};

use super::types::{Access, Env};
use super::{List, Query, Shape, Solver, Ty, Tys, Unit};
use crate::Module;

/// Past this, a path into another package is a chain of calls on results, and names nothing.
const MOST_OUTSIDE_PARTS: usize = 5;

impl<'t> Solver<'t> {
    pub(super) fn import(&mut self, unit: Unit, specifier: StrId) -> Ty {
        self.ask(Query::Module(unit, specifier), |solver| {
            let specifier = &solver.facts(unit)[specifier];
            let module = match solver.file(unit) {
                Some(file) => {
                    solver.consult(|rules, project| rules.module(project, file, specifier))
                }
                None => solver.rules.library_module(specifier),
            };
            solver.module(module, Some(unit))
        })
    }

    pub(super) fn module(&mut self, module: Module, from: Option<Unit>) -> Ty {
        let shape = match module {
            Module::File(file) => Shape::File(file),
            Module::Inner(file, names) => return self.inner_module(file, &names),
            Module::Namespace(name) => Shape::Namespace {
                name: self.types.text(&name),
                from: from.filter(|_| self.dialect.nested_namespaces),
            },
            Module::Several(modules) => {
                let all: Tys = modules
                    .into_iter()
                    .map(|it| self.module(it, from))
                    .collect();
                return self.types.union(&all);
            }
            Module::Folder(folder) => Shape::Folder(self.types.text(&folder)),
            Module::Library(facts) => {
                Shape::Record(self.library(facts), facts.exports, List::EMPTY)
            }
            Module::External { package, path } => return self.types.outside(&package, &path),
            Module::Likely(module) => {
                let module = self.module(*module, from);
                return self.types.doubted(module);
            }
            Module::Missing => return Ty::UNKNOWN,
        };
        self.types.make(shape)
    }

    fn inner_module(&mut self, file: FileId, names: &[String]) -> Ty {
        let Some(unit) = self.unit(file) else {
            return Ty::UNKNOWN;
        };
        let facts = self.facts(unit);
        let mut scope = facts.exports;
        for name in names {
            let bindings = self.bindings_named(unit, scope, name, Space::TYPE);
            let mut modules = bindings
                .iter()
                .filter_map(|&id| facts[facts[id].definition?].members);
            let Some(inner) = modules.next() else {
                return Ty::UNKNOWN;
            };
            scope = inner;
        }
        self.types.make(Shape::Record(unit, scope, List::EMPTY))
    }

    pub(super) fn prelude(&mut self) -> Ty {
        self.module(Module::Library(self.rules.prelude()), None)
    }

    /// A name that its file does not bind, or leaves to the resolver.
    pub(super) fn free(&mut self, unit: Unit, scope: ScopeId, name: &'t str, space: Space) -> Ty {
        match self.dialect.instantiation {
            Some(_) if space == Space::TYPE => return self.constant(unit, scope, name),
            Some(_) => return self.bare_member(unit, scope, name),
            None => {}
        }
        let facts = self.facts(unit);
        let (mut fallback, mut has_unknown_receiver) = (Ty::UNKNOWN, false);
        let mut heir = None;
        for scope in std::iter::successors(Some(scope), |&it| facts[it].parent) {
            if self.dialect.inherited_last && facts[scope].receiver.is_some() {
                let own = self.bindings_named(unit, scope, name, space);
                if !own.is_empty() {
                    return self.places(unit, &own, space, List::EMPTY, Access::Name);
                }
                heir = heir.or(facts[scope].receiver);
            } else if let Some(receiver) = facts[scope].receiver {
                let receiver = self.source_of_names(unit, receiver);
                has_unknown_receiver |= receiver == Ty::UNKNOWN;
                match self.member_from(unit, receiver, name, space) {
                    found if self.is_outside(found) => fallback = self.types.doubted(found),
                    found if found.is_known() => return found,
                    _ => {}
                }
            }
            if matches!(facts[scope].kind, ScopeKind::Members | ScopeKind::ClassBody) {
                continue;
            }
            if facts[scope].kind.is_outward() && (facts.binds_late || !facts.shared.is_empty()) {
                let query = Query::Shared(unit, scope, name, space);
                let found = self.ask(query, |solver| solver.in_outward(unit, scope, name, space));
                if found.is_known() {
                    return found;
                }
            }
            if facts[scope].globs.is_empty() {
                continue;
            }
            match self.through_globs(unit, scope, List::EMPTY, name, space, true) {
                found if self.is_conjecture(found) => fallback = found,
                found if found.is_known() => return found,
                _ => {}
            }
        }
        let global = self.ask(Query::Global(unit, name, space), |solver| {
            solver.global(unit, name, space)
        });
        if let Some(heir) = heir.filter(|_| !global.is_known() && space != Space::TYPE) {
            let heir = self.value(unit, heir);
            has_unknown_receiver |= heir == Ty::UNKNOWN;
            let found = self.member(heir, name, space);
            fallback = self.in_sight(unit, found, name);
            if fallback.is_known() && !self.is_outside(fallback) {
                return fallback;
            }
        }
        if global.is_known() {
            global
        } else if !self.dialect.closed
            || !facts.binds_late
            || (has_unknown_receiver && space != Space::TYPE)
        {
            fallback
        } else if fallback.is_known() && !space.contains(Space::TYPE) {
            self.types.alternatives(fallback)[0].sure()
        } else {
            self.types.outside("", name)
        }
    }

    /// A name in a module or a namespace around its use.
    pub(super) fn in_outward(
        &mut self,
        unit: Unit,
        scope: ScopeId,
        name: &'t str,
        space: Space,
    ) -> Ty {
        let facts = self.facts(unit);
        let namespace = facts.namespace(scope).filter(|_| self.file(unit).is_some());
        if facts.binds_late {
            let mut own = self.bindings_named(unit, scope, name, space);
            own.retain(|id| {
                namespace.is_none() || (facts[*id].definition.is_none() && !facts[*id].is_shared())
            });
            let found = self.places(unit, &own, space, List::EMPTY, Access::Name);
            if found.is_known() {
                return found;
            }
        } else {
            self.note(unit, FileFacts::HEAD);
        }
        namespace.map_or(Ty::ABSENT, |it| {
            self.in_namespace(it, name, space, Some(unit))
        })
    }

    pub fn is_outside(&self, found: Ty) -> bool {
        let all = self.types.alternatives(found);
        all.iter()
            .all(|&it| matches!(self.shape(it), Shape::Outside { .. }))
    }

    /// Whether a lookup found only that something outside the repository might have the name.
    pub fn is_conjecture(&self, found: Ty) -> bool {
        let all = self.types.alternatives(found);
        all.iter()
            .all(|&it| it.is_doubted() && matches!(self.shape(it), Shape::Outside { .. }))
    }

    pub(super) fn global(&mut self, unit: Unit, name: &'t str, space: Space) -> Ty {
        if let Some(file) = self.file(unit) {
            if !self.facts(unit).binds_late {
                self.note(unit, FileFacts::HEAD);
            }
            if let Some(module) = self.consult(|rules, project| rules.unbound(project, file, name))
            {
                return self.module(module, Some(unit));
            }
        }
        let prelude = self.prelude();
        self.export(prelude, name, space, !self.facts(unit).binds_late)
    }

    /// A name in a module or a record. `unlisted` admits the names that a glob would leave out.
    pub(super) fn export(&mut self, module: Ty, name: &'t str, space: Space, unlisted: bool) -> Ty {
        let query = Query::Export {
            module,
            name,
            space,
            unlisted,
        };
        let found = self.ask(query, |solver| match solver.shape(module) {
            Shape::File(file) => {
                let Some(unit) = solver.unit(file) else {
                    return Ty::UNKNOWN;
                };
                solver.note(unit, FileFacts::HEAD);
                solver.in_scope(
                    unit,
                    solver.facts(unit).exports,
                    List::EMPTY,
                    name,
                    space,
                    unlisted,
                )
            }
            Shape::Record(unit, scope, env) => {
                solver.note(unit, FileFacts::HEAD);
                solver.in_scope(unit, scope, env, name, space, unlisted)
            }
            Shape::Namespace {
                name: namespace,
                from,
            } => {
                let namespace = solver.types.shared_text(namespace);
                solver.in_namespace(&namespace, name, space, from)
            }
            _ => Ty::ABSENT,
        });
        if found == Ty::NOTHING {
            Ty::ABSENT
        } else {
            found
        }
    }

    fn in_scope(
        &mut self,
        unit: Unit,
        scope: ScopeId,
        env: Env,
        name: &'t str,
        space: Space,
        unlisted: bool,
    ) -> Ty {
        let facts = self.facts(unit);
        let mut bindings = self.bindings_named(unit, scope, name, space);
        bindings.retain(|id| unlisted || !facts[*id].flags.contains(BindingFlags::UNLISTED));
        if !bindings.is_empty() {
            let found = self.places(unit, &bindings, space, env, Access::Name);
            if found != Ty::ABSENT && found != Ty::NOTHING {
                return found;
            }
        }
        self.through_globs(unit, scope, env, name, space, unlisted)
    }

    /// The last glob that has the name wins.
    pub(super) fn through_globs(
        &mut self,
        unit: Unit,
        scope: ScopeId,
        env: Env,
        name: &'t str,
        space: Space,
        unlisted: bool,
    ) -> Ty {
        let mut fallback = Ty::ABSENT;
        for glob in self.facts(unit)[scope]
            .globs
            .iter()
            .rev()
            .filter(|it| unlisted || !it.unlisted)
        {
            let source = self.source_of_names(unit, glob.of);
            let source = self.substitute(source, env);
            let found = self.each(source, |solver, source| {
                solver.brought_by_glob(unit, source, name, space)
            });
            if self.is_conjecture(found) {
                fallback = found;
            } else if found.is_known() {
                return found;
            }
        }
        fallback
    }

    /// The value of a glob or a receiver. If that is a bare name, looking it up may lead back to itself.
    pub(super) fn source_of_names(&mut self, unit: Unit, term: TermId) -> Ty {
        match self.facts(unit)[term] {
            Term::Free { .. } => {
                self.ask(Query::Term(unit, term), |solver| solver.value(unit, term))
            }
            _ => self.value(unit, term),
        }
    }

    pub(super) fn brought_by_glob(
        &mut self,
        unit: Unit,
        source: Ty,
        name: &'t str,
        space: Space,
    ) -> Ty {
        let home = match self.shape(source) {
            Shape::File(file) => Some(file),
            Shape::Record(home, ..) if self.file(home).is_some() => self.file(home),
            Shape::Namespace { .. } => None,
            _ => {
                let found = self.member(source, name, space);
                let is_outside = matches!(self.shape(found), Shape::Outside { .. });
                return if is_outside {
                    self.types.doubted(found)
                } else {
                    found
                };
            }
        };
        let unlisted = self.file(unit).zip(home).is_some_and(|(from, home)| {
            self.consult(|rules, project| rules.sees_unlisted(project, from, home))
        });
        match self.export(source, name, space, unlisted) {
            Ty::ABSENT => self.in_whole(source, name, space),
            found
                if self.dialect.shallow_globs
                    && home.is_none()
                    && matches!(self.shape(found), Shape::Namespace { .. }) =>
            {
                Ty::ABSENT
            }
            found => found,
        }
    }

    /// What is assigned to a module as a whole, if anything is.
    pub fn whole(&mut self, module: Ty) -> Option<Ty> {
        let found = self.export(module, self.dialect.whole_export?, Space::ANY, true);
        (found != Ty::ABSENT).then_some(found)
    }

    fn in_whole(&mut self, module: Ty, name: &'t str, space: Space) -> Ty {
        let Some(whole) = self.whole(module) else {
            return Ty::ABSENT;
        };
        let whole = self.read(whole);
        self.member(whole, name, space)
    }

    pub(super) fn module_member(&mut self, module: Ty, name: &'t str, space: Space) -> Ty {
        let found = self.export(module, name, space, true);
        if found.is_known() && !self.is_conjecture(found) {
            return found;
        }
        let parent = match self.shape(module) {
            Shape::File(file) => Module::File(file),
            Shape::Folder(folder) => Module::Folder(self.types.spell(folder).to_owned()),
            Shape::Namespace {
                name: namespace, ..
            } if self.dialect.nested_namespaces => {
                return self.beyond_namespace(namespace, name);
            }
            Shape::Record(unit, scope, _) if found == Ty::ABSENT && self.file(unit).is_none() => {
                let facts = self.facts(unit);
                let holder = match facts[scope].owner {
                    callweave_facts::Owner::Definition(id) => facts.name_path(id).join("."),
                    _ => String::new(),
                };
                let holder = self.types.outside(&facts.path, &holder);
                return self.outside_member(holder, name);
            }
            _ => return found,
        };
        match self.consult(|rules, project| rules.submodule(project, &parent, name)) {
            Some(submodule) => self.module(submodule, None),
            None if found == Ty::ABSENT => self.in_whole(module, name, space),
            None => found,
        }
    }

    pub(super) fn outside_member(&mut self, owner: Ty, name: &str) -> Ty {
        let Shape::Outside {
            package,
            path,
            held,
        } = self.shape(owner)
        else {
            return Ty::UNKNOWN;
        };
        let path = match self.types.spell(path) {
            path if path.is_empty() || path.split('.').count() >= MOST_OUTSIDE_PARTS => {
                name.to_owned()
            }
            path => format!("{path}.{name}"),
        };
        let path = self.types.text(&path);
        let member = self.types.make(Shape::Outside {
            package,
            path,
            held,
        });
        match held {
            Ty::NOTHING => self.types.as_sure_as(member, owner),
            _ => self.types.doubted(member),
        }
    }
}
