//! Lookups where [classes are objects](crate::Dialect::instantiation): a class has members and mixins of its
//! own, apart from those of its instances, and a bare name is a member of the nearest receiver alone.

use std::rc::Rc;

use callweave_facts::{BaseKind, DefinitionKind, Owner, ScopeId, Space, TermId};

use super::members::Lookup;
use super::types::Access;
use super::{List, Query, Shape, Solver, Ty, Tys, Unit};

impl<'t> Solver<'t> {
    /// `None` for what is no object, such as a namespace.
    pub(super) fn on_object(&mut self, owner: Ty, name: &'t str, space: Space) -> Option<Ty> {
        let instantiates = self.dialect.instantiation? == name;
        let (instance, is_class) = match self.shape(owner) {
            Shape::Class(instance) => (instance, true),
            Shape::Outside { .. } if instantiates => return Some(owner),
            Shape::Outside { .. } | Shape::Namespace { .. } | Shape::Record(..) => return None,
            _ => (owner, false),
        };
        let (own, instance, is_super) = match self.shape(instance) {
            Shape::Super(own) => (own, self.types.make(Shape::This(own)), true),
            Shape::This(own) => (own, instance, false),
            _ => (instance, instance, false),
        };
        if space == Space::TYPE {
            let found = self.inherited_constant(own, name);
            let unseen = self.types.outside("", name);
            return Some(found.unwrap_or_else(|| self.types.doubted(unseen)));
        }
        let [head, receiver] = [own, instance].map(|it| match is_class {
            true => self.class_of(it),
            false => it,
        });
        let order = self.search_order(head);
        let passed = order.iter().position(|&it| is_super && it.sure() == head);
        let order = &order[passed.map_or(0, |it| it + 1)..];
        let found = self.first_in(order, receiver, name, space);
        Some(match found {
            Some(found) => found,
            None if instantiates && is_class && !self.is_mixin(own) => receiver,
            None => self.unseen_member(own, order, name),
        })
    }

    /// A variable has the values that every ancestor gives it. A mixin that is only likely hides nothing.
    fn first_in(&mut self, order: &[Ty], receiver: Ty, name: &'t str, space: Space) -> Option<Ty> {
        let (mut all, mut is_past_opaque) = (Tys::new(), false);
        for &ancestor in order {
            is_past_opaque |= self.is_opaque(ancestor);
            let (holder, space, receiver) = match (self.shape(ancestor), self.shape(receiver)) {
                (Shape::Class(holder), Shape::Class(instance)) => (holder, Space::CLASS, instance),
                _ => (ancestor.sure(), space, receiver),
            };
            let lookup = Lookup {
                name,
                space,
                receiver,
                access: Access::Instance,
            };
            let mut found = self.own_member(holder, lookup);
            if !self.is_in_repository(found) {
                let added = self.in_extensions(holder, lookup);
                found = if added.is_known() { added } else { found };
            }
            if !found.is_known() {
                continue;
            }
            let found = self.types.as_sure_as(found, ancestor);
            if self.is_variable(found) || ancestor.is_doubted() {
                all.push(found);
                continue;
            }
            if self.is_in_repository(found) && (is_past_opaque || !all.is_empty()) {
                all.push(self.types.doubted(found));
            } else if all.is_empty() {
                all.push(found);
            }
            break;
        }
        (!all.is_empty()).then(|| self.types.union(&all))
    }

    fn unseen_member(&mut self, own: Ty, order: &[Ty], name: &str) -> Ty {
        let opaque = order.iter().copied().rfind(|&it| self.is_opaque(it));
        let ancestry = self.ancestry(own);
        if ancestry.is_empty() {
            return Ty::UNKNOWN;
        }
        let member = self.beyond(&ancestry, opaque, name);
        if self.is_mixin(own) && self.is_own_type(own) {
            self.types.doubted(member)
        } else {
            member
        }
    }

    fn is_opaque(&self, ancestor: Ty) -> bool {
        ancestor == Ty::UNKNOWN || matches!(self.shape(ancestor), Shape::Outside { .. })
    }

    /// Whether some of a receiver's values are of the language's own classes, and have this member.
    pub fn may_be_library_object(&mut self, unit: Unit, receiver: TermId, name: &'t str) -> bool {
        if self.dialect.instantiation.is_none() {
            return false;
        }
        let value = self.value(unit, receiver);
        self.types.alternatives(value).iter().any(|&it| {
            matches!(self.shape(it), Shape::Instance(..)) && !self.is_own_type(it) && {
                let member = self.member(it, name, Space::VALUE);
                self.is_place(member)
            }
        })
    }

    fn is_mixin(&mut self, instance: Ty) -> bool {
        matches!(self.shape(instance), Shape::Instance(def, _) if self.definition(def).kind == DefinitionKind::Trait)
    }

    fn is_variable(&mut self, places: Ty) -> bool {
        let Shape::Place(place) = self.shape(self.types.alternatives(places)[0]) else {
            return false;
        };
        self.place_definition(place)
            .is_some_and(|def| self.definition(def).kind.is_variable())
    }

    /// In it, a class stands for the members in its [`Space::CLASS`].
    fn search_order(&mut self, head: Ty) -> Rc<[Ty]> {
        let all = self.ask(Query::SearchOrder(head), |solver| {
            let mut all = Vec::new();
            if let Shape::Class(instance) = solver.shape(head) {
                for (index, &ancestor) in solver.ancestry(instance).iter().enumerate() {
                    if solver.is_opaque(ancestor) {
                        all.push(ancestor);
                    } else if index > 0 && solver.is_mixin(ancestor) {
                        solver.add_mixins(ancestor, BaseKind::OfHeirs, &mut all);
                    } else {
                        all.push(solver.class_of(ancestor));
                        solver.add_mixins(ancestor, BaseKind::OfClass, &mut all);
                    }
                }
                all.extend(solver.dialect.class.map(|it| solver.builtin(it, &[])));
            } else {
                for &ancestor in solver.ancestry(head).iter() {
                    solver.add_mixins(ancestor, BaseKind::Precedes, &mut all);
                    if !all.contains(&ancestor) {
                        all.push(ancestor);
                    }
                }
            }
            let root = solver.root();
            all.extend(solver.ancestry(root).iter().filter(|&&it| it.is_known()));
            solver.types.tuple(&all)
        });
        self.types.parts(all)
    }

    fn root(&mut self) -> Ty {
        let root = self.dialect.root;
        root.map_or(Ty::UNKNOWN, |it| self.builtin(it, &[]))
    }

    fn add_mixins(&mut self, ancestor: Ty, kind: BaseKind, all: &mut Vec<Ty>) {
        let bases = [self.added_bases(ancestor), self.bases(ancestor)].concat();
        for (base, _) in bases.into_iter().filter(|it| it.1 == kind) {
            for &it in self.ancestry(base).iter() {
                let it = self.types.as_sure_as(it, base);
                all.push(self.types.as_sure_as(it, ancestor));
            }
        }
    }

    fn inherited_constant(&mut self, instance: Ty, name: &'t str) -> Option<Ty> {
        let lookup = Lookup {
            name,
            space: Space::TYPE,
            receiver: instance,
            access: Access::Class,
        };
        // A type's own come first without its ancestry, which may be what needs them.
        let own = self.own_member(instance, lookup);
        if own.is_known() {
            return Some(own);
        }
        self.ancestry(instance).iter().find_map(|&ancestor| {
            let found = match self.shape(ancestor) {
                Shape::Namespace { .. } => self.export(ancestor.sure(), name, Space::TYPE, true),
                _ => self.own_member(ancestor.sure(), lookup),
            };
            found
                .is_known()
                .then(|| self.types.as_sure_as(found, ancestor))
        })
    }

    /// In the namespaces around it, then in the innermost one's ancestors, then at the top.
    pub(super) fn constant(&mut self, unit: Unit, scope: ScopeId, name: &'t str) -> Ty {
        let facts = self.facts(unit);
        let around = std::iter::successors(Some(scope), |&it| facts[it].parent);
        let mut around = around
            .filter(|&it| it != ScopeId::ROOT && facts[it].kind.is_outward())
            .filter(|&it| facts.namespace(it).is_some())
            .peekable();
        let innermost = around.peek().copied();
        for scope in around {
            let found = self.in_shared(unit, scope, name, Space::TYPE);
            if found.is_known() {
                return found;
            }
        }
        if let Some(scope) = innermost.filter(|&it| facts[it].owner != Owner::None) {
            let this = self.this(unit, scope);
            if let Some(found) = self.inherited_constant(this, name) {
                return found;
            }
        }
        let prelude = self.prelude();
        let found = match self.export(prelude, name, Space::TYPE, true) {
            modelled if modelled.is_known() => modelled,
            _ => self.in_shared(unit, ScopeId::ROOT, name, Space::TYPE),
        };
        if found.is_known() {
            return found;
        }
        let root = self.root();
        let included = self
            .file(unit)
            .and_then(|_| self.inherited_constant(root, name));
        included.unwrap_or_else(|| self.types.outside("", name))
    }

    fn in_shared(&mut self, unit: Unit, scope: ScopeId, name: &'t str, space: Space) -> Ty {
        let namespace = self.facts(unit).namespace(scope);
        let Some(namespace) = namespace.filter(|_| self.file(unit).is_some()) else {
            return Ty::ABSENT;
        };
        self.ask(Query::Shared(unit, scope, name, space), |solver| {
            solver.in_namespace(namespace, name, space, Some(unit))
        })
    }

    /// The object whose members the code in a scope finds by bare name.
    pub fn receiver_in(&self, unit: Unit, scope: ScopeId) -> TermId {
        let facts = self.facts(unit);
        std::iter::successors(Some(scope), |&it| facts[it].parent)
            .find_map(|it| facts[it].receiver)
            .unwrap_or(TermId::UNKNOWN)
    }

    /// A member of the receiver, else a function at the top of a file. Another file may never be loaded.
    pub(super) fn bare_member(&mut self, unit: Unit, scope: ScopeId, name: &'t str) -> Ty {
        let receiver = self.value(unit, self.receiver_in(unit, scope));
        let found = self.member(receiver, name, Space::VALUE);
        let all = self.types.alternatives(found);
        if all
            .iter()
            .any(|&it| self.is_in_repository(it) || matches!(self.shape(it), Shape::Class(_)))
        {
            return found;
        }
        let own = self.bindings_named(unit, ScopeId::ROOT, name, Space::VALUE);
        if !own.is_empty() {
            let own = self.places(unit, &own, Space::VALUE, List::EMPTY, Access::Name);
            let may_be_hidden = !receiver.is_known()
                || (self.is_outside(found) && receiver != self.root())
                || self.types.alternatives(receiver)[0].is_doubted();
            return if may_be_hidden {
                self.types.doubted(own)
            } else {
                own
            };
        }
        if self.is_place(found) {
            return found;
        }
        match self.in_shared(unit, ScopeId::ROOT, name, Space::VALUE) {
            other if other.is_known() => self.types.doubted(other),
            _ if found.is_known() || receiver.is_known() => found,
            _ => {
                let root = self.root();
                let on_root = self.member(root, name, Space::VALUE);
                if self.is_place(on_root) {
                    on_root
                } else {
                    Ty::UNKNOWN
                }
            }
        }
    }
}
