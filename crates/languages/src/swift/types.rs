//! Types, their parameters and their constraints.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionId, ReferenceKind, Run, ScopeKind, Space, Term, TermId, Timing,
};

use super::{EMPTY_TUPLE, Extractor, after, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The protocols that have no members, and that a type may have without saying so.
const MARKERS: &[&str] = &[
    "Sendable",
    "AnyObject",
    "Copyable",
    "Escapable",
    "SendableMetatype",
];

pub(super) fn is_marker(node: Node<'_>) -> bool {
    MARKERS.contains(&node.text()) || node.kind() == "suppressed_constraint"
}

/// One part of a `where` clause.
pub(super) struct Constraint<'t> {
    pub subject: Node<'t>,
    pub bound: Node<'t>,
    pub is_equality: bool,
}

pub(super) fn constraints(declaration: Node<'_>) -> impl Iterator<Item = Constraint<'_>> {
    let clause = declaration.part("type_constraints").into_iter();
    clause.flat_map(Node::children).filter_map(|it| {
        let written = it.children().next()?;
        Some(Constraint {
            subject: written.field("constrained_type")?,
            bound: written
                .children()
                .next_back()
                .filter(|&it| !is_marker(it))?,
            is_equality: written.kind() == "equality_constraint",
        })
    })
}

impl<'t> Extractor<'t> {
    pub(super) fn type_of(&mut self, node: Option<Node<'t>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| {
            self.nested(node, |this| this.lower_type(node))
        })
    }

    /// The type after a node's colon.
    pub(super) fn annotated(&mut self, node: Node<'t>) -> TermId {
        self.type_of(after(node, ":"))
    }

    fn lower_type(&mut self, node: Node<'t>) -> TermId {
        let last = node.children().next_back();
        match node.kind() {
            _ if is_marker(node) => self.out.builtin("Any", &[]),
            "user_type" => self.named_type(node),
            "optional_type" => self.type_of(node.field("wrapped")),
            "opaque_type"
            | "existential_type"
            | "type_parameter_pack"
            | "type_pack_expansion"
            | "tuple_type_item" => self.type_of(last),
            "array_type" => {
                let element = self.type_of(last);
                self.out.builtin("Array", &[element])
            }
            "dictionary_type" => {
                let arguments = self.types_in(Some(node));
                self.out.builtin("Dictionary", &arguments)
            }
            "metatype" => {
                let instance = self.type_of(last);
                self.out.term(Term::ClassOf(instance))
            }
            "protocol_composition_type" => {
                let written = node.children().filter(|&it| !is_marker(it));
                let all: Vec<TermId> = written.map(|it| self.type_of(Some(it))).collect();
                self.out.intersection(&all)
            }
            "tuple_type" => {
                let parts = node.children().map(|it| {
                    (
                        it.part("simple_identifier").map(spelling),
                        self.type_of(Some(it)),
                    )
                });
                let parts: Vec<_> = parts.collect();
                self.tuple(&parts)
            }
            "function_type" => {
                let (parameters, returns) =
                    (self.types_in(node.field("params")), self.type_of(last));
                self.out.function_type(&parameters, Some(returns))
            }
            _ => TermId::UNKNOWN,
        }
    }

    fn named_type(&mut self, node: Node<'t>) -> TermId {
        match node.children().next().map_or("", Node::text) {
            "Void" | EMPTY_TUPLE => return TermId::NOTHING,
            "_" => return TermId::UNKNOWN,
            "Optional" => {
                return self
                    .types_in(node.part("type_arguments"))
                    .pop()
                    .unwrap_or(TermId::UNKNOWN);
            }
            _ => {}
        }
        let (path, arguments) = self.type_path(node);
        let instance = self.out.type_named(path, &arguments);
        if node.text().ends_with(".Type") {
            self.out.term(Term::ClassOf(instance))
        } else {
            instance
        }
    }

    /// The name of a type, and its arguments.
    pub(super) fn type_path(&mut self, node: Node<'t>) -> (TermId, Vec<TermId>) {
        let (mut path, mut arguments) = (None, Vec::new());
        for part in node.children() {
            match (path, spelling(part)) {
                _ if part.kind() == "type_arguments" => arguments = self.types_in(Some(part)),
                (Some(_), "Type" | "Protocol") if !part.text().starts_with('`') => {}
                (Some(of), name) => {
                    self.out.mark(of, ReferenceKind::Type);
                    let of = self.out.specialised(of, &std::mem::take(&mut arguments));
                    path = Some(self.out.member(of, name, Space::TYPE, part.start()));
                }
                (None, "Self") => path = Some(self.own_class()),
                (None, name) => path = Some(self.out.name(name, Space::TYPE, part.start())),
            }
        }
        (path.unwrap_or(TermId::UNKNOWN), arguments)
    }

    pub(super) fn own_class(&mut self) -> TermId {
        let this = self.holders.last().map_or(TermId::UNKNOWN, |it| it.this);
        self.out.term(Term::ClassOf(this))
    }

    fn types_in(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        let written = list
            .into_iter()
            .flat_map(Node::children)
            .filter(|it| it.kind() != "type_modifiers");
        written.map(|it| self.type_of(Some(it))).collect()
    }

    /// A tuple with labels is also a record.
    pub(super) fn tuple(&mut self, parts: &[(Option<&str>, TermId)]) -> TermId {
        let values: Vec<TermId> = parts.iter().map(|it| it.1).collect();
        let tuple = match values[..] {
            [] => return TermId::NOTHING,
            [only] => return only,
            _ => self.out.tuple(&values),
        };
        if parts.iter().all(|it| it.0.is_none()) {
            return tuple;
        }
        let scope = self.out.new_scope(ScopeKind::Members);
        for (label, value) in parts.iter().filter_map(|it| Some((it.0?, it.1))) {
            let bind = Bind::variable(Timing::Hoisted, None, Some(value));
            self.out.bind_in(
                scope,
                label,
                Bind {
                    space: Space::FIELD,
                    ..bind
                },
            );
        }
        let record = self.out.term(Term::Record(scope));
        self.out.intersection(&[tuple, record])
    }

    /// Defines a declaration's type parameters in the current scope, with the bounds that its `where` clause adds.
    pub(super) fn type_parameters(&mut self, declaration: Node<'t>) -> Run {
        let (mut defined, mut terms) = (rustc_hash::FxHashMap::default(), Vec::new());
        for parameter in declaration
            .part("type_parameters")
            .into_iter()
            .flat_map(Node::children)
        {
            let Some(name) = parameter.part("type_identifier") else {
                continue;
            };
            let (id, term) = self.out.type_parameter(name);
            after(parameter, ":")
                .into_iter()
                .for_each(|it| self.add_bound(id, it));
            defined.insert(name.text(), id);
            terms.push(term);
        }
        for constraint in constraints(declaration) {
            match defined.get(constraint.subject.text()) {
                Some(&id) => self.add_bound(id, constraint.bound),
                None => _ = self.type_of(Some(constraint.bound)),
            }
        }
        self.out.run(&terms)
    }

    pub(super) fn add_bound(&mut self, id: DefinitionId, bound: Node<'t>) {
        if !is_marker(bound) {
            let term = self.type_of(Some(bound));
            self.out[id].bases.push(Base {
                term,
                kind: BaseKind::Extends,
            });
        }
    }
}
