//! Calls, and the members that operators and statements imply.

use callweave_facts::{ReferenceKind, Signature, Space, Term, TermId};

use super::INVOKE;
use super::{Extractor, is_capitalised, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The standard functions that return only if their first argument is true.
const ASSERTIONS: [&str; 3] = ["require", "check", "assertTrue"];

/// A capital may start a class's name, whose constructor is then called.
fn callee_spaces(name: &str) -> Space {
    if is_capitalised(name) {
        Space::VALUE | Space::TYPE
    } else {
        Space::VALUE
    }
}

impl<'t> Extractor<'t> {
    /// A member or an extension, with no reference.
    pub(super) fn implied_member(&mut self, of: TermId, name: &str, space: Space) -> TermId {
        let by = self.out.silent_name(name, Space::EXTENSION);
        let extended = self.out.term(Term::Extended { of, by });
        self.out.silent_member(extended, name, space)
    }

    pub(super) fn member(&mut self, of: TermId, name: Node<'t>, space: Space) -> TermId {
        let member = self.implied_member(of, spelling(name), space);
        let spelling = self.out.intern(spelling(name));
        self.out
            .refer(member, spelling, ReferenceKind::Read, name.start())
    }

    pub(super) fn implied_call(&mut self, of: TermId, name: &str, arguments: &[TermId]) -> TermId {
        let method = self.implied_member(of, name, Space::VALUE);
        self.out.silent_call(method, arguments)
    }

    /// Most operators work on numbers and collections, so one is a reference to its method and no call site.
    pub(super) fn operator(
        &mut self,
        of: TermId,
        name: &str,
        arguments: &[TermId],
        at: Node<'t>,
    ) -> TermId {
        let (method, name) = (
            self.implied_member(of, name, Space::VALUE),
            self.out.intern(name),
        );
        self.out
            .refer(method, name, ReferenceKind::Read, at.start());
        self.out.silent_call(method, arguments)
    }

    pub(super) fn infix_call(&mut self, node: Node<'t>) -> TermId {
        let parts: Vec<Node<'t>> = node.children().collect();
        let [left, name, right] = parts[..] else {
            return self.statements(node);
        };
        let of = self.expression(left);
        let (callee, argument) = (self.member(of, name, Space::VALUE), self.expression(right));
        self.out.call(callee, &[argument], name.start())
    }

    pub(super) fn call(&mut self, node: Node<'t>) -> TermId {
        let (Some(mut written), Some(last)) = (node.children().next(), node.part("call_suffix"))
        else {
            return self.statements(node);
        };
        // The grammar may read `f(a) { … }` as a call of what `f(a)` gives.
        let mut suffix = last;
        if let Some(inner) = written
            .part("call_suffix")
            .filter(|it| !it.has("annotated_lambda"))
            && !last.has("value_arguments")
        {
            (written, suffix) = (written.children().next().unwrap_or(written), inner);
        }
        let (callee, name, of) = self.callee(written);
        let types = self.type_arguments(suffix.part("type_arguments"));
        let callee = self.out.specialised(callee, &types);
        let list = suffix.part("value_arguments");
        let mut arguments = match list {
            Some(list) if of.is_none() && ASSERTIONS.contains(&name) => self.asserted(list),
            _ => self.labelled_arguments(list, name),
        };
        if let Some(trailing) = last.part("annotated_lambda") {
            let label = trailing
                .part("label")
                .map_or(name, |it| it.text().trim_end_matches('@'));
            if let Some(lambda) = trailing.part("lambda_literal") {
                let lambda = self.lambda(lambda, label);
                arguments.push(self.out.keyword(Signature::TRAILING, lambda));
            }
        }
        let call = self.out.call(callee, &arguments, suffix.start());
        match of.filter(|_| name == INVOKE) {
            Some(function) => {
                let direct = self.out.silent_call(function, &arguments);
                self.out.first(&[call, direct])
            }
            None => call,
        }
    }

    /// With its name and its receiver, if it has them.
    fn callee(&mut self, node: Node<'t>) -> (TermId, &'t str, Option<TermId>) {
        if node.kind() == "simple_identifier" {
            return (self.bare_callee(node), spelling(node), None);
        }
        let suffix = node.part("navigation_suffix").filter(|it| !it.has("::"));
        match node
            .children()
            .next()
            .zip(suffix.and_then(|it| it.part("simple_identifier")))
        {
            Some((of, name)) => {
                let (of, spelling) = (self.expression(of), spelling(name));
                (
                    self.member(of, name, callee_spaces(spelling)),
                    spelling,
                    Some(of),
                )
            }
            None => (self.expression(node), "", None),
        }
    }

    /// A local that is not plainly a function is called only if no function has its name.
    fn bare_callee(&mut self, node: Node<'t>) -> TermId {
        let name = spelling(node);
        let mut callee = self
            .out
            .silent_name(name, callee_spaces(name) | Space::EXTENSION);
        if self.known.is_local(name) {
            let local = self.out.silent_name(name, Space::FIELD);
            let invoke = self.implied_member(local, INVOKE, Space::VALUE);
            callee = self.out.first(&[callee, invoke, local]);
        }
        let name = self.out.intern(name);
        self.out
            .refer(callee, name, ReferenceKind::Read, node.start())
    }

    fn asserted(&mut self, list: Node<'t>) -> Vec<TermId> {
        let mut arguments = Vec::new();
        for argument in list.children() {
            if arguments.is_empty() && argument.text().contains("is ") {
                let proof = self.condition(argument);
                self.assume(&proof.if_true);
                arguments.push(self.out.builtin("Boolean", &[]));
            } else {
                arguments.push(self.argument(argument, ""));
            }
        }
        arguments
    }

    pub(super) fn arguments(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        self.labelled_arguments(list, "")
    }

    fn labelled_arguments(&mut self, list: Option<Node<'t>>, label: &'t str) -> Vec<TermId> {
        let all = list.into_iter().flat_map(Node::children);
        all.map(|it| self.argument(it, label)).collect()
    }

    fn argument(&mut self, node: Node<'t>, label: &'t str) -> TermId {
        let Some(written) = node.children().next_back() else {
            return TermId::UNKNOWN;
        };
        let value = match written.kind() {
            _ if node.kind() != "value_argument" => self.expression(node),
            "lambda_literal" => self.nested(written, |this| this.lambda(written, label)),
            // `Int?` takes null, which the shared model's numbers refuse.
            "null_literal" => TermId::UNKNOWN,
            _ => self.expression(written),
        };
        match node.part("simple_identifier") {
            _ if node.has("*") => self.out.term(Term::Spread(value)),
            Some(name) if node.has("=") => self.out.keyword(spelling(name), value),
            _ => value,
        }
    }
}
