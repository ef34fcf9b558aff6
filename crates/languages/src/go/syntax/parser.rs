//! The steps of a recursive descent that gives up at the first error.

use super::lexer::{NAME, Token, tokens};
use crate::syntax::Tree;

/// Deeper source is left to tree-sitter, which does not recurse.
const MOST_DEPTH: u32 = 400;
/// Brackets that may hold types are read twice, which could take exponential time if they were nested.
const STEPS_TO_A_TOKEN: usize = 12;

pub(super) struct Parser<'t> {
    pub text: &'t str,
    tokens: Vec<Token<'t>>,
    at: usize,
    tree: Tree<'t>,
    depth: u32,
    steps_left: usize,
    /// False in the head of an `if`, a `for` or a `switch`, where a brace after a name opens the body.
    pub allows_literal: bool,
}

/// Where a node starts.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    token: usize,
    orphans: usize,
}

/// `None` is a syntax error.
pub(super) type Parsed = Option<()>;

pub(super) fn parse(text: &str) -> Option<Tree<'_>> {
    let tokens = tokens(text)?;
    let mut parser = Parser {
        text,
        at: 0,
        tree: Tree::new(text),
        depth: 0,
        steps_left: STEPS_TO_A_TOKEN * tokens.len(),
        tokens,
        allows_literal: true,
    };
    parser.source_file().map(|()| parser.tree)
}

impl<'t> Parser<'t> {
    pub fn peek(&self) -> &'t str {
        self.tokens[self.at].kind
    }

    pub fn ahead(&self, tokens: usize) -> &'t str {
        self.tokens.get(self.at + tokens).map_or("", |it| it.kind)
    }

    pub fn spelling(&self) -> &'t str {
        self.spelling_at(self.at)
    }

    fn spelling_at(&self, at: usize) -> &'t str {
        self.tokens
            .get(at)
            .map_or("", |it| &self.text[it.start as usize..it.end as usize])
    }

    /// Whether the token `tokens` ahead is a name that was lately declared as a variable or a parameter. One in
    /// capitals may be a type's parameter, which is declared in the same way.
    pub fn is_variable(&self, tokens: usize) -> bool {
        const TOKENS_BACK: usize = 1_000;
        let spelled = |at| self.spelling_at(at);
        let name = spelled(self.at + tokens);
        let declares = |at: usize| match (spelled(at - 1), spelled(at + 1), spelled(at + 3)) {
            ("var", ..) | (_, ":=", _) | (_, ",", ":=") => true,
            ("(" | ",", next, _) => next.starts_with(char::is_alphabetic) || next == "*",
            _ => false,
        };
        name.starts_with(char::is_lowercase)
            && (self.at.saturating_sub(TOKENS_BACK).max(1)..self.at)
                .any(|at| spelled(at) == name && declares(at))
    }

    /// The token after the bracket that closes the one `tokens` ahead.
    pub fn after_brackets(&self, tokens: usize) -> &'t str {
        let mut depth = 0;
        let closing = self.tokens[self.at + tokens..].iter().position(|it| {
            depth += i32::from(it.kind == "[") - i32::from(it.kind == "]");
            depth == 0
        });
        closing.map_or("", |it| self.ahead(tokens + it + 1))
    }

    pub fn eat(&mut self, kind: &str) -> bool {
        let is_there = self.peek() == kind;
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, kind: &str) -> Parsed {
        self.eat(kind).then_some(())
    }

    pub fn mark(&self) -> Mark {
        Mark {
            token: self.at,
            orphans: self.tree.orphan_count(),
        }
    }

    /// Makes a node of all since a mark.
    pub fn close(&mut self, kind: &'t str, mark: Mark) -> Parsed {
        let bytes = self.tokens[mark.token].start..self.tokens[self.at.checked_sub(1)?].end;
        self.tree.close(kind, mark.orphans, bytes, true);
        Some(())
    }

    pub fn node(&mut self, kind: &'t str, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let mark = self.mark();
        inside(self)?;
        self.close(kind, mark)
    }

    /// Takes the next token as a node.
    pub fn leaf(&mut self, kind: &'t str) {
        self.take(kind, true);
    }

    /// Takes the next token as an operator that the tree keeps.
    pub fn operator(&mut self) {
        self.take(self.peek(), false);
        self.set_field("operator");
    }

    /// Keeps the next token in the tree, and leaves it to be taken.
    pub fn keep_next(&mut self) {
        self.take(self.peek(), false);
        self.at -= 1;
    }

    fn take(&mut self, kind: &'t str, is_named: bool) {
        let token = self.tokens[self.at];
        self.tree.close(
            kind,
            self.tree.orphan_count(),
            token.start..token.end,
            is_named,
        );
        self.at += 1;
    }

    pub fn name(&mut self, field: &'t str) -> Parsed {
        (self.peek() == NAME).then(|| {
            self.leaf(NAME);
            self.set_field(field);
        })
    }

    pub fn set_field(&mut self, field: &'t str) {
        self.tree.set_field(field);
    }

    pub fn field(&mut self, field: &'t str, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        parse(self).map(|()| self.set_field(field))
    }

    pub fn last_kind(&self) -> &'t str {
        self.tree.last_kind()
    }

    /// How many nodes have been finished since a mark, and have no parent yet.
    pub fn count_since(&self, mark: Mark) -> usize {
        self.tree.orphan_count() - mark.orphans
    }

    /// Every recursion passes through this.
    pub fn deeper(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .filter(|_| self.depth < MOST_DEPTH)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Takes nothing if `parse` fails.
    pub fn attempt(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> bool {
        let (mark, allows_literal) = (self.mark(), self.allows_literal);
        let is_parsed = parse(self).is_some();
        if !is_parsed {
            (self.at, self.allows_literal) = (mark.token, allows_literal);
            self.tree.drop_orphans(mark.orphans);
        }
        is_parsed
    }

    pub fn with_literals(
        &mut self,
        allowed: bool,
        parse: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let outer = std::mem::replace(&mut self.allows_literal, allowed);
        parse(self).map(|()| self.allows_literal = outer)
    }

    /// Items between brackets, with a separator that may also follow the last.
    pub fn list(
        &mut self,
        [open, separator, close]: [&str; 3],
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        self.expect(open)?;
        self.with_literals(true, |it| {
            while !it.eat(close) {
                item(it)?;
                if it.peek() != close {
                    it.expect(separator)?;
                }
            }
            Some(())
        })
    }

    /// One item or more.
    pub fn separated(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        item(self)?;
        while self.eat(separator) {
            item(self)?;
        }
        Some(())
    }
}
