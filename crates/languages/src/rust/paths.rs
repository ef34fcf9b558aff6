//! Paths: `a::B::<T>::c`, `Self::new`, `<T as Trait>::f`.

use callweave_facts::{ReferenceKind, ScopeId, Space, Term, TermId};
use ra_ap_syntax::ast::{self, HasGenericArgs, PathSegmentKind};
use smallvec::SmallVec;

use super::modules::Specifier;
use super::{Extractor, plain};

/// What the segments so far come to.
#[derive(Clone, Copy)]
pub(super) enum Prefix {
    None,
    /// After a leading `::`.
    Global,
    /// The module that is this many levels above the current one.
    Above(usize),
    Term(TermId),
}

pub(super) fn last_name(path: &ast::Path) -> String {
    let name = path.segment().and_then(|it| it.name_ref());
    name.map(|it| plain(it.text()).to_owned())
        .unwrap_or_default()
}

impl Extractor<'_> {
    /// What a path names in `space`, with any arguments of its last segment left out.
    pub(super) fn path(&mut self, path: &ast::Path, space: Space) -> TermId {
        let mut segments = path.segments().peekable();
        let mut prefix = Prefix::None;
        while let Some(segment) = segments.next() {
            let is_last = segments.peek().is_none();
            prefix = self.segment(prefix, &segment, if is_last { space } else { Space::TYPE });
            if let Prefix::Term(term) = prefix
                && !is_last
            {
                self.out.mark(term, ReferenceKind::Type);
                prefix = Prefix::Term(self.specialised(term, segment.generic_arg_list()));
            }
        }
        self.settled(prefix)
    }

    pub(super) fn value_path(&mut self, path: Option<ast::Path>) -> TermId {
        let Some(path) = path else {
            return TermId::UNKNOWN;
        };
        if path
            .as_single_segment()
            .is_some_and(|it| it.self_token().is_some())
        {
            return self.out.silent_name("self", Space::VALUE);
        }
        let named = self.path(&path, Space::VALUE);
        self.specialised(named, path.segment().and_then(|it| it.generic_arg_list()))
    }

    pub(super) fn specialised(&mut self, of: TermId, list: Option<ast::GenericArgList>) -> TermId {
        let arguments: SmallVec<[TermId; 4]> = self.type_arguments(list);
        if arguments.is_empty() {
            return of;
        }
        let arguments = self.out.run(&arguments);
        self.out.term(Term::Specialise { of, arguments })
    }

    pub(super) fn settled(&mut self, prefix: Prefix) -> TermId {
        match prefix {
            Prefix::None | Prefix::Global => TermId::UNKNOWN,
            Prefix::Term(term) => term,
            Prefix::Above(levels) => match self.modules.len().checked_sub(levels) {
                Some(0) => self.out.term(Term::Record(ScopeId::ROOT)),
                Some(depth) => self.out.term(Term::Record(self.modules[depth - 1].1)),
                None => self.module(&Specifier::Above(levels - self.modules.len())),
            },
        }
    }

    pub(super) fn module(&mut self, specifier: &Specifier<'_>) -> TermId {
        self.out.module(&specifier.to_string())
    }

    pub(super) fn segment(
        &mut self,
        prefix: Prefix,
        segment: &ast::PathSegment,
        space: Space,
    ) -> Prefix {
        let is_global = segment.coloncolon_token().is_some();
        let term = match (segment.kind(), prefix) {
            (Some(PathSegmentKind::Name(name)), _) => {
                let prefix = if is_global { Prefix::Global } else { prefix };
                self.named(prefix, plain(name.text()), space, self.start(&name))
            }
            (Some(PathSegmentKind::SelfKw), Prefix::None) => return Prefix::Above(0),
            (Some(PathSegmentKind::SelfKw), _) => return prefix,
            (Some(PathSegmentKind::SuperKw), Prefix::Above(levels)) => {
                return Prefix::Above(levels + 1);
            }
            (Some(PathSegmentKind::SuperKw), _) => return Prefix::Above(1),
            (Some(PathSegmentKind::CrateKw), _) => self.module(&Specifier::Root),
            (Some(PathSegmentKind::SelfTypeKw), _) => self.out.term(Term::ClassOf(self.own_type)),
            (
                Some(PathSegmentKind::Type {
                    type_ref,
                    trait_ref,
                }),
                _,
            ) => {
                let instance = self.type_of(type_ref);
                let by = trait_ref.map(|it| self.type_of(Some(it.into())));
                self.out
                    .term(by.map_or(Term::ClassOf(instance), |by| Term::Qualified {
                        of: instance,
                        by,
                    }))
            }
            (None, _) => TermId::UNKNOWN,
        };
        Prefix::Term(term)
    }

    fn named(&mut self, prefix: Prefix, name: &str, space: Space, at: u32) -> TermId {
        let choices = match prefix {
            Prefix::None => return self.out.name(name, space, at),
            // In the first edition, a global path starts at the crate's root.
            Prefix::Global => {
                let root = self.module(&Specifier::Root);
                [
                    self.module(&Specifier::Crate(name)),
                    self.out.silent_member(root, name, space),
                ]
            }
            Prefix::Above(_) | Prefix::Term(_) => {
                let of = self.settled(prefix);
                return self.out.member(of, name, space, at);
            }
        };
        let (term, name) = (self.out.first(&choices), self.out.intern(name));
        self.out.refer(term, name, ReferenceKind::Read, at)
    }
}
