//! Declarations, and the members that hold a value: fields, events, properties and indexers.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ScopeKind, Space, TermId,
};

use super::attributes::attribute_names;
use super::{Extractor, INDEXER, has_modifier, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The expression after a declarator's `=`.
pub(super) fn initialiser(declarator: Node<'_>) -> Option<Node<'_>> {
    declarator
        .parts()
        .next_back()
        .filter(|_| declarator.has("="))
}

/// The property that the MVVM Toolkit writes for a field. A use of it points at the field.
fn generated_property(field: &str) -> Option<String> {
    let mut letters = field
        .strip_prefix("m_")
        .unwrap_or(field)
        .trim_start_matches('_')
        .chars();
    let name: String = letters.next()?.to_uppercase().chain(letters).collect();
    (name != field).then_some(name)
}

impl<'t> Extractor<'t> {
    pub(super) fn declaration(&mut self, node: Node<'t>) {
        self.nested(node, |this| {
            if !this.lower_declaration(node) {
                this.out.open_scope(ScopeKind::Block);
                this.statement(node);
                this.out.close_scope();
            }
            TermId::NOTHING
        });
    }

    /// Says whether it is one.
    pub(super) fn lower_declaration(&mut self, node: Node<'t>) -> bool {
        match node.kind() {
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "class_declaration"
            | "struct_declaration"
            | "record_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "delegate_declaration"
            | "union_declaration" => self.class(node),
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "local_function_statement" => self.function(node, None),
            "property_declaration" | "indexer_declaration" | "event_declaration" => {
                self.property(node, None)
            }
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "enum_member_declaration" => self.variant(node),
            "extension_declaration" => self.extension_block(node),
            "global_attribute" => node.children().for_each(|it| _ = self.attribute(it)),
            "using_directive" | "extern_alias_directive" => {}
            "ERROR" | "declaration_list" if self.bodies.is_empty() => {
                node.children().for_each(|it| self.declaration(it))
            }
            _ => return false,
        }
        true
    }

    fn extension_block(&mut self, block: Node<'t>) {
        for node in block
            .part("extension_body")
            .into_iter()
            .flat_map(Node::children)
        {
            match node.kind() {
                "property_declaration" | "indexer_declaration" => self.property(node, Some(block)),
                _ => self.function(node, Some(block)),
            }
        }
    }

    fn variant(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let id = self.enter(name, DefinitionKind::Variant, node, None);
        self.part(node, "value");
        self.out.leave_definition();
        let bind = self.item(id, Space::VALUE);
        self.out.bind(spelling(name), bind);
    }

    fn fields(&mut self, node: Node<'t>) {
        let Some(declaration) = node.part("variable_declaration") else {
            return;
        };
        let kind = if has_modifier(node, "const") {
            DefinitionKind::Constant
        } else {
            DefinitionKind::Field
        };
        let is_observable = attribute_names(node).any(|it| it == "ObservableProperty");
        let mut shared: Option<(DefinitionId, TermId)> = None;
        for declarator in declaration
            .children()
            .filter(|it| it.kind() == "variable_declarator")
        {
            let (Some(name), value) = (declarator.field("name"), initialiser(declarator)) else {
                continue;
            };
            let id = match shared {
                None => self.enter(name, kind, node, value),
                Some((first, _)) => {
                    let id = self
                        .out
                        .define(spelling(name), kind, declarator.span(), name.start());
                    self.out[id].visibility = self.out[first].visibility;
                    self.out.enter_definition(id);
                    id
                }
            };
            let declared = shared
                .get_or_insert_with(|| (id, self.type_of(declaration.field("type"))))
                .1;
            self.out.open_scope(ScopeKind::Function);
            value
                .into_iter()
                .for_each(|it| _ = self.value(it, Some(declared)));
            self.out.close_scope();
            self.out.leave_definition();
            let bind = Bind {
                declared: Some(declared),
                ..self.item(id, Space::VALUE)
            };
            self.out.bind(spelling(name), bind);
            if let Some(property) = generated_property(spelling(name)).filter(|_| is_observable) {
                self.out.bind(&property, bind);
            }
        }
    }

    fn property(&mut self, node: Node<'t>, extension: Option<Node<'t>>) {
        let Some(name) = node.field("name").or(node.part("this")) else {
            return;
        };
        let (accessors, value) = (node.field("accessors"), node.field("value"));
        let id = self.enter(name, DefinitionKind::Property, node, accessors.or(value));
        let name = if node.has("this") {
            INDEXER
        } else {
            spelling(name)
        };
        self.out[id].name = self.out.intern(name);
        let written = || accessors.into_iter().flat_map(Node::children);
        self.dispatch_flags(
            id,
            node,
            value.is_some() || written().any(|it| it.field("body").is_some()),
        );
        self.out.open_scope(ScopeKind::Function);
        let indexes = self.out.signature();
        self.receiver(extension, indexes);
        let declared = self.type_of(node.field("type"));
        self.type_of(
            node.part("explicit_interface_specifier")
                .and_then(|it| it.children().next()),
        );
        node.field("parameters")
            .into_iter()
            .for_each(|it| _ = self.parameters(indexes, it));
        for accessor in written() {
            self.attributes(accessor);
            self.out.open_scope(ScopeKind::Block);
            if !accessor.has("get") {
                self.out.local("value", Space::VALUE, Some(declared), None);
            }
            self.body(accessor.field("body"), Some(declared));
            self.out.close_scope();
        }
        self.body(value, Some(declared));
        self.out.close_scope();
        self.out.leave_definition();
        let is_named = extension.is_none() && !node.has("explicit_interface_specifier");
        self.bind_property(id, is_named.then_some(name), declared);
    }

    pub(super) fn bind_property(&mut self, id: DefinitionId, name: Option<&str>, declared: TermId) {
        let signature = self.out.signature();
        (self.out[signature].returns, self.out[id].signature) = (Some(declared), Some(signature));
        let bind = Bind {
            declared: Some(declared),
            ..self.item(id, Space::VALUE)
        };
        name.into_iter().for_each(|it| _ = self.out.bind(it, bind));
    }

    /// Says whether subtypes may override a member, or must.
    pub(super) fn dispatch_flags(&mut self, id: DefinitionId, node: Node<'_>, has_body: bool) {
        let is_in_interface = self.classes.last().is_some_and(|it| it.is_interface);
        let is_virtual = ["virtual", "abstract", "override"]
            .iter()
            .any(|it| has_modifier(node, it));
        let flags = &mut self.out[id].flags;
        flags.set(DefinitionFlags::FINAL, !is_virtual && !is_in_interface);
        flags.set(
            DefinitionFlags::OVERLOAD,
            !has_body && has_modifier(node, "partial"),
        );
        if is_in_interface && !has_body {
            *flags |= DefinitionFlags::ABSTRACT;
        }
    }
}
