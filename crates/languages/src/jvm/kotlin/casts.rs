//! Smart casts. A test narrows a name or a path such as `node.left`, which is known again by its text.

use callweave_facts::{ScopeKind, Term, TermId};

use super::Extractor;
use super::types::type_in;
use crate::syntax::Node;

/// How far back a name is looked for, which keeps generated code linear.
const MOST_EXAMINED: usize = 192;

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    Local,
    Is(TermId),
    /// A cast that an assignment has undone.
    Spent,
}

/// What holds at this point of the walk, oldest first.
#[derive(Default)]
pub(super) struct Known<'t> {
    facts: Vec<(&'t str, Fact)>,
}

/// What a condition proves if it is true, and if it is false.
#[derive(Default)]
pub(super) struct Proof<'t> {
    pub if_true: Vec<(&'t str, TermId)>,
    pub if_false: Vec<(&'t str, TermId)>,
}

impl Proof<'_> {
    fn negated(self) -> Self {
        Self {
            if_true: self.if_false,
            if_false: self.if_true,
        }
    }
}

impl<'t> Known<'t> {
    pub fn mark(&self) -> usize {
        self.facts.len()
    }

    pub fn forget(&mut self, mark: usize) {
        self.facts.truncate(mark);
    }

    fn recent(&self) -> impl Iterator<Item = (&'t str, Fact)> {
        self.facts.iter().rev().take(MOST_EXAMINED).copied()
    }

    pub fn declare(&mut self, name: &'t str) {
        self.facts.push((name, Fact::Local));
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.recent().any(|it| it == (name, Fact::Local))
    }

    pub fn assign(&mut self, path: &str) {
        let recent = self.facts.iter_mut().rev().take(MOST_EXAMINED);
        for fact in recent.filter(|it| it.1 != Fact::Local && starts(it.0, path)) {
            fact.1 = Fact::Spent;
        }
    }

    fn cast(&self, path: &str) -> Option<TermId> {
        let mut standing = self
            .recent()
            .take_while(|it| it.1 != Fact::Local || !starts(path, it.0));
        standing.find_map(|it| match it.1 {
            Fact::Is(to) if it.0 == path => Some(to),
            _ => None,
        })
    }
}

fn starts(path: &str, first: &str) -> bool {
    path.strip_prefix(first)
        .is_some_and(|it| it.is_empty() || it.starts_with('.'))
}

impl<'t> Extractor<'t> {
    pub(super) fn narrowed(&mut self, node: Node<'t>, value: TermId) -> TermId {
        match self.known.cast(node.text()) {
            Some(to) => self.out.term(Term::Narrow { value, to }),
            None => value,
        }
    }

    /// Holds to the end of the current block.
    pub(super) fn assume(&mut self, casts: &[(&'t str, TermId)]) {
        for &(path, to) in casts {
            self.known.facts.push((path, Fact::Is(to)));
        }
    }

    /// Walks a block in which some casts hold. One of `this` gives bare names the members of its type.
    pub(super) fn assuming<T>(
        &mut self,
        casts: &[(&'t str, TermId)],
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (known, scope) = (self.known.mark(), self.out.open_scope(ScopeKind::Block));
        if let Some(&(_, to)) = casts.iter().rfind(|it| it.0 == "this") {
            let value = self.this(None);
            self.out[scope].receiver = Some(self.out.term(Term::Narrow { value, to }));
        }
        self.assume(casts);
        let result = walk(self);
        self.out.close_scope();
        self.known.forget(known);
        result
    }

    /// `is Type` or `!is Type`, written in `test`.
    pub(super) fn type_test(&mut self, path: &'t str, test: Node<'t>) -> Proof<'t> {
        let if_true = vec![(path, self.type_within(test))];
        let proof = Proof {
            if_true,
            ..Proof::default()
        };
        if test.has("!") {
            proof.negated()
        } else {
            proof
        }
    }

    pub(super) fn condition(&mut self, node: Node<'t>) -> Proof<'t> {
        let mut proof = Proof::default();
        self.nested(node, |this| {
            proof = this.prove(node);
            TermId::NOTHING
        });
        proof
    }

    fn prove(&mut self, node: Node<'t>) -> Proof<'t> {
        let (Some(left), Some(right)) = (node.children().next(), node.children().next_back())
        else {
            self.expression(node);
            return Proof::default();
        };
        match node.kind() {
            "parenthesized_expression" | "guard_condition" | "value_argument" => {
                self.condition(right)
            }
            "prefix_expression" if node.has("!") => self.condition(right).negated(),
            "check_expression" if type_in(node).is_some() => {
                self.expression(left);
                self.type_test(left.text(), node)
            }
            "conjunction_expression" | "disjunction_expression" => {
                self.out.decision();
                // `a || b` is `!(!a && !b)`.
                let turned = |it: Proof<'t>| if node.has("||") { it.negated() } else { it };
                let mut if_true = turned(self.condition(left)).if_true;
                let second = self.assuming(&if_true, |this| this.condition(right));
                if_true.extend(turned(second).if_true);
                if_true.truncate(MOST_EXAMINED);
                turned(Proof {
                    if_true,
                    ..Proof::default()
                })
            }
            _ => {
                self.expression(node);
                Proof::default()
            }
        }
    }
}
