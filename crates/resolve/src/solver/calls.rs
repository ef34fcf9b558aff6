//! What a call gives, and what it expects of the lambdas passed to it.

use callweave_facts::{
    Context, DefinitionKind, ParameterKind, Run, Signature, SignatureId, Space, Term, TermId,
};
use smallvec::SmallVec;

use super::generics::Solutions;
use super::types::Holds;
use super::{Def, Function, List, Query, Shape, Solver, Ty, Tys, Unit};

const RECEIVER: usize = Signature::RECEIVER as usize;
const EXPECTED: usize = Signature::EXPECTED as usize;

#[derive(Clone, Copy)]
pub(crate) enum Given {
    /// Evaluated only if a type parameter or a choice of overload depends on it.
    Written(Unit, TermId),
    Value(Ty),
}

#[derive(Clone, Default)]
pub(crate) struct Arguments<'t> {
    /// Each with its keyword, if it has one.
    pub(super) list: SmallVec<[(Option<&'t str>, Given); 4]>,
    /// Whether a spread may supply more.
    pub(super) spreads: bool,
    /// Whether they are matched [in order](Self::in_order).
    is_ordered: bool,
}

impl Arguments<'_> {
    pub fn none() -> Self {
        Self::default()
    }

    pub(super) fn of(values: &[Ty]) -> Self {
        let list = values.iter().map(|&it| (None, Given::Value(it))).collect();
        Self {
            list,
            ..Self::default()
        }
    }

    pub(super) fn single(unit: Unit, term: TermId) -> Self {
        Self {
            list: SmallVec::from_slice(&[(None, Given::Written(unit, term))]),
            ..Self::default()
        }
    }

    /// The parameter that takes an argument. `skipped` arguments come before the first parameter.
    pub(super) fn parameter_for(
        &self,
        index: usize,
        skipped: usize,
        signature: &Signature,
        facts: &callweave_facts::FileFacts,
    ) -> Option<usize> {
        let parameters = &signature.parameters;
        if self.is_ordered {
            return self.in_order(index, parameters, facts);
        }
        let of_kind = |kind| parameters.iter().position(|it| it.kind == kind);
        match self.list[index].0 {
            Some(Signature::TRAILING) => parameters.len().checked_sub(1),
            Some(keyword) => parameters
                .iter()
                .position(|it| facts[it.name] == *keyword)
                .or_else(|| of_kind(ParameterKind::KeywordRest)),
            None => {
                let index = index.checked_sub(skipped)?;
                let rest = of_kind(ParameterKind::Rest);
                let is_plain = parameters
                    .get(index)
                    .is_some_and(|it| it.kind == ParameterKind::Positional);
                if is_plain && rest.is_none_or(|rest| index < rest) {
                    Some(index)
                } else {
                    rest
                }
            }
        }
    }
}

impl<'t> Solver<'t> {
    pub fn written(&self, unit: Unit, run: Run) -> Arguments<'t> {
        let facts = self.facts(unit);
        let mut arguments = Arguments::none();
        arguments.is_ordered = self.dialect.labels;
        for &term in facts.terms_in(run) {
            arguments.spreads |= matches!(facts[term], Term::Spread(_));
            match facts[term] {
                Term::Spread(_) => {}
                Term::Keyword { name, value } => arguments
                    .list
                    .push((Some(&facts[name]), Given::Written(unit, value))),
                _ => arguments.list.push((None, Given::Written(unit, term))),
            }
        }
        arguments
    }

    pub(super) fn given(&mut self, given: Given) -> Ty {
        match given {
            Given::Written(unit, term) => self.value(unit, term),
            Given::Value(value) => value,
        }
    }

    /// What a call passes for one parameter.
    pub fn argument_for(
        &mut self,
        function: Function,
        arguments: &Arguments<'t>,
        parameter: usize,
    ) -> Ty {
        let (signature, facts) = (self.signature(function), self.facts(function.unit));
        let index = (0..arguments.list.len()).find(|&it| {
            arguments.parameter_for(it, function.unbound.into(), signature, facts)
                == Some(parameter)
        });
        index.map_or(Ty::UNKNOWN, |it| self.given(arguments.list[it].1))
    }

    pub(super) fn call(&mut self, callee: Ty, arguments: &Arguments<'t>) -> Ty {
        let callee = self.choose_implementations(callee, arguments);
        self.each(callee, |solver, callee| match solver.shape(callee) {
            Shape::Class(instance) => solver.construct(instance, arguments),
            Shape::Outside { .. } => solver.call_outside(callee, arguments),
            Shape::Function(_) | Shape::Overloads(_) => {
                let chosen = solver.choose_overload(callee, arguments);
                solver.each(chosen, |solver, chosen| match solver.shape(chosen) {
                    Shape::Function(function) => solver.result(function, arguments),
                    _ => Ty::UNKNOWN,
                })
            }
            _ => {
                let callable = solver.callable(callee);
                solver.call(callable, arguments)
            }
        })
    }

    /// The function or class that runs when something else is called.
    fn callable(&mut self, value: Ty) -> Ty {
        self.ask(Query::Callable(value), |solver| {
            let found = if let Shape::File(_) = solver.shape(value) {
                solver
                    .whole(value)
                    .map_or(Ty::UNKNOWN, |whole| solver.read(whole))
            } else if let Some(&function) = solver.inherited_callables(value).first() {
                function
            } else {
                solver
                    .dialect
                    .call
                    .map_or(Ty::UNKNOWN, |name| solver.member_value(value, name))
            };
            solver.each(found, |solver, found| match solver.shape(found) {
                Shape::Function(_)
                | Shape::Overloads(_)
                | Shape::Class(_)
                | Shape::Outside { .. } => found,
                _ => solver.callable(found),
            })
        })
    }

    /// The function that calling a class runs, as a member of an instance with open arguments.
    pub(super) fn constructor(&mut self, instance: Ty) -> Ty {
        let instance = self.without_subtypes(instance).unwrap_or(instance);
        if let Shape::Instance(def, arguments) = self.shape(instance)
            && self.definition(def).signature.is_some()
        {
            let env = self.env_of(def, arguments);
            let implied = self.function(def, env, false);
            if !self.dialect.labels || self.definition(def).kind == DefinitionKind::Variant {
                return implied;
            }
            let written = self.constructor_places(instance);
            if !self.is_place(written) {
                return implied;
            }
            let written = self.read(written);
            return self.types.union(&[implied, written]);
        }
        self.dialect
            .constructor
            .map_or(Ty::UNKNOWN, |name| self.member_value(instance, name))
    }

    fn construct(&mut self, instance: Ty, arguments: &Arguments<'t>) -> Ty {
        let mut instance = self.with_open_arguments(instance);
        if self.types.holds(instance, Holds::OPEN) {
            let constructor = self.constructor(instance);
            let constructor = self.choose_implementations(constructor, arguments);
            let chosen = self.choose_overload(constructor, arguments);
            let solutions = match self.shape(chosen) {
                Shape::Function(function) => {
                    let function = self.with_open_parameters(function);
                    self.solve(function, arguments, usize::MAX)
                }
                _ => Solutions::new(List::EMPTY),
            };
            instance = self.settle(instance, &solutions);
        }
        match self.shape(instance) {
            Shape::Instance(def, arguments)
                if self.definition(def).kind == DefinitionKind::Variant =>
            {
                self.enum_of(def, arguments)
            }
            _ => instance,
        }
    }

    pub(super) fn signature(&self, function: Function) -> &'t Signature {
        &self.facts(function.unit)[function.signature]
    }

    pub fn declared_result(&mut self, function: Function) -> Ty {
        let returns = self.signature(function).returns;
        let result = returns.map_or(Ty::NOTHING, |term| self.value(function.unit, term));
        self.substitute(result, function.env)
    }

    pub fn declared_parameter(&mut self, function: Function, index: usize) -> Ty {
        let signature = self.signature(function);
        let declared = match signature.parameters.get(index) {
            None if index == RECEIVER => signature.receiver.or(Some(TermId::NOTHING)),
            parameter => parameter.and_then(|it| it.declared),
        };
        let declared = declared.map_or(Ty::UNKNOWN, |term| self.value(function.unit, term));
        self.substitute(declared, function.env)
    }

    fn result(&mut self, function: Function, arguments: &Arguments<'t>) -> Ty {
        let Some(returns) = self.signature(function).returns else {
            return Ty::NOTHING;
        };
        let result = self.value(function.unit, returns);
        if !self.types.holds(result, Holds::PARAMETER) {
            return result;
        }
        let function = self.with_open_parameters(function);
        let result = self.substitute(result, function.env);
        if !self.types.holds(result, Holds::OPEN) {
            return result;
        }
        let solutions = self.solve(function, arguments, usize::MAX);
        self.settle(result, &solutions)
    }

    pub(super) fn with_open_parameters(&mut self, function: Function) -> Function {
        let (unit, signature) = (function.unit, self.signature(function));
        let mut parameters = self.values(unit, signature.type_parameters);
        // Where type parameters are declared apart from their users, a function has those that it mentions.
        let is_global = function
            .definition
            .is_some_and(|id| !self.is_local(Def { unit, id }));
        if parameters.is_empty() && is_global && self.dialect.descriptor.is_some() {
            for term in signature
                .parameters
                .iter()
                .filter_map(|it| it.declared)
                .chain(signature.returns)
            {
                let ty = self.value(unit, term);
                self.mentions(ty, &mut parameters);
            }
        }
        Function {
            env: self.opened(function.env, &parameters),
            ..function
        }
    }

    /// Matches parameters with arguments. Lambdas come last, as their types depend on the rest, and only
    /// those before the argument `until`.
    fn solve(&mut self, function: Function, arguments: &Arguments<'t>, until: usize) -> Solutions {
        let mut solutions = Solutions::new(function.env);
        let (signature, facts) = (self.signature(function), self.facts(function.unit));
        let skipped = usize::from(function.unbound);
        if let Some((&(_, first), receiver)) = arguments
            .list
            .first()
            .zip(self.types.get(function.env, Ty::RECEIVER))
            && function.unbound
        {
            let first = self.given(first);
            self.unify(receiver, first, &mut solutions);
        }
        for lambdas in [false, true] {
            for (index, &(_, given)) in arguments.list.iter().enumerate() {
                if self.is_lambda(given) != lambdas || (lambdas && index >= until) {
                    continue;
                }
                let Some(parameter) = arguments.parameter_for(index, skipped, signature, facts)
                else {
                    continue;
                };
                let pattern = self.declared_parameter(function, parameter);
                if self.types.holds(pattern, Holds::OPEN) {
                    let actual = self.given(given);
                    self.unify(pattern, actual, &mut solutions);
                }
            }
        }
        solutions
    }

    pub(super) fn is_lambda(&self, given: Given) -> bool {
        matches!(given, Given::Written(unit, term) if matches!(self.facts(unit)[term], Term::Function(_)))
    }

    /// A parameter's value, within its function.
    pub(super) fn parameter(&mut self, unit: Unit, signature: SignatureId, index: usize) -> Ty {
        let signature = &self.facts(unit)[signature];
        let parameter = signature.parameters.get(index);
        if parameter.is_none() && index < EXPECTED {
            return Ty::UNKNOWN;
        }
        let count = signature.parameters.len();
        let mut value = match (parameter.and_then(|it| it.declared), signature.context) {
            (Some(declared), _) => self.value(unit, declared),
            (
                None,
                Some(Context::Argument {
                    call,
                    index: argument,
                }),
            ) => self.passed_by(unit, call, argument.into(), index, count),
            (None, Some(Context::Expected(expected))) => {
                let expected = self.value(unit, expected);
                let passed = self.passed(expected, index, count);
                self.taken_apart(passed, index)
            }
            (None, None) => Ty::UNKNOWN,
        };
        if let Some(likely) = parameter
            .and_then(|it| it.likely)
            .filter(|_| !value.is_known())
        {
            let likely = self.value(unit, likely);
            value = self.types.doubted(likely);
        }
        if value == Ty::NOTHING && index != RECEIVER {
            Ty::UNKNOWN
        } else {
            value
        }
    }

    /// What a lambda of the `expected` type with `count` parameters is given at a position, and whether that is a
    /// tuple of which it takes a part.
    fn passed(&mut self, expected: Ty, index: usize, count: usize) -> (Ty, bool) {
        if index == EXPECTED {
            return (expected, false);
        }
        let Some(function) = self.expected_function(expected) else {
            return (Ty::UNKNOWN, false);
        };
        let parameters = &self.signature(function).parameters;
        if self.dialect.labels && parameters.len() == 1 && count > 1 {
            return (self.declared_parameter(function, 0), true);
        }
        let rest = parameters
            .iter()
            .position(|it| it.kind == ParameterKind::Rest)
            .filter(|_| index != RECEIVER);
        (
            self.declared_parameter(function, rest.map_or(index, |rest| rest.min(index))),
            false,
        )
    }

    fn taken_apart(&mut self, (passed, is_tuple): (Ty, bool), index: usize) -> Ty {
        if is_tuple {
            self.part(passed, index)
        } else {
            passed
        }
    }

    /// What a call passes at `index` to the lambda that is its argument number `argument`.
    fn passed_by(
        &mut self,
        unit: Unit,
        call: TermId,
        argument: usize,
        index: usize,
        count: usize,
    ) -> Ty {
        let Term::Call { callee, arguments } = self.facts(unit)[call] else {
            return Ty::UNKNOWN;
        };
        let written = self.written(unit, arguments).list.len();
        let (callee, arguments) = self.called(unit, callee, arguments);
        let argument = argument + arguments.list.len() - written;
        if argument >= arguments.list.len() {
            return Ty::UNKNOWN;
        }
        let callee = if self.dialect.labels {
            callee
        } else {
            self.select(callee, &arguments)
        };
        let passed = self.each(callee, |solver, callee| {
            let callee = match solver.shape(callee) {
                Shape::Function(_) | Shape::Overloads(_) | Shape::Class(_) => callee,
                Shape::Outside { .. } => return solver.types.doubted(callee),
                _ => {
                    let callable = solver.callable(callee);
                    solver.select(callable, &arguments)
                }
            };
            let callee = match solver.shape(callee) {
                Shape::Class(instance) => {
                    let instance = solver.with_open_arguments(instance);
                    let constructor = solver.constructor(instance);
                    solver.select(constructor, &arguments)
                }
                _ => callee,
            };
            let chosen = solver.choose_overload(callee, &arguments);
            let Shape::Function(function) = solver.shape(chosen) else {
                return Ty::UNKNOWN;
            };
            let function = solver.with_open_parameters(function);
            let (signature, facts) = (solver.signature(function), solver.facts(function.unit));
            let parameter =
                arguments.parameter_for(argument, function.unbound.into(), signature, facts);
            let mut expected =
                parameter.map_or(Ty::UNKNOWN, |it| solver.declared_parameter(function, it));
            if let Shape::Open(def) = solver.shape(expected) {
                let bounds: Tys = solver
                    .declared_bases(def, function.env)
                    .iter()
                    .map(|it| it.0)
                    .collect();
                expected = solver.types.intersection(&bounds);
            }
            let (mut passed, is_tuple) = match parameter.filter(|_| index == EXPECTED) {
                Some(parameter) => (solver.declared_parameter(function, parameter), false),
                None => solver.passed(expected, index, count),
            };
            if solver.types.holds(passed, Holds::OPEN) {
                let solutions = solver.solve(function, &arguments, argument);
                passed = solver.settle(passed, &solutions);
            }
            let passed = solver.taken_apart((passed, is_tuple), index);
            solver.types.as_sure_as(passed, chosen)
        });
        if self.is_conjecture(passed) && !self.dialect.reified {
            Ty::UNKNOWN
        } else {
            passed
        }
    }

    /// The signature that a lambda must have to be a value of this type.
    pub fn expected_function(&mut self, expected: Ty) -> Option<Function> {
        self.types
            .alternatives(expected)
            .into_iter()
            .filter(|it| it.is_known())
            .find_map(|expected| {
                let callable = match self.shape(expected) {
                    Shape::Function(_) | Shape::Overloads(_) => expected,
                    Shape::Instance(def, _) if self.only_implements_function(def, expected) => {
                        return None;
                    }
                    _ => self.callable(expected.sure()),
                };
                let first = match self.shape(callable) {
                    Shape::Overloads(list) => self.types.slice(list)[0],
                    _ => callable,
                };
                match self.shape(self.types.alternatives(first)[0]) {
                    Shape::Function(function) => Some(function),
                    _ => None,
                }
            })
    }

    /// The places of the constructor that calling a class runs.
    pub fn constructor_places(&mut self, instance: Ty) -> Ty {
        self.dialect
            .constructor
            .map_or(Ty::ABSENT, |name| self.member(instance, name, Space::VALUE))
    }
}
