//! A compact syntax tree in the shapes of tree-sitter's grammars, which is far cheaper to walk than theirs.

use std::ops::Range;

use callweave_facts::Span;

#[derive(Clone)]
struct Entry<'t> {
    kind: &'t str,
    /// What it is to its parent; mostly empty.
    field: &'t str,
    bytes: Range<u32>,
    children: Range<u32>,
    /// False for a keyword or a mark, whose kind is its text.
    is_named: bool,
}

/// Built from the leaves up: a node's children are finished before it is, and then stand together.
pub struct Tree<'t> {
    text: &'t str,
    entries: Vec<Entry<'t>>,
    /// Finished, and without a parent so far. In the end, the root alone.
    orphans: Vec<Entry<'t>>,
    /// The offset of the first syntax error.
    pub fault: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    entry: &'t Entry<'t>,
    tree: &'t Tree<'t>,
}

impl<'t> Tree<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            entries: Vec::new(),
            orphans: Vec::new(),
            fault: None,
        }
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.orphans.last().map(|entry| Node { entry, tree: self })
    }

    pub fn orphan_count(&self) -> usize {
        self.orphans.len()
    }

    pub fn drop_orphans(&mut self, first: usize) {
        self.orphans.truncate(first);
    }

    /// Makes a node of the orphans from `first` on.
    pub fn close(&mut self, kind: &'t str, first: usize, bytes: Range<u32>, is_named: bool) {
        let start = self.entries.len() as u32;
        self.entries.extend(self.orphans.drain(first..));
        self.orphans.push(Entry {
            kind,
            field: "",
            bytes,
            children: start..self.entries.len() as u32,
            is_named,
        });
    }

    /// Of the node that was finished last.
    pub fn last_kind(&self) -> &'t str {
        self.orphans.last().map_or("", |it| it.kind)
    }

    /// Of the node that was finished last.
    pub fn set_field(&mut self, field: &'t str) {
        if let Some(last) = self.orphans.last_mut() {
            last.field = field;
        }
    }
}

impl<'t> Node<'t> {
    pub fn kind(self) -> &'t str {
        self.entry.kind
    }

    pub fn is_named(self) -> bool {
        self.entry.is_named
    }

    pub fn bytes(self) -> Range<usize> {
        self.entry.bytes.start as usize..self.entry.bytes.end as usize
    }

    pub fn start(self) -> u32 {
        self.entry.bytes.start
    }

    pub fn span(self) -> Span {
        Span::new(self.entry.bytes.start, self.entry.bytes.end)
    }

    pub fn text(self) -> &'t str {
        self.file_text().get(self.bytes()).unwrap_or_default()
    }

    pub fn file_text(self) -> &'t str {
        self.tree.text
    }

    /// With the keywords and marks.
    pub fn parts(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        let Range { start, end } = self.entry.children;
        let entries = self.tree.entries[start as usize..end as usize].iter();
        entries.map(move |entry| Self { entry, ..self })
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.parts().filter(|it| it.entry.is_named)
    }

    /// The first part of a kind, which may be a keyword or a mark.
    pub fn part(self, kind: &str) -> Option<Self> {
        self.parts().find(|it| it.entry.kind == kind)
    }

    pub fn has(self, kind: &str) -> bool {
        self.part(kind).is_some()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.fields(name).next()
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Self> {
        self.parts().filter(move |it| it.entry.field == name)
    }
}

/// An indented outline, for reading what a grammar makes of some text.
impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut pending = vec![(*self, 0)];
        while let Some((node, depth)) = pending.pop() {
            let Entry {
                kind,
                field,
                children,
                is_named,
                ..
            } = node.entry;
            let text = if children.is_empty() && *is_named {
                node.text()
            } else {
                ""
            };
            writeln!(
                f,
                "{:depth$}{field}{}{kind} {text}",
                "",
                if field.is_empty() { "" } else { ": " }
            )?;
            pending.extend(node.parts().rev().map(|it| (it, depth + 1)));
        }
        Ok(())
    }
}
