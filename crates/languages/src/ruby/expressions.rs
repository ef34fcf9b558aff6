//! Expressions, constants and operators.

use callweave_facts::{ReferenceKind, ScopeId, Space, Term, TermId};

use super::literals::items;
use super::{Extractor, lists};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.nested(node, |this| this.lower(node))
    }

    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> TermId {
        node.field(field)
            .map_or(TermId::NOTHING, |it| self.expression(it))
    }

    pub(super) fn values(&mut self, node: Node<'t>) -> Vec<TermId> {
        items(node).map(|it| self.expression(it)).collect()
    }

    fn lower(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "string_content" | "heredoc_content" | "escape_sequence" => TermId::UNKNOWN,
            "identifier" => {
                if self.here.is_body && !self.is_local(node.text()) {
                    self.class_macro(node.text(), node);
                }
                self.bare_name(node.text(), node.start())
            }
            "self" => self.here.this,
            "constant" => self.constant(node.text(), self.out.scope(), node.start()),
            "scope_resolution" => self.qualified_constant(node),
            "instance_variable" | "class_variable" => self.field(node),
            "call" => self.call(node),
            "super" => {
                let (callee, rest) = (self.super_method(node), self.spread());
                self.out.call(callee, &[rest], node.start())
            }
            "yield" => {
                let values = node.part("argument_list").map(|it| self.values(it));
                self.yielded(&values.unwrap_or_default());
                TermId::UNKNOWN
            }
            "element_reference" => self.subscript(node),
            "assignment" => self.assignment(node),
            "operator_assignment" => self.update(node),
            "right_assignment_list" => {
                let values = self.values(node);
                self.tuple(&values, node)
            }
            "binary" => self.binary(node),
            "unary" => self.unary(node),
            "pair" => self.pair(node),
            "lambda" => self.lambda(node.field("parameters"), node.field("body")),
            "class" | "module" => self.class(node),
            "singleton_class" => self.singleton_class(node),
            "method" | "singleton_method" => self.method(node),
            "alias" => self.alias(node),
            "undef" => TermId::NOTHING,
            _ => (self.literal(node).or_else(|| self.control(node))).unwrap_or_else(|| {
                self.values(node);
                TermId::UNKNOWN
            }),
        }
    }

    pub(super) fn spread(&mut self) -> TermId {
        self.out.term(Term::Spread(TermId::UNKNOWN))
    }

    /// The values that `list` gave, unless a splat shifts them.
    pub(super) fn tuple(&mut self, values: &[TermId], list: Node<'_>) -> TermId {
        match list.has("splat_argument") {
            true => self.out.builtin("Array", &[]),
            false => self.out.tuple(values),
        }
    }

    /// An instance of a class. Unlike `type_named`, it leaves the class's reference as it is.
    pub(super) fn instance_of(&mut self, path: TermId, arguments: &[TermId]) -> TermId {
        let arguments = self.out.run(arguments);
        self.out.term(Term::Type { path, arguments })
    }

    /// A name that no local can hide, with no reference.
    pub(super) fn free(&mut self, name: &str, scope: ScopeId, space: Space) -> TermId {
        let name = self.out.intern(name);
        self.out.term(Term::Free { name, scope, space })
    }

    pub(super) fn written(&mut self, term: TermId, name: &str, at: u32) -> TermId {
        let name = self.out.intern(name);
        self.out.refer(term, name, ReferenceKind::Read, at)
    }

    pub(super) fn constant(&mut self, name: &str, scope: ScopeId, at: u32) -> TermId {
        let term = self.free(name, scope, Space::TYPE);
        self.written(term, name, at)
    }

    /// The constant that a text such as `A::B` names, with no reference.
    pub(super) fn constant_spelled(&mut self, path: &str) -> TermId {
        let (scope, path) = match path.strip_prefix("::") {
            Some(rest) => (ScopeId::ROOT, rest),
            None => (self.out.scope(), path),
        };
        let mut names = path.split("::");
        let first = self.free(names.next().unwrap_or_default(), scope, Space::TYPE);
        names.fold(first, |of, it| self.out.silent_member(of, it, Space::TYPE))
    }

    fn qualified_constant(&mut self, node: Node<'t>) -> TermId {
        let of = node.field("scope").map(|it| self.expression(it));
        match (of, node.field("name")) {
            (Some(of), Some(name)) => self.out.member_at(of, name, Space::TYPE),
            (None, Some(name)) => self.constant(name.text(), ScopeId::ROOT, name.start()),
            _ => TermId::UNKNOWN,
        }
    }

    /// `key:` alone stands for `key: key`.
    pub(super) fn pair(&mut self, node: Node<'t>) -> TermId {
        self.part(node, "key");
        match (node.field("value"), node.field("key")) {
            (Some(value), _) => self.expression(value),
            (None, Some(key)) if key.text().starts_with(char::is_uppercase) => {
                self.constant(key.text(), self.out.scope(), key.start())
            }
            (None, Some(key)) => self.bare_name(key.text(), key.start()),
            _ => TermId::UNKNOWN,
        }
    }

    fn subscript(&mut self, node: Node<'t>) -> TermId {
        let (of, keys) = self.subscript_parts(node);
        let element = self.send(of, "[]", &keys, bracket_of(node));
        let is_slice = keys.len() > 1 || node.has("range");
        if is_slice {
            self.out.likely(of)
        } else {
            element
        }
    }

    pub(super) fn subscript_parts(&mut self, node: Node<'t>) -> (TermId, Vec<TermId>) {
        let of = self.part(node, "object");
        (of, self.arguments(items(node).skip(1)))
    }

    fn binary(&mut self, node: Node<'t>) -> TermId {
        let (Some(left), Some(operator)) = (node.field("left"), node.field("operator")) else {
            self.values(node);
            return TermId::UNKNOWN;
        };
        let first = self.expression(left);
        if lists("&& and || or", operator.kind()) {
            let is_both = matches!(operator.kind(), "&&" | "and");
            self.out.decision();
            self.out.open_branch(None);
            self.assume(left, is_both);
            let second = self.part(node, "right");
            self.out.close_branch(false);
            return if is_both {
                second
            } else {
                self.out.union(&[first, second])
            };
        }
        let second = self.part(node, "right");
        let name = match operator.kind() {
            "!=" => "==",
            "!~" => "=~",
            name => name,
        };
        self.send(first, name, &[second], operator.start())
    }

    fn unary(&mut self, node: Node<'t>) -> TermId {
        let operand = self.part(node, "operand");
        let is_number = node.has("integer") || node.has("float");
        match node.field("operator").map_or("", Node::kind) {
            "-" | "+" if is_number => operand,
            "-" => self.send(operand, "-@", &[], node.start()),
            "+" => self.send(operand, "+@", &[], node.start()),
            "~" => self.send(operand, "~", &[], node.start()),
            _ => self.out.builtin("TrueClass", &[]),
        }
    }
}

pub(super) fn bracket_of(subscript: Node<'_>) -> u32 {
    subscript.part("[").unwrap_or(subscript).start()
}
