//! A token, and the part that a name plays among its neighbours.

use std::ops::Range;

use xxhash_rust::const_xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A keyword, an operator, a bracket or a change of indentation.
    Syntax,
    /// A name that is probably the function's own, and that a copy may change at no cost.
    Variable,
    /// A name that probably means something outside the function: a callee, a member, a label or a type.
    Term,
    Constant,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub class: Class,
    /// Of its text; for a string, without the quotes.
    pub hash: u64,
    pub start: u32,
    pub end: u32,
    /// Whether a line's end or a dropped semicolon stands before it.
    pub is_first: bool,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// What is left of it when names and constants are set aside.
    pub fn shape(self) -> u64 {
        match self.class {
            Class::Syntax => self.hash,
            Class::Variable | Class::Term => 1,
            Class::Constant => 2,
        }
    }

    pub fn is(self, marks: &[u64]) -> bool {
        self.class == Class::Syntax && marks.contains(&self.hash)
    }
}

const fn marks<const N: usize>(texts: [&str; N]) -> [u64; N] {
    let (mut hashes, mut at) = ([0; N], 0);
    while at < N {
        hashes[at] = xxh3_64(texts[at].as_bytes());
        at += 1;
    }
    hashes
}

pub(super) const BOOLEANS: [u64; 4] = marks(["true", "false", "True", "False"]);
pub(super) const COMMA: [u64; 1] = marks([","]);
pub(super) const CLOSERS: [u64; 3] = marks([")", "]", "}"]);
pub(super) const SELECTORS: [u64; 4] = marks([".", "?.", "->", "::"]);
const OPENERS: [u64; 3] = marks(["(", "[", "{"]);
const PARENTHESIS: [u64; 1] = marks(["("]);
const BEFORE_LABEL: [u64; 3] = marks(["(", "{", ","]);
const COLON: [u64; 1] = marks([":"]);
const EQUALS: [u64; 1] = marks(["="]);
const ASSIGNMENTS: [u64; 3] = marks(["=", "+=", "["]);
const BEFORE_COMMAND: [u64; 11] = marks([
    "|", "||", "&&", "!", "if", "elif", "then", "else", "do", "while", "until",
]);
const DOLLAR: [u64; 1] = marks(["$"]);

/// Turns the variables that are called, selected or used as labels into terms.
pub(super) fn mark_terms(tokens: &mut [Token], is_named_by_equals: bool) {
    let mut brackets = Vec::new();
    for at in 1..tokens.len().saturating_sub(1) {
        let (before, token, after) = (tokens[at - 1], tokens[at], tokens[at + 1]);
        if token.is(&OPENERS) {
            brackets.push(token);
        } else if token.is(&CLOSERS) {
            brackets.pop();
        } else if token.class == Class::Variable {
            let is_label = before.is(&BEFORE_LABEL)
                && brackets.last().is_some_and(|bracket| {
                    after.is(&COLON)
                        || is_named_by_equals && after.is(&EQUALS) && bracket.is(&PARENTHESIS)
                });
            if is_label || after.is(&PARENTHESIS) {
                tokens[at].class = Class::Term;
            }
        }
    }
}

/// The same for a shell, where the first word of a command is called.
pub(super) fn mark_commands(tokens: &mut [Token], text: &[u8]) {
    for at in 2..tokens.len().saturating_sub(1) {
        let (before, token, after) = (tokens[at - 1], tokens[at], tokens[at + 1]);
        let is_substituted = before.is(&PARENTHESIS) && tokens[at - 2].is(&DOLLAR);
        let is_command = token.is_first || is_substituted || before.is(&BEFORE_COMMAND);
        let is_assigned = after.is(&ASSIGNMENTS) && after.start == token.end;
        let is_read = text[..token.start as usize].ends_with(b"$");
        if token.class == Class::Variable && is_command && !is_assigned && !is_read {
            tokens[at].class = Class::Term;
        }
    }
}
