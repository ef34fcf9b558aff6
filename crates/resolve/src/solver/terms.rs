//! From a term to what it refers to, and to its value.

use callweave_facts::{
    BindingId, DefinitionKind, Owner, Run, ScopeId, ScopeKind, Space, Term, TermId,
};

use super::types::Access;
use super::{Def, Function, List, Query, Shape, Solver, Ty, Tys, Unit};

impl<'t> Solver<'t> {
    pub fn value(&mut self, unit: Unit, term: TermId) -> Ty {
        let meaning = self.meaning(unit, term);
        self.read(meaning)
    }

    pub(super) fn values(&mut self, unit: Unit, run: Run) -> Tys {
        let terms = self.facts(unit).terms_in(run);
        terms.iter().map(|&term| self.value(unit, term)).collect()
    }

    /// The places that a name or a member refers to; for any other term, its value.
    pub fn meaning(&mut self, unit: Unit, term: TermId) -> Ty {
        let facts = self.facts(unit);
        match facts[term] {
            Term::Unknown | Term::Spread(_) => Ty::UNKNOWN,
            Term::Nothing => Ty::NOTHING,
            Term::Text(_) => self.builtin(self.dialect.text, &[]),
            Term::Integer(_) => self.builtin(self.dialect.integer, &[]),
            Term::Bound { bindings, space } => self.bound(unit, facts.bindings_in(bindings), space),
            Term::Free { .. } | Term::Member { .. } if self.has_tiers(unit, term) => {
                self.nearest_tier(unit, term, None)
            }
            Term::Extended { of, .. } => self.meaning(unit, of),
            Term::Free { name, scope, space } => {
                let found = self.free(unit, scope, &facts[name], space);
                self.or_function(unit, term, space, found)
            }
            Term::Module(specifier) => self.import(unit, specifier),
            Term::Record(scope) => self.types.make(Shape::Record(unit, scope, List::EMPTY)),
            Term::Function(signature) => self.types.make(Shape::Function(Function {
                unit,
                signature,
                definition: None,
                env: List::EMPTY,
                unbound: false,
            })),
            _ => self.ask(Query::Term(unit, term), |solver| {
                solver.evaluate(unit, term)
            }),
        }
    }

    /// An import hides a name only in the spaces in which it brings something.
    fn bound(&mut self, unit: Unit, bindings: &[BindingId], space: Space) -> Ty {
        let found = self.places(unit, bindings, space, List::EMPTY, Access::Name);
        let facts = self.facts(unit);
        match bindings.first().map(|&it| &facts[it]) {
            Some(first) if self.dialect.deref.is_some() && !found.is_known() => {
                self.free(unit, first.scope, &facts[first.name], space)
            }
            _ => found,
        }
    }

    /// The same, for an import: it may be used in any space, and its use says in which.
    pub(super) fn meaning_in(&mut self, unit: Unit, term: TermId, wanted: Space) -> Ty {
        let facts = self.facts(unit);
        match facts[term] {
            Term::Member {
                of,
                name,
                space: Space::ANY,
            } => {
                let owner = self.value(unit, of);
                self.member(owner, &facts[name], wanted)
            }
            Term::Bound {
                bindings,
                space: Space::ANY,
            } => {
                let mut bindings = facts.bindings_in(bindings).to_vec();
                bindings.retain(|&id| self.binding(unit, id).space.intersects(wanted));
                if bindings.is_empty() {
                    Ty::ABSENT
                } else {
                    self.places(unit, &bindings, wanted, List::EMPTY, Access::Name)
                }
            }
            Term::Free {
                name,
                scope,
                space: Space::ANY,
            } => self.free(unit, scope, &facts[name], wanted),
            Term::First(run) => self.first(unit, run, wanted),
            _ => self.meaning(unit, term),
        }
    }

    fn evaluate(&mut self, unit: Unit, term: TermId) -> Ty {
        let facts = self.facts(unit);
        match facts[term] {
            Term::Builtin { name, arguments } => {
                let arguments = self.values(unit, arguments);
                self.builtin(&facts[name], &arguments)
            }
            Term::Member { of, name, space } => {
                let found = if let Term::Qualified { of, by } = facts[of] {
                    let (owner, interface) = (self.value(unit, of), self.value(unit, by));
                    self.each(owner, |solver, owner| {
                        solver.through_trait(owner, interface, &facts[name], space)
                    })
                } else {
                    let owner = self.value(unit, of);
                    let found = self.member_from(unit, owner, &facts[name], space);
                    let found = self.in_sight(unit, found, &facts[name]);
                    self.or_function(unit, term, space, found)
                };
                match found {
                    Ty::ABSENT => Ty::UNKNOWN,
                    found => found,
                }
            }
            Term::This(scope) => self.this(unit, scope),
            Term::Super(scope) => {
                let this = self.this(unit, scope);
                self.each(this, |solver, this| match solver.shape(this) {
                    Shape::This(own) => solver.types.make(Shape::Super(own)),
                    _ => Ty::UNKNOWN,
                })
            }
            Term::Call { callee, arguments } => {
                let (callee, arguments) = self.called(unit, callee, arguments);
                self.call(callee, &arguments)
            }
            Term::Keyword { name, value } => {
                let value = self.value(unit, value);
                self.types.make(Shape::Keyword(&facts[name], value))
            }
            Term::Parameter { signature, index } => self.parameter(unit, signature, index.into()),
            Term::Type { path, arguments } => {
                let (named, arguments) = (self.meaning(unit, path), self.values(unit, arguments));
                self.instance_of(named, &arguments)
            }
            Term::Specialise { of, arguments } => {
                let arguments = self.values(unit, arguments);
                let generic = self.meaning(unit, of);
                self.specialise(generic, &arguments)
            }
            Term::ClassOf(of) => {
                let of = self.value(unit, of);
                self.class_of(of)
            }
            Term::Tuple(parts) => {
                let parts = self.values(unit, parts);
                self.types.tuple(&parts)
            }
            Term::Part { of, index } => {
                let of = self.value(unit, of);
                self.part(of, index.into())
            }
            Term::Element(of) => {
                let of = self.value(unit, of);
                self.element(of)
            }
            Term::Index { of, key } => self.index(unit, of, key),
            Term::Union(run) => {
                let all = self.values(unit, run);
                self.types.union(&all)
            }
            Term::Intersection(run) => {
                let all = self.values(unit, run);
                self.types.intersection(&all)
            }
            Term::First(run) => self.first(unit, run, Space::ANY),
            Term::Qualified { of, .. } => {
                let of = self.value(unit, of);
                self.class_of(of)
            }
            Term::Narrow { value, to } => {
                let (value, to) = (self.value(unit, value), self.value(unit, to));
                self.narrow(value, to)
            }
            Term::Exclude { value, not } => {
                let (value, not) = (self.value(unit, value), self.value(unit, not));
                self.exclude(value, not)
            }
            Term::Likely(inner) => {
                let inner = self.meaning(unit, inner);
                self.types.doubted(inner)
            }
            _ => Ty::UNKNOWN,
        }
    }

    /// Something unknown and outside the repository serves only if nothing later is known.
    fn first(&mut self, unit: Unit, run: Run, space: Space) -> Ty {
        let mut fallback = Ty::UNKNOWN;
        for &term in self.facts(unit).terms_in(run) {
            let meaning = self.meaning_in(unit, term, space);
            let is_implied = matches!(
                self.facts(unit)[term],
                Term::Call { .. } | Term::Index { .. }
            ) && self.dialect.closed;
            if (meaning.is_doubted() || is_implied || self.has_tiers(unit, term))
                && matches!(self.shape(meaning), Shape::Outside { .. })
            {
                fallback = meaning;
            } else if meaning.is_known() {
                return meaning;
            }
        }
        fallback
    }

    pub(super) fn this(&mut self, unit: Unit, scope: ScopeId) -> Ty {
        let facts = self.facts(unit);
        let own = match facts[scope].owner {
            Owner::Definition(id) if facts[scope].kind != ScopeKind::Namespace => {
                let own = self.own_instance(Def { unit, id });
                self.as_whole(own)
            }
            Owner::Extension(id) => self.extended(unit, &facts[id]),
            _ => return self.types.make(Shape::Record(unit, scope, List::EMPTY)),
        };
        self.each(own, |solver, own| solver.types.make(Shape::This(own)))
    }

    fn index(&mut self, unit: Unit, of: TermId, key: TermId) -> Ty {
        let of = self.value(unit, of);
        let key_term = self.facts(unit)[key];
        self.each(of, |solver, of| match (solver.shape(of), key_term) {
            (Shape::Tuple(_), Term::Integer(index)) => solver.part(of, index as usize),
            // Where types are values, subscripting a generic class or function gives its arguments.
            (Shape::Class(_) | Shape::Function(_), _) => {
                let key = solver.value(unit, key);
                let written = match solver.shape(key) {
                    Shape::Tuple(parts) => Tys::from_slice(solver.types.slice(parts)),
                    _ => Tys::from_slice(&[key]),
                };
                let arguments: Tys = written
                    .iter()
                    .map(|&it| solver.instance_of(it, &[]))
                    .collect();
                if arguments.iter().any(|it| it.is_known()) {
                    solver.specialise(of, &arguments)
                } else {
                    Ty::UNKNOWN
                }
            }
            _ => {
                let method = solver.member_value(of, solver.dialect.index);
                solver.call(method, &super::Arguments::single(unit, key))
            }
        })
    }

    pub(super) fn element(&mut self, of: Ty) -> Ty {
        let methods = self.dialect.iteration.iter();
        methods.fold(of, |value, method| self.invoke(value, method))
    }

    pub(super) fn part(&mut self, of: Ty, index: usize) -> Ty {
        self.each(of, |solver, of| {
            let mut holder = of;
            for _ in 0..super::members::MOST_DEREFS {
                for &ancestor in solver.ancestry(holder).iter() {
                    if let Some(part) = solver.own_part(ancestor, index) {
                        return part;
                    }
                }
                let Some(deref) = solver.dialect.deref else {
                    break;
                };
                holder = solver.invoke(holder, deref);
            }
            solver.element(of)
        })
    }

    fn own_part(&mut self, of: Ty, index: usize) -> Option<Ty> {
        match self.shape(of) {
            Shape::Tuple(parts) => Some(
                self.types
                    .slice(parts)
                    .get(index)
                    .copied()
                    .unwrap_or(Ty::UNKNOWN),
            ),
            Shape::Instance(def, arguments) => {
                let definition = self.definition(def);
                // Classes built from their fields are not tuples unless the language has no constructors.
                let is_tuple = self.dialect.constructor.is_none()
                    || matches!(
                        definition.kind,
                        DefinitionKind::Struct | DefinitionKind::Variant
                    );
                let signature = &self.facts(def.unit)[definition.signature.filter(|_| is_tuple)?];
                let declared = self.value(def.unit, signature.parameters.get(index)?.declared?);
                let env = self.env_of(def, arguments);
                Some(self.substitute(declared, env))
            }
            _ => None,
        }
    }
}
