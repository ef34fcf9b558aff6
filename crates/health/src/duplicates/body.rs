//! The text and the tokens of a function's body.

use std::borrow::Cow;

use callweave_facts::{Definition, Language};

use super::lexer::lex;
use super::token::Token;

/// Replaces `tokens` with those of a function's body, without its docstring, and gives the text that they stand in.
pub(super) fn read_body<'t>(
    language: Language,
    file: &'t str,
    definition: &Definition,
    tokens: &mut Vec<Token>,
) -> Cow<'t, str> {
    let start = definition.header.end as usize;
    let until = |end: u32| {
        let written = file.get(start..end as usize).unwrap_or_default();
        match language {
            Language::Jupyter => Cow::Owned(from_notebook(written)),
            _ => Cow::Borrowed(written),
        }
    };
    let text = until(definition.span.end);
    lex(language, &text, tokens);
    let doc = definition.doc;
    if doc.start as usize >= start && doc.end <= definition.span.end {
        let doc = until(doc.start).len()..until(doc.end).len();
        tokens.retain(|it| it.range().is_empty() || !doc.contains(&(it.start as usize)));
    }
    text
}

/// A stretch of a cell starts within one of its JSON strings, and ends within another.
fn from_notebook(written: &str) -> String {
    let lines = serde_json::from_str::<Vec<String>>(&format!("[\"{written}\"]"));
    lines.unwrap_or_default().concat()
}

/// The lines of a function that hold code. Its signature counts as one.
pub(super) fn lines_of_code(text: &str, tokens: &[Token]) -> u32 {
    let (mut lines, mut end) = (1, 0);
    for token in tokens {
        let (gap, own) = (
            &text.as_bytes()[end..token.start as usize],
            &text.as_bytes()[token.range()],
        );
        lines += usize::from(gap.contains(&b'\n')) + own.iter().filter(|&&it| it == b'\n').count();
        end = token.end as usize;
    }
    lines as u32
}
