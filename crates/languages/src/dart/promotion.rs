//! Conditions, and the types to which they promote variables.

use callweave_facts::{ScopeKind, Term, TermId};
use rustc_hash::FxHashMap;

use super::{Extractor, operands};
use crate::syntax::Node;

/// More tests than this in one condition are not kept, so that a long chain stays linear.
const MOST_PROMOTIONS: usize = 16;

/// Variables, each with a type that it is known to have.
pub(super) type Promotions<'t> = Vec<(&'t str, TermId)>;

/// What holds if a condition is true, and if it is false.
#[derive(Default)]
pub(super) struct Outcomes<'t> {
    pub when_true: Promotions<'t>,
    pub when_false: Promotions<'t>,
}

/// The locals in scope.
#[derive(Default)]
pub(super) struct Locals<'t> {
    /// For each name, `None` for a declaration and a type for each promotion since, innermost last.
    states: FxHashMap<&'t str, Vec<Option<TermId>>>,
    /// The name of each of those, oldest first.
    order: Vec<&'t str>,
}

impl<'t> Locals<'t> {
    pub fn declare(&mut self, name: &'t str) {
        self.push(name, None);
    }

    fn push(&mut self, name: &'t str, state: Option<TermId>) {
        self.states.entry(name).or_default().push(state);
        self.order.push(name);
    }

    fn state(&self, name: &str) -> Option<Option<TermId>> {
        self.states.get(name)?.last().copied()
    }

    /// An assignment undoes a variable's promotions.
    pub fn demote(&mut self, name: &str) {
        let states = self.states.get_mut(name).into_iter().flatten().rev();
        states
            .take_while(|it| it.is_some())
            .for_each(|it| *it = None);
    }

    fn truncate(&mut self, count: usize) {
        for name in self.order.drain(count..) {
            self.states.get_mut(name).and_then(Vec::pop);
        }
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn scoped<T>(&mut self, kind: ScopeKind, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.out.open_scope(kind);
        let result = self.assuming(&[], walk);
        self.out.close_scope();
        result
    }

    pub(super) fn assuming<T>(
        &mut self,
        promotions: &[(&'t str, TermId)],
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let count = self.locals.order.len();
        self.promote(promotions);
        let result = walk(self);
        self.locals.truncate(count);
        result
    }

    /// For the rest of the current scope.
    pub(super) fn promote(&mut self, promotions: &[(&'t str, TermId)]) {
        for &(name, to) in promotions {
            self.locals.push(name, Some(to));
        }
    }

    pub(super) fn promoted(&mut self, name: &str, value: TermId) -> TermId {
        match self.locals.state(name).flatten() {
            Some(to) => self.out.term(Term::Narrow { value, to }),
            None => value,
        }
    }

    /// What a successful test of `subject` for a type promotes.
    pub(super) fn promotion(&self, subject: Option<Node<'t>>, to: TermId) -> Promotions<'t> {
        let name = subject.filter(|it| it.kind() == "identifier" && to != TermId::UNKNOWN);
        let is_promotable =
            |name: &&str| self.locals.state(name).is_some() || self.stable_fields.contains(name);
        Vec::from_iter(
            name.map(Node::text)
                .filter(is_promotable)
                .map(|it| (it, to)),
        )
    }

    pub(super) fn condition(&mut self, node: Option<Node<'t>>) -> Outcomes<'t> {
        let mut outcomes = Outcomes::default();
        if let Some(node) = node {
            self.nested(node, |this| {
                outcomes = this.lower_condition(node);
                TermId::NOTHING
            });
        }
        outcomes
    }

    fn lower_condition(&mut self, node: Node<'t>) -> Outcomes<'t> {
        let (first, last) = (operands(node).next(), operands(node).last());
        match node.kind() {
            "parenthesized_expression" => self.condition(first),
            "unary_expression" if node.has("negation_operator") => self.condition(last).negated(),
            "logical_and_expression" => {
                self.out.decision();
                let left = self.condition(first).when_true;
                let right = self.assuming(&left, |this| this.condition(last).when_true);
                Outcomes::of([left, right].concat())
            }
            "logical_or_expression" => {
                self.out.decision();
                let left = self.condition(first).when_false;
                let right = self.assuming(&left, |this| this.condition(last).when_false);
                Outcomes::of([left, right].concat()).negated()
            }
            "type_test_expression" => {
                first.into_iter().for_each(|it| _ = self.expression(it));
                let to = last.and_then(|it| self.declared_in(it));
                let outcomes = Outcomes::of(self.promotion(first, to.unwrap_or(TermId::UNKNOWN)));
                match last.and_then(|it| it.part("is_operator")) {
                    Some(operator) if operator.has("!") => outcomes.negated(),
                    _ => outcomes,
                }
            }
            _ => {
                self.expression(node);
                Outcomes::default()
            }
        }
    }
}

impl<'t> Outcomes<'t> {
    pub fn of(mut when_true: Promotions<'t>) -> Self {
        when_true.truncate(MOST_PROMOTIONS);
        Self {
            when_true,
            when_false: Vec::new(),
        }
    }

    fn negated(self) -> Self {
        Self {
            when_true: self.when_false,
            when_false: self.when_true,
        }
    }
}
