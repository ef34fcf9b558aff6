//! Which declarations a method overrides, and which interfaces a type satisfies without saying so.

use callweave_facts::{
    BaseKind, DefinitionFlags, DefinitionId, DefinitionKind, Key, Owner, Space, Visibility,
};

use super::{Sites, Targets};
use crate::solver::{Def, Function, Shape, Ty, Tys};
use crate::{EdgeKind, Evidence, Overloading, Site};

impl<'t> Sites<'_, 't> {
    pub(super) fn dispatch(&mut self, id: DefinitionId) {
        let definition = &self.facts[id];
        let is_method = matches!(
            definition.kind,
            DefinitionKind::Method | DefinitionKind::Property
        );
        if is_method && !definition.flags.contains(DefinitionFlags::OVERLOAD) {
            self.overrides(id);
        } else if self.solver.dialect.structural
            && definition.kind.is_type()
            && definition.kind != DefinitionKind::Interface
        {
            self.satisfied_interfaces(id);
        }
    }

    fn overrides(&mut self, id: DefinitionId) {
        let (facts, unit) = (self.facts, self.unit);
        let name = &facts[facts[id].name];
        let inherited = |owner: DefinitionId| {
            let bases = facts[owner].bases.iter();
            bases
                .filter(|it| matches!(it.kind, BaseKind::Extends | BaseKind::Implements))
                .map(|it| it.term)
        };
        let is_partial = facts.namespace(facts[id].scope).is_some();
        let has_mixins = self.solver.dialect.instantiation.is_some();
        if self.solver.dialect.overloading != Overloading::None || is_partial || has_mixins {
            return self.overrides_by_signature(id);
        }
        let terms: Vec<_> = match facts[facts[id].scope].owner {
            Owner::Definition(owner) => inherited(owner).collect(),
            Owner::Extension(extension) if self.solver.dialect.structural => {
                let target = self.solver.value(unit, facts[extension].target);
                return self.requirements_met(id, target);
            }
            Owner::Extension(extension) => facts[extension].interface.into_iter().collect(),
            Owner::None => return,
        };
        let bases: Tys = terms
            .iter()
            .map(|&term| self.solver.value(unit, term))
            .collect();
        let mut seen = Vec::new();
        // A setter may live apart from its getter.
        let mut bindings = facts.members_named(facts[id].scope, name).iter();
        let is_apart =
            bindings.any(|&it| facts[it].definition == Some(id) && facts[it].space == Space::FIELD);
        let space = if is_apart { Space::FIELD } else { Space::VALUE };
        for declared in self.solver.overridden(&bases, name, space) {
            for (def, evidence) in Targets::of(self.solver, declared, false).graded() {
                let definition = &self.solver.facts(def.unit)[def.id];
                let holder = (def.unit, definition.scope);
                let is_hidden = definition.flags.contains(DefinitionFlags::FINAL)
                    || (definition.visibility == Visibility::Private
                        && !self.solver.sees(unit, def));
                if def != (Def { unit, id }) && !is_hidden && !seen.contains(&holder) {
                    seen.push(holder);
                    let def = self.implementation(def);
                    self.push(
                        Site::Definition(id),
                        EdgeKind::Override,
                        evidence,
                        self.symbol(def),
                    );
                }
            }
        }
    }

    fn overrides_by_signature(&mut self, id: DefinitionId) {
        let def = Def {
            unit: self.unit,
            id,
        };
        for declared in self.solver.overridden_overloads(def) {
            for (def, evidence) in Targets::of(self.solver, declared, false).graded() {
                self.push(
                    Site::Definition(id),
                    EdgeKind::Override,
                    evidence,
                    self.symbol(def),
                );
            }
        }
    }

    /// The definition that stands for an overload's function: calls point at the same one.
    fn implementation(&self, def: Def) -> Def {
        let facts = self.solver.facts(def.unit);
        let bindings = facts
            .members_named(facts[def.id].scope, self.solver.name(def))
            .iter();
        let mut namesakes = bindings.filter_map(|&it| facts[it].definition);
        let is_overload = |id: DefinitionId| facts[id].flags.contains(DefinitionFlags::OVERLOAD);
        let body = namesakes.find(|&it| is_overload(def.id) && !is_overload(it));
        Def {
            id: body.unwrap_or(def.id),
            ..def
        }
    }

    fn requirements_met(&mut self, id: DefinitionId, target: Ty) {
        for (interface, method) in self.requiring(&self.facts[self.facts[id].name]) {
            if self.satisfies(target, interface) {
                self.push(
                    Site::Definition(id),
                    EdgeKind::Override,
                    Evidence::Exact,
                    self.symbol(method),
                );
            }
        }
    }

    fn satisfied_interfaces(&mut self, id: DefinitionId) {
        let def = Def {
            unit: self.unit,
            id,
        };
        let instance = self.solver.own_instance(def);
        let mut tried = Vec::new();
        for name in self.solver.extension_names(def) {
            for (interface, _) in self.requiring(name) {
                if !tried.contains(&interface) {
                    tried.push(interface);
                    if self.satisfies(instance, interface) {
                        self.push(
                            Site::Definition(id),
                            EdgeKind::Inherit,
                            Evidence::Exact,
                            self.symbol(interface),
                        );
                    }
                }
            }
        }
    }

    /// The interfaces that declare a method of this name, each with that method.
    fn requiring(&mut self, name: &'t str) -> Vec<(Def, Def)> {
        let methods = self.methods_in_reach(Key::requirement(self.solver.family, name), name);
        let with_interface = |method: Def| {
            let facts = self.solver.facts(method.unit);
            let id = facts[method.id]
                .parent
                .filter(|_| facts.is_requirement(&facts[method.id]))?;
            Some((Def { id, ..method }, method))
        };
        methods.into_iter().filter_map(with_interface).collect()
    }

    fn satisfies(&mut self, ty: Ty, interface: Def) -> bool {
        let instance = self.solver.own_instance(interface);
        for &ancestor in self.solver.ancestry(instance).iter() {
            let Shape::Instance(def, _) = self.solver.shape(ancestor) else {
                continue;
            };
            let facts = self.solver.facts(def.unit);
            let members = self
                .solver
                .definition(def)
                .members
                .map(|scope| facts.members(scope));
            for &binding in members.unwrap_or_default() {
                let name = &facts[facts[binding].name];
                let given = self.solver.member(ty, name, Space::VALUE);
                if !given.is_known() || self.solver.is_conjecture(given) {
                    return false;
                }
                let wanted = self.solver.member(instance, name, Space::VALUE);
                let [given, wanted] = [given, wanted].map(|it| {
                    let value = self.solver.read(it);
                    self.solver
                        .as_function(self.solver.types.alternatives(value)[0])
                });
                if given
                    .zip(wanted)
                    .is_some_and(|(given, wanted)| !self.same_signature(given, wanted))
                {
                    return false;
                }
            }
        }
        true
    }

    fn same_signature(&mut self, given: Function, wanted: Function) -> bool {
        let count = |it: Function| self.solver.facts(it.unit)[it.signature].parameters.len();
        let (count, other) = (count(given), count(wanted));
        count == other
            && (0..=count).all(|index| {
                let [given, wanted] = [given, wanted].map(|it| {
                    if index < count {
                        self.solver.declared_parameter(it, index)
                    } else {
                        self.solver.declared_result(it)
                    }
                });
                self.may_be_same(given, wanted)
            })
    }

    fn may_be_same(&self, left: Ty, right: Ty) -> bool {
        let types = &self.solver.types;
        let all_same = |left, right| {
            let (left, right) = (types.slice(left), types.slice(right));
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(&left, &right)| self.may_be_same(left, right))
        };
        match (types.shape(left), types.shape(right)) {
            _ if left == Ty::UNKNOWN || right == Ty::UNKNOWN => {
                left != Ty::NOTHING && right != Ty::NOTHING
            }
            (Shape::Instance(left, these), Shape::Instance(right, those)) => {
                left == right && all_same(these, those)
            }
            (Shape::Tuple(left), Shape::Tuple(right)) => all_same(left, right),
            (Shape::Function(_), Shape::Function(_)) | (Shape::Record(..), Shape::Record(..)) => {
                true
            }
            (Shape::Parameter(_) | Shape::Union(_), _)
            | (_, Shape::Parameter(_) | Shape::Union(_)) => true,
            _ => left.sure() == right.sure(),
        }
    }
}
