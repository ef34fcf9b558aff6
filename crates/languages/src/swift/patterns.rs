//! Patterns, and the conditions that hold them.

use callweave_facts::{Space, Term, TermId};

use super::{EITHER, Extractor, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// The conditions of an `if`, a `guard` or a `while`, which the grammar gives as one flat list of parts.
    pub(super) fn conditions(&mut self, parts: &[Node<'t>]) {
        let mut depth = 0;
        let ends_one = |it: &Node<'_>| {
            depth += i32::from(it.kind() == "(") - i32::from(it.kind() == ")");
            depth == 0 && it.kind() == ","
        };
        for condition in parts.split(ends_one) {
            let Some(&first) = condition.first() else {
                continue;
            };
            self.out.decision();
            if !matches!(first.kind(), "case" | "value_binding_pattern") {
                self.expression(first, TermId::UNKNOWN);
                continue;
            }
            let mut halves = condition.split(|it| it.kind() == "=");
            let (mut pattern, value) = (
                halves.next().unwrap_or_default(),
                halves.next().and_then(<[_]>::first),
            );
            let mut declared = None;
            if let [rest @ .., annotation] = pattern
                && annotation.kind() == "type_annotation"
            {
                (pattern, declared) = (rest, Some(self.annotated(*annotation)));
            }
            // `if let name` unwraps what the name already means.
            let value = value.or(pattern.last()).map_or(TermId::UNKNOWN, |&it| {
                self.expression(it, declared.unwrap_or(TermId::UNKNOWN))
            });
            self.pattern(pattern, declared.unwrap_or(value), false);
        }
    }

    /// Matches `value`. Once `binds`, a bare name is a new variable rather than something to compare with.
    pub(super) fn pattern(&mut self, parts: &[Node<'t>], value: TermId, binds: bool) {
        let [first, rest @ ..] = parts else { return };
        let last = rest.last().unwrap_or(first);
        match first.kind() {
            "case" => self.inner_pattern(*first, rest, value, binds),
            "value_binding_pattern" => self.inner_pattern(*first, rest, value, true),
            "is" => _ = self.type_of(Some(*last)),
            "pattern" if rest.first().is_some_and(|it| it.kind() == "as") => {
                let cast = self.type_of(rest.iter().rfind(|it| it.kind() != "?").copied());
                self.inner_pattern(*first, &[*first], cast, binds);
            }
            "pattern" | "switch_pattern" => {
                self.inner_pattern(*first, &first.parts().collect::<Vec<_>>(), value, binds)
            }
            "(" => self.parts_of(rest, value, binds, true),
            "." | "user_type" => self.case_pattern(parts, value, binds),
            "wildcard_pattern" => {}
            "simple_identifier" if first.text() == "self" => {}
            "simple_identifier" if binds => {
                self.out.local(spelling(*first), EITHER, None, Some(value))
            }
            "as_expression" if binds => {
                let cast = self.type_of(first.children().next_back());
                self.inner_pattern(*first, first.field("expr").as_slice(), cast, binds);
            }
            _ => _ = self.expression(*first, value),
        }
    }

    fn inner_pattern(&mut self, at: Node<'t>, parts: &[Node<'t>], value: TermId, binds: bool) {
        self.nested(at, |this| {
            this.pattern(parts, value, binds);
            value
        });
    }

    /// The patterns in some brackets. A lone one `may_be_whole`: brackets around one value make no tuple.
    fn parts_of(&mut self, parts: &[Node<'t>], of: TermId, binds: bool, may_be_whole: bool) {
        let patterns: Vec<Node<'t>> = parts
            .iter()
            .copied()
            .filter(|it| it.kind() == "pattern")
            .collect();
        for (index, &pattern) in (0..u16::MAX).zip(&patterns) {
            let is_whole = may_be_whole && patterns.len() == 1;
            let value = if is_whole {
                of
            } else {
                self.out.term(Term::Part { of, index })
            };
            self.inner_pattern(pattern, &[pattern], value, binds);
        }
    }

    /// `.name(…)` or `Enum.name(…)`.
    fn case_pattern(&mut self, parts: &[Node<'t>], value: TermId, binds: bool) {
        let Some(at) = parts.iter().position(|it| it.kind() == "simple_identifier") else {
            return;
        };
        let (name, payload) = (spelling(parts[at]), &parts[at + 1..]);
        if name == "some" {
            return self.parts_of(payload, value, binds, true);
        }
        let whole = if parts[0].kind() == "user_type" {
            self.type_of(Some(parts[0]))
        } else {
            value
        };
        let class = self.out.term(Term::ClassOf(whole));
        let path = self
            .out
            .member(class, name, Space::FIELD, parts[at].start());
        let arguments = self.out.run(&[]);
        let to = self.out.term(Term::Type { path, arguments });
        let case = self.out.term(Term::Narrow { value, to });
        self.parts_of(payload, case, binds, false);
    }
}
