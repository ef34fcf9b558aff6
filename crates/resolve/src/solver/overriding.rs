//! Which functions have the same parameters, and so override or hide each other where others overload.

use callweave_facts::{BaseKind, DefinitionFlags, DefinitionKind, Owner, ParameterKind, Space};
use smallvec::SmallVec;

use super::members::Lookup;
use super::types::Access;
use super::{Def, Function, List, Shape, Solver, Ty, Tys};
use crate::Overloading;

impl<'t> Solver<'t> {
    /// Adds those of a base's functions that none of the nearer ones overrides.
    pub(super) fn add_inherited(&mut self, nearer: &mut Tys, inherited: Ty) {
        let count = nearer.len();
        for place in self.types.alternatives(inherited) {
            if !(0..count).any(|at| self.is_same_overload(nearer[at], place)) {
                nearer.push(place);
            }
        }
    }

    pub(super) fn is_same_overload(&mut self, left: Ty, right: Ty) -> bool {
        let functions = self.function_in(left).zip(self.function_in(right));
        functions.is_some_and(|(left, right)| self.has_same_parameters(left, right))
    }

    pub(super) fn has_same_parameters(&mut self, left: Function, right: Function) -> bool {
        let [these, those] =
            [left, right].map(|it| (&self.signature(it).parameters, self.facts(it.unit)));
        these.0.len() == those.0.len()
            && these
                .0
                .iter()
                .zip(those.0)
                .enumerate()
                .all(|(index, (this, that))| {
                    let is_labelled = this.kind == ParameterKind::KeywordOnly
                        || that.kind == ParameterKind::KeywordOnly;
                    let [left, right] = [left, right].map(|it| self.declared_parameter(it, index));
                    let is_vague = |ty| {
                        !Ty::is_known(ty)
                            || matches!(
                                self.shape(ty),
                                Shape::Parameter(_) | Shape::Open(_) | Shape::Function(_)
                            )
                    };
                    (!is_labelled || these.1[this.name] == those.1[that.name])
                        && (is_vague(left) && is_vague(right)
                            || left == Ty::UNKNOWN
                            || right == Ty::UNKNOWN
                            || self.is_same_parameter(left, right))
                })
    }

    /// The nearest declaration with a method's parameters, in each of its type's lines of bases.
    pub fn overridden_overloads(&mut self, method: Def) -> Tys {
        let (facts, definition) = (self.facts(method.unit), self.definition(method));
        let is_static_extension = matches!(facts[definition.scope].owner, Owner::Extension(_))
            && definition
                .signature
                .is_some_and(|it| facts[it].takes_receiver);
        if is_static_extension || facts[definition.scope].owner == Owner::None {
            return Tys::new();
        }
        let this = self.this(method.unit, definition.scope);
        let Some(&own) = self.ancestry(this).first() else {
            return Tys::new();
        };
        let inherits = |it: &(Ty, BaseKind)| {
            matches!(
                it.1,
                BaseKind::Extends | BaseKind::Implements | BaseKind::Mixin
            )
        };
        let mut bases: Tys = self
            .bases(own)
            .into_iter()
            .filter(inherits)
            .map(|it| it.0)
            .collect();
        if self.dialect.extensions_add_bases {
            bases.extend(
                self.added_bases(own)
                    .into_iter()
                    .filter(inherits)
                    .map(|it| it.0),
            );
        }
        let is_method = definition.kind == DefinitionKind::Method
            && self.dialect.overloading != Overloading::None;
        let space = facts
            .members_named(definition.scope, self.name(method))
            .iter()
            .find(|&&it| facts[it].definition == Some(method.id));
        let space = space.map_or(Space::VALUE, |&it| facts[it].space);
        let (function, mut found) = (self.function(method, List::EMPTY, false), Tys::new());
        // An interface's extension supplies the interface's own requirements.
        if self.dialect.extensions_add_bases
            && matches!(facts[definition.scope].owner, Owner::Extension(_))
            && self.is_interface(own) == Some(true)
        {
            let lookup = Lookup {
                name: self.name(method),
                space,
                receiver: this,
                access: Access::Instance,
            };
            let required = self.own_member(own, lookup);
            found = self.types.alternatives(required);
            found.retain(|it| {
                self.is_place(*it) && (!is_method || self.is_same_overload(function, *it))
            });
        }
        for base in bases {
            let mut declared = self.overridden(&[base], self.name(method), space);
            declared.retain(|it| {
                self.is_place(*it) && (!is_method || self.is_same_overload(function, *it))
            });
            let defs: SmallVec<[Option<Def>; 4]> = declared
                .iter()
                .map(|&it| match self.shape(it) {
                    Shape::Place(place) => self.place_definition(place),
                    _ => None,
                })
                .collect();
            if defs.iter().flatten().any(|&it| {
                it == method || self.definition(it).flags.contains(DefinitionFlags::FINAL)
            }) {
                continue;
            }
            let with_body = defs
                .iter()
                .position(|it| it.is_some_and(|it| !self.is_prototype(it)));
            let nearest = declared.get(with_body.unwrap_or(0)).copied();
            let binding = |ty| match self.shape(ty) {
                Shape::Place(place) => Some((place.unit, place.binding)),
                _ => None,
            };
            let is_new =
                nearest.filter(|&it| !found.iter().any(|&other| binding(other) == binding(it)));
            found.extend(is_new);
        }
        found
    }
}
