//! Expressions.

use callweave_facts::{ReferenceKind, Space, Term, TermId};

use super::{CONSTANT, Extractor, quoted};
use crate::lowering::Lowering;
use crate::syntax::Node;

pub(super) fn is_name(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "name" | "qualified_name" | "relative_name" | "relative_scope"
    )
}

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.nested(node.start(), |this| {
            let value = this.lower(node);
            this.as_proven(node, value)
        })
    }

    /// An expression whose value is kept. Only an argument needs a literal's text.
    pub(super) fn value(&mut self, node: Node<'t>) -> TermId {
        let term = self.expression(node);
        match self.out[term] {
            Term::Text(_) | Term::Integer(_) => TermId::NOTHING,
            _ => term,
        }
    }

    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> TermId {
        node.field(field)
            .map_or(TermId::UNKNOWN, |it| self.expression(it))
    }

    /// Walks every child, and gives the last one's value.
    pub(super) fn walk(&mut self, node: Node<'t>) -> TermId {
        node.children()
            .fold(TermId::UNKNOWN, |_, it| self.value(it))
    }

    fn lower(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "variable_name" => self.variable(node.text()),
            "name" | "qualified_name" | "relative_name" => {
                self.path(node.text(), CONSTANT, node.start())
            }
            "member_access_expression" | "nullsafe_member_access_expression" => {
                let of = self.part(node, "object");
                self.member(of, node.field("name"), Space::FIELD)
            }
            "scoped_property_access_expression" => {
                let of = self.scope(node.field("scope"));
                let name = node.field("name").map(|it| it.part("name").unwrap_or(it));
                self.member(of, name, Space::FIELD)
            }
            "class_constant_access_expression" => self.class_constant(node),
            "function_call_expression" => self.function_call(node),
            "member_call_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression" => self.method_call(node),
            "object_creation_expression" => self.creation(node),
            "anonymous_function" => self.closure(node),
            "arrow_function" => self.arrow_function(node),
            "assignment_expression"
            | "reference_assignment_expression"
            | "augmented_assignment_expression" => self.assignment(node),
            "update_expression" => {
                let target = self.walk(node);
                self.out.mark(target, ReferenceKind::Write);
                TermId::NOTHING
            }
            "binary_expression" => self.binary(node),
            "conditional_expression" => self.conditional(node),
            "match_expression" => self.match_expression(node),
            "array_creation_expression" => self.array(node),
            "subscript_expression" => self.subscript(node),
            "yield_expression" => {
                let mut value = self.walk(node);
                if node.has("yield from") {
                    value = self.out.term(Term::Element(value));
                }
                self.body.yielded.push(value);
                TermId::UNKNOWN
            }
            "cast_expression" => {
                self.part(node, "value");
                match node.field("type").map_or("", Node::text) {
                    "array" => self.array_of(TermId::UNKNOWN),
                    "object" => TermId::UNKNOWN,
                    _ => TermId::NOTHING,
                }
            }
            "include_expression"
            | "include_once_expression"
            | "require_expression"
            | "require_once_expression" => {
                self.inclusion(node);
                TermId::UNKNOWN
            }
            "clone_expression" => match node.has("arguments") {
                true => (self.arguments(node).first().copied()).unwrap_or(TermId::UNKNOWN),
                false => self.walk(node),
            },
            "parenthesized_expression"
            | "error_suppression_expression"
            | "by_ref"
            | "sequence_expression"
            | "array_element_initializer" => self.walk(node),
            "variadic_unpacking" => {
                let all = self.walk(node);
                self.out.term(Term::Element(all))
            }
            "string" | "nowdoc" => self.out.term(Term::Text(node.span())),
            "encapsed_string" if quoted(node).is_some() => self.out.term(Term::Text(node.span())),
            "integer" => {
                (node.text().parse()).map_or(TermId::NOTHING, |it| self.out.term(Term::Integer(it)))
            }
            "null" | "boolean" | "float" => TermId::NOTHING,
            "encapsed_string" | "heredoc" | "unary_op_expression" | "throw_expression" => {
                self.walk(node);
                TermId::NOTHING
            }
            _ => {
                node.children().for_each(|it| self.statement(it));
                TermId::UNKNOWN
            }
        }
    }

    /// Unknown if the name is computed.
    pub(super) fn member(&mut self, of: TermId, name: Option<Node<'t>>, space: Space) -> TermId {
        match name {
            Some(name) if name.kind() == "name" && !self.is_in_braces(name) => {
                self.out.member_at(of, name, space)
            }
            _ => {
                name.into_iter().for_each(|it| _ = self.expression(it));
                TermId::UNKNOWN
            }
        }
    }

    fn is_in_braces(&self, node: Node<'_>) -> bool {
        let before = self.text.get(..node.bytes().start);
        before.is_some_and(|it| it.trim_end().ends_with('{'))
    }

    /// What stands before `::`.
    pub(super) fn scope(&mut self, node: Option<Node<'t>>) -> TermId {
        let Some(node) = node else {
            return TermId::UNKNOWN;
        };
        let instance = match node.text() {
            "self" | "static" => self.this(),
            "parent" => return self.as_parent(),
            name if is_name(node) => self.instance(name, &[], node.start()),
            _ => self.value(node),
        };
        self.out.term(Term::ClassOf(instance))
    }

    fn class_constant(&mut self, node: Node<'t>) -> TermId {
        let mut parts = node.children();
        let (scope, name) = (parts.next(), parts.next());
        let instance = match (scope.map(Node::text), name.map(Node::text)) {
            (Some("self"), Some("class")) => self.own_type(&[]),
            (Some("parent"), Some("class")) => self.parent(),
            (_, Some("class")) => return self.scope(scope),
            _ => {
                let of = self.scope(scope);
                return self.member(of, name, CONSTANT);
            }
        };
        self.out.term(Term::ClassOf(instance))
    }

    fn binary(&mut self, node: Node<'t>) -> TermId {
        let (left, right) = (node.field("left"), node.field("right"));
        let first = left.map_or(TermId::UNKNOWN, |it| self.value(it));
        match node.field("operator").map_or("", Node::kind) {
            "instanceof" => _ = self.scope(right),
            operator @ ("&&" | "and" | "||" | "or") => {
                self.out.decision();
                self.value_if(&mut None, left, matches!(operator, "&&" | "and"), right);
            }
            "??" => {
                self.out.decision();
                let second = self.value_if(&mut None, None, true, right);
                return self.out.union(&[first, second]);
            }
            "|>" => {
                let callee = self.part(node, "right");
                return self.out.silent_call(callee, &[first]);
            }
            // It also joins arrays.
            "+" => {
                let second = right.map_or(TermId::UNKNOWN, |it| self.value(it));
                return self.out.union(&[first, second]);
            }
            _ => _ = self.part(node, "right"),
        }
        TermId::NOTHING
    }

    fn array(&mut self, node: Node<'t>) -> TermId {
        let values: Vec<TermId> = node.children().map(|it| self.value(it)).collect();
        let is_list = !node
            .children()
            .any(|it| it.has("=>") || it.has("variadic_unpacking"));
        let array = self.array_holding(&values, is_list);
        // `[$object, 'method']` is a callable.
        let method = node.children().nth(1).and_then(|it| it.children().next());
        match (&values[..], method.zip(method.and_then(quoted))) {
            (&[of, _], Some((node, name))) if is_list && of != TermId::NOTHING => {
                let member = self.out.silent_member(of, name, Space::VALUE);
                let member = self.out.likely(member);
                self.mention(member, name, ReferenceKind::Read, node.start());
                self.out.first(&[member, array])
            }
            _ => array,
        }
    }

    fn subscript(&mut self, node: Node<'t>) -> TermId {
        let mut parts = node.children();
        let of = parts
            .next()
            .map_or(TermId::UNKNOWN, |it| self.expression(it));
        let key = parts
            .next()
            .map_or(TermId::UNKNOWN, |it| self.expression(it));
        self.out.term(Term::Index { of, key })
    }
}
