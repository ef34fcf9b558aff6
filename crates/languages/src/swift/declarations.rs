//! Types, protocols and extensions.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionId, DefinitionKind, ParameterKind, ReferenceKind, ScopeKind,
    Space, Term, TermId, Timing, Visibility,
};
use rustc_hash::FxHashMap;

use super::modifiers::written_visibility;
use super::types::{constraints, is_marker};
use super::{EITHER, Extractor, Holder, after, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// First in an enum's list, one of these is the type of its raw values, and no base.
const RAW_TYPES: &str =
    "String Character Double Float Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64";

fn inherited(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let specifiers = declaration
        .children()
        .filter_map(|it| it.field("inherits_from"));
    specifiers.filter(|&it| !is_marker(it))
}

impl<'t> Extractor<'t> {
    pub(super) fn type_declaration(&mut self, node: Node<'t>) {
        let (Some(name), Some(body)) = (node.field("name"), node.field("body")) else {
            return;
        };
        let kind = match node.field("declaration_kind").map_or("", Node::kind) {
            "extension" => return self.extension(node, name, body),
            "struct" => DefinitionKind::Struct,
            "enum" => DefinitionKind::Enum,
            "protocol" => DefinitionKind::Interface,
            _ => DefinitionKind::Class,
        };
        let id = self.open_definition(name, kind, node, Some(body));
        self.bind_item(spelling(name), true, Bind::item(id, Space::TYPE));
        self.out.open_scope(ScopeKind::Block);
        let is_protocol = kind == DefinitionKind::Interface;
        // What stands in a protocol's angle brackets are its associated types.
        if !is_protocol {
            self.out[id].type_parameters = self.type_parameters(node);
        }
        let raw = self.bases(id, node);
        let members = self.out.open_members(id, ScopeKind::Members);
        self.share_type_parameters(id);
        if raw.is_some() {
            let bind = Bind::variable(Timing::Hoisted, raw, None);
            self.out.bind(
                "rawValue",
                Bind {
                    space: Space::FIELD,
                    ..bind
                },
            );
        }
        let holder = Holder {
            members,
            this: self.out.term(Term::This(members)),
            visibility: if is_protocol {
                self.out[id].visibility.max(Visibility::Internal)
            } else {
                Visibility::Internal
            },
            is_protocol,
            may_hold_tests: kind == DefinitionKind::Class && !self.out[id].bases.is_empty(),
        };
        if kind == DefinitionKind::Struct && !body.has("init_declaration") {
            self.out[id].signature = Some(self.out.signature());
        }
        self.members(holder, body);
        self.out.close_scope();
        self.out.leave_definition();
    }

    /// Gives the type of an enum's raw values, if it has any.
    fn bases(&mut self, id: DefinitionId, node: Node<'t>) -> Option<TermId> {
        let (kind, mut raw) = (self.out[id].kind, None);
        let of_self = constraints(node)
            .filter(|it| it.subject.text() == "Self")
            .map(|it| it.bound);
        for (index, written) in inherited(node).chain(of_self).enumerate() {
            let term = self.type_of(Some(written));
            if kind == DefinitionKind::Enum && RAW_TYPES.split(' ').any(|it| it == written.text()) {
                raw = Some(term);
                continue;
            }
            self.out.mark(term, ReferenceKind::Base);
            let extends =
                kind == DefinitionKind::Interface || (kind == DefinitionKind::Class && index == 0);
            let kind = if extends {
                BaseKind::Extends
            } else {
                BaseKind::Implements
            };
            self.out[id].bases.push(Base { term, kind });
        }
        raw
    }

    /// A type's parameters are also its members: its extensions name them, and they serve as associated types.
    fn share_type_parameters(&mut self, id: DefinitionId) {
        let count = self.out.facts().definitions.len();
        for parameter in (id.index() + 1..count).map(DefinitionId::new) {
            if self.out[parameter].kind == DefinitionKind::TypeParameter {
                let name = self.out[self.out[parameter].name].to_owned();
                self.bind_item(&name, true, Bind::item(parameter, Space::TYPE));
            }
        }
    }

    /// Walks a body, and closes the scope of its members.
    fn members(&mut self, holder: Holder, body: Node<'t>) {
        self.out[holder.members].receiver = Some(holder.this);
        self.holders.push(holder);
        let bodies = std::mem::take(&mut self.bodies);
        body.children()
            .for_each(|it| _ = self.statement(it, TermId::UNKNOWN));
        self.bodies = bodies;
        self.holders.pop();
        self.out.close_scope();
    }

    fn extension(&mut self, node: Node<'t>, name: Node<'t>, body: Node<'t>) {
        self.out.open_scope(ScopeKind::Block);
        let (arguments, mut selves) = self.constrained(node);
        let mut target_name = match name.kind() {
            "array_type" => "Array",
            "dictionary_type" => "Dictionary",
            _ => name
                .children()
                .rfind(|it| it.kind() == "type_identifier")
                .map_or("", spelling),
        };
        let target = if target_name == "Optional" {
            target_name = "";
            self.wrapped(node, name)
        } else if name.kind() == "user_type" && !name.has("type_arguments") {
            let (path, _) = self.type_path(name);
            self.out.type_named(path, &arguments)
        } else {
            self.type_of(Some(name))
        };
        for written in inherited(node).filter(|_| !target_name.is_empty()) {
            let interface = self.type_of(Some(written));
            self.out.mark(interface, ReferenceKind::Base);
            self.out
                .open_extension(target, target_name, Some(interface));
            self.out.close_scope();
        }
        let id = self.out.open_extension(target, target_name, None);
        let members = self.out[id].members;
        selves.insert(0, self.out.term(Term::This(members)));
        let holder = Holder {
            members,
            this: self.out.intersection(&selves),
            visibility: written_visibility(node).unwrap_or(Visibility::Internal),
            is_protocol: false,
            may_hold_tests: true,
        };
        self.members(holder, body);
        self.out.close_scope();
    }

    /// What an extension's `where` clause says: of type parameters, as keyword arguments, and of `Self`.
    fn constrained(&mut self, extension: Node<'t>) -> (Vec<TermId>, Vec<TermId>) {
        let (mut arguments, mut selves, mut bounded) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for constraint in constraints(extension) {
            let name = constraint.subject.text();
            if name == "Self" {
                selves.push(self.type_of(Some(constraint.bound)));
            } else if name.contains('.') {
                self.type_of(Some(constraint.bound));
            } else if constraint.is_equality {
                let value = self.type_of(Some(constraint.bound));
                let class = self.out.term(Term::ClassOf(value));
                self.out.local(name, Space::TYPE, None, Some(class));
                arguments.push(self.out.keyword(name, value));
            } else {
                let id = *bounded.entry(name).or_insert_with(|| {
                    let (id, term) = self.out.type_parameter(constraint.subject);
                    arguments.push(self.out.keyword(name, term));
                    id
                });
                self.add_bound(id, constraint.bound);
            }
        }
        (arguments, selves)
    }

    /// The target of an extension of `Optional`: every type that meets the bounds of `Wrapped`.
    fn wrapped(&mut self, extension: Node<'t>, name: Node<'t>) -> TermId {
        let (id, term) = self.out.type_parameter(name);
        for constraint in constraints(extension).filter(|it| it.subject.text() == "Wrapped") {
            self.add_bound(id, constraint.bound);
        }
        // A constraint has already bound the name.
        if self.out[id].bases.is_empty() {
            self.out.bind("Wrapped", Bind::item(id, Space::TYPE));
        }
        term
    }

    pub(super) fn type_alias(&mut self, node: Node<'t>) {
        let Some(name) = node.part("type_identifier") else {
            return;
        };
        let id = self.open_definition(name, DefinitionKind::TypeAlias, node, None);
        self.bind_item(spelling(name), true, Bind::item(id, Space::TYPE));
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.type_parameters(node);
        after(node, ":")
            .into_iter()
            .for_each(|it| self.add_bound(id, it));
        let value = after(node, "=").map(|it| self.type_of(Some(it)));
        self.out[id].value = value.filter(|_| node.has("typealias"));
        self.out.close_scope();
        self.out.leave_definition();
    }

    pub(super) fn cases(&mut self, node: Node<'t>) {
        let parts: Vec<Node<'t>> = node.parts().collect();
        for case in parts.split(|it| matches!(it.kind(), "case" | ",")).skip(1) {
            let Some(&name) = case.first() else { continue };
            let id = self.open_definition(name, DefinitionKind::Variant, node, None);
            self.out[id].visibility = self.out[id].parent.map_or(Visibility::Internal, |it| {
                self.out[it].visibility.max(Visibility::Internal)
            });
            self.bind_item(spelling(name), true, Bind::item(id, EITHER));
            if let Some(&payload) = case.get(1).filter(|it| it.kind() == "enum_type_parameters") {
                self.payload(id, payload);
            }
            self.out.leave_definition();
        }
    }

    fn payload(&mut self, case: DefinitionId, list: Node<'t>) {
        let (signature, parts) = (
            self.out.signature(),
            list.parts().skip(1).collect::<Vec<_>>(),
        );
        for field in parts
            .split(|it| matches!(it.kind(), "," | ")"))
            .filter(|it| !it.is_empty())
        {
            let mut halves = field.split(|it| it.kind() == "=");
            let (typed, default) = (
                halves.next().unwrap_or_default(),
                halves.next().and_then(<[_]>::first),
            );
            let label = typed
                .first()
                .filter(|it| it.kind() == "simple_identifier" && it.text() != "_");
            let declared = self.type_of(typed.last().copied());
            default
                .into_iter()
                .for_each(|&it| _ = self.expression(it, declared));
            let kind = label.map_or(ParameterKind::Positional, |_| ParameterKind::KeywordOnly);
            self.out.parameter(
                signature,
                label.map_or("", |&it| spelling(it)),
                kind,
                default.is_some(),
                Some(declared),
            );
        }
        self.out[case].signature = Some(signature);
    }
}
