//! Classes, interfaces, enums and records.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, ScopeKind,
    Space, Term, TermId, Visibility,
};

use super::types::{has_modifier, is_annotated};
use super::{Class, Extractor};
use crate::jvm::kotlin;
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let kind = match node.kind() {
            "class_declaration" => DefinitionKind::Class,
            "enum_declaration" => DefinitionKind::Enum,
            "record_declaration" => DefinitionKind::Struct,
            _ => DefinitionKind::Interface,
        };
        let id = self.out.declare(name, kind, node, node.field("body"));
        self.out.bind(name.text(), Bind::item(id, Space::TYPE));
        self.out[id]
            .flags
            .set(DefinitionFlags::ABSTRACT, has_modifier(node, "abstract"));
        self.out.enter_definition(id);
        self.modifiers(id, node);
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.type_parameters(node);
        let superclass = node
            .field("superclass")
            .and_then(|it| it.children().next())
            .map(|it| self.base(id, it, BaseKind::Extends));
        let lists = node
            .children()
            .filter(|it| matches!(it.kind(), "super_interfaces" | "extends_interfaces"));
        for interface in lists.flat_map(Node::children).flat_map(Node::children) {
            self.base(
                id,
                interface,
                if kind == DefinitionKind::Interface {
                    BaseKind::Extends
                } else {
                    BaseKind::Implements
                },
            );
        }
        if kind == DefinitionKind::Enum {
            let own = self.out.silent_name(name.text(), Space::TYPE);
            let own = self.out.type_named(own, &[]);
            let term = self.out.builtin("Enum", &[own]);
            self.out[id].bases.push(Base {
                term,
                kind: BaseKind::Extends,
            });
        }
        let accessors = [&["Data", "Value", "Getter"][..], &["Data", "Setter"]]
            .map(|it| is_annotated(node, it));
        self.class_body(id, name.text(), superclass, accessors, node);
        self.out.close_scope();
        self.out.leave_definition();
    }

    fn base(&mut self, id: DefinitionId, written: Node<'t>, kind: BaseKind) -> TermId {
        let term = self.type_of(Some(written));
        self.out.mark(term, ReferenceKind::Base);
        self.out[id].bases.push(Base { term, kind });
        term
    }

    /// The class that `new Base() { … }` or an enum's constant with a body makes. `path` names its base.
    pub(super) fn anonymous_class(&mut self, base: TermId, written: Node<'t>, body: Node<'t>) {
        let name = written
            .text()
            .split('<')
            .next()
            .unwrap_or_default()
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .trim();
        let id = self.out.define(
            &format!("<{name}>"),
            DefinitionKind::Class,
            body.span(),
            body.start(),
        );
        (self.out[id].header, self.out[id].visibility) = (written.span(), Visibility::Private);
        self.out[id].flags |= DefinitionFlags::LOCAL;
        self.out[id].bases.push(Base {
            term: base,
            kind: BaseKind::Extends,
        });
        self.out.enter_definition(id);
        if let Term::Type { path, .. } = self.out[base] {
            let name = self.out.intern(name);
            self.out
                .refer(path, name, ReferenceKind::Base, body.start());
        }
        self.out.open_scope(ScopeKind::Function);
        self.class_body(id, "", Some(base), [false; 2], body);
        self.out.close_scope();
        self.out.leave_definition();
    }

    fn class_body(
        &mut self,
        id: DefinitionId,
        name: &'t str,
        superclass: Option<TermId>,
        accessors: [bool; 2],
        node: Node<'t>,
    ) {
        let members = self.out.open_members(id, ScopeKind::Members);
        self.out.imply_this(members);
        let is_interface = self.out[id].kind == DefinitionKind::Interface;
        self.classes.push(Class {
            name,
            members,
            superclass,
            is_interface,
            accessors,
        });
        let body = node.field("body").unwrap_or(node);
        if let Some(components) = node.field("parameters") {
            self.components(id, components, body);
        }
        let mut abstracts = Vec::new();
        for member in body.children().chain(
            body.part("enum_body_declarations")
                .into_iter()
                .flat_map(Node::children),
        ) {
            match member.kind() {
                "enum_body_declarations" => {}
                "method_declaration" => abstracts.extend(
                    self.method(member)
                        .filter(|&it| self.out[it].flags.contains(DefinitionFlags::ABSTRACT)),
                ),
                "enum_constant" => self.enum_constant(member),
                _ => self.statement(member),
            }
        }
        abstracts.retain(|&it| {
            !matches!(
                &self.out[self.out[it].name],
                "equals" | "hashCode" | "toString"
            )
        });
        if let (true, &[only]) = (is_interface, &abstracts[..]) {
            kotlin::functional_interface(&mut self.out, id, only);
        }
        self.classes.pop();
        self.out.close_scope();
    }

    fn enum_constant(&mut self, node: Node<'t>) {
        let (Some(name), Some(&class)) = (node.field("name"), self.classes.last()) else {
            return;
        };
        let id = self
            .out
            .declare(name, DefinitionKind::Variant, node, node.field("body"));
        self.out.bind(name.text(), Bind::item(id, Space::FIELD));
        self.out.enter_definition(id);
        let own = self.out.silent_name(class.name, Space::TYPE);
        let own = self.out.type_named(own, &[]);
        if let Some(list) = node.field("arguments") {
            let (callee, arguments) = (self.class_of(own), self.arguments(Some(list)));
            let written = self.out.intern(class.name);
            self.out
                .refer(callee, written, ReferenceKind::Read, name.start());
            self.out.call(callee, &arguments, name.start());
        }
        node.field("body")
            .into_iter()
            .for_each(|body| self.anonymous_class(own, name, body));
        self.out.leave_definition();
    }
}
