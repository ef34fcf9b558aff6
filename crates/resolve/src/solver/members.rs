//! Finding a member of a value.

use callweave_facts::{BindingFlags, BindingId, DefinitionKind, ScopeKind, Space};
use smallvec::SmallVec;

use super::types::Access;
use super::{Arguments, Def, Function, List, Query, Shape, Solver, Ty, Tys, Unit};
use crate::Overloading;

/// `Pin<Box<Arc<Mutex<T>>>>` is about as deep as pointers go.
pub(super) const MOST_DEREFS: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Lookup<'t> {
    pub name: &'t str,
    pub space: Space,
    /// What `Self` stands for in the member.
    pub receiver: Ty,
    pub access: Access,
}

impl<'t> Solver<'t> {
    /// The places of a member, or [`Ty::ABSENT`]. Alternatives that lack it are taken to be ruled out.
    pub fn member(&mut self, owner: Ty, name: &'t str, space: Space) -> Ty {
        self.each(owner, |solver, owner| {
            solver.ask(Query::Member(owner, name, space), |solver| {
                solver.find_member(owner, name, space)
            })
        })
    }

    pub(super) fn member_value(&mut self, owner: Ty, name: &'t str) -> Ty {
        let found = self.member(owner, name, Space::VALUE);
        self.read(found)
    }

    /// The result of calling a method with no arguments.
    pub(super) fn invoke(&mut self, owner: Ty, name: &'t str) -> Ty {
        let method = self.member_value(owner, name);
        self.call(method, &Arguments::none())
    }

    fn find_member(&mut self, owner: Ty, name: &'t str, space: Space) -> Ty {
        if let Some(found) = self.on_object(owner, name, space) {
            return found;
        }
        let lookup = |receiver, access| Lookup {
            name,
            space,
            receiver,
            access,
        };
        match self.shape(owner) {
            Shape::File(_) | Shape::Folder(_) | Shape::Namespace { .. } => {
                self.module_member(owner, name, space)
            }
            Shape::Record(unit, scope, _) if self.facts(unit)[scope].kind != ScopeKind::Members => {
                self.module_member(owner, name, space)
            }
            Shape::Class(instance) => {
                let instance = self.with_open_arguments(instance);
                match self.inherited(instance, 0, lookup(instance, Access::Class)) {
                    Ty::ABSENT => self.on_metaclass(owner, instance, name, space),
                    found => found,
                }
            }
            Shape::Super(own) => {
                let this = self.types.make(Shape::This(own));
                self.inherited(own, 1, lookup(this, Access::Instance))
            }
            _ => self.through_pointers(owner, name, space),
        }
    }

    fn on_metaclass(&mut self, class: Ty, instance: Ty, name: &'t str, space: Space) -> Ty {
        let Some(function) = self.dialect.function else {
            return Ty::ABSENT;
        };
        let mut metaclass = self.builtin(function, &[]);
        for &ancestor in self.ancestry(instance).iter() {
            if let Shape::Instance(def, _) = self.shape(ancestor)
                && let Some(written) = self.definition(def).value
            {
                metaclass = self.value(def.unit, written);
                break;
            }
        }
        let lookup = Lookup {
            name,
            space,
            receiver: class,
            access: Access::Instance,
        };
        self.each(metaclass, |solver, metaclass| {
            solver.inherited(metaclass, 0, lookup)
        })
    }

    fn through_pointers(&mut self, owner: Ty, name: &'t str, space: Space) -> Ty {
        let (mut receiver, mut fallback) = (owner, Ty::ABSENT);
        for _ in 0..MOST_DEREFS {
            let found = self.each(receiver, |solver, receiver| {
                solver.inherited(
                    receiver,
                    0,
                    Lookup {
                        name,
                        space,
                        receiver,
                        access: Access::Instance,
                    },
                )
            });
            let Some(deref) = self.dialect.deref.filter(|&deref| deref != name) else {
                return found;
            };
            if self.is_place(found) {
                return found;
            }
            if found != Ty::ABSENT {
                fallback = found;
            }
            let method = self.member(receiver, deref, Space::VALUE);
            if !self.is_place(method) {
                break;
            }
            receiver = self.invoke(receiver, deref);
            if !receiver.is_known() {
                return Ty::UNKNOWN;
            }
        }
        fallback
    }

    /// Searches a type's ancestry, leaving out its first `skip` types.
    fn inherited(&mut self, ty: Ty, skip: usize, lookup: Lookup<'t>) -> Ty {
        let ancestry = self.ancestry(ty);
        let ancestry = ancestry.get(skip..).unwrap_or_default();
        // The first ancestor whose members are not all known: any name may be one of its own.
        let mut opaque = None;
        let mut assigned = None;
        let mut overloads = Tys::new();
        for &ancestor in ancestry {
            let mut found = self.own_member(self.bare(ancestor), lookup);
            if found == Ty::ABSENT {
                found = self.in_extensions(ancestor, lookup);
            } else if let Some(defaults) = self.defaults(ancestry[0], ancestor, lookup) {
                if self.are_overloads(defaults) && self.are_overloads(found) {
                    let mut all = self.types.alternatives(defaults);
                    self.add_inherited(&mut all, found);
                    found = self.types.union(&all);
                } else {
                    found = defaults;
                }
            } else if self.are_overloads(found) {
                let more = self.in_extensions(ancestor, lookup);
                let mut all = self.types.alternatives(found);
                // A requirement stands for the default that an extension gives it.
                if self.dialect.extensions_add_bases && self.are_overloads(more) {
                    self.add_inherited(&mut all, more);
                } else {
                    all.push(more);
                }
                found = self.types.union(&all);
            }
            if found == Ty::ABSENT {
                let is_opaque = ancestor == Ty::UNKNOWN
                    || matches!(self.shape(self.bare(ancestor)), Shape::Outside { .. });
                opaque = opaque.or(is_opaque.then(|| self.bare(ancestor)));
                continue;
            }
            found = self.types.as_sure_as(found, ancestor);
            if opaque.is_some() && self.dialect.dynamic {
                found = self.types.doubted(found);
            }
            if self.dialect.overloading == Overloading::Inherited
                && (Some(lookup.name) != self.dialect.constructor || self.dialect.labels)
                && self.are_overloads(found)
            {
                self.add_inherited(&mut overloads, found);
                continue;
            } else if !overloads.is_empty() {
                continue;
            }
            match (self.is_merely_assigned(found), assigned) {
                (true, None) => assigned = Some(found),
                (true, Some(_)) => {}
                (false, Some(nearer)) if self.is_set_in_class(nearer) => return nearer,
                (false, _) => return found,
            }
        }
        if !overloads.is_empty() {
            if let Some(root) = self.dialect.root.filter(|_| self.dialect.reified) {
                let root = self.builtin(root, &[]);
                let found = self.own_member(root, lookup);
                self.add_inherited(&mut overloads, found);
            }
            // A call that fits none of them is for one that is out of sight.
            let unseen = self.beyond(ancestry, opaque, lookup.name);
            overloads.push(self.types.doubted(unseen));
            overloads.retain(|it| it.is_known());
            return self.types.union(&overloads);
        }
        if let Some(found) = assigned {
            return found;
        }
        for &ancestor in ancestry {
            let found = self.in_implemented(ancestor, lookup);
            if found != Ty::ABSENT {
                return found;
            }
        }
        if self.dialect.closed && lookup.space != Space::TYPE || self.dialect.deref.is_some() {
            let found = self.in_blankets(lookup);
            if found != Ty::ABSENT {
                return found;
            }
        }
        if let Some(root) = self.dialect.root.filter(|_| opaque.is_none()) {
            let root = self.builtin(root, &[]);
            let found = self.own_member(root, lookup);
            if found != Ty::ABSENT {
                return found;
            }
        }
        // A wrapper may well have a common name itself. Any other is likelier to be its content's.
        if !self.is_library_member(lookup.name)
            && let Some(found) = self.held_member(ty, lookup.name, lookup.space)
        {
            return self.types.doubted(found);
        }
        self.beyond(ancestry, opaque, lookup.name)
    }

    /// What an interface's extensions supply for a requirement that a concrete type does not meet itself.
    fn defaults(&mut self, ty: Ty, interface: Ty, lookup: Lookup<'t>) -> Option<Ty> {
        if !self.dialect.extensions_add_bases
            || self.is_interface(ty) != Some(false)
            || self.is_interface(interface) != Some(true)
        {
            return None;
        }
        Some(self.in_extensions(interface, lookup)).filter(|it| it.is_known())
    }

    /// `None` for what is not an instance.
    pub(super) fn is_interface(&mut self, ty: Ty) -> Option<bool> {
        match self.shape(ty) {
            Shape::Instance(def, _) => Some(self.definition(def).kind == DefinitionKind::Interface),
            _ => None,
        }
    }

    /// A member that nothing in the repository or the models defines.
    pub(super) fn beyond(&mut self, ancestry: &[Ty], opaque: Option<Ty>, name: &str) -> Ty {
        let modelled = ancestry
            .iter()
            .find_map(|&it| match self.shape(self.bare(it)) {
                Shape::Instance(def, _) if self.file(def.unit).is_none() => Some(def),
                _ => None,
            });
        let holder = match (opaque, modelled) {
            (Some(opaque), _) => opaque,
            (None, Some(def)) => {
                let facts = self.facts(def.unit);
                self.types
                    .outside(&facts.path, &facts.name_path(def.id).join("."))
            }
            (None, None) => return Ty::ABSENT,
        };
        let member = self.outside_member(holder, name);
        // A mixin may call what only its subclasses have.
        let is_own = self.is_own_type(ancestry[0]);
        let is_bounded = matches!(
            self.shape(ancestry[0]),
            Shape::Parameter(_) | Shape::Projection(..)
        );
        if opaque.is_none() && (is_own || is_bounded) {
            self.types.doubted(member)
        } else {
            member
        }
    }

    /// Whether a member is only given values here, so that a base's declaration of it still holds.
    fn is_merely_assigned(&self, found: Ty) -> bool {
        self.dialect.dynamic
            && self.types.alternatives(found).iter().all(|&it| {
                let Shape::Place(place) = self.shape(it) else {
                    return false;
                };
                let facts = self.facts(place.unit);
                let binding = &facts[place.binding];
                binding.declared.is_none()
                    && binding
                        .definition
                        .is_none_or(|id| facts[id].kind.is_variable())
            })
    }

    /// Whether a member gets a known value in its class's own body, which overrides a base's.
    fn is_set_in_class(&mut self, found: Ty) -> bool {
        let Shape::Place(place) = self.shape(self.types.alternatives(found)[0]) else {
            return false;
        };
        let attached = self.facts(place.unit)[place.binding]
            .flags
            .contains(BindingFlags::ATTACHED);
        !attached
            && {
                let value = self.read(found);
                let is_modelled = matches!(self.shape(value), Shape::Instance(def, _) if self.file(def.unit).is_none());
                value.is_known() && !is_modelled
            }
    }

    /// A member written in the type's own body.
    pub(super) fn own_member(&mut self, ty: Ty, lookup: Lookup<'t>) -> Ty {
        let (def, arguments) = match self.shape(ty) {
            Shape::Instance(def, arguments) => (def, arguments),
            Shape::Function(Function {
                unit,
                definition: Some(id),
                ..
            }) => (Def { unit, id }, List::EMPTY),
            Shape::Record(..) => return self.export(ty.sure(), lookup.name, lookup.space, true),
            _ => return Ty::ABSENT,
        };
        if lookup.space == Space::TYPE {
            for &argument in self.types.items(arguments).iter() {
                if let Shape::Keyword(name, value) = self.shape(argument)
                    && name == lookup.name
                {
                    return self.class_of(value);
                }
            }
        }
        let Some(scope) = self.definition(def).members else {
            return Ty::ABSENT;
        };
        if self.is_partial(def) {
            let found = self.in_parts(def, arguments, lookup);
            if found != Ty::ABSENT {
                return found;
            }
        }
        let mut bindings = self.bindings_named(def.unit, scope, lookup.name, lookup.space);
        let has_globs = !self.facts(def.unit)[scope].globs.is_empty();
        if bindings.is_empty() && !has_globs {
            return Ty::ABSENT;
        }
        let env = self.env_of(def, arguments);
        let env = self.types.extended(env, &[Ty::RECEIVER, lookup.receiver]);
        if bindings.is_empty() {
            return self.through_globs(def.unit, scope, env, lookup.name, lookup.space, true);
        }
        if bindings.len() > 1 {
            self.prefer_declarations(def.unit, &mut bindings, lookup.access);
        }
        self.places(def.unit, &bindings, lookup.space, env, lookup.access)
    }

    /// Among several bindings of one member, keeps those that say most about it.
    pub(super) fn prefer_declarations(
        &self,
        unit: Unit,
        bindings: &mut SmallVec<[BindingId; 4]>,
        access: Access,
    ) {
        let facts = self.facts(unit);
        let kind = |id: BindingId| facts[id].definition.map(|it| facts[it].kind);
        let preferences: [&dyn Fn(BindingId) -> bool; 4] = [
            &|id| facts[id].flags.contains(BindingFlags::STATIC) == (access == Access::Class),
            &|id| kind(id).is_some_and(|kind| !kind.is_variable()),
            &|id| {
                kind(id) != Some(DefinitionKind::Property) || {
                    let signature = facts[id].definition.and_then(|it| facts[it].signature);
                    signature.is_some_and(|it| facts[it].parameters.is_empty())
                }
            },
            &|id| facts[id].declared.is_some(),
        ];
        for wanted in preferences {
            if bindings.iter().any(|&id| wanted(id)) {
                bindings.retain(|id| wanted(*id));
            }
        }
    }

    /// The nearest declarations of a member in each of a type's lines of bases.
    pub fn overridden(&mut self, bases: &[Ty], name: &'t str, space: Space) -> Tys {
        let mut found = Tys::new();
        for &base in bases {
            let lookup = Lookup {
                name,
                space,
                receiver: base,
                access: Access::Instance,
            };
            let member = self.each(base, |solver, base| solver.inherited(base, 0, lookup));
            found.extend(self.types.alternatives(member));
        }
        found
    }
}
