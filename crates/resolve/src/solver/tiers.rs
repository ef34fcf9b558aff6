//! Names and members where extensions are found by scope, and a call's arguments decide how far to search.
//!
//! What a name may mean stands in *tiers*, nearest first: a receiver's members, the extensions in sight that fit
//! that receiver, the same for each receiver further out, and then the imports and the namespaces. A call takes the
//! first tier that has something for its arguments. A tier may also be another package's value, whose members are out
//! of sight, or [`Ty::UNKNOWN`] for a receiver of unknown type.

use std::rc::Rc;

use callweave_facts::{
    DefinitionKind, FileFacts, Key, Owner, ScopeId, ScopeKind, Space, Term, TermId,
};
use smallvec::SmallVec;

use super::costs::Cost;
use super::types::{Access, Place};
use super::{Arguments, Def, List, Query, Shape, Solver, Ty, Tys, Unit};

/// A name whose methods are in more files than this surely has a rival.
const MOST_NAMESAKES: usize = 4;

struct Search<'t> {
    name: &'t str,
    /// Without [`Space::EXTENSION`].
    space: Space,
    /// The extensions of the name that are in sight, nearest first.
    extensions: Tys,
    tiers: Tys,
    /// What fits only if a type that is not known allows it. It comes last.
    doubtful: Tys,
}

impl<'t> Solver<'t> {
    pub(super) fn has_tiers(&self, unit: Unit, term: TermId) -> bool {
        let facts = self.facts(unit);
        match facts[term] {
            Term::Free { space, .. } | Term::Bound { space, .. } => {
                space != Space::ANY && space.contains(Space::EXTENSION)
            }
            Term::Member { of, .. } => matches!(facts[of], Term::Extended { .. }),
            _ => false,
        }
    }

    /// What a callee that has tiers refers to in a call with these arguments.
    pub(super) fn tiered_callee(
        &mut self,
        unit: Unit,
        term: TermId,
        arguments: &Arguments<'t>,
    ) -> Option<Ty> {
        match self.facts(unit)[term] {
            Term::Specialise {
                of,
                arguments: types,
            } if self.has_tiers(unit, of) => {
                let (generic, types) = (self.callee(unit, of, arguments), self.values(unit, types));
                Some(self.specialise(generic, &types))
            }
            _ if self.has_tiers(unit, term) => Some(self.nearest_tier(unit, term, Some(arguments))),
            _ => None,
        }
    }

    pub(super) fn nearest_tier(
        &mut self,
        unit: Unit,
        term: TermId,
        arguments: Option<&Arguments<'t>>,
    ) -> Ty {
        let tiers = self.tiers(unit, term);
        if let [only] = tiers[..] {
            return only;
        }
        let (mut unseen, mut unfit, mut is_past_unknown) = (None::<Ty>, None, false);
        for (at, &tier) in tiers.iter().enumerate() {
            if !self.is_place(tier) {
                is_past_unknown |= tier == Ty::UNKNOWN;
                if tier.is_known() && unseen.is_none_or(Ty::is_doubted) {
                    unseen = Some(tier);
                }
                continue;
            }
            let first = self.types.alternatives(tier)[0];
            if let Some(outside) = unseen.filter(|it| !it.is_doubted() && first.is_doubted())
                && !self.is_in_repository(tier)
            {
                return outside;
            }
            let Some(arguments) = arguments else {
                return tier;
            };
            let is_sure = match self.worst_cost(tier, arguments) {
                Cost::Impossible => {
                    unfit = unfit.or(Some(tier));
                    continue;
                }
                Cost::Known(_) => true,
                Cost::Unknown => {
                    if let Some(rival) = self.rival(first, &tiers[at + 1..], arguments) {
                        let both = self.types.union(&[tier, rival]);
                        return self.types.doubted(both);
                    }
                    unseen.is_none() || !self.is_extension(first)
                }
            };
            return if is_sure && !(is_past_unknown && self.has_namesakes(first)) {
                tier
            } else {
                self.types.doubted(tier)
            };
        }
        let unfit = unfit.map(|it| self.types.doubted(it));
        unseen.or(unfit).unwrap_or(Ty::UNKNOWN)
    }

    /// A later tier that the call means if its arguments of unknown type turn out not to fit `first`.
    fn rival(&mut self, first: Ty, later: &[Ty], arguments: &Arguments<'t>) -> Option<Ty> {
        let def = self.defined(first)?;
        if self.definition(def).kind.is_type() {
            return None;
        }
        later.iter().copied().find(|&tier| {
            let all = self.types.alternatives(tier);
            self.is_in_repository(tier)
                && !all[0].is_doubted()
                && !all
                    .iter()
                    .any(|&it| self.defined(it) == Some(def) || self.is_same_overload(first, it))
                && self.worst_cost(tier, arguments) != Cost::Impossible
        })
    }

    /// Whether another of the repository's types has a method of this name, which an unknown receiver could be.
    fn has_namesakes(&mut self, place: Ty) -> bool {
        let Some(def) = self.defined(place) else {
            return false;
        };
        let (name, scope) = (self.name(def), self.definition(def).scope);
        let files = self.publishers(Key::member(self.family, name));
        files.len() > MOST_NAMESAKES
            || files.into_iter().any(|file| {
                let facts = self.facts(def.unit);
                self.file(def.unit) != Some(file)
                    || (self.methods_in(def.unit, name).iter()).any(|&it| facts[it].scope != scope)
            })
    }

    fn defined(&mut self, one: Ty) -> Option<Def> {
        match self.shape(one) {
            Shape::Place(place) => self.place_definition(place),
            _ => None,
        }
    }

    fn is_extension(&mut self, one: Ty) -> bool {
        let def = self.defined(one);
        def.is_some_and(|def| {
            let scope = self.definition(def).scope;
            matches!(self.facts(def.unit)[scope].owner, Owner::Extension(_))
        })
    }

    fn tiers(&mut self, unit: Unit, term: TermId) -> Rc<[Ty]> {
        let all = self.ask(Query::Tiers(unit, term), |solver| {
            let all = solver.find_tiers(unit, term);
            solver.types.tuple(&all)
        });
        self.types.parts(all)
    }

    fn find_tiers(&mut self, unit: Unit, term: TermId) -> Tys {
        let facts = self.facts(unit);
        let (receiver, by, wanted) = match facts[term] {
            Term::Member { of, space, .. } => match facts[of] {
                Term::Extended { of, by } => (Some(self.value(unit, of)), by, Some(space)),
                _ => return Tys::new(),
            },
            _ => (None, term, None),
        };
        let (name, scope, space, local) = match facts[by] {
            Term::Free { name, scope, space } => (name, scope, space, None),
            Term::Bound { bindings, space } => {
                let first = &facts[facts.bindings_in(bindings)[0]];
                (first.name, first.scope, space, Some(self.meaning(unit, by)))
            }
            _ => return Tys::new(),
        };
        let mut search = Search {
            name: &facts[name],
            space: wanted.unwrap_or(space) - Space::EXTENSION,
            extensions: Tys::from_iter(local),
            tiers: Tys::new(),
            doubtful: Tys::new(),
        };
        self.extensions_in_sight(unit, scope, &mut search);
        match receiver {
            Some(receiver) => {
                self.search_receiver(receiver, true, &mut search);
                let imported = search.extensions.iter().copied();
                search
                    .tiers
                    .extend(imported.filter(|&it| self.is_outside(it) && !self.is_conjecture(it)));
            }
            None => {
                search.tiers.extend(local);
                self.search_scopes(unit, scope, &mut search);
            }
        }
        if !search.doubtful.is_empty() {
            let doubtful = self.types.union(&search.doubtful);
            search.tiers.push(self.types.doubted(doubtful));
        }
        search.tiers
    }

    fn extensions_in_sight(&mut self, unit: Unit, scope: ScopeId, search: &mut Search<'t>) {
        let facts = self.facts(unit);
        for scope in std::iter::successors(Some(scope), |&it| facts[it].parent) {
            if let Some(receiver) = facts[scope].receiver {
                let receiver = self.source_of_names(unit, receiver);
                let found = self.member(receiver, search.name, Space::EXTENSION);
                search
                    .extensions
                    .extend(self.is_place(found).then_some(found));
            }
            let levels = self.levels(unit, scope, search.name, Space::EXTENSION);
            search.extensions.extend_from_slice(&levels);
        }
    }

    /// What a module or a namespace around a use has for a name: by import, of its own, and through globs.
    fn levels(&mut self, unit: Unit, scope: ScopeId, name: &'t str, space: Space) -> Rc<[Ty]> {
        let facts = self.facts(unit);
        if !matches!(facts[scope].kind, ScopeKind::Module | ScopeKind::Namespace) {
            return self.types.items(List::EMPTY);
        }
        let all = self.ask(Query::Levels(unit, scope, name, space), |solver| {
            let mut levels = Tys::from_slice(&[solver.in_outward(unit, scope, name, space)]);
            if let Some(namespace) = facts
                .namespace(scope)
                .filter(|_| solver.file(unit).is_some())
            {
                levels.push(solver.in_namespace(namespace, name, space, Some(unit)));
            }
            let mut brought = Tys::new();
            for glob in &facts[scope].globs {
                let source = solver.source_of_names(unit, glob.of);
                let found = solver.brought_by_glob(unit, source, name, space);
                brought.extend((found.is_known() && !solver.is_outside(found)).then_some(found));
            }
            levels.push(solver.types.union(&brought));
            levels.dedup();
            levels.retain(|it| it.is_known());
            solver.types.tuple(&levels)
        });
        self.types.parts(all)
    }

    fn search_scopes(&mut self, unit: Unit, scope: ScopeId, search: &mut Search<'t>) {
        let (facts, name, space) = (self.facts(unit), search.name, search.space);
        for scope in std::iter::successors(Some(scope), |&it| facts[it].parent) {
            if let Some(receiver) = facts[scope].receiver {
                let receiver = self.source_of_names(unit, receiver);
                self.search_receiver(receiver, false, search);
            }
            for &level in self
                .levels(unit, scope, name, space | Space::EXTENSION)
                .iter()
            {
                if self.is_conjecture(level) {
                    continue;
                } else if !self.is_place(level) {
                    search.doubtful.clear();
                    return search.tiers.push(level);
                }
                self.add_tier(level, search);
            }
            if space.contains(Space::VALUE) {
                for &field in self.levels(unit, scope, name, Space::FIELD).iter() {
                    self.add_callable(field, search);
                }
            }
        }
        let global = self.ask(Query::Global(unit, name, space), |solver| {
            solver.global(unit, name, space)
        });
        if global.is_known() && !self.is_conjecture(global) {
            search.tiers.push(global);
        } else if !search.tiers.iter().any(|&it| self.is_place(it))
            && (space.contains(Space::TYPE) || !search.tiers.contains(&Ty::UNKNOWN))
        {
            self.note(unit, FileFacts::HEAD);
            let inherited = search.tiers.iter().find(|&&it| self.is_outside(it));
            let outside = match inherited.filter(|_| !space.contains(Space::TYPE)) {
                Some(&it) => self.types.alternatives(it)[0].sure(),
                None => self.types.outside("", name),
            };
            search.tiers.push(outside);
        }
    }

    /// A field is called if it holds a function, or an object with a method for calls.
    fn add_callable(&mut self, field: Ty, search: &mut Search<'t>) {
        if !self.is_in_repository(field) || search.tiers.contains(&field) {
            return;
        }
        let value = self.read(field);
        if self.as_function(value).is_some() {
            search.tiers.push(field);
        } else if let Some(call) = self.dialect.invocation {
            let method = self.member(value, call, Space::VALUE);
            if self.is_place(method) {
                self.add_tier(method, search);
            }
        }
    }

    /// A type and the functions of its name are tiers of their own, and so is what is out of sight.
    fn add_tier(&mut self, found: Ty, search: &mut Search<'t>) {
        let mut groups: [Tys; 3] = Default::default();
        for one in self.types.alternatives(found) {
            match self.shape(one) {
                Shape::Place(place) => {
                    let space = self.binding(place.unit, place.binding).space;
                    if space.intersects(search.space) {
                        groups[usize::from(!space.contains(Space::TYPE))].push(one);
                    }
                }
                _ => groups[2].extend(one.is_known().then_some(one)),
            }
        }
        for group in groups.iter().filter(|it| !it.is_empty()) {
            let tier = self.types.union(group);
            search
                .tiers
                .extend((!search.tiers.contains(&tier)).then_some(tier));
        }
    }

    fn search_receiver(&mut self, receiver: Ty, is_written: bool, search: &mut Search<'t>) {
        if receiver == Ty::NOTHING && !is_written {
            return;
        } else if !receiver.is_known() {
            search.tiers.push(Ty::UNKNOWN);
            return self.add_extensions(Ty::UNKNOWN, search);
        }
        let is_class = matches!(self.shape(receiver), Shape::Class(_));
        let has_companion =
            is_class || (!is_written && matches!(self.shape(receiver), Shape::This(_)));
        let mut owners = Tys::from_slice(&[receiver]);
        if let Some(name) = self.dialect.companion.filter(|_| has_companion) {
            let found = self.member(receiver, name, Space::FIELD);
            if self.is_place(found) {
                owners.insert(usize::from(!is_class), self.read(found));
            }
        }
        for owner in owners {
            let mut found = self.member(owner, search.name, search.space);
            if self.is_outside(owner) && self.is_place(found) {
                search.doubtful.push(found);
                found = self.outside_member(owner, search.name);
            }
            if search.space.contains(Space::VALUE) && !self.is_place(found) {
                let field = self.member(owner, search.name, Space::FIELD);
                self.add_callable(field, search);
            }
            if !is_written && self.is_outside(found) {
                found = self.types.doubted(found);
            }
            self.add_tier(found, search);
            match self.shape(owner) {
                Shape::Namespace { .. } | Shape::Super(_) => {}
                // A reference to an extension, as in `Text::trim`.
                Shape::Class(instance) if is_written => self.add_extensions(instance, search),
                Shape::Class(_) => {}
                _ => self.add_extensions(owner, search),
            }
        }
    }

    /// Within each level, those for the nearest of the receiver's supertypes come first.
    fn add_extensions(&mut self, receiver: Ty, search: &mut Search<'t>) {
        let mut levels = search.extensions.clone();
        // A model writes a number's own operators as extensions, and none nearer hides those.
        if self.is_primitive(receiver) {
            levels = Tys::from_slice(&[self.types.union(&levels)]);
        }
        for level in levels {
            let mut ranked: SmallVec<[(u16, Ty); 4]> = SmallVec::new();
            for one in self.types.alternatives(level) {
                match self.extending(one, receiver, search.space) {
                    Some((Cost::Known(cost), place)) if receiver.is_known() => {
                        ranked.push((cost, place))
                    }
                    Some((Cost::Impossible, _)) | None => {}
                    Some((_, place)) => search.doubtful.push(place),
                }
            }
            ranked.sort_by_key(|it| it.0);
            for equals in ranked.chunk_by(|a, b| a.0 == b.0) {
                let places: Tys = equals.iter().map(|it| it.1).collect();
                search.tiers.push(self.types.union(&places));
            }
        }
    }

    /// How far a receiver is from an extension's target, and the extension as a member of that receiver.
    fn extending(&mut self, one: Ty, receiver: Ty, space: Space) -> Option<(Cost, Ty)> {
        let Shape::Place(place) = self.shape(one) else {
            return None;
        };
        let is_call = space.contains(Space::VALUE);
        let owner = self.place_definition(place).map(|def| {
            let definition = self.definition(def);
            (
                definition.kind,
                self.facts(def.unit)[definition.scope].owner,
            )
        });
        let Some((kind, Owner::Extension(id))) = owner else {
            // A variable that holds a function with a receiver.
            return is_call.then_some((Cost::Known(0), one));
        };
        if is_call == (kind == DefinitionKind::Property) {
            return None;
        }
        let extension = &self.facts(place.unit)[id];
        let target = self.value(place.unit, extension.target);
        let target = self.substitute(target, place.env);
        let wanted = match self.shape(target) {
            Shape::Parameter(def) => self
                .declared_bases(def, List::EMPTY)
                .first()
                .map_or(target, |it| it.0),
            _ => target,
        };
        let all = self.types.alternatives(receiver);
        let cost = all.iter().map(|&it| self.cost(wanted, it, false)).max()?;
        // A number widens as an argument, and not as a receiver.
        if self.is_primitive(wanted)
            && matches!(cost, Cost::Known(1..))
            && self.is_in_repository(one)
        {
            return None;
        }
        let viewed = self.view(receiver, target).unwrap_or(receiver);
        let viewed = self.types.as_sure_as(viewed, receiver);
        let solved = self.applied(place.unit, extension, viewed, receiver);
        let solved = self.types.items(solved.unwrap_or(List::EMPTY));
        let member = Place {
            env: self.types.extended(place.env, &solved),
            access: Access::Instance,
            ..place
        };
        let member = self.types.make(Shape::Place(member));
        let member = self.types.as_sure_as(member, one);
        Some((cost, self.types.as_sure_as(member, all[0])))
    }
}
