//! Functions, their prototypes, lambdas, and the tests that macros define.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ReferenceKind, ScopeKind,
    SignatureId, Space, Term, TermId,
};

use super::declarations::Start;
use super::declarators::{Declarator, Head};
use super::lexer::Kind;
use super::names::Path;
use super::parser::{Parser, is_macro_like};
use super::{CONSTRUCTOR, is_test_path};
use crate::lowering::Lowering;
use crate::role::role_of;

/// Those that take a suite and a name: GoogleTest's, and its imitators'.
const SUITE_TESTS: &[&str] = &[
    "TEST",
    "TEST_F",
    "TEST_P",
    "TYPED_TEST",
    "TYPED_TEST_P",
    "BOOST_FIXTURE_TEST_CASE",
    "TEST_CASE_METHOD",
    "TEST_CASE_FIXTURE",
];
/// Those that take a title or a name: Catch2's, doctest's, Boost's and Check's.
const TITLED_TESTS: &[&str] = &[
    "TEST_CASE",
    "SCENARIO",
    "TEMPLATE_TEST_CASE",
    "BOOST_AUTO_TEST_CASE",
    "START_TEST",
];

/// What follows a function's parameters.
#[derive(Default)]
struct Tail {
    result: Option<usize>,
    overrides: bool,
    /// The word after `=`.
    stands_for: Option<usize>,
}

impl<'t> Parser<'t> {
    /// Runs `define` within the class or the namespace that qualifies a name.
    pub fn qualified(&mut self, name: Path, define: impl FnOnce(&mut Self)) {
        match self.qualifier(name) {
            Some(owner) => self.extending(owner, define),
            None => define(self),
        }
    }

    /// Only the headers could tell whether `owner` is a class or a namespace, so it may serve as either.
    fn extending(&mut self, owner: Path, define: impl FnOnce(&mut Self)) {
        let (name, (path, arguments)) = (
            self.text_at(owner.last),
            self.path(owner, Space::TYPE, None),
        );
        let target = self.out.type_named(path, &arguments);
        let extension = self.out.open_extension(target, name, None);
        let members = self.out[extension].members;
        let may_be_namespace = name.starts_with(char::is_lowercase) && arguments.is_empty();
        if may_be_namespace {
            let written = (owner.start..owner.end)
                .filter(|&it| self.kind_at(it) == Kind::Name)
                .map(|it| self.text_at(it));
            let names: Vec<&str> = self
                .namespace
                .split('.')
                .filter(|it| !it.is_empty())
                .chain(written)
                .collect();
            self.out.share(members, &names.join("."));
        }
        self.in_opened(|this| {
            this.place.class = Some((name, members));
            let inner = this.out.open_scope(ScopeKind::Block);
            if may_be_namespace {
                this.out.glob(inner, path, true);
            } else {
                this.out.imply_this(members);
            }
            define(this);
            this.out.close_scope();
        });
    }

    /// From the end of its declarator. Says whether it had a body.
    pub fn function(
        &mut self,
        start: Start,
        head: &mut Head,
        declarator: Declarator,
        name: Path,
    ) -> bool {
        let open = declarator.parameters.unwrap_or(name.end);
        let word = self.text_at(name.last);
        if self.peek() == "{"
            && (SUITE_TESTS.contains(&word)
                || TITLED_TESTS.contains(&word)
                || (!head.has_type()
                    && is_macro_like(word)
                    && !name.is_qualified()
                    && self.place.class.is_none_or(|it| it.0 != word)))
        {
            self.defined_by_macro(start, name.last, open);
            return true;
        }
        self.pending_parameters = callweave_facts::Run::EMPTY;
        let tail = self.tail(open);
        let has_body = matches!(self.peek(), "{" | ":" | "try");
        let is_deleted = tail
            .stands_for
            .is_some_and(|it| self.text_at(it) == "delete");
        if is_deleted
            || (!has_body
                && (head.is_friend
                    || self.is_in_block()
                    || name.is_qualified() && tail.stands_for.is_none()))
        {
            return false;
        }
        let (returns, outer) = (self.type_of(head, declarator), self.place);
        if head.is_friend {
            let mut around =
                std::iter::successors(Some(self.place.scope), |&it| self.out[it].parent);
            self.place.scope = around
                .find(|&it| self.out.facts().namespace(it).is_some())
                .unwrap_or(outer.scope);
        }
        self.qualified(name, |this| {
            let id = this.declare_function(start, head, name, &tail, has_body);
            this.out.enter_definition(id);
            let signature = this.out.signature();
            (this.out[id].signature, this.out[signature].type_parameters) =
                (Some(signature), start.type_parameters);
            this.in_scope(ScopeKind::Function, |this| {
                this.signature_and_body(signature, Some(open), returns, &tail)
            });
            this.out.leave_definition();
            this.conclude(id);
        });
        self.place = outer;
        has_body
    }

    fn declare_function(
        &mut self,
        start: Start,
        head: &Head,
        name: Path,
        tail: &Tail,
        has_body: bool,
    ) -> DefinitionId {
        let (word, is_member) = (self.spelling(name.last), self.is_in_class());
        let is_constructor = is_member && self.place.class.is_some_and(|it| it.0 == word);
        let kind = match (is_constructor, is_member) {
            (true, _) => DefinitionKind::Constructor,
            (_, true) => DefinitionKind::Method,
            _ => DefinitionKind::Function,
        };
        let id = self.define(&word, kind, start.token, name.last);
        let path = &self.out.facts().path;
        let is_test = has_body
            && !is_member
            && word.starts_with("test_")
            && (is_test_path(path) || role_of(path, "") == callweave_facts::FileRole::Test);
        // A method is virtual without saying so if a base's is.
        let is_final = !head.is_virtual
            && !tail.overrides
            && (head.is_static
                || self.out[id]
                    .parent
                    .is_some_and(|it| self.out[it].bases.is_empty()));
        let is_pure = tail.stands_for.is_some_and(|it| self.text_at(it) == "0");
        let flags = &mut self.out[id].flags;
        flags.set(
            DefinitionFlags::OVERLOAD,
            !has_body && tail.stands_for.is_none(),
        );
        flags.set(DefinitionFlags::ABSTRACT, is_pure);
        flags.set(DefinitionFlags::FINAL, is_member && is_final);
        flags.set(DefinitionFlags::TEST, is_test);
        // A definition has the linkage of its first declaration.
        if head.is_static && !is_member {
            self.statics.insert(self.text_at(name.last));
        }
        let has_linkage = !self.statics.contains(&*word);
        self.bind(
            if is_constructor { CONSTRUCTOR } else { &word },
            name.last,
            has_linkage,
            Bind::item(id, Space::VALUE),
        );
        id
    }

    fn tail(&mut self, open: usize) -> Tail {
        let mut tail = Tail::default();
        loop {
            self.skip_decorations();
            match self.peek() {
                "override" | "final" => tail.overrides = true,
                "const" | "volatile" | "&" | "&&" | "mutable" | "constexpr" | "noexcept"
                | "throw" | "(" => {}
                "->" | "requires" => {
                    tail.result = tail.result.or((self.peek() == "->").then_some(self.at + 1));
                    while !matches!(
                        self.text_at(self.after(self.at)),
                        "" | "{" | ";" | "=" | "override" | "final" | ":"
                    ) {
                        self.skip();
                    }
                }
                "=" => {
                    self.at += 1;
                    tail.stands_for = Some(self.at);
                }
                _ => break,
            }
            self.skip();
        }
        self.skip_old_parameters(open);
        tail
    }

    /// Those of `int f(a, b) int a, b; { … }`.
    fn skip_old_parameters(&mut self, open: usize) {
        const MOST_TOKENS: usize = 120;
        let is_bare =
            self.kind_at(open + 1) == Kind::Name && matches!(self.text_at(open + 2), "," | ")");
        if is_bare && !self.is_cpp && !matches!(self.kind(), Kind::Mark | Kind::End) {
            let body = (self.at..self.at + MOST_TOKENS)
                .find(|&it| matches!(self.text_at(it), "{" | "=" | ""));
            self.at = body
                .filter(|&it| self.text_at(it) == "{" && self.text_at(it - 1) == ";")
                .unwrap_or(self.at);
        }
    }

    fn signature_and_body(
        &mut self,
        signature: SignatureId,
        parameters: Option<usize>,
        returns: Option<TermId>,
        tail: &Tail,
    ) {
        let has_body = matches!(self.peek(), "{" | ":" | "try");
        parameters
            .into_iter()
            .for_each(|open| self.inside(open, |this| this.parameters(signature, has_body)));
        let declared = tail
            .result
            .map(|at| self.among(at..self.at, Self::type_name))
            .or(returns);
        self.returned.push(Vec::new());
        if has_body {
            self.eat("try");
            self.member_initialisers();
            self.statement();
            while self.peek() == "catch" {
                self.statement();
            }
        }
        let returned = self.returned.pop().unwrap_or_default();
        self.out[signature].returns = Some(declared.unwrap_or_else(|| self.out.union(&returned)));
    }

    /// With `binds`, each becomes a local.
    pub fn parameters(&mut self, signature: SignatureId, binds: bool) {
        if self.peek() == "void" && self.at + 1 == self.end {
            return;
        }
        self.repeat(|this| {
            let (mut head, mut declarator) = (Head::default(), Declarator::default());
            let mut declared = None;
            this.deeper(|this| {
                head = this.head();
                declarator = this.declarator();
                declared = this.whole_type(&mut head, declarator);
                TermId::NOTHING
            });
            this.skip_decorations();
            let is_optional = this.eat("=") && {
                this.argument();
                true
            };
            let name = declarator.name.map_or("", |it| this.text_at(it.last));
            let kind = if declarator.is_pack {
                ParameterKind::Rest
            } else {
                ParameterKind::Positional
            };
            let value = this
                .out
                .parameter(signature, name, kind, is_optional, declared);
            if binds && !name.is_empty() {
                this.local(name, declarator.is_pointer(), None, Some(value));
            }
            while !this.is_done() && !this.eat(",") {
                this.skip();
            }
        });
    }

    fn member_initialisers(&mut self) {
        while self.eat(":") || self.eat(",") || self.eat("...") {
            let Some(path) = self.path_at(self.at, false) else {
                continue;
            };
            let word = self.text_at(path.last);
            let is_base = path.end > path.start + 1
                || word.starts_with(char::is_uppercase)
                || self.place.class.is_some_and(|it| it.0 == word);
            let this = self.this();
            let (named, types) = if is_base {
                self.path(path, Space::TYPE | Space::VALUE, None)
            } else {
                self.path(path, Space::VALUE, Some(this))
            };
            self.at = path.end;
            let arguments = self.enter(Self::arguments);
            if is_base {
                let callee = self.out.specialised(named, &types);
                self.out
                    .call(callee, &arguments, self.token(path.last).start);
            } else {
                self.out.mark(named, ReferenceKind::Write);
            }
        }
    }

    /// From its captures on.
    pub fn lambda(&mut self) -> TermId {
        let signature = self.out.signature();
        self.in_scope(ScopeKind::Function, |this| {
            this.enter(|this| {
                this.repeat(|this| {
                    let name = this.token(this.at);
                    if name.kind == Kind::Name && this.text_at(this.at + 1) == "=" {
                        this.at += 2;
                        let value = this.expression();
                        this.local(name.text, false, None, Some(value));
                    }
                })
            });
            if this.peek() == "<" {
                this.template_parameters();
            }
            let (open, has_parameters) = (this.at, this.peek() == "(");
            let tail = this.tail(open);
            this.signature_and_body(signature, has_parameters.then_some(open), None, &tail);
        });
        self.out.term(Term::Function(signature))
    }

    /// `MACRO(arguments) { … }`. It is named by its arguments, and no call can reach it by that name.
    fn defined_by_macro(&mut self, start: Start, name: usize, open: usize) {
        let (word, second) = (self.text_at(name), open + 3);
        let title = |at: usize| self.text_at(at).trim_matches('"');
        let define = |this: &mut Self, title: &str, is_test: bool| {
            let id = this.define(title, DefinitionKind::Function, start.token, name);
            this.out[id].flags.set(DefinitionFlags::TEST, is_test);
            this.out.enter_definition(id);
            this.in_scope(ScopeKind::Function, Self::statement);
            this.out.leave_definition();
            this.conclude(id);
        };
        if SUITE_TESTS.contains(&word) && self.text_at(open + 2) == "," {
            let (suite, test) = if word.starts_with("BOOST") {
                (second, open + 1)
            } else {
                (open + 1, second)
            };
            let title = title(test);
            self.extending(
                Path {
                    start: suite,
                    last: suite,
                    end: suite + 1,
                },
                |this| define(this, title, true),
            );
        } else if TITLED_TESTS.contains(&word) || SUITE_TESTS.contains(&word) {
            define(self, title(open + 1), true);
        } else {
            let first = if self.kind_at(open + 1) == Kind::Mark {
                ""
            } else {
                title(open + 1)
            };
            define(self, &format!("{word}({first})"), false);
        }
    }
}
