//! Statements. A variable keeps the type of its declaration, so assignments bind nothing.

use callweave_facts::{ReferenceKind, ScopeKind, Term, TermId};

use super::{Extractor, children, field, fields, listed};
use crate::syntax::Node;

impl Extractor<'_> {
    pub(super) fn statements(&mut self, node: Node<'_>) {
        children(node).into_iter().for_each(|it| self.statement(it));
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        self.nested(node, |this| {
            this.walk(node);
            TermId::NOTHING
        });
    }

    fn walk(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_clause" => self.package(node),
            "import_spec" => self.import(node),
            "function_declaration" => self.function(node),
            "method_declaration" => self.method(node),
            "type_declaration" => self.type_declaration(node),
            "var_declaration" | "const_declaration" => self.variables(node),
            "short_var_declaration" | "assignment_statement" | "receive_statement" => {
                let targets = listed(node, "left");
                let right = field(node, "right");
                let sources = right.map(|it| {
                    if it.kind() == "expression_list" {
                        children(it)
                    } else {
                        [it].into_iter().collect()
                    }
                });
                let values = self.values(&sources.unwrap_or_default(), targets.len());
                self.give(node, &targets, &values);
            }
            "range_clause" => {
                let all = field(node, "right").map_or(TermId::UNKNOWN, |it| self.expression(it));
                let values = [
                    self.out.protocol(all, "__key", &[]),
                    self.out.term(Term::Element(all)),
                ];
                self.give(node, &listed(node, "left"), &values);
            }
            "inc_statement" | "dec_statement" => self.give(node, &children(node), &[]),
            "type_switch_statement" => self.type_switch(node),
            "if_statement" | "for_statement" | "expression_case" | "communication_case" => {
                self.out.decision();
                self.scoped(node);
            }
            "block" | "expression_switch_statement" | "default_case" => self.scoped(node),
            "source_file"
            | "statement_list"
            | "import_declaration"
            | "import_spec_list"
            | "expression_statement"
            | "return_statement"
            | "go_statement"
            | "defer_statement"
            | "send_statement"
            | "labeled_statement"
            | "select_statement"
            | "for_clause"
            | "expression_list"
            | "ERROR" => self.statements(node),
            _ => _ = self.expression(node),
        }
    }

    fn scoped(&mut self, node: Node<'_>) {
        self.out.open_scope(ScopeKind::Block);
        self.statements(node);
        self.out.close_scope();
    }

    /// Declares the targets if the statement has `:=`, and else writes to them.
    fn give(&mut self, statement: Node<'_>, targets: &[Node<'_>], values: &[TermId]) {
        let declares = statement.parts().any(|it| it.kind() == ":=");
        for (index, &target) in targets.iter().enumerate() {
            if declares {
                self.local(
                    target,
                    None,
                    Some(values.get(index).copied().unwrap_or(TermId::UNKNOWN)),
                );
            } else {
                let written = self.expression(target);
                self.out.mark(written, ReferenceKind::Write);
                // An assignment changes no type, but it may change which function a variable holds.
                if let Some(&value) = values.get(index)
                    && target.kind() == "identifier"
                    && matches!(
                        self.out[value],
                        Term::Free { .. } | Term::Member { .. } | Term::Function(_)
                    )
                {
                    self.out.open_branch(None);
                    self.out.assign(self.spelling(target), value);
                    self.out.close_branch(false);
                }
            }
        }
    }

    /// The values that a list of expressions gives to `count` targets.
    pub(super) fn values(&mut self, sources: &[Node<'_>], count: usize) -> Vec<TermId> {
        let values: Vec<TermId> = sources.iter().map(|&it| self.expression(it)).collect();
        match (sources, &values[..]) {
            ([source], &[of]) if count > 1 && source.kind() == "call_expression" => (0..count
                as u16)
                .map(|index| self.out.term(Term::Part { of, index }))
                .collect(),
            _ => values,
        }
    }

    fn type_switch(&mut self, node: Node<'_>) {
        self.out.open_scope(ScopeKind::Block);
        field(node, "initializer")
            .into_iter()
            .for_each(|it| self.statement(it));
        let subject = field(node, "value").map(|it| self.expression(it));
        let alias = listed(node, "alias").first().copied();
        for case in children(node)
            .into_iter()
            .filter(|it| it.kind().ends_with("_case"))
        {
            self.out.decision();
            self.out.open_scope(ScopeKind::Block);
            let value = match self.types_of(&fields(case, "type"))[..] {
                [only] => Some(only),
                _ => subject,
            };
            alias
                .into_iter()
                .for_each(|name| self.local(name, None, value));
            children(case)
                .into_iter()
                .filter(|it| it.kind() == "statement_list")
                .for_each(|it| self.statement(it));
            self.out.close_scope();
        }
        self.out.close_scope();
    }
}
