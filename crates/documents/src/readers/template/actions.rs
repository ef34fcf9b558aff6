//! Cutting a Go template into its actions, and each of those into tokens.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'t> {
    /// Without its quotes.
    Text(&'t str),
    /// A keyword, a function, a number, or a chain such as `$.Values.image`.
    Word(&'t str),
    Mark(char),
}

pub(super) struct Action<'t> {
    /// With its braces.
    pub bytes: Range<usize>,
    /// Each with its offset. A comment has none.
    pub tokens: Vec<(Token<'t>, usize)>,
}

impl<'t> Action<'t> {
    pub fn token(&self, index: usize) -> Option<Token<'t>> {
        self.tokens.get(index).map(|it| it.0)
    }

    pub fn keyword(&self) -> &'t str {
        match self.token(0) {
            Some(Token::Word(word)) => word,
            _ => "",
        }
    }

    /// The name of the template that the token at `index` runs.
    pub fn included(&self, index: usize) -> Option<&'t str> {
        match (self.token(index)?, self.token(index + 1)?) {
            (Token::Word("include" | "template" | "block"), Token::Text(name)) => Some(name),
            _ => None,
        }
    }

    pub fn is_assignment(&self) -> bool {
        self.keyword().starts_with('$') && matches!(self.token(1), Some(Token::Mark(':' | '=')))
    }
}

/// The actions, and the offset of one that is never closed.
pub(super) fn actions(text: &str) -> (Vec<Action<'_>>, Option<usize>) {
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find("{{").map(|it| at + it) {
        let Some(action) = action(text, start) else {
            return (all, Some(start));
        };
        at = action.bytes.end;
        all.push(action);
    }
    (all, None)
}

fn action(text: &str, start: usize) -> Option<Action<'_>> {
    let is_word = |it: char| it.is_alphanumeric() || "_.$".contains(it);
    let (mut tokens, mut rest) = (Vec::new(), &text[start + 2..]);
    loop {
        rest = rest.trim_start_matches(|it: char| it.is_whitespace() || it == '-');
        let (at, first) = (text.len() - rest.len(), rest.chars().next()?);
        if rest.starts_with("}}") {
            let bytes = start..at + 2;
            return Some(Action { bytes, tokens });
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/")?.1;
            continue;
        }
        let (token, length) = if "\"`".contains(first) {
            let mut is_escaped = false;
            let end = rest[1..].find(|it| {
                let ends = it == first && !is_escaped;
                is_escaped = it == '\\' && first == '"' && !is_escaped;
                ends
            })?;
            (Token::Text(&rest[1..=end]), end + 2)
        } else if is_word(first) {
            // A keyword needs no space after it: `with.Values.image` is two words.
            let end = rest.find(|it| !is_word(it) || first.is_alphabetic() && ".$".contains(it))?;
            (Token::Word(&rest[..end]), end)
        } else {
            (Token::Mark(first), first.len_utf8())
        };
        tokens.push((token, at));
        rest = &rest[length..];
    }
}
