//! Namespaces, templates, aliases and variables.

use callweave_facts::{
    Bind, BindingFlags, DefinitionFlags, DefinitionKind, ReferenceKind, Run, ScopeKind, Space,
    Term, TermId, Timing, Visibility,
};

use super::declarators::{Declarator, Head};
use super::lexer::Kind;
use super::names::Path;
use super::parser::{Parser, is_macro_like};

/// What stands before a declaration's head.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub token: usize,
    pub type_parameters: Run,
}

impl Parser<'_> {
    pub fn declarations(&mut self) {
        self.repeat(|this| {
            if this.out.definition().is_none() {
                this.directives_before(this.token(this.at).start);
            }
            this.declaration();
        });
    }

    pub fn declaration(&mut self) {
        self.declaration_from(Start {
            token: self.at,
            type_parameters: Run::EMPTY,
        });
    }

    fn declaration_from(&mut self, start: Start) {
        self.deeper(|this| {
            this.any_declaration(start);
            TermId::NOTHING
        });
    }

    fn any_declaration(&mut self, start: Start) {
        let next = self.token(self.at + 1);
        match (self.peek(), self.kind()) {
            ("extern", _) if next.kind == Kind::Text => self.at += 2,
            ("inline", _) if next.text == "namespace" => self.namespace(),
            ("namespace", Kind::Keyword) => self.namespace(),
            ("using", Kind::Keyword) => self.using(start),
            ("template", Kind::Keyword) => self.template(start),
            ("{", _) if self.is_in_class() => self.skip(),
            ("{", _) => self.enter(Self::declarations),
            ("public" | "protected" | "private", Kind::Keyword) => {
                self.place.access = match self.peek() {
                    "public" => Visibility::Public,
                    "protected" => Visibility::Internal,
                    _ => Visibility::Private,
                };
                self.at += 1;
            }
            ("signals" | "slots" | "Q_SIGNALS" | "Q_SLOTS", _) if next.text == ":" => self.at += 2,
            ("static_assert" | "_Static_assert" | "concept", Kind::Keyword) => {
                self.skip_statement()
            }
            ("friend", Kind::Specifier) if next.kind == Kind::Tag => self.skip_statement(),
            _ => self.declarators(start),
        }
    }

    fn namespace(&mut self) {
        let is_inline = self.eat("inline");
        self.at += 1;
        while self.eat_attribute() {}
        let path = self.path_at(self.at, false);
        self.at = path.map_or(self.at, |it| it.end);
        if let Some(alias) = path.filter(|_| self.eat("="))
            && let Some(target) = self.path_at(self.at, false)
        {
            let (value, _) = self.path(target, Space::TYPE, None);
            self.at = target.end;
            return self.alias(alias.last, Space::TYPE, value);
        }
        self.skip_decorations();
        if self.peek() != "{" {
            return;
        }
        let tokens = path
            .filter(|_| !is_inline)
            .map_or(0..0, |it| it.start..it.end);
        let names: Vec<&str> = tokens
            .filter(|&it| self.kind_at(it) == Kind::Name)
            .map(|it| self.text_at(it))
            .collect();
        let (outer, length) = (self.place, self.namespace.len());
        for name in &names {
            self.namespace
                .extend([if self.namespace.is_empty() { "" } else { "." }, name]);
            self.place.scope = self.out.open_namespace(&self.namespace);
        }
        self.place.is_in_unnamed_namespace |= path.is_none();
        self.enter(Self::declarations);
        names.iter().for_each(|_| self.out.close_scope());
        self.namespace.truncate(length);
        self.place = outer;
    }

    fn alias(&mut self, name: usize, space: Space, value: TermId) {
        let mut bind = Bind {
            space,
            ..Bind::alias(value)
        };
        bind.flags.set(BindingFlags::SHARED, self.is_header);
        self.bind(&self.spelling(name), name, false, bind);
    }

    fn using(&mut self, start: Start) {
        self.at += 1;
        let is_glob = self.eat("namespace") || self.eat("enum");
        self.eat("typename");
        let Some(path) = self.path_at(self.at, false) else {
            return;
        };
        self.at = path.end;
        self.skip_decorations();
        if self.eat("=") {
            let value = self.type_name();
            self.type_alias(start, path.last, value);
        } else if is_glob {
            let (of, _) = self.path(path, Space::TYPE, None);
            self.out.glob(self.place.scope, of, false);
        } else if path.is_qualified()
            && self
                .qualifier(path)
                .is_none_or(|it| self.text_at(it.last) != self.text_at(path.last))
        {
            let (value, _) = self.path(path, Space::ANY, None);
            self.out.mark(value, ReferenceKind::Import);
            self.alias(path.last, Space::ANY, value);
        }
        self.skip_statement();
    }

    fn type_alias(&mut self, start: Start, name: usize, value: TermId) {
        let id = self.define(
            self.text_at(name),
            DefinitionKind::TypeAlias,
            start.token,
            name,
        );
        (self.out[id].value, self.out[id].type_parameters) = (Some(value), start.type_parameters);
        self.bind(self.text_at(name), name, false, Bind::item(id, Space::TYPE));
    }

    fn template(&mut self, start: Start) {
        self.at += 1;
        if self.peek() != "<" {
            return self.skip_statement();
        }
        self.out.open_scope(ScopeKind::Block);
        let type_parameters = self.template_parameters();
        // A constraint is names and brackets, joined by `&&` and `||`.
        while self.eat("requires") || self.eat("&&") || self.eat("||") {
            self.at = self
                .path_at(self.at, false)
                .map_or(self.after(self.at), |it| it.end);
        }
        self.pending_parameters = type_parameters;
        self.declaration_from(Start {
            type_parameters,
            ..start
        });
        self.pending_parameters = Run::EMPTY;
        self.out.close_scope();
    }

    pub fn template_parameters(&mut self) -> Run {
        let (mut all, mut depth, mut has_default) = (Vec::new(), 0, false);
        while !matches!(self.peek(), "" | ";" | "{") {
            let token = self.token(self.at);
            depth += i32::from(token.text == "<") - i32::from(token.text == ">");
            self.skip();
            match token.text {
                _ if depth == 0 => break,
                _ if depth > 1 => {}
                "=" | "," => has_default = token.text == "=",
                _ if token.kind == Kind::Name
                    && !has_default
                    && matches!(self.peek(), "," | ">" | "=") =>
                {
                    let id = self.out.define(
                        token.text,
                        DefinitionKind::TypeParameter,
                        callweave_facts::Span::new(token.start, token.end()),
                        token.start,
                    );
                    self.out
                        .bind(token.text, Bind::item(id, Space::TYPE | Space::VALUE));
                    let path = self.out.silent_name(token.text, Space::TYPE);
                    all.push(self.out.type_named(path, &[]));
                }
                _ => {}
            }
        }
        self.out.run(&all)
    }

    fn declarators(&mut self, start: Start) {
        let mut head = self.head();
        loop {
            let declarator = self.declarator();
            match declarator.name {
                Some(name) if self.is_function(&head, declarator) => {
                    if self.function(start, &mut head, declarator, name) {
                        return;
                    }
                }
                Some(name) if !head.has_type() && declarator.parameters.is_some() => {
                    self.among(name.start..self.at, Self::expression);
                    self.initialiser(TermId::UNKNOWN);
                }
                Some(name) if head.is_typedef => self.typedef(start, &mut head, declarator, name),
                Some(name) => self.variable(start, &mut head, declarator, name),
                None => _ = self.initialiser(TermId::UNKNOWN),
            }
            if !self.eat(",") {
                self.eat(";");
                return;
            }
        }
    }

    fn is_function(&self, head: &Head, declarator: Declarator) -> bool {
        let Some((open, name)) = declarator
            .parameters
            .zip(declarator.name)
            .filter(|_| !declarator.is_indirect && !head.is_typedef)
        else {
            return false;
        };
        let (first, word) = (self.token(open + 1), self.text_at(name.last));
        if !head.has_type() {
            let is_member = name.is_qualified()
                || matches!(word, "~" | "operator")
                || self
                    .place
                    .class
                    .is_some_and(|it| it.0 == word && self.is_in_class());
            return is_member || self.peek() == "{";
        }
        let holds_arguments = match self.path_at(open + 1, false) {
            _ if self.is_in_block() => {
                !matches!(first.kind, Kind::Primitive | Kind::Tag | Kind::Specifier)
                    && first.text != ")"
            }
            Some(path) => {
                matches!(self.text_at(path.end), "(" | "." | "->")
                    && !self.is_nested_declarator(path.end)
                    && !is_macro_like(first.text)
                    && self.peek() == ";"
                    && !self.is_in_class()
            }
            None => {
                matches!(first.kind, Kind::Number | Kind::Text | Kind::Character)
                    || matches!(
                        first.text,
                        "&" | "-" | "new" | "true" | "false" | "nullptr" | "NULL"
                    )
            }
        };
        !holds_arguments || !self.is_cpp
    }

    fn typedef(&mut self, start: Start, head: &mut Head, declarator: Declarator, name: Path) {
        let value = self.whole_type(head, declarator).unwrap_or(TermId::UNKNOWN);
        self.skip_decorations();
        // In `typedef struct node node`, the struct serves for both.
        let is_own_name = matches!(self.out[value], Term::Type { path, .. }
            if matches!(self.out[path], Term::Free { name: tag, .. } if self.out[tag] == *self.text_at(name.last)));
        if !is_own_name {
            self.type_alias(start, name.last, value);
        }
    }

    fn variable(&mut self, start: Start, head: &mut Head, declarator: Declarator, name: Path) {
        let (word, arguments) = (
            self.text_at(name.last),
            declarator.parameters.filter(|_| !declarator.is_indirect),
        );
        self.skip_decorations();
        let is_symbol = !self.is_in_block() && !name.is_qualified() && head.has_type();
        let kind = match () {
            () if self.is_in_class() && !(head.is_static && head.is_constant) => {
                DefinitionKind::Field
            }
            () if head.is_constant && declarator.pointers == 0 => DefinitionKind::Constant,
            () => DefinitionKind::Variable,
        };
        let id = is_symbol.then(|| self.define(word, kind, start.token, name.last));
        id.into_iter().for_each(|it| self.out.enter_definition(it));
        let declared = self.whole_type(
            head,
            Declarator {
                parameters: declarator.parameters.filter(|_| arguments.is_none()),
                ..declarator
            },
        );
        if let Some((open, declared)) = arguments.zip(declared) {
            let arguments = self.inside(open, Self::arguments);
            self.construct(declared, &arguments, open);
        }
        let is_bit_field = self.is_in_class() && self.eat(":");
        let value = if is_bit_field {
            Some(self.expression())
        } else {
            self.initialiser(declared.unwrap_or(TermId::UNKNOWN))
        };
        let Some(id) = id else {
            if self.is_in_block() {
                // In the head of a loop over a range.
                let element = self
                    .eat(":")
                    .then(|| self.expression())
                    .map(|it| self.out.term(Term::Element(it)));
                self.local(word, declarator.is_pointer(), declared, element.or(value));
            }
            return;
        };
        self.out.leave_definition();
        self.conclude(id);
        self.out[id]
            .flags
            .set(DefinitionFlags::OVERLOAD, head.is_extern && value.is_none());
        let bind = Bind {
            definition: Some(id),
            ..Bind::variable(
                Timing::Hoisted,
                declared,
                value.filter(|_| declared.is_none()),
            )
        };
        self.bind(word, name.last, !head.is_static, bind);
    }

    /// `= value` or `{ values }`, if either follows.
    fn initialiser(&mut self, declared: TermId) -> Option<TermId> {
        let has_value = self.eat("=");
        match self.peek() {
            "{" if has_value || self.is_cpp => Some(self.braces(declared)),
            _ => has_value.then(|| self.expression()),
        }
    }

    /// The call of a constructor that declaring a variable with arguments makes.
    fn construct(&mut self, declared: TermId, arguments: &[TermId], open: usize) {
        let Term::Type { path, .. } = self.out[declared] else {
            return;
        };
        let (Term::Free { name, .. } | Term::Member { name, .. }) = self.out[path] else {
            return;
        };
        let (class, at) = (
            self.out.term(Term::ClassOf(declared)),
            self.token(open).start,
        );
        self.out.refer(class, name, ReferenceKind::Read, at);
        self.out.call(class, arguments, at);
    }
}
