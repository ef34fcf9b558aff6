//! Classes, interfaces, enums and objects.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, ScopeKind,
    SignatureId, Space, Term, TermId, Visibility,
};

use super::types::{has_modifier, head};
use super::{COMPANION, Class, Extractor, functional_interface, spelling};
use crate::jvm::{CONSTRUCTOR, is_test_path};
use crate::lowering::Lowering;
use crate::syntax::Node;

fn body_of(node: Node<'_>) -> Option<Node<'_>> {
    node.part("class_body").or(node.part("enum_class_body"))
}

fn supertypes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = node
        .children()
        .filter(|it| it.kind() == "delegation_specifier");
    all.filter_map(|it| it.children().next())
}

impl<'t> Extractor<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let written = node.part("type_identifier");
        let Some(at) = written.or(node.part("object")) else {
            return;
        };
        let name = written.map_or("Companion", spelling);
        let kind = match () {
            () if node.has("enum") => DefinitionKind::Enum,
            () if node.has("interface") => DefinitionKind::Interface,
            () => DefinitionKind::Class,
        };
        let id = self.declare(at, kind, node, body_of(node));
        self.out[id].name = self.out.intern(name);
        let mut bind = self.item(id, node, Space::TYPE);
        if node.has("object") {
            (bind.space, bind.declared) = (Space::TYPE | Space::FIELD, Some(self.own_type(name)));
        }
        self.out.bind(name, bind);
        if node.kind() == "companion_object" {
            self.out.bind(COMPANION, bind);
        }
        // Kotest's and Spek's tests are lambdas, which Gradle selects only by their class.
        let is_spec = supertypes(node).any(|it| head(it).ends_with("Spec") || head(it) == "Spek");
        let is_abstract = has_modifier(node, "abstract") || has_modifier(node, "sealed");
        let is_test = is_spec && !is_abstract && is_test_path(&self.out.facts().path);
        self.out[id]
            .flags
            .set(DefinitionFlags::ABSTRACT, is_abstract);
        self.out[id].flags.set(DefinitionFlags::TEST, is_test);
        self.out.enter_definition(id);
        self.modifiers(id, node);
        self.class_parts(id, name, node);
        self.out.leave_definition();
    }

    fn own_type(&mut self, name: &str) -> TermId {
        let path = self.out.silent_name(name, Space::TYPE);
        self.out.type_named(path, &[])
    }

    /// The class that `object : Base { … }` or an enum's entry with a body makes. Gives its instance.
    pub(super) fn anonymous_class(&mut self, node: Node<'t>, base: Option<TermId>) -> TermId {
        let first = supertypes(node).next().map(head);
        let entry = node.part("simple_identifier").map(spelling);
        let name = format!("<{}>", first.or(entry).unwrap_or("object"));
        self.out.open_scope(ScopeKind::Function);
        let id = self
            .out
            .define(&name, DefinitionKind::Class, node.span(), node.start());
        self.out[id].visibility = Visibility::Private;
        self.out[id].header.end = body_of(node).map_or(node.span().end, Node::start);
        let kind = BaseKind::Extends;
        self.out[id]
            .bases
            .extend(base.map(|term| Base { term, kind }));
        self.out.bind(&name, Bind::item(id, Space::TYPE));
        let instance = self.own_type(&name);
        self.out.enter_definition(id);
        self.class_parts(id, "", node);
        self.out.leave_definition();
        self.out.close_scope();
        instance
    }

    fn class_parts(&mut self, id: DefinitionId, name: &'t str, node: Node<'t>) {
        let known = self.known.mark();
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.type_parameters(node);
        let is_interface = self.out[id].kind == DefinitionKind::Interface;
        let bases: Vec<TermId> = supertypes(node).map(|it| self.base(id, it)).collect();
        if self.out[id].kind == DefinitionKind::Enum {
            let own = self.own_type(name);
            let (term, kind) = (self.out.builtin("Enum", &[own]), BaseKind::Extends);
            self.out[id].bases.push(Base { term, kind });
        }
        let constructor = self.header(name, node, &bases);
        self.known.forget(known);

        let is_companion = node.kind() == "companion_object";
        let host = self
            .classes
            .last()
            .filter(|_| is_companion)
            .map(|it| it.members);
        let members = self.out.open_members(id, ScopeKind::Members);
        self.out.imply_this(members);
        let extended = self.out[id]
            .bases
            .iter()
            .find(|it| it.kind == BaseKind::Extends);
        let class = Class {
            name,
            members,
            superclass: extended.map(|it| it.term).or(bases.first().copied()),
            initialiser: self.out.new_scope(ScopeKind::Function),
            is_interface,
            is_object: node.has("object") && !name.is_empty(),
            host,
        };
        self.classes.push(class);
        let this = self.out.term(Term::This(members));
        self.receivers.push((name, this));
        if class.is_object && !is_companion {
            self.out.bind(
                "INSTANCE",
                Bind {
                    space: Space::FIELD,
                    ..Bind::variable(callweave_facts::Timing::Hoisted, Some(this), None)
                },
            );
        }
        if let Some(((constructor, signature), list)) =
            constructor.zip(node.part("primary_constructor"))
        {
            self.out[constructor].scope = members;
            self.out
                .bind(CONSTRUCTOR, Bind::item(constructor, Space::VALUE));
            self.constructor_properties(class, list, signature);
            if has_modifier(node, "data") {
                self.data_members(id, this, signature);
            }
        }
        body_of(node)
            .into_iter()
            .for_each(|it| _ = self.statements(it));
        if is_interface && node.has("fun") {
            let later = (id.index()..self.out.facts().definitions.len()).map(DefinitionId::new);
            let mut own = later.filter(|&it| self.out[it].scope == members);
            let is_required =
                |it: &DefinitionId| self.out[*it].flags.contains(DefinitionFlags::ABSTRACT);
            if let Some(only) = own.find(is_required) {
                functional_interface(&mut self.out, id, only);
            }
        }
        self.receivers.pop();
        self.classes.pop();
        self.out.close_scope();
        self.out.close_scope();
        self.known.forget(known);
    }

    fn base(&mut self, id: DefinitionId, written: Node<'t>) -> TermId {
        let term = self.type_of(written);
        self.out.mark(term, ReferenceKind::Base);
        let is_extended = written.kind() == "constructor_invocation"
            || self.out[id].kind == DefinitionKind::Interface;
        let kind = if is_extended {
            BaseKind::Extends
        } else {
            BaseKind::Implements
        };
        self.out[id].bases.push(Base { term, kind });
        term
    }

    /// The primary constructor and what it passes to the supertypes. They see the companion, and no instance.
    fn header(
        &mut self,
        name: &str,
        node: Node<'t>,
        bases: &[TermId],
    ) -> Option<(DefinitionId, SignatureId)> {
        let constructor = node.part("primary_constructor").map(|list| {
            let id = self
                .out
                .define(name, DefinitionKind::Constructor, list.span(), list.start());
            (id, self.out.signature(), list)
        });
        let own = (!name.is_empty() && !node.has("object")).then(|| self.own_type(name));
        let scope = self.out.open_scope(ScopeKind::Function);
        if body_of(node).is_some_and(|it| it.has("companion_object")) {
            self.out[scope].receiver = own.map(|it| self.out.term(Term::ClassOf(it)));
        }
        if let Some((id, signature, list)) = constructor {
            self.out[id].signature = Some(signature);
            self.out.enter_definition(id);
            self.modifiers(id, list);
            self.parameters(signature, Some(list));
        }
        for (written, &base) in supertypes(node).zip(bases) {
            if let Some(list) = written.part("value_arguments") {
                self.construction(base, head(written), Some(list), written.start());
            } else if let Some(delegate) = written.children().nth(1).filter(|_| written.has("by")) {
                self.expression(delegate);
            }
        }
        constructor
            .into_iter()
            .for_each(|_| self.out.leave_definition());
        self.out.close_scope();
        constructor.map(|it| (it.0, it.1))
    }

    /// A call of the constructor of an instance's class.
    pub(super) fn construction(
        &mut self,
        instance: TermId,
        name: &str,
        list: Option<Node<'t>>,
        at: u32,
    ) {
        let (callee, arguments) = (self.out.term(Term::ClassOf(instance)), self.arguments(list));
        let name = self.out.intern(name);
        self.out.refer(callee, name, ReferenceKind::Read, at);
        self.out.call(callee, &arguments, at);
    }

    /// A call of `copy` points at the class.
    fn data_members(&mut self, class: DefinitionId, this: TermId, constructor: SignatureId) {
        let mut signature = self.out[constructor].clone();
        for (index, parameter) in signature.parameters.iter_mut().enumerate() {
            parameter.optional = true;
            let component = self.out.function_type(&[], parameter.declared);
            let bind = Bind::variable(callweave_facts::Timing::Hoisted, Some(component), None);
            self.out.bind(&format!("component{}", index + 1), bind);
        }
        signature.returns = Some(this);
        let copy = self.out.signature();
        self.out[copy] = signature;
        let declared = Some(self.out.term(Term::Function(copy)));
        self.out.bind(
            "copy",
            Bind {
                declared,
                ..Bind::item(class, Space::VALUE)
            },
        );
    }

    pub(super) fn enum_entry(&mut self, node: Node<'t>) {
        let (Some(name), Some(&class)) = (node.part("simple_identifier"), self.classes.last())
        else {
            return;
        };
        let id = self.declare(name, DefinitionKind::Variant, node, body_of(node));
        self.out.bind(spelling(name), Bind::item(id, Space::FIELD));
        self.out.enter_definition(id);
        self.modifiers(id, node);
        let own = self.own_type(class.name);
        if let Some(list) = node.part("value_arguments") {
            self.construction(own, class.name, Some(list), name.start());
        }
        if body_of(node).is_some() {
            self.anonymous_class(node, Some(own));
        }
        self.out.leave_definition();
    }
}
