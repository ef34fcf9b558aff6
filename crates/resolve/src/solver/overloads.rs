//! Choosing among functions of one name by a call's arguments.

use callweave_facts::{DefinitionFlags, DefinitionKind, Owner, Space, Term};

use super::members::Lookup;
use super::types::Access;
use super::{Arguments, Def, Function, Shape, Solver, Ty, Tys};
use crate::Overloading;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Perhaps,
    Yes,
}

impl<'t> Solver<'t> {
    /// The first signature that fits. It is in doubt if too little is known to rule out a later one.
    pub(super) fn choose_overload(&mut self, callee: Ty, arguments: &Arguments<'t>) -> Ty {
        let Shape::Overloads(list) = self.shape(callee) else {
            return callee;
        };
        let all = self.types.items(list);
        let mut possible: Tys = all
            .iter()
            .copied()
            .filter(|&it| {
                self.as_function(it)
                    .is_some_and(|it| self.takes(it, arguments))
            })
            .collect();
        if possible.len() > 1 {
            let fits: Vec<Fit> = possible.iter().map(|&it| self.fit(it, arguments)).collect();
            let end = fits
                .iter()
                .position(|&it| it == Fit::Yes)
                .map_or(fits.len(), |at| at + 1);
            possible = (0..end)
                .filter(|&at| fits[at] != Fit::No)
                .map(|at| possible[at])
                .collect();
        }
        let chosen = possible.first().copied().unwrap_or(all[0]);
        let mut results = possible
            .iter()
            .filter_map(|&it| self.as_function(it))
            .collect::<Vec<_>>()
            .into_iter();
        let first = results
            .next()
            .filter(|_| possible.len() > 1)
            .map(|it| self.declared_result(it));
        let differ = first.is_some_and(|first| {
            results.any(|it| {
                let other = self.declared_result(it);
                !self.same_head(first, other)
            })
        });
        let chosen = if differ || possible.is_empty() {
            self.types.doubted(chosen)
        } else {
            chosen
        };
        self.types.as_sure_as(chosen, callee)
    }

    /// Among a type's implementations of one generic trait, keeps those that fit. They are in doubt if
    /// more than one does. Where functions overload, [selects](Self::select) one. Takes values or places.
    pub fn choose_implementations(&mut self, callee: Ty, arguments: &Arguments<'t>) -> Ty {
        if self.dialect.overloading != Overloading::None {
            return self.select(callee, arguments);
        } else if self.dialect.deref.is_none() {
            return callee;
        }
        let all = self.types.alternatives(callee);
        let elsewhere = self.implementation_elsewhere(all[0]);
        if all.len() == 1 && elsewhere.is_none() {
            return callee;
        }
        let mut fits = Vec::new();
        for &one in all.iter() {
            let value = self.read(one);
            let Some(function) = self
                .as_function(value)
                .filter(|&it| self.is_in_extension(it))
            else {
                return callee;
            };
            fits.push(if self.takes(function, arguments) {
                self.fit(value, arguments)
            } else {
                Fit::No
            });
        }
        let best = fits.iter().copied().max().unwrap_or(Fit::No);
        let kept: Tys = all
            .iter()
            .zip(fits)
            .filter(|it| it.1 == best)
            .map(|it| *it.0)
            .collect();
        let chosen = self.types.union(&kept);
        let rivals = kept.iter().filter(|it| !it.is_doubted()).count() > 1;
        if let Some(elsewhere) = elsewhere.filter(|_| best != Fit::Yes) {
            let chosen = if best == Fit::No {
                Ty::NOTHING
            } else {
                self.types.doubted(chosen)
            };
            self.types.union(&[chosen, elsewhere])
        } else if rivals || best == Fit::No {
            self.types.doubted(chosen)
        } else {
            chosen
        }
    }

    /// What may run instead of a method that implements another package's generic trait for another
    /// package's type: that package has implementations of its own, as for `String::from`.
    fn implementation_elsewhere(&mut self, method: Ty) -> Option<Ty> {
        let def = match self.shape(method) {
            Shape::Place(place) => self.place_definition(place)?,
            Shape::Function(function) => Def {
                unit: function.unit,
                id: function.definition?,
            },
            _ => return None,
        };
        let facts = self.facts(def.unit);
        let Owner::Extension(id) = facts[self.definition(def).scope].owner else {
            return None;
        };
        let interface = facts[id].interface.filter(
            |&it| matches!(facts[it], Term::Type { arguments, .. } if !arguments.is_empty()),
        )?;
        let [receiver, interface] =
            [facts[id].target, interface].map(|it| self.value(def.unit, it));
        if self.is_own_type(receiver) || self.is_own_type(interface) {
            return None;
        }
        let name = self.name(def);
        let declared = self.own_member(
            interface,
            Lookup {
                name,
                space: Space::VALUE,
                receiver,
                access: Access::Class,
            },
        );
        let declared = if declared.is_known() {
            declared
        } else {
            self.outside_member(interface, name)
        };
        Some(if self.is_place(method) {
            declared
        } else {
            self.read(declared)
        })
    }

    fn is_in_extension(&self, function: Function) -> bool {
        let facts = self.facts(function.unit);
        function
            .definition
            .is_some_and(|id| matches!(facts[facts[id].scope].owner, Owner::Extension(_)))
    }

    pub fn as_function(&self, ty: Ty) -> Option<Function> {
        match self.shape(ty) {
            Shape::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether every argument has a parameter, and every required parameter an argument.
    pub fn takes(&self, function: Function, arguments: &Arguments<'t>) -> bool {
        self.misfit(function, arguments).is_none()
    }

    fn fit(&mut self, function: Ty, arguments: &Arguments<'t>) -> Fit {
        let Some(function) = self.as_function(function) else {
            return Fit::No;
        };
        let (signature, facts) = (self.signature(function), self.facts(function.unit));
        let mut fit = Fit::Yes;
        for (index, &(_, given)) in arguments.list.iter().enumerate() {
            let Some(parameter) =
                arguments.parameter_for(index, function.unbound.into(), signature, facts)
            else {
                continue;
            };
            let (wanted, given) = (
                self.declared_parameter(function, parameter),
                self.given(given),
            );
            let mut best = Fit::No;
            for wanted in self.types.alternatives(wanted) {
                for given in self.types.alternatives(given) {
                    best = best.max(self.accepts(wanted, given));
                }
            }
            fit = fit.min(best);
        }
        fit
    }

    fn accepts(&mut self, wanted: Ty, given: Ty) -> Fit {
        let sure = |yes: bool| if yes { Fit::Yes } else { Fit::No };
        match (self.shape(wanted), self.shape(given)) {
            (Shape::Parameter(_) | Shape::Open(_), _) => Fit::Yes,
            _ if wanted == Ty::UNKNOWN => Fit::Yes,
            _ if wanted.sure() == given => Fit::Yes,
            _ if !given.is_known() || given.is_doubted() => Fit::Perhaps,
            _ if wanted == Ty::NOTHING => Fit::No,
            (Shape::Outside { .. }, Shape::Instance(def, _))
                if !self.dialect.dynamic && self.file(def.unit).is_some() =>
            {
                Fit::No
            }
            (Shape::Outside { .. }, _) | (_, Shape::Outside { .. }) => Fit::Perhaps,
            (Shape::Function(_), Shape::Class(_)) => Fit::Yes,
            (Shape::Function(_), _) => sure(self.expected_function(given).is_some()),
            (_, Shape::Function(_)) => sure(self.expected_function(wanted).is_some()),
            (Shape::Class(_), _) => sure(matches!(self.shape(given), Shape::Class(_))),
            (Shape::Instance(..), _) if self.view(given, wanted).is_some() => Fit::Yes,
            (Shape::Instance(def, _), Shape::Record(..)) if self.is_structural(def) => Fit::Perhaps,
            (Shape::Instance(def, _), Shape::Instance(own, _))
                if self.is_structural(def) && self.file(own.unit).is_some() =>
            {
                Fit::Perhaps
            }
            (
                Shape::Instance(..),
                Shape::Instance(..) | Shape::Record(..) | Shape::Tuple(_) | Shape::This(_),
            ) => Fit::No,
            (Shape::Record(..) | Shape::Tuple(_), Shape::Instance(own, _))
                if self.file(own.unit).is_none() && !self.dialect.dynamic =>
            {
                Fit::No
            }
            _ => Fit::Perhaps,
        }
    }

    fn is_structural(&mut self, def: Def) -> bool {
        let definition = self.definition(def);
        definition.kind == DefinitionKind::Interface
            || definition.flags.contains(DefinitionFlags::STRUCTURAL)
    }
}
