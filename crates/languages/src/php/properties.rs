//! Properties and constants, and the members that a class's docblock declares.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeKind, Space, Term,
    TermId, Timing, Visibility,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::doc_types::span_of;
use super::docblock::{Docblock, Piece};
use super::types::is_vague;
use super::{Body, CONSTANT, Extractor};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// Names in one declaration. Each of them reads the whole of it.
const MOST_ELEMENTS: usize = 256;

/// A class's properties. They are bound at its end, when it is known what its methods put in them.
#[derive(Default)]
pub(super) struct Properties<'t> {
    declared: Vec<Property<'t>>,
    assigned: FxHashMap<&'t str, Vec<TermId>>,
    /// The name in the first assignment to each.
    first_assignments: Vec<Node<'t>>,
}

struct Property<'t> {
    name: &'t str,
    id: DefinitionId,
    declared: Option<TermId>,
    /// Whether assignments may say more than the declaration does.
    is_vague: bool,
}

impl<'t> Extractor<'t> {
    pub(super) fn properties(&mut self, node: Node<'t>) {
        let tag = Docblock::before(self.text, node.start()).first("var");
        for element in node
            .children()
            .filter(|it| it.kind() == "property_element")
            .take(MOST_ELEMENTS)
        {
            let Some(variable) = element.field("name") else {
                continue;
            };
            let (default, written) = (element.field("default_value"), node.field("type"));
            let id = self.declare_property(variable, node, default);
            self.out.enter_definition(id);
            let declared = self.declared(written, tag);
            if let Some((name, default)) = variable.part("name").zip(default) {
                let value = self.value(default);
                self.note_assignment(name, value);
            }
            self.out.leave_definition();
            let says_little =
                |mut it: Piece<'_>| it.eat("array") && !it.text.starts_with(['<', '{']);
            let is_vague = is_vague(written) && tag.is_none_or(says_little);
            self.add_property(variable.text(), id, declared, is_vague);
            self.hooks(id, node, declared);
        }
    }

    /// A parameter of a constructor that is a property too.
    pub(super) fn promote(&mut self, variable: Node<'t>, node: Node<'t>, declared: Option<TermId>) {
        let Some((class, members)) = self.class.as_ref().map(|it| (it.id, it.members)) else {
            return;
        };
        self.out.enter_scope(members);
        self.out.enter_definition(class);
        let id = self.declare_property(variable, node, node.field("default_value"));
        self.add_property(
            variable.text(),
            id,
            declared.or(Some(TermId::UNKNOWN)),
            false,
        );
        self.hooks(id, node, declared);
        self.out.leave_definition();
        self.out.close_scope();
    }

    fn declare_property(
        &mut self,
        variable: Node<'t>,
        node: Node<'t>,
        default: Option<Node<'t>>,
    ) -> DefinitionId {
        let name = variable.part("name").unwrap_or(variable);
        let end = default.or(node.part("property_hook_list"));
        let id = self.out.declare(name, DefinitionKind::Field, node, end);
        self.out.enter_definition(id);
        self.modifiers(id, node);
        self.out.leave_definition();
        id
    }

    fn add_property(
        &mut self,
        variable: &'t str,
        id: DefinitionId,
        declared: Option<TermId>,
        is_vague: bool,
    ) {
        if let Some(class) = &mut self.class {
            class.properties.declared.push(Property {
                name: variable.trim_start_matches('$'),
                id,
                declared,
                is_vague,
            });
        }
    }

    fn hooks(&mut self, id: DefinitionId, node: Node<'t>, declared: Option<TermId>) {
        for hook in node
            .part("property_hook_list")
            .into_iter()
            .flat_map(Node::children)
        {
            self.out.enter_definition(id);
            let body = Body::new(self.out.open_scope(ScopeKind::Function));
            let outer = std::mem::replace(&mut self.body, body);
            self.set_variable("$value", declared.unwrap_or(TermId::UNKNOWN));
            let signature = self.out.signature();
            self.parameters(signature, hook, &Docblock::default());
            if let Some(body) = hook.field("body") {
                self.statement(body);
            }
            self.body = outer;
            self.out.close_scope();
            self.out.leave_definition();
        }
    }

    pub(super) fn note_assignment(&mut self, name: Node<'t>, value: TermId) {
        if let Some(class) = &mut self.class {
            let values = class.properties.assigned.entry(name.text()).or_default();
            if values.is_empty() {
                class.properties.first_assignments.push(name);
            }
            values.push(value);
        }
    }

    pub(super) fn bind_properties(&mut self) {
        let Some(class) = &mut self.class else { return };
        let (owner, mut all) = (class.id, std::mem::take(&mut class.properties));
        for property in all.declared {
            let values = all.assigned.remove(property.name).unwrap_or_default();
            self.bind_property(&property, &values);
        }
        // In a class with bases, a property that is not declared is most likely one of theirs.
        if !self.out[owner].bases.is_empty() || !self.knows_self() {
            return;
        }
        for name in all.first_assignments {
            if let Some(values) = all.assigned.get(name.text()) {
                let kind = DefinitionKind::Field;
                let property = Property {
                    name: name.text(),
                    id: self
                        .out
                        .define(name.text(), kind, name.span(), name.start()),
                    declared: None,
                    is_vague: true,
                };
                self.bind_property(&property, values);
            }
        }
    }

    fn bind_property(&mut self, property: &Property<'t>, values: &[TermId]) {
        let (mut declared, mut value) = (property.declared, None);
        if property.is_vague {
            let mut assigned = self.out.union(values);
            // Other code may assign to it too.
            if self.out[property.id].visibility != Visibility::Private {
                assigned = self.out.likely(assigned);
            }
            match declared {
                Some(written) => declared = Some(self.out.first(&[assigned, written])),
                None => value = Some(assigned),
            }
        }
        let bind = Bind {
            space: Space::FIELD,
            definition: Some(property.id),
            ..Bind::variable(Timing::Hoisted, declared, value)
        };
        self.out.bind(property.name, bind);
    }

    pub(super) fn constants(&mut self, node: Node<'t>) {
        let home = self
            .class
            .as_ref()
            .map_or(self.namespace.scope, |it| it.members);
        self.out.enter_scope(home);
        for element in node
            .children()
            .filter(|it| it.kind() == "const_element")
            .take(MOST_ELEMENTS)
        {
            let mut parts = element.children();
            let (Some(name), value) = (parts.next(), parts.next()) else {
                continue;
            };
            let id = self
                .out
                .declare(name, DefinitionKind::Constant, node, value);
            self.out.enter_definition(id);
            self.modifiers(id, node);
            self.declared(node.field("type"), None);
            let value = value.map(|it| self.value(it));
            self.out.leave_definition();
            self.bind_constant(name.text(), id, value);
        }
        self.out.close_scope();
    }

    pub(super) fn bind_constant(&mut self, name: &str, id: DefinitionId, value: Option<TermId>) {
        let bind = Bind {
            value,
            ..Bind::item(id, CONSTANT)
        };
        self.out.bind(name, bind);
    }

    /// `@property` and `@method`. Where the body has the same member, that one stands.
    pub(super) fn documented_members(&mut self, doc: &Docblock<'t>, body: Node<'t>) {
        let named = |it: Node<'t>| it.part("property_element").unwrap_or(it).field("name");
        let mut taken: FxHashSet<&str> =
            body.children().filter_map(named).map(Node::text).collect();
        for tag in doc.all("property property-read property-write") {
            if let Some(variable) = tag.variable().filter(|it| taken.insert(it.text)) {
                let id = self.define_in_doc(tag, variable, DefinitionKind::Field);
                let declared = self.tagged_type(Some(tag)).or(Some(TermId::UNKNOWN));
                self.add_property(variable.text, id, declared, false);
            }
        }
        for tag in doc.all("method") {
            self.documented_method(tag, &mut taken);
        }
    }

    fn define_in_doc(
        &mut self,
        mut tag: Piece<'t>,
        name: Piece<'t>,
        kind: DefinitionKind,
    ) -> DefinitionId {
        tag.skip_space();
        let mut line = tag.take_while(|it| it != '\n');
        line.text = line.text.trim_end();
        self.out.define(
            name.text.trim_start_matches('$'),
            kind,
            span_of(line),
            name.at,
        )
    }

    /// `[static] [Type] name(parameters)[: Type]`
    fn documented_method(&mut self, tag: Piece<'t>, taken: &mut FxHashSet<&'t str>) {
        let is_at_name = |mut it: Piece<'_>| {
            let word = it.word().text;
            it.text.starts_with('(') && !matches!(word, "" | "callable" | "Closure" | "\\Closure")
        };
        let (mut rest, mut returns) = (tag, TermId::UNKNOWN);
        if rest.eat("static ") && is_at_name(rest) {
            returns = self.this();
        } else if !is_at_name(rest) {
            returns = self.doc_type(&mut rest);
        }
        let name = rest.word();
        if name.text.is_empty() || !rest.eat("(") || !taken.insert(name.text) {
            return;
        }
        rest.skip_to(|_| false);
        if rest.eat("):") {
            returns = self.doc_type(&mut rest);
        }
        let id = self.define_in_doc(tag, name, DefinitionKind::Method);
        let signature = self.out.signature();
        // `__call` takes whatever it is given.
        self.out
            .parameter(signature, "", ParameterKind::Rest, true, None);
        self.out
            .parameter(signature, "", ParameterKind::KeywordRest, true, None);
        self.out[signature].returns = Some(returns);
        self.out[id].signature = Some(signature);
        self.out[id].flags |= DefinitionFlags::ABSTRACT;
        self.bind_documented(name.text, id);
    }

    /// A tag may only restate an inherited method, and that is then the one that runs.
    fn bind_documented(&mut self, name: &str, id: DefinitionId) {
        let Some(class) = self.class.as_ref().filter(|_| self.has_bases()) else {
            self.out.bind(name, Bind::item(id, Space::VALUE));
            return;
        };
        let (bases, hidden) = (
            self.out.term(Term::Super(class.members)),
            format!("@{name}"),
        );
        self.out.bind(&hidden, Bind::item(id, Space::VALUE));
        let (inherited, this) = (
            self.out.silent_member(bases, name, Space::VALUE),
            self.this(),
        );
        let either = [
            self.out.likely(inherited),
            self.out.silent_member(this, &hidden, Space::VALUE),
        ];
        let alias = Bind {
            space: Space::VALUE,
            ..Bind::alias(self.out.first(&either))
        };
        self.out.bind(name, alias);
    }
}
