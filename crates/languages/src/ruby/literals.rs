//! Strings, symbols and collections, and reading names out of them.

use callweave_facts::{Term, TermId};
use rustc_hash::FxHashMap;

use super::Extractor;
use crate::syntax::Node;

/// A node's children, without the bodies of heredocs, which the grammar puts wherever their lines fall.
pub(super) fn items<'t>(
    node: impl Into<Option<Node<'t>>>,
) -> impl DoubleEndedIterator<Item = Node<'t>> + Clone {
    let children = node.into().into_iter().flat_map(Node::children);
    children.filter(|it| !matches!(it.kind(), "heredoc_body" | "empty_statement"))
}

/// Each heredoc's body, by the offset of the mark that opens it.
pub(super) fn heredocs(root: Node<'_>) -> FxHashMap<u32, Node<'_>> {
    let (mut marks, mut bodies) = (Vec::new(), Vec::new());
    let mut pending = Vec::from_iter(root.file_text().contains("<<").then_some(root));
    while let Some(node) = pending.pop() {
        match node.kind() {
            "heredoc_beginning" => marks.push(node.start()),
            "heredoc_body" => bodies.push(node),
            _ => {}
        }
        pending.extend(node.children().rev());
    }
    marks.into_iter().zip(bodies).collect()
}

/// The text of a symbol, or of a string with nothing interpolated.
pub(super) fn spelling(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        "simple_symbol" => node.text().strip_prefix(':'),
        "hash_key_symbol" => Some(node.text()),
        "string" | "delimited_symbol" | "bare_symbol" | "bare_string" => {
            let mut parts = node.children();
            let only = parts.next().filter(|it| it.kind() == "string_content");
            only.filter(|_| parts.next().is_none()).map(Node::text)
        }
        _ => None,
    }
}

pub(super) fn arguments(call: Node<'_>) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
    items(call.field("arguments"))
}

/// The names that a call is given as literals, alone or in an array, each with its node.
pub(super) fn names_given(call: Node<'_>) -> Vec<(&str, Node<'_>)> {
    let flat = arguments(call).flat_map(|it| {
        let list = items(it)
            .next()
            .filter(|_| it.kind() == "splat_argument")
            .unwrap_or(it);
        let is_list = matches!(list.kind(), "array" | "symbol_array" | "string_array");
        items(is_list.then_some(list)).chain((!is_list).then_some(it))
    });
    flat.filter_map(|it| Some((spelling(it)?, it))).collect()
}

/// The value that a call gives a keyword.
pub(super) fn option<'t>(call: Node<'t>, name: &str) -> Option<Node<'t>> {
    let pair = arguments(call).find(|it| it.field("key").and_then(spelling) == Some(name));
    pair?.field("value")
}

impl<'t> Extractor<'t> {
    pub(super) fn literal(&mut self, node: Node<'t>) -> Option<TermId> {
        let class = match node.kind() {
            "nil" => return Some(TermId::NOTHING),
            "integer" => {
                let value = node.text().parse().unwrap_or(u32::MAX);
                return Some(self.out.term(Term::Integer(value)));
            }
            "string" | "chained_string" | "subshell" | "character" | "heredoc_beginning" => {
                let body = self.heredocs.remove(&node.start());
                self.values(body.unwrap_or(node));
                return Some(self.out.term(Term::Text(node.span())));
            }
            "array" => {
                let values = self.values(node);
                let element = self.element_of(&values);
                return Some(self.out.builtin("Array", &[element]));
            }
            "hash" => {
                let values = self.values(node);
                let value = self.element_of(&values);
                return Some(self.out.builtin("Hash", &[TermId::UNKNOWN, value]));
            }
            "true" | "false" => "TrueClass",
            "float" | "rational" | "complex" => "Float",
            "simple_symbol" | "delimited_symbol" | "hash_key_symbol" => "Symbol",
            "regex" => "Regexp",
            "range" => "Range",
            "string_array" | "symbol_array" => "Array",
            _ => return None,
        };
        self.values(node);
        Some(self.out.builtin(class, &[]))
    }

    /// A collection may be given other things later.
    fn element_of(&mut self, values: &[TermId]) -> TermId {
        match self.out.union(values) {
            TermId::NOTHING => TermId::UNKNOWN,
            element => self.out.likely(element),
        }
    }
}
