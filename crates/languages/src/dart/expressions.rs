//! Expressions, other than calls and members.

use callweave_facts::{ReferenceKind, ScopeId, Space, Term, TermId};

use super::functions::NEGATION;
use super::patterns::Names;
use super::{Extractor, children_of_kind, operands};
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.nested(node, |this| this.lower(node))
    }

    /// An expression that stands where a type is declared, which gives a meaning to `.name` and types to a lambda.
    pub(super) fn expected(&mut self, node: Node<'t>, declared: Option<TermId>) -> TermId {
        let Some(declared) = declared else {
            return self.expression(node);
        };
        let value = (self.shorthand(node, declared)).unwrap_or_else(|| self.expression(node));
        self.out.expect(value, declared);
        value
    }

    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> TermId {
        node.field(field)
            .map_or(TermId::UNKNOWN, |it| self.expression(it))
    }

    /// Walks every operand, and gives their values.
    fn values(&mut self, node: Node<'t>) -> Vec<TermId> {
        let all = operands(node).filter(|it| !it.kind().ends_with("operator"));
        all.map(|it| self.expression(it)).collect()
    }

    pub(super) fn last_of(&mut self, node: Node<'t>) -> TermId {
        self.values(node).pop().unwrap_or(TermId::UNKNOWN)
    }

    pub(super) fn this(&mut self, term: fn(ScopeId) -> Term) -> TermId {
        self.class
            .map_or(TermId::UNKNOWN, |it| self.out.term(term(it.members)))
    }

    pub(super) fn awaited(&mut self, value: TermId) -> TermId {
        let future = self.out.builtin("Future", &[]);
        self.out.protocol(future, "$await", &[value])
    }

    fn lower(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "identifier" => {
                let value = self.bare_name(node);
                self.promoted(node.text(), value)
            }
            "this" => self.this(Term::This),
            "super" => self.this(Term::Super),
            "null_literal" => TermId::NOTHING,
            "true" | "false" => self.out.builtin("bool", &[]),
            "decimal_integer_literal" | "hex_integer_literal" => self.out.term(Term::Integer(0)),
            "decimal_floating_point_literal" => self.out.builtin("double", &[]),
            "symbol_literal" => self.out.builtin("Symbol", &[]),
            "string_literal" => self.string(node),
            "list_literal" | "set_or_map_literal" => self.collection(node),
            "record_literal" => self.record_literal(node),
            "function_expression" => self.lambda(node),
            "switch_expression" => self.switch(node),
            "conditional_expression" | "if_element" => self.choice(node, Self::expression),
            "for_element" => self.repetition(node, Self::expression),
            "spread_element" => {
                let all = self.last_of(node);
                self.out.term(Term::Element(all))
            }
            "type_test_expression" | "logical_and_expression" | "logical_or_expression" => {
                self.condition(Some(node));
                self.out.builtin("bool", &[])
            }
            "equality_expression" => {
                self.values(node);
                self.out.builtin("bool", &[])
            }
            "if_null_expression" => {
                self.out.decision();
                let values = self.values(node);
                self.out.union(&values)
            }
            "throw_expression" => {
                self.values(node);
                TermId::NOTHING
            }
            "await_expression" => {
                let value = self.last_of(node);
                self.awaited(value)
            }
            "assignment_expression" => self.assignment(node),
            "pattern_assignment" => self.destructure(node, Names::Assigned),
            "unary_expression" | "postfix_expression" => self.unary(node),
            "type" => self.type_of(node),
            "annotation" => self.annotation(node),
            "label" => TermId::UNKNOWN,
            "parenthesized_expression"
            | "null_assertion_expression"
            | "cascade_null_assertion_expression"
            | "null_aware_expression_element"
            | "null_aware_map_element"
            | "map_element"
            | "type_cast_expression"
            | "type_cast" => self.last_of(node),
            _ if node.field("operator").is_some() => self.binary(node),
            _ => self.selection(node).unwrap_or_else(|| {
                self.statements(node);
                TermId::UNKNOWN
            }),
        }
    }

    fn string(&mut self, node: Node<'t>) -> TermId {
        let pieces = node.children();
        let holes = pieces.flat_map(|it| children_of_kind(it, "template_substitution"));
        for hole in holes.flat_map(Node::children) {
            match hole.kind() {
                _ if hole.text() == "this" => {}
                "identifier_dollar_escaped" => _ = self.bare_name(hole),
                _ => _ = self.expression(hole),
            }
        }
        self.out.term(Term::Text(node.span()))
    }

    fn collection(&mut self, node: Node<'t>) -> TermId {
        let mut arguments = self.type_arguments(node);
        let elements = || operands(node).filter(|it| it.kind() != "type_arguments");
        let declared = Some(&arguments).filter(|it| it.len() == 1).map(|it| it[0]);
        let values: Vec<TermId> = elements().map(|it| self.expected(it, declared)).collect();
        let name = match arguments.len() {
            _ if node.kind() == "list_literal" => "List",
            0 => match elements().find_map(is_entry) {
                Some(false) => "Set",
                None if !values.is_empty() => return self.spread_into_braces(values[0]),
                _ => "Map",
            },
            1 => "Set",
            _ => "Map",
        };
        if arguments.is_empty() {
            arguments.extend((name == "Map").then_some(TermId::UNKNOWN));
            arguments.push(match self.out.union(&values) {
                TermId::NOTHING => TermId::UNKNOWN,
                element => element,
            });
        }
        self.out.builtin(name, &arguments)
    }

    /// `{...all}` is a set if `all` can be made one, and else a map like it.
    fn spread_into_braces(&mut self, element: TermId) -> TermId {
        let Term::Element(all) = self.out[element] else {
            return TermId::UNKNOWN;
        };
        let set = self.out.protocol(all, "toSet", &[]);
        self.out.first(&[set, all])
    }

    fn record_literal(&mut self, node: Node<'t>) -> TermId {
        let (mut fields, mut name) = (Vec::new(), None);
        for part in operands(node) {
            let label = part.part("label").filter(|_| part.kind() == "record_field");
            if let Some(label) = label.or(Some(part).filter(|it| it.kind() == "label")) {
                name = label.children().next().map(Node::text);
            }
            match part.kind() {
                "label" => {}
                "record_field" => fields.push((name.take(), self.last_of(part))),
                _ => fields.push((name.take(), self.expression(part))),
            }
        }
        self.record(fields)
    }

    fn assignment(&mut self, node: Node<'t>) -> TermId {
        let value = self.part(node, "right");
        let Some(left) = node.field("left") else {
            return value;
        };
        let place = self.written(left);
        self.out.expect(value, place);
        if node.has("=") {
            return value;
        }
        if node.has("??=") {
            self.out.decision();
            return self.out.union(&[place, value]);
        }
        place
    }

    fn unary(&mut self, node: Node<'t>) -> TermId {
        if let Some(place) = node.part("assignable_expression") {
            return self.written(place);
        }
        let value = self.last_of(node);
        match node.field("operator").map(|it| (it.text(), it.start())) {
            Some(("!", _)) => self.out.builtin("bool", &[]),
            Some(("-", at)) => self.operate(value, NEGATION, &[], at),
            Some((name, at)) => self.operate(value, name, &[], at),
            None => value,
        }
    }

    fn binary(&mut self, node: Node<'t>) -> TermId {
        let mut values = self.values(node).into_iter();
        let first = values.next().unwrap_or(TermId::UNKNOWN);
        let rest = node.fields("operator").zip(values);
        rest.fold(first, |left, (operator, right)| {
            let result = self.operate(left, operator.text(), &[right], operator.start());
            if !matches!(operator.text(), "+" | "-" | "*" | "%") {
                return result;
            }
            // With an `int` on the left, the language gives the result the type of the right.
            let special = self.out.protocol(left, "$arithmetic", &[right]);
            self.out.first(&[special, result])
        })
    }

    /// An operator refers to its method, but is no call site: nearly all are those of numbers and collections.
    pub(super) fn operate(&mut self, of: TermId, name: &str, with: &[TermId], at: u32) -> TermId {
        if of == TermId::UNKNOWN {
            return of;
        }
        let method = self.out.member(of, name, Space::VALUE, at);
        self.out.silent_call(method, with)
    }

    /// What is assigned to.
    pub(super) fn written(&mut self, node: Node<'t>) -> TermId {
        let place = self.place(node, Space::FIELD, "[]=");
        if let Some(name) = node
            .part("identifier")
            .filter(|_| node.parts().count() == 1)
        {
            self.locals.demote(name.text());
        }
        self.out.mark(place, ReferenceKind::Write);
        place
    }
}

/// Whether an element of `{…}` is a map's. A spread does not tell.
fn is_entry(element: Node<'_>) -> Option<bool> {
    let inner = std::iter::successors(Some(element), |it| match it.kind() {
        "if_element" => it.field("consequence"),
        "for_element" => it.field("body"),
        _ => None,
    });
    let kind = inner.last()?.kind();
    (kind != "spread_element").then(|| kind.ends_with("map_element"))
}
