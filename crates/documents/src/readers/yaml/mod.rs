//! YAML as what its keys show it to be: Kubernetes, Compose, GitHub Actions, or plain keys.

mod actions;
mod compose;
mod kubernetes;
pub(super) mod tree;
mod variables;

use callweave_facts::Lines;

pub(super) use self::compose::is_compose;
use self::tree::{Node, Tree};
use super::File;
use crate::{Document, Item, Kind};

/// Deeper keys are data that nobody names.
const MOST_KEY_DEPTH: usize = 12;

/// A real template needs a few repairs at most, and a huge one must not be parsed many times over.
const MOST_LINES_DROPPED: usize = 32;
const MOST_BYTES_REREAD: usize = 2 << 20;

pub(super) fn read(file: File<'_>, document: &mut Document) {
    each_root(file, document, |root, document| {
        let is_known = kubernetes::read(file, root, document)
            || actions::read(file, root, document)
            || compose::read(file, root, document);
        if !is_known {
            add_keys(Kind::Key, "", root, 0, document);
        }
    });
}

/// The values of a Helm chart, under the names by which its templates read them.
pub(super) fn read_values(file: File<'_>, document: &mut Document) {
    each_root(file, document, |root, document| {
        add_keys(Kind::Value, ".Values.", root, 0, document)
    });
}

/// What a template would give. An error in that is ours, not the file's: branches that exclude each other were both
/// taken. So the line is left out, and the rest is read again.
pub(super) fn read_rendered(file: File<'_>, mut text: String, document: &mut Document) {
    let mut lines = Lines::new(&text);
    for _ in 0..MOST_LINES_DROPPED.min(MOST_BYTES_REREAD / text.len().max(1)) {
        let Some(fault) = Tree::parse(File {
            text: &text,
            lines: &lines,
            ..file
        })
        .fault
        else {
            break;
        };
        let kept = text
            .lines()
            .zip(1..)
            .map(|it| if it.1 == fault { "" } else { it.0 });
        text = Vec::from_iter(kept).join("\n");
        lines = Lines::new(&text);
    }
    each_root(
        File {
            text: &text,
            lines: &lines,
            ..file
        },
        document,
        |root, document| {
            kubernetes::read(file, root, document);
        },
    );
    document.fault = None;
}

/// Each scalar or element of a map, with its key and line, and likewise of the maps under the keys that `opens`.
/// `None` if the text is not valid.
pub(crate) fn scalars(text: &str, opens: fn(&str) -> bool) -> Option<Vec<(String, u32, String)>> {
    let lines = Lines::new(text);
    let tree = Tree::parse(File {
        path: "",
        folder: "",
        text,
        lines: &lines,
    });
    let mut found = Vec::new();
    for outer in tree.roots().flat_map(Node::own_entries) {
        let inner = outer.value.own_entries().filter(|_| opens(outer.key));
        for entry in std::iter::once(outer).chain(inner) {
            let values = entry.value.elements().into_iter();
            found.extend(
                values.filter_map(|it| Some((entry.key.into(), it.line(), it.text()?.into()))),
            );
        }
    }
    tree.fault.is_none().then_some(found)
}

fn each_root(file: File<'_>, document: &mut Document, read: impl Fn(Node<'_>, &mut Document)) {
    let tree = Tree::parse(file);
    for root in tree.roots() {
        variables::read(root, document);
        read(root, document);
    }
    if let Some(line) = tree.fault {
        document.fail(line, "not valid YAML, or nested too deep");
        variables::conceal_unread(file, line, document);
    }
    if tree.is_exhausted() {
        document.fail(1, "its aliases stand for too many nodes");
        variables::conceal_unread(file, 1, document);
    }
}

fn add_keys(kind: Kind, prefix: &str, map: Node<'_>, depth: usize, document: &mut Document) {
    for entry in map.own_entries().filter(|it| it.key != "<<") {
        let item = Item::new(
            kind,
            &format!("{prefix}{}", entry.key),
            entry.lines(),
            depth,
        );
        let prefix = format!("{}.", item.name);
        document.items.push(item);
        if depth < MOST_KEY_DEPTH && !entry.value.is_alias() {
            add_keys(kind, &prefix, entry.value, depth + 1, document);
        }
    }
}
