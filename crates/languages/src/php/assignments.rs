//! Variables, and all that gives them values.

use callweave_facts::{Bind, ReferenceKind, Term, TermId, Timing};

use super::Extractor;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// One that is used before it is assigned comes from an including file, or is passed by reference.
    pub(super) fn variable(&mut self, name: &'t str) -> TermId {
        if name == "$this" && self.class.is_some() {
            return self.this();
        }
        if !self.body.variables.contains_key(name) {
            self.set_variable(name, TermId::UNKNOWN);
        }
        self.out.silent_name(name, callweave_facts::Space::VALUE)
    }

    pub(super) fn set_variable(&mut self, name: &'t str, value: TermId) {
        let hint = self.body.hints.iter().position(|it| it.0 == name);
        let value = hint.map_or(value, |at| self.body.hints.swap_remove(at).1);
        self.forget_proofs(name);
        if self.body.variables.insert(name, false).is_some() {
            self.out.assign(name, value);
        } else {
            let bind = Bind::variable(Timing::Assigned, None, Some(value));
            self.out.bind_in(self.body.scope, name, bind);
        }
    }

    /// A variable that a closure takes by reference, and so may change at any time.
    pub(super) fn share_variable(&mut self, name: &'t str) -> TermId {
        let value = self.variable(name);
        let value = self.out.union(&[value, TermId::UNKNOWN]);
        self.set_variable(name, value);
        value
    }

    pub(super) fn assignment(&mut self, node: Node<'t>) -> TermId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.walk(node);
        };
        if node.field("operator").is_some() && !node.has("??=") {
            self.expression(right);
            let target = self.expression(left);
            self.out.mark(target, ReferenceKind::Write);
            return target;
        }
        let value = self.value(right);
        if node.has("??=") {
            self.out.decision();
            self.out.open_branch(None);
            let target = self.assign(left, value);
            self.out.close_branch(false);
            return match left.kind() {
                "variable_name" => self.variable(left.text()),
                _ => self.out.union(&[target, value]),
            };
        }
        self.assign(left, value);
        if let Some(is_literal) = self.body.variables.get_mut(left.text()) {
            *is_literal = right.kind() == "array_creation_expression";
        }
        value
    }

    /// Gives the target's own term.
    pub(super) fn assign(&mut self, target: Node<'t>, value: TermId) -> TermId {
        self.nested(target.start(), |this| {
            match target.kind() {
                "variable_name" => this.set_variable(target.text(), value),
                "by_ref" => target.children().for_each(|it| _ = this.assign(it, value)),
                "list_literal" | "array_creation_expression" => this.destructure(target, value),
                _ => return this.store(target, value),
            }
            value
        })
    }

    fn destructure(&mut self, list: Node<'t>, of: TermId) {
        let is_keyed = list.has("=>");
        let (mut index, mut is_key) = (0_u16, is_keyed);
        for part in list.parts() {
            match part.kind() {
                "," => (index, is_key) = (index.saturating_add(1), is_keyed),
                "=>" => is_key = false,
                "list" | "(" | ")" | "[" | "]" => {}
                _ if is_key => _ = self.expression(part),
                _ if is_keyed => {
                    let any = self.out.term(Term::Element(of));
                    self.assign(part, any);
                }
                kind => {
                    let inner = part.children().next();
                    let target = inner.filter(|_| kind == "array_element_initializer");
                    let value = self.out.term(Term::Part { of, index });
                    self.assign(target.unwrap_or(part), value);
                }
            }
        }
    }

    /// An assignment to a property or to an element.
    fn store(&mut self, target: Node<'t>, mut value: TermId) -> TermId {
        self.forget_proofs(target.text());
        let term = self.expression(target);
        let (mut holder, mut written) = (target, term);
        while let ("subscript_expression", Some(inner)) = (holder.kind(), holder.children().next())
        {
            if holder.children().nth(1).is_some() {
                value = self.out.likely(value);
            }
            if let Term::Index { of, .. } = self.out[written] {
                written = of;
            }
            (holder, value) = (inner, self.array_of(value));
        }
        self.out.mark(written, ReferenceKind::Write);
        let owner = holder.field("object").or(holder.field("scope"));
        if let (Some("$this" | "self" | "static"), Some(name)) =
            (owner.map(Node::text), holder.field("name"))
        {
            let is_static = holder.kind() == "scoped_property_access_expression";
            let name = if is_static {
                name.part("name")
            } else {
                Some(name)
            };
            if let Some(name) = name.filter(|it| it.kind() == "name") {
                self.note_assignment(name, value);
            }
        } else if self.body.variables.get(holder.text()) == Some(&true) {
            // In a branch, it stands beside what the array held before.
            self.out.open_branch(None);
            self.out.assign(holder.text(), value);
            self.out.close_branch(false);
        }
        term
    }
}
