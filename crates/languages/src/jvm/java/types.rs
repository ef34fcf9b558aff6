//! Types, their parameters, and annotations.

use callweave_facts::{
    Base, BaseKind, DefinitionId, ReferenceKind, Run, Space, Term, TermId, Visibility,
};

use super::{Extractor, dotted};
use crate::jvm::ARRAY;
use crate::lowering::Lowering;
use crate::syntax::Node;

pub(super) fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    declaration.part("modifiers").is_some_and(|it| it.has(word))
}

fn annotations(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    declaration
        .part("modifiers")
        .into_iter()
        .flat_map(Node::children)
}

pub(super) fn is_annotated(declaration: Node<'_>, names: &[&str]) -> bool {
    let mut written = annotations(declaration).filter_map(|it| it.field("name"));
    written.any(|it| names.contains(&it.field("name").unwrap_or(it).text()))
}

fn boxed(primitive: &str) -> &'static str {
    match primitive {
        "byte" => "Byte",
        "short" => "Short",
        "int" => "Integer",
        "long" => "Long",
        "char" => "Character",
        "float" => "Float",
        "double" => "Double",
        _ => "Boolean",
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn type_of(&mut self, node: Option<Node<'t>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| {
            self.nested(node, |this| this.lower_type(node))
        })
    }

    /// `None` for `var`, and where no type is written.
    pub(super) fn declared(&mut self, node: Option<Node<'t>>) -> Option<TermId> {
        node.filter(|it| it.text() != "var")
            .map(|it| self.type_of(Some(it)))
    }

    fn lower_type(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "void_type" => TermId::NOTHING,
            "integral_type" | "floating_point_type" | "boolean_type" => {
                self.out.builtin(boxed(node.text()), &[])
            }
            "array_type" => {
                let element = self.type_of(node.field("element"));
                self.with_dimensions(element, node)
            }
            "wildcard" if node.has("extends") || node.has("super") => {
                self.type_of(node.children().next_back())
            }
            "annotated_type" => self.type_of(node.children().next_back()),
            "type_identifier" | "scoped_type_identifier" | "generic_type" => {
                let (path, arguments) = self.type_path(node);
                self.out.type_named(path, &arguments)
            }
            _ => TermId::UNKNOWN,
        }
    }

    /// The name of a class, and its arguments.
    pub(super) fn type_path(&mut self, node: Node<'t>) -> (TermId, Vec<TermId>) {
        let (first, last) = (node.children().next(), node.children().next_back());
        let mut outer = || {
            first.map_or(TermId::UNKNOWN, |first| {
                self.nested(first, |this| this.type_path(first).0)
            })
        };
        match (node.kind(), last) {
            ("generic_type", _) => (outer(), self.type_arguments(last)),
            ("scoped_type_identifier", Some(last)) => {
                let of = outer();
                self.out.mark(of, ReferenceKind::Type);
                (self.out.member_at(of, last, Space::TYPE), Vec::new())
            }
            _ => (self.out.name_at(node, Space::TYPE), Vec::new()),
        }
    }

    pub(super) fn type_arguments(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        list.into_iter()
            .flat_map(Node::children)
            .map(|it| self.type_of(Some(it)))
            .collect()
    }

    /// An array of `element` for each pair of brackets in a node's dimensions.
    pub(super) fn with_dimensions(&mut self, element: TermId, node: Node<'_>) -> TermId {
        let brackets = node
            .fields("dimensions")
            .flat_map(Node::parts)
            .filter(|it| it.kind() == "[");
        brackets.fold(element, |element, _| self.out.builtin(ARRAY, &[element]))
    }

    pub(super) fn type_parameters(&mut self, declaration: Node<'t>) -> Run {
        let mut all = Vec::new();
        for parameter in declaration
            .part("type_parameters")
            .into_iter()
            .flat_map(Node::children)
        {
            let Some(name) = parameter.part("type_identifier") else {
                continue;
            };
            let (id, term) = self.out.type_parameter(name);
            for bound in parameter
                .part("type_bound")
                .into_iter()
                .flat_map(Node::children)
            {
                let term = self.type_of(Some(bound));
                self.out[id].bases.push(Base {
                    term,
                    kind: BaseKind::Extends,
                });
            }
            all.push(term);
        }
        self.out.run(&all)
    }

    /// Gives a definition its visibility and its annotations, which stand outside its header.
    pub(super) fn modifiers(&mut self, id: DefinitionId, declaration: Node<'t>) {
        let is_in_interface = self.classes.last().is_some_and(|it| it.is_interface);
        self.out[id].visibility = match () {
            () if has_modifier(declaration, "private") => Visibility::Private,
            () if has_modifier(declaration, "public") || is_in_interface => Visibility::Public,
            () => Visibility::Internal,
        };
        let is_annotation = |it: &Node<'_>| it.kind().ends_with("annotation");
        let modifiers = declaration
            .part("modifiers")
            .into_iter()
            .flat_map(Node::parts);
        let mut words = modifiers.chain(declaration.parts().filter(|it| it.kind() != "modifiers"));
        if let Some(first) = words.find(|it| !is_annotation(it)) {
            self.out[id].header.start = first.start().min(self.out[id].header.end);
        }
        let terms: Vec<TermId> = annotations(declaration)
            .map(|it| self.annotation(it))
            .collect();
        self.out[id].decorators = self.out.run(&terms);
    }

    pub(super) fn annotation(&mut self, node: Node<'t>) -> TermId {
        let names = node.field("name").map(dotted).unwrap_or_default();
        let Some((first, rest)) = names.split_first() else {
            return TermId::UNKNOWN;
        };
        let first = self.out.name_at(*first, Space::TYPE);
        let path = rest
            .iter()
            .fold(first, |of, &name| self.out.member_at(of, name, Space::TYPE));
        self.out.mark(path, ReferenceKind::Apply);
        let Some(list) = node.field("arguments") else {
            return path;
        };
        let lower = |argument: Node<'t>| match argument.field("key").zip(argument.field("value")) {
            Some((key, value)) => {
                let value = self.expression(value);
                self.out.keyword(key.text(), value)
            }
            None => self.expression(argument),
        };
        let arguments: Vec<TermId> = list.children().map(lower).collect();
        self.out.silent_call(path, &arguments)
    }

    pub(super) fn class_of(&mut self, instance: TermId) -> TermId {
        self.out.term(Term::ClassOf(instance))
    }
}
