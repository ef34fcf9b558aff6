//! Declared types, and attributes.
//!
//! A scalar has no members, so its type is `Nothing`: `string|Part` is just `Part`.

use callweave_facts::{DefinitionId, ReferenceKind, Run, Space, Term, TermId, Visibility};

use super::docblock::Piece;
use super::names::last_part;
use super::{ARRAY, Extractor};
use crate::syntax::Node;

/// A longer array is a list of like things, rather than a tuple.
const MOST_TUPLE_PARTS: usize = 8;
/// With one type argument, that is the type of their values and not of their keys.
const ITERABLES: &[&str] = &[
    "Traversable",
    "Iterator",
    "IteratorAggregate",
    "Generator",
    "ArrayIterator",
    "ArrayObject",
];

/// Whether a declaration leaves open what the value is, or what it holds.
pub(super) fn is_vague(declared: Option<Node<'_>>) -> bool {
    declared.is_none_or(|it| {
        let name = it.text().trim_start_matches(['?', '\\']);
        matches!(name, "array" | "iterable" | "mixed" | "object") || ITERABLES.contains(&name)
    })
}

pub(super) fn attributes(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let groups = declaration.field("attributes").into_iter();
    groups.flat_map(Node::children).flat_map(Node::children)
}

pub(super) fn attribute_name(attribute: Node<'_>) -> &str {
    last_part(attribute.children().next().map_or("", Node::text))
}

impl<'t> Extractor<'t> {
    /// What a docblock says, or else the declaration.
    pub(super) fn declared(
        &mut self,
        written: Option<Node<'t>>,
        tag: Option<Piece<'t>>,
    ) -> Option<TermId> {
        let written = written.map(|it| self.type_of(it));
        match (self.tagged_type(tag), written) {
            (Some(tagged), Some(written)) => Some(self.out.first(&[tagged, written])),
            (tagged, written) => tagged.or(written),
        }
    }

    pub(super) fn type_of(&mut self, node: Node<'t>) -> TermId {
        if matches!(node.kind(), "named_type" | "primitive_type" | "bottom_type") {
            return self.type_by_name(node.text(), &[], node.start(), false);
        }
        self.nested(node.start(), |this| {
            let parts: Vec<TermId> = node.children().map(|it| this.type_of(it)).collect();
            match node.kind() {
                "intersection_type" => this.out.intersection(&parts),
                _ => this.out.union(&parts),
            }
        })
    }

    pub(super) fn type_by_name(
        &mut self,
        name: &str,
        arguments: &[TermId],
        at: u32,
        is_in_doc: bool,
    ) -> TermId {
        let last = arguments.last().copied().unwrap_or(TermId::UNKNOWN);
        match name {
            "int" | "float" | "string" | "bool" | "true" | "false" | "null" | "NULL" | "void"
            | "never" => TermId::NOTHING,
            "integer" | "boolean" | "double" | "scalar" | "numeric" | "resource" | "array-key"
                if is_in_doc =>
            {
                TermId::NOTHING
            }
            "array" | "list" | "non-empty-array" | "non-empty-list" | "iterable" => {
                self.array_of(last)
            }
            "class-string" => {
                let class = self.out.term(Term::ClassOf(last));
                self.out.likely(class)
            }
            "static" | "$this" => self.this(),
            "self" => self.own_type(arguments),
            "parent" => self.parent(),
            "" | "mixed" | "object" | "callable" => TermId::UNKNOWN,
            _ if name.ends_with("-string") || name.ends_with("-int") => TermId::NOTHING,
            _ if name.starts_with(|it: char| it.is_ascii_digit()) => TermId::NOTHING,
            _ if name.contains(['-', '$']) => TermId::UNKNOWN,
            _ if self.namespace.whole_name(name, Space::TYPE) == "Closure" => TermId::UNKNOWN,
            _ if is_in_doc && self.namespace.is_bare(name, Space::TYPE) => {
                // Nothing checks a docblock, so its writer may mean a global class, or one that is not imported.
                let path = self.out.name(name, Space::TYPE, at);
                self.with_arguments(path, name, arguments)
            }
            _ => self.instance(name, arguments, at),
        }
    }

    pub(super) fn instance(&mut self, name: &str, arguments: &[TermId], at: u32) -> TermId {
        let path = self.path(name, Space::TYPE, at);
        self.with_arguments(path, name, arguments)
    }

    fn with_arguments(&mut self, path: TermId, name: &str, arguments: &[TermId]) -> TermId {
        match *arguments {
            [value] if ITERABLES.contains(&last_part(name)) => {
                self.out.type_named(path, &[TermId::UNKNOWN, value])
            }
            _ => self.out.type_named(path, arguments),
        }
    }

    pub(super) fn silent_instance(&mut self, path: TermId) -> TermId {
        let arguments = Run::EMPTY;
        self.out.term(Term::Type { path, arguments })
    }

    pub(super) fn array_of(&mut self, value: TermId) -> TermId {
        self.out.builtin(ARRAY, &[value])
    }

    /// An array of these values. Unless it is a list, nothing says which of them a key picks.
    pub(super) fn array_holding(&mut self, values: &[TermId], is_list: bool) -> TermId {
        if is_list && (1..=MOST_TUPLE_PARTS).contains(&values.len()) {
            return self.out.tuple(values);
        }
        let any = self.out.union(values);
        let value = self.out.likely(any);
        self.array_of(value)
    }

    /// Gives a definition its visibility and its attributes, which stand outside its header.
    pub(super) fn modifiers(&mut self, id: DefinitionId, declaration: Node<'t>) {
        // `private(set)` limits only writing.
        let modifier = declaration
            .children()
            .find(|it| it.kind() == "visibility_modifier" && !it.has("("));
        self.out[id].visibility = match modifier {
            Some(it) if it.has("private") => Visibility::Private,
            Some(it) if it.has("protected") => Visibility::Internal,
            _ => Visibility::Public,
        };
        if let Some(first) = declaration.parts().find(|it| it.kind() != "attribute_list") {
            self.out[id].header.start = first.start().min(self.out[id].header.end);
        }
        let terms = self.apply_attributes(declaration);
        self.out[id].decorators = self.out.run(&terms);
    }

    pub(super) fn apply_attributes(&mut self, declaration: Node<'t>) -> Vec<TermId> {
        let apply = |attribute: Node<'t>| {
            let name = attribute.children().next()?;
            let path = self.path(name.text(), Space::TYPE, name.start());
            self.out.mark(path, ReferenceKind::Apply);
            if !attribute.has("arguments") {
                return Some(path);
            }
            let arguments = self.arguments(attribute);
            Some(self.out.silent_call(path, &arguments))
        };
        attributes(declaration).filter_map(apply).collect()
    }
}
