//! How well an argument suits a parameter, as overload selection weighs it.

use callweave_facts::{DefinitionKind, ParameterKind, Space, Term, TermId};
use smallvec::SmallVec;

use super::calls::Given;
use super::{Arguments, Def, Function, Shape, Solver, Ty, Tys, Unit};
use crate::Overloading;

// The costs of what is no plain subtype. A subtype's is its place in the ancestry.

/// That of a lambda whose result may or may not suit. It settles nothing between two function types.
pub(super) const UNSETTLED: u16 = 150;
const NUMBER_CONVERSION: u16 = 200;
pub(super) const GENERIC: u16 = 300;
pub(super) const CONSTRUCTION: u16 = 400;
const ROOT: u16 = 500;
const OTHER_LITERAL: u16 = 600;
const UNSEEN_MEMBER: u16 = 700;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    Known(u16),
    Unknown,
    Impossible,
}

pub(super) struct Candidate {
    /// A place or a value, as it was given.
    pub given: Ty,
    pub function: Function,
    /// For each argument, with its parameter's type.
    pub costs: SmallVec<[(Cost, Ty); 4]>,
    /// How much it relies on defaults and on a rest parameter.
    pub slack: u8,
}

/// How much is known of a function's fitness for some arguments.
pub(super) struct Applicability {
    pub is_first: bool,
    pub is_whole: bool,
    /// Whether its first parameter has another package's type.
    pub takes_outside_first: bool,
}

impl<'t> Solver<'t> {
    /// `None` if this is no function, or one that cannot take the arguments.
    pub(super) fn applicability(
        &mut self,
        given: Ty,
        arguments: &Arguments<'t>,
    ) -> Option<Applicability> {
        let function = self
            .function_in(given)
            .filter(|&it| self.takes(it, arguments))?;
        let mut candidate = Candidate {
            given,
            function,
            costs: SmallVec::new(),
            slack: 0,
        };
        self.price(&mut candidate, arguments);
        let (first, worst) = (
            candidate.costs.first(),
            candidate.costs.iter().map(|it| it.0).max(),
        );
        (worst != Some(Cost::Impossible)).then(|| Applicability {
            is_first: first.is_some_and(|it| it.0 != Cost::Unknown),
            is_whole: worst != Some(Cost::Unknown),
            takes_outside_first: first.is_some_and(|it| self.is_outside(it.1)),
        })
    }

    /// The cost of the worst argument, for whichever of a callee's functions or constructors suits them best.
    pub(super) fn worst_cost(&mut self, callee: Ty, arguments: &Arguments<'t>) -> Cost {
        let mut value = self.read(callee);
        if let Shape::Class(instance) = self.shape(value)
            && let Shape::Instance(def, _) = self.shape(instance)
        {
            value = self.constructor(instance);
            // A base's constructors are not the class's, and a model leaves most out.
            let first = self.as_function(self.types.alternatives(value)[0]);
            let is_own = first.is_some_and(|it| {
                let holder = it.definition.and_then(|id| self.facts(it.unit)[id].parent);
                it.unit == def.unit && (it.definition == Some(def.id) || holder == Some(def.id))
            });
            if self.file(def.unit).is_none() {
                return Cost::Known(0);
            } else if !is_own {
                let is_class = self.definition(def).kind == DefinitionKind::Class;
                return if is_class && arguments.list.is_empty() {
                    Cost::Known(0)
                } else {
                    Cost::Impossible
                };
            }
        }
        let mut best = Cost::Impossible;
        for given in self.types.alternatives(value) {
            match self.as_function(given) {
                Some(function) if self.takes(function, arguments) => {
                    let mut candidate = Candidate {
                        given,
                        function,
                        costs: SmallVec::new(),
                        slack: 0,
                    };
                    self.price(&mut candidate, arguments);
                    let priced = candidate.costs.iter().zip(&arguments.list);
                    let telling = priced.filter(|(it, given)| !self.is_pliant(given.1, it.1));
                    let worst = telling.map(|it| it.0.0).max();
                    best = best.min(worst.unwrap_or(Cost::Known(0)));
                }
                Some(_) => {}
                None => best = best.min(Cost::Unknown),
            }
        }
        best
    }

    /// Whether an argument is a literal that takes its parameter's type, as `1` does that of a byte.
    fn is_pliant(&self, given: Given, wanted: Ty) -> bool {
        let Given::Written(unit, term) = given else {
            return false;
        };
        match self.facts(unit)[term] {
            Term::Unknown => true,
            Term::Integer(_) => self.is_primitive(wanted),
            _ => false,
        }
    }

    pub(super) fn price(&mut self, candidate: &mut Candidate, arguments: &Arguments<'t>) {
        let function = candidate.function;
        let (signature, facts) = (self.signature(function), self.facts(function.unit));
        let has_rest = signature
            .parameters
            .iter()
            .any(|it| it.kind == ParameterKind::Rest);
        let has_defaults = u8::from(signature.parameters.len() > arguments.list.len());
        let mut own = Tys::new();
        candidate.slack = 2 * u8::from(has_rest) + has_defaults;
        if self.dialect.reified {
            own = self.values(function.unit, signature.type_parameters);
            // Fewer type parameters stand for more specific parameter types.
            candidate.slack = 16 * has_defaults + 2 * own.len().min(7) as u8 + u8::from(has_rest);
        }
        for (index, &(_, given)) in arguments.list.iter().enumerate() {
            let parameter =
                arguments.parameter_for(index, function.unbound.into(), signature, facts);
            let wanted = parameter.map_or(Ty::UNKNOWN, |it| self.declared_parameter(function, it));
            let written = given;
            let wanted = match self.shape(wanted) {
                Shape::Instance(..) if index > 0 && !own.is_empty() => {
                    self.with_first(function, arguments, wanted)
                }
                _ => wanted,
            };
            let given = self.given(given);
            let alternatives = self.types.alternatives(given).into_iter();
            let mut cost = alternatives
                .map(|given| match own.contains(&wanted) {
                    true => match self.fixed_by_first(function, arguments, wanted) {
                        fixed
                            if fixed.is_known()
                                && given.is_known()
                                && self.as_function(given).is_none() =>
                        {
                            match self.cost(fixed, given, true) {
                                // Variance may yet widen it.
                                Cost::Impossible
                                    if self.cost(given, fixed, false) != Cost::Impossible =>
                                {
                                    Cost::Known(GENERIC)
                                }
                                cost => cost,
                            }
                        }
                        _ => self.inference_cost(wanted, given),
                    },
                    false => self.cost(wanted, given, true),
                })
                .max()
                .unwrap_or(Cost::Unknown);
            // A rest parameter also takes an array of its arguments.
            let is_rest =
                parameter.is_some_and(|it| signature.parameters[it].kind == ParameterKind::Rest);
            if let Some(array) = self.dialect.array.filter(|_| is_rest) {
                let array = self.builtin(array, &[wanted]);
                if self.same_head(array, given) {
                    cost = match self.argument_cost(array, given) {
                        Cost::Impossible => cost,
                        whole => whole,
                    };
                }
            }
            if cost == Cost::Impossible && is_rest {
                let element = self.element(given);
                cost = if element.is_known() {
                    self.cost(wanted, element, true)
                } else {
                    cost
                };
            }
            if cost == Cost::Impossible && parameter.is_some_and(|it| self.may_widen(function, it))
            {
                cost = Cost::Known(GENERIC);
            }
            if self.dialect.labels
                && cost >= Cost::Unknown
                && let Given::Written(unit, term) = written
            {
                cost = self.contextual_cost(wanted, unit, term).unwrap_or(cost);
            }
            candidate.costs.push((cost, wanted));
        }
    }

    /// The cost of an argument that takes its type from its parameter: a literal, or a member of no stated class.
    fn contextual_cost(&mut self, wanted: Ty, unit: Unit, term: TermId) -> Option<Cost> {
        let facts = self.facts(unit);
        match facts[term] {
            Term::Likely(literal)
                if matches!(
                    facts[literal],
                    Term::Text(_) | Term::Integer(_) | Term::Builtin { .. }
                ) =>
            {
                self.is_own_type(wanted)
                    .then_some(Cost::Known(OTHER_LITERAL))
            }
            Term::Member { of, name, space } if facts[of] == Term::ClassOf(TermId::UNKNOWN) => {
                let class = self.class_of(wanted);
                let found = self.member_from(unit, class, &facts[name], space);
                if self.is_in_repository(found) {
                    return Some(Cost::Known(0));
                }
                let lacks_it =
                    self.is_own_type(wanted) && (!found.is_known() || self.is_outside(found));
                (lacks_it || self.as_function(wanted).is_some())
                    .then_some(Cost::Known(UNSEEN_MEMBER))
            }
            _ => None,
        }
    }

    /// Whether a parameter's type is the function's own type parameter, which its receiver has settled too narrowly.
    fn may_widen(&mut self, function: Function, parameter: usize) -> bool {
        let signature = self.signature(function);
        let Some(declared) = signature.parameters[parameter]
            .declared
            .filter(|_| signature.takes_receiver)
        else {
            return false;
        };
        let declared = self.value(function.unit, declared);
        self.values(function.unit, signature.type_parameters)
            .contains(&declared)
    }

    pub(super) fn is_primitive(&self, ty: Ty) -> bool {
        matches!(self.shape(ty), Shape::Instance(def, _)
            if self.file(def.unit).is_none() && self.facts(def.unit)[def.id].kind == DefinitionKind::Struct)
    }

    pub(super) fn cost(&mut self, wanted: Ty, given: Ty, may_construct: bool) -> Cost {
        let root = self.dialect.root.map(|it| self.builtin(it, &[]));
        match (self.shape(wanted), self.shape(given)) {
            _ if !wanted.is_known() => Cost::Unknown,
            _ if given == Ty::NOTHING && self.is_primitive(wanted) && !self.dialect.converts => {
                Cost::Impossible
            }
            _ if root.is_some_and(|it| self.same_head(it, wanted)) => {
                Cost::Known(if self.same_head(wanted, given) {
                    0
                } else {
                    ROOT
                })
            }
            _ if given == Ty::NOTHING => Cost::Unknown,
            _ if wanted.sure() == given.sure() => Cost::Known(0),
            (Shape::Parameter(_) | Shape::Open(_), _) => Cost::Known(GENERIC),
            (Shape::Union(_), _) => {
                let all = self.types.alternatives(wanted).into_iter();
                all.map(|it| self.cost(it, given, may_construct))
                    .min()
                    .unwrap_or(Cost::Unknown)
            }
            (_, Shape::Function(lambda)) => self.lambda_cost(wanted, lambda),
            (
                Shape::Instance(..) | Shape::Outside { .. },
                Shape::Instance(..) | Shape::This(_) | Shape::Parameter(_) | Shape::Outside { .. },
            ) if !self.is_conjecture(given) => match self.subtype_cost(wanted, given) {
                Cost::Impossible if self.dialect.converts => {
                    self.conversion_cost(wanted, given, may_construct)
                }
                Cost::Impossible if given.is_doubted() => Cost::Unknown,
                Cost::Impossible if may_construct => self.declared_conversion_cost(wanted, given),
                cost => cost,
            },
            (Shape::Function(_), Shape::Instance(..)) if self.is_primitive(given) => {
                Cost::Impossible
            }
            (Shape::Function(_), Shape::Instance(def, _))
                if !self.dialect.converts
                    && !given.is_doubted()
                    && self.definition(def).kind == DefinitionKind::Class
                    && self.inherited_callables(given).is_empty() =>
            {
                Cost::Impossible
            }
            _ => Cost::Unknown,
        }
    }

    fn subtype_cost(&mut self, wanted: Ty, given: Ty) -> Cost {
        let ancestry = self.ancestry(given);
        if let Some(at) = ancestry.iter().position(|&it| self.same_type(it, wanted)) {
            if self.dialect.reified {
                return self.instance_cost(wanted, &ancestry, at);
            }
            return Cost::Known(
                at as u16
                    + if self.conflicts(wanted, ancestry[at]) {
                        GENERIC
                    } else {
                        0
                    },
            );
        }
        let has_unseen_bases = ancestry
            .iter()
            .any(|&it| !it.is_known() || self.is_outside(it));
        // A model does not list all of a type's bases, but those that it lacks are not modelled either.
        let has_modelled_bases =
            ancestry.iter().any(|&it| !self.is_own_type(it)) && !self.is_primitive(given);
        let is_own = self.is_own_type(given) || matches!(self.shape(given), Shape::This(_));
        let may_be = match self.shape(wanted) {
            // An extension may give the interface to a base that is not in sight.
            _ if self.is_own_type(wanted) => {
                ancestry.contains(&Ty::UNKNOWN)
                    || (self.dialect.extensions_add_bases
                        && has_unseen_bases
                        && !is_own
                        && self.is_interface(wanted) == Some(true))
            }
            Shape::Outside { .. } => {
                has_unseen_bases || has_modelled_bases || self.dialect.converts
            }
            _ => has_unseen_bases && !(is_own && self.is_primitive(wanted)),
        };
        if may_be || matches!(self.shape(given), Shape::Parameter(_)) && self.dialect.converts {
            Cost::Unknown
        } else {
            Cost::Impossible
        }
    }

    fn conversion_cost(&mut self, wanted: Ty, given: Ty, may_construct: bool) -> Cost {
        let is_enum = matches!(self.shape(given), Shape::Instance(def, _) if self.definition(def).kind == DefinitionKind::Enum);
        if self.is_primitive(wanted) && (self.is_primitive(given) || is_enum) {
            return Cost::Known(NUMBER_CONVERSION);
        } else if !may_construct {
            return Cost::Impossible;
        }
        let (constructors, one) = (self.constructor(wanted), Arguments::of(&[given]));
        let mut best = Cost::Impossible;
        for constructor in self.types.alternatives(constructors) {
            if let Some(function) = self
                .as_function(constructor)
                .filter(|&it| self.takes(it, &one))
            {
                let parameter = self.declared_parameter(function, 0);
                best = best.min(match self.cost(parameter, given, false) {
                    Cost::Known(_) => Cost::Known(CONSTRUCTION),
                    other => other,
                });
            }
        }
        best
    }

    /// Whether a class can be called only by way of an interface, for which a lambda could stand, though not for it.
    pub(super) fn only_implements_function(&mut self, def: Def, instance: Ty) -> bool {
        let is_class = matches!(
            self.definition(def).kind,
            DefinitionKind::Class | DefinitionKind::Struct | DefinitionKind::Enum
        );
        let Some(call) = self
            .dialect
            .call
            .filter(|_| is_class && self.dialect.overloading == Overloading::Inherited)
        else {
            return false;
        };
        let members = self.definition(def).members;
        let is_own = members.is_some_and(|it| {
            !self
                .bindings_named(def.unit, it, call, Space::VALUE)
                .is_empty()
        });
        !is_own && self.inherited_callables(instance).is_empty()
    }

    fn lambda_cost(&mut self, wanted: Ty, lambda: Function) -> Cost {
        let Some(expected) = self.expected_function(wanted) else {
            let is_plain = self.is_primitive(wanted)
                || (self.dialect.reified && matches!(self.shape(wanted), Shape::Instance(..)))
                || wanted == self.builtin(self.dialect.text, &[])
                || (self.is_own_type(wanted) && !self.dialect.converts && {
                    let ancestry = self.ancestry(wanted);
                    ancestry.iter().all(|&it| self.is_own_type(it))
                });
            return if is_plain {
                Cost::Impossible
            } else {
                Cost::Unknown
            };
        };
        let passed: Tys = self
            .signature(expected)
            .parameters
            .iter()
            .map(|_| Ty::UNKNOWN)
            .collect();
        if lambda.definition.is_some() || self.takes(lambda, &Arguments::of(&passed)) {
            if lambda.definition.is_none() && self.dialect.reified {
                return self.result_cost(expected, lambda);
            }
            // With no interface for it to implement, it is of the very type that is wanted.
            Cost::Known(u16::from(!self.dialect.labels))
        } else if self.dialect.labels
            && passed.len() == 1
            && self.signature(lambda).parameters.len() > 1
        {
            Cost::Known(GENERIC)
        } else {
            Cost::Impossible
        }
    }
}
