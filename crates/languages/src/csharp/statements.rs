//! Statements. A variable keeps its declared type, so the flow of control does not matter.

use callweave_facts::{ScopeKind, Space, TermId};

use super::expressions::operands;
use super::members::initialiser;
use super::{Extractor, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) {
        self.nested(node, |this| {
            if !this.lower_declaration(node) {
                this.lower_statement(node);
            }
            TermId::NOTHING
        });
    }

    fn statements(&mut self, node: Node<'t>) {
        node.children().for_each(|it| self.statement(it));
    }

    fn lower_statement(&mut self, node: Node<'t>) {
        let kind = node.kind();
        let is_loop = matches!(
            kind,
            "while_statement" | "do_statement" | "for_statement" | "foreach_statement"
        );
        if is_loop || matches!(kind, "if_statement" | "catch_clause") {
            self.out.decision();
        }
        // What the condition of an `if` or a `switch` declares outlives the statement.
        let has_scope = is_loop
            || matches!(
                kind,
                "block" | "catch_clause" | "using_statement" | "fixed_statement"
            );
        if has_scope {
            self.out.open_scope(ScopeKind::Block);
        }
        match kind {
            "variable_declaration" => {
                let declared = self.declared(node.field("type"));
                for declarator in node
                    .children()
                    .filter(|it| it.kind() == "variable_declarator")
                {
                    let value = initialiser(declarator).map(|it| self.value(it, declared));
                    self.variable(declarator.field("name"), declared, value);
                }
            }
            "catch_declaration" => {
                let declared = self.declared(node.field("type"));
                self.variable(node.field("name"), declared, None);
            }
            "foreach_statement" => self.for_each(node),
            "switch_statement" => self.switch(node),
            "return_statement" => operands(node).for_each(|it| self.give_back(it)),
            "yield_statement" => {
                let expected = self
                    .bodies
                    .last()
                    .and_then(|it| it.expected)
                    .map(|it| self.element(it));
                node.children().for_each(|it| _ = self.value(it, expected));
            }
            "labeled_statement" => node.children().skip(1).for_each(|it| self.statement(it)),
            "goto_statement" if !node.has("case") => {}
            "break_statement" | "continue_statement" | "modifier" => {}
            "block" | "catch_clause" | "catch_filter_clause" | "finally_clause" | "ERROR" => {
                self.statements(node)
            }
            _ if kind.ends_with("_statement") => self.statements(node),
            _ => _ = self.expression(node),
        }
        if has_scope {
            self.out.close_scope();
        }
    }

    pub(super) fn variable(
        &mut self,
        name: Option<Node<'_>>,
        declared: Option<TermId>,
        value: Option<TermId>,
    ) {
        if let Some(name) = name {
            self.out.local(
                spelling(name),
                Space::VALUE,
                declared,
                value.filter(|_| declared.is_none()),
            );
        }
    }

    /// What `foreach` takes from a value.
    pub(super) fn element(&mut self, all: TermId) -> TermId {
        let enumerator = self.out.protocol(all, "GetEnumerator", &[]);
        self.out.silent_member(enumerator, "Current", Space::VALUE)
    }

    fn for_each(&mut self, node: Node<'t>) {
        let all = self.part(node, "right");
        let element = self.element(all);
        if node.field("type").is_some() {
            let declared = self.declared(node.field("type"));
            self.variable(node.field("left"), declared, Some(element));
        } else if let Some(left) = node.field("left") {
            self.pattern(left, element);
        }
        node.field("body")
            .into_iter()
            .for_each(|it| self.statement(it));
    }

    fn switch(&mut self, node: Node<'t>) {
        let subject = self.part(node, "value");
        self.out.open_scope(ScopeKind::Block);
        for section in node.field("body").into_iter().flat_map(Node::children) {
            let mut parts = section.children();
            if section.has("case") {
                self.out.decision();
                parts
                    .next()
                    .into_iter()
                    .for_each(|it| self.pattern(it, subject));
            }
            parts.for_each(|it| self.statement(it));
        }
        self.out.close_scope();
    }
}
