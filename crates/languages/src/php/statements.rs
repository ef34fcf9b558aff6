//! Statements.

use callweave_facts::{Term, TermId};

use super::Extractor;
use super::docblock::Docblock;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) {
        self.nested(node.start(), |this| {
            this.lower_statement(node);
            TermId::NOTHING
        });
    }

    pub(super) fn statements(&mut self, node: Node<'t>) {
        let mut end = node.bytes().start;
        let mut children = node.children().peekable();
        for part in node.parts() {
            let comments = end..part.bytes().start;
            end = part.bytes().end;
            if children.next_if(|it| it.bytes() == part.bytes()).is_some() {
                self.variable_tags(&Docblock::within(self.text, comments), part);
                self.statement(part);
                self.body.hints.clear();
            }
        }
    }

    /// `@var` gives its type to the variable that the next statement assigns, or to any other from here on.
    fn variable_tags(&mut self, doc: &Docblock<'t>, next: Node<'t>) {
        self.body.hints.clear();
        if doc.first("var").is_none() {
            return;
        }
        let target = match next.kind() {
            "foreach_statement" => next.children().nth(1),
            "function_static_declaration" | "global_declaration" => Some(next),
            _ => next.children().next().and_then(|it| it.field("left")),
        };
        let target = target.map_or("", Node::text);
        let is_assigned = |name: &str| {
            let mut words = target.split(|it: char| !it.is_alphanumeric() && !"$_->".contains(it));
            words.any(|it| it == name)
        };
        for mut tag in doc.all("var") {
            let name = tag.variable().map_or(target, |it| it.text);
            // Some write the variable before its type.
            tag.eat(name);
            match self.tagged_type(Some(tag)) {
                Some(declared) if is_assigned(name) => self.body.hints.push((name, declared)),
                Some(declared) if name != target => self.set_variable(name, declared),
                _ => {}
            }
        }
    }

    fn lower_statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "namespace_definition" if self.out.definition().is_none() => {
                self.namespace_definition(node);
            }
            "namespace_use_declaration" => self.import(node),
            "class_declaration"
            | "interface_declaration"
            | "trait_declaration"
            | "enum_declaration" => self.class(node),
            "function_definition" => self.function(node),
            "method_declaration" => self.method(node),
            "property_declaration" => self.properties(node),
            "const_declaration" => self.constants(node),
            "use_declaration" => self.adapt_traits(node),
            "enum_case" => self.enum_case(node),
            "if_statement" => self.if_statement(node),
            "switch_statement" => self.switch(node),
            "foreach_statement" => self.foreach(node),
            "while_statement" | "do_statement" | "for_statement" => self.repetition(node),
            "try_statement" => self.attempt(node),
            "return_statement" => {
                let value = node.children().next().map(|it| self.value(it));
                self.body.returned.extend(value);
            }
            "global_declaration" | "function_static_declaration" => self.lasting_variables(node),
            "compound_statement" | "colon_block" | "declare_statement" | "ERROR" => {
                self.statements(node);
            }
            "text"
            | "text_interpolation"
            | "php_tag"
            | "goto_statement"
            | "named_label_statement"
            | "declare_directive" => {}
            kind if kind.ends_with("_statement") => {
                node.children().for_each(|it| self.statement(it));
            }
            _ => _ = self.expression(node),
        }
    }

    fn foreach(&mut self, node: Node<'t>) {
        let mut parts = node.children();
        let (Some(all), Some(target)) = (parts.next(), parts.next()) else {
            return;
        };
        let all = self.expression(all);
        self.out.decision();
        self.out.open_loop();
        self.branch(&mut None, None, |this| {
            let mut value = target;
            if let ("pair", Some(key)) = (target.kind(), target.children().next()) {
                this.assign(key, TermId::UNKNOWN);
                value = target.children().next_back().unwrap_or(key);
            }
            let element = this.out.term(Term::Element(all));
            this.assign(value, element);
            parts.for_each(|it| this.statement(it));
        });
        self.out.close_loop();
    }

    fn repetition(&mut self, node: Node<'t>) {
        let condition = node.field("condition");
        let tests_last = node.kind() == "do_statement";
        self.part(node, "initialize");
        self.out.decision();
        self.out.open_loop();
        if tests_last {
            node.children().for_each(|it| self.statement(it));
        } else {
            self.part(node, "condition");
            self.branch(&mut None, None, |this| {
                condition.into_iter().for_each(|it| this.assume(it, true));
                node.fields("body").for_each(|it| this.statement(it));
                this.part(node, "update");
            });
        }
        self.out.close_loop();
    }

    fn attempt(&mut self, node: Node<'t>) {
        for part in node.children() {
            if part.kind() != "catch_clause" {
                self.statement(part.field("body").unwrap_or(part));
                continue;
            }
            self.out.decision();
            self.branch(&mut None, Some(part), |this| {
                let caught = this.declared(part.field("type"), None);
                if let Some((name, caught)) = part.field("name").zip(caught) {
                    this.assign(name, caught);
                }
                part.fields("body").for_each(|it| this.statement(it));
            });
        }
    }

    /// A `global` or `static` variable may hold whatever earlier code left in it.
    fn lasting_variables(&mut self, node: Node<'t>) {
        for part in node.children() {
            let first = self.part(part, "value");
            let value = self.out.union(&[first, TermId::UNKNOWN]);
            self.assign(part.field("name").unwrap_or(part), value);
        }
    }
}
