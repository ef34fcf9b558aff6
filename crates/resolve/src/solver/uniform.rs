//! Calls that are written as a method's, and run a function whose first parameter takes the receiver.
//!
//! The receiver's own methods come first. If none takes the arguments, the namespaces around the call are tried from
//! the inside out, each and then its globs, and last the prelude. The first that has a fitting function decides.

use callweave_facts::{
    BindingFlags, FileFacts, Run, ScopeId, Space, Term, TermId, Visibility, without_arity,
};

use super::calls::Given;
use super::{Arguments, Query, Shape, Solver, Ty, Tys, Unit};

impl<'t> Solver<'t> {
    /// A callee's value, and all that the call passes to it.
    pub(super) fn called(&mut self, unit: Unit, callee: TermId, run: Run) -> (Ty, Arguments<'t>) {
        let (named, types) = match self.facts(unit)[callee] {
            Term::Specialise { of, arguments } => (of, arguments),
            _ => (callee, Run::EMPTY),
        };
        let mut arguments = self.written(unit, run);
        let value = match self.uniform_callee(unit, named, types, &mut arguments) {
            None => {
                let places = self.callee(unit, callee, &arguments);
                let mut places = self.eligible(unit, places, types);
                if self.dialect.labels {
                    // Overloads that agree in their results may still expect different things.
                    places = self.select(places, &arguments);
                }
                self.read(places)
            }
            Some(places) if types.is_empty() => self.read(places),
            Some(places) => {
                let types = self.values(unit, types);
                self.specialise(places, &types)
            }
        };
        (value, arguments)
    }

    /// The places of the functions that a member's call means. If there are any, the receiver joins the arguments.
    pub fn uniform_callee(
        &mut self,
        unit: Unit,
        callee: TermId,
        types: Run,
        arguments: &mut Arguments<'t>,
    ) -> Option<Ty> {
        let (facts, space) = (self.facts(unit), self.dialect.uniform_calls?);
        let Term::Member { of, name, .. } = facts[callee] else {
            return None;
        };
        let name = &facts[name];
        let tiers = self.uniform_tiers(unit, namespace_of(facts, callee), name, space);
        let tiers = self.types.parts(tiers);
        if tiers.is_empty() {
            return None;
        }
        let (receiver, own) = (self.value(unit, of), self.meaning(unit, callee));
        let own = self.eligible(unit, own, types);
        if matches!(
            self.shape(receiver),
            Shape::Class(_) | Shape::Namespace { .. } | Shape::Super(_)
        ) || self.has_applicable(own, arguments)
        {
            return None;
        }
        let mut all = arguments.clone();
        all.list.insert(0, (None, Given::Written(unit, of)));
        // A name that only another package can supply is mostly a type's.
        let may_be_type = matches!(facts[of], Term::Free { .. }) && {
            let meaning = self.meaning(unit, of);
            self.is_outside(meaning)
        };
        for &tier in tiers.iter() {
            let (mut fitting, mut is_doubted) = (Tys::new(), receiver.is_doubted());
            for place in self.types.alternatives(tier) {
                let Some(proof) = self
                    .applicability(place, &all)
                    .filter(|_| self.is_eligible(unit, place, types))
                else {
                    continue;
                };
                let is_common =
                    self.is_in_repository(place) && self.is_library_member(without_arity(name));
                let is_far_fetched =
                    may_be_type || (is_common && !proof.is_first && !self.is_own_type(receiver));
                if is_far_fetched && !proof.takes_outside_first {
                    continue;
                }
                // What only some builds define mostly stands in for a method that the others have.
                let is_stand_in = matches!(self.shape(place), Shape::Place(it)
                    if self.binding(it.unit, it.binding).flags.contains(BindingFlags::DORMANT));
                let has_unseen_rival =
                    (is_stand_in || (is_common && !proof.is_whole)) && !self.is_own_type(receiver);
                // If it is not known whether one fits, it is not known whether another is the best.
                is_doubted |= !proof.is_first;
                fitting.push(match has_unseen_rival {
                    true => self.types.doubted(place),
                    false => place,
                });
            }
            if !fitting.is_empty() {
                let found = self.types.union(&fitting);
                // Another package's type may have a method of that name itself.
                is_doubted |= self.is_outside(receiver) && self.is_in_repository(found);
                *arguments = all;
                return Some(if is_doubted {
                    self.types.doubted(found)
                } else {
                    found
                });
            }
        }
        None
    }

    /// Whether a call on this receiver can mean nothing of the repository's beyond what was found for it.
    pub fn knows_all_members(&mut self, unit: Unit, receiver: TermId) -> bool {
        self.dialect.uniform_calls.is_some() && {
            let receiver = self.value(unit, receiver);
            let ancestry = self.ancestry(receiver);
            !receiver.is_doubted()
                && !ancestry.contains(&Ty::UNKNOWN)
                && !matches!(self.shape(receiver), Shape::Marker(_) | Shape::Union(_))
        }
    }

    /// Leaves out the private functions of types that have no part in this file, and those whose bounds the type
    /// arguments break, unless nothing else is left.
    pub fn eligible(&mut self, unit: Unit, callee: Ty, types: Run) -> Ty {
        if !self.dialect.reified || !matches!(self.shape(callee), Shape::Union(_)) {
            return callee;
        }
        let mut kept = self.types.alternatives(callee);
        kept.retain(|it| self.is_eligible(unit, *it, types));
        if kept.is_empty() {
            callee
        } else {
            self.types.union(&kept)
        }
    }

    fn is_eligible(&mut self, unit: Unit, callee: Ty, types: Run) -> bool {
        let types = self.values(unit, types);
        self.is_accessible(unit, callee) && self.meets_bounds(callee, &types)
    }

    fn is_accessible(&mut self, unit: Unit, callee: Ty) -> bool {
        let (own, value) = (self.facts(unit), self.read(callee));
        let function = self
            .as_function(value)
            .filter(|it| it.unit != unit && self.file(it.unit).is_some());
        let Some((facts, id)) = function.and_then(|it| Some((self.facts(it.unit), it.definition?)))
        else {
            return true;
        };
        let is_here = |name: &str| own.shared.iter().any(|it| own.spells(it.1, name));
        facts[id].visibility != Visibility::Private
            || facts.namespace(facts[id].scope).is_some_and(is_here)
    }

    fn has_applicable(&mut self, members: Ty, arguments: &Arguments<'t>) -> bool {
        self.types.alternatives(members).into_iter().any(|place| {
            self.is_place(place) && {
                let value = self.read(place);
                match self.shape(value) {
                    Shape::Function(_) => self.applicability(place, arguments).is_some(),
                    _ => self.expected_function(value).is_some(),
                }
            }
        })
    }

    /// A tuple of the functions that a namespace sees under a name, nearest first.
    fn uniform_tiers(&mut self, unit: Unit, from: ScopeId, name: &'t str, space: Space) -> Ty {
        self.ask(Query::Uniform(unit, from, name), |solver| {
            let (facts, mut tiers) = (solver.facts(unit), Vec::new());
            for scope in std::iter::successors(Some(from), |&it| facts[it].parent) {
                if let Some(namespace) = facts.namespace(scope) {
                    tiers.push(solver.in_namespace(namespace, name, space, Some(unit)));
                }
                let mut found = Tys::new();
                for glob in &facts[scope].globs {
                    solver.gather(unit, glob.of, (name, space), true, &mut found);
                }
                tiers.push(solver.types.union(&found));
            }
            let prelude = solver.prelude();
            tiers.push(solver.export(prelude, name, space, true));
            tiers.retain(|&it| solver.is_place(it));
            solver.types.tuple(&tiers)
        })
    }

    /// Adds the places that a glob brings. One of a file brings those of the globs that it exports.
    fn gather(
        &mut self,
        unit: Unit,
        glob: TermId,
        wanted: (&'t str, Space),
        follows_files: bool,
        found: &mut Tys,
    ) {
        let source = self.value(unit, glob);
        for source in self.types.alternatives(source) {
            let places = match self.shape(source) {
                Shape::File(file) => {
                    if let Some(unit) = self.unit(file).filter(|_| follows_files) {
                        let facts = self.facts(unit);
                        self.note(unit, FileFacts::HEAD);
                        for glob in &facts[facts.exports].globs {
                            self.gather(unit, glob.of, wanted, false, found);
                        }
                    }
                    continue;
                }
                Shape::Namespace { .. } => self.export(source, wanted.0, wanted.1, true),
                _ => self.member(source, wanted.0, wanted.1),
            };
            found.extend(Some(places).filter(|&it| self.is_place(it)));
        }
    }
}

/// The namespace in which a term is written.
fn namespace_of(facts: &FileFacts, term: TermId) -> ScopeId {
    let marks = &facts.term_namespaces;
    let before = &marks[..marks.partition_point(|it| it.0 <= term)];
    before.last().map_or(ScopeId::ROOT, |it| it.1)
}
