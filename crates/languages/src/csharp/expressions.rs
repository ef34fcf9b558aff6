//! Expressions.

use callweave_facts::{ReferenceKind, ScopeId, Space, Span, Term, TermId};

use super::Extractor;
use crate::lowering::Lowering;
use crate::syntax::Node;

/// What stands before a dot may be a value, a type or a namespace.
pub(super) const QUALIFIER: Space = Space::VALUE.union(Space::TYPE);

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.value(node, None)
    }

    /// An expression that stands where a value of some type is expected.
    pub(super) fn value(&mut self, node: Node<'t>, expected: Option<TermId>) -> TermId {
        let value = self.nested(node, |this| this.lower(node, Space::VALUE, expected));
        expected
            .into_iter()
            .for_each(|it| self.out.expect(value, it));
        value
    }

    pub(super) fn operand(&mut self, node: Option<Node<'t>>, space: Space) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| {
            self.nested(node, |this| this.lower(node, space, None))
        })
    }

    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> TermId {
        self.operand(node.field(field), Space::VALUE)
    }

    /// Walks every operand, and gives the last one's value.
    pub(super) fn last_of(&mut self, node: Node<'t>) -> TermId {
        self.last_as(node, None)
    }

    fn last_as(&mut self, node: Node<'t>, expected: Option<TermId>) -> TermId {
        operands(node).fold(TermId::UNKNOWN, |_, it| self.value(it, expected))
    }

    fn lower(&mut self, node: Node<'t>, space: Space, expected: Option<TermId>) -> TermId {
        match node.kind() {
            "identifier" | "generic_name" => self.access(None, node, space),
            "this" => self.this(Term::This),
            "base" => self.this(Term::Super),
            "member_access_expression" => {
                let of = self.operand(node.field("expression"), QUALIFIER);
                self.member_access(of, node, space)
            }
            "qualified_name" | "alias_qualified_name" => {
                let of = match node.field("qualifier") {
                    None => self.path_before(node),
                    qualifier => Some(self.operand(qualifier, QUALIFIER)),
                };
                self.access(of, node, space)
            }
            "conditional_access_expression" => {
                let of = self.part(node, "condition");
                self.conditions.push(of);
                let value = self.operand(node.children().next_back(), space);
                self.conditions.pop();
                value
            }
            "member_binding_expression" => self.member_access(self.condition(), node, space),
            "element_binding_expression" => self.subscript(self.condition(), node),
            "element_access_expression" => {
                let of = self.part(node, "expression");
                node.field("subscript")
                    .map_or(TermId::UNKNOWN, |it| self.subscript(of, it))
            }
            "invocation_expression" => self.invocation(node),
            "object_creation_expression" | "implicit_object_creation_expression" => {
                self.creation(node, expected)
            }
            "lambda_expression" | "anonymous_method_expression" => self.lambda(node),
            "query_expression" => self.query(node),
            "switch_expression" => self.switch_expression(node, expected),
            "assignment_expression" => self.assignment(node),
            "binary_expression" => self.binary(node, expected),
            "conditional_expression" => {
                self.out.decision();
                self.part(node, "condition");
                let arms = ["consequence", "alternative"].map(|it| {
                    node.field(it)
                        .map_or(TermId::UNKNOWN, |it| self.value(it, expected))
                });
                self.out.union(&arms)
            }
            "await_expression" => {
                let task = self.last_of(node);
                self.awaited(task)
            }
            "prefix_unary_expression" | "postfix_unary_expression" => {
                let value = self.last_of(node);
                if node.has("++") || node.has("--") {
                    self.out.mark(value, ReferenceKind::Write);
                }
                value
            }
            "parenthesized_expression"
            | "checked_expression"
            | "ref_expression"
            | "unsafe_expression"
            | "arrow_expression_clause"
            | "expression_element"
            | "collection_element"
            | "when_clause" => self.last_as(node, expected),
            "throw_expression" => {
                self.last_of(node);
                TermId::NOTHING
            }
            "declaration_expression" => {
                let declared = self.declared(node.field("type")).or(expected);
                self.variable(node.field("name"), declared, None);
                declared.unwrap_or(TermId::UNKNOWN)
            }
            _ => self
                .test(node)
                .or_else(|| self.literal(node, expected))
                .unwrap_or_else(|| self.other(node)),
        }
    }

    /// Casts, and what asks about a type.
    fn test(&mut self, node: Node<'t>) -> Option<TermId> {
        let written = node.field("type").or(node.field("right"));
        let result = match node.kind() {
            "cast_expression" | "as_expression" => {
                let to = self.type_of(written);
                node.field("value")
                    .or(node.field("left"))
                    .into_iter()
                    .for_each(|it| _ = self.value(it, Some(to)));
                return Some(to);
            }
            "default_expression" => return Some(self.type_of(written)),
            "is_pattern_expression" => {
                let value = self.part(node, "expression");
                self.pattern(node.field("pattern")?, value);
                "Boolean"
            }
            "is_expression" => {
                self.part(node, "left");
                self.operand(written, QUALIFIER);
                "Boolean"
            }
            "typeof_expression" | "sizeof_expression" => {
                self.type_of(written);
                if node.has("typeof") { "Type" } else { "Int32" }
            }
            _ => return None,
        };
        Some(self.out.builtin(result, &[]))
    }

    fn other(&mut self, node: Node<'t>) -> TermId {
        if node.kind().ends_with("_type") {
            let instance = self.type_of(Some(node));
            return self.out.term(Term::ClassOf(instance));
        }
        node.children().for_each(|it| self.statement(it));
        TermId::UNKNOWN
    }

    fn condition(&self) -> TermId {
        self.conditions.last().copied().unwrap_or(TermId::UNKNOWN)
    }

    pub(super) fn this(&mut self, term: fn(ScopeId) -> Term) -> TermId {
        let own = self.classes.last().map(|it| term(it.members));
        own.map_or(TermId::UNKNOWN, |it| self.out.term(it))
    }

    pub(super) fn awaited(&mut self, task: TermId) -> TermId {
        self.out.silent_member(task, "Result", Space::VALUE)
    }

    fn access(&mut self, of: Option<TermId>, node: Node<'t>, space: Space) -> TermId {
        let (path, types) = self.named(of, node, space);
        self.out.specialised(path, &types)
    }

    fn member_access(&mut self, of: TermId, node: Node<'t>, space: Space) -> TermId {
        let member = self.access(Some(of), node, space);
        let place = node
            .field("name")
            .and_then(|it| it.text().strip_prefix("Item")?.parse::<u16>().ok());
        let Some(index) = place.and_then(|it| it.checked_sub(1)) else {
            return member;
        };
        let part = self.out.term(Term::Part { of, index });
        self.out.first(&[part, member])
    }

    fn subscript(&mut self, of: TermId, keys: Node<'t>) -> TermId {
        self.arguments(keys.children());
        match keys.children().any(|it| it.has("range_expression")) {
            true => of,
            false => self.indexer(of, keys.start()),
        }
    }

    fn assignment(&mut self, node: Node<'t>) -> TermId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.other(node);
        };
        if matches!(left.kind(), "tuple_expression" | "declaration_expression") {
            let value = self.expression(right);
            self.pattern(left, value);
            return value;
        }
        let target = self.expression(left);
        self.out.mark(target, ReferenceKind::Write);
        self.value(right, Some(target));
        target
    }

    fn binary(&mut self, node: Node<'t>, expected: Option<TermId>) -> TermId {
        let (operator, left) = (
            node.field("operator").map_or("", Node::kind),
            self.part(node, "left"),
        );
        let expected = (operator == "??").then(|| expected.unwrap_or(left));
        let written = node.field("right");
        let right = written.map_or(TermId::UNKNOWN, |it| self.value(it, expected));
        let is_text = |term: TermId| matches!(self.out[term], Term::Text(_));
        match operator {
            "&&" | "||" => self.out.decision(),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {}
            "+" if is_text(left) || is_text(right) => {
                return self.out.term(Term::Text(Span::default()));
            }
            "??" => {
                self.out.decision();
                let is_number = written.is_some_and(|it| {
                    it.kind().ends_with("_literal")
                        && !it.kind().contains("string")
                        && right != TermId::NOTHING
                });
                return if is_number { right } else { left };
            }
            "<<" | ">>" | ">>>" => return left,
            _ => return self.out.union(&[left, right]),
        }
        self.out.builtin("Boolean", &[])
    }
}

/// A node's children, with `this` and `base`, which are mere keywords to the grammar.
pub(super) fn operands(node: Node<'_>) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
    node.parts()
        .filter(|it| it.is_named() || matches!(it.kind(), "this" | "base"))
}
