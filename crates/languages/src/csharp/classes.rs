//! Classes, structs, records, interfaces, enums and delegates.

use callweave_facts::{
    Base, BaseKind, Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind,
    ReferenceKind, ScopeKind, Space, Term, TermId, Timing,
};
use rustc_hash::FxHashSet;

use super::attributes::SUFFIX;
use super::types::simple_name;
use super::{
    CALL, CONSTRUCTOR, Class, Extractor, NULLABLE, PARTS, dotted, generic_name, has_modifier,
    spelling,
};
use crate::syntax::Node;

/// Each base's type, with the arguments that a primary constructor passes to it.
fn bases(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let written = class.part("base_list").into_iter().flat_map(Node::children);
    written
        .filter(|it| it.kind() != "argument_list")
        .map(|it| match it.kind() {
            "primary_constructor_base_type" => it.field("type").unwrap_or(it),
            _ => it,
        })
}

fn base_arguments(class: Node<'_>) -> Option<Node<'_>> {
    let list = class.part("base_list")?;
    list.part("primary_constructor_base_type")
        .unwrap_or(list)
        .part("argument_list")
}

impl<'t> Extractor<'t> {
    pub(super) fn class(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let kind = match node.kind() {
            "enum_declaration" => DefinitionKind::Enum,
            "interface_declaration" | "delegate_declaration" => DefinitionKind::Interface,
            _ if node.has("struct") => DefinitionKind::Struct,
            _ => DefinitionKind::Class,
        };
        let id = self.enter(name, kind, node, node.field("body"));
        let bound = generic_name(spelling(name), node);
        self.bind_type(id, &bound, node);
        // The type parameters, and a primary constructor's parameters, which members hide.
        let outer = self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.own_type_parameters(node);
        let base = self.bases(id, node);
        let members = self.out.open_members(id, ScopeKind::Members);
        self.out.imply_this(members);
        let path = dotted(
            self.classes.last().map_or(&self.namespace.1, |it| &it.path),
            &bound,
        );
        // A project file's `Using` finds a static class's members as it would a namespace's.
        let is_shared = has_modifier(node, "partial")
            || (has_modifier(node, "static") && self.classes.is_empty());
        if is_shared && !has_modifier(node, "file") {
            self.out.share(members, &path);
        }
        if matches!(kind, DefinitionKind::Struct | DefinitionKind::Enum)
            && self.out.facts().path != "System"
        {
            self.value_bases(id, &bound, kind);
        }
        let is_interface = kind == DefinitionKind::Interface;
        self.classes.push(Class {
            path,
            members,
            base,
            is_interface,
        });
        match node.part("parameter_list") {
            Some(list) if is_interface => self.invoke(node, name, list),
            Some(list) => {
                for (name, declared) in self.primary_constructor(node, name, list) {
                    self.out
                        .bind_in(outer, name, Bind::variable(Timing::Hoisted, declared, None));
                }
            }
            None => {}
        }
        node.field("body")
            .into_iter()
            .flat_map(Node::children)
            .for_each(|it| self.declaration(it));
        self.classes.pop();
        self.out.close_scope();
        self.out.close_scope();
        self.out.leave_definition();
    }

    fn bind_type(&mut self, id: DefinitionId, name: &str, node: Node<'_>) {
        let mut bind = self.item(id, Space::TYPE);
        bind.flags
            .set(BindingFlags::UNLISTED, has_modifier(node, "file"));
        self.out.bind(name, bind);
        // An attribute is always looked up with the suffix.
        let base = bases(node).next().map(|it| simple_name(it).0.text());
        if base.is_some_and(|it| it.ends_with(SUFFIX)) && !name.contains(SUFFIX) {
            self.out.bind(&[name, SUFFIX].concat(), bind);
        }
    }

    /// Gives the first, as only that can be a class.
    fn bases(&mut self, id: DefinitionId, node: Node<'t>) -> Option<TermId> {
        let own = self.out[id].kind;
        for (index, written) in bases(node)
            .enumerate()
            .filter(|_| own != DefinitionKind::Enum)
        {
            let term = self.type_of(Some(written));
            self.out.mark(term, ReferenceKind::Base);
            let kind = match own {
                DefinitionKind::Interface => BaseKind::Extends,
                DefinitionKind::Class
                    if index == 0 && !is_interface_name(simple_name(written).0.text()) =>
                {
                    BaseKind::Extends
                }
                _ => BaseKind::Implements,
            };
            self.out[id].bases.push(Base { term, kind });
        }
        self.out[id].bases.first().map(|it| it.term)
    }

    fn value_bases(&mut self, id: DefinitionId, name: &str, kind: DefinitionKind) {
        let (path, arguments) = (
            self.out.silent_name(name, Space::TYPE),
            self.out[id].type_parameters,
        );
        let own = self.out.term(Term::Type { path, arguments });
        let nullable = self.out.builtin(NULLABLE, &[own]);
        let of_enum = (kind == DefinitionKind::Enum).then(|| self.out.builtin("Enum", &[]));
        let kind = BaseKind::Implements;
        self.out[id].bases.extend(
            of_enum
                .into_iter()
                .chain([nullable])
                .map(|term| Base { term, kind }),
        );
    }

    /// A delegate is an interface with this one method.
    fn invoke(&mut self, node: Node<'t>, name: Node<'_>, list: Node<'t>) {
        let id = self
            .out
            .define("Invoke", DefinitionKind::Method, list.span(), name.start());
        self.out[id].flags |= DefinitionFlags::ABSTRACT;
        for name in ["Invoke", CALL] {
            self.out.bind(name, Bind::item(id, Space::VALUE));
        }
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        self.out.open_scope(ScopeKind::Function);
        self.out[signature].returns = self.declared(node.field("type"));
        self.parameters(signature, list);
        self.out.close_scope();
    }

    /// Gives the parameters that the type's members can use. A record's are properties instead.
    fn primary_constructor(
        &mut self,
        node: Node<'t>,
        name: Node<'t>,
        list: Node<'t>,
    ) -> Vec<(&'t str, Option<TermId>)> {
        let id = self.out.define(
            spelling(name),
            DefinitionKind::Constructor,
            list.span(),
            name.start(),
        );
        let (signature, bind) = (self.out.signature(), self.item(id, Space::VALUE));
        self.out[id].signature = Some(signature);
        self.out.bind(CONSTRUCTOR, bind);
        self.out.enter_definition(id);
        self.out.open_scope(ScopeKind::Function);
        let parameters = self.parameters(signature, list);
        if let Some(arguments) = base_arguments(node) {
            self.delegation("base", arguments, arguments.start());
        }
        self.out.close_scope();
        self.out.leave_definition();
        if node.kind() != "record_declaration" {
            return parameters
                .iter()
                .map(|it| (spelling(it.0), Some(it.1)))
                .collect();
        }
        // What the body declares, or is passed on to the base under its own name, is no new property.
        let declared = node
            .field("body")
            .into_iter()
            .flat_map(Node::children)
            .filter_map(|it| it.field("name"));
        let passed = base_arguments(node)
            .into_iter()
            .flat_map(Node::children)
            .filter_map(|it| it.children().next_back());
        let taken: FxHashSet<&str> = declared.chain(passed).map(spelling).collect();
        let nodes = list.children().filter(|it| it.kind() == "parameter");
        for (node, &(name, declared)) in nodes
            .zip(&parameters)
            .filter(|it| !taken.contains(spelling(it.1.0)))
        {
            let id = self.out.define(
                spelling(name),
                DefinitionKind::Property,
                node.span(),
                name.start(),
            );
            self.bind_property(id, Some(spelling(name)), declared);
        }
        let parts: Vec<TermId> = parameters.iter().map(|it| it.1).collect();
        self.bind_parts(&parts);
        Vec::new()
    }

    pub(super) fn bind_parts(&mut self, parts: &[TermId]) {
        let tuple = self.out.tuple(parts);
        self.out
            .bind(PARTS, Bind::variable(Timing::Hoisted, Some(tuple), None));
    }
}

/// It decides only which base is searched first.
fn is_interface_name(name: &str) -> bool {
    name.strip_prefix('I')
        .is_some_and(|it| it.starts_with(char::is_uppercase))
}
