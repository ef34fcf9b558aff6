//! The parser's place among the tokens, and what it knows of the code around that.

use std::iter::Peekable;
use std::vec;

use callweave_facts::{
    Bind, BindingFlags, Builder, DefinitionId, DefinitionKind, FileFacts, Language, Run, ScopeId,
    ScopeKind, Space, Span, Term, TermId, Visibility,
};

use rustc_hash::FxHashSet;

use super::conditions::is_for_other_platform;
use super::is_header;
use super::lexer::{Directive, Kind, Lexed, Token};
use crate::comments;
use crate::lowering::Lowering;
use crate::nesting::{DEPTH_FAULT, MOST_DEPTH};

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Place<'t> {
    /// Where its name is bound. The current scope may lie within that, and hold a template's parameters.
    pub scope: ScopeId,
    /// The innermost class, and the scope of its members.
    pub class: Option<(&'t str, ScopeId)>,
    pub access: Visibility,
    pub is_in_unnamed_namespace: bool,
}

pub(super) struct Parser<'t> {
    pub out: Builder,
    pub text: &'t str,
    /// The code, and then the bodies of macros from `bodies` on.
    tokens: Vec<Token<'t>>,
    pub bodies: usize,
    pub directives: Peekable<vec::IntoIter<Directive<'t>>>,
    pub at: usize,
    /// The end of the brackets around `at`.
    pub end: usize,
    depth: u32,
    pub is_cpp: bool,
    pub is_header: bool,
    pub place: Place<'t>,
    /// The namespace around the code, with dots.
    pub namespace: String,
    /// What each function around the code returns.
    pub returned: Vec<Vec<TermId>>,
    /// Those of a template, until the class that it declares takes them.
    pub pending_parameters: Run,
    /// The locals in scope, latest last, each with whether it is a plain pointer.
    locals: Vec<(&'t str, bool)>,
    /// The functions that have been declared `static`.
    pub statics: FxHashSet<&'t str>,
}

/// Whether a name is spelled as macros are, or as the compilers' own words.
pub(super) fn is_macro_like(name: &str) -> bool {
    name.starts_with("__") || (name.len() > 2 && !name.bytes().any(|it| it.is_ascii_lowercase()))
}

impl<'t> Parser<'t> {
    pub fn new(path: &str, text: &'t str, lexed: Lexed<'t>, is_cpp: bool) -> Self {
        let mut out = Builder::new(path, if is_cpp { Language::Cpp } else { Language::C }, text);
        lexed
            .fault
            .into_iter()
            .for_each(|(at, words)| out.fault(at, words));
        out.share(ScopeId::ROOT, "");
        let facts = out.facts_mut();
        (facts.binds_late, facts.dormant) = (true, is_for_other_platform(path));
        let mut tokens = lexed.code;
        let bodies = tokens.len();
        tokens.extend(lexed.bodies);
        Self {
            out,
            text,
            tokens,
            bodies,
            directives: lexed.directives.into_iter().peekable(),
            at: 0,
            end: bodies,
            depth: 0,
            is_cpp,
            is_header: is_header(path),
            place: Place {
                scope: ScopeId::ROOT,
                class: None,
                access: Visibility::Public,
                is_in_unnamed_namespace: false,
            },
            namespace: String::new(),
            returned: Vec::new(),
            pending_parameters: Run::EMPTY,
            locals: Vec::new(),
            statics: FxHashSet::default(),
        }
    }

    pub fn file(mut self) -> FileFacts {
        self.declarations();
        self.directives_before(u32::MAX);
        self.out.finish()
    }

    /// [`Token::END`] past the brackets around the parser.
    pub fn token(&self, at: usize) -> Token<'t> {
        if at < self.end {
            self.tokens[at]
        } else {
            Token::END
        }
    }

    pub fn text_at(&self, at: usize) -> &'t str {
        self.token(at).text
    }

    pub fn kind_at(&self, at: usize) -> Kind {
        self.token(at).kind
    }

    pub fn peek(&self) -> &'t str {
        self.text_at(self.at)
    }

    pub fn kind(&self) -> Kind {
        self.kind_at(self.at)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.end
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek() == text;
        self.at += usize::from(is_there);
        is_there
    }

    /// The place after a token, or after its mate if it opens a bracket.
    pub fn after(&self, at: usize) -> usize {
        (at + self.token(at).reach as usize + 1).min(self.end)
    }

    pub fn skip(&mut self) {
        self.at = self.after(self.at);
    }

    /// Steps past the next `;`.
    pub fn skip_statement(&mut self) {
        while !self.is_done() && !self.eat(";") {
            self.skip();
        }
    }

    /// The offset at which the token before `at` ends.
    pub fn end_before(&self, at: usize) -> u32 {
        self.tokens[..at.min(self.tokens.len())]
            .last()
            .map_or(0, |it| it.end())
    }

    /// Runs `read` on some tokens, and comes back.
    pub fn among<T>(
        &mut self,
        tokens: std::ops::Range<usize>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.at, self.end);
        (self.at, self.end) = (tokens.start, tokens.end);
        let result = read(self);
        (self.at, self.end) = outer;
        result
    }

    /// Runs `read` on what the bracket at `open` holds, and comes back.
    pub fn inside<T>(&mut self, open: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        self.among(
            open + 1..(open + self.token(open).reach as usize).min(self.end),
            read,
        )
    }

    /// Runs `read` on what the next bracket holds, and goes on after it.
    pub fn enter<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let open = self.at;
        self.skip();
        self.inside(open, read)
    }

    /// Runs `read` until no token is left. A token that it does not take is stepped over.
    pub fn repeat(&mut self, mut read: impl FnMut(&mut Self)) {
        while !self.is_done() {
            let before = self.at;
            read(self);
            if self.at == before {
                self.skip();
            }
        }
    }

    /// Every recursion passes through this. What lies too deep is stepped over.
    pub fn deeper(&mut self, read: impl FnOnce(&mut Self) -> TermId) -> TermId {
        if self.depth >= MOST_DEPTH {
            self.out.fault(self.end_before(self.at), DEPTH_FAULT);
            self.at = self.end;
            return TermId::UNKNOWN;
        }
        self.depth += 1;
        let term = read(self);
        self.depth -= 1;
        term
    }

    /// Runs `read` in a scope that has just been opened, and closes that.
    pub fn in_opened<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, locals) = (self.place, self.locals.len());
        self.place.scope = self.out.scope();
        let result = read(self);
        self.place = outer;
        self.locals.truncate(locals);
        self.out.close_scope();
        result
    }

    pub fn in_scope<T>(&mut self, kind: ScopeKind, read: impl FnOnce(&mut Self) -> T) -> T {
        self.out.open_scope(kind);
        self.in_opened(read)
    }

    pub fn local(
        &mut self,
        name: &'t str,
        is_pointer: bool,
        declared: Option<TermId>,
        value: Option<TermId>,
    ) {
        self.locals.push((name, is_pointer));
        self.out.local(name, Space::VALUE, declared, value);
    }

    /// Whether a term names a local that is declared with a `*`, so that no class's operator applies to it.
    pub fn is_plain_pointer(&self, term: TermId) -> bool {
        const MOST_EXAMINED: usize = 64;
        let Term::Free { name, .. } = self.out[term] else {
            return false;
        };
        let mut latest = self.locals.iter().rev().take(MOST_EXAMINED);
        latest
            .find(|it| *it.0 == self.out[name])
            .is_some_and(|it| it.1)
    }

    pub fn is_in_block(&self) -> bool {
        !self.out[self.place.scope].kind.is_outward()
    }

    pub fn is_in_class(&self) -> bool {
        self.out[self.place.scope].kind == ScopeKind::Members
    }

    /// A definition that starts at the token `first` and is named at `name_at`. Its header ends where the parser is.
    pub fn define(
        &mut self,
        name: &str,
        kind: DefinitionKind,
        first: usize,
        name_at: usize,
    ) -> DefinitionId {
        let start = self.tokens[first].start;
        let span = Span::new(start, self.end_before(self.at).max(start));
        let id = self
            .out
            .define(name, kind, span, self.tokens[name_at].start);
        (self.out[id].scope, self.out[id].visibility) = (self.place.scope, self.place.access);
        comments::document(
            &mut self.out,
            id,
            self.text,
            comments::above(self.text, start),
        );
        id
    }

    /// Ends a definition where the parser is.
    pub fn conclude(&mut self, id: DefinitionId) {
        self.out[id].span.end = self.end_before(self.at).max(self.out[id].span.end);
    }

    /// Binds a name that is written at the token `at`. What has no linkage is kept from other files, unless a header holds it.
    pub fn bind(&mut self, name: &str, at: usize, has_linkage: bool, mut bind: Bind) {
        let is_private = !self.is_header
            && !self.is_in_class()
            && (!has_linkage || self.place.is_in_unnamed_namespace);
        bind.flags.set(BindingFlags::UNLISTED, is_private);
        bind.flags
            .set(BindingFlags::DORMANT, self.tokens[at].is_dormant);
        if let Some(id) = bind.definition.filter(|_| is_private) {
            self.out[id].visibility = Visibility::Private;
        }
        self.out.bind_in(self.place.scope, name, bind);
    }
}
