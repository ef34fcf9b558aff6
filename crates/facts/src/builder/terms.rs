//! Making terms, and the references that name them.

use smallvec::SmallVec;

use super::Builder;
use crate::{Context, Reference, ReferenceId, ReferenceKind, Run, Space, StrId, Term, TermId};

/// A long list of alternatives, as in a table of data, says no more about a type than its start does.
const MOST_ALTERNATIVES: usize = 24;

impl Builder {
    /// Any term, with no reference. The methods below also record the reference that goes with one.
    pub fn term(&mut self, term: Term) -> TermId {
        self.facts.terms.push(term);
        self.named_by.push(None);
        TermId::new(self.facts.terms.len() - 1)
    }

    pub fn run(&mut self, terms: &[TermId]) -> Run {
        Run::append(&mut self.facts.term_pool, terms)
    }

    /// A name written at the offset `at`. It counts as a read until it is called or marked.
    pub fn name(&mut self, name: &str, space: Space, at: u32) -> TermId {
        let name = self.intern(name);
        let term = self.use_of(name, space);
        self.refer(term, name, ReferenceKind::Read, at)
    }

    /// A use of a name that is implied rather than written.
    pub fn silent_name(&mut self, name: &str, space: Space) -> TermId {
        let name = self.intern(name);
        self.use_of(name, space)
    }

    fn use_of(&mut self, name: StrId, space: Space) -> TermId {
        let term = self.term(Term::Free {
            name,
            scope: self.scope(),
            space,
        });
        self.flow.add_use(term);
        term
    }

    /// A member whose name is written at `at`. It counts as a read until it is called or marked.
    pub fn member(&mut self, of: TermId, name: &str, space: Space, at: u32) -> TermId {
        let name = self.intern(name);
        let term = self.term(Term::Member { of, name, space });
        self.refer(term, name, ReferenceKind::Read, at)
    }

    /// A use of a member that is implied rather than written.
    pub fn silent_member(&mut self, of: TermId, name: &str, space: Space) -> TermId {
        let name = self.intern(name);
        self.term(Term::Member { of, name, space })
    }

    /// A module, with no reference: add one with [`refer`](Self::refer) where an import is written.
    pub fn module(&mut self, specifier: &str) -> TermId {
        let specifier = self.intern(specifier);
        self.term(Term::Module(specifier))
    }

    /// Records that `term` is named at the offset `at`, and returns it.
    pub fn refer(&mut self, term: TermId, name: StrId, kind: ReferenceKind, at: u32) -> TermId {
        let (line, within) = (self.lines.line_of(at), self.definition());
        if term > TermId::NOTHING {
            self.named_by[term.index()] = Some(ReferenceId::new(self.facts.references.len()));
        }
        self.facts.references.push(Reference {
            kind,
            name,
            term,
            line,
            within,
        });
        term
    }

    /// Changes the kind of the reference that names `term`, or the path of a type.
    pub fn mark(&mut self, term: TermId, kind: ReferenceKind) {
        if let Some(reference) = self.reference_to(term) {
            self[reference].kind = kind;
        }
    }

    fn reference_to(&self, term: TermId) -> Option<ReferenceId> {
        self.named_by[term.index()].or_else(|| match self[term] {
            Term::Type { path: inner, .. } | Term::Specialise { of: inner, .. } => {
                self.reference_to(inner)
            }
            _ => None,
        })
    }

    /// A call site. It stands at the callee's name or, if that has none, at the offset `at`.
    pub fn call(&mut self, callee: TermId, arguments: &[TermId], at: u32) -> TermId {
        let call = self.silent_call(callee, arguments);
        match self
            .reference_to(callee)
            .filter(|&it| self[it].kind != ReferenceKind::Call)
        {
            Some(reference) => {
                self[reference].kind = ReferenceKind::Call;
                self[reference].term = call;
            }
            None => {
                self.refer(call, StrId::EMPTY, ReferenceKind::Call, at);
                self.named_by[call.index()] = None;
            }
        }
        call
    }

    /// A call that is implied rather than written, and so is no call site.
    pub fn silent_call(&mut self, callee: TermId, arguments: &[TermId]) -> TermId {
        let run = self.run(arguments);
        let call = self.term(Term::Call {
            callee,
            arguments: run,
        });
        for (index, &argument) in (0..u16::MAX).zip(arguments) {
            let value = match self[argument] {
                Term::Keyword { value, .. } => value,
                _ => argument,
            };
            self.set_context(value, Context::Argument { call, index });
        }
        call
    }

    /// `of.name(arguments)`, implied by an operator or a statement.
    pub fn protocol(&mut self, of: TermId, name: &str, arguments: &[TermId]) -> TermId {
        if of == TermId::UNKNOWN {
            return of;
        }
        let method = self.silent_member(of, name, Space::VALUE);
        self.silent_call(method, arguments)
    }

    /// Says that a value of the type `expected` is wanted where `value` stands, which gives types to a
    /// lambda's parameters. Arguments and declared variables need no such call.
    pub fn expect(&mut self, value: TermId, expected: TermId) {
        self.set_context(value, Context::Expected(expected));
    }

    fn set_context(&mut self, value: TermId, context: Context) {
        if let Term::Function(signature) = self[value] {
            self[signature].context.get_or_insert(context);
        }
    }

    /// A value of the type that `path` names; the path's reference becomes a use of a type.
    pub fn type_named(&mut self, path: TermId, arguments: &[TermId]) -> TermId {
        if path == TermId::UNKNOWN {
            return path;
        }
        self.mark(path, ReferenceKind::Type);
        let arguments = self.run(arguments);
        self.term(Term::Type { path, arguments })
    }

    pub fn builtin(&mut self, name: &str, arguments: &[TermId]) -> TermId {
        let (name, arguments) = (self.intern(name), self.run(arguments));
        self.term(Term::Builtin { name, arguments })
    }

    pub fn keyword(&mut self, name: &str, value: TermId) -> TermId {
        let name = self.intern(name);
        self.term(Term::Keyword { name, value })
    }

    pub fn tuple(&mut self, parts: &[TermId]) -> TermId {
        let parts = self.run(parts);
        self.term(Term::Tuple(parts))
    }

    /// Any one of these. The union of none is [`Term::Nothing`].
    pub fn union(&mut self, terms: &[TermId]) -> TermId {
        let mut kept: SmallVec<[TermId; 8]> = SmallVec::new();
        for &term in terms.iter().filter(|&&term| term != TermId::NOTHING) {
            if kept.len() == MOST_ALTERNATIVES {
                kept.push(TermId::UNKNOWN);
                break;
            }
            if !kept
                .iter()
                .any(|&other| same_kind_of_value(self[other], self[term]))
            {
                kept.push(term);
            }
        }
        match kept[..] {
            [] => TermId::NOTHING,
            [only] => only,
            _ => {
                let run = self.run(&kept);
                self.term(Term::Union(run))
            }
        }
    }

    /// All of these at once.
    pub fn intersection(&mut self, parts: &[TermId]) -> TermId {
        if let &[only] = parts {
            return only;
        }
        let parts = self.run(parts);
        self.term(Term::Intersection(parts))
    }

    /// The same value, marked as resting on convention.
    pub fn likely(&mut self, term: TermId) -> TermId {
        match term {
            TermId::UNKNOWN | TermId::NOTHING => term,
            _ => self.term(Term::Likely(term)),
        }
    }

    /// The first of these of which something is known.
    pub fn first(&mut self, terms: &[TermId]) -> TermId {
        let run = self.run(terms);
        self.term(Term::First(run))
    }
}

fn same_kind_of_value(left: Term, right: Term) -> bool {
    match (left, right) {
        (Term::Text(_), Term::Text(_)) | (Term::Integer(_), Term::Integer(_)) => true,
        // Two uses of a name may see different bindings.
        (Term::Free { .. }, _) => false,
        _ => left == right,
    }
}
