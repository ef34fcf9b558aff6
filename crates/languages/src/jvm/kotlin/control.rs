//! Blocks, branches, loops and jumps. Most are expressions, with the value of their last statement.

use callweave_facts::{Space, TermId};

use super::casts::Proof;
use super::properties::is_accessor;
use super::{Extractor, spelling};
use crate::syntax::Node;

/// Whether a branch ends by leaving, so that the code after it runs only if it did not.
fn exits(branch: Node<'_>) -> bool {
    let mut inward = std::iter::successors(Some(branch), |it| it.children().next_back());
    let last = inward.find(|it| !matches!(it.kind(), "control_structure_body" | "statements"));
    last.is_some_and(|it| {
        let callee = it
            .children()
            .next()
            .filter(|_| it.kind() == "call_expression");
        it.kind() == "jump_expression"
            || callee.is_some_and(|it| matches!(it.text(), "error" | "fail" | "TODO"))
    })
}

impl<'t> Extractor<'t> {
    /// Walks every child, and gives the last one's value.
    pub(super) fn statements(&mut self, node: Node<'t>) -> TermId {
        let (mut last, mut children) = (TermId::NOTHING, node.children().peekable());
        while let Some(child) = children.next() {
            if child.kind() != "property_declaration" {
                last = self.expression(child);
                continue;
            }
            let is_member = self.out[self.out.scope()].kind.is_outward();
            let accessors: Vec<Node<'t>> =
                std::iter::from_fn(|| children.next_if(|it| is_member && is_accessor(it)))
                    .collect();
            last = self.nested(child, |this| {
                this.property(child, &accessors);
                TermId::NOTHING
            });
        }
        last
    }

    pub(super) fn block(&mut self, node: Node<'t>) -> TermId {
        self.assuming(&[], |this| this.statements(node))
    }

    fn branch(&mut self, body: Option<Node<'t>>, casts: &[(&'t str, TermId)]) -> TermId {
        body.map_or(TermId::NOTHING, |body| {
            self.assuming(casts, |this| this.statements(body))
        })
    }

    pub(super) fn conditional(&mut self, node: Node<'t>) -> TermId {
        self.out.decision();
        let proof = node
            .field("condition")
            .map(|it| self.condition(it))
            .unwrap_or_default();
        let [then, otherwise] = ["consequence", "alternative"].map(|it| node.field(it));
        let values = [
            self.branch(then, &proof.if_true),
            self.branch(otherwise, &proof.if_false),
        ];
        if then.is_some_and(exits) {
            self.assume(&proof.if_false);
        }
        if otherwise.is_some_and(exits) {
            self.assume(&proof.if_true);
        }
        self.out.union(&values)
    }

    pub(super) fn when(&mut self, node: Node<'t>) -> TermId {
        self.assuming(&[], |this| {
            let subject = node.part("when_subject").map(|it| this.subject(it));
            let entries = node.children().filter(|it| it.kind() == "when_entry");
            let values: Vec<TermId> = entries.map(|it| this.entry(it, subject)).collect();
            this.out.union(&values)
        })
    }

    /// Gives the path that the entries' tests narrow.
    fn subject(&mut self, node: Node<'t>) -> &'t str {
        let Some(written) = node.children().next_back() else {
            return "";
        };
        let value = self.expression(written);
        let Some(variable) = node.part("variable_declaration") else {
            return written.text();
        };
        self.variables(variable, Some(value), None);
        variable.part("simple_identifier").map_or("", spelling)
    }

    fn entry(&mut self, node: Node<'t>, subject: Option<&'t str>) -> TermId {
        let mut proofs = Vec::new();
        let conditions = node.children().filter(|it| it.kind() == "when_condition");
        for test in conditions.filter_map(|it| it.children().next()) {
            self.out.decision();
            proofs.push(match subject {
                Some(path) if test.kind() == "type_test" => self.type_test(path, test),
                _ => self.condition(test),
            });
        }
        let Proof {
            mut if_true,
            if_false,
        } = match proofs.len() {
            1 => proofs.remove(0),
            _ => Proof::default(),
        };
        let guard = node.part("guard_condition");
        if let Some(guard) = guard {
            let more = self.assuming(&if_true, |this| this.condition(guard));
            if_true.extend(more.if_true);
        }
        let value = self.branch(node.part("control_structure_body"), &if_true);
        if guard.is_none() {
            self.assume(&if_false);
        }
        value
    }

    pub(super) fn for_loop(&mut self, node: Node<'t>) {
        self.out.decision();
        let written = node.parts().skip_while(|it| it.kind() != "in").nth(1);
        let all = written.map_or(TermId::UNKNOWN, |it| self.expression(it));
        let iterator = self.implied_call(all, "iterator", &[]);
        let element = self.implied_call(iterator, "next", &[]);
        self.assuming(&[], |this| {
            if let Some(names) = node
                .children()
                .find(|it| it.kind().ends_with("variable_declaration"))
            {
                this.variables(names, Some(element), None);
            }
            this.branch(node.part("control_structure_body"), &[]);
        });
    }

    pub(super) fn while_loop(&mut self, node: Node<'t>) {
        self.out.decision();
        if node.has("do") {
            // Its condition sees the body's variables.
            self.block(node);
        } else if let Some(condition) = node.children().next() {
            let proof = self.condition(condition);
            self.branch(node.part("control_structure_body"), &proof.if_true);
        }
    }

    pub(super) fn attempt(&mut self, node: Node<'t>) -> TermId {
        let mut values = vec![self.branch(node.part("statements"), &[])];
        for handler in node.children().filter(|it| it.kind() == "catch_block") {
            self.out.decision();
            values.push(self.assuming(&[], |this| {
                let (name, caught) = (handler.part("simple_identifier"), this.declared(handler));
                this.local(name.map_or("_", spelling), Space::FIELD, caught, None);
                this.branch(handler.part("statements"), &[])
            }));
        }
        self.branch(node.part("finally_block"), &[]);
        self.out.union(&values)
    }

    pub(super) fn jump(&mut self, node: Node<'t>) -> TermId {
        let value = self.statements(node);
        let label = node.part("label").map(spelling);
        if node.text().starts_with("return")
            && let Some(body) = self
                .bodies
                .iter_mut()
                .rfind(|it| it.label.is_none() || it.label == label)
        {
            body.returned.push(value);
            body.declared
                .into_iter()
                .for_each(|it| self.out.expect(value, it));
        }
        TermId::NOTHING
    }
}
