//! Statements, and the `if` and `for` that collection literals share with them.

use callweave_facts::{ScopeKind, Term, TermId};

use super::patterns::{Names, is_pattern};
use super::promotion::Outcomes;
use super::{Extractor, operands};
use crate::syntax::Node;

/// Whether a statement never runs on to the next.
fn exits(statement: Node<'_>) -> bool {
    let inner = std::iter::successors(Some(statement), |it| match it.kind() {
        "block" | "expression_statement" => it.children().next_back(),
        _ => None,
    });
    let kind = inner.last().map_or("", Node::kind);
    matches!(
        kind.trim_end_matches("_statement"),
        "return" | "break" | "continue" | "rethrow" | "throw_expression"
    )
}

impl<'t> Extractor<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) {
        self.nested(node, |this| {
            this.lower_statement(node);
            TermId::NOTHING
        });
    }

    pub(super) fn statements(&mut self, node: Node<'t>) {
        node.children().for_each(|it| self.statement(it));
    }

    fn lower_statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "library_name" | "import_or_export" | "part_directive" | "part_of_directive"
            | "break_statement" | "continue_statement" => {}
            "class_declaration"
            | "mixin_declaration"
            | "enum_declaration"
            | "extension_type_declaration" => self.class(node),
            "extension_declaration" => self.extension(node),
            "type_alias" => self.type_alias(node),
            "top_level_variable_declaration" | "external_variable_declaration" => {
                self.variables(node, node);
            }
            "member_declaration" => self.member(node.part("method_declaration").unwrap_or(node)),
            "method_declaration" => self.member(node),
            "initialized_variable_declaration" => self.local_variables(node),
            "pattern_variable_declaration" => _ = self.destructure(node, Names::Compared),
            "block" => self.scoped(ScopeKind::Block, |this| this.statements(node)),
            "if_statement" => _ = self.choice(node, Self::branch),
            "for_statement" => _ = self.repetition(node, Self::branch),
            "while_statement" => {
                self.out.decision();
                let holds = self.condition(node.field("condition")).when_true;
                let body = node.field("body");
                self.assuming(&holds, |this| body.map(|it| this.statement(it)));
            }
            "do_statement" => {
                self.out.decision();
                self.statements(node);
            }
            "switch_statement" => _ = self.switch(node),
            "try_statement" => self.attempt(node),
            "return_statement" => operands(node).for_each(|it| self.returned(it)),
            "labeled_statement" => node.children().skip(1).for_each(|it| self.statement(it)),
            "expression_statement" => self.expression_statement(node),
            "local_variable_declaration" | "finally_clause" | "ERROR" => self.statements(node),
            kind if kind.ends_with("_declaration") => {
                match node.children().find(|it| it.kind().ends_with("_signature")) {
                    Some(signature) => self.function(node, node, signature),
                    None => self.statements(node),
                }
            }
            _ => _ = self.expression(node),
        }
    }

    /// A cast that stands alone promotes its variable.
    fn expression_statement(&mut self, node: Node<'t>) {
        for part in node.children() {
            let value = self.expression(part);
            if part.kind() == "type_cast_expression" {
                let promotion = self.promotion(part.children().next(), value);
                self.promote(&promotion);
            }
        }
    }

    fn branch(&mut self, node: Node<'t>) -> TermId {
        self.statement(node);
        TermId::NOTHING
    }

    /// `pattern = value`.
    pub(super) fn destructure(&mut self, node: Node<'t>, names: Names) -> TermId {
        let value = operands(node).last().filter(|&it| !is_pattern(it));
        let value = value.map_or(TermId::UNKNOWN, |it| self.expression(it));
        for pattern in node.children().filter(|&it| is_pattern(it)) {
            self.pattern(pattern, value, names);
        }
        value
    }

    /// An `if`, whose branches `walk` lowers.
    pub(super) fn choice(
        &mut self,
        node: Node<'t>,
        walk: fn(&mut Self, Node<'t>) -> TermId,
    ) -> TermId {
        self.out.decision();
        let [subject, then, otherwise] =
            ["condition", "consequence", "alternative"].map(|it| node.field(it));
        let (outcomes, first) = self.scoped(ScopeKind::Block, |this| {
            let outcomes = if node.has("case") {
                let value = this.part(node, "condition");
                Outcomes::of(this.guarded(node, subject, value))
            } else {
                this.condition(subject.or(operands(node).next()))
            };
            this.promote(&outcomes.when_true);
            (outcomes, then.map(|it| walk(this, it)))
        });
        let second = self.assuming(&outcomes.when_false, |this| {
            otherwise.map(|it| walk(this, it))
        });
        if node.kind() == "if_statement" && then.is_some_and(exits) {
            self.promote(&outcomes.when_false);
        } else if node.kind() == "if_statement" && otherwise.is_some_and(exits) {
            self.promote(&outcomes.when_true);
        }
        self.out
            .union(&[first, second].map(|it| it.unwrap_or(TermId::NOTHING)))
    }

    /// A `for`, whose body `walk` lowers.
    pub(super) fn repetition(
        &mut self,
        node: Node<'t>,
        walk: fn(&mut Self, Node<'t>) -> TermId,
    ) -> TermId {
        self.out.decision();
        self.scoped(ScopeKind::Block, |this| {
            node.fields("init").for_each(|it| this.statement(it));
            if let Some(all) = node.field("value") {
                let all = this.expression(all);
                let element = match node.has("await") {
                    true => this.out.protocol(all, "$event", &[]),
                    false => this.out.term(Term::Element(all)),
                };
                if let Some(name) = node.field("name") {
                    let declared = this.declared_in(node);
                    this.local(name.text(), declared.unwrap_or(element));
                }
                for pattern in node.children().filter(|&it| is_pattern(it)) {
                    this.pattern(pattern, element, Names::Compared);
                }
            }
            let holds = this.condition(node.field("condition")).when_true;
            this.promote(&holds);
            let value = node.field("body").map(|it| walk(this, it));
            node.fields("update").for_each(|it| this.statement(it));
            value.unwrap_or(TermId::UNKNOWN)
        })
    }

    fn attempt(&mut self, node: Node<'t>) {
        let (mut caught, mut clause) = (None, None);
        for part in node.children() {
            match part.kind() {
                "type" => caught = Some(self.type_of(part)),
                "catch_clause" => clause = Some(part),
                _ => self.scoped(ScopeKind::Block, |this| {
                    if caught.is_some() || clause.is_some() {
                        this.out.decision();
                    }
                    this.catch(clause.take(), caught.take());
                    this.statement(part);
                }),
            }
        }
    }

    fn catch(&mut self, clause: Option<Node<'t>>, caught: Option<TermId>) {
        let names = clause.into_iter().flat_map(Node::children);
        for (name, (written, usual)) in names.zip([(caught, "Object"), (None, "StackTrace")]) {
            let declared = written.unwrap_or_else(|| self.out.builtin(usual, &[]));
            self.local(name.text(), declared);
        }
    }
}
