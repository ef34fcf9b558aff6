//! Literals, tuples, arrays and anonymous objects.

use callweave_facts::{Space, Term, TermId};

use super::expressions::operands;
use super::types::simple_name;
use super::{ARRAY, Extractor, spelling};
use crate::syntax::Node;

fn number_type(literal: Node<'_>) -> &'static str {
    let text = literal.text().to_ascii_lowercase();
    match text.as_bytes() {
        [.., b'f'] if literal.kind() == "real_literal" => "Single",
        [.., b'm'] => "Decimal",
        _ if literal.kind() == "real_literal" => "Double",
        [.., b'u', b'l'] | [.., b'l', b'u'] => "UInt64",
        [.., b'l'] => "Int64",
        [.., b'u'] => "UInt32",
        _ => "Int32",
    }
}

/// The name that a tuple's part or an anonymous object's member takes from its value.
fn implied_name(value: Node<'_>) -> Option<&str> {
    matches!(value.kind(), "identifier" | "member_access_expression")
        .then(|| spelling(simple_name(value).0))
}

impl<'t> Extractor<'t> {
    /// Whatever is written as its own content.
    pub(super) fn literal(&mut self, node: Node<'t>, expected: Option<TermId>) -> Option<TermId> {
        Some(match node.kind() {
            "null_literal" => TermId::NOTHING,
            "boolean_literal" => self.out.builtin("Boolean", &[]),
            "character_literal" => self.out.builtin("Char", &[]),
            "integer_literal" | "real_literal" => self.out.builtin(number_type(node), &[]),
            "string_literal" | "verbatim_string_literal" | "raw_string_literal" => {
                self.out.term(Term::Text(node.span()))
            }
            "interpolated_string_expression" => {
                node.children()
                    .filter(|it| it.kind() == "interpolation")
                    .for_each(|it| _ = self.last_of(it));
                self.out.term(Term::Text(node.span()))
            }
            "tuple_expression" => {
                let mut parts = Vec::new();
                for (index, part) in (0..u16::MAX).zip(node.children()) {
                    let value = operands(part).next_back().unwrap_or(part);
                    let expected = expected.map(|of| self.out.term(Term::Part { of, index }));
                    parts.push((
                        part.field("name").map(spelling).or(implied_name(value)),
                        self.value(value, expected),
                    ));
                }
                self.tuple(&parts)
            }
            "anonymous_object_creation_expression" => self.anonymous_object(node),
            "array_creation_expression" | "stackalloc_expression" => {
                let array = self.type_of(node.field("type"));
                node.part("initializer_expression")
                    .into_iter()
                    .for_each(|it| _ = self.value(it, Some(array)));
                array
            }
            "implicit_array_creation_expression" => {
                let parts = node.children().flat_map(Node::children);
                let elements: Vec<TermId> = parts.map(|it| self.expression(it)).collect();
                let element = self.out.union(&elements);
                self.out.builtin(ARRAY, &[element])
            }
            "initializer_expression" | "collection_expression" => {
                let instance = expected.unwrap_or(TermId::UNKNOWN);
                self.initialise(instance, node.children());
                instance
            }
            "with_expression" => {
                let instance = self.operand(operands(node).next(), Space::VALUE);
                self.initialise(
                    instance,
                    node.children().filter(|it| it.kind() == "with_initializer"),
                );
                instance
            }
            _ => return None,
        })
    }

    fn anonymous_object(&mut self, node: Node<'t>) -> TermId {
        let (mut parts, mut name, mut all) = (Vec::new(), None, node.parts().peekable());
        while let Some(part) = all.next() {
            if all.next_if(|it| it.kind() == "=").is_some() {
                name = Some(spelling(part));
            } else if !matches!(part.kind(), "new" | "{" | "," | "}") {
                parts.push((name.take().or(implied_name(part)), self.expression(part)));
            }
        }
        self.record(&parts)
    }
}
