//! Members and interfaces that a type is given from outside its body.

use std::rc::Rc;

use callweave_facts::{
    BaseKind, BindingFlags, Extension, ExtensionId, FileFacts, Key, Owner, Space,
};
use smallvec::SmallVec;

use super::generics::Solutions;
use super::members::Lookup;
use super::types::{Access, Env};
use super::{Def, List, Query, Shape, Solver, Ty, Tys, Unit};
use crate::Overloading;

/// A selection among a type's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wanted<'t> {
    All,
    /// Those with a member in their own body.
    Defining(&'t str, Space),
    /// Those whose trait declares a member.
    Supplying(&'t str, Space),
    Implementing(Ty),
}

impl<'t> Solver<'t> {
    /// Those extensions of a type that are wanted, whatever its arguments; for `None`, of every type.
    /// A common type has thousands, so each selection is made once and shares one record of its lookups.
    fn extensions(&mut self, ty: Option<Ty>, wanted: Wanted<'t>) -> Rc<[Ty]> {
        let head = match ty.map(|ty| self.shape(ty)) {
            Some(Shape::Instance(def, _)) => Some(self.types.instance(def, &[])),
            Some(Shape::Outside { package, path, .. }) if self.dialect.closed => {
                let held = Ty::NOTHING;
                Some(self.types.make(Shape::Outside {
                    package,
                    path,
                    held,
                }))
            }
            Some(_) => return self.types.items(List::EMPTY),
            None => None,
        };
        if wanted != Wanted::All && self.extensions(head, Wanted::All).is_empty() {
            return self.types.items(List::EMPTY);
        }
        let found = self.ask(Query::Extensions(head, wanted), |solver| {
            let mut all = match wanted {
                Wanted::All => solver.find_extensions(head),
                _ => solver.extensions(head, Wanted::All).to_vec(),
            };
            all.retain(|&it| solver.is_wanted(it, wanted));
            solver.types.tuple(&all)
        });
        self.types.parts(found)
    }

    fn is_wanted(&mut self, extension: Ty, wanted: Wanted<'t>) -> bool {
        let Some((unit, extension)) = self.extension(extension) else {
            return false;
        };
        match wanted {
            Wanted::All => true,
            Wanted::Defining(name, space) => !self
                .bindings_named(unit, extension.members, name, space)
                .is_empty(),
            Wanted::Supplying(name, space) => self.supplies(unit, extension, name, space),
            Wanted::Implementing(head) => {
                let interface = self.interface(unit, extension, List::EMPTY);
                self.same_type(interface, head)
            }
        }
    }

    fn find_extensions(&mut self, head: Option<Ty>) -> Vec<Ty> {
        let (name, home) = match head.map(|it| self.shape(it)) {
            Some(Shape::Instance(def, _)) => (self.name(def).to_owned(), Some(def.unit)),
            Some(Shape::Outside { path, .. }) => {
                (last_part(self.types.spell(path)).to_owned(), None)
            }
            _ => (String::new(), None),
        };
        if head.is_some() && name.is_empty() {
            return Vec::new();
        }
        let home_path = home.map(|unit| &self.facts(unit).path);
        let mut files = self.publishers(Key::extensions(self.family, &name));
        files.retain(|&file| {
            home_path.is_none_or(|home| self.rules.may_extend(self.path(file), home))
        });
        let mut units: Vec<Unit> = files
            .into_iter()
            .filter_map(|file| self.unit(file))
            .collect();
        match home {
            Some(unit) if self.file(unit).is_none() => units.insert(0, unit),
            None if head.is_none() => units.push(self.library(self.rules.prelude())),
            _ => {}
        }
        for facts in self.rules.extending_libraries() {
            let unit = self.library(facts);
            units.extend((!units.contains(&unit)).then_some(unit));
        }
        let mut found = Vec::new();
        for unit in units {
            let facts = self.facts(unit);
            for (index, extension) in facts.extensions.iter().enumerate() {
                if facts.spells(extension.target_name, &name)
                    && head.is_none_or(|head| self.targets(unit, extension, head))
                {
                    found.push(
                        self.types
                            .make(Shape::Extension(unit, ExtensionId::new(index))),
                    );
                }
            }
        }
        found
    }

    fn targets(&mut self, unit: Unit, extension: &Extension, head: Ty) -> bool {
        let target = self.value(unit, extension.target);
        self.types
            .alternatives(target)
            .iter()
            .any(|&it| self.same_type(it, head))
    }

    /// Another package may offer one type under several paths; the standard library does not.
    pub(super) fn same_type(&self, left: Ty, right: Ty) -> bool {
        match (self.shape(left), self.shape(right)) {
            (
                Shape::Outside {
                    package,
                    path: left,
                    ..
                },
                Shape::Outside {
                    package: other,
                    path: right,
                    ..
                },
            ) => {
                let [left, right] = [left, right].map(|it| self.types.spell(it));
                let is_standard = self.types.spell(package) == self.rules.prelude().path;
                package == other
                    && (left == right || (!is_standard && last_part(left) == last_part(right)))
            }
            _ => self.same_head(left, right),
        }
    }

    fn extension(&self, ty: Ty) -> Option<(Unit, &'t Extension)> {
        match self.shape(ty) {
            Shape::Extension(unit, id) => Some((unit, &self.facts(unit)[id])),
            _ => None,
        }
    }

    /// The type that an extension is for, as its own code sees it.
    pub(super) fn extended(&mut self, unit: Unit, extension: &Extension) -> Ty {
        let target = self.value(unit, extension.target);
        let (Shape::Instance(def, written), true) =
            (self.shape(target), self.dialect.extensions_share_parameters)
        else {
            return target;
        };
        let (written, mut arguments) = (
            self.types.items(written),
            Tys::from_slice(&self.type_parameters(def)),
        );
        for &constraint in written.iter() {
            let Shape::Keyword(name, value) = self.shape(constraint) else {
                return target;
            };
            let is_named =
                |it: &Ty| matches!(self.shape(*it), Shape::Parameter(it) if self.name(it) == name);
            match arguments.iter().position(is_named) {
                Some(at) => arguments[at] = value,
                None => arguments.push(constraint),
            }
        }
        let extended = self.types.instance(def, &arguments);
        self.types.as_sure_as(extended, target)
    }

    /// What an extension's type parameters stand for in `ty`; `None` if it is for other arguments.
    pub(super) fn applied(
        &mut self,
        unit: Unit,
        extension: &Extension,
        ty: Ty,
        receiver: Ty,
    ) -> Option<Env> {
        let target = self.extended(unit, extension);
        let mut parameters = Tys::new();
        self.mentions(target, &mut parameters);
        if let Some(interface) = extension.interface {
            let interface = self.value(unit, interface);
            self.mentions(interface, &mut parameters);
        }
        if self.conflicts(target, ty) {
            return None;
        }
        let mut env = List::EMPTY;
        if !parameters.is_empty() {
            // Bounds such as `F: Fn() -> T` bring in parameters that the target does not mention.
            for parameter in parameters.clone() {
                for &bound in self.ancestry(parameter).iter().skip(1) {
                    self.mentions(bound, &mut parameters);
                }
            }
            let opened = self.opened(List::EMPTY, &parameters);
            let pattern = self.substitute(target, opened);
            let mut solutions = Solutions::new(opened);
            self.unify(pattern, ty, &mut solutions);
            let pairs: Tys = self
                .types
                .items(opened)
                .chunks_exact(2)
                .flat_map(|pair| [pair[0], solutions.get(pair[1]).unwrap_or(pair[1])])
                .collect();
            if extension.interface.is_some()
                && pairs
                    .chunks_exact(2)
                    .any(|it| self.breaks_bounds(it[0], it[1]))
            {
                return None;
            }
            env = self.types.list(&pairs);
        }
        Some(self.types.extended(env, &[Ty::RECEIVER, receiver]))
    }

    /// Whether one of the repository's types lacks one of its traits, which a type parameter asks for.
    fn breaks_bounds(&mut self, parameter: Ty, argument: Ty) -> bool {
        let is_own = |solver: &Self, ty: Ty| !ty.is_doubted() && solver.is_own_type(ty);
        let Shape::Parameter(parameter) = self.shape(parameter) else {
            return false;
        };
        is_own(self, argument)
            && self
                .declared_bases(parameter, List::EMPTY)
                .iter()
                .any(|&(bound, _)| is_own(self, bound) && self.view(argument, bound).is_none())
    }

    /// Whether a known argument of `ty` is not the one that `target` spells out.
    pub(super) fn conflicts(&self, target: Ty, ty: Ty) -> bool {
        let (Shape::Instance(left, wanted), Shape::Instance(right, given)) =
            (self.shape(target), self.shape(ty))
        else {
            return false;
        };
        let mut pairs = self.types.slice(wanted).iter().zip(self.types.slice(given));
        left != right
            || pairs.any(|(&wanted, &given)| !given.is_doubted() && self.conflicts(wanted, given))
    }

    /// A member that an extension of `ty` defines. One of a trait counts only if the type has no other.
    pub(super) fn in_extensions(&mut self, ty: Ty, lookup: Lookup<'t>) -> Ty {
        let mut found: SmallVec<[(Ty, bool); 4]> = SmallVec::new();
        let mut inherent = false;
        for &extension in self
            .extensions(Some(ty), Wanted::Defining(lookup.name, lookup.space))
            .iter()
        {
            let Some((unit, extension)) = self.extension(extension) else {
                continue;
            };
            let bindings = self.bindings_named(unit, extension.members, lookup.name, lookup.space);
            let is_of_trait = extension.interface.is_some() && !self.dialect.extensions_add_bases;
            if inherent && is_of_trait {
                continue;
            }
            let Some(env) = self.applied(unit, extension, ty, lookup.receiver) else {
                continue;
            };
            if !is_of_trait && !std::mem::replace(&mut inherent, true) {
                found.clear();
            }
            self.note(unit, FileFacts::HEAD);
            let facts = self.facts(unit);
            let dormant = extension.dormant
                || facts.dormant
                || bindings
                    .iter()
                    .all(|&id| facts[id].flags.contains(BindingFlags::DORMANT))
                || self.is_left_out(unit, facts[bindings[0]].gate);
            found.push((
                self.places(unit, &bindings, lookup.space, env, lookup.access),
                dormant,
            ));
        }
        if found.is_empty() {
            return Ty::ABSENT;
        }
        let found = self.twins(&found);
        // The models do not list all of a library type's own methods, which come before any trait's.
        match self.shape(ty) {
            Shape::Instance(def, _)
                if !inherent
                    && lookup.access == Access::Instance
                    && self.file(def.unit).is_none()
                    && self.is_library_member(lookup.name)
                    && self.is_in_repository(found) =>
            {
                let package = self
                    .types
                    .outside(&self.facts(def.unit).path, self.name(def));
                let rivals = [
                    self.types.doubted(found),
                    self.outside_member(package, lookup.name),
                ];
                self.types.union(&rivals)
            }
            _ => found,
        }
    }

    /// A member's places, without those in extensions that `from` does not see. Rivals that remain are in doubt,
    /// and hide a model's.
    pub(super) fn in_sight(&mut self, from: Unit, found: Ty, name: &str) -> Ty {
        if !self.dialect.scoped_extensions || !found.is_known() {
            return found;
        }
        let (mut kept, mut modelled, mut rivals) = (Tys::new(), Tys::new(), 0);
        for one in self.types.alternatives(found) {
            let def = match self.shape(one) {
                Shape::Place(place) => self.place_definition(place),
                _ => None,
            };
            let added = def.filter(|it| {
                let facts = self.facts(it.unit);
                matches!(facts[facts[it.id].scope].owner, Owner::Extension(_))
            });
            if added.is_some_and(|def| self.file(def.unit).is_none()) {
                modelled.push(one);
            } else if added.is_none_or(|def| self.sees(from, def)) {
                rivals += usize::from(added.is_some());
                kept.push(one);
            }
        }
        if rivals == 0 {
            kept.extend(modelled);
        }
        if kept.is_empty() {
            return self.types.outside("", name);
        }
        let kept = self.types.union(&kept);
        if rivals > 1 {
            self.types.doubted(kept)
        } else {
            kept
        }
    }

    pub fn sees(&mut self, from: Unit, member: Def) -> bool {
        let visibility = self.definition(member).visibility;
        let files = self.file(from).zip(self.file(member.unit));
        files.is_none_or(|(from, home)| {
            self.consult(|rules, project| rules.sees_member(project, from, home, visibility))
        })
    }

    /// A member as `ty` implements it for one trait, else as the trait declares it.
    pub(super) fn through_trait(
        &mut self,
        ty: Ty,
        interface: Ty,
        name: &'t str,
        space: Space,
    ) -> Ty {
        let mut found = Tys::new();
        let own = self.ancestry(ty).first().copied().unwrap_or(ty);
        for &extension in self
            .extensions(Some(own), Wanted::Defining(name, space))
            .iter()
        {
            let Some((unit, extension)) = self.extension(extension) else {
                continue;
            };
            let implemented = self.interface(unit, extension, List::EMPTY);
            if self.same_type(implemented, interface)
                && !self.conflicts(implemented, interface)
                && let Some(env) = self.applied(unit, extension, own, ty)
            {
                let bindings = self.bindings_named(unit, extension.members, name, space);
                found.push(self.places(unit, &bindings, space, env, Access::Class));
            }
        }
        if !found.is_empty() {
            return self.types.union(&found);
        }
        let lookup = Lookup {
            name,
            space,
            receiver: ty,
            access: Access::Class,
        };
        match self.own_member(interface, lookup) {
            Ty::ABSENT => {
                let class = self.class_of(ty);
                self.member(class, name, space)
            }
            declared => declared,
        }
    }

    /// A member that a trait of `ty` supplies.
    pub(super) fn in_implemented(&mut self, ty: Ty, lookup: Lookup<'t>) -> Ty {
        for &extension in self
            .extensions(Some(ty), Wanted::Supplying(lookup.name, lookup.space))
            .iter()
        {
            let Some((unit, extension)) = self.extension(extension) else {
                continue;
            };
            if let Some(env) = self.applied(unit, extension, ty, lookup.receiver) {
                return self.supplied(unit, extension, env, lookup);
            }
        }
        Ty::ABSENT
    }

    /// A member that every type within some bounds has.
    pub(super) fn in_blankets(&mut self, lookup: Lookup<'t>) -> Ty {
        let wanted = match self.dialect.overloading {
            Overloading::None if !self.dialect.scoped_extensions => {
                Wanted::Supplying(lookup.name, lookup.space)
            }
            _ => Wanted::Defining(lookup.name, lookup.space),
        };
        let mut overloads = Tys::new();
        for &extension in self.extensions(None, wanted).iter() {
            let Some((unit, extension)) = self.extension(extension) else {
                continue;
            };
            if self.within_bounds(unit, extension, lookup.receiver)
                && let Some(env) = self.applied(unit, extension, lookup.receiver, lookup.receiver)
            {
                let bindings =
                    self.bindings_named(unit, extension.members, lookup.name, lookup.space);
                if bindings.is_empty() {
                    return self.supplied(unit, extension, env, lookup);
                }
                overloads.push(self.places(unit, &bindings, lookup.space, env, lookup.access));
                if matches!(wanted, Wanted::Supplying(..)) {
                    break;
                }
            }
        }
        if overloads.is_empty() {
            Ty::ABSENT
        } else {
            self.types.union(&overloads)
        }
    }

    /// The interfaces that extensions give to a type.
    pub(super) fn added_bases(&mut self, ty: Ty) -> Vec<(Ty, BaseKind)> {
        let mut bases = Vec::new();
        for &extension in self.extensions(Some(ty), Wanted::All).iter() {
            if let Some((unit, extension)) = self
                .extension(extension)
                .filter(|it| it.1.interface.is_some())
            {
                let base = self.interface(unit, extension, List::EMPTY);
                bases.push((base, extension.base_kind));
            }
        }
        bases
    }

    fn supplies(&mut self, unit: Unit, extension: &Extension, name: &str, space: Space) -> bool {
        let Some(interface) = extension.interface else {
            return false;
        };
        let interface = self.value(unit, interface);
        let Shape::Instance(def, _) = self.shape(self.types.alternatives(interface)[0]) else {
            return false;
        };
        let members = self.definition(def).members;
        members.is_some_and(|scope| !self.bindings_named(def.unit, scope, name, space).is_empty())
    }

    fn supplied(&mut self, unit: Unit, extension: &Extension, env: Env, lookup: Lookup<'t>) -> Ty {
        let interface = self.interface(unit, extension, env);
        self.each(interface, |solver, interface| {
            solver.own_member(interface, lookup)
        })
    }

    fn interface(&mut self, unit: Unit, extension: &Extension, env: Env) -> Ty {
        let interface = extension
            .interface
            .map_or(Ty::UNKNOWN, |it| self.value(unit, it));
        self.substitute(interface, env)
    }

    fn within_bounds(&mut self, unit: Unit, extension: &Extension, ty: Ty) -> bool {
        let target = self.value(unit, extension.target);
        let Shape::Parameter(parameter) = self.shape(target) else {
            return false;
        };
        let bounds = self.declared_bases(parameter, List::EMPTY);
        bounds.iter().all(|&(bound, _)| match self.shape(bound) {
            Shape::Function(_) => !self.inherited_callables(ty).is_empty(),
            Shape::Marker(_) => true,
            _ => self.view(ty, bound).is_some(),
        })
    }

    /// The trait `head`, with its arguments, if an extension gives it to `ty`.
    pub(super) fn implemented(&mut self, ty: Ty, ancestry: &[Ty], head: Ty) -> Ty {
        let owners = ancestry.iter().copied().map(Some).chain([None]);
        for owner in owners {
            for &extension in self.extensions(owner, Wanted::Implementing(head)).iter() {
                let Some((unit, extension)) = self.extension(extension) else {
                    continue;
                };
                if (owner.is_some() || self.within_bounds(unit, extension, ty))
                    && let Some(env) = self.applied(unit, extension, owner.unwrap_or(ty), ty)
                {
                    return self.interface(unit, extension, env);
                }
            }
        }
        Ty::ABSENT
    }

    /// The names of the methods that extensions give to a type.
    pub fn extension_names(&mut self, def: Def) -> Vec<&'t str> {
        let key = Key::extensions(self.family, self.name(def));
        self.memo.note(key.with(FileFacts::HEAD), None);
        let instance = self.types.instance(def, &[]);
        let mut names = Vec::new();
        for &extension in self.extensions(Some(instance), Wanted::All).iter() {
            let Some((unit, extension)) = self.extension(extension) else {
                continue;
            };
            let facts = self.facts(unit);
            let members = facts
                .members(extension.members)
                .iter()
                .map(|&id| &facts[id]);
            names.extend(
                members
                    .filter(|it| it.space.contains(Space::VALUE))
                    .map(|it| &facts[it.name]),
            );
        }
        names
    }
}

pub(super) fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
