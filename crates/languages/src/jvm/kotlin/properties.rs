//! Properties and local variables.

use callweave_facts::{
    Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeKind,
    SignatureId, Space, Term, TermId,
};

use super::functions::assigned;
use super::types::{has_modifier, spaces_of, type_in};
use super::{Class, Extractor, spelling};
use crate::jvm::ARRAY;
use crate::lowering::Lowering;
use crate::syntax::Node;

pub(super) fn is_accessor(node: &Node<'_>) -> bool {
    matches!(node.kind(), "getter" | "setter")
}

impl<'t> Extractor<'t> {
    /// The class in whose body the code stands directly.
    pub(super) fn holder(&self) -> Option<Class<'t>> {
        self.classes
            .last()
            .copied()
            .filter(|it| it.members == self.out.scope())
    }

    /// A companion's members are also its class's, for subclasses, imports and Java.
    pub(super) fn bind_member(&mut self, name: &str, bind: Bind) {
        self.out.bind(name, bind);
        if let Some(host) = self.holder().and_then(|it| it.host) {
            let flags = BindingFlags::STATIC;
            self.out.bind_in(host, name, Bind { flags, ..bind });
        }
    }

    /// One that has code of its own, or takes part in overriding, is a method at heart.
    fn kind_of_property(&self, node: Node<'t>, has_code: bool) -> DefinitionKind {
        let is_virtual = ["override", "open", "abstract"]
            .iter()
            .any(|it| has_modifier(node, it));
        match self.holder() {
            _ if has_modifier(node, "const") => DefinitionKind::Constant,
            _ if has_code || is_virtual || node.has("receiver_type") => DefinitionKind::Property,
            Some(class) if class.is_interface => DefinitionKind::Property,
            Some(_) => DefinitionKind::Field,
            None => DefinitionKind::Variable,
        }
    }

    /// `later` are the accessors that the grammar leaves beside it.
    pub(super) fn property(&mut self, node: Node<'t>, later: &[Node<'t>]) {
        let variable = node.part("variable_declaration");
        let name = variable.and_then(|it| it.part("simple_identifier"));
        let is_member = self.out[self.out.scope()].kind.is_outward();
        let (Some(variable), Some(name), true) = (variable, name, is_member) else {
            return self.local_property(node);
        };
        let accessors: Vec<Node<'t>> = node
            .children()
            .filter(is_accessor)
            .chain(later.iter().copied())
            .collect();
        let has_code = accessors.iter().any(|it| it.has("function_body"));
        let (kind, class) = (self.kind_of_property(node, has_code), self.holder());
        let (id, _, target) = self.open_member(name, kind, node, None);
        self.out[id].header.end = variable.span().end;
        self.out[id].span.end = later.last().unwrap_or(&node).span().end;
        let is_required = class.is_some_and(|it| it.is_interface) && !has_code;
        let flags = &mut self.out[id].flags;
        flags.set(
            DefinitionFlags::ABSTRACT,
            is_required || has_modifier(node, "abstract"),
        );
        flags.set(DefinitionFlags::FINAL, has_modifier(node, "private"));

        let declared = self.declared(variable);
        self.out
            .enter_scope(class.map_or(self.out.scope(), |it| it.initialiser));
        let value = self.initial_value(node);
        self.out.close_scope();
        if let Some((value, declared)) = value.zip(declared) {
            self.out.expect(value, declared);
        }
        let mut held = declared.or(value);
        for accessor in accessors {
            held = held.or(self.accessor(accessor, spelling(name), target, held));
        }
        if target.is_some() {
            let signature = self.out.signature();
            self.out[signature].takes_receiver = true;
            self.out[id].signature = Some(signature);
        }
        self.close_member();
        let space = match target {
            Some(_) => Space::EXTENSION,
            None => spaces_of(type_in(variable), assigned(node)),
        };
        self.bind_property(
            id,
            node,
            spelling(name),
            space,
            held.unwrap_or(TermId::UNKNOWN),
        );
    }

    fn bind_property(
        &mut self,
        id: DefinitionId,
        node: Node<'t>,
        name: &str,
        space: Space,
        held: TermId,
    ) {
        let bind = Bind {
            declared: Some(held),
            ..self.item(id, node, space)
        };
        self.bind_member(name, bind);
        self.show_property_to_java(name, node, bind);
    }

    /// Gives what a getter returns.
    fn accessor(
        &mut self,
        node: Node<'t>,
        label: &'t str,
        target: Option<TermId>,
        held: Option<TermId>,
    ) -> Option<TermId> {
        self.annotations(node.part("modifiers"));
        self.within_function(label, target, |this| {
            this.local("field", Space::FIELD, held, None);
            let given = node.part("parameter_with_optional_type");
            if let Some(name) = given.and_then(|it| it.part("simple_identifier")) {
                this.local(spelling(name), Space::FIELD, held, None);
            }
            let declared = this.declared(node).or(held);
            this.function_body(node.part("function_body"), declared)
        })
    }

    /// What follows `=`, or what the delegate after `by` gives.
    fn initial_value(&mut self, node: Node<'t>) -> Option<TermId> {
        let Some(delegate) = node.part("property_delegate") else {
            return assigned(node).map(|it| self.expression(it));
        };
        let (written, unknown) = (self.statements(delegate), [TermId::UNKNOWN; 2]);
        let provided = self.implied_call(written, "provideDelegate", &unknown);
        let delegate = self.out.first(&[provided, written]);
        Some(self.implied_call(delegate, "getValue", &unknown))
    }

    /// A parameter with `val` or `var` is a property. Any other is seen by the initialisers.
    pub(super) fn constructor_properties(
        &mut self,
        class: Class<'t>,
        list: Node<'t>,
        signature: SignatureId,
    ) {
        let written = list.children().filter(|it| it.kind() == "class_parameter");
        let named = written.filter_map(|it| Some((it, it.part("simple_identifier")?)));
        for ((node, name), parameter) in named.zip(self.out[signature].parameters.clone()) {
            let mut held = parameter.declared.unwrap_or(TermId::UNKNOWN);
            if parameter.kind == ParameterKind::Rest {
                held = self.out.builtin(ARRAY, &[held]);
            }
            let space = spaces_of(type_in(node), None);
            if !node.has("binding_pattern_kind") {
                self.out.enter_scope(class.initialiser);
                self.out.local(spelling(name), space, Some(held), None);
                self.out.close_scope();
                continue;
            }
            let id = self.declare(
                name,
                self.kind_of_property(node, false),
                node,
                assigned(node),
            );
            self.out.enter_definition(id);
            self.modifiers(id, node);
            self.out.leave_definition();
            self.bind_property(id, node, spelling(name), space, held);
        }
    }

    pub(super) fn initialiser(&mut self, node: Node<'t>) {
        match self.holder() {
            Some(class) => self.out.enter_scope(class.initialiser),
            None => _ = self.out.open_scope(ScopeKind::Function),
        }
        self.block(node);
        self.out.close_scope();
    }

    pub(super) fn local_property(&mut self, node: Node<'t>) {
        self.annotations(node.part("modifiers"));
        let value = self.initial_value(node);
        if let Some(names) = node
            .children()
            .find(|it| it.kind().ends_with("variable_declaration"))
        {
            self.variables(names, value, assigned(node));
        }
    }

    /// Binds one variable, or several to the components of a value.
    pub(super) fn variables(
        &mut self,
        node: Node<'t>,
        value: Option<TermId>,
        written: Option<Node<'t>>,
    ) {
        if let Some(name) = node.part("simple_identifier") {
            let declared = self.declared(node);
            return self.local(
                spelling(name),
                spaces_of(type_in(node), written),
                declared,
                value,
            );
        }
        for (index, part) in node.children().enumerate() {
            let name = part.part("simple_identifier").map_or("_", spelling);
            let component =
                value.map(|it| self.implied_call(it, &format!("component{}", index + 1), &[]));
            let declared = self.declared(part);
            self.local(name, Space::FIELD, declared, component);
        }
    }

    pub(super) fn local(
        &mut self,
        name: &'t str,
        space: Space,
        declared: Option<TermId>,
        value: Option<TermId>,
    ) {
        let value = value.or(declared.is_none().then_some(TermId::UNKNOWN));
        self.out.local(name, space, declared, value);
        self.known.declare(name);
    }

    /// `this`, or `this@label`.
    pub(super) fn this(&mut self, label: Option<&str>) -> TermId {
        /// Lambdas within one another, any of which may lack a receiver.
        const MOST_LAMBDAS: usize = 8;
        let is_named = |it: &&(&str, TermId)| label.is_none_or(|label| it.0 == label);
        let mut lambdas = Vec::new();
        let mut this = TermId::UNKNOWN;
        for &(_, term) in self
            .receivers
            .iter()
            .rev()
            .filter(is_named)
            .take(MOST_LAMBDAS)
        {
            if label.is_some() || !matches!(self.out[term], Term::Parameter { .. }) {
                this = term;
                break;
            }
            lambdas.push(term);
        }
        // If a lambda's receiver is unknown, rather than absent, the union is in doubt.
        lambdas.into_iter().rfold(this, |outer, own| {
            let either = self.out.union(&[own, outer]);
            self.out.first(&[own, either])
        })
    }
}
