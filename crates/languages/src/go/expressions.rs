//! Expressions.

use callweave_facts::{ReferenceKind, Space, Term, TermId};

use super::{Extractor, children, field, listed, span, start};
use crate::syntax::Node;

impl Extractor<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> TermId {
        self.nested(node, |this| this.lower(node))
    }

    fn part(&mut self, node: Node<'_>, name: &str) -> TermId {
        field(node, name).map_or(TermId::UNKNOWN, |it| self.expression(it))
    }

    fn lower(&mut self, node: Node<'_>) -> TermId {
        match node.kind() {
            "identifier" => self
                .out
                .name(self.spelling(node), Space::VALUE, start(node)),
            "selector_expression" => {
                let of = self.part(node, "operand");
                let Some(name) = field(node, "field") else {
                    return TermId::UNKNOWN;
                };
                self.out
                    .member(of, self.spelling(name), Space::VALUE, start(name))
            }
            "call_expression" => self.call(node),
            "interpreted_string_literal" | "raw_string_literal" => {
                self.out.term(Term::Text(span(node)))
            }
            "int_literal" | "float_literal" | "rune_literal" | "true" | "false" | "iota" => {
                self.out.term(Term::Integer(0))
            }
            "nil" => TermId::NOTHING,
            "func_literal" => {
                let signature = self.signature(node);
                self.out.term(Term::Function(signature))
            }
            "composite_literal" => {
                let declared = self.type_of(field(node, "type"));
                field(node, "body")
                    .into_iter()
                    .for_each(|it| self.elements(it, declared));
                declared
            }
            "unary_expression" => {
                let operand = self.part(node, "operand");
                if self.spelling(node).starts_with("<-") {
                    self.out.term(Term::Element(operand))
                } else {
                    operand
                }
            }
            "binary_expression" => {
                let (left, right) = (self.part(node, "left"), self.part(node, "right"));
                match field(node, "operator").map_or("", |it| it.kind()) {
                    "&&" | "||" => self.out.decision(),
                    "==" | "!=" | "<" | "<=" | ">" | ">=" => {}
                    "<<" | ">>" => return left,
                    // A literal takes the type of the other side.
                    _ if matches!(self.out[left], Term::Integer(_) | Term::Text(_)) => {
                        return right;
                    }
                    _ => return left,
                }
                self.out.term(Term::Integer(0))
            }
            "index_expression" => {
                let (of, key) = (self.part(node, "operand"), self.part(node, "index"));
                self.out.term(Term::Index { of, key })
            }
            "type_assertion_expression" => {
                self.part(node, "operand");
                self.type_of(field(node, "type"))
            }
            "type_conversion_expression" => self.conversion(node),
            "type_instantiation_expression" => {
                self.instantiated(field(node, "type"), &children(node)[1..])
            }
            "variadic_argument" => {
                let all = self.first_of(node);
                self.out.term(Term::Spread(all))
            }
            "slice_expression" | "parenthesized_expression" | "literal_element" => {
                self.first_of(node)
            }
            _ => self.type_of(Some(node)),
        }
    }

    /// Walks every child, and gives the first one's value.
    fn first_of(&mut self, node: Node<'_>) -> TermId {
        let all: Vec<TermId> = children(node)
            .into_iter()
            .map(|it| self.expression(it))
            .collect();
        all.first().copied().unwrap_or(TermId::UNKNOWN)
    }

    /// The body of a composite literal. A key that is a bare name is a field, unless the type is a map.
    fn elements<'t>(&mut self, body: Node<'t>, declared: TermId) {
        let is_keyed_by_value = matches!(self.out[declared], Term::Builtin { .. });
        let mut element = None;
        for item in children(body) {
            let inner = |it: Node<'t>| it.children().next();
            let key = field(item, "key").and_then(inner);
            match key {
                Some(key) if key.kind() == "identifier" && !is_keyed_by_value => {
                    let written =
                        self.out
                            .member(declared, self.spelling(key), Space::VALUE, start(key));
                    self.out.mark(written, ReferenceKind::Write);
                }
                Some(key) if key.kind() == "literal_value" => {
                    self.inner_elements(key, TermId::UNKNOWN)
                }
                Some(key) => _ = self.expression(key),
                None => {}
            }
            match inner(field(item, "value").unwrap_or(item)) {
                Some(value) if value.kind() == "literal_value" => {
                    let element =
                        *element.get_or_insert_with(|| self.out.term(Term::Element(declared)));
                    self.inner_elements(value, element);
                }
                // Tables of constants can be very long, and say nothing.
                Some(value) if value.parts().next().is_none() && value.kind() != "identifier" => {}
                Some(value) => _ = self.expression(value),
                None => {}
            }
        }
    }

    fn inner_elements(&mut self, body: Node<'_>, declared: TermId) {
        self.nested(body, |this| {
            this.elements(body, declared);
            declared
        });
    }

    /// `f[T](x)` reads as a conversion to a generic type, and is far more often a call.
    fn conversion(&mut self, node: Node<'_>) -> TermId {
        let Some(generic) = field(node, "type").filter(|it| it.kind() == "generic_type") else {
            self.part(node, "operand");
            return self.type_of(field(node, "type"));
        };
        let callee = self.instantiated(field(generic, "type"), &listed(generic, "type_arguments"));
        let argument = self.part(node, "operand");
        self.out.call(callee, &[argument], start(node))
    }

    fn instantiated(&mut self, name: Option<Node<'_>>, arguments: &[Node<'_>]) -> TermId {
        let of = match name.map(|it| (it, children(it))) {
            Some((name, parts)) if parts.is_empty() => {
                self.out
                    .name(self.spelling(name), Space::VALUE, start(name))
            }
            Some((_, parts)) if parts.len() == 2 => {
                let package = self.out.silent_name(self.spelling(parts[0]), Space::VALUE);
                self.out.member(
                    package,
                    self.spelling(parts[1]),
                    Space::VALUE,
                    start(parts[1]),
                )
            }
            _ => TermId::UNKNOWN,
        };
        self.specialised(of, arguments)
    }

    fn specialised(&mut self, of: TermId, arguments: &[Node<'_>]) -> TermId {
        let arguments = self.types_of(arguments);
        let arguments = self.out.run(&arguments);
        self.out.term(Term::Specialise { of, arguments })
    }

    fn call(&mut self, node: Node<'_>) -> TermId {
        let (Some(function), Some(list)) = (field(node, "function"), field(node, "arguments"))
        else {
            return TermId::UNKNOWN;
        };
        let is_cast = function.kind() == "parenthesized_expression"
            && self.spelling(function).starts_with("(*");
        let mut callee = if is_cast {
            self.type_of(Some(function))
        } else {
            self.expression(function)
        };
        if let Some(written) = field(node, "type_arguments") {
            callee = self.specialised(callee, &children(written));
        }
        let makes = matches!(self.spelling(function), "make" | "new");
        let lower = |(index, it)| {
            if makes && index == 0 {
                self.type_of(Some(it))
            } else {
                self.expression(it)
            }
        };
        let arguments: Vec<TermId> = children(list).into_iter().enumerate().map(lower).collect();
        if is_cast {
            return callee;
        }
        self.out.call(callee, &arguments, start(list))
    }
}
