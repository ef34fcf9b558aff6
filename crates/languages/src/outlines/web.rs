//! The headings and named elements of HTML, and the rules of CSS.

use super::{MOST_DEPTH, MOST_TITLE_CHARS, Outline};
use crate::Grammar;
use crate::syntax::Node;

static HTML: Grammar = Grammar::new(|| tree_sitter_html::LANGUAGE.into(), None);
static CSS: Grammar = Grammar::new(|| tree_sitter_css::LANGUAGE.into(), None);

/// Adds each node that has a title, at the depth of the titled nodes around it.
fn walk(
    grammar: &'static Grammar,
    text: &str,
    outline: &mut Outline,
    title: fn(Node<'_>) -> Option<String>,
) {
    let tree = grammar.parse(text);
    let mut pending = Vec::from_iter(tree.root().map(|it| (it, 0)));
    while let Some((node, depth)) = pending.pop() {
        let title = title(node);
        let inner = depth + usize::from(title.is_some());
        title.into_iter().for_each(|it| {
            outline.add(
                &it,
                node.bytes().start..node.bytes().start + node.text().trim_end().len(),
                depth,
            )
        });
        pending.extend(
            node.children()
                .rev()
                .filter(|_| inner < MOST_DEPTH)
                .map(|it| (it, inner)),
        );
    }
}

pub(super) fn html(text: &str, outline: &mut Outline) {
    walk(&HTML, text, outline, |node| {
        let tag = node
            .children()
            .next()
            .filter(|_| node.kind().ends_with("element"))?;
        let name = tag.part("tag_name")?.text().to_ascii_lowercase();
        if matches!(name.as_bytes(), b"title" | [b'h', b'1'..=b'6']) {
            let pieces = node
                .text()
                .split('<')
                .filter_map(|it| Some(it.split_once('>')?.1))
                .take(MOST_TITLE_CHARS);
            return Some(format!("{name} {}", pieces.collect::<String>()));
        }
        let id = tag.children().find(|it| {
            it.part("attribute_name")
                .is_some_and(|it| it.text().eq_ignore_ascii_case("id"))
        })?;
        Some(format!(
            "{name}#{}",
            id.children().nth(1)?.text().trim_matches(['"', '\''])
        ))
    });
}

pub(super) fn css(text: &str, outline: &mut Outline) {
    walk(&CSS, text, outline, |node| {
        let body = node
            .children()
            .find(|it| matches!(it.kind(), "block" | "keyframe_block_list"))?;
        Some(node.file_text()[node.bytes().start..body.bytes().start].to_owned())
    });
}
