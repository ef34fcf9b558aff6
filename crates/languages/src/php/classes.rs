//! Classes, interfaces, traits and enums.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, ScopeId,
    ScopeKind, Space, Term, TermId, Visibility, file_name,
};

use super::docblock::Docblock;
use super::names::last_part;
use super::properties::Properties;
use super::{CONSTANT, Extractor, composer};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The name under which a class's own code finds it.
pub(super) const SELF: &str = "self";
/// Traits among which a method that `as` renames is sought.
const MOST_TRAITS: usize = 16;

pub(super) struct Class<'t> {
    pub id: DefinitionId,
    pub members: ScopeId,
    pub is_final: bool,
    pub properties: Properties<'t>,
    parent: Option<TermId>,
    traits: Vec<TermId>,
}

impl<'t> Extractor<'t> {
    /// Wherever it is written, a class belongs to its namespace.
    pub(super) fn class(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let kind = match node.kind() {
            "interface_declaration" => DefinitionKind::Interface,
            "trait_declaration" => DefinitionKind::Trait,
            "enum_declaration" => DefinitionKind::Enum,
            _ => DefinitionKind::Class,
        };
        self.out.enter_scope(self.namespace.scope);
        let id = self.out.declare(name, kind, node, node.field("body"));
        self.out.bind(name.text(), Bind::item(id, Space::TYPE));
        let path = &self.out.facts().path;
        if file_name(path).strip_suffix(".php") == Some(name.text()) {
            self.out
                .offer(composer::namespace_key(path), &self.namespace.name);
        }
        self.class_body(id, node);
        self.out.close_scope();
    }

    /// `new class(…) { … }`, which is named after its first base.
    pub(super) fn anonymous_class(&mut self, node: Node<'t>) -> TermId {
        let arguments = self.arguments(node);
        let bases = node
            .part("base_clause")
            .or(node.part("class_interface_clause"));
        let base = bases.and_then(|it| it.children().next());
        let name = format!("<{}>", base.map_or("class", |it| last_part(it.text())));
        let (kind, at) = (DefinitionKind::Class, node.start());
        let id = self.out.define(&name, kind, node.span(), at);
        self.out[id].header.end = node.field("body").map_or(at, Node::start);
        self.out[id].flags |= DefinitionFlags::LOCAL;
        self.out.enter_scope(self.namespace.scope);
        let class = self.class_body(id, node);
        self.out.close_scope();
        self.out[id].visibility = Visibility::Private;
        self.mention(class, "class", ReferenceKind::Read, at);
        self.out.call(class, &arguments, at)
    }

    /// Gives the term that names the class.
    fn class_body(&mut self, id: DefinitionId, node: Node<'t>) -> TermId {
        let (doc, doc_names) = (
            Docblock::before(self.text, node.start()),
            self.doc_names.len(),
        );
        self.out[id]
            .flags
            .set(DefinitionFlags::ABSTRACT, node.has("abstract_modifier"));
        self.out.enter_definition(id);
        self.out.open_scope(ScopeKind::Block);
        self.out.bind(SELF, Bind::item(id, Space::TYPE));
        let named = self.out.silent_name(SELF, Space::TYPE);
        self.out[id].type_parameters = self.templates(&doc);
        let class = Class {
            id,
            members: self.out.open_members(id, ScopeKind::Members),
            is_final: node.has("final_modifier") || node.kind() == "enum_declaration",
            properties: Properties::default(),
            parent: None,
            traits: Vec::new(),
        };
        let outer = self.class.replace(class);
        self.modifiers(id, node);
        self.bases(id, node, &doc);
        if let Some(body) = node.field("body") {
            self.documented_members(&doc, body);
            body.children().for_each(|it| self.statement(it));
        }
        self.bind_properties();
        self.class = outer;
        self.doc_names.truncate(doc_names);
        self.out.close_scope();
        self.out.close_scope();
        self.out.leave_definition();
        named
    }

    /// In the order of search: traits, the parent, mixins, interfaces.
    fn bases(&mut self, id: DefinitionId, node: Node<'t>, doc: &Docblock<'t>) {
        let members = node.field("body").into_iter().flat_map(Node::children);
        let mut traits = Vec::new();
        for declaration in members.filter(|it| it.kind() == "use_declaration") {
            let doc = Docblock::before(self.text, declaration.start());
            for name in declaration.children().filter(|it| it.kind() != "use_list") {
                traits.push(self.base(id, name, BaseKind::Extends, &doc));
            }
        }
        let listed = |clause| node.part(clause).into_iter().flat_map(Node::children);
        let mut parent = None;
        for name in listed("base_clause") {
            parent = Some(self.base(id, name, BaseKind::Extends, doc));
        }
        for tag in doc.all("mixin") {
            if let Some(mixin) = self.tagged_type(Some(tag)) {
                let (term, kind) = (self.out.likely(mixin), BaseKind::Embeds);
                self.out[id].bases.push(Base { term, kind });
            }
        }
        for name in listed("class_interface_clause") {
            self.base(id, name, BaseKind::Implements, doc);
        }
        if node.kind() == "enum_declaration" {
            let interface = if node.has(":") {
                "BackedEnum"
            } else {
                "UnitEnum"
            };
            let (term, kind) = (self.out.builtin(interface, &[]), BaseKind::Implements);
            self.out[id].bases.push(Base { term, kind });
        }
        if let Some(class) = &mut self.class {
            (class.parent, class.traits) = (parent, traits);
        }
    }

    fn base(
        &mut self,
        id: DefinitionId,
        name: Node<'t>,
        kind: BaseKind,
        doc: &Docblock<'t>,
    ) -> TermId {
        let mut tags =
            doc.all("extends implements use template-extends template-implements template-use");
        let tag = tags.find_map(|mut tag| {
            (last_part(tag.word().text) == last_part(name.text())).then_some(tag)
        });
        let arguments = self.doc_arguments(&mut tag.unwrap_or_default());
        let term = self.instance(name.text(), &arguments, name.start());
        self.out.mark(term, ReferenceKind::Base);
        self.out[id].bases.push(Base { term, kind });
        term
    }

    /// `A::m insteadof B` and `A::m as n` both make a name of the class's own for a trait's method.
    pub(super) fn adapt_traits(&mut self, declaration: Node<'t>) {
        for clause in declaration
            .part("use_list")
            .into_iter()
            .flat_map(Node::children)
        {
            let (Some(source), Some(last)) =
                (clause.children().next(), clause.children().next_back())
            else {
                continue;
            };
            let method = source.children().next_back().unwrap_or(source);
            let owners = match source.children().next() {
                Some(owner) => vec![self.instance(owner.text(), &[], owner.start())],
                None => (self.class.iter())
                    .flat_map(|it| it.traits.iter().copied().take(MOST_TRAITS))
                    .collect(),
            };
            let found: Vec<TermId> = owners
                .into_iter()
                .map(|of| self.out.silent_member(of, method.text(), Space::VALUE))
                .collect();
            let name = match (clause.kind(), last.kind()) {
                ("use_instead_of_clause", _) => method,
                (_, "name") => last,
                _ => continue,
            };
            let alias = Bind {
                space: Space::VALUE,
                ..Bind::alias(self.out.first(&found))
            };
            self.out.bind(name.text(), alias);
        }
    }

    pub(super) fn enum_case(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let id = self.out.declare(name, DefinitionKind::Variant, node, None);
        self.out.bind(name.text(), Bind::item(id, CONSTANT));
        self.out.enter_definition(id);
        self.modifiers(id, node);
        self.part(node, "value");
        self.out.leave_definition();
    }

    /// `$this`, and the type `static`.
    pub(super) fn this(&mut self) -> TermId {
        let members = self.class.as_ref().map(|it| it.members);
        members.map_or(TermId::UNKNOWN, |it| self.out.term(Term::This(it)))
    }

    /// Whether `self` is the class in which it is written. In a trait, it is whichever class uses that.
    pub(super) fn knows_self(&self) -> bool {
        (self.class.as_ref()).is_some_and(|it| self.out[it.id].kind != DefinitionKind::Trait)
    }

    pub(super) fn own_type(&mut self, arguments: &[TermId]) -> TermId {
        let Some(class) = self.class.as_ref().filter(|_| self.knows_self()) else {
            return self.this();
        };
        let arguments = match arguments {
            [] => self.out[class.id].type_parameters,
            _ => self.out.run(arguments),
        };
        let path = self.out.silent_name(SELF, Space::TYPE);
        self.out.term(Term::Type { path, arguments })
    }

    pub(super) fn parent(&self) -> TermId {
        (self.class.as_ref().and_then(|it| it.parent)).unwrap_or(TermId::UNKNOWN)
    }

    /// What `parent::` looks in. `Super` keeps the receiver, but would find the class's own traits first.
    pub(super) fn as_parent(&mut self) -> TermId {
        match &self.class {
            Some(class) if class.traits.is_empty() => self.out.term(Term::Super(class.members)),
            _ => self.parent(),
        }
    }
}
