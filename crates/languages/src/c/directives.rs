//! `#include` and `#define`.

use std::ops::Range;

use callweave_facts::{
    Bind, DefinitionKind, ParameterKind, ReferenceKind, ScopeId, ScopeKind, Space, TermId,
    Visibility,
};

use super::is_header;
use super::lexer::{Directive, Kind};
use super::parser::{Parser, Place};
use crate::comments;
use crate::lowering::Lowering;

impl Parser<'_> {
    /// Takes in those that stand before an offset. Macros know no scope.
    pub fn directives_before(&mut self, offset: u32) {
        let is_due = |it: &Directive<'_>| matches!(*it, Directive::Include { at, .. } | Directive::Define { at, .. } if at < offset);
        while let Some(directive) = self.directives.next_if(is_due) {
            self.out.enter_scope(ScopeId::ROOT);
            self.in_opened(|this| {
                this.place = Place {
                    class: None,
                    access: Visibility::Public,
                    ..this.place
                };
                match directive {
                    Directive::Include { specifier, at } => this.include(specifier, at),
                    Directive::Define { tokens, at } => this
                        .among(this.bodies + tokens.start..this.bodies + tokens.end, |it| {
                            it.define_macro(at)
                        }),
                }
            });
        }
    }

    fn include(&mut self, specifier: &str, at: u32) {
        let (module, path) = (self.out.module(specifier), self.out.intern(&specifier[1..]));
        self.out.refer(module, path, ReferenceKind::Import, at);
        if specifier.starts_with('"') && !is_header(specifier) {
            self.out.glob(ScopeId::ROOT, module, true);
        }
    }

    fn define_macro(&mut self, start: u32) {
        let (first, name) = (self.at, self.token(self.at));
        self.at += 1;
        let takes_arguments = self.peek() == "(" && self.token(self.at).start == name.end();
        // `#define read read` only says that the function exists.
        if name.kind != Kind::Name || (self.peek() == name.text && self.at + 1 == self.end) {
            return;
        }
        let parameters = takes_arguments.then(|| self.at..self.after(self.at));
        self.at = parameters.as_ref().map_or(self.at, |it| it.end);
        let id = self.define(name.text, DefinitionKind::Macro, first, first);
        (self.out[id].span.start, self.out[id].header.start) = (start, start);
        comments::document(
            &mut self.out,
            id,
            self.text,
            comments::above(self.text, start),
        );
        self.bind(name.text, first, false, Bind::item(id, Space::VALUE));
        let is_constant =
            parameters.is_none() && (self.at..self.end).all(|it| self.kind_at(it) != Kind::Name);
        if !is_constant {
            self.out.enter_definition(id);
            self.out[id].signature =
                self.in_scope(ScopeKind::Function, |this| this.macro_body(parameters));
            self.out.leave_definition();
        }
        self.at = self.end;
        self.conclude(id);
    }

    fn macro_body(
        &mut self,
        parameters: Option<Range<usize>>,
    ) -> Option<callweave_facts::SignatureId> {
        let signature = parameters.map(|tokens| {
            let signature = self.out.signature();
            for at in tokens {
                let (name, kind) = match (self.text_at(at), self.text_at(at + 1)) {
                    ("...", _) if self.kind_at(at - 1) == Kind::Mark => {
                        ("__VA_ARGS__", ParameterKind::Rest)
                    }
                    _ if self.kind_at(at) == Kind::Mark => continue,
                    (name, next) => (
                        name,
                        if next == "..." {
                            ParameterKind::Rest
                        } else {
                            ParameterKind::Positional
                        },
                    ),
                };
                // An empty argument is as good as any.
                self.out.parameter(
                    signature,
                    name,
                    kind,
                    self.text_at(at - 1) == "(" && self.text_at(at + 1) == ")",
                    None,
                );
                self.out.local(
                    name,
                    Space::VALUE | Space::TYPE,
                    None,
                    Some(TermId::UNKNOWN),
                );
            }
            signature
        });
        let value = self.statements();
        signature.inspect(|&it| self.out[it].returns = Some(value))
    }
}
