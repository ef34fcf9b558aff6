//! Functions, initialisers, subscripts and closures.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeKind, SignatureId,
    Space, Term, TermId, Visibility,
};

use super::modifiers::{attribute_names, has_modifier, is_static};
use super::{Body, EITHER, Extractor, after, is_test_path, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// No closure has more parameters than this, whatever number follows a `$`.
const MOST_ANONYMOUS: u16 = 32;

impl<'t> Extractor<'t> {
    pub(super) fn function(&mut self, node: Node<'t>) {
        let is_member = self.out[self.out.scope()].kind == ScopeKind::Members;
        let (name, kind) = match node.kind() {
            "init_declaration" => (node.part("init"), DefinitionKind::Constructor),
            "deinit_declaration" => (node.part("deinit"), DefinitionKind::Method),
            // Were it a method, it would be a candidate wherever a value of unknown type is indexed.
            "subscript_declaration" => (node.part("subscript"), DefinitionKind::Function),
            "macro_declaration" => (node.part("simple_identifier"), DefinitionKind::Macro),
            _ if is_member => (after(node, "func"), DefinitionKind::Method),
            _ => (after(node, "func"), DefinitionKind::Function),
        };
        let Some(name) = name else { return };
        let body = node.field("body").or(node.part("computed_property"));
        let id = self.open_definition(name, kind, node, body);
        let space = if kind == DefinitionKind::Macro {
            Space::MACRO
        } else {
            Space::VALUE
        };
        self.bind_item(spelling(name), is_static(node), Bind::item(id, space));
        self.flag(id, node);
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        self.open_body(is_static(node), None);
        self.out[signature].type_parameters = self.type_parameters(node);
        self.parameters(signature, node);
        self.out[signature].returns = match kind {
            DefinitionKind::Constructor => self.holders.last().map(|it| it.this),
            _ => after(node, "->").map(|it| self.type_of(Some(it))),
        };
        let expected = self.out[signature].returns.unwrap_or(TermId::UNKNOWN);
        body.into_iter().for_each(|it| _ = self.body(it, expected));
        self.close_body();
        self.out.leave_definition();
    }

    fn flag(&mut self, id: DefinitionId, node: Node<'t>) {
        let definition = &self.out[id];
        let holder = self
            .holders
            .last()
            .filter(|_| definition.kind != DefinitionKind::Function || node.has("subscript"));
        let is_xctest = self.out[definition.name].starts_with("test")
            && holder.is_some_and(|it| it.may_hold_tests)
            && definition.visibility != Visibility::Private
            && !(node.has("parameter") || node.has("->") || is_static(node))
            && (self.has_xctest || is_test_path(&self.out.facts().path));
        let is_abstract = holder.is_some_and(|it| it.is_protocol);
        let flags = &mut self.out[id].flags;
        flags.set(
            DefinitionFlags::TEST,
            is_xctest || attribute_names(node).any(|it| it == "Test"),
        );
        flags.set(DefinitionFlags::ABSTRACT, is_abstract);
        flags.set(DefinitionFlags::ASYNC, node.has("async"));
        flags.set(DefinitionFlags::FINAL, has_modifier(node, "private"));
    }

    /// In static code, bare names find the members of the type itself.
    pub(super) fn open_body(&mut self, is_static: bool, anonymous: Option<SignatureId>) {
        let scope = self.out.open_scope(ScopeKind::Function);
        if is_static {
            self.out[scope].receiver = Some(self.own_class());
        }
        let is_static = is_static || self.bodies.last().is_some_and(|it| it.is_static);
        self.bodies.push(Body {
            expected: TermId::UNKNOWN,
            returned: Vec::new(),
            is_static,
            anonymous,
        });
    }

    pub(super) fn close_body(&mut self) -> Vec<TermId> {
        self.out.close_scope();
        self.bodies.pop().map(|it| it.returned).unwrap_or_default()
    }

    /// Walks the braces of the body that is open, and gives the value of its statement if it has just one.
    pub(super) fn body(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        self.bodies
            .last_mut()
            .into_iter()
            .for_each(|it| it.expected = expected);
        for accessor in node
            .children()
            .filter(|it| it.kind().starts_with("computed_") || it.kind().ends_with("set_clause"))
        {
            self.out.open_scope(ScopeKind::Block);
            let usual = if accessor.kind() == "didset_clause" {
                "oldValue"
            } else {
                "newValue"
            };
            let name = accessor.part("simple_identifier").map_or(usual, spelling);
            self.out.local(name, EITHER, None, Some(expected));
            self.block(accessor.part("statements"), expected);
            self.out.close_scope();
        }
        self.block(node.part("statements"), expected)
    }

    fn parameters(&mut self, signature: SignatureId, function: Node<'t>) {
        let parts: Vec<Node<'t>> = function.parts().collect();
        let (mut locals, is_subscript) = (Vec::new(), function.has("subscript"));
        for (at, &node) in parts
            .iter()
            .enumerate()
            .filter(|it| it.1.kind() == "parameter")
        {
            let Some(name) = node.field("name").map(spelling) else {
                continue;
            };
            let label = match node.field("external_name") {
                Some(written) => spelling(written),
                None if is_subscript => "_",
                None => name,
            };
            let kind = match (label == "_", node.has("...")) {
                (true, false) => ParameterKind::Positional,
                (true, true) => ParameterKind::Rest,
                (false, false) => ParameterKind::KeywordOnly,
                (false, true) => ParameterKind::KeywordRest,
            };
            let mut value = self.annotated(node);
            let is_lazy = node
                .part("parameter_modifiers")
                .is_some_and(|it| it.text().contains("@autoclosure"));
            let declared = match self.out[value] {
                Term::Function(closure) if is_lazy => {
                    self.out[closure].returns.unwrap_or(TermId::UNKNOWN)
                }
                _ => value,
            };
            let default = parts.get(at + 2).filter(|_| parts[at + 1].kind() == "=");
            default
                .into_iter()
                .for_each(|&it| _ = self.expression(it, declared));
            let known_as = if label == "_" { name } else { label };
            self.out
                .parameter(signature, known_as, kind, default.is_some(), Some(declared));
            if node.has("...") {
                value = self.out.builtin("Array", &[value]);
            }
            locals.push((name, value));
        }
        for (name, value) in locals {
            self.out.local(name, EITHER, Some(value), None);
        }
    }

    pub(super) fn closure(&mut self, node: Node<'t>) -> TermId {
        let (signature, head) = (self.out.signature(), node.part("lambda_function_type"));
        self.open_body(false, Some(signature).filter(|_| head.is_none()));
        for capture in node.field("captures").into_iter().flat_map(Node::children) {
            if let Some((name, value)) = capture.field("name").zip(capture.field("value")) {
                let value = self.expression(value, TermId::UNKNOWN);
                self.out.local(spelling(name), EITHER, None, Some(value));
            }
        }
        let list = head.and_then(|it| it.part("lambda_function_type_parameters"));
        for parameter in list.into_iter().flat_map(Node::children) {
            let name = parameter.field("name").map_or("", spelling);
            let declared = parameter.has(":").then(|| self.annotated(parameter));
            let value =
                self.out
                    .parameter(signature, name, ParameterKind::Positional, false, declared);
            self.out.local(name, EITHER, None, Some(value));
        }
        let declared = head
            .and_then(|it| after(it, "->"))
            .map(|it| self.type_of(Some(it)));
        let value = self.body(node, declared.unwrap_or(TermId::UNKNOWN));
        let returned = self.close_body();
        let inferred = if returned.is_empty() {
            value
        } else {
            self.out.union(&returned)
        };
        self.out[signature].returns = declared.or(Some(inferred));
        self.out.term(Term::Function(signature))
    }

    /// `$0`, `$1` and so on, which declare the parameters of the closure around them.
    pub(super) fn anonymous_parameter(&mut self, name: &str) -> Option<TermId> {
        let index = name
            .strip_prefix('$')?
            .parse()
            .ok()
            .filter(|&it| it < MOST_ANONYMOUS)?;
        let signature = self.bodies.last()?.anonymous?;
        while self.out[signature].parameters.len() <= usize::from(index) {
            self.out
                .parameter(signature, "", ParameterKind::Positional, false, None);
        }
        Some(self.out.term(Term::Parameter { signature, index }))
    }
}
