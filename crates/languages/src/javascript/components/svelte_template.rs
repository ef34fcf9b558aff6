//! Svelte's templates: blocks, snippets, elements and directives.

use callweave_facts::{
    Bind, DefinitionId, DefinitionKind, ReferenceKind, ScopeId, ScopeKind, Space, Span, Term,
    TermId, Visibility,
};
use oxc_ast::ast::Statement;

use super::super::Extractor;
use super::super::functions::Header;
use super::brackets::{find_outer, outer_words};
use super::fragments::{after, part};
use super::markup::{Attribute, Piece, Tag};

/// An element or a block whose end is still to come.
enum Open {
    Plain,
    Scoped,
    /// With the value that its `then` arm gets.
    Await(TermId),
    Snippet(DefinitionId),
}

impl<'a> Extractor<'a> {
    pub(super) fn svelte_template(&mut self, template: &[Piece], instance: ScopeId) {
        let mut open: Vec<Open> = Vec::new();
        for piece in template {
            match *piece {
                Piece::Element(ref tag) => open.push(self.svelte_element(tag)),
                Piece::Block(code) => {
                    let home = if open.is_empty() {
                        instance
                    } else {
                        self.out.scope()
                    };
                    open.push(self.svelte_block(code, home));
                }
                Piece::Arm(code) => self.svelte_arm(code, open.last()),
                Piece::Code(code) => self.svelte_code(code),
                Piece::End(end) => match open.pop() {
                    None | Some(Open::Plain) => {}
                    Some(Open::Scoped | Open::Await(_)) => self.out.close_scope(),
                    Some(Open::Snippet(id)) => {
                        self.out[id].span.end = end;
                        self.out.close_scope();
                        self.out.leave_definition();
                    }
                },
            }
        }
    }

    /// The first word of some code, and the rest.
    fn keyword(&self, code: Span) -> (&'a str, Span) {
        let written = code.of(self.text);
        let rest = written.trim_start();
        let length = rest.find(|it: char| !it.is_alphanumeric() && !"@_$".contains(it));
        let word = &rest[..length.unwrap_or(rest.len())];
        (word, after(code, written.len() - rest.len() + word.len()))
    }

    fn svelte_code(&mut self, code: Span) {
        match self.keyword(code) {
            ("@const", rest) => {
                self.fragment_statements(Span::new(rest.start - "const".len() as u32, rest.end))
            }
            ("const" | "let", _) => self.fragment_statements(code),
            (word, rest) if word.starts_with('@') => _ = self.fragment(rest),
            ("", rest) if rest.of(self.text).starts_with("...") => {
                _ = self.fragment(after(rest, "...".len()))
            }
            _ => _ = self.fragment(code),
        }
    }

    /// `home` is where a snippet's name is bound.
    fn svelte_block(&mut self, code: Span, home: ScopeId) -> Open {
        match self.keyword(code) {
            ("each", rest) => self.svelte_each(rest),
            ("await", rest) => return self.svelte_await(rest),
            ("snippet", rest) => {
                if let Some(id) = self.snippet(code, rest, home) {
                    return Open::Snippet(id);
                }
                self.reject(rest);
                self.out.open_scope(ScopeKind::Block);
            }
            (_, test) => {
                self.fragment(test);
                self.out.decision();
                self.out.open_scope(ScopeKind::Block);
            }
        }
        Open::Scoped
    }

    fn svelte_arm(&mut self, code: Span, block: Option<&Open>) {
        if matches!(block, Some(Open::Snippet(_))) {
            return self.reject(code);
        }
        self.out.close_scope();
        self.out.open_scope(ScopeKind::Block);
        match (self.keyword(code), block) {
            (("else", rest), _) => _ = self.fragment(self.keyword(rest).1),
            (("then", rest), Some(&Open::Await(value))) => self.fragment_patterns(rest, value),
            ((_, rest), _) => self.fragment_patterns(rest, TermId::UNKNOWN),
        }
    }

    /// `all as item, index (key)`, of which any part after the first may be missing.
    fn svelte_each(&mut self, code: Span) {
        let written = code.of(self.text);
        let word = outer_words(written, "as")
            .pop()
            .map(|at| (at, at + "as".len()));
        let comma = || find_outer(written, |_, it| it == b',').map(|at| (at, at + 1));
        let (end, start) = word
            .or_else(comma)
            .unwrap_or((written.len(), written.len()));
        let all = self.fragment(part(code, 0, end));
        let element = self.out.term(Term::Element(all));
        self.out.decision();
        self.out.open_scope(ScopeKind::Block);
        let key = find_outer(&written[start..], |_, it| it == b'(')
            .map_or(written.len(), |it| start + it);
        self.fragment_patterns(
            part(code, start, key),
            word.map_or(TermId::UNKNOWN, |_| element),
        );
        self.fragment(after(code, key));
    }

    fn svelte_await(&mut self, code: Span) -> Open {
        let written = code.of(self.text);
        let words = ["then", "catch"]
            .into_iter()
            .flat_map(|it| outer_words(written, it));
        let end = words.min().unwrap_or(written.len());
        let promise = self.fragment(part(code, 0, end));
        let block = Open::Await(self.awaited(promise));
        self.out.open_scope(ScopeKind::Block);
        if end < written.len() {
            self.svelte_arm(after(code, end), Some(&block));
        }
        block
    }

    /// Defines a snippet, and leaves it and its scope open.
    fn snippet(&mut self, whole: Span, header: Span, home: ScopeId) -> Option<DefinitionId> {
        let [Statement::FunctionDeclaration(function)] =
            self.parse_fragment(["function", "{}"], header)?
        else {
            return None;
        };
        let name = function.id.as_ref()?;
        let id = self
            .out
            .define(&name.name, DefinitionKind::Function, whole, name.span.start);
        self.out[id].visibility = Visibility::Private;
        self.out
            .bind_in(home, &name.name, Bind::item(id, Space::VALUE));
        self.out.enter_definition(id);
        self.out.open_scope(ScopeKind::Function);
        let signature = self.signature(Header::new(
            &function.type_parameters,
            &function.params,
            None,
        ));
        self.bind_parameters(signature, &function.params);
        self.out[id].signature = Some(signature);
        Some(id)
    }

    fn svelte_element(&mut self, tag: &Tag) -> Open {
        let (text, name) = (self.text, tag.name.of(self.text));
        let is_component = name.starts_with(char::is_uppercase) || name.contains('.');
        if is_component {
            self.call_path(tag.name);
        } else if name == "svelte:self" {
            let itself = self.itself();
            self.call_named(itself, tag.name);
        }
        let is_let = |it: &&Attribute| it.name.of(text).starts_with("let:");
        let lets: Vec<&Attribute> = tag.attributes.iter().filter(is_let).collect();
        // What fills a named slot may use that slot's variables in its own attributes.
        let is_slot = tag.attribute(text, "slot").is_some();
        let others = |this: &mut Self| {
            let all = tag.attributes.iter().filter(|it| !is_let(it));
            all.for_each(|it| this.svelte_attribute(name, it));
        };
        if !is_slot {
            others(self);
        }
        let is_scoped = is_component || name.starts_with("svelte:") || !lets.is_empty();
        if is_scoped {
            self.out.open_scope(ScopeKind::Block);
        }
        for it in lets {
            let pattern = it
                .code
                .first()
                .copied()
                .unwrap_or(after(it.name, "let:".len()));
            self.fragment_patterns(pattern, TermId::UNKNOWN);
        }
        if is_slot {
            others(self);
        }
        if is_scoped { Open::Scoped } else { Open::Plain }
    }

    fn svelte_attribute(&mut self, element: &str, attribute: &Attribute) {
        let written = attribute.name.of(self.text);
        let (directive, rest) = written.split_once(':').unwrap_or_default();
        let subject = rest.split('|').next().unwrap_or_default();
        let start = (directive.len() + 1).min(written.len());
        let subject = part(attribute.name, start, start + subject.len());
        match (directive, &attribute.code[..]) {
            ("use" | "transition" | "in" | "out" | "animate", _) => self.call_path(subject),
            ("bind" | "class" | "style", _) if attribute.value.is_none() && !rest.contains('-') => {
                let term = self
                    .out
                    .name(subject.of(self.text), Space::VALUE, subject.start);
                if directive == "bind" {
                    self.out.mark(term, ReferenceKind::Write);
                }
            }
            (_, &[code]) if (element, written) == ("svelte:component", "this") => {
                return self.call_fragment(code);
            }
            _ => {}
        }
        attribute.code.iter().for_each(|&it| self.svelte_code(it));
    }
}
