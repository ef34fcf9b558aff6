//! What stands before a declaration: attributes, access levels and `#if`.

use callweave_facts::{
    Bind, BindingFlags, DefinitionId, DefinitionKind, ReferenceKind, ScopeId, TermId, Visibility,
};

use super::{Extractor, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The attributes of the compiler's own, whose arguments are not expressions.
const DIRECTIVES: &[&str] = &[
    "available",
    "objc",
    "inline",
    "backDeployed",
    "attached",
    "freestanding",
];

/// Those of a local declaration stand directly in it.
fn modifiers(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let listed = declaration
        .parts()
        .take(1)
        .filter(|it| it.kind() == "modifiers")
        .flat_map(Node::children);
    listed.chain(
        declaration
            .children()
            .take_while(|it| it.kind() == "attribute"),
    )
}

pub(super) fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    modifiers(declaration).any(|it| it.text() == word)
}

pub(super) fn is_static(declaration: Node<'_>) -> bool {
    has_modifier(declaration, "static")
        || has_modifier(declaration, "class")
        || declaration.parts().take(2).any(|it| it.kind() == "class")
}

pub(super) fn attribute_names(declaration: Node<'_>) -> impl Iterator<Item = &str> {
    modifiers(declaration)
        .filter_map(|it| Some(it.part("user_type")?.children().next_back()?.text()))
}

pub(super) fn written_visibility(declaration: Node<'_>) -> Option<Visibility> {
    modifiers(declaration).find_map(|it| match it.text() {
        "private" | "fileprivate" => Some(Visibility::Private),
        "internal" => Some(Visibility::Internal),
        "public" | "open" | "package" => Some(Visibility::Public),
        _ => None,
    })
}

impl<'t> Extractor<'t> {
    /// Defines and enters a declaration, with its visibility and its attributes, which stand outside its header.
    pub(super) fn open_definition(
        &mut self,
        name: Node<'t>,
        kind: DefinitionKind,
        whole: Node<'t>,
        body: Option<Node<'t>>,
    ) -> DefinitionId {
        let id = self.out.declare(name, kind, whole, body);
        self.out[id].name = self.out.intern(spelling(name));
        let usual = self
            .holders
            .last()
            .map_or(Visibility::Internal, |it| it.visibility);
        self.out[id].visibility = written_visibility(whole).unwrap_or(usual);
        let mut words = modifiers(whole).chain(whole.parts().filter(|it| it.kind() != "modifiers"));
        if let Some(first) = words.find(|it| it.kind() != "attribute") {
            self.out[id].header.start = first.start().min(self.out[id].header.end);
        }
        self.out.enter_definition(id);
        let attributes = modifiers(whole).filter(|it| it.kind() == "attribute");
        let terms: Vec<TermId> = attributes.map(|it| self.attribute(it)).collect();
        self.out[id].decorators = self.out.run(&terms);
        id
    }

    fn attribute(&mut self, node: Node<'t>) -> TermId {
        let Some(name) = node.part("user_type") else {
            return TermId::UNKNOWN;
        };
        let (path, _) = self.type_path(name);
        self.out.mark(path, ReferenceKind::Apply);
        if !node.has("(") || DIRECTIVES.contains(&name.text()) || name.text().starts_with('_') {
            return path;
        }
        let parts: Vec<Node<'t>> = node
            .parts()
            .skip_while(|it| it.kind() != "(")
            .skip(1)
            .collect();
        let written = parts
            .split(|it| matches!(it.kind(), "," | ")"))
            .filter_map(|argument| match argument {
                [label, colon, value, ..] if colon.kind() == ":" => {
                    Some((Some(spelling(*label)), *value))
                }
                _ => Some((None, *argument.first()?)),
            });
        self.call_with(path, written.collect(), None)
    }

    /// Binds a definition's name in the current scope.
    pub(super) fn bind_item(&mut self, name: &str, is_static: bool, mut bind: Bind) {
        let is_private = bind
            .definition
            .is_some_and(|it| self.out[it].visibility == Visibility::Private);
        bind.flags.set(BindingFlags::STATIC, is_static);
        bind.flags.set(
            BindingFlags::UNLISTED,
            is_private && self.out.scope() == ScopeId::ROOT,
        );
        bind.flags
            .set(BindingFlags::DORMANT, self.conditions.last() == Some(&true));
        self.out.bind(name, bind);
    }

    pub(super) fn directive(&mut self, node: Node<'t>) {
        if !node.has("#if") {
            self.conditions.pop();
        }
        if !node.has("#endif") {
            self.conditions
                .push(!node.has("#if") || self.conditions.last() == Some(&true));
        }
    }
}
