//! Expressions. Only the type of a value matters, so a run of operators is read flat.

use callweave_facts::{ReferenceKind, Space, Span, Term, TermId};
use smallvec::SmallVec;

use super::lexer::Kind;
use super::parser::Parser;
use crate::lowering::Lowering;

pub(super) type Terms = SmallVec<[TermId; 6]>;

impl Parser<'_> {
    /// Up to a comma.
    pub fn expression(&mut self) -> TermId {
        self.deeper(Self::operators)
    }

    fn operators(&mut self) -> TermId {
        let (mut value, mut is_test) = (self.unary(), false);
        loop {
            let operator = self.peek();
            let is_shift = operator == ">" && self.text_at(self.at + 1).starts_with('>');
            let assigns = match operator {
                "?" => return self.conditional(),
                ">" if is_shift => self.text_at(self.at + 1) == ">=",
                "&&" | "||" | "and" | "or" | "==" | "!=" | "<" | "<=" | ">" | ">=" => {
                    is_test = true;
                    false
                }
                "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | "<=>" => false,
                "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" => true,
                _ if is_test => return self.truth(),
                _ => return value,
            };
            self.at += 1 + usize::from(is_shift);
            if matches!(operator, "&&" | "||") {
                self.out.decision();
            }
            if assigns {
                self.out.mark(value, ReferenceKind::Write);
                if self.peek() == "{" {
                    self.braces(value)
                } else {
                    self.expression()
                };
                return value;
            }
            let operand = self.unary();
            if matches!(self.out[value], Term::Integer(_) | Term::Text(_))
                && !is_shift
                && operator != "<<"
                && !matches!(self.out[operand], Term::Integer(_))
            {
                value = operand;
            }
        }
    }

    fn truth(&mut self) -> TermId {
        if self.is_cpp {
            self.out.builtin("__bool", &[])
        } else {
            TermId::UNKNOWN
        }
    }

    fn conditional(&mut self) -> TermId {
        self.at += 1;
        self.out.decision();
        let then = self.expression();
        self.eat(":");
        let otherwise = self.expression();
        if self.is_cpp {
            self.out.first(&[then, otherwise])
        } else {
            then
        }
    }

    /// All that is left, cut at its commas. A macro's may be types or statements.
    pub fn arguments(&mut self) -> Terms {
        let mut all = Terms::new();
        while !self.is_done() {
            let mut value = self.argument();
            while !self.is_done() && !self.eat(",") {
                let before = self.at;
                self.statement();
                (self.at, value) = (
                    if self.at == before {
                        self.after(before)
                    } else {
                        self.at
                    },
                    TermId::UNKNOWN,
                );
            }
            all.push(value);
        }
        all
    }

    pub fn argument(&mut self) -> TermId {
        let is_cast = self.kind() == Kind::Primitive && self.text_at(self.at + 1) == "(";
        if !is_cast
            && self.peek() != "typename"
            && matches!(self.kind(), Kind::Primitive | Kind::Specifier | Kind::Tag)
        {
            return self.deeper(Self::type_name);
        }
        let value = self.expression();
        if self.eat("...") {
            self.out.term(Term::Spread(value))
        } else {
            value
        }
    }

    /// `{ … }` for a value of a type. A designator names one of its fields.
    pub fn braces(&mut self, declared: TermId) -> TermId {
        self.deeper(|this| {
            this.enter(|this| this.repeat(|this| this.element(declared)));
            declared
        })
    }

    fn element(&mut self, mut declared: TermId) {
        // Tables of constants can be very long, and say nothing.
        if matches!(
            self.kind(),
            Kind::Number | Kind::Text | Kind::Character | Kind::Mark
        ) && matches!(
            (self.peek(), self.text_at(self.at + 1)),
            (",", _) | (_, ",")
        ) && self.peek() != "{"
        {
            return;
        }
        loop {
            let name = self.token(self.at + 1);
            if self.peek() == "." && name.kind == Kind::Name {
                declared = self
                    .out
                    .member(declared, name.text, Space::VALUE, name.start);
                self.out.mark(declared, ReferenceKind::Write);
                self.at += 2;
            } else if self.peek() == "["
                && matches!(self.text_at(self.after(self.at)), "=" | "." | "[")
            {
                self.enter(Self::arguments);
            } else {
                break;
            }
        }
        self.eat("=");
        if self.peek() == "{" {
            self.braces(declared)
        } else {
            self.expression()
        };
    }

    /// What an operator's method gives, or for a plain pointer the value itself.
    fn through(&mut self, of: TermId, method: &str) -> TermId {
        if !self.is_cpp
            || matches!(self.out[of], Term::This(_) | Term::Unknown)
            || self.is_plain_pointer(of)
        {
            return of;
        }
        let result = self.out.protocol(of, method, &[]);
        self.out.first(&[result, of])
    }

    fn unary(&mut self) -> TermId {
        let operator = self.peek();
        match operator {
            "*" | "&" | "&&" | "-" | "+" | "!" | "~" | "++" | "--" | "#" => {}
            "sizeof" | "alignof" | "_Alignof" | "typeid" | "not" | "throw" | "delete"
            | "co_await" | "co_yield" | "noexcept"
                if self.kind() == Kind::Keyword => {}
            "(" if self.is_cast() => return self.deeper(Self::cast),
            _ => {
                let operand = self.operand();
                return self.suffixes(operand);
            }
        }
        self.at += 1;
        self.at += 2 * usize::from(operator == "delete" && self.peek() == "[");
        let operand = self.deeper(Self::unary);
        match operator {
            "*" if self.is_cpp && self.is_plain_pointer(operand) => self.out.first(&[operand]),
            "*" => self.through(operand, "operator*"),
            "!" | "not" => self.truth(),
            "sizeof" | "alignof" if self.is_cpp => self.out.builtin("__size", &[]),
            "++" | "--" => {
                self.out.mark(operand, ReferenceKind::Write);
                operand
            }
            "&" | "-" | "+" | "~" => operand,
            _ => TermId::UNKNOWN,
        }
    }

    fn is_cast(&self) -> bool {
        let (first, after) = (self.at + 1, self.after(self.at));
        let Some(path) = self.path_at(first, false) else {
            let is_functional = self.text_at(first + 1) == "("
                && self.kind_at(first) == Kind::Primitive
                && !self.is_nested_declarator(first + 1);
            return !is_functional
                && (matches!(
                    self.kind_at(first),
                    Kind::Primitive | Kind::Specifier | Kind::Tag
                ) || self.text_at(first).contains("typeof"));
        };
        let starts_operand = matches!(
            self.kind_at(after),
            Kind::Name | Kind::Number | Kind::Text | Kind::Character
        ) || matches!(
            self.text_at(after),
            "(" | "{" | "~" | "!" | "sizeof" | "NULL" | "this" | "new"
        ) || (matches!(self.text_at(after), "*" | "&" | "-")
            && self.text_at(path.last).ends_with("_t"));
        let is_pointer = matches!(self.text_at(after - 2), "*" | "&");
        if path.end + 1 == after {
            starts_operand
        } else {
            is_pointer
                || matches!(self.kind_at(path.end), Kind::Primitive | Kind::Tag)
                || self.is_nested_declarator(path.end) && self.text_at(path.end + 2) == ")"
        }
    }

    fn cast(&mut self) -> TermId {
        let to = self.enter(Self::type_name);
        if self.peek() == "{" {
            self.braces(to)
        } else {
            self.unary()
        };
        to
    }

    pub fn this(&mut self) -> TermId {
        self.place
            .class
            .map_or(TermId::UNKNOWN, |it| self.out.term(Term::This(it.1)))
    }

    fn operand(&mut self) -> TermId {
        let token = self.token(self.at);
        if token.kind == Kind::Name && self.at >= self.bodies && token.text.contains("##") {
            self.at += 1;
            return TermId::UNKNOWN;
        } else if self.path_at(self.at, true).is_some() {
            return self.named(None);
        }
        let term = match (token.text, token.kind) {
            ("(", _) => {
                return self.enter(|this| {
                    if this.peek() == "{" {
                        this.statement()
                    } else {
                        this.arguments().last().copied().unwrap_or(TermId::UNKNOWN)
                    }
                });
            }
            ("{", _) if self.holds_statements() => return self.statement(),
            ("{", _) => return self.braces(TermId::UNKNOWN),
            ("[", _) if self.is_cpp => return self.deeper(Self::lambda),
            ("new", Kind::Keyword) => return self.deeper(Self::creation),
            (_, Kind::Text) => return self.strings(),
            (_, Kind::Primitive) if self.is_cpp => return self.functional_cast(),
            (word, Kind::Keyword) if word.ends_with("_cast") => return self.functional_cast(),
            ("typename", Kind::Specifier) => {
                self.at += 1;
                return self.named(None);
            }
            ("this", Kind::Keyword) => self.this(),
            ("nullptr" | "NULL", _) => TermId::NOTHING,
            ("true" | "false", _) => self.truth(),
            (_, Kind::Number | Kind::Character) if !self.is_cpp => TermId::UNKNOWN,
            (_, Kind::Character) => self.out.builtin("__char", &[]),
            (digits, Kind::Number) if digits.contains('.') => self.out.builtin(
                if digits.ends_with('f') {
                    "__float"
                } else {
                    "__double"
                },
                &[],
            ),
            (_, Kind::Number) => self.out.term(Term::Integer(0)),
            _ => return TermId::UNKNOWN,
        };
        self.at += 1;
        term
    }

    /// Whether a brace opens a block, as it may in a macro's argument.
    fn holds_statements(&self) -> bool {
        matches!(self.text_at(self.after(self.at).saturating_sub(2)), ";")
            || matches!(
                self.text_at(self.at + 1),
                "if" | "for" | "while" | "switch" | "do"
            )
    }

    /// Neighbouring literals are one, and so are the macros between them.
    fn strings(&mut self) -> TermId {
        let first = self.token(self.at);
        while self.kind() == Kind::Text
            || (self.kind() == Kind::Name
                && self.text_at(self.at + 1) != "("
                && !self.token(self.at).starts_line)
        {
            self.at += 1;
        }
        self.out
            .term(Term::Text(Span::new(first.start, first.end())))
    }

    /// `int(x)` or `static_cast<T>(x)`.
    fn functional_cast(&mut self) -> TermId {
        let to = if self.kind() == Kind::Primitive {
            self.among(self.at..self.at + 1, Self::plain_type)
        } else {
            let (open, end) = (
                self.at + 1,
                self.angles_end(self.at + 1).unwrap_or(self.at + 1),
            );
            self.at = end - 1;
            self.among(open + 1..end - 1, |this| this.deeper(Self::type_name))
        };
        self.at += 1;
        if matches!(self.peek(), "(" | "{") {
            self.enter(Self::arguments);
        }
        to
    }

    fn creation(&mut self) -> TermId {
        self.at += 1;
        if self.peek() == "(" {
            self.enter(Self::arguments);
        }
        while matches!(self.kind(), Kind::Specifier | Kind::Tag) {
            self.at += 1;
        }
        let Some(path) = self.path_at(self.at, false) else {
            return self.plain_type();
        };
        let (named, types) = self.path(path, Space::TYPE, None);
        self.at = path.end;
        let instance = self.out.type_named(named, &types);
        if !matches!(self.peek(), "[" | "*") {
            let arguments = if matches!(self.peek(), "(" | "{") {
                self.enter(Self::arguments)
            } else {
                Terms::new()
            };
            let callee = self.out.specialised(named, &types);
            self.out
                .call(callee, &arguments, self.token(path.last).start);
        }
        instance
    }

    /// A name, or a member of `of`. In C++, one that is called may be a class.
    fn named(&mut self, of: Option<TermId>) -> TermId {
        let Some(path) = self.path_at(self.at, true) else {
            return TermId::UNKNOWN;
        };
        let is_called = self.is_cpp && of.is_none() && matches!(self.text_at(path.end), "(" | "{");
        let (term, types) = self.path(
            path,
            if is_called {
                Space::VALUE | Space::TYPE
            } else {
                Space::VALUE
            },
            of,
        );
        self.at = path.end;
        let term = self.out.specialised(term, &types);
        if is_called && self.peek() == "{" && !self.holds_statements() {
            self.call(term)
        } else {
            term
        }
    }

    fn call(&mut self, callee: TermId) -> TermId {
        let (at, arguments) = (self.token(self.at).start, self.enter(Self::arguments));
        self.out.call(callee, &arguments, at)
    }

    fn suffixes(&mut self, mut value: TermId) -> TermId {
        loop {
            value = match self.peek() {
                "(" => self.call(value),
                "[" => {
                    let key = self.enter(Self::expression);
                    if !self.is_cpp {
                        continue;
                    } else if self.is_plain_pointer(value) {
                        // What it points at is no longer that local.
                        value = self.out.first(&[value]);
                        continue;
                    }
                    let element = self.out.term(Term::Index { of: value, key });
                    self.out.first(&[element, value])
                }
                access @ ("." | "->") => {
                    self.at += 1;
                    self.eat("template");
                    let of = if access == "->" {
                        self.through(value, "operator->")
                    } else {
                        value
                    };
                    self.named(Some(of))
                }
                "++" | "--" => {
                    self.at += 1;
                    self.out.mark(value, ReferenceKind::Write);
                    value
                }
                _ => return value,
            };
        }
    }
}
