//! Candidates for a call whose receiver has no known type.
//!
//! Every method of the name that the file could reach is a candidate, unless the arguments rule it out. An
//! override is folded into the declaration that it overrides, since dispatch finds it from there. The rest
//! are scored by what the code shows: the other members used on the same receiver, the receiver's name,
//! whether the file names the candidate's type, and what the file's own calls pass. One that stands out is
//! inferred.

use std::rc::Rc;

use callweave_facts::{
    DefinitionFlags, FileFacts, Key, Owner, Reference, ReferenceKind, Space, StrId, Term, TermId,
    Visibility, folder_of,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Sites, Targets};
use crate::solver::{Arguments, Def, Function, List, Shape, Ty};
use crate::{Evidence, Overloading};

/// More than this is a list that nobody reads: the call is then left unresolved.
const MOST_CANDIDATES: usize = 8;
/// How many candidates are examined through their types, which reads their bases' files.
const MOST_EXAMINED: usize = 24;
/// How many other members of a receiver are checked.
const MOST_COMPANIONS: usize = 6;

/// How many calls of a function are examined for what they pass.
const MOST_CALLERS: usize = 8;

/// The receiver is named as the type is: `query` and `Query`.
const SAME_NAME: i32 = 5;
/// One name ends with the other: `base_query` and `Query`.
const LIKE_NAME: i32 = 3;
const TYPE_NAMED_IN_FILE: i32 = 2;
const SAME_FILE: i32 = 2;
const SAME_FOLDER: i32 = 1;
/// For each other member of the receiver that the type has, and against each that it lacks.
const COMPANION: i32 = 2;
const MISSING_COMPANION: i32 = -3;
/// Where the language lets a call pass the wrong number of arguments.
const WRONG_ARITY: i32 = -2;
/// A test's own class is seldom what another file holds.
const FOREIGN_TEST: i32 = -4;
/// The receiver came out of another package's value, into which one of this type went.
const HELD: i32 = 4;
/// Any number of other packages' types implement the same trait.
const OUTSIDE_TRAIT: i32 = -2;
/// A method that calls its own name on another package's value hands its work on.
const ITSELF: i32 = -6;
/// A call in this file passes one of this type as the parameter that is the receiver.
const PASSED: i32 = 6;
/// How far ahead the best must be to be inferred.
const LEAD: i32 = 4;
/// How far behind the best a candidate may be and stay.
const REACH: i32 = 7;

/// What tells one receiver from another within a file.
type Receiver = (
    Option<callweave_facts::BindingId>,
    StrId,
    Option<callweave_facts::DefinitionId>,
);

/// What is worked out once for a file, and only if it has a call to guess at.
#[derive(Default)]
pub(super) struct Guesses<'t> {
    methods: FxHashMap<&'t str, Rc<[Def]>>,
    usage: Option<Usage<'t>>,
}

struct Usage<'t> {
    members: FxHashMap<Receiver, Vec<&'t str>>,
    names: FxHashSet<&'t str>,
}

impl<'t> Usage<'t> {
    fn of(facts: &'t FileFacts) -> Self {
        let mut usage = Self {
            members: FxHashMap::default(),
            names: FxHashSet::default(),
        };
        for reference in &facts.references {
            usage.names.insert(&facts[reference.name]);
            let term = match facts[reference.term] {
                Term::Call { callee, .. } => callee,
                _ => reference.term,
            };
            if let Term::Member { of, name, .. } = facts[term]
                && reference.kind != ReferenceKind::Write
                && let Some(receiver) = receiver(facts, of, reference)
            {
                let used = usage.members.entry(receiver).or_default();
                if used.len() <= MOST_COMPANIONS && !used.contains(&&facts[name]) {
                    used.push(&facts[name]);
                }
            }
        }
        usage
    }
}

/// A variable is told by its first binding, and a field by its name within a class.
fn receiver(facts: &FileFacts, term: TermId, at: &Reference) -> Option<Receiver> {
    match facts[term] {
        Term::Bound { bindings, .. } => {
            let first = *facts.bindings_in(bindings).first()?;
            Some((Some(first), facts[first].name, None))
        }
        Term::Extended { of, .. } => receiver(facts, of, at),
        Term::Member { name, .. } => Some((
            None,
            name,
            at.within.map(|it| facts[it].parent.unwrap_or(it)),
        )),
        _ => None,
    }
}

/// The last name written in a receiver: that of a variable, a field, or the function that gave it.
fn receiver_name(facts: &FileFacts, term: TermId) -> &str {
    match facts[term] {
        Term::Bound { bindings, .. } => facts
            .bindings_in(bindings)
            .first()
            .map_or("", |&it| &facts[facts[it].name]),
        Term::Member { name, .. } | Term::Free { name, .. } => &facts[name],
        Term::Call { callee: inner, .. }
        | Term::Index { of: inner, .. }
        | Term::Extended { of: inner, .. } => receiver_name(facts, inner),
        _ => "",
    }
}

fn letters(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphabetic)
        .map(|it| it.to_ascii_lowercase())
        .collect()
}

impl<'t> Sites<'_, 't> {
    /// `outside` is what the call reaches if its receiver, which came from another package, is that package's.
    pub(super) fn guess(
        &mut self,
        at: &Reference,
        of: TermId,
        name: &'t str,
        arguments: &Arguments<'t>,
        outside: Option<Ty>,
    ) -> Vec<(Def, Evidence)> {
        let methods = self.methods_named(name);
        if methods.is_empty() || self.is_class_object(of) {
            return Vec::new();
        }
        let usage = self
            .guesses
            .usage
            .take()
            .unwrap_or_else(|| Usage::of(self.facts));
        let spelling = letters(receiver_name(self.facts, of));
        let mut ranked: Vec<(Def, i32)> = methods
            .iter()
            .filter(|&&def| self.may_call(at, def))
            .filter_map(|&def| Some((def, self.score(def, &spelling, arguments, &usage)?)))
            .collect();
        let held = outside.and_then(|it| self.solver.held_member(it, name, Space::VALUE));
        for (held, _) in held
            .map(|it| Targets::of(self.solver, it, false).symbols)
            .unwrap_or_default()
        {
            ranked
                .iter_mut()
                .filter(|it| it.0 == held)
                .for_each(|it| it.1 += HELD);
        }
        let passed = if ranked.len() > 1 {
            self.passed_members(at, of, name)
        } else {
            Vec::new()
        };
        ranked
            .iter_mut()
            .filter(|it| passed.contains(&it.0))
            .for_each(|it| it.1 += PASSED);
        let companions = receiver(self.facts, of, at)
            .and_then(|it| usage.members.get(&it))
            .cloned()
            .unwrap_or_default();
        self.guesses.usage = Some(usage);
        ranked.sort_by_key(|it| -it.1);
        let unexamined = ranked.get(MOST_EXAMINED).map(|it| it.1);
        ranked.truncate(MOST_EXAMINED);
        for (def, score) in &mut ranked {
            *score += self.companion_score(*def, name, &companions);
            *score +=
                i32::from(outside.is_some() && def.unit == self.unit && Some(def.id) == at.within)
                    * ITSELF;
            *score += i32::from(self.implements_outside_trait(*def)) * OUTSIDE_TRAIT;
        }
        self.fold_overrides(&mut ranked);
        let Some(&(best, top)) = ranked.first() else {
            return Vec::new();
        };
        if unexamined.is_some_and(|score| top < score + LEAD) {
            return Vec::new();
        }
        ranked.retain(|it| it.1 + REACH >= top);
        // The language's own types are rivals, with no evidence for or against them.
        let has_outside_rival = outside.is_some() || self.solver.is_library_member(name);
        let rival = ranked
            .get(1)
            .map(|it| it.1)
            .into_iter()
            .chain(has_outside_rival.then_some(TYPE_NAMED_IN_FILE))
            .max();
        if top >= 0
            && rival.is_none_or(|rival| top >= rival + LEAD)
            && !self.solver.may_be_library_object(self.unit, of, name)
        {
            let others = ranked[1..].iter().map(|it| (it.0, Evidence::Ambiguous));
            return std::iter::once((best, Evidence::Inferred))
                .chain(others)
                .take(MOST_CANDIDATES)
                .collect();
        }
        // Every collection and number has the operators, so a list of candidates would say nothing.
        if self.solver.dialect.dynamic && !name.contains(char::is_alphanumeric) {
            return Vec::new();
        }
        if ranked.len() > MOST_CANDIDATES {
            let cut = ranked[MOST_CANDIDATES].1;
            ranked.retain(|it| it.1 > cut);
        }
        ranked
            .into_iter()
            .filter(|it| !has_outside_rival || it.1 >= 0)
            .map(|it| (it.0, Evidence::Ambiguous))
            .collect()
    }

    /// What one known class lacks is made at run time, and is no other type's method.
    fn is_class_object(&mut self, receiver: TermId) -> bool {
        self.solver.dialect.instantiation.is_some() && {
            let value = self.solver.value(self.unit, receiver);
            matches!(self.solver.shape(value), Shape::Class(it) if self.solver.is_own_type(it))
        }
    }

    fn may_call(&self, at: &Reference, method: Def) -> bool {
        let is_bare = matches!(self.facts[at.term], Term::Call { callee, .. } if matches!(self.facts[callee], Term::Free { .. }));
        self.solver.dialect.instantiation.is_none()
            || is_bare
            || self.solver.facts(method.unit)[method.id].visibility != Visibility::Private
    }

    /// The extension methods for other packages' types. The receiver's type is one such, whose bases are not known.
    pub(super) fn extending_outside(
        &mut self,
        of: TermId,
        name: &'t str,
        arguments: &Arguments<'t>,
    ) -> Vec<(Def, Evidence)> {
        let dialect = self.solver.dialect;
        if (dialect.overloading != Overloading::Inherited && !dialect.scoped_extensions)
            || self.solver.is_library_member(name)
        {
            return Vec::new();
        }
        let receiver = self.solver.value(self.unit, of);
        let ancestry = self.solver.ancestry(receiver);
        // The name may be that of an extension on an alias, a function type, or a collection of a base type.
        let is_modelled = dialect.scoped_extensions
            && ancestry
                .first()
                .is_some_and(|&it| !self.solver.is_own_type(it));
        if !is_modelled && !ancestry.iter().any(|&it| self.solver.is_outside(it)) {
            return Vec::new();
        }
        let mut found = self.methods_named(name).to_vec();
        found.retain(|&def| {
            let facts = self.solver.facts(def.unit);
            if !matches!(facts[facts[def.id].scope].owner, Owner::Extension(_)) {
                return false;
            }
            let (holder, function) = (
                self.holder(def),
                self.solver.function(def, List::EMPTY, false),
            );
            !self.solver.is_own_type(holder)
                && self.solver.sees(self.unit, def)
                && self
                    .solver
                    .as_function(function)
                    .is_some_and(|it| self.solver.takes(it, arguments))
        });
        let evidence = if found.len() == 1 {
            Evidence::Inferred
        } else {
            Evidence::Ambiguous
        };
        found
            .into_iter()
            .take(MOST_CANDIDATES)
            .map(|it| (it, evidence))
            .collect()
    }

    /// The methods with which subclasses of the receiver's class replace one that it has from outside.
    pub(super) fn overriding_outside(&mut self, of: TermId, name: &'t str) -> Vec<Def> {
        let receiver = self.solver.value(self.unit, of);
        let Some(&own) = self.solver.ancestry(receiver).first() else {
            return Vec::new();
        };
        if !self.solver.is_own_type(own) || matches!(self.solver.shape(receiver), Shape::Super(_)) {
            return Vec::new();
        }
        let mut found = self.methods_named(name).to_vec();
        found.retain(|&def| {
            let holder = self.holder(def);
            self.solver.view(holder, own).is_some()
        });
        found.truncate(MOST_CANDIDATES);
        found
    }

    /// The member that a parameter has, as the calls in this file pass it.
    fn passed_members(&mut self, at: &Reference, of: TermId, name: &'t str) -> Vec<Def> {
        let facts = self.facts;
        let parameter = receiver(facts, of, at).and_then(|it| facts[it.0?].value);
        let (Some(Term::Parameter { signature, index }), Some(function)) =
            (parameter.map(|it| facts[it]), at.within)
        else {
            return Vec::new();
        };
        let is_its_call =
            |it: &&Reference| it.kind == ReferenceKind::Call && it.name == facts[function].name;
        let mut found = Vec::new();
        for call in facts
            .references
            .iter()
            .filter(is_its_call)
            .take(MOST_CALLERS)
        {
            let Term::Call { callee, arguments } = facts[call.term] else {
                continue;
            };
            let (callee, arguments) = (
                self.solver.value(self.unit, callee),
                self.solver.written(self.unit, arguments),
            );
            if let Some(function) = self
                .solver
                .as_function(callee)
                .filter(|it| (it.unit, it.signature) == (self.unit, signature))
            {
                let passed = self.solver.argument_for(function, &arguments, index.into());
                let member = self.solver.member(passed, name, Space::VALUE);
                found.extend(
                    Targets::of(self.solver, member, false)
                        .symbols
                        .iter()
                        .map(|it| it.0),
                );
            }
        }
        found
    }

    fn methods_named(&mut self, name: &'t str) -> Rc<[Def]> {
        if let Some(known) = self.guesses.methods.get(name) {
            return known.clone();
        }
        let mut found = Vec::new();
        for def in self.methods_in_reach(Key::member(self.solver.family, name), name) {
            let facts = self.solver.facts(def.unit);
            let is_near = def.unit == self.unit
                || !facts[def.id]
                    .flags
                    .contains(DefinitionFlags::LOCAL | DefinitionFlags::TEST_SUPPORT);
            if facts.is_callable_member(&facts[def.id]) && is_near {
                found.push(def);
            }
        }
        self.guesses
            .methods
            .entry(name)
            .or_insert(found.into())
            .clone()
    }

    /// The methods of a name in those publishers of a key that this file can reach.
    pub(super) fn methods_in_reach(&mut self, key: Key, name: &'t str) -> Vec<Def> {
        let (from, mut files) = (self.file, self.solver.publishers(key));
        self.solver.consult(|rules, project| {
            files.retain(|&it| rules.may_reach(project, from, project.path(it), name))
        });
        let mut found = Vec::new();
        for file in files {
            if let Some(unit) = self.solver.unit(file) {
                found.extend(
                    self.solver
                        .methods_in(unit, name)
                        .iter()
                        .map(|&id| Def { unit, id }),
                );
            }
        }
        found
    }

    /// What a candidate's own declaration tells. `None` rules it out.
    fn score(
        &self,
        def: Def,
        receiver: &str,
        arguments: &Arguments<'t>,
        usage: &Usage<'t>,
    ) -> Option<i32> {
        let facts = self.solver.facts(def.unit);
        let definition = &facts[def.id];
        let mut score = 0;
        let function = Function {
            unit: def.unit,
            signature: definition.signature?,
            definition: None,
            env: List::EMPTY,
            unbound: false,
        };
        if !self.solver.takes(function, arguments) {
            if self.solver.dialect.checks_arity {
                return None;
            }
            score += WRONG_ARITY;
        }
        let path = facts.name_path(def.id);
        let holder = path.len().checked_sub(2).map_or("", |at| path[at]);
        let spelling = letters(holder);
        let singular = receiver.strip_suffix('s').unwrap_or(receiver);
        let alike = |long: &str, short: &str| short.len() > 2 && long.ends_with(short);
        if !spelling.is_empty() && (spelling == receiver || spelling == singular) {
            score += SAME_NAME;
        } else if alike(&spelling, singular) || alike(singular, &spelling) {
            score += LIKE_NAME;
        }
        if def.unit == self.unit {
            return Some(score + SAME_FILE);
        }
        score += i32::from(usage.names.contains(holder)) * TYPE_NAMED_IN_FILE;
        score += i32::from(folder_of(&facts.path) == folder_of(&self.facts.path)) * SAME_FOLDER;
        Some(
            score
                + i32::from(definition.flags.contains(DefinitionFlags::TEST_SUPPORT))
                    * FOREIGN_TEST,
        )
    }

    fn implements_outside_trait(&mut self, method: Def) -> bool {
        let facts = self.solver.facts(method.unit);
        let Owner::Extension(id) = facts[facts[method.id].scope].owner else {
            return false;
        };
        self.solver.definition(method);
        facts[id].interface.is_some_and(|term| {
            let interface = self.solver.value(method.unit, term);
            !self.solver.is_own_type(interface)
        })
    }

    /// An instance of the type that has a method.
    fn holder(&mut self, method: Def) -> Ty {
        let facts = self.solver.facts(method.unit);
        let scope = self.solver.definition(method).scope;
        match facts[scope].owner {
            Owner::Definition(id) => self.solver.types.instance(Def { id, ..method }, &[]),
            Owner::Extension(id) => self.solver.value(method.unit, facts[id].target),
            Owner::None => self
                .solver
                .types
                .make(Shape::Record(method.unit, scope, List::EMPTY)),
        }
    }

    fn companion_score(&mut self, method: Def, name: &str, companions: &[&'t str]) -> i32 {
        let mut score = 0;
        for &companion in companions.iter().filter(|&&it| it != name) {
            let holder = self.holder(method);
            let found = self
                .solver
                .member(holder, companion, Space::VALUE | Space::FIELD);
            if self.solver.is_place(found) {
                score += COMPANION;
            } else if found == Ty::ABSENT || self.solver.is_conjecture(found) {
                score += MISSING_COMPANION;
            }
        }
        // A subclass may supply what a base lacks, so several misses say little more than one.
        score.max(2 * MISSING_COMPANION)
    }

    /// Drops the candidates that override another, which takes the best of their scores. Sorts the rest.
    fn fold_overrides(&mut self, ranked: &mut Vec<(Def, i32)>) {
        if ranked.len() > 1 {
            let holders: Vec<Ty> = ranked.iter().map(|it| self.holder(it.0)).collect();
            let mut folded = vec![false; ranked.len()];
            for index in 0..ranked.len() {
                let bases = self.declaring_bases(ranked[index].0, holders[index]);
                let is_base = |other: usize| {
                    !self.solver.same_head(holders[other], holders[index])
                        && bases
                            .iter()
                            .any(|&it| self.solver.same_head(it, holders[other]))
                };
                for base in (0..ranked.len())
                    .filter(|&other| is_base(other))
                    .collect::<Vec<_>>()
                {
                    ranked[base].1 = ranked[base].1.max(ranked[index].1);
                    folded[index] = true;
                }
            }
            let mut folded = folded.into_iter();
            ranked.retain(|_| folded.next() == Some(false));
        }
        ranked.sort_by_key(|it| -it.1);
    }

    fn declaring_bases(&mut self, method: Def, holder: Ty) -> Vec<Ty> {
        let facts = self.solver.facts(method.unit);
        let mut bases = self.solver.ancestry(holder).to_vec();
        if let Owner::Extension(id) = facts[facts[method.id].scope].owner {
            bases.extend(
                facts[id]
                    .interface
                    .map(|term| self.solver.value(method.unit, term)),
            );
        }
        bases
    }
}
