//! YAML as nodes with their lines. An alias points at its node and is never expanded.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::RangeInclusive;

use granit_parser::{Event, Parser, Span};
use rustc_hash::FxHashMap;

use crate::readers::File;

/// Readers pass over each node a few times, and over a shared one once for each alias of it.
const STEPS_TO_A_NODE: usize = 64;
const LEAST_STEPS: usize = 100_000;
/// Real files merge what merges, two or three deep.
const MOST_MERGES: usize = 8;
/// Longer text is a script or a file's content, which no reader needs again through an alias.
const MOST_ALIASED_BYTES: usize = 1_024;

enum Shape<'t> {
    Scalar(Cow<'t, str>),
    List(Vec<usize>),
    /// Keys and values in turn.
    Map(Vec<usize>),
    Alias(usize),
}

struct Stored<'t> {
    shape: Shape<'t>,
    line: u32,
    end_line: u32,
    /// The index after the last node within it.
    end: usize,
}

pub(in crate::readers) struct Tree<'t> {
    /// Holders come before what they hold.
    nodes: Vec<Stored<'t>>,
    roots: Vec<usize>,
    /// A few lines of aliases can stand for billions of nodes, so walking the tree is rationed.
    steps: Cell<usize>,
    /// The line of the first syntax error.
    pub fault: Option<u32>,
}

impl<'t> Tree<'t> {
    /// A document with an error keeps what came before it, and costs the others nothing.
    pub fn parse(file: File<'t>) -> Self {
        let mut tree = Self {
            nodes: Vec::new(),
            roots: Vec::new(),
            steps: Cell::new(0),
            fault: None,
        };
        let mut parser = Parser::new_from_str(file.text);
        let (mut open, mut anchors) = (Vec::new(), FxHashMap::default());
        while let Some(next) = parser.next() {
            let (shape, anchor, span) = match next {
                Ok((
                    Event::Scalar {
                        value, anchor_id, ..
                    },
                    span,
                )) => (Shape::Scalar(value), anchor_id, span),
                Ok((Event::SequenceStart { anchor_id, .. }, span)) => {
                    (Shape::List(Vec::new()), anchor_id, span)
                }
                Ok((Event::MappingStart { anchor_id, .. }, span)) => {
                    (Shape::Map(Vec::new()), anchor_id, span)
                }
                Ok((Event::Alias { anchor_id, .. }, span)) => {
                    let target = anchors.get(&anchor_id);
                    (
                        target.map_or(Shape::Scalar("".into()), |&it| Shape::Alias(it)),
                        0,
                        span,
                    )
                }
                Ok((Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _)) => {
                    tree.close(&mut open, &mut anchors);
                    continue;
                }
                Ok(_) => continue,
                Err(error) => {
                    tree.fault.get_or_insert(error.marker().line() as u32);
                    while !open.is_empty() {
                        tree.close(&mut open, &mut anchors);
                    }
                    match parser.proceed_next_document() {
                        Ok(true) => continue,
                        _ => break,
                    }
                }
            };
            let is_leaf = matches!(shape, Shape::Scalar(_) | Shape::Alias(_));
            let index = tree.add(file, shape, span, open.last().map(|it| it.0));
            open.push((index, anchor));
            if is_leaf {
                tree.close(&mut open, &mut anchors);
            }
        }
        tree.steps
            .set(LEAST_STEPS + STEPS_TO_A_NODE * tree.nodes.len());
        tree
    }

    fn add(
        &mut self,
        file: File<'_>,
        shape: Shape<'t>,
        span: Span,
        holder: Option<usize>,
    ) -> usize {
        let bytes = span.byte_range().unwrap_or_default();
        let (line, end_line) = match (&shape, self.nodes.last()) {
            // A value that is left out has the place of whatever follows.
            (Shape::Scalar(_), Some(before)) if bytes.is_empty() => {
                (before.end_line, before.end_line)
            }
            (Shape::Scalar(_), _) => (file.line_of(bytes.start), file.line_before(bytes.end)),
            _ => (file.line_of(bytes.start), file.line_of(bytes.start)),
        };
        let index = self.nodes.len();
        match holder.map(|it| &mut self.nodes[it].shape) {
            Some(Shape::List(held) | Shape::Map(held)) => held.push(index),
            _ => self.roots.push(index),
        }
        self.nodes.push(Stored {
            shape,
            line,
            end_line: end_line.max(line),
            end: index + 1,
        });
        index
    }

    /// An anchor counts only once its node is whole, so that no node holds itself.
    fn close(&mut self, open: &mut Vec<(usize, usize)>, anchors: &mut FxHashMap<usize, usize>) {
        if let Some((index, anchor)) = open.pop() {
            let end = self.nodes.len();
            self.nodes[index].end_line = self.nodes[end - 1].end_line;
            self.nodes[index].end = end;
            anchors.insert(anchor, index);
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.roots.iter().map(|&index| Node { tree: self, index })
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() == 0
    }

    fn step(&self) -> bool {
        self.steps.set(self.steps.get().saturating_sub(1));
        !self.is_exhausted()
    }
}

#[derive(Clone, Copy)]
pub(in crate::readers) struct Node<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

/// A key with its value.
#[derive(Clone, Copy)]
pub(in crate::readers) struct Entry<'t> {
    pub key: &'t str,
    pub line: u32,
    pub value: Node<'t>,
}

impl Entry<'_> {
    pub fn lines(self) -> RangeInclusive<u32> {
        self.line..=*self.value.lines().end()
    }
}

impl<'t> Node<'t> {
    fn stored(self) -> &'t Stored<'t> {
        &self.tree.nodes[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// What an alias stands for, or else itself.
    pub fn resolved(self) -> Self {
        match self.stored().shape {
            Shape::Alias(index) => self.at(index),
            _ => self,
        }
    }

    pub fn is_alias(self) -> bool {
        matches!(self.stored().shape, Shape::Alias(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.resolved().stored().shape, Shape::List(_))
    }

    pub fn is_map(self) -> bool {
        matches!(self.resolved().stored().shape, Shape::Map(_))
    }

    pub fn line(self) -> u32 {
        self.stored().line
    }

    pub fn lines(self) -> RangeInclusive<u32> {
        self.line()..=self.stored().end_line
    }

    /// `None` for a null, a list or a map.
    pub fn text(self) -> Option<&'t str> {
        let Shape::Scalar(text) = &self.resolved().stored().shape else {
            return None;
        };
        let is_null = ["", "~", "null"].contains(&&**text);
        (!is_null && (!self.is_alias() || text.len() <= MOST_ALIASED_BYTES)).then_some(&**text)
    }

    /// A list's elements. Anything else counts as a list of one.
    pub fn elements(self) -> Vec<Self> {
        match &self.resolved().stored().shape {
            Shape::List(held) => held
                .iter()
                .take_while(|_| self.tree.step())
                .map(|&it| self.at(it))
                .collect(),
            _ => vec![self],
        }
    }

    /// The entries that are written in a map.
    pub fn own_entries(self) -> impl Iterator<Item = Entry<'t>> {
        let held = match &self.resolved().stored().shape {
            Shape::Map(held) => &held[..],
            _ => &[],
        };
        let pairs = held
            .as_chunks()
            .0
            .iter()
            .take_while(move |_| self.tree.step());
        pairs.filter_map(move |&[key, value]| {
            Some(Entry {
                key: self.at(key).text()?,
                line: self.at(key).line(),
                value: self.at(value),
            })
        })
    }

    /// A map's entries, then those that it merges with `<<`.
    pub fn entries(self) -> Vec<Entry<'t>> {
        let (mut found, mut maps) = (Vec::new(), vec![self]);
        for _ in 0..MOST_MERGES {
            for entry in std::mem::take(&mut maps)
                .into_iter()
                .flat_map(Self::own_entries)
            {
                match entry.key {
                    "<<" => maps.extend(entry.value.elements()),
                    _ => found.push(entry),
                }
            }
        }
        found
    }

    /// The value at a path of keys that are joined by dots. The branches of a template may repeat a key.
    pub fn get(self, path: &str) -> Option<Self> {
        let (key, rest) = path
            .split_once('.')
            .map_or((path, None), |it| (it.0, Some(it.1)));
        let mut entries = self.entries().into_iter().filter(|it| it.key == key);
        entries.find_map(|it| rest.map_or(Some(it.value), |rest| it.value.get(rest)))
    }

    pub fn text_at(self, path: &str) -> Option<&'t str> {
        self.get(path)?.text()
    }

    pub fn elements_at(self, path: &str) -> Vec<Self> {
        self.get(path).map(Self::elements).unwrap_or_default()
    }

    pub fn entries_at(self, path: &str) -> Vec<Entry<'t>> {
        self.get(path).map(Self::entries).unwrap_or_default()
    }

    /// Every entry that is written within it, at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Entry<'t>> {
        let within = (self.index..self.stored().end).map(move |it| self.at(it));
        within
            .filter(|it| !it.is_alias())
            .flat_map(Self::own_entries)
    }
}
