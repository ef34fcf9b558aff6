//! Valid code that the grammar misreads, mostly with no error.
//!
//! Each misreading shows in the tree. The parser is then given a text of the same length in which it cannot
//! happen, and the new tree stands over the original text.

use super::GRAMMAR;
use crate::syntax::{Node, Tree};

/// A class that was read as an expression may hide more misreadings within it.
const MOST_ROUNDS: usize = 3;

/// `private sealed fun interface` has as many as any.
const MOST_MODIFIERS: usize = 5;

pub(super) fn parse(text: &str) -> Tree<'_> {
    let (mut tree, mut read) = (GRAMMAR.parse(text), None::<String>);
    for _ in 0..MOST_ROUNDS {
        let mut edits = edits(&tree);
        if tree.fault.is_some() && read.is_none() {
            edits.extend(annotated_function_types(text));
        }
        if edits.is_empty() {
            break;
        }
        let mut bytes = read.take().unwrap_or_else(|| text.to_owned()).into_bytes();
        for (at, new) in edits {
            if let Some(old) = bytes.get_mut(at..at + new.len()) {
                old.copy_from_slice(new.as_bytes());
            }
        }
        let Ok(edited) = String::from_utf8(bytes) else {
            break;
        };
        let better = GRAMMAR.parse_as(text, &edited);
        if better.fault.is_some() && tree.fault.is_none() {
            break;
        }
        (tree, read) = (better, Some(edited));
    }
    tree
}

/// Each is an offset, and what to write there.
fn edits(tree: &Tree<'_>) -> Vec<(usize, String)> {
    let (mut edits, mut pending) = (Vec::new(), Vec::from_iter(tree.root()));
    while let Some(node) = pending.pop() {
        edits.extend(match node.kind() {
            "call_expression" => statement_in_brackets(node),
            "class_body" | "enum_class_body" if tree.fault.is_some() => body_on_one_line(node),
            "control_structure_body" => accessor_as_branch(node),
            _ => None,
        });
        if matches!(node.kind(), "source_file" | "statements") {
            edits.extend(node.children().filter_map(class_as_expression));
        }
        pending.extend(node.children());
    }
    edits
}

/// In `@Composable () -> Unit`, the brackets are read as the annotation's. The annotation is blanked.
fn annotated_function_types(text: &str) -> impl Iterator<Item = (usize, String)> {
    text.match_indices('@').filter_map(|(at, _)| {
        let rest = text[at + 1..].trim_start_matches(|it: char| it.is_alphanumeric());
        let is_label = text[..at].ends_with(char::is_alphanumeric);
        (rest.starts_with(" (") && !is_label)
            .then(|| (at, " ".repeat(text.len() - at - rest.len())))
    })
}

/// Writes `;` over the white space after a node.
fn ended(node: Node<'_>) -> Option<(usize, String)> {
    let end = node.bytes().end;
    let next = node.file_text().as_bytes().get(end)?;
    next.is_ascii_whitespace().then(|| (end, ";".to_owned()))
}

/// A line that starts with `(` is read as the arguments of the line above.
fn statement_in_brackets(call: Node<'_>) -> Option<(usize, String)> {
    let (callee, suffix) = (call.children().next()?, call.part("call_suffix")?);
    let gap = call
        .file_text()
        .get(callee.bytes().end..suffix.bytes().start)?;
    ended(callee).filter(|_| gap.contains('\n') && suffix.text().starts_with('('))
}

/// `class A { val b = 1 }` lacks the end of its last member.
fn body_on_one_line(body: Node<'_>) -> Option<(usize, String)> {
    let last = body
        .children()
        .next_back()
        .filter(|it| it.kind() != "enum_entry")?;
    let rest = body.file_text().get(last.bytes().end..body.bytes().end)?;
    ended(last).filter(|_| rest.trim_start_matches([' ', '\t']) == "}")
}

/// In `if (a) set(b)`, `set` is read as a property's accessor.
fn accessor_as_branch(body: Node<'_>) -> Option<(usize, String)> {
    let word = body
        .children()
        .next()
        .filter(|it| matches!(it.kind(), "getter" | "setter"))?;
    matches!(word.text(), "get" | "set").then(|| (word.bytes().start, "_".to_owned()))
}

/// `internal sealed interface A { … }` is also a row of infix calls, unless it is a word shorter.
fn class_as_expression(statement: Node<'_>) -> Option<(usize, String)> {
    let inward = |it: &Node<'_>| {
        matches!(
            it.kind(),
            "infix_expression" | "call_expression" | "prefix_expression"
        )
    };
    let mut node = statement;
    while node.kind() == "prefix_expression" && node.has("annotation") {
        node = node.children().next_back()?;
    }
    let words = node.text().split_inclusive(' ').take(MOST_MODIFIERS + 1);
    let is_word = |it: &&str| it.trim_end().bytes().all(|it| it.is_ascii_lowercase());
    let words: Vec<&str> = words.take_while(is_word).collect();
    let keyword = words
        .iter()
        .position(|it| matches!(*it, "class " | "interface " | "object "))?;
    (keyword > 0 && inward(&node)).then(|| {
        let blank = " ".repeat(words[0].len());
        (node.bytes().start, words[1..=keyword].concat() + &blank)
    })
}
