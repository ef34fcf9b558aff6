//! Choices, and what their conditions prove.

use callweave_facts::{BindingFlags, BranchId, Space, Term, TermId};

use super::{Extractor, callee_name, passed, unbracketed};
use crate::syntax::Node;

/// How deep in a condition `instanceof` is sought. Each operand of a long chain asks about those before it.
const MOST_OPERATORS: u8 = 6;
/// Expressions, other than variables, whose class is remembered at once.
const MOST_PROVEN: usize = 16;
/// Each assignment searches their text.
const MOST_PROVEN_BYTES: usize = 200;

/// Whether the code after a statement is not reached through it.
fn exits(statement: Node<'_>) -> bool {
    let lasts = std::iter::successors(Some(statement), |it| match it.kind() {
        "compound_statement"
        | "colon_block"
        | "expression_statement"
        | "case_statement"
        | "default_statement"
        | "catch_clause" => it.children().next_back(),
        _ => None,
    });
    let last = lasts.last().map_or("", Node::kind);
    matches!(
        last,
        "return_statement" | "throw_expression" | "exit_statement"
    )
}

/// The same for the statement that follows, although code further on may be reached.
fn jumps(statement: Node<'_>) -> bool {
    let last = statement.children().next_back();
    let is_jump = |it: Node<'_>| matches!(it.kind(), "continue_statement" | "break_statement");
    let is_block = matches!(statement.kind(), "compound_statement" | "colon_block");
    exits(statement) || is_jump(statement) || (is_block && last.is_some_and(is_jump))
}

impl<'t> Extractor<'t> {
    /// Code that may not run, and what is proven within it.
    pub(super) fn branch<T>(
        &mut self,
        rival: &mut Option<BranchId>,
        code: Option<Node<'t>>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let proven = self.body.proven.len();
        *rival = Some(self.out.open_branch(*rival));
        let result = walk(self);
        self.out.close_branch(code.is_some_and(exits));
        self.body.proven.truncate(proven);
        result
    }

    pub(super) fn if_statement(&mut self, node: Node<'t>) {
        let (mut rival, mut failed) = (None, Vec::new());
        let (mut settled, mut all_jump) = (Vec::new(), true);
        for arm in std::iter::once(node).chain(node.fields("alternative")) {
            let (condition, body) = (arm.field("condition"), arm.field("body"));
            if let Some(condition) = condition {
                self.out.decision();
                self.expression(condition);
            }
            self.branch(&mut rival, body, |this| {
                for &earlier in failed.iter().rev().take(MOST_OPERATORS.into()) {
                    this.assume(earlier, false);
                }
                condition.into_iter().for_each(|it| this.assume(it, true));
                body.into_iter().for_each(|it| this.statement(it));
            });
            failed.extend(condition);
            all_jump &= body.is_some_and(jumps);
            settled.extend(condition.filter(|_| all_jump));
        }
        settled.into_iter().for_each(|it| self.assume(it, false));
    }

    pub(super) fn switch(&mut self, node: Node<'t>) {
        self.part(node, "condition");
        let tests_cases = tests_cases(node);
        let (mut rival, mut falls) = (None, false);
        for arm in node.field("body").into_iter().flat_map(Node::children) {
            let value = arm.field("value");
            value.into_iter().for_each(|_| self.out.decision());
            // An arm that falls through is no rival of the next.
            rival = rival.filter(|_| !falls);
            self.branch(&mut rival, Some(arm), |this| {
                if let Some(value) = value.filter(|_| tests_cases && !falls) {
                    this.assume(value, true);
                }
                this.statements(arm);
            });
            falls = !arm.children().next_back().is_some_and(jumps);
        }
    }

    pub(super) fn match_expression(&mut self, node: Node<'t>) -> TermId {
        self.part(node, "condition");
        let (mut rival, mut values) = (None, Vec::new());
        for arm in node.field("body").into_iter().flat_map(Node::children) {
            let list = arm.field("conditional_expressions");
            if let Some(list) = list {
                self.out.decision();
                self.walk(list);
            }
            let only = list
                .filter(|it| tests_cases(node) && it.children().count() == 1)
                .and_then(|it| it.children().next());
            values.push(self.value_if(&mut rival, only, true, arm.field("return_expression")));
        }
        self.out.union(&values)
    }

    pub(super) fn conditional(&mut self, node: Node<'t>) -> TermId {
        self.out.decision();
        let (condition, mut rival) = (node.field("condition"), None);
        let tested = condition.map_or(TermId::UNKNOWN, |it| self.value(it));
        let then = match node.field("body") {
            None => tested,
            body => self.value_if(&mut rival, condition, true, body),
        };
        let otherwise = self.value_if(&mut rival, condition, false, node.field("alternative"));
        self.out.union(&[then, otherwise])
    }

    /// An expression that runs only if a condition has this outcome.
    pub(super) fn value_if(
        &mut self,
        rival: &mut Option<BranchId>,
        condition: Option<Node<'t>>,
        outcome: bool,
        node: Option<Node<'t>>,
    ) -> TermId {
        self.branch(rival, node, |this| {
            condition
                .into_iter()
                .for_each(|it| this.assume(it, outcome));
            node.map_or(TermId::UNKNOWN, |it| this.value(it))
        })
    }

    pub(super) fn assume(&mut self, condition: Node<'t>, outcome: bool) {
        self.assume_within(condition, outcome, MOST_OPERATORS);
    }

    fn assume_within(&mut self, condition: Node<'t>, outcome: bool, operators: u8) {
        let (node, Some(operators)) = (unbracketed(condition), operators.checked_sub(1)) else {
            return;
        };
        match (node.field("operator").map_or("", Node::kind), outcome) {
            ("!", _) => (node.field("argument").into_iter())
                .for_each(|it| self.assume_within(it, !outcome, operators)),
            ("&&" | "and", true) | ("||" | "or", false) => (node.fields("left"))
                .chain(node.fields("right"))
                .for_each(|it| self.assume_within(it, outcome, operators)),
            ("instanceof" | "||" | "or", _) => {
                let mut classes = Vec::new();
                if let Some(subject) = instance_tests(node, operators, &mut classes) {
                    self.prove(subject, &classes, outcome);
                }
            }
            _ => {}
        }
    }

    /// `assert(…)` and PHPUnit's assertions return only if their claim holds.
    pub(super) fn assertion(&mut self, call: Node<'t>) {
        let mut arguments = passed(call);
        match (callee_name(call), arguments.next(), arguments.next()) {
            ("assert", Some(claim), _) if call.field("function").is_some() => {
                self.assume(claim, true)
            }
            ("assertTrue", Some(claim), _) => self.assume(claim, true),
            ("assertInstanceOf", Some(class), Some(subject))
                if class.text().ends_with("::class") =>
            {
                let class = Vec::from_iter(class.children().next());
                self.prove(subject, &class, true);
            }
            _ => {}
        }
    }

    fn prove(&mut self, subject: Node<'t>, classes: &[Node<'t>], holds: bool) {
        let classes: Vec<TermId> = classes.iter().map(|&it| self.tested_class(it)).collect();
        let (name, class) = (subject.text(), self.out.union(&classes));
        if subject.kind() != "variable_name" || name == "$this" && self.class.is_some() {
            if holds && self.body.proven.len() < MOST_PROVEN && name.len() <= MOST_PROVEN_BYTES {
                // Each call may give another object.
                let class = if name.contains('(') {
                    self.out.likely(class)
                } else {
                    class
                };
                self.body.proven.push((name, class));
            }
            return;
        }
        let value = self.variable(name);
        let refined = if holds {
            let each: Vec<TermId> = classes.iter().map(|&it| self.narrowed(value, it)).collect();
            self.out.union(&each)
        } else {
            self.out.term(Term::Exclude { value, not: class })
        };
        let binding = self.out.assign(name, refined);
        self.out[binding].flags = BindingFlags::NARROWING;
    }

    /// A value that proves to have an interface keeps the members of its class.
    fn narrowed(&mut self, value: TermId, to: TermId) -> TermId {
        if to == TermId::UNKNOWN {
            return self.out.likely(value);
        }
        let narrow = self.out.term(Term::Narrow { value, to });
        self.out.intersection(&[narrow, value])
    }

    fn tested_class(&mut self, class: Node<'t>) -> TermId {
        match (class.kind(), class.text()) {
            (_, "self" | "static") => self.own_type(&[]),
            ("name" | "qualified_name" | "relative_name", name) => {
                let path = self.silent_path(name, Space::TYPE);
                self.silent_instance(path)
            }
            _ => TermId::UNKNOWN,
        }
    }

    /// An expression's value, with what is proven of it.
    pub(super) fn as_proven(&mut self, node: Node<'t>, value: TermId) -> TermId {
        let Some(&(_, class)) = self.body.proven.iter().rev().find(|it| it.0 == node.text()) else {
            return value;
        };
        match self.out[class] {
            Term::Union(_) | Term::Likely(_) => self.out.first(&[class, value]),
            _ => self.narrowed(value, class),
        }
    }

    pub(super) fn forget_proofs(&mut self, assigned: &str) {
        for (text, _) in &mut self.body.proven {
            if text.contains(assigned) {
                *text = "";
            }
        }
    }
}

/// `switch (true)` or `match (true)`.
fn tests_cases(node: Node<'_>) -> bool {
    (node.field("condition")).is_some_and(|it| unbracketed(it).text() == "true")
}

/// The one subject of `x instanceof A || x instanceof B`.
fn instance_tests<'t>(
    node: Node<'t>,
    operators: u8,
    classes: &mut Vec<Node<'t>>,
) -> Option<Node<'t>> {
    let node = unbracketed(node);
    let (left, right) = (unbracketed(node.field("left")?), node.field("right")?);
    match node.field("operator")?.kind() {
        "instanceof" => {
            classes.push(right);
            let assigned = left
                .field("left")
                .filter(|_| left.kind() == "assignment_expression");
            Some(assigned.unwrap_or(left))
        }
        "||" | "or" => {
            let operators = operators.checked_sub(1)?;
            let subject = instance_tests(left, operators, classes)?;
            instance_tests(right, operators, classes).filter(|it| it.text() == subject.text())
        }
        _ => None,
    }
}
