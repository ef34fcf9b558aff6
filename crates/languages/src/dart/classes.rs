//! Classes, mixins, enums, extension types and extensions.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind,
    ReferenceKind, Run, ScopeKind, Space, Term, TermId,
};

use super::{CONSTRUCTOR, Class, Extractor, TYPE_NAME, children_of_kind, is_private, variables};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The type parameter that stands for the receiver of an extension on `Object`.
const ANY_TARGET: &str = "<target>";

fn types_in(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    list.into_iter().flat_map(|it| children_of_kind(it, "type"))
}

impl<'t> Extractor<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let head = (node.part("mixin_application_class"))
            .or(node.part("extension_type_name"))
            .unwrap_or(node);
        let Some(name) = head.part("identifier") else {
            return;
        };
        let kind = match node.kind() {
            "mixin_declaration" => DefinitionKind::Trait,
            "enum_declaration" => DefinitionKind::Enum,
            _ if node.has("abstract") && node.has("interface") => DefinitionKind::Interface,
            _ => DefinitionKind::Class,
        };
        let body = node.field("body");
        let id = self.out.declare(name, kind, node, body);
        self.publish(name.text(), Bind::item(id, TYPE_NAME));
        let is_abstract = node.has("abstract") || node.has("sealed");
        self.out[id]
            .flags
            .set(DefinitionFlags::ABSTRACT, is_abstract);
        self.out.enter_definition(id);
        self.decorate(id, node);
        let path = self.out.silent_name(name.text(), Space::TYPE);
        self.out.open_scope(ScopeKind::Block);
        let arguments = self.type_parameters(head);
        self.out[id].type_parameters = arguments;
        let superclass = self.bases(id, head.part("mixin_application").unwrap_or(node));
        let members = self.out.open_members(id, ScopeKind::Members);
        self.out.imply_this(members);
        self.class = Some(Class {
            name: name.text(),
            members,
            instance: self.out.term(Term::Type { path, arguments }),
            superclass,
            header: None,
            is_hidden: false,
        });
        self.header_constructor(node, head, name);
        self.members(body);
        self.implicit_constructor(id, superclass, head.has("mixin_application"));
        self.class = None;
        self.out.close_scope();
        self.out.close_scope();
        self.out.leave_definition();
    }

    /// Gives the superclass. Members are searched in the last mixin first.
    fn bases(&mut self, id: DefinitionId, node: Node<'t>) -> Option<TermId> {
        let clause = node.part("superclass").unwrap_or(node);
        let mixins: Vec<Node<'t>> = types_in(clause.part("mixins")).collect();
        for &mixin in mixins.iter().rev() {
            self.base(id, mixin, BaseKind::Extends);
        }
        let mut superclass = None;
        for written in types_in(Some(clause)) {
            superclass = Some(self.base(id, written, BaseKind::Extends));
        }
        for written in types_in(node.part("interfaces")) {
            self.base(id, written, BaseKind::Implements);
        }
        if node.kind() == "enum_declaration" {
            let (term, kind) = (self.out.builtin("Enum", &[]), BaseKind::Implements);
            self.out[id].bases.push(Base { term, kind });
        }
        superclass.filter(|_| node.kind() != "mixin_declaration")
    }

    fn base(&mut self, id: DefinitionId, written: Node<'t>, kind: BaseKind) -> TermId {
        let term = self.type_of(written);
        self.out.mark(term, ReferenceKind::Base);
        self.out[id].bases.push(Base { term, kind });
        term
    }

    fn members(&mut self, body: Option<Node<'t>>) {
        let all = || body.into_iter().flat_map(Node::children);
        self.stable_fields
            .extend(all().flat_map(variables::stable_fields));
        for member in all() {
            match (member.kind(), member.part("method_declaration")) {
                ("enum_entry", _) => self.enum_entry(member),
                ("member_declaration", method) => self.member(method.unwrap_or(member)),
                _ => self.statement(member),
            }
        }
        self.stable_fields.clear();
        if body.is_some_and(|it| it.kind() == "enum_body")
            && let Some(class) = self.class
        {
            let all = self.out.builtin("List", &[class.instance]);
            self.out.bind("values", variables::typed(all));
        }
    }

    pub(super) fn member(&mut self, whole: Node<'t>) {
        let Some(head) = whole.field("signature").or(whole.part("declaration")) else {
            return self.statements(whole);
        };
        match head.children().find(|it| it.kind().ends_with("_signature")) {
            Some(it) if self.is_constructor(it) => self.constructor(whole, head, it),
            Some(signature) => self.function(whole, head, signature),
            None => self.variables(whole, head),
        }
    }

    fn enum_entry(&mut self, node: Node<'t>) {
        let (Some(name), Some(class)) = (node.field("name"), self.class) else {
            return;
        };
        let id = self.out.declare(name, DefinitionKind::Variant, node, None);
        self.out.bind(name.text(), Bind::item(id, Space::VALUE));
        self.out.enter_definition(id);
        self.decorate(id, node);
        if node.has("arguments") {
            let constructor = children_of_kind(node, "identifier").nth(1);
            self.delegate(class.instance, constructor, class.name, node);
        }
        self.out.leave_definition();
    }

    /// A named extension is also a type with the same members, for `Name.member` and `Name(value).member`.
    pub(super) fn extension(&mut self, node: Node<'t>) {
        let (name, body) = (node.field("name"), node.field("body"));
        let id = name.map(|name| {
            let id = self.out.declare(name, DefinitionKind::Trait, node, body);
            self.publish(name.text(), Bind::item(id, TYPE_NAME));
            self.decorate(id, node);
            id
        });
        self.out.open_scope(ScopeKind::Block);
        let type_parameters = self.type_parameters(node);
        let (target, target_name) = self.extended(node, type_parameters);
        let extension = self.out.open_extension(target, target_name, None);
        let members = self.out[extension].members;
        self.out.imply_this(members);
        if let Some(id) = id {
            let (signature, kind) = (self.out.signature(), ParameterKind::Positional);
            self.out.parameter(signature, "", kind, false, Some(target));
            let definition = &mut self.out[id];
            (definition.members, definition.signature) = (Some(members), Some(signature));
            definition.type_parameters = type_parameters;
        }
        self.class = Some(Class {
            name: target_name,
            members,
            instance: target,
            superclass: None,
            header: None,
            is_hidden: name.is_none_or(|it| is_private(it.text())),
        });
        self.members(body);
        self.class = None;
        self.out.close_scope();
        self.out.close_scope();
    }

    /// The type that an extension is on, and its name; no name if it is any type within some bounds.
    fn extended(&mut self, node: Node<'t>, type_parameters: Run) -> (TermId, &'t str) {
        let Some(written) = node.field("class") else {
            return (TermId::UNKNOWN, "");
        };
        let last = children_of_kind(written, "type_identifier").last();
        let name = last.map_or("Function", Node::text);
        if matches!(name, "Object" | "dynamic") {
            let kind = DefinitionKind::TypeParameter;
            let id = self.out.define(name, kind, written.span(), written.start());
            self.out.bind(ANY_TARGET, Bind::item(id, Space::TYPE));
            let path = self.out.silent_name(ANY_TARGET, Space::TYPE);
            return (self.out.type_named(path, &[]), "");
        }
        let list = node.part("type_parameters").into_iter();
        let mut names = list
            .flat_map(Node::children)
            .filter_map(|it| it.field("name"));
        let is_blanket = !type_parameters.is_empty() && names.any(|it| it.text() == name);
        (self.type_of(written), if is_blanket { "" } else { name })
    }

    /// Constructors are not inherited. A class that writes none runs its superclass's, and never an interface's.
    fn implicit_constructor(&mut self, id: DefinitionId, base: Option<TermId>, forwards: bool) {
        let scope = self.out.scope();
        let newest_first = self.out.facts().bindings.iter().rev();
        let is_written = newest_first
            .take_while(|it| it.scope >= scope)
            .any(|it| it.scope == scope && self.out.facts().spells(it.name, CONSTRUCTOR));
        if is_written {
            return;
        }
        let value = match base {
            Some(base) => self.out.silent_member(base, CONSTRUCTOR, Space::VALUE),
            None => self
                .out
                .function_type(&[], self.class.map(|it| it.instance)),
        };
        self.out.bind(CONSTRUCTOR, Bind::alias(value));
        if !forwards && self.out[id].kind == DefinitionKind::Class {
            self.out[id].signature = Some(self.out.signature());
        }
    }
}
