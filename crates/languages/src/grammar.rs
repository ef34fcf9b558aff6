//! Tree-sitter's grammars, and the copying of its trees into our own.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser};

use crate::syntax::Tree;

/// The parser reports once in a hundred steps. Real source takes a step or two to a byte; recovery from endless
/// errors can take far more.
const BYTES_TO_A_REPORT: usize = 8;
const LEAST_REPORTS: usize = 2_000;
/// Some scanners look ahead to the end of the line from every token, and take no step while they do. So the text is
/// handed over in chunks, which are counted. Real source is read a few times over.
const CHUNK_BYTES: usize = 1 << 10;
const MOST_READINGS: usize = 32;
const LEAST_CHUNKS: usize = 4_000;

pub struct Grammar {
    pub language: fn() -> Language,
    /// The text before and after a function's body, where an expression cannot stand alone.
    pub body: Option<(&'static str, &'static str)>,
    /// Of kinds and of fields, by id. A language lends its own only for as long as it lives.
    names: OnceLock<[Vec<String>; 2]>,
}

impl Grammar {
    pub(crate) const fn new(
        language: fn() -> Language,
        body: Option<(&'static str, &'static str)>,
    ) -> Self {
        Self {
            language,
            body,
            names: OnceLock::new(),
        }
    }

    /// A text's syntax tree, a node to a line.
    pub fn outline(&'static self, text: &str) -> String {
        self.parse(text)
            .root()
            .map(|it| format!("{it:?}"))
            .unwrap_or_default()
    }

    /// Every node and token, but no comment.
    pub fn parse<'t>(&'static self, text: &'t str) -> Tree<'t> {
        self.parse_keeping(text, |_, _| true)
    }

    /// The tree of `read`, over a text of the same length that the grammar would misread.
    pub(crate) fn parse_as<'t>(&'static self, text: &'t str, read: &str) -> Tree<'t> {
        self.copy(text, read, |_, _| true)
    }

    /// `keeps` is asked of each keyword and mark, with its field.
    pub(crate) fn parse_keeping<'t>(
        &'static self,
        text: &'t str,
        keeps: fn(kind: &str, field: &str) -> bool,
    ) -> Tree<'t> {
        self.copy(text, text, keeps)
    }

    fn copy<'t>(
        &'static self,
        text: &'t str,
        read: &str,
        keeps: fn(kind: &str, field: &str) -> bool,
    ) -> Tree<'t> {
        let mut tree = Tree::new(text);
        let Some(parsed) = self.run(read) else {
            tree.fault = Some(0);
            return tree;
        };
        let broken = Some(parsed.root_node()).filter(Node::has_error);
        let innermost = std::iter::successors(broken, |it| {
            it.children(&mut it.walk()).find(Node::has_error)
        })
        .last();
        tree.fault = innermost.map(|it| it.start_byte() as u32);

        let [kinds, fields] = self.names.get_or_init(|| names_of(&(self.language)()));
        let (mut cursor, mut firsts) = (parsed.walk(), Vec::new());
        loop {
            firsts.push(tree.orphan_count());
            if cursor.goto_first_child() {
                continue;
            }
            loop {
                let (node, first) = (cursor.node(), firsts.pop().unwrap_or_default());
                let kind = kinds
                    .get(usize::from(node.kind_id()))
                    .map_or("ERROR", String::as_str);
                let field = cursor
                    .field_id()
                    .map_or("", |it| &fields[usize::from(it.get())]);
                let is_kept = if node.is_named() {
                    !kind.ends_with("comment")
                } else {
                    keeps(kind, field)
                };
                if is_kept {
                    tree.close(
                        kind,
                        first,
                        node.start_byte() as u32..node.end_byte() as u32,
                        node.is_named(),
                    );
                    tree.set_field(field);
                } else {
                    tree.drop_orphans(first);
                }
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return tree;
                }
            }
        }
    }

    /// Gives up after a number of steps, so that a file always gives the same result.
    fn run(&self, text: &str) -> Option<tree_sitter::Tree> {
        let mut parser = Parser::new();
        parser
            .set_language(&(self.language)())
            .expect("the grammar suits the runtime");
        let mut reports_left = LEAST_REPORTS + text.len() / BYTES_TO_A_REPORT;
        let chunks_left = Cell::new(LEAST_CHUNKS + MOST_READINGS * text.len() / CHUNK_BYTES);
        let mut on_report = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 || chunks_left.get() == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut on_report);
        let mut read = |at: usize, _| {
            chunks_left.set(chunks_left.get().saturating_sub(1));
            let rest = text.as_bytes().get(at..).unwrap_or_default();
            &rest[..rest.len().min(CHUNK_BYTES)]
        };
        parser.parse_with_options(&mut read, None, Some(options))
    }
}

fn names_of(language: &Language) -> [Vec<String>; 2] {
    let kinds = (0..language.node_kind_count() as u16).map(|it| language.node_kind_for_id(it));
    let fields = (0..=language.field_count() as u16).map(|it| language.field_name_for_id(it));
    let own = |name: Option<&str>| name.unwrap_or_default().to_owned();
    [kinds.map(own).collect(), fields.map(own).collect()]
}
