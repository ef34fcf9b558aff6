//! Where arguments' labels are part of a function's name.
//!
//! Arguments then stand in the order of their parameters, and a method may share its bare name with a property.
//! Properties live in [`Space::FIELD`] and functions in [`Space::VALUE`]: a call looks among the functions first, and
//! anything else among the properties.

use callweave_facts::{
    DefinitionKind, FileFacts, Owner, Parameter, ParameterKind, Signature, Space, Term, TermId,
};

use super::{Arguments, Def, Function, Shape, Solver, Ty, Unit};

/// An argument this far along can only be for a rest parameter, which keeps matching linear.
const MOST_LABELLED: usize = 128;

fn is_rest(parameter: &Parameter) -> bool {
    matches!(
        parameter.kind,
        ParameterKind::Rest | ParameterKind::KeywordRest
    )
}

impl Arguments<'_> {
    /// The parameter that takes an argument, when only those that need none may be passed over.
    pub(super) fn in_order(
        &self,
        index: usize,
        parameters: &[Parameter],
        facts: &FileFacts,
    ) -> Option<usize> {
        if index > MOST_LABELLED {
            return parameters.iter().position(is_rest);
        }
        let label = |at: usize| {
            let Parameter { kind, name, .. } = parameters[at];
            matches!(
                kind,
                ParameterKind::KeywordOnly | ParameterKind::KeywordRest
            )
            .then(|| &facts[name])
        };
        let is_required = |at: usize| !parameters[at].optional && !is_rest(&parameters[at]);
        let mut taken: Option<usize> = None;
        for (at, &(written, _)) in self.list[..=index].iter().enumerate() {
            if written.is_none() && taken.is_some_and(|it| is_rest(&parameters[it])) {
                continue;
            }
            let mut left = taken.map_or(0, |it| it + 1)..parameters.len();
            taken = Some(if written == Some(Signature::TRAILING) {
                if let Some(&(next, _)) = self.list.get(at + 1) {
                    left.end = left.clone().find(|&it| label(it) == next)?;
                }
                let is_function = |it: usize| {
                    parameters[it]
                        .declared
                        .is_some_and(|it| matches!(facts[it], Term::Function(_)))
                };
                let required = left.clone().find(|&it| is_required(it));
                required
                    .or_else(|| left.clone().find(|&it| is_function(it)))
                    .or(left.next_back())?
            } else {
                left.find(|&it| label(it) == written || is_required(it))
                    .filter(|&it| label(it) == written)?
            });
        }
        taken
    }

    fn has_labels(&self) -> bool {
        self.list
            .iter()
            .any(|it| it.0.is_some_and(|it| it != Signature::TRAILING))
    }
}

impl<'t> Solver<'t> {
    /// What a name or a member refers to in another space than its own.
    fn in_space(&mut self, unit: Unit, term: TermId, space: Space) -> Ty {
        let facts = self.facts(unit);
        match facts[term] {
            Term::Free { name, scope, .. } => self.free(unit, scope, &facts[name], space),
            Term::Member { of, name, .. } => {
                let owner = self.value(unit, of);
                self.member_from(unit, owner, &facts[name], space)
            }
            _ => Ty::UNKNOWN,
        }
    }

    /// The function that a term names, if it is read and has found no property.
    pub(super) fn or_function(&mut self, unit: Unit, term: TermId, space: Space, found: Ty) -> Ty {
        if !self.dialect.labels
            || !space.contains(Space::FIELD)
            || (found.is_known() && !self.is_outside(found))
        {
            return found;
        }
        let function = self.in_space(unit, term, Space::VALUE);
        let is_member = matches!(self.facts(unit)[term], Term::Member { .. });
        match self.is_in_repository(function) {
            true if is_member && found.is_known() => self.types.doubted(function),
            true => function,
            false => found,
        }
    }

    /// The property that a term names, if it is called and has found no function that takes the arguments.
    pub(super) fn or_property(
        &mut self,
        unit: Unit,
        term: TermId,
        arguments: &Arguments<'t>,
        found: Ty,
    ) -> Ty {
        let fits = self.types.alternatives(found).iter().any(|&it| {
            let value = self.read(it);
            match self.shape(value) {
                Shape::Function(function) => self.takes(function, arguments),
                Shape::Class(_) => true,
                _ => false,
            }
        });
        if fits {
            return found;
        }
        if let Term::Member { of, name, .. } = self.facts(unit)[term]
            && Some(&self.facts(unit)[name]) == self.dialect.constructor
        {
            // It is the one that the language writes.
            let this = self.value(unit, of);
            return self
                .without_subtypes(this)
                .map_or(found, |it| self.class_of(it));
        }
        let property = self.in_space(unit, term, Space::FIELD);
        if !self.is_in_repository(property) {
            return found;
        }
        let value = self.read(property);
        let is_callable = self.expected_function(value).is_some()
            && (!arguments.has_labels() || self.is_own_type(value));
        if is_callable || !found.is_known() {
            property
        } else {
            found
        }
    }

    /// The type of a receiver that can have no other, being a struct or an enum.
    pub fn without_subtypes(&mut self, this: Ty) -> Option<Ty> {
        let (Shape::This(own), true) = (self.shape(this), self.dialect.labels) else {
            return None;
        };
        let Shape::Instance(def, _) = self.shape(own) else {
            return None;
        };
        matches!(
            self.definition(def).kind,
            DefinitionKind::Struct | DefinitionKind::Enum
        )
        .then_some(own)
    }

    /// Whether a function is added to another package's type, which may well have one with the same labels.
    pub(super) fn has_foreign_rival(
        &mut self,
        function: Function,
        arguments: &Arguments<'t>,
    ) -> bool {
        let (unit, facts) = (function.unit, self.facts(function.unit));
        let Some(id) = function
            .definition
            .filter(|_| self.dialect.labels && self.file(unit).is_some())
        else {
            return false;
        };
        let (Owner::Extension(extension), name) =
            (facts[facts[id].scope].owner, self.name(Def { unit, id }))
        else {
            return false;
        };
        let target = self.value(unit, facts[extension].target);
        let is_common = self.is_library_member(name) || name == self.dialect.index;
        !self.is_own_type(target)
            && (is_common || (Some(name) == self.dialect.constructor && !arguments.has_labels()))
    }

    /// Those of a type's constructors that take the arguments. One that the language writes has no place.
    pub fn taking_constructors(&mut self, from: Unit, places: Ty, arguments: &Arguments<'t>) -> Ty {
        let mut kept = self.types.alternatives(places);
        kept.retain(|place| {
            if let Shape::Place(place) = self.shape(*place)
                && !self.may_name(from, place.unit, place.binding)
            {
                return false;
            }
            let value = self.read(*place);
            self.as_function(value)
                .is_none_or(|it| self.takes(it, arguments))
        });
        self.types.union(&kept)
    }
}
