//! Patterns and `let`.

use callweave_facts::{Bind, Space, Term, TermId, Timing};
use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, HasName, Pat};

use super::{Extractor, plain};

/// A capital marks a constant or a variant, which a bare name in a pattern may also be.
fn is_variable(name: &str) -> bool {
    !name.starts_with(char::is_uppercase)
}

impl Extractor<'_> {
    pub(super) fn declaration(&mut self, statement: &ast::LetStmt) {
        let written = statement.initializer();
        let says_nothing = written
            .as_ref()
            .is_none_or(|it| it.syntax().text() == "None");
        let declared = statement.ty().map(|it| self.type_of(Some(it)));
        let value = match written {
            Some(ast::Expr::MethodCallExpr(call)) => self.method_call(&call, declared),
            other => self.expression(other),
        };
        declared.into_iter().for_each(|it| self.expect(value, it));
        if let Some(otherwise) = statement.let_else() {
            self.out.decision();
            self.expression(otherwise.block_expr().map(Into::into));
        }
        match statement.pat() {
            Some(Pat::IdentPat(pattern)) if pattern.pat().is_none() => {
                let Some(name) = pattern.name() else { return };
                let (name, value) = (plain(name.text()), Some(value).filter(|_| !says_nothing));
                self.local(name, declared, value);
                self.note_owned(name, statement.ty());
                if says_nothing && declared.is_none() {
                    self.untyped.insert(name.to_owned());
                }
            }
            other => {
                let value = declared.map_or(value, |it| self.out.first(&[it, value]));
                self.pattern(other, value);
            }
        }
    }

    pub(super) fn note_owned(&mut self, name: &str, declared: Option<ast::Type>) {
        if matches!(declared, Some(ast::Type::PathType(_))) {
            self.owned.insert(name.to_owned());
        }
    }

    fn local(&mut self, name: &str, declared: Option<TermId>, value: Option<TermId>) {
        self.untyped.remove(name);
        self.owned.remove(name);
        self.out
            .bind(name, Bind::variable(Timing::Shadows, declared, value));
    }

    /// Binds a pattern's variables to their parts of `value`.
    pub(super) fn pattern(&mut self, pattern: Option<Pat>, value: TermId) {
        if let Some(pattern) = pattern {
            self.nested(&pattern, |this| {
                this.destructure(&pattern, value);
                value
            });
        }
    }

    fn destructure(&mut self, pattern: &Pat, value: TermId) {
        match pattern {
            Pat::IdentPat(it) => {
                let Some(written) = it.name() else { return };
                let name = plain(written.text());
                if is_variable(name) {
                    self.local(name, None, Some(value));
                } else {
                    self.out.name(name, Space::VALUE, self.start(&written));
                }
                self.pattern(it.pat(), value);
            }
            Pat::RefPat(it) => self.pattern(it.pat(), value),
            Pat::ParenPat(it) => self.pattern(it.pat(), value),
            Pat::BoxPat(it) => self.pattern(it.pat(), value),
            Pat::OrPat(it) => it.pats().for_each(|it| self.pattern(Some(it), value)),
            Pat::PathPat(it) => _ = self.value_path(it.path()),
            Pat::TuplePat(it) => self.parts(it.fields(), value),
            Pat::TupleStructPat(it) => {
                let matched = self.matched(it.path(), value);
                self.parts(it.fields(), matched);
            }
            Pat::RecordPat(it) => {
                let matched = self.matched(it.path(), value);
                for field in it
                    .record_pat_field_list()
                    .iter()
                    .flat_map(ast::RecordPatFieldList::fields)
                {
                    let part = field.field_name().map_or(TermId::UNKNOWN, |name| {
                        self.out.member(
                            matched,
                            plain(name.text()),
                            Space::FIELD,
                            self.start(&name),
                        )
                    });
                    self.pattern(field.pat(), part);
                }
            }
            Pat::SlicePat(it) => {
                let element = self.out.term(Term::Element(value));
                for part in it.pats() {
                    let is_rest = matches!(&part, Pat::IdentPat(it) if matches!(it.pat(), Some(Pat::RestPat(_))));
                    self.pattern(Some(part), if is_rest { value } else { element });
                }
            }
            _ => {}
        }
    }

    fn matched(&mut self, path: Option<ast::Path>, value: TermId) -> TermId {
        let to = self.type_path(path);
        self.out.term(Term::Narrow { value, to })
    }

    /// What follows `..` stands at a place that only the type tells.
    fn parts(&mut self, parts: impl Iterator<Item = Pat>, mut of: TermId) {
        for (index, part) in (0..u16::MAX).zip(parts) {
            if let Pat::RestPat(_) = part {
                of = TermId::UNKNOWN;
            }
            let value = self.out.term(Term::Part { of, index });
            self.pattern(Some(part), value);
        }
    }
}
