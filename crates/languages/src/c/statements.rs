//! Statements. A macro may stand where a loop's head does, so a missing semicolon is no error.

use callweave_facts::{ScopeKind, Space, Term, TermId};

use super::lexer::Kind;
use super::parser::{Parser, is_macro_like};

impl Parser<'_> {
    /// Gives the value of the last.
    pub fn statements(&mut self) -> TermId {
        let mut last = TermId::UNKNOWN;
        self.repeat(|this| last = this.statement());
        last
    }

    pub fn statement(&mut self) -> TermId {
        self.deeper(Self::any_statement)
    }

    fn any_statement(&mut self) -> TermId {
        match (self.peek(), self.kind()) {
            ("{", _) => {
                return self.in_scope(ScopeKind::Block, |this| this.enter(Self::statements));
            }
            ("if" | "while" | "for" | "switch" | "catch", Kind::Keyword) => self.controlled(),
            ("return" | "co_return", Kind::Keyword) => {
                self.at += 1;
                let value = self.argument();
                self.returned
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.push(value));
            }
            ("case", _) => {
                self.at += 1;
                self.out.decision();
                self.expression();
            }
            ("goto", _) => self.at += 2,
            ("asm" | "__asm__" | "__asm", _) => self.skip_statement(),
            ("else" | "do" | "try" | "break" | "continue" | "default", Kind::Keyword)
            | (";" | ":" | ",", _) => self.at += 1,
            (_, Kind::Name) if self.text_at(self.at + 1) == ":" => self.at += 2,
            _ if self.eat_attribute() => {}
            _ if self.is_cpp && self.eat_binding() => {}
            _ if self.is_declaration() => self.declaration(),
            _ => {
                let value = self.expression();
                self.eat(";");
                return value;
            }
        }
        TermId::UNKNOWN
    }

    /// A keyword, its brackets and the statement that they control. An `else` follows as a statement of its own.
    fn controlled(&mut self) {
        if self.peek() != "switch" {
            self.out.decision();
        }
        let holds_statements = matches!(self.peek(), "for" | "catch");
        self.at += 1;
        self.at += usize::from(self.peek() == "constexpr");
        self.in_scope(ScopeKind::Block, |this| {
            if this.peek() == "(" {
                this.enter(|this| {
                    this.repeat(|this| {
                        let is_first = this.text_at(this.at - 1) != ";" || !holds_statements;
                        let declares = is_first
                            && this.is_declaration()
                            && (holds_statements
                                || (this.at..this.end)
                                    .take(12)
                                    .any(|it| this.text_at(it) == "="));
                        if this.is_cpp && this.eat_binding() {
                        } else if declares {
                            this.declaration();
                        } else {
                            this.expression();
                        }
                    })
                });
            }
            this.statement();
        });
    }

    /// `auto [a, b] = value`, or the same in a loop over a range.
    fn eat_binding(&mut self) -> bool {
        let open = (self.at..self.at + 4)
            .find(|&it| !matches!(self.text_at(it), "auto" | "const" | "&" | "&&"));
        let Some(open) = open.filter(|&it| it > self.at && self.text_at(it) == "[") else {
            return false;
        };
        let names = open + 1..self.after(open);
        self.at = names.end;
        let is_loop = self.eat(":") || !self.eat("=");
        let value = self.expression();
        let of = if is_loop {
            self.out.term(Term::Element(value))
        } else {
            value
        };
        for (index, at) in (0..u16::MAX).zip(names.step_by(2)) {
            let field = self.out.silent_member(
                of,
                if index == 0 { "first" } else { "second" },
                Space::VALUE,
            );
            let part = self.out.term(Term::Part { of, index });
            let value = if is_loop && index < 2 {
                self.out.first(&[field, part])
            } else {
                part
            };
            self.local(self.text_at(at), false, None, Some(value));
        }
        true
    }

    fn is_declaration(&self) -> bool {
        let Some(path) = self
            .path_at(self.at, false)
            .filter(|it| self.kind_at(it.last) == Kind::Name)
        else {
            let is_word = matches!(self.kind(), Kind::Primitive | Kind::Specifier | Kind::Tag);
            return is_word
                || (self.kind() == Kind::Keyword
                    && (matches!(self.peek(), "using" | "namespace" | "decltype")
                        || self.peek().contains("typeof")));
        };
        let is_macro = self.text_at(path.end) == "("
            && is_macro_like(self.peek())
            && !self.token(self.after(path.end)).starts_line;
        let after = if is_macro {
            self.after(path.end)
        } else {
            path.end
        };
        let name = (after..self.end).find(|&it| {
            !matches!(self.text_at(it), "*" | "&" | "&&") && self.kind_at(it) != Kind::Specifier
        });
        let Some(name) = name else {
            return self.is_cpp && after < self.end;
        };
        match (self.kind_at(name), self.text_at(name + 1)) {
            (Kind::Primitive | Kind::Tag, _) => !is_macro,
            // A bare macro on the line above a statement declares nothing.
            (Kind::Name, next) if name == after => {
                !(is_macro_like(self.peek())
                    && (is_macro || self.token(name).starts_line)
                    && !matches!(next, ";" | "=" | ","))
            }
            (Kind::Name, ";" | "=" | "," | "[" | ":") => true,
            (Kind::Name, "") => self.is_cpp,
            (Kind::Name, next) => {
                self.text_at(name - 1) == "*"
                    && (self.kind_at(name + 1) == Kind::Name
                        || (self.is_cpp && matches!(next, "(" | "{")))
            }
            _ => {
                self.is_nested_declarator(name)
                    && self.text_at(name + 1) == "*"
                    && self.after(name) == name + 4
            }
        }
    }
}
