//! Selecting among overloaded functions, as the compilers of Java, C# and C++ do.
//!
//! Those whose parameters do not take the arguments go first. Each argument then has a cost for each that is
//! left: how far its type is from the parameter's. A function is beaten by one that is no worse for any
//! argument and better for some. If several are left because an argument's type is unknown, they stay in doubt.

use callweave_facts::{DefinitionFlags, DefinitionKind};
use smallvec::SmallVec;

use super::costs::{Candidate, Cost, GENERIC, UNSETTLED};
use super::{Arguments, Def, Function, Shape, Solver, Ty, Tys};
use crate::Overloading;

impl<'t> Solver<'t> {
    pub fn is_prototype(&self, def: Def) -> bool {
        self.facts(def.unit)[def.id]
            .flags
            .contains(DefinitionFlags::OVERLOAD)
    }

    fn has_no_body(&self, function: Function) -> bool {
        function.definition.is_some_and(|id| {
            self.is_prototype(Def {
                unit: function.unit,
                id,
            })
        })
    }

    /// Whether these are the places of functions that others of their name may overload.
    pub(super) fn are_overloads(&self, places: Ty) -> bool {
        self.dialect.overloading != Overloading::None
            && self.types.alternatives(places).iter().all(|&it| {
                let Shape::Place(place) = self.shape(it) else {
                    return false;
                };
                let facts = self.facts(place.unit);
                facts[place.binding].definition.is_some_and(|id| {
                    let kind = facts[id].kind;
                    (kind.is_function()
                        && kind != DefinitionKind::Property
                        && facts[place.binding].declared.is_none())
                        || kind == DefinitionKind::Macro
                })
            })
    }

    pub(super) fn function_in(&mut self, meaning: Ty) -> Option<Function> {
        let value = self.read(meaning);
        self.as_function(value)
    }

    /// Those of a callee's places or values that a call's arguments select.
    pub fn select(&mut self, callee: Ty, arguments: &Arguments<'t>) -> Ty {
        if self.dialect.overloading == Overloading::None
            || !matches!(self.shape(callee), Shape::Union(_))
        {
            return callee;
        }
        let (mut all, mut others) = (Vec::new(), Tys::new());
        for given in self.types.alternatives(callee) {
            match self.function_in(given).filter(|it| it.definition.is_some()) {
                Some(function) => all.push(Candidate {
                    given,
                    function,
                    costs: SmallVec::new(),
                    slack: 0,
                }),
                None => others.push(given),
            }
        }
        if all.is_empty() {
            return callee;
        }
        let mut kept = self.taking(&all, arguments);
        let has_unseen = others.iter().any(|&it| self.is_conjecture(it));
        if kept.len() > 1 || has_unseen {
            kept.iter()
                .for_each(|&at| self.price(&mut all[at], arguments));
            let is_possible = |at: &usize| all[*at].costs.iter().all(|it| it.0 != Cost::Impossible);
            if has_unseen || kept.iter().any(is_possible) {
                kept.retain(|at| is_possible(at));
            }
        }
        if kept.is_empty() {
            if has_unseen && all.iter().all(|it| !it.given.is_doubted()) {
                others.iter_mut().for_each(|it| *it = it.sure());
            }
            return if others.is_empty() {
                self.types.doubted(callee)
            } else {
                self.types.union(&others)
            };
        }
        if self.dialect.reified && kept.len() > 1 {
            let rivals = kept.clone();
            kept.retain(|at| {
                !rivals
                    .iter()
                    .any(|&other| self.hides(&all[other], &all[*at]))
            });
        }
        let rivals = kept.clone();
        let is_beaten = |at: usize| {
            rivals.iter().any(|&other| {
                let is_fair = !all[other].given.is_doubted() || all[at].given.is_doubted();
                is_fair
                    && self.is_no_worse(&all[other], &all[at])
                    && !self.is_no_worse(&all[at], &all[other])
            })
        };
        kept.retain(|at| !is_beaten(*at));
        if kept.iter().any(|&at| !self.has_no_body(all[at].function)) {
            kept.retain(|at| !self.has_no_body(all[*at].function));
        }
        let kept: Vec<&Candidate> = kept.iter().map(|&at| &all[at]).collect();
        let mut chosen = self.conclude(&kept);
        if has_unseen
            && kept.iter().any(|it| {
                it.costs.iter().any(|it| it.0 >= Cost::Known(GENERIC))
                    && self.has_foreign_rival(it.function, arguments)
            })
        {
            chosen = self.types.doubted(chosen);
            others.insert(0, chosen);
            others.iter_mut().skip(1).for_each(|it| *it = it.sure());
            return self.types.union(&others);
        }
        let is_forced = kept.iter().any(|it| {
            self.dialect.reified
                && (it.costs.iter().any(|it| it.0 == Cost::Impossible)
                    || (has_unseen && self.needs_unseen_conversion(it, arguments)))
        });
        if is_forced {
            chosen = self.types.doubted(chosen);
        }
        others.retain(|it| !self.is_conjecture(*it) && it.is_known());
        others.insert(0, chosen);
        self.types.union(&others)
    }

    /// Those that take the arguments by their number and labels. A prototype, which has the defaults, answers for
    /// its definition and then yields to it.
    fn taking(&mut self, all: &[Candidate], arguments: &Arguments<'t>) -> SmallVec<[usize; 4]> {
        let mut kept = SmallVec::new();
        let count = |solver: &Self, at: usize| solver.signature(all[at].function).parameters.len();
        for at in (0..all.len())
            .filter(|&at| self.takes(all[at].function, arguments))
            .collect::<SmallVec<[usize; 4]>>()
        {
            let mut bodies: SmallVec<[usize; 4]> = SmallVec::new();
            if self.has_no_body(all[at].function) {
                bodies.extend((0..all.len()).filter(|&it| {
                    !self.has_no_body(all[it].function) && count(self, it) == count(self, at)
                }));
                if all.len() > 2 {
                    bodies
                        .retain(|it| self.has_same_parameters(all[at].function, all[*it].function));
                }
            }
            if bodies.is_empty() {
                bodies.push(at);
            }
            bodies.retain(|it| !kept.contains(it));
            kept.extend(bodies);
        }
        kept
    }

    fn conclude(&mut self, kept: &[&Candidate]) -> Ty {
        let mut sure = kept.iter().filter(|it| !it.given.is_doubted());
        let all: Tys = kept.iter().map(|it| it.given).collect();
        let Some(&first) = sure.next() else {
            return self.types.union(&all);
        };
        let is_value = !self.is_place(first.given);
        // One that subtypes must supply may yet be given a body elsewhere.
        let is_abstract = first.function.definition.is_some_and(|id| {
            self.facts(first.function.unit)[id]
                .flags
                .contains(DefinitionFlags::ABSTRACT)
        });
        let agree = sure.all(|other| {
            let are_alike = !self.dialect.reified
                && self.is_no_worse(first, other)
                && self.is_no_worse(other, first);
            let is_twin = other.function.unit == first.function.unit && !self.dialect.labels;
            (are_alike && (is_twin || is_abstract))
                || (is_value && {
                    let [left, right] = [first, other].map(|it| self.declared_result(it.function));
                    left == right
                        && !first
                            .costs
                            .iter()
                            .any(|it| self.expected_function(it.1).is_some())
                })
        });
        if !agree {
            let all = self.types.union(&all);
            return self.types.doubted(all);
        }
        let twins = all
            .iter()
            .copied()
            .filter(|it| it.is_doubted() && !is_value);
        self.types
            .union(&std::iter::once(first.given).chain(twins).collect::<Tys>())
    }

    fn is_no_worse(&self, this: &Candidate, that: &Candidate) -> bool {
        let mut is_better = false;
        let fits = this
            .costs
            .iter()
            .zip(&that.costs)
            .all(|(this, that)| match (this.0, that.0) {
                (Cost::Known(UNSETTLED), Cost::Known(UNSETTLED)) => self.is_alike(this.1, that.1),
                (Cost::Known(left), Cost::Known(right)) => {
                    is_better |= left < right;
                    left <= right
                }
                (Cost::Known(0), _) => {
                    is_better = true;
                    true
                }
                _ => self.is_same_parameter(this.1, that.1),
            });
        let wants_the_same = this
            .costs
            .iter()
            .zip(&that.costs)
            .all(|(this, that)| this.1 == that.1);
        if self.dialect.labels && wants_the_same {
            // One that is not generic comes first, and then one that leaves fewer parameters to their defaults.
            let [this, that] = [this, that].map(|it| {
                let signature = self.signature(it.function);
                (
                    !signature.type_parameters.is_empty(),
                    it.slack,
                    signature.parameters.len(),
                )
            });
            return this <= that;
        }
        fits && (is_better || this.slack <= that.slack)
    }
}
