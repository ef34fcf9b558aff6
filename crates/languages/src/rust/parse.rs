//! Text to a syntax tree.
//!
//! The syntax crate's own entry points free each tree on a thread whose stack a deep tree overflows, and
//! build a tree even when all that matters is whether the text parses.

use ra_ap_parser::{LexedStr, Output, Step, StrStep, TopEntryPoint};
use ra_ap_syntax::{AstNode, Edition, SyntaxNode};
use rowan::GreenNodeBuilder;

use crate::nesting::{DEPTH_FAULT, MOST_DEPTH};

/// The parser takes the syntax of later editions too, and this one leaves `gen` a name.
pub(super) const EDITION: Edition = Edition::Edition2021;

pub(super) struct Parsed<'a> {
    tokens: LexedStr<'a>,
    steps: Output,
}

impl<'a> Parsed<'a> {
    fn new(text: &'a str, entry: &TopEntryPoint, edition: Edition) -> Self {
        let tokens = LexedStr::new(edition, text);
        let steps = entry.parse(&tokens.to_input(edition));
        Self { tokens, steps }
    }

    pub fn items(text: &'a str, edition: Edition) -> Self {
        Self::new(text, &TopEntryPoint::SourceFile, edition)
    }

    pub fn expression(text: &'a str) -> Self {
        Self::new(text, &TopEntryPoint::Expr, EDITION)
    }

    pub fn is_sound(&self) -> bool {
        !self.steps.iter().any(|it| matches!(it, Step::Error { .. }))
    }

    /// The offset and the words of the first error.
    pub fn fault(&self) -> Option<(usize, String)> {
        let unlexed = self.tokens.errors().next();
        let mut fault =
            unlexed.map(|(token, words)| (self.tokens.text_start(token), words.to_owned()));
        // Placing a fault takes a pass over the text, which most files are spared.
        let mut depth = 0;
        let is_shallow = self.steps.iter().all(|step| {
            depth += i64::from(matches!(step, Step::Enter { .. }))
                - i64::from(matches!(step, Step::Exit));
            !matches!(step, Step::Error { .. }) && depth < i64::from(MOST_DEPTH)
        });
        if is_shallow {
            return fault;
        }
        let (mut depth, mut at) = (0, 0);
        self.tokens.intersperse_trivia(&self.steps, &mut |step| {
            match step {
                StrStep::Token { text, .. } => at += text.len(),
                StrStep::Enter { .. } => depth += 1,
                StrStep::Exit => depth -= 1,
                StrStep::Error { msg, pos } => {
                    _ = fault.get_or_insert_with(|| (pos, msg.to_owned()))
                }
            }
            if depth > MOST_DEPTH {
                fault.get_or_insert_with(|| (at, DEPTH_FAULT.to_owned()));
            }
        });
        fault
    }

    /// The outermost node of a kind.
    pub fn tree<N: AstNode>(self) -> Option<N> {
        let (mut builder, mut depth) = (GreenNodeBuilder::new(), 0);
        self.tokens
            .intersperse_trivia(&self.steps, &mut |step| match step {
                StrStep::Token { kind, text } => {
                    builder.token(rowan::SyntaxKind(kind.into()), text)
                }
                // Building takes time by the square of the depth, so what lies too deep is left flat.
                StrStep::Enter { kind } => {
                    depth += 1;
                    if depth <= MOST_DEPTH {
                        builder.start_node(rowan::SyntaxKind(kind.into()));
                    }
                }
                StrStep::Exit => {
                    if depth <= MOST_DEPTH {
                        builder.finish_node();
                    }
                    depth -= 1;
                }
                StrStep::Error { .. } => {}
            });
        SyntaxNode::new_root(builder.finish())
            .descendants()
            .find_map(N::cast)
    }

    pub fn sound_tree<N: AstNode>(self) -> Option<N> {
        self.is_sound().then(|| self.tree())?
    }
}
