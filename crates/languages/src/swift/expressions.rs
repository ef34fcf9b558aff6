//! Operators and literals.
//!
//! Each expression is given the type that is expected of it, which is where an implicit member such as `.red` is
//! looked up.

use callweave_facts::{ReferenceKind, Term, TermId};

use super::chains::{Piece, Precedence, flatten};
use super::{Extractor, spelling};
use crate::syntax::Node;

fn is_implicit(pieces: &[Piece<'_>]) -> bool {
    matches!(pieces.first(), Some(Piece::Dot))
}

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        self.nested(node, |this| this.operation(&flatten(node), expected))
    }

    /// Splits at the loosest operators, so that it recurses no deeper than there are precedences.
    pub(super) fn operation(&mut self, pieces: &[Piece<'t>], expected: TermId) -> TermId {
        let Some(loosest) = pieces.iter().filter_map(Piece::precedence).min() else {
            return self.chain(pieces, expected);
        };
        let is_split = |it: &Piece<'_>| it.precedence() == Some(loosest);
        let operators: Vec<Piece<'t>> = pieces.iter().copied().filter(is_split).collect();
        let operands: Vec<&[Piece<'t>]> = pieces.split(is_split).collect();
        match loosest {
            Precedence::Assignment => {
                let target = self.operation(operands[0], TermId::UNKNOWN);
                self.out.mark(target, ReferenceKind::Write);
                for operand in &operands[1..] {
                    let value = self.operation(operand, target);
                    self.out.expect(value, target);
                }
                TermId::NOTHING
            }
            Precedence::Ternary => self.ternary(&operands, &operators, expected),
            Precedence::Logic => {
                operators.iter().for_each(|_| self.out.decision());
                operands
                    .iter()
                    .for_each(|it| _ = self.operation(it, TermId::UNKNOWN));
                self.out.builtin("Bool", &[])
            }
            Precedence::Comparison => {
                self.peers(&operands, TermId::UNKNOWN);
                self.out.builtin("Bool", &[])
            }
            Precedence::Coalescing => {
                operators.iter().for_each(|_| self.out.decision());
                let values = self.peers(&operands, expected);
                self.out.first(&values)
            }
            Precedence::Cast => self.cast(&operands, &operators),
            Precedence::Range => {
                let values = self.peers(&operands, TermId::UNKNOWN);
                let bound = self.out.first(&values);
                self.out.builtin("Range", &[bound])
            }
            Precedence::Custom => {
                self.peers(&operands, TermId::UNKNOWN);
                TermId::UNKNOWN
            }
            // Most such operators give the type of their first operand.
            Precedence::Arithmetic => {
                let values = self.peers(&operands, expected);
                let first = self.out.first(&values);
                self.out.term(Term::Likely(first))
            }
        }
    }

    /// Operands that have one type, so that an implicit member among them is looked up in another's.
    fn peers(&mut self, operands: &[&[Piece<'t>]], mut expected: TermId) -> Vec<TermId> {
        let mut values = Vec::new();
        for operand in operands
            .iter()
            .filter(|it| !is_implicit(it) && !it.is_empty())
        {
            values.push(self.operation(operand, expected));
            expected = values[0];
        }
        for operand in operands.iter().filter(|it| is_implicit(it)) {
            self.operation(operand, expected);
        }
        values
    }

    fn ternary(
        &mut self,
        operands: &[&[Piece<'t>]],
        operators: &[Piece<'t>],
        expected: TermId,
    ) -> TermId {
        let mut values = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            if matches!(operators.get(index), Some(Piece::Operator("?"))) {
                self.out.decision();
                self.operation(operand, TermId::UNKNOWN);
            } else {
                let value = self.operation(operand, expected);
                values.extend((!is_implicit(operand)).then_some(value));
            }
        }
        if values.is_empty() {
            TermId::UNKNOWN
        } else {
            self.out.union(&values)
        }
    }

    fn cast(&mut self, operands: &[&[Piece<'t>]], operators: &[Piece<'t>]) -> TermId {
        let mut value = TermId::UNKNOWN;
        for (operand, operator) in operands.iter().zip(operators) {
            if let Piece::Cast(word, written) = *operator {
                let to = self.type_of(Some(written));
                let operand = self.operation(operand, to);
                self.out.expect(operand, to);
                value = if word == "is" {
                    self.out.builtin("Bool", &[])
                } else {
                    to
                };
            }
        }
        operands
            .last()
            .into_iter()
            .for_each(|it| _ = self.operation(it, TermId::UNKNOWN));
        value
    }

    /// An operand that is not a name.
    pub(super) fn primary(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        match node.kind() {
            "self_expression" if self.bodies.last().is_some_and(|it| it.is_static) => {
                self.own_class()
            }
            "self_expression" => self.holders.last().map_or(TermId::UNKNOWN, |it| it.this),
            "super_expression" => self
                .holders
                .last()
                .map(|it| Term::Super(it.members))
                .map_or(TermId::UNKNOWN, |it| self.out.term(it)),
            "nil_literal" | "nil" => TermId::NOTHING,
            "boolean_literal" => self.out.builtin("Bool", &[]),
            "real_literal" => self.out.builtin("Double", &[]),
            "integer_literal" | "hex_literal" | "oct_literal" | "bin_literal" => {
                self.out.term(Term::Integer(0))
            }
            "line_string_literal" | "multi_line_string_literal" | "raw_string_literal" => {
                let inner = node
                    .children()
                    .flat_map(|it| std::iter::once(it).chain(it.children()));
                for hole in inner
                    .filter(|it| it.kind() == "interpolated_expression")
                    .filter_map(|it| it.field("value"))
                {
                    self.expression(hole, TermId::UNKNOWN);
                }
                self.out.term(Term::Text(node.span()))
            }
            "array_literal" => self.array(node, expected),
            "dictionary_literal" => self.dictionary(node, expected),
            "tuple_expression" => self.tuple_literal(node, expected),
            "lambda_literal" => self.closure(node),
            "if_statement" => self.choice(node, expected),
            "switch_statement" => self.switch(node, expected),
            "macro_invocation" => self.macro_call(node),
            "user_type" | "array_type" | "dictionary_type" | "existential_type" | "opaque_type" => {
                let instance = self.type_of(Some(node));
                self.out.term(Term::ClassOf(instance))
            }
            "selector_expression" | "ERROR" => {
                node.children()
                    .for_each(|it| _ = self.statement(it, TermId::UNKNOWN));
                TermId::UNKNOWN
            }
            _ => TermId::UNKNOWN,
        }
    }

    fn array(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        let element = self.derived(expected, Term::Element);
        // An option set is written as an array of its own values.
        let own = self.derived(expected, Term::Likely);
        let wanted = if expected == TermId::UNKNOWN {
            expected
        } else {
            self.out.first(&[element, own])
        };
        let values: Vec<TermId> = node
            .children()
            .map(|it| self.expression(it, wanted))
            .collect();
        let element = if values.is_empty() {
            TermId::UNKNOWN
        } else {
            self.out.union(&values)
        };
        self.out.builtin("Array", &[element])
    }

    fn dictionary(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        let entry = self.derived(expected, Term::Element);
        let arguments = [(0, "key"), (1, "value")].map(|(index, field)| {
            let wanted = self.derived(entry, |of| Term::Part { of, index });
            let values: Vec<TermId> = node
                .fields(field)
                .map(|it| self.expression(it, wanted))
                .collect();
            if values.is_empty() {
                TermId::UNKNOWN
            } else {
                self.out.union(&values)
            }
        });
        self.out.builtin("Dictionary", &arguments)
    }

    fn tuple_literal(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        let (parts, mut values) = (node.parts().skip(1).collect::<Vec<_>>(), Vec::new());
        let is_tuple = node.has(",");
        for (index, part) in (0..u16::MAX).zip(parts.split(|it| matches!(it.kind(), "," | ")"))) {
            let (label, value) = match *part {
                [label, colon, value, ..] if colon.kind() == ":" => (Some(spelling(label)), value),
                [value, ..] => (None, value),
                [] => continue,
            };
            let wanted = if is_tuple {
                self.derived(expected, |of| Term::Part { of, index })
            } else {
                expected
            };
            values.push((label, self.expression(value, wanted)));
        }
        self.tuple(&values)
    }

    /// A term made from another, unless nothing is known of that.
    fn derived(&mut self, of: TermId, term: impl FnOnce(TermId) -> Term) -> TermId {
        if of == TermId::UNKNOWN {
            of
        } else {
            self.out.term(term(of))
        }
    }
}
