//! What every declaration has: modifiers, attributes and a doc comment.

use callweave_facts::{
    Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, Space,
    TermId, Visibility, with_arity,
};

use super::types::simple_name;
use super::{Extractor, has_modifier, spelling};
use crate::comments;
use crate::lowering::Lowering;
use crate::syntax::Node;

pub(super) const SUFFIX: &str = "Attribute";

/// What marks a test for NUnit and MSTest.
const TEST_ATTRIBUTES: &[&str] = &[
    "Test",
    "TestCase",
    "TestCaseSource",
    "TestMethod",
    "DataTestMethod",
];
/// The same for xUnit, whose two attributes are often derived from, as `SkippableFact` is.
const TEST_ENDINGS: &[&str] = &["Fact", "Theory"];

fn attributes(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let lists = declaration
        .children()
        .filter(|it| it.kind() == "attribute_list");
    lists
        .flat_map(Node::children)
        .filter(|it| it.kind() == "attribute")
}

/// Without their namespaces and their suffix.
pub(super) fn attribute_names(declaration: Node<'_>) -> impl Iterator<Item = &str> {
    let names =
        attributes(declaration).map(|it| simple_name(it.field("name").unwrap_or(it)).0.text());
    names.map(|it| it.strip_suffix(SUFFIX).unwrap_or(it))
}

pub(super) fn is_test(method: Node<'_>) -> bool {
    attribute_names(method).any(|name| {
        TEST_ATTRIBUTES.contains(&name) || TEST_ENDINGS.iter().any(|it| name.ends_with(it))
    })
}

/// The text of a doc comment's `<summary>`, in which a reference such as `<see cref="Shop"/>` stands as its name.
fn summary_of(comment: &str) -> Option<String> {
    let inner = comment
        .split_once("<summary>")?
        .1
        .split("</summary>")
        .next()?;
    let mut pieces = inner.split('<');
    let mut text = pieces.next()?.to_owned();
    for (tag, rest) in pieces.map(|it| it.split_once('>').unwrap_or(("", it))) {
        let name = tag.split('"').nth(1).filter(|_| tag.ends_with('/'));
        text.extend([name.unwrap_or_default(), rest]);
    }
    Some(text)
}

impl<'t> Extractor<'t> {
    /// Defines something and enters it. `node` has its modifiers and attributes.
    pub(super) fn enter(
        &mut self,
        name: Node<'t>,
        kind: DefinitionKind,
        node: Node<'t>,
        body: Option<Node<'t>>,
    ) -> DefinitionId {
        let id = self.out.declare(name, kind, node, body);
        self.out[id].name = self.out.intern(spelling(name));
        if let Some(summary) = summary_of(self.out[id].doc.of(node.file_text())) {
            self.out[id].summary = comments::summary(&mut self.out, &summary);
        }
        let is_public = self.classes.last().is_some_and(|it| it.is_interface)
            || node.has("explicit_interface_specifier")
            || matches!(
                node.kind(),
                "enum_member_declaration" | "parameter" | "parameter_list"
            );
        let has = |word| has_modifier(node, word);
        let definition = &mut self.out[id];
        definition.visibility = match () {
            () if has("protected") || has("internal") => Visibility::Internal,
            () if has("private") || has("file") => Visibility::Private,
            () if has("public") || is_public => Visibility::Public,
            () if self.classes.is_empty() && kind.is_type() => Visibility::Internal,
            () => Visibility::Private,
        };
        definition
            .flags
            .set(DefinitionFlags::ABSTRACT, has("abstract"));
        definition.flags.set(DefinitionFlags::ASYNC, has("async"));
        if let Some(first) = node.parts().find(|it| it.kind() != "attribute_list") {
            definition.header.start = first.start().min(definition.header.end);
        }
        self.out.enter_definition(id);
        let terms = self.attributes(node);
        self.out[id].decorators = self.out.run(&terms);
        id
    }

    /// How a definition is bound, dormant if the usual build leaves it out.
    pub(super) fn item(&self, id: DefinitionId, space: Space) -> Bind {
        let mut bind = Bind::item(id, space);
        bind.flags.set(
            BindingFlags::DORMANT,
            self.directives
                .is_dormant(self.out[id].header.end.saturating_sub(1)),
        );
        bind
    }

    pub(super) fn attributes(&mut self, declaration: Node<'t>) -> Vec<TermId> {
        attributes(declaration)
            .map(|it| self.attribute(it))
            .collect()
    }

    pub(super) fn attribute(&mut self, node: Node<'t>) -> TermId {
        let Some(written) = node.field("name") else {
            return TermId::UNKNOWN;
        };
        let (of, (name, types)) = (self.path_before(written), simple_name(written));
        let types: Vec<TermId> = types
            .into_iter()
            .flat_map(Node::children)
            .map(|it| self.type_of(Some(it)))
            .collect();
        let stem = spelling(name)
            .strip_suffix(SUFFIX)
            .unwrap_or(spelling(name));
        let bound = [stem, SUFFIX].concat();
        let path = self.use_of(of, name, &with_arity(&bound, types.len()), Space::TYPE);
        self.out.mark(path, ReferenceKind::Apply);
        let Some(list) = node.part("attribute_argument_list") else {
            return path;
        };
        let (arguments, _) = self.arguments(list.children());
        self.out.silent_call(path, &arguments)
    }
}
