//! Telling a name that is missing from one that is merely unknown, and arguments that do not fit.

use callweave_facts::{
    BindingFlags, FileId, ParameterKind, ReferenceId, Run, ScopeKind, Signature, Space, Term,
    TermId,
};

use super::{Arguments, Function, Shape, Solver, Ty, Unit};
use crate::{Flaw, Overloading};

/// Aliases within a file may name one another in a circle.
const MOST_ALIASES: u8 = 8;

impl<'t> Solver<'t> {
    pub fn flaws(&mut self, file: FileId, references: &[ReferenceId]) -> Option<Vec<Option<Flaw>>> {
        let unit = self.unit(file)?;
        let facts = self.facts(unit);
        let mut flaws = Vec::new();
        for &id in references {
            let term = facts[id].term;
            let flaw = self
                .lack(unit, term, MOST_ALIASES)
                .or_else(|| match facts[term] {
                    Term::Call { callee, arguments } => self.bad_call(unit, callee, arguments),
                    _ => None,
                });
            let is_complete = self.memo.end_site();
            flaws.push(flaw.filter(|_| is_complete));
        }
        self.memo.end_file(unit);
        Some(flaws)
    }

    fn lack(&mut self, unit: Unit, term: TermId, hops: u8) -> Option<Flaw> {
        let (facts, hops) = (self.facts(unit), hops.checked_sub(1)?);
        match facts[term] {
            Term::Call { callee, arguments }
                if self.dialect.uniform_calls.is_some()
                    && self.called(unit, callee, arguments).1.list.len()
                        > self.written(unit, arguments).list.len() =>
            {
                None
            }
            Term::Call { callee: named, .. }
            | Term::Specialise { of: named, .. }
            | Term::Type { path: named, .. } => match facts[named] {
                Term::Call { .. } => None,
                _ => self.lack(unit, named, hops),
            },
            Term::Module(_) | Term::Free { .. } => match self.meaning(unit, term) {
                found if !found.is_known() => (found != Ty::NOTHING).then_some(Flaw::Unbound),
                found
                    if self.dialect.closed
                        && facts.binds_late
                        && matches!(facts[term], Term::Free { .. }) =>
                {
                    self.is_outside(found).then_some(Flaw::OnlyOutside)
                }
                found => self.is_conjecture(found).then_some(Flaw::OnlyOutside),
            },
            Term::Bound { .. } | Term::First(_) => {
                let found = self.meaning(unit, term);
                if found.is_known() && !self.is_conjecture(found) {
                    return None;
                }
                let aliased: Vec<Option<TermId>> = match facts[term] {
                    Term::Bound { bindings, .. } => (facts.bindings_in(bindings).iter())
                        .map(|&it| {
                            facts[it]
                                .value
                                .filter(|_| facts[it].flags.contains(BindingFlags::ALIAS))
                        })
                        .collect(),
                    Term::First(run) => facts.terms_in(run).iter().copied().map(Some).collect(),
                    _ => return None,
                };
                let lacks = aliased.into_iter().map(|it| self.lack(unit, it?, hops));
                lacks.collect::<Option<Vec<_>>>()?.into_iter().next()
            }
            Term::Member { of, name, space } => {
                let owner = self.value(unit, of);
                if self.has_tiers(unit, term) {
                    // Another package may extend the type.
                    let found = self.meaning(unit, term);
                    let is_found = found.is_known() && !self.is_conjecture(found);
                    let lack = (owner.is_known() && !is_found)
                        .then(|| self.lack_in(owner, &facts[name], space));
                    lack.flatten().map(|_| Flaw::OnlyOutside)
                } else if owner.is_known() {
                    self.lack_in(owner, &facts[name], space)
                } else if space == Space::ANY || matches!(facts[of], Term::Module(_)) {
                    self.lack(unit, of, hops).filter(|it| *it == Flaw::Unbound)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn lack_in(&mut self, owner: Ty, name: &'t str, space: Space) -> Option<Flaw> {
        let mut flaw = None;
        for one in self.types.alternatives(owner) {
            if one == Ty::NOTHING {
                continue;
            }
            let (is_module, instance) = match self.shape(one) {
                Shape::File(_) | Shape::Folder(_) | Shape::Namespace { .. } => (true, one),
                Shape::Record(unit, scope, _) if self.file(unit).is_some() => {
                    (self.facts(unit)[scope].kind != ScopeKind::Members, one)
                }
                Shape::Class(instance) | Shape::Super(instance) => (false, instance),
                _ => (false, one),
            };
            let found = self.member(one, name, space);
            let supplies = self.dialect.fallback.is_some_and(|it| {
                let fallback = self.member(one, it, Space::VALUE);
                self.is_place(fallback)
            });
            let is_own = is_module || {
                let ancestry = self.ancestry(instance);
                ancestry.first().is_some_and(|&it| self.is_own_type(it))
            };
            let is_outside = matches!(self.shape(found), Shape::Outside { .. });
            flaw = Some(match found {
                Ty::ABSENT if supplies => Flaw::OnlyFallback,
                Ty::ABSENT if is_module => Flaw::Unbound,
                // Another package may have a function of that name for it.
                Ty::ABSENT if self.dialect.uniform_calls.is_some() && instance == one => {
                    Flaw::OnlyOutside
                }
                Ty::ABSENT => Flaw::NoMember,
                _ if is_outside && is_own && (!is_module || found.is_doubted()) => {
                    Flaw::OnlyOutside
                }
                _ => return None,
            });
        }
        flaw
    }

    /// Only if nothing that the callee may be takes the arguments.
    fn bad_call(&mut self, unit: Unit, callee: TermId, arguments: Run) -> Option<Flaw> {
        let (callee, arguments) = self.called(unit, callee, arguments);
        let mut flaw = None;
        for mut one in self.types.alternatives(callee) {
            if flaw.is_some() && self.dialect.closed && self.is_conjecture(one) {
                continue;
            }
            if let Shape::Class(instance) = self.shape(one) {
                let Shape::Instance(def, _) = self.shape(instance) else {
                    return None;
                };
                // A decorator may write the constructor.
                let class = self.definition(def);
                if !class.decorators.is_empty() && class.signature.is_none() {
                    return None;
                }
                one = self.constructor(instance);
            }
            let signatures = match self.shape(one) {
                Shape::Overloads(list) => self.types.items(list).to_vec(),
                _ if self.dialect.overloading != Overloading::None => {
                    self.types.alternatives(one).to_vec()
                }
                _ => vec![one],
            };
            for signature in signatures {
                let function = self.as_function(signature)?;
                self.file(function.unit)?;
                let misfit = self.misfit(function, &arguments);
                flaw = flaw.or(Some(
                    misfit.or_else(|| self.repeated(function, &arguments))?,
                ));
            }
        }
        flaw
    }

    /// The first argument with no parameter, or else the first required parameter with no argument.
    pub(super) fn misfit(&self, function: Function, arguments: &Arguments<'t>) -> Option<Flaw> {
        let (signature, facts) = (self.signature(function), self.facts(function.unit));
        let skipped = usize::from(function.unbound);
        let mut filled = vec![false; signature.parameters.len()];
        for (index, &(keyword, _)) in arguments.list.iter().enumerate().skip(skipped) {
            match arguments.parameter_for(index, skipped, signature, facts) {
                Some(parameter)
                    if keyword == Some(Signature::TRAILING)
                        && filled[parameter]
                        && signature.parameters[parameter].kind != ParameterKind::Rest =>
                {
                    return Some(Flaw::Surplus);
                }
                Some(parameter) => filled[parameter] = true,
                None => {
                    return Some(
                        keyword.map_or(Flaw::Surplus, |it| Flaw::UnknownKeyword(it.into())),
                    );
                }
            }
        }
        let (missing, _) = signature
            .parameters
            .iter()
            .zip(filled)
            .find(|(it, filled)| {
                let is_rest = matches!(it.kind, ParameterKind::Rest | ParameterKind::KeywordRest);
                !(arguments.spreads || *filled || it.optional || is_rest)
            })?;
        Some(Flaw::Missing(facts[missing.name].to_owned()))
    }

    fn repeated(&self, function: Function, arguments: &Arguments<'t>) -> Option<Flaw> {
        let (signature, facts) = (self.signature(function), self.facts(function.unit));
        let by_position = arguments
            .list
            .iter()
            .take_while(|it| it.0.is_none())
            .count();
        let taken = (signature.parameters.iter())
            .take_while(|it| it.kind == ParameterKind::Positional)
            .take(by_position.saturating_sub(function.unbound.into()));
        let mut names = taken.map(|it| &facts[it.name]);
        let name = names.find(|&name| arguments.list.iter().any(|it| it.0 == Some(name)))?;
        // A positional-only parameter leaves its name free for a keyword.
        let gathers = signature
            .parameters
            .iter()
            .any(|it| it.kind == ParameterKind::KeywordRest);
        (!gathers).then(|| Flaw::Repeated(name.to_owned()))
    }
}
