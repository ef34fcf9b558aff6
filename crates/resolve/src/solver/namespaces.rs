//! Names that several files share: packages, namespaces, and types that are written in parts.

use callweave_facts::{
    BindingFlags, BindingId, DefinitionKind, FileFacts, FileId, Key, Owner, ScopeId, Space, Term,
    TermId, without_arity,
};
use smallvec::SmallVec;

use super::extensions::last_part;
use super::members::Lookup;
use super::types::{Access, Text};
use super::{Arguments, Def, List, Query, Shape, Solver, Ty, Tys, Unit};
use crate::Module;

/// More files than this that define one name, all equally near, say nothing about which is meant.
const MOST_RIVALS: usize = 64;

const FEW_FILES: usize = 3;

/// One scope's bindings of a name.
struct Entry {
    unit: Unit,
    scope: ScopeId,
    bindings: SmallVec<[BindingId; 4]>,
    is_dormant: bool,
    /// Whether it was picked over farther ones without proof.
    is_guessed: bool,
}

impl<'t> Solver<'t> {
    pub(super) fn in_namespace(
        &mut self,
        namespace: &str,
        name: &'t str,
        space: Space,
        from: Option<Unit>,
    ) -> Ty {
        let lookup = Lookup {
            name,
            space,
            receiver: Ty::UNKNOWN,
            access: Access::Name,
        };
        self.shared(namespace, lookup, List::EMPTY, from)
    }

    /// A member that any part of a type defines.
    pub(super) fn in_parts(&mut self, def: Def, arguments: List, lookup: Lookup<'t>) -> Ty {
        let namespace = self.members_namespace(def);
        namespace.map_or(Ty::ABSENT, |it| {
            self.shared(it, lookup, arguments, Some(def.unit))
        })
    }

    fn shared(
        &mut self,
        namespace: &str,
        lookup: Lookup<'t>,
        arguments: List,
        from: Option<Unit>,
    ) -> Ty {
        let Lookup { name, space, .. } = lookup;
        let mut entries = self.entries(namespace, name, space, from);
        if entries.is_empty() {
            return self.undefined(namespace, name, space, from);
        }
        self.keep_first_parts(&mut entries);
        let mut found: SmallVec<[(Ty, bool); 4]> = SmallVec::new();
        let mut rivals = 0;
        // A type that only some builds define mostly stands in for one that the others have.
        if self.dialect.separate_builds
            && space.contains(Space::TYPE)
            && lookup.access == Access::Name
            && entries.iter().all(|it| it.is_dormant)
        {
            entries.iter_mut().for_each(|it| it.is_guessed = true);
        }
        if entries.iter().all(|it| it.is_dormant && it.is_guessed) {
            found.push((self.types.outside("", name), false));
        }
        for mut entry in entries {
            let mut env = List::EMPTY;
            if let Owner::Definition(id) = self.facts(entry.unit)[entry.scope].owner
                && lookup.access != Access::Name
            {
                env = self.env_of(
                    Def {
                        unit: entry.unit,
                        id,
                    },
                    arguments,
                );
                env = self.types.extended(env, &[Ty::RECEIVER, lookup.receiver]);
                self.prefer_declarations(entry.unit, &mut entry.bindings, lookup.access);
            }
            let places = self.places(entry.unit, &entry.bindings, space, env, lookup.access);
            rivals += usize::from(self.is_decisive(&entry) && !self.are_overloads(places));
            let places = if entry.is_guessed {
                self.types.doubted(places)
            } else {
                places
            };
            found.push((places, entry.is_dormant));
        }
        let found = self.twins(&found);
        if rivals > 1 && self.dialect.nested_namespaces && self.with_arity(found, 0) == found {
            self.types.doubted(found)
        } else {
            found
        }
    }

    /// The definitions that `from` sees, nearest first. Prototypes and dormant twins do not end the search.
    fn entries(
        &mut self,
        namespace: &str,
        name: &str,
        space: Space,
        from: Option<Unit>,
    ) -> Vec<Entry> {
        let asker = from.and_then(|unit| self.file(unit));
        let mut files = self.publishers(Key::namespace(self.family, namespace).with(name));
        if let Some((unit, file)) = from.zip(asker)
            && self.facts(unit).binds_late
            && !files.contains(&file)
            && !self
                .entries_in(file, namespace, name, space, from)
                .is_empty()
        {
            files.insert(0, file);
        }
        if let Some(asker) = asker.filter(|_| self.dialect.separate_builds) {
            files
                .retain(|&it| self.consult(|rules, project| rules.builds_with(project, asker, it)));
            // The asker's own build hides those that it depends on, which in turn cannot see the asker.
            if files.len() > 1 && Some(space) != self.dialect.uniform_calls {
                let mut own = files.clone();
                own.retain(|&it| {
                    self.consult(|rules, project| rules.builds_with(project, it, asker))
                        && !self.entries_in(it, namespace, name, space, from).is_empty()
                });
                if !own.is_empty() {
                    files = own;
                }
            }
        }
        // Most names have one definition, and perhaps a prototype. Ranking those would only add to what is looked up.
        if files.len() <= FEW_FILES {
            let all: Vec<Entry> = files
                .iter()
                .flat_map(|&it| self.entries_in(it, namespace, name, space, from))
                .collect();
            let mut bodies = all.iter().filter(|it| self.has_body(it));
            let is_plain = |it: &Entry| !self.is_macro(it) || !name.contains(char::is_lowercase);
            let needs_no_rank = self.dialect.nested_namespaces
                && bodies.next().is_none_or(is_plain)
                && bodies.next().is_none();
            if needs_no_rank || (files.len() == 1 && all.iter().all(is_plain)) {
                return all;
            }
        }
        let mut ranked: Vec<(u32, FileId)> = Vec::with_capacity(files.len());
        for file in files {
            let distance = match asker.filter(|&it| it != file) {
                Some(asker) => self.consult(|rules, project| {
                    rules
                        .builds_with(project, asker, file)
                        .then(|| rules.distance(project, asker, file))
                }),
                None => Some(0),
            };
            ranked.extend(distance.map(|it| (it, file)));
        }
        ranked.sort_by_key(|it| it.0);

        let (mut found, mut decided) = (Vec::<Entry>::new(), None);
        for tier in ranked.chunk_by(|a, b| a.0 == b.0) {
            let first = found.len();
            for &(_, file) in tier.iter().take(MOST_RIVALS) {
                found.extend(self.entries_in(file, namespace, name, space, from));
            }
            // A macro that is not surely seen may merely share its name with another package's function.
            let is_unproven = |it: &Entry| self.is_macro(it) && (tier[0].0 > 0 || it.is_dormant);
            let mut own: Vec<Entry> = found.split_off(first);
            own.retain(|it| first == 0 || !(tier[0].0 > 0 && is_unproven(it)));
            own.iter_mut()
                .for_each(|it| it.is_guessed = is_unproven(it));
            found.extend(own);
            let is_decisive = found[first..].iter().any(|it| self.is_decisive(it));
            match decided {
                None if is_decisive && tier[0].0 == 0 => break,
                None if is_decisive => decided = Some(first),
                None => {}
                Some(nearest) => {
                    found.truncate(first);
                    if is_decisive {
                        found[nearest..]
                            .iter_mut()
                            .for_each(|it| it.is_guessed = true);
                        break;
                    }
                }
            }
        }
        found
    }

    fn entries_in(
        &mut self,
        file: FileId,
        namespace: &str,
        name: &str,
        space: Space,
        from: Option<Unit>,
    ) -> SmallVec<[Entry; 1]> {
        let Some(unit) = self.unit(file) else {
            return SmallVec::new();
        };
        let facts = self.facts(unit);
        self.note(
            unit,
            if facts.binds_late {
                name
            } else {
                FileFacts::HEAD
            },
        );
        // Code that is itself dormant may well be built with dormant twins.
        let asker_is_dormant = from.is_some_and(|it| it != unit && self.facts(it).dormant);
        let mut entries = SmallVec::new();
        for scope in self.scopes_sharing(unit, namespace) {
            let mut bindings = self.bindings_named(unit, scope, name, space);
            bindings.retain(|id| {
                facts[*id].is_shared() || (from == Some(unit) && facts[*id].definition.is_some())
            });
            bindings.retain(|id| from.is_none_or(|from| self.may_name(from, unit, *id)));
            if !bindings.is_empty() {
                let is_dormant = match facts.binds_late {
                    true => {
                        from != Some(unit)
                            && !asker_is_dormant
                            && (facts.dormant
                                || bindings
                                    .iter()
                                    .all(|&it| facts[it].flags.contains(BindingFlags::DORMANT)))
                    }
                    false => facts.dormant || asker_is_dormant,
                };
                entries.push(Entry {
                    unit,
                    scope,
                    bindings,
                    is_dormant,
                    is_guessed: false,
                });
            }
        }
        entries
    }

    fn scopes_sharing(&mut self, unit: Unit, namespace: &str) -> SmallVec<[ScopeId; 2]> {
        let facts = self.facts(unit);
        let by_name = self.shared_scopes.entry(unit).or_default();
        if by_name.is_empty() {
            for &(scope, name) in &facts.shared {
                by_name.entry(&facts[name]).or_default().push(scope);
            }
        }
        by_name.get(namespace).cloned().unwrap_or_default()
    }

    fn is_macro(&self, entry: &Entry) -> bool {
        let facts = self.facts(entry.unit);
        entry.bindings.iter().all(|&it| {
            facts[it]
                .definition
                .is_some_and(|it| facts[it].kind == DefinitionKind::Macro)
        })
    }

    fn is_decisive(&self, entry: &Entry) -> bool {
        !entry.is_dormant && self.has_body(entry)
    }

    fn has_body(&self, entry: &Entry) -> bool {
        let (unit, facts) = (entry.unit, self.facts(entry.unit));
        let has_body = |&id: &BindingId| {
            facts[id]
                .definition
                .is_none_or(|id| !self.is_prototype(Def { unit, id }))
        };
        entry.bindings.iter().any(has_body)
    }

    /// A namespace within another, or what a library model adds to one.
    fn undefined(
        &mut self,
        namespace: &str,
        name: &'t str,
        space: Space,
        from: Option<Unit>,
    ) -> Ty {
        if !self.dialect.nested_namespaces {
            return Ty::ABSENT;
        }
        if space.contains(Space::TYPE) {
            let inner = if namespace.is_empty() {
                name.to_owned()
            } else {
                format!("{namespace}.{name}")
            };
            if self.has_namespace(&inner)
                || matches!(self.rules.library_module(&inner), Module::Library(_))
            {
                return self.module(Module::Namespace(inner), from);
            }
        }
        let model @ Module::Library(_) = self.rules.library_module(namespace) else {
            return Ty::ABSENT;
        };
        let model = self.module(model, None);
        self.export(model, name, space, false)
    }

    fn has_namespace(&mut self, name: &str) -> bool {
        let key = Key::namespace(self.family, name);
        self.memo.note(key, None);
        self.tree.is_published(key)
    }

    /// A name that a namespace lacks is another package's. If the repository has that namespace, it may be missing.
    pub(super) fn beyond_namespace(&mut self, namespace: Text, name: &str) -> Ty {
        let namespace = self.types.shared_text(namespace);
        let outside = self.types.outside(&namespace, name);
        // `com` or `org` alone is shared by unrelated packages.
        if namespace.contains('.') && self.has_namespace(&namespace) {
            self.types.doubted(outside)
        } else {
            outside
        }
    }

    /// What the name that a call is written with refers to.
    pub fn callee(&mut self, unit: Unit, term: TermId, arguments: &Arguments<'t>) -> Ty {
        if let Some(found) = self.tiered_callee(unit, term, arguments) {
            return found;
        }
        let (facts, meaning) = (self.facts(unit), self.meaning(unit, term));
        if self.dialect.labels {
            return self.or_property(unit, term, arguments, meaning);
        }
        let Term::Free { name, space, .. } = facts[term] else {
            return meaning;
        };
        if !self.dialect.follows_arguments
            || !space.contains(Space::TYPE)
            || !self.is_outside(meaning)
        {
            return meaning;
        }
        for &(_, given) in &arguments.list {
            let given = self.given(given);
            if let Shape::Instance(def, _) = self.shape(given)
                && let Some(namespace) = self.facts(def.unit).namespace_around(def.id)
            {
                self.definition(def);
                let found = self.in_namespace(namespace, &facts[name], Space::VALUE, Some(unit));
                if found.is_known() {
                    return self.types.as_sure_as(found, given);
                }
            }
        }
        meaning
    }

    fn members_namespace(&mut self, def: Def) -> Option<&'t str> {
        let facts = self.facts(def.unit);
        if facts.shared.is_empty() || self.file(def.unit).is_none() {
            return None;
        }
        facts.namespace(self.definition(def).members?)
    }

    pub(super) fn is_partial(&mut self, def: Def) -> bool {
        self.members_namespace(def).is_some()
    }

    /// Every definition of a partial or reopened type. The first stands for them all.
    pub(super) fn parts(&mut self, def: Def) -> SmallVec<[Def; 2]> {
        let all = self.ask(Query::Parts(def), |solver| {
            let around = solver
                .facts(def.unit)
                .namespace(solver.definition(def).scope);
            let (own, name) = (solver.members_namespace(def), solver.name(def));
            let bound = own.map(last_part).filter(|it| without_arity(it) == name);
            let entries = around
                .map(|it| solver.entries(it, bound.unwrap_or(name), Space::TYPE, Some(def.unit)));
            let mut parts = solver.partial_types(&entries.unwrap_or_default());
            parts.retain(|it| Some(it.1) == own);
            let parts: Tys = parts
                .iter()
                .map(|it| solver.types.instance(it.0, &[]))
                .collect();
            solver.types.tuple(&parts)
        });
        let parts = self.types.parts(all);
        let parts = parts.iter().filter_map(|&it| match self.shape(it) {
            Shape::Instance(def, _) => Some(def),
            _ => None,
        });
        let mut parts: SmallVec<[Def; 2]> = parts.collect();
        if !parts.contains(&def) {
            parts.push(def);
        }
        parts
    }

    /// Each with its members' namespace. A part in a file named after the type comes first, then one with bases.
    fn partial_types(&mut self, entries: &[Entry]) -> Vec<(Def, &'t str)> {
        let mut found = Vec::new();
        for &Entry {
            unit, ref bindings, ..
        } in entries
        {
            let facts = self.facts(unit);
            for def in bindings
                .iter()
                .filter_map(|&it| facts[it].definition)
                .map(|id| Def { unit, id })
            {
                found.extend(self.members_namespace(def).map(|it| (def, it)));
            }
        }
        found.sort_by_cached_key(|&(def, _)| {
            let facts = self.facts(def.unit);
            let file = callweave_facts::file_name(&facts.path);
            let stem = file
                .rsplit_once('.')
                .map_or(file, |it| it.0)
                .replace('_', "");
            (
                !stem.eq_ignore_ascii_case(self.name(def)),
                facts[def.id].bases.is_empty(),
                &facts.path,
            )
        });
        found
    }

    fn keep_first_parts(&mut self, entries: &mut Vec<Entry>) {
        if entries.len() == 1 && entries[0].bindings.len() == 1 {
            return;
        }
        let parts = self.partial_types(entries);
        let is_later = |def: Def| {
            let place = parts.iter().position(|it| it.0 == def);
            place.is_some_and(|at| parts[..at].iter().any(|it| it.1 == parts[at].1))
        };
        for Entry { unit, bindings, .. } in entries.iter_mut() {
            let (unit, facts) = (*unit, self.facts(*unit));
            bindings.retain(|it| {
                facts[*it]
                    .definition
                    .is_none_or(|id| !is_later(Def { unit, id }))
            });
        }
        entries.retain(|it| !it.bindings.is_empty());
    }

    /// An instance of one part of a type, as the whole type.
    pub(super) fn as_whole(&mut self, instance: Ty) -> Ty {
        match self.shape(instance) {
            Shape::Instance(def, arguments) if self.is_partial(def) => {
                let first = self.parts(def)[0];
                self.types.make(Shape::Instance(first, arguments))
            }
            _ => instance,
        }
    }

    /// Among types of one name, those that take this many arguments.
    pub fn with_arity(&mut self, named: Ty, count: usize) -> Ty {
        if !self.dialect.nested_namespaces || !matches!(self.shape(named), Shape::Union(_)) {
            return named;
        }
        let mut kept = self.types.alternatives(named);
        kept.retain(|one| {
            let Shape::Place(place) = self.shape(*one) else {
                return false;
            };
            self.place_definition(place).is_some_and(|def| {
                let definition = self.definition(def);
                (definition.kind.is_type() || definition.kind == DefinitionKind::TypeAlias)
                    && self
                        .facts(def.unit)
                        .terms_in(definition.type_parameters)
                        .len()
                        == count
            })
        });
        if kept.is_empty() {
            named
        } else {
            self.types.union(&kept)
        }
    }
}
