//! PHP.
//!
//! A class's whole name follows from the text of its file, so the extractor works it out and asks the namespace
//! for it. Variables keep their `$`, which parts them from functions; a property is named without it.

mod assignments;
mod calls;
mod classes;
mod composer;
mod conditions;
mod customs;
mod doc_types;
mod docblock;
mod expressions;
mod functions;
mod names;
mod properties;
mod rules;
mod statements;
mod types;
mod usage;

use callweave_facts::{
    Builder, FileFacts, Language, ScopeId, ScopeKind, Space, TermId, file_name, folder_of,
};
use rustc_hash::FxHashMap;

use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, Support, lowering};

pub(crate) static SUPPORT: Support = Support {
    extensions: &[("php", Language::Php), ("phtml", Language::Php)],
    extract: |path, _, text| extract(path, text),
    rules: || Box::<rules::PhpRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_php::LANGUAGE_PHP.into(),
    Some(("<?php\n", ";\n")),
);

/// A constant may share its name with a function, a method or a property.
const CONSTANT: Space = Space::MACRO;
const CONSTRUCTOR: &str = "__construct";
/// The prelude's type of arrays. Its one argument is the type of the values.
const ARRAY: &str = "__array";

fn is_test_path(path: &str) -> bool {
    let name = file_name(path);
    name.ends_with("Test.php") || name.ends_with("Cest.php")
}

/// Whether a runner may load this file, whatever it is called.
fn is_among_tests(path: &str) -> bool {
    let is_for_tests = |it: &str| matches!(it, "test" | "tests" | "Tests");
    is_test_path(path) || folder_of(path).split('/').any(is_for_tests)
}

struct Extractor<'t> {
    out: Builder,
    text: &'t str,
    depth: u32,
    namespace: names::Namespace,
    /// The innermost class around the code.
    class: Option<classes::Class<'t>>,
    body: Body<'t>,
    /// The templates and type aliases that docblocks have declared, innermost last.
    doc_names: Vec<(&'t str, TermId)>,
}

/// A function's code, or the code outside all functions.
struct Body<'t> {
    scope: ScopeId,
    /// Each with whether it was last given an array literal.
    variables: FxHashMap<&'t str, bool>,
    /// What `@var` says of the variables that the current statement assigns.
    hints: Vec<(&'t str, TermId)>,
    /// The text of each expression, other than a variable, that has passed an `instanceof`, and the class.
    proven: Vec<(&'t str, TermId)>,
    returned: Vec<TermId>,
    yielded: Vec<TermId>,
}

impl Body<'_> {
    fn new(scope: ScopeId) -> Self {
        Self {
            scope,
            variables: FxHashMap::default(),
            hints: Vec::new(),
            proven: Vec::new(),
            returned: Vec::new(),
            yielded: Vec::new(),
        }
    }
}

fn extract(path: &str, text: &str) -> FileFacts {
    let tree = GRAMMAR.parse(text);
    let mut out = lowering::begin(path, Language::Php, text, &tree);
    out.share(ScopeId::ROOT, "");
    let mut extractor = Extractor {
        body: Body::new(out.open_scope(ScopeKind::Block)),
        out,
        text,
        depth: 0,
        namespace: names::Namespace::new(String::new(), ScopeId::ROOT),
        class: None,
        doc_names: Vec::new(),
    };
    if let Some(root) = tree.root() {
        extractor.statements(root);
    }
    extractor.out.finish()
}

impl Extractor<'_> {
    fn nested(&mut self, at: u32, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), at, walk)
    }
}

/// What stands within any number of brackets.
fn unbracketed(node: Node<'_>) -> Node<'_> {
    std::iter::successors(Some(node), |it| {
        it.children()
            .next()
            .filter(|_| it.kind() == "parenthesized_expression")
    })
    .last()
    .unwrap_or(node)
}

/// The text within a string's quotes, if no variable stands in it.
fn quoted(node: Node<'_>) -> Option<&str> {
    let is_plain = matches!(node.kind(), "string" | "encapsed_string")
        && node
            .children()
            .all(|it| matches!(it.kind(), "string_content" | "escape_sequence"));
    let text = node.text();
    text.get(1..text.len().checked_sub(1)?).filter(|_| is_plain)
}

/// The expressions that a call passes.
fn passed(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let list = call.part("arguments").into_iter().flat_map(Node::children);
    list.filter_map(|it| it.children().next_back())
}

/// The name of the function or the method that a call calls, without a leading backslash.
fn callee_name(call: Node<'_>) -> &str {
    let name = call.field("function").or(call.field("name"));
    name.map_or("", |it| it.text().trim_start_matches('\\'))
}
