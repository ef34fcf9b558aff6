//! Conditions, loops, handlers and patterns. Each is an expression.

use callweave_facts::{BranchId, ReferenceKind, Term, TermId};

use super::literals::{arguments, items};
use super::{Extractor, lists};
use crate::syntax::Node;

/// Whether code ends by leaving, so that what follows it cannot run.
fn exits(node: Node<'_>) -> bool {
    let last = match node.kind() {
        "then" | "else" => items(node).next_back().unwrap_or(node),
        _ => node,
    };
    let called = last
        .field("method")
        .filter(|_| last.field("receiver").is_none());
    last.kind() == "return" || matches!(called.unwrap_or(last).text(), "raise" | "fail")
}

impl<'t> Extractor<'t> {
    pub(super) fn control(&mut self, node: Node<'t>) -> Option<TermId> {
        Some(match node.kind() {
            "then"
            | "else"
            | "do"
            | "begin"
            | "body_statement"
            | "block_body"
            | "in"
            | "pattern"
            | "parenthesized_statements" => self.sequence(node),
            "if" | "elsif" | "conditional" => self.choice(node, "consequence", true),
            "unless" => self.choice(node, "consequence", false),
            "if_modifier" => self.choice(node, "body", true),
            "unless_modifier" => self.choice(node, "body", false),
            "while" | "until" | "while_modifier" | "until_modifier" | "for" => self.repeat(node),
            "case" | "case_match" => self.case(node),
            "rescue_modifier" => {
                self.out.decision();
                let values = ["body", "handler"].map(|it| self.part(node, it));
                self.out.union(&values)
            }
            "match_pattern" | "test_pattern" => {
                let value = self.part(node, "value");
                self.pattern(node.field("pattern"), value);
                TermId::UNKNOWN
            }
            "return" | "next" | "break" => {
                let list = node.part("argument_list");
                let value = match list.map(|it| self.values(it)).unwrap_or_default()[..] {
                    [] => TermId::NOTHING,
                    [only] => only,
                    ref all => self.tuple(all, list?),
                };
                match self.bodies.last_mut() {
                    Some(body) if node.kind() == "return" => body.returned.push(value),
                    _ => {}
                }
                TermId::NOTHING
            }
            "retry" | "redo" => TermId::NOTHING,
            _ => return None,
        })
    }

    /// Statements, and the handlers after them.
    pub(super) fn sequence(&mut self, node: Node<'t>) -> TermId {
        let (mut last, mut results, mut rival) = (TermId::NOTHING, Vec::new(), None);
        let has_handler = node.has("rescue");
        let mut is_tried = has_handler;
        if has_handler {
            self.out.open_branch(None);
        }
        for item in items(node) {
            if item.kind() == "rescue" && std::mem::take(&mut is_tried) {
                self.out.close_branch(false);
            }
            match item.kind() {
                "rescue" => {
                    results.push(self.arm(&mut rival, item.field("body"), |it| it.rescue(item)))
                }
                "ensure" => _ = self.values(item),
                _ => last = self.expression(item),
            }
        }
        results.push(last);
        self.out.union(&results)
    }

    fn rescue(&mut self, node: Node<'t>) {
        self.out.decision();
        let classes = node.field("exceptions").map(|it| self.values(it));
        let caught: Vec<TermId> = (classes.iter().flatten())
            .map(|&it| self.out.type_named(it, &[]))
            .collect();
        let caught = if caught.is_empty() {
            TermId::UNKNOWN
        } else {
            self.out.union(&caught)
        };
        for target in items(node.field("variable")) {
            self.store(target, caught);
        }
    }

    /// One arm of a choice. `enter` says what is known in it.
    fn arm(
        &mut self,
        rival: &mut Option<BranchId>,
        body: Option<Node<'t>>,
        enter: impl FnOnce(&mut Self),
    ) -> TermId {
        *rival = Some(self.out.open_branch(*rival));
        let was_conditional = std::mem::replace(&mut self.here.is_conditional, true);
        enter(self);
        let value = body.map_or(TermId::NOTHING, |it| self.expression(it));
        self.here.is_conditional = was_conditional;
        self.out.close_branch(body.is_some_and(exits));
        value
    }

    fn choice(&mut self, node: Node<'t>, field: &str, holds: bool) -> TermId {
        self.out.decision();
        self.part(node, "condition");
        let assume = |this: &mut Self, holds| {
            node.field("condition")
                .into_iter()
                .for_each(|it| this.assume(it, holds));
        };
        let (then, otherwise, mut rival) = (node.field(field), node.field("alternative"), None);
        let values = [(then, holds), (otherwise, !holds)]
            .map(|(body, holds)| self.arm(&mut rival, body, |it| assume(it, holds)));
        if otherwise.is_none() && then.is_some_and(exits) {
            assume(self, !holds);
        }
        self.out.union(&values)
    }

    /// Narrows the local that a condition tests with `is_a?`. Of a chain of `&&`, the last two operands count.
    pub(super) fn assume(&mut self, condition: Node<'t>, holds: bool) {
        let operator = condition.field("operator").map_or("", Node::kind);
        let (tests, holds) = match operator {
            "!" | "not" => ([condition.field("operand"), None], !holds),
            "&&" | "and" if holds => (["left", "right"].map(|it| condition.field(it)), holds),
            _ => ([Some(condition), None], holds),
        };
        for test in tests.into_iter().flatten() {
            if let (Some(subject), Some(method)) = (test.field("receiver"), test.field("method"))
                && lists("is_a? kind_of? instance_of?", method.text())
                && holds
            {
                self.narrow(subject, arguments(test));
            }
        }
    }

    fn narrow(&mut self, subject: Node<'t>, classes: impl Iterator<Item = Node<'t>>) {
        // `when LIMIT` compares with a value, and says nothing of a class.
        let is_class = |it: &Node<'_>| {
            matches!(it.kind(), "constant" | "scope_resolution")
                && it
                    .field("name")
                    .unwrap_or(*it)
                    .text()
                    .contains(char::is_lowercase)
        };
        let classes: Vec<Node<'_>> = classes.collect();
        let is_local = subject.kind() == "identifier" && self.is_local(subject.text());
        if !is_local || classes.is_empty() || !classes.iter().all(is_class) {
            return;
        }
        let instances = classes.iter().map(|it| {
            let class = self.constant_spelled(it.text());
            self.instance_of(class, &[])
        });
        let instances: Vec<TermId> = instances.collect();
        let to = self.out.union(&instances);
        self.out
            .narrow(subject.text(), |value| Term::Narrow { value, to });
    }

    fn repeat(&mut self, node: Node<'t>) -> TermId {
        self.out.decision();
        let iterated = self.part(node, "value");
        self.out.open_loop();
        self.part(node, "condition");
        self.arm(&mut None, node.field("body"), |this| {
            if let Some(target) = node.field("pattern") {
                let element = this.out.term(Term::Element(iterated));
                this.store(target, element);
            }
        });
        self.out.close_loop();
        TermId::NOTHING
    }

    fn case(&mut self, node: Node<'t>) -> TermId {
        let (subject, value) = (node.field("value"), self.part(node, "value"));
        let (mut results, mut rival) = (Vec::new(), None);
        for clause in items(node).skip(usize::from(subject.is_some())) {
            if !matches!(clause.kind(), "when" | "in_clause") {
                results.push(self.arm(&mut rival, Some(clause), |_| {}));
                continue;
            }
            self.out.decision();
            results.push(self.arm(&mut rival, clause.field("body"), |this| {
                if clause.kind() == "when" {
                    clause
                        .fields("pattern")
                        .for_each(|it| _ = this.expression(it));
                    if let Some(subject) = subject {
                        this.narrow(subject, clause.fields("pattern").flat_map(items));
                    }
                } else {
                    this.pattern(clause.field("pattern"), value);
                    if let Some(subject) = subject {
                        this.narrow(subject, clause.fields("pattern"));
                    }
                    this.part(clause, "guard");
                }
            }));
        }
        self.out.union(&results)
    }

    /// Binds a pattern's names, and gives what it proves of the value.
    fn pattern(&mut self, node: Option<Node<'t>>, value: TermId) -> TermId {
        let Some(node) = node else { return value };
        self.nested(node, |this| match node.kind() {
            "identifier" => this.store(node, value),
            "constant" | "scope_resolution" => {
                let class = this.expression(node);
                this.out.mark(class, ReferenceKind::Type);
                this.instance_of(class, &[])
            }
            "as_pattern" => {
                let value = this.pattern(node.field("value"), value);
                this.pattern(node.field("name"), value)
            }
            "keyword_pattern" => match (node.field("value"), node.field("key")) {
                (None, Some(key)) => this.set_local(key.text(), TermId::UNKNOWN),
                (inner, _) => this.pattern(inner, TermId::UNKNOWN),
            },
            kind if kind.ends_with("splat_parameter")
                || (kind.ends_with("_pattern") && !kind.contains("reference")) =>
            {
                items(node).for_each(|it| _ = this.pattern(Some(it), TermId::UNKNOWN));
                value
            }
            _ => {
                this.expression(node);
                value
            }
        })
    }
}
