//! Statements and patterns. A variable keeps its declared type, so the flow of control does not matter.

use callweave_facts::{ScopeKind, Space, Term, TermId};

use super::Extractor;
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) {
        self.nested(node, |this| {
            this.lower_statement(node);
            TermId::NOTHING
        });
    }

    fn statements(&mut self, node: Node<'t>) {
        node.children().for_each(|it| self.statement(it));
    }

    fn block(&mut self, node: Node<'t>) {
        self.out.open_scope(ScopeKind::Block);
        self.statements(node);
        self.out.close_scope();
    }

    fn lower_statement(&mut self, node: Node<'t>) {
        let kind = node.kind();
        if matches!(
            kind,
            "if_statement"
                | "while_statement"
                | "do_statement"
                | "for_statement"
                | "enhanced_for_statement"
                | "catch_clause"
        ) {
            self.out.decision();
        }
        match kind {
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.class(node),
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration" => {
                self.method(node);
            }
            "field_declaration" | "constant_declaration" => self.fields(node),
            "local_variable_declaration" => {
                let declared = self.declared(node.field("type"));
                node.fields("declarator")
                    .for_each(|it| self.variable(it, declared));
            }
            "resource" if node.field("name").is_some() => {
                let declared = self.declared(node.field("type"));
                self.variable(node, declared);
            }
            "catch_formal_parameter" => {
                let caught = self.type_arguments(node.part("catch_type"));
                let declared = self.out.union(&caught);
                self.variable(node, Some(declared));
            }
            "enhanced_for_statement" => {
                let (declared, all) = (self.declared(node.field("type")), self.part(node, "value"));
                let element = self.out.term(Term::Element(all));
                self.out.open_scope(ScopeKind::Block);
                self.out.local(
                    node.field("name").map_or("", Node::text),
                    Space::FIELD,
                    declared,
                    Some(element),
                );
                node.field("body")
                    .into_iter()
                    .for_each(|it| self.statement(it));
                self.out.close_scope();
            }
            "return_statement" => {
                let value = self.first_of(node);
                if let Some(body) = self.bodies.last_mut() {
                    body.returned.push(value);
                    body.declared
                        .into_iter()
                        .for_each(|it| self.out.expect(value, it));
                }
            }
            "yield_statement" => {
                let value = self.first_of(node);
                self.yields
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.push(value));
            }
            "labeled_statement" => node.children().skip(1).for_each(|it| self.statement(it)),
            "break_statement" | "continue_statement" => {}
            "block"
            | "constructor_body"
            | "for_statement"
            | "catch_clause"
            | "try_with_resources_statement" => self.block(node),
            _ if kind.ends_with("_statement") => self.statements(node),
            "ERROR"
            | "static_initializer"
            | "finally_clause"
            | "resource_specification"
            | "resource" => self.statements(node),
            _ => _ = self.expression(node),
        }
    }

    fn variable(&mut self, node: Node<'t>, declared: Option<TermId>) {
        let declared = declared.map(|it| self.with_dimensions(it, node));
        let value = node.field("value").map(|it| self.expression(it));
        self.out.local(
            node.field("name").map_or("", Node::text),
            Space::FIELD,
            declared,
            value,
        );
    }

    pub(super) fn switch(&mut self, node: Node<'t>) -> TermId {
        let subject = self.part(node, "condition");
        self.yields.push(Vec::new());
        self.out.open_scope(ScopeKind::Block);
        for arm in node.field("body").into_iter().flat_map(Node::children) {
            for part in arm.children() {
                match part.kind() {
                    "switch_label" => self.label(part, subject),
                    "expression_statement" if arm.kind() == "switch_rule" => {
                        let value = self.first_of(part);
                        self.yields
                            .last_mut()
                            .into_iter()
                            .for_each(|it| it.push(value));
                    }
                    _ => self.statement(part),
                }
            }
        }
        self.out.close_scope();
        let yielded = self.yields.pop().unwrap_or_default();
        self.out.union(&yielded)
    }

    fn label(&mut self, node: Node<'t>, subject: TermId) {
        for part in node.children() {
            self.out.decision();
            if part.kind() == "identifier" {
                // An enum's constant is written bare.
                let [constant, variant] = [None, Some(subject)].map(|of| match of {
                    Some(of) => self.out.silent_member(of, part.text(), Space::FIELD),
                    None => self.out.silent_name(part.text(), Space::FIELD),
                });
                let (either, name) = (
                    self.out.first(&[variant, constant]),
                    self.out.intern(part.text()),
                );
                let either = if self.out[subject] == Term::Unknown {
                    constant
                } else {
                    either
                };
                self.out.refer(
                    either,
                    name,
                    callweave_facts::ReferenceKind::Read,
                    part.start(),
                );
            } else {
                self.expression(part);
            }
        }
    }

    /// `Type name`, or `Record(patterns)`. A part's `var` takes the type of `value`.
    pub(super) fn pattern(&mut self, node: Node<'t>, value: TermId) {
        let (first, last) = (node.children().next(), node.children().next_back());
        if node.kind() != "record_pattern" {
            let declared = self.declared(first);
            return self.out.local(
                last.map_or("", Node::text),
                Space::FIELD,
                declared,
                Some(value),
            );
        }
        let record = first.map_or(TermId::UNKNOWN, |it| {
            let (path, arguments) = self.type_path(it);
            self.out.type_named(path, &arguments)
        });
        for (index, part) in (0..u16::MAX).zip(last.into_iter().flat_map(Node::children)) {
            let value = self.out.term(Term::Part { of: record, index });
            self.nested(part, |this| {
                this.pattern(part, value);
                value
            });
        }
    }
}
