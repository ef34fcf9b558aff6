//! Patterns, deconstruction and `switch` expressions.

use callweave_facts::{ScopeKind, Space, Term, TermId};

use super::expressions::{QUALIFIER, operands};
use super::{Extractor, PARTS, spelling};
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// Binds the variables of a pattern, or of the left side of a deconstruction, that meets `value`.
    pub(super) fn pattern(&mut self, node: Node<'t>, value: TermId) {
        self.nested(node, |this| {
            this.lower_pattern(node, value);
            value
        });
    }

    fn lower_pattern(&mut self, node: Node<'t>, value: TermId) {
        match node.kind() {
            "declaration_pattern"
            | "declaration_expression"
            | "var_pattern"
            | "recursive_pattern"
            | "type_pattern" => {
                let value = self.declared(node.field("type")).unwrap_or(value);
                let clauses = node.children().filter(|it| {
                    it.kind().ends_with("_clause") || it.kind().starts_with("parenthesized")
                });
                clauses.for_each(|it| self.pattern(it, value));
                self.variable(node.field("name"), None, Some(value));
            }
            "positional_pattern_clause"
            | "parenthesized_variable_designation"
            | "tuple_expression" => {
                let declares = node.kind() == "parenthesized_variable_designation";
                for (index, part) in (0..u16::MAX).zip(node.children()) {
                    let value = self.part_of(value, index);
                    match part.kind() {
                        "identifier" if declares => self.variable(Some(part), None, Some(value)),
                        "argument" | "subpattern" => part
                            .children()
                            .next_back()
                            .into_iter()
                            .for_each(|it| self.pattern(it, value)),
                        _ => self.pattern(part, value),
                    }
                }
            }
            "property_pattern_clause" => {
                for part in node.children() {
                    let name = part.children().next().filter(|_| part.has(":"));
                    let value = name.map_or(TermId::UNKNOWN, |it| self.property_path(value, it));
                    part.children()
                        .next_back()
                        .into_iter()
                        .for_each(|it| self.pattern(it, value));
                }
            }
            "list_pattern" => {
                let element = self.element(value);
                for part in node.children() {
                    match part.kind() {
                        "identifier" => self.variable(Some(part), None, Some(value)),
                        "slice_pattern" => self.pattern(part, value),
                        _ => self.pattern(part, element),
                    }
                }
            }
            // A bare name may as well be a type's.
            "constant_pattern" => _ = self.operand(node.children().next(), QUALIFIER),
            "discard" => {}
            kind if kind.ends_with("_pattern") => {
                node.children().for_each(|it| self.pattern(it, value))
            }
            _ => _ = self.expression(node),
        }
    }

    /// `A.B` in `{ A.B: … }`.
    fn property_path(&mut self, of: TermId, node: Node<'t>) -> TermId {
        let before = node.field("expression");
        let of = before.map_or(of, |it| self.nested(it, |this| this.property_path(of, it)));
        let name = node.field("name").unwrap_or(node);
        self.use_of(Some(of), name, spelling(name), Space::VALUE)
    }

    fn part_of(&mut self, value: TermId, index: u16) -> TermId {
        let deconstructed = self.out.silent_member(value, PARTS, Space::VALUE);
        let parts = [deconstructed, value].map(|of| self.out.term(Term::Part { of, index }));
        self.out.first(&parts)
    }

    pub(super) fn switch_expression(&mut self, node: Node<'t>, expected: Option<TermId>) -> TermId {
        let (subject, mut values) = (
            self.operand(operands(node).next(), Space::VALUE),
            Vec::new(),
        );
        for arm in operands(node).skip(1) {
            self.out.decision();
            self.out.open_scope(ScopeKind::Block);
            let mut parts = operands(arm);
            let (pattern, result) = (parts.next(), parts.next_back());
            pattern.into_iter().for_each(|it| self.pattern(it, subject));
            parts.for_each(|it| _ = self.expression(it));
            values.extend(result.map(|it| self.value(it, expected)));
            self.out.close_scope();
        }
        self.out.union(&values)
    }
}
