//! Type parameters: substituting them, and solving them from arguments.

use std::rc::Rc;

use callweave_facts::{DefinitionKind, Space};
use smallvec::SmallVec;

use super::types::{Env, Holds};
use super::{Arguments, Def, Function, List, Query, Shape, Solver, Ty, Tys};

/// Matching descends through signatures and bounds, which may be recursive.
const MOST_MATCH_DEPTH: u8 = 8;

/// What open type parameters have been matched with so far.
pub(super) struct Solutions {
    /// Takes each type parameter to its open form, for the bounds that mention it.
    opened: Env,
    found: SmallVec<[(Ty, Ty); 4]>,
    depth: u8,
}

impl Solutions {
    pub fn new(opened: Env) -> Self {
        Self {
            opened,
            found: SmallVec::new(),
            depth: 0,
        }
    }

    pub fn get(&self, open: Ty) -> Option<Ty> {
        self.found.iter().find(|it| it.0 == open).map(|it| it.1)
    }
}

impl<'t> Solver<'t> {
    pub(super) fn type_parameters(&mut self, def: Def) -> Rc<[Ty]> {
        let definition = self.definition(def);
        if definition.kind == DefinitionKind::Variant
            && let Some(id) = definition.parent
        {
            return self.type_parameters(Def { unit: def.unit, id });
        }
        let implied = self.dialect.descriptor.is_some();
        if definition.type_parameters.is_empty() && !implied {
            return self.types.items(List::EMPTY);
        }
        let all = self.ask(Query::TypeParameters(def), |solver| {
            let mut all = solver.values(def.unit, definition.type_parameters);
            if all.is_empty() {
                for term in definition
                    .bases
                    .iter()
                    .map(|base| base.term)
                    .chain(definition.value)
                {
                    let ty = solver.value(def.unit, term);
                    solver.mentions(ty, &mut all);
                }
            }
            solver.types.tuple(&all)
        });
        self.types.parts(all)
    }

    /// An instance as the type's own code sees it.
    pub fn own_instance(&mut self, def: Def) -> Ty {
        let parameters = self.type_parameters(def);
        self.types.instance(def, &parameters)
    }

    /// A class named without arguments leaves them to the call of its member.
    pub(super) fn with_open_arguments(&mut self, instance: Ty) -> Ty {
        let Shape::Instance(def, List::EMPTY) = self.shape(instance) else {
            return instance;
        };
        let open: Tys = self
            .type_parameters(def)
            .iter()
            .map(|&it| self.open(it))
            .collect();
        self.types.instance(def, &open)
    }

    fn open(&mut self, parameter: Ty) -> Ty {
        match self.shape(parameter) {
            Shape::Parameter(def) => self.types.make(Shape::Open(def)),
            _ => Ty::UNKNOWN,
        }
    }

    /// `env`, with those of `parameters` that it lacks left open.
    pub(super) fn opened(&mut self, env: Env, parameters: &[Ty]) -> Env {
        let pairs: SmallVec<[Ty; 16]> = parameters
            .iter()
            .flat_map(|&it| [it, self.open(it)])
            .collect();
        self.types.extended(env, &pairs)
    }

    pub(super) fn env_of(&mut self, def: Def, arguments: List) -> Env {
        let parameters = self.type_parameters(def);
        self.bind_arguments(&parameters, &self.types.items(arguments))
    }

    fn bind_arguments(&mut self, parameters: &[Ty], arguments: &[Ty]) -> Env {
        let mut pairs: SmallVec<[Ty; 16]> = SmallVec::new();
        for (index, &parameter) in parameters.iter().enumerate() {
            let given = arguments
                .get(index)
                .filter(|&&it| !matches!(self.shape(it), Shape::Keyword(..)));
            let argument = given.copied().unwrap_or_else(|| {
                let (default, earlier) = (self.default_of(parameter), self.types.list(&pairs));
                self.substitute(default, earlier)
            });
            pairs.extend([parameter, argument]);
        }
        self.types.list(&pairs)
    }

    /// What a type parameter stands for when nothing says: its default, else probably its bound.
    fn default_of(&mut self, parameter: Ty) -> Ty {
        let (Shape::Parameter(def) | Shape::Open(def)) = self.shape(parameter) else {
            return Ty::UNKNOWN;
        };
        let definition = self.definition(def);
        if let Some(default) = definition.value {
            return self.value(def.unit, default);
        }
        let [bound] = definition.bases[..] else {
            return Ty::UNKNOWN;
        };
        let bound = self.value(def.unit, bound.term);
        let bound = match self.shape(bound) {
            Shape::Instance(def, _) => self.types.instance(def, &[]),
            _ if self.types.holds(bound, Holds::PARAMETER) => Ty::UNKNOWN,
            _ => bound,
        };
        self.types.doubted(bound)
    }

    pub(super) fn specialise(&mut self, generic: Ty, arguments: &[Ty]) -> Ty {
        let value = self.read(generic);
        self.each(value, |solver, value| match solver.shape(value) {
            Shape::Class(_) => {
                let named = if solver.is_place(generic) {
                    generic
                } else {
                    value
                };
                let instance = solver.instance_of(named, arguments);
                solver.class_of(instance)
            }
            Shape::Function(function) => {
                let written = solver.facts(function.unit)[function.signature].type_parameters;
                let parameters = solver.values(function.unit, written);
                let given = parameters
                    .iter()
                    .zip(arguments)
                    .filter(|it| it.1.is_known());
                let pairs: Tys = given
                    .flat_map(|(&parameter, &argument)| [parameter, argument])
                    .collect();
                let env = solver.types.extended(function.env, &pairs);
                solver
                    .types
                    .make(Shape::Function(Function { env, ..function }))
            }
            Shape::Overloads(list) => {
                let list =
                    solver.map_list(list, &mut |solver, it| solver.specialise(it, arguments));
                solver.types.make(Shape::Overloads(list))
            }
            Shape::Outside { .. } => solver.holding(value, arguments),
            _ => value,
        })
    }

    /// Adds the type parameters that a type mentions.
    pub(super) fn mentions(&mut self, ty: Ty, found: &mut Tys) {
        self.mentions_within(ty, found, 2);
    }

    fn mentions_within(&mut self, ty: Ty, found: &mut Tys, signatures: u8) {
        if !self.types.holds(ty, Holds::PARAMETER) {
            return;
        }
        let inner: Tys = match self.shape(ty) {
            Shape::Parameter(_) if !found.contains(&ty.sure()) => return found.push(ty.sure()),
            Shape::Instance(_, list)
            | Shape::Tuple(list)
            | Shape::Union(list)
            | Shape::Intersection(list) => Tys::from_slice(self.types.slice(list)),
            Shape::Class(inner) | Shape::Keyword(_, inner) => Tys::from_slice(&[inner]),
            Shape::Function(function) if signatures > 0 && function.definition.is_none() => {
                let signature = &self.facts(function.unit)[function.signature];
                for term in signature
                    .parameters
                    .iter()
                    .filter_map(|it| it.declared)
                    .chain(signature.returns)
                {
                    let ty = self.value(function.unit, term);
                    let ty = self.substitute(ty, function.env);
                    self.mentions_within(ty, found, signatures - 1);
                }
                return;
            }
            _ => return,
        };
        inner
            .into_iter()
            .for_each(|it| self.mentions_within(it, found, signatures));
    }

    fn map_list(&mut self, list: List, step: &mut dyn FnMut(&mut Self, Ty) -> Ty) -> List {
        let mapped: SmallVec<[Ty; 16]> = self
            .types
            .items(list)
            .iter()
            .map(|&it| step(self, it))
            .collect();
        self.types.list(&mapped)
    }

    fn map_env(&mut self, env: Env, step: &mut dyn FnMut(&mut Self, Ty) -> Ty) -> Env {
        let mut is_value = true;
        self.map_list(env, &mut |solver, it| {
            is_value = !is_value;
            if is_value { step(solver, it) } else { it }
        })
    }

    /// Rebuilds a type from what `step` makes of its parts.
    fn map_parts(&mut self, ty: Ty, step: &mut dyn FnMut(&mut Self, Ty) -> Ty) -> Ty {
        let shape = match self.shape(ty) {
            Shape::Instance(def, list) => Shape::Instance(def, self.map_list(list, step)),
            Shape::Tuple(list) => Shape::Tuple(self.map_list(list, step)),
            Shape::Overloads(list) => Shape::Overloads(self.map_list(list, step)),
            Shape::Keyword(name, inner) => Shape::Keyword(name, step(self, inner)),
            Shape::This(inner) => Shape::This(step(self, inner)),
            Shape::Outside {
                package,
                path,
                held,
            } => Shape::Outside {
                package,
                path,
                held: step(self, held),
            },
            Shape::Super(inner) => Shape::Super(step(self, inner)),
            Shape::Record(unit, scope, env) => Shape::Record(unit, scope, self.map_env(env, step)),
            Shape::Function(it) => Shape::Function(Function {
                env: self.map_env(it.env, step),
                ..it
            }),
            Shape::Union(list) => {
                let list = self.map_list(list, step);
                return self.types.union(&self.types.items(list));
            }
            Shape::Intersection(list) => {
                let list = self.map_list(list, step);
                return self.types.intersection(&self.types.items(list));
            }
            Shape::Class(inner) => {
                let inner = step(self, inner);
                return self.class_of(inner);
            }
            Shape::Projection(owner, name) => {
                let changed = step(self, owner);
                return if changed == owner {
                    ty
                } else {
                    self.project(changed, name)
                };
            }
            _ => return ty,
        };
        self.types.make(shape)
    }

    fn project(&mut self, owner: Ty, name: &'t str) -> Ty {
        self.each(owner, |solver, owner| {
            if let Shape::Open(_) = solver.shape(owner) {
                return solver.types.make(Shape::Projection(owner, name));
            }
            solver.ask(Query::Projection(owner, name), |solver| {
                let named = solver.member(owner, name, Space::TYPE);
                solver.instance_of(named, &[])
            })
        })
    }

    pub(super) fn substitute(&mut self, ty: Ty, env: Env) -> Ty {
        if env == List::EMPTY || !self.types.holds(ty, Holds::PARAMETER) {
            return ty;
        }
        let receiver = self.types.get(env, Ty::RECEIVER);
        let result = match (self.shape(ty), receiver) {
            (Shape::Parameter(_), _) => self.types.get(env, ty.sure()).unwrap_or(ty),
            (Shape::This(_), Some(receiver)) => receiver,
            _ => {
                let mapped = self.map_parts(ty, &mut |solver, part| solver.substitute(part, env));
                self.capture(mapped, env)
            }
        };
        self.types.as_sure_as(result, ty)
    }

    /// A lambda or a record takes the environment along, for when its own terms are evaluated.
    fn capture(&mut self, ty: Ty, env: Env) -> Ty {
        let pairs = self.types.items(env);
        let shape = match self.shape(ty) {
            Shape::Function(it)
                if it
                    .definition
                    .is_none_or(|id| self.is_local(Def { unit: it.unit, id })) =>
            {
                Shape::Function(Function {
                    env: self.types.extended(it.env, &pairs),
                    ..it
                })
            }
            Shape::Record(unit, scope, own)
                if self.facts(unit)[scope].kind == callweave_facts::ScopeKind::Members =>
            {
                Shape::Record(unit, scope, self.types.extended(own, &pairs))
            }
            _ => return ty,
        };
        self.types.make(shape)
    }

    pub(super) fn is_local(&self, def: Def) -> bool {
        self.facts(def.unit)[def.id]
            .flags
            .contains(callweave_facts::DefinitionFlags::LOCAL)
    }

    /// Replaces open type parameters with their solutions, or with their defaults.
    pub(super) fn settle(&mut self, ty: Ty, solutions: &Solutions) -> Ty {
        if !self.types.holds(ty, Holds::OPEN) {
            return ty;
        }
        let result = match self.shape(ty) {
            Shape::Open(_) => solutions.get(ty.sure()).unwrap_or_else(|| {
                let default = self.default_of(ty);
                if self.types.holds(default, Holds::PARAMETER) {
                    Ty::UNKNOWN
                } else {
                    default
                }
            }),
            _ => self.map_parts(ty, &mut |solver, part| solver.settle(part, solutions)),
        };
        self.types.as_sure_as(result, ty)
    }

    /// Solves the open type parameters of `pattern` so that `actual` fits it. The first solution stands.
    pub(super) fn unify(&mut self, pattern: Ty, actual: Ty, solutions: &mut Solutions) {
        if !actual.is_known()
            || !self.types.holds(pattern, Holds::OPEN)
            || solutions.depth > MOST_MATCH_DEPTH
        {
            return;
        }
        solutions.depth += 1;
        match self.shape(pattern) {
            Shape::Open(def) if solutions.get(pattern.sure()).is_none() => {
                solutions.found.push((pattern.sure(), actual));
                for (bound, _) in self.declared_bases(def, solutions.opened) {
                    self.unify(bound, actual, solutions);
                }
            }
            Shape::Open(_) => {}
            Shape::Union(list) => {
                // In `T | Promise<T>` the plain parameter takes what nothing else matches.
                let mut patterns = Tys::from_slice(self.types.slice(list));
                patterns.sort_by_key(|&it| matches!(self.shape(it), Shape::Open(_)));
                patterns
                    .into_iter()
                    .for_each(|it| self.unify(it, actual, solutions));
            }
            Shape::Intersection(list) => {
                self.types
                    .items(list)
                    .iter()
                    .for_each(|&it| self.unify(it, actual, solutions));
            }
            _ => {
                // Each alternative has its own solutions, and a parameter stands for any of them.
                let (settled, mut all) = (solutions.found.len(), SmallVec::<[(Ty, Ty); 4]>::new());
                for actual in self.types.alternatives(actual) {
                    self.unify_parts(pattern, actual, solutions);
                    for (open, solution) in solutions.found.drain(settled..) {
                        match all.iter_mut().find(|it| it.0 == open) {
                            Some(known) => known.1 = self.types.union(&[known.1, solution]),
                            None => all.push((open, solution)),
                        }
                    }
                }
                solutions.found.extend(all);
            }
        }
        solutions.depth -= 1;
    }

    fn unify_parts(&mut self, pattern: Ty, actual: Ty, solutions: &mut Solutions) {
        let (wanted, given) = match (self.shape(pattern), self.shape(actual)) {
            (Shape::This(inner), _) => return self.unify(inner, actual, solutions),
            (Shape::Class(wanted), Shape::Class(given)) => {
                let given = self.types.as_sure_as(given, actual);
                return self.unify(wanted, given, solutions);
            }
            (Shape::Tuple(wanted), Shape::Tuple(given)) => (wanted, given),
            (Shape::Function(function), _) => {
                let wanted = self.declared_result(function);
                if self.types.holds(wanted, Holds::OPEN) {
                    let count = self.facts(function.unit)[function.signature]
                        .parameters
                        .len();
                    let passed: Tys = (0..count)
                        .map(|index| {
                            let declared = self.declared_parameter(function, index);
                            self.settle(declared, solutions)
                        })
                        .collect();
                    let given = self.call(actual, &Arguments::of(&passed));
                    self.unify(wanted, given, solutions);
                }
                return;
            }
            (Shape::Instance(_, wanted), _) => {
                for &argument in self.types.items(wanted).iter() {
                    if let Shape::Keyword(name, wanted) = self.shape(argument) {
                        let given = self.project(actual, name);
                        self.unify(wanted, given, solutions);
                    }
                }
                match self.view(actual, pattern).map(|it| self.shape(it)) {
                    Some(Shape::Instance(_, given)) => (wanted, given),
                    _ => return self.unify_callables(pattern, actual, solutions),
                }
            }
            _ => return,
        };
        for (&wanted, &given) in self
            .types
            .items(wanted)
            .iter()
            .zip(self.types.items(given).iter())
        {
            let given = self.types.as_sure_as(given, actual);
            self.unify(wanted, given, solutions);
        }
    }

    /// A function fits an interface that says how it is called.
    fn unify_callables(&mut self, pattern: Ty, actual: Ty, solutions: &mut Solutions) {
        if let Shape::Function(_) = self.shape(actual)
            && let Some(function) = self.expected_function(pattern)
        {
            let function = self.types.make(Shape::Function(function));
            self.unify(function, actual, solutions);
        }
    }
}
