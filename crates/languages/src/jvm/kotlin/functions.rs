//! Functions, constructors and lambdas.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ReferenceKind, Run,
    ScopeId, ScopeKind, Signature, SignatureId, Space, Term, TermId,
};

use super::types::{annotation_in, has_modifier, head, is_type, spaces_of, type_in};
use super::{Body, Extractor, spelling};
use crate::jvm::{ARRAY, CALL, CONSTRUCTOR, TEST_ANNOTATIONS, is_test_path};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The standard functions that pass nothing to their lambda, where `it` is still the outer lambda's.
const WITHOUT_IT: [&str; 7] = [
    "apply",
    "run",
    "with",
    "lazy",
    "buildString",
    "buildList",
    "runCatching",
];

/// The expression after a node's own `=`.
pub(super) fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    node.parts().skip_while(|it| it.kind() != "=").nth(1)
}

impl<'t> Extractor<'t> {
    /// Defines a function or a property. Its type parameters stay in scope until [`Self::close_member`].
    pub(super) fn open_member(
        &mut self,
        name: Node<'t>,
        kind: DefinitionKind,
        node: Node<'t>,
        body: Option<Node<'t>>,
    ) -> (DefinitionId, Run, Option<TermId>) {
        let id = self.declare(name, kind, node, body);
        self.out.enter_definition(id);
        self.modifiers(id, node);
        self.out.open_scope(ScopeKind::Block);
        let type_parameters = self.type_parameters(node);
        let target = node.part("receiver_type").map(|written| {
            let target = self.type_within(written);
            let extension = self.out.open_extension(target, head(written), None);
            self.out[id].scope = self.out[extension].members;
            self.out.close_scope();
            target
        });
        (id, type_parameters, target)
    }

    pub(super) fn close_member(&mut self) {
        self.out.close_scope();
        self.out.leave_definition();
    }

    /// Walks code that runs as a function, in which `this` may be an extension's receiver.
    pub(super) fn within_function<T>(
        &mut self,
        label: &'t str,
        receiver: Option<TermId>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (known, outer) = (self.known.mark(), self.receivers.len());
        let scope = self.out.open_scope(ScopeKind::Function);
        self.out[scope].receiver = receiver;
        self.receivers.extend(receiver.map(|it| (label, it)));
        let result = walk(self);
        self.receivers.truncate(outer);
        self.out.close_scope();
        self.known.forget(known);
        result
    }

    /// The declared type, else that of an expression that is the whole body.
    pub(super) fn function_body(
        &mut self,
        body: Option<Node<'t>>,
        declared: Option<TermId>,
    ) -> Option<TermId> {
        self.bodies.push(Body {
            declared,
            ..Body::default()
        });
        let value = body.map(|it| self.statements(it));
        self.bodies.pop();
        let value = value.filter(|_| body.is_some_and(|it| it.has("=")));
        if let Some((value, declared)) = value.zip(declared) {
            self.out.expect(value, declared);
        }
        declared.or(value)
    }

    pub(super) fn function(&mut self, node: Node<'t>) {
        let (Some(at), body) = (node.part("simple_identifier"), node.part("function_body")) else {
            return;
        };
        let (name, class) = (spelling(at), self.holder());
        let is_extension = node.has("receiver_type");
        let kind = match class {
            Some(_) if !is_extension => DefinitionKind::Method,
            _ => DefinitionKind::Function,
        };
        let (id, type_parameters, target) = self.open_member(at, kind, node, body);
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        self.out[signature].type_parameters = type_parameters;
        self.out[signature].takes_receiver = is_extension;
        let declared = self.declared(node);
        self.out[signature].returns = self.within_function(name, target, |this| {
            this.parameters(signature, node.part("function_value_parameters"));
            this.function_body(body, declared)
        });
        self.close_member();

        let is_test = annotation_in(node, &["Test"]).is_some()
            || (annotation_in(node, TEST_ANNOTATIONS).is_some()
                && is_test_path(&self.out.facts().path));
        let is_required = class.is_some_and(|it| it.is_interface) && body.is_none();
        let is_static = class.is_some_and(|it| it.is_object) && !has_modifier(node, "override");
        let flags = &mut self.out[id].flags;
        flags.set(DefinitionFlags::TEST, is_test);
        flags.set(DefinitionFlags::ASYNC, has_modifier(node, "suspend"));
        flags.set(
            DefinitionFlags::ABSTRACT,
            is_required || has_modifier(node, "abstract"),
        );
        flags.set(
            DefinitionFlags::FINAL,
            is_static || has_modifier(node, "private"),
        );

        let bind = self.item(
            id,
            node,
            if is_extension {
                Space::EXTENSION
            } else {
                Space::VALUE
            },
        );
        self.bind_member(name, bind);
        self.show_function_to_java(name, node, bind, target);
        if name == super::INVOKE && has_modifier(node, "operator") && !is_extension {
            self.bind_invoke(bind);
        }
    }

    /// A companion's `invoke` is called by the name of its class.
    fn bind_invoke(&mut self, bind: Bind) {
        self.out.bind(CALL, bind);
        let host = self.holder().and_then(|it| it.host);
        if let Some(callweave_facts::Owner::Definition(class)) = host.map(|it| self.out[it].owner) {
            let name = self.out[self.out[class].name].to_owned();
            self.out.bind_in(self.out[class].scope, &name, bind);
        }
    }

    pub(super) fn secondary_constructor(&mut self, node: Node<'t>) {
        let (Some(at), Some(class)) = (node.part("constructor"), self.holder()) else {
            return;
        };
        let id = self.declare(at, DefinitionKind::Constructor, node, node.part("{"));
        self.out[id].name = self.out.intern(class.name);
        self.out.bind(CONSTRUCTOR, Bind::item(id, Space::VALUE));
        self.out.enter_definition(id);
        self.modifiers(id, node);
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        self.within_function("", None, |this| {
            this.parameters(signature, node.part("function_value_parameters"));
            if let Some(call) = node.part("constructor_delegation_call") {
                this.delegation(call, class.members, class.superclass);
            }
            this.function_body(node.part("statements"), None);
        });
        self.out.leave_definition();
    }

    /// `this(…)` or `super(…)`.
    fn delegation(&mut self, node: Node<'t>, members: ScopeId, superclass: Option<TermId>) {
        let (list, at) = (node.part("value_arguments"), node.start());
        if node.has("super") {
            let base = superclass.unwrap_or_else(|| self.out.builtin("Object", &[]));
            return self.construction(base, "super", list, at);
        }
        let this = self.out.term(Term::This(members));
        let callee = self.out.silent_member(this, CONSTRUCTOR, Space::VALUE);
        let (name, arguments) = (self.out.intern("this"), self.arguments(list));
        self.out.refer(callee, name, ReferenceKind::Read, at);
        self.out.call(callee, &arguments, at);
    }

    /// In a function's list, modifiers and a default stand beside their parameter. In a class's they stand within.
    pub(super) fn parameters(&mut self, signature: SignatureId, list: Option<Node<'t>>) {
        let parts: Vec<Node<'t>> = list.into_iter().flat_map(Node::parts).collect();
        for group in parts.split(|it| it.kind() == ",") {
            let of_kind =
                |ending: &str| group.iter().copied().find(|it| it.kind().ends_with(ending));
            let Some((node, name)) =
                of_kind("parameter").and_then(|it| Some((it, it.part("simple_identifier")?)))
            else {
                continue;
            };
            let modifiers = of_kind("parameter_modifiers");
            self.annotations(
                modifiers.or(node
                    .part("modifiers")
                    .filter(|_| !node.has("binding_pattern_kind"))),
            );
            let is_rest = has_modifier(node, "vararg")
                || modifiers.is_some_and(|it| it.children().any(|it| it.text() == "vararg"));
            let declared = self.type_within(node);
            let default = group
                .iter()
                .copied()
                .skip_while(|it| it.kind() != "=")
                .nth(1);
            let default = default.or(assigned(node)).map(|it| self.expression(it));
            default
                .into_iter()
                .for_each(|it| self.out.expect(it, declared));
            let kind = if is_rest {
                ParameterKind::Rest
            } else {
                ParameterKind::Positional
            };
            self.out.parameter(
                signature,
                spelling(name),
                kind,
                default.is_some(),
                Some(declared),
            );
            let value = if is_rest {
                self.out.builtin(ARRAY, &[declared])
            } else {
                declared
            };
            self.local(
                spelling(name),
                spaces_of(type_in(node), None),
                Some(value),
                None,
            );
        }
    }

    pub(super) fn anonymous_function(&mut self, node: Node<'t>) -> TermId {
        let signature = self.out.signature();
        let declared = node
            .children()
            .rfind(|&it| is_type(it))
            .map(|it| self.type_of(it));
        self.out[signature].returns = self.within_function("", None, |this| {
            this.parameters(signature, node.part("function_value_parameters"));
            this.function_body(node.part("function_body"), declared)
        });
        self.out.term(Term::Function(signature))
    }

    /// Whether it has a receiver, and an `it`, depends on what it is passed to.
    pub(super) fn lambda(&mut self, node: Node<'t>, label: &'t str) -> TermId {
        let (signature, index) = (self.out.signature(), Signature::RECEIVER);
        let mut receiver = self.out.term(Term::Parameter { signature, index });
        if let Some(script) = self.script {
            receiver = self.out.first(&[receiver, script]);
        }
        let returned = self.within_function(label, Some(receiver), |this| {
            match node.part("lambda_parameters") {
                Some(list) => this.lambda_parameters(signature, list),
                None => this.implicit_parameter(signature, label),
            }
            this.bodies.push(Body {
                label: Some(label),
                ..Body::default()
            });
            let last = node.part("statements").map(|it| this.statements(it));
            let mut returned = this.bodies.pop().unwrap_or_default().returned;
            returned.extend(last);
            returned
        });
        self.out[signature].returns = Some(self.out.union(&returned));
        self.out.term(Term::Function(signature))
    }

    fn lambda_parameters(&mut self, signature: SignatureId, list: Node<'t>) {
        for node in list
            .children()
            .filter(|it| it.kind().ends_with("declaration"))
        {
            let value = self
                .out
                .parameter(signature, "", ParameterKind::Positional, false, None);
            self.variables(node, Some(value), None);
        }
    }

    fn implicit_parameter(&mut self, signature: SignatureId, label: &str) {
        let mut value = self
            .out
            .parameter(signature, "it", ParameterKind::Positional, true, None);
        if self.known.is_local("it") {
            if WITHOUT_IT.contains(&label) {
                return;
            }
            let outer = self.out.silent_name("it", Space::FIELD);
            let outer = self.out.term(Term::Likely(outer));
            value = self.out.first(&[value, outer]);
        }
        self.local("it", Space::FIELD, None, Some(value));
    }

    /// A lambda that stands where no type is expected has no receiver.
    pub(super) fn drop_unproven_receivers(&mut self) {
        for scope in (0..self.out.facts().scopes.len()).map(ScopeId::new) {
            if let Some(receiver) = self.out[scope].receiver
                && let Term::Parameter { signature, .. } = self.out[receiver]
                && self.out[signature].context.is_none()
            {
                self.out[receiver] = Term::Nothing;
            }
        }
    }
}
