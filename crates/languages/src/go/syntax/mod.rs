//! Go's syntax tree, in the shapes and under the names of tree-sitter's grammar.
//!
//! Valid source is parsed by [`parser`], which is many times faster than tree-sitter. Whatever that refuses is
//! left to tree-sitter, which recovers from errors.

mod declarations;
mod expressions;
mod lexer;
mod parser;
mod statements;

use crate::syntax::Tree;

pub(super) fn parse(text: &str) -> Tree<'_> {
    parser::parse(text).unwrap_or_else(|| recover(text))
}

fn recover(text: &str) -> Tree<'_> {
    super::GRAMMAR.parse_keeping(text, |kind, field| {
        field == "operator" || matches!(kind, ":=" | "{")
    })
}

#[cfg(test)]
pub(super) fn both_ways(text: &str) -> [Option<Tree<'_>>; 2] {
    [parser::parse(text), Some(recover(text))]
}
