//! Statements. An `if` or a `switch` also has a value, that of its arms.

use callweave_facts::{ScopeKind, Space, Term, TermId};

use super::{EITHER, Extractor, after};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// Gives the value of an expression, for which `expected` is the type that is wanted.
    pub(super) fn statement(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        self.nested(node, |this| {
            match node.kind() {
                "import_declaration" => this.import(node),
                "class_declaration" | "protocol_declaration" => this.type_declaration(node),
                "typealias_declaration" | "associatedtype_declaration" => this.type_alias(node),
                "property_declaration" | "protocol_property_declaration" => this.variables(node),
                "function_declaration"
                | "protocol_function_declaration"
                | "init_declaration"
                | "deinit_declaration"
                | "subscript_declaration"
                | "macro_declaration" => this.function(node),
                "enum_entry" => this.cases(node),
                "directive" => this.directive(node),
                "operator_declaration" | "precedence_group_declaration" | "statement_label" => {}
                "control_transfer_statement" => this.transfer(node),
                "guard_statement" => this.guard(node),
                "for_statement" => this.for_loop(node),
                "while_statement" => _ = this.choice(node, TermId::UNKNOWN),
                "repeat_while_statement" => this.repeat(node),
                "do_statement" => this.attempt(node),
                "statements" => _ = this.block(Some(node), TermId::UNKNOWN),
                "ERROR" => node
                    .children()
                    .for_each(|it| _ = this.statement(it, TermId::UNKNOWN)),
                _ => return this.expression(node, expected),
            }
            TermId::NOTHING
        })
    }

    /// A block of one statement has that statement's value.
    pub(super) fn block(&mut self, statements: Option<Node<'t>>, expected: TermId) -> TermId {
        let all = statements.into_iter().flat_map(Node::children);
        let is_alone = all.clone().nth(1).is_none();
        self.out.open_scope(ScopeKind::Block);
        let last = all
            .map(|it| self.statement(it, expected))
            .fold(TermId::NOTHING, |_, it| it);
        self.out.close_scope();
        if is_alone { last } else { TermId::NOTHING }
    }

    fn transfer(&mut self, node: Node<'t>) {
        let is_return = node.has("return");
        let expected = self
            .bodies
            .last()
            .filter(|_| is_return)
            .map_or(TermId::UNKNOWN, |it| it.expected);
        if node.has("break") || node.has("continue") {
            return;
        }
        for written in node
            .children()
            .filter(|it| !matches!(it.kind(), "throw_keyword" | "?"))
        {
            let value = self.expression(written, expected);
            self.bodies
                .last_mut()
                .filter(|_| is_return)
                .into_iter()
                .for_each(|it| it.returned.push(value));
        }
    }

    /// An `if` or a `while`.
    pub(super) fn choice(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        let parts: Vec<Node<'t>> = node.parts().skip(1).collect();
        let mut halves = parts.splitn(2, |it| it.kind() == "else");
        let (then, otherwise) = (
            halves.next().unwrap_or_default(),
            halves.next().unwrap_or_default(),
        );
        let find =
            |parts: &[Node<'t>], kind: &str| parts.iter().copied().find(|it| it.kind() == kind);
        self.out.open_scope(ScopeKind::Block);
        self.conditions(then.split(|it| it.kind() == "{").next().unwrap_or_default());
        let first = self.block(find(then, "statements"), expected);
        self.out.close_scope();
        let second = match find(otherwise, "if_statement") {
            Some(next) => self.statement(next, expected),
            None => self.block(find(otherwise, "statements"), expected),
        };
        self.out.union(&[first, second])
    }

    /// What a `guard` binds is seen after it, and not in its `else`.
    fn guard(&mut self, node: Node<'t>) {
        self.block(node.part("statements"), TermId::UNKNOWN);
        let conditions: Vec<Node<'t>> = node
            .parts()
            .skip(1)
            .take_while(|it| it.kind() != "else")
            .collect();
        self.conditions(&conditions);
    }

    fn repeat(&mut self, node: Node<'t>) {
        self.block(node.part("statements"), TermId::UNKNOWN);
        self.conditions(
            &node
                .parts()
                .skip_while(|it| it.kind() != "while")
                .skip(1)
                .collect::<Vec<_>>(),
        );
    }

    fn for_loop(&mut self, node: Node<'t>) {
        self.out.decision();
        let collection =
            after(node, "in").map_or(TermId::UNKNOWN, |it| self.expression(it, TermId::UNKNOWN));
        let element = match node.part("type_annotation") {
            Some(annotation) => self.annotated(annotation),
            None => self.out.term(Term::Element(collection)),
        };
        self.out.open_scope(ScopeKind::Block);
        let item = node.field("item");
        self.pattern(
            item.as_slice(),
            element,
            !item.is_some_and(|it| it.has("case")),
        );
        self.guarded_block(node);
        self.out.close_scope();
    }

    /// A node's `where` clause, and its statements.
    fn guarded_block(&mut self, node: Node<'t>) {
        if let Some(condition) = node
            .part("where_clause")
            .and_then(|it| after(it, "where_keyword"))
        {
            self.expression(condition, TermId::UNKNOWN);
        }
        self.block(node.part("statements"), TermId::UNKNOWN);
    }

    fn attempt(&mut self, node: Node<'t>) {
        self.block(node.part("statements"), TermId::UNKNOWN);
        for handler in node.children().filter(|it| it.kind() == "catch_block") {
            self.out.decision();
            self.out.open_scope(ScopeKind::Block);
            let path = self.out.silent_name("Error", Space::TYPE);
            let error = self.out.type_named(path, &[]);
            // A nested type of that name is not the one that is thrown.
            let error = self.out.term(Term::Likely(error));
            match handler.field("error") {
                Some(pattern) => self.pattern(&[pattern], error, false),
                None => self.out.local("error", EITHER, None, Some(error)),
            }
            self.guarded_block(handler);
            self.out.close_scope();
        }
    }

    pub(super) fn switch(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        let subject = node
            .field("expr")
            .map_or(TermId::UNKNOWN, |it| self.expression(it, TermId::UNKNOWN));
        let mut values = Vec::new();
        for arm in node
            .children()
            .filter(|it| matches!(it.kind(), "switch_entry" | "ERROR"))
        {
            self.out.open_scope(ScopeKind::Block);
            for part in arm.children() {
                match part.kind() {
                    "switch_pattern" => {
                        self.out.decision();
                        self.pattern(&[part], subject, false);
                    }
                    "statements" => values.push(self.block(Some(part), expected)),
                    _ => _ = self.statement(part, TermId::UNKNOWN),
                }
            }
            self.out.close_scope();
        }
        self.out.union(&values)
    }
}
