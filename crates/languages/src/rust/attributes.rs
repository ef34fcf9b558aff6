//! Attributes and doc comments.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, ReferenceKind, Space, Span, Term, TermId,
};
use ra_ap_syntax::ast::{self, CfgPredicate, Meta};
use ra_ap_syntax::{AstNode, SyntaxElement, SyntaxKind, SyntaxNode};

use super::Extractor;
use crate::comments;

/// The usual build: 64-bit Linux, with every feature on.
const USUAL_OPTIONS: [&str; 9] = [
    "unix",
    "debug_assertions",
    "target_os=\"linux\"",
    "target_family=\"unix\"",
    "target_arch=\"x86_64\"",
    "target_env=\"gnu\"",
    "target_endian=\"little\"",
    "target_pointer_width=\"64\"",
    "panic=\"unwind\"",
];
const ALWAYS_SET: [&str; 2] = ["feature=", "target_has_atomic"];

/// The last name in the path of an attribute that makes a function a test.
const TEST_ATTRIBUTES: [&str; 7] = [
    "test",
    "bench",
    "rstest",
    "test_case",
    "quickcheck",
    "proptest",
    "wasm_bindgen_test",
];

/// When code is compiled, by its own `cfg` attributes and those around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions {
    /// Not in the usual build.
    pub is_dormant: bool,
    pub is_for_tests: bool,
}

impl Conditions {
    pub fn within(mut self, node: &SyntaxNode) -> Self {
        for meta in attributes(node) {
            if let Meta::CfgMeta(meta) = meta
                && let Some(predicate) = meta.cfg_predicate()
            {
                let [released, tested] = [false, true].map(|test| holds(&predicate, test));
                self.is_dormant |= !released && !tested;
                self.is_for_tests |= needs_test(&predicate);
            }
        }
        self
    }
}

fn operator(composite: &ast::CfgComposite) -> String {
    composite
        .keyword()
        .map(|it| it.text().to_owned())
        .unwrap_or_default()
}

fn holds(predicate: &CfgPredicate, test: bool) -> bool {
    match predicate {
        CfgPredicate::CfgAtom(atom) => {
            let option: String = atom.to_string().split_whitespace().collect();
            (test && option == "test")
                || option == "true"
                || USUAL_OPTIONS.contains(&option.as_str())
                || ALWAYS_SET.iter().any(|it| option.starts_with(it))
        }
        CfgPredicate::CfgComposite(composite) => {
            let mut parts = composite.cfg_predicates().map(|it| holds(&it, test));
            match operator(composite).as_str() {
                "all" => parts.all(|it| it),
                "any" => parts.any(|it| it),
                _ => !parts.any(|it| it),
            }
        }
    }
}

fn needs_test(predicate: &CfgPredicate) -> bool {
    match predicate {
        CfgPredicate::CfgAtom(atom) => atom.syntax().text() == "test",
        CfgPredicate::CfgComposite(composite) => {
            operator(composite) == "all" && composite.cfg_predicates().any(|it| needs_test(&it))
        }
    }
}

/// A node's attributes, with those that a `cfg_attr` adds in the usual build.
fn attributes(node: &SyntaxNode) -> Vec<Meta> {
    let written = node.children().filter_map(ast::Attr::cast);
    let mut all = Vec::new();
    for meta in written.filter_map(|it| it.meta()) {
        match meta {
            Meta::CfgAttrMeta(it) if it.cfg_predicate().is_some_and(|it| holds(&it, true)) => {
                all.extend(it.metas());
            }
            _ => all.push(meta),
        }
    }
    all
}

pub(super) fn attribute(node: &SyntaxNode, name: &str) -> Option<Meta> {
    attributes(node)
        .into_iter()
        .find(|it| it.simple_name().is_some_and(|it| it == name))
}

/// What `#[path = "…"]` says.
pub(super) fn written_path(node: &SyntaxNode) -> Option<String> {
    match attribute(node, "path")? {
        Meta::KeyValueMeta(meta) => Some(meta.expr()?.to_string().trim_matches('"').to_owned()),
        _ => None,
    }
}

/// Whether an element stands before an item's first keyword.
pub(super) fn is_preamble(element: &SyntaxElement) -> bool {
    element.kind() == SyntaxKind::ATTR || is_comment_or_space(element)
}

pub(super) fn is_comment_or_space(element: &SyntaxElement) -> bool {
    element.kind().is_trivia()
}

impl Extractor<'_> {
    /// The first unbroken run of comments that start with one of `marks`.
    fn doc_in(&self, node: &SyntaxNode, marks: [&str; 2]) -> Span {
        let elements = node.children_with_tokens().take_while(is_preamble);
        let mut docs = elements
            .filter(|it| it.kind() != SyntaxKind::WHITESPACE)
            .map(|it| self.locate(it.text_range()))
            .map(|it| {
                let text = it.of(self.text);
                marks
                    .iter()
                    .any(|mark| text.starts_with(mark))
                    .then_some(it)
            })
            .skip_while(Option::is_none)
            .map_while(|it| it);
        let first = docs.next().unwrap_or_default();
        Span::new(first.start, docs.last().unwrap_or(first).end)
    }

    pub(super) fn head(&mut self, file: &ast::SourceFile) {
        self.conditions = self.conditions.within(file.syntax());
        let doc = self.doc_in(file.syntax(), ["//!", "/*!"]);
        let summary = comments::summary(&mut self.out, doc.of(self.text));
        let facts = self.out.facts_mut();
        (facts.summary, facts.dormant) = (summary, self.conditions.is_dormant);
    }

    /// Gives a definition what its comments and attributes say.
    pub(super) fn annotate(&mut self, id: DefinitionId, node: &SyntaxNode) {
        let doc = self.doc_in(node, ["///", "/**"]);
        comments::document(&mut self.out, id, self.text, doc);
        if self.conditions.is_for_tests {
            self.out[id].flags |= DefinitionFlags::TEST_SUPPORT;
        }
        self.out.enter_definition(id);
        let mut applied = Vec::new();
        for meta in attributes(node) {
            let Some(path) = meta.path() else { continue };
            let last = super::paths::last_name(&path);
            let listed = meta.as_simple_call().map(|it| it.1);
            match last.as_str() {
                "derive" => listed.iter().for_each(|it| self.derives(id, it)),
                "proc_macro_derive" => {
                    let tokens = listed
                        .iter()
                        .flat_map(ast::TokenTree::token_trees_and_tokens);
                    let mut tokens = tokens.filter_map(|it| it.into_token());
                    if let Some(name) = tokens.find(|it| it.kind() == SyntaxKind::IDENT) {
                        self.out.bind(name.text(), Bind::item(id, Space::MACRO));
                    }
                }
                _ if node.kind() == SyntaxKind::FN => {
                    if TEST_ATTRIBUTES.contains(&last.as_str()) {
                        self.out[id].flags |= DefinitionFlags::TEST;
                    }
                    if path.qualifier().is_some() {
                        let term = self.path(&path, Space::MACRO);
                        self.out.mark(term, ReferenceKind::Apply);
                        applied.push(term);
                    }
                }
                _ => {}
            }
        }
        self.out[id].decorators = self.out.run(&applied);
        self.out.leave_definition();
    }

    /// A derive macro implements the trait of its own name.
    fn derives(&mut self, id: DefinitionId, list: &ast::TokenTree) {
        let mut path: Option<TermId> = None;
        for token in list
            .token_trees_and_tokens()
            .filter_map(|it| it.into_token())
        {
            let at = self.locate(token.text_range()).start;
            match (token.kind(), path) {
                (SyntaxKind::IDENT, None) => {
                    path = Some(self.out.name(token.text(), Space::TYPE, at));
                }
                (SyntaxKind::IDENT, Some(of)) => {
                    path = Some(self.out.member(of, token.text(), Space::TYPE, at));
                }
                (SyntaxKind::COMMA | SyntaxKind::R_PAREN, Some(named)) => {
                    self.out.mark(named, ReferenceKind::Base);
                    let arguments = self.out.run(&[]);
                    let term = self.out.term(Term::Type {
                        path: named,
                        arguments,
                    });
                    let kind = BaseKind::Implements;
                    self.out[id].bases.push(Base { term, kind });
                    path = None;
                }
                _ => {}
            }
        }
    }
}
