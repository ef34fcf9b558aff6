//! Whether a place in a file is in a comment, told from the text around it: the index keeps no comments.

use callweave_facts::{FileFacts, Span, Term};

const DOCSTRING: &str = "\"\"\"";

/// Strings and data that hold a record's number cite nothing.
pub(super) fn is_in_comment(text: &str, facts: Option<&FileFacts>, at: usize) -> bool {
    let covers = |span: Span| span.range().contains(&at);
    if facts.is_some_and(|it| it.definitions.iter().any(|it| covers(it.doc))) {
        return true;
    }
    let before = &text[..at];
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_string = || {
        facts.is_some_and(|it| {
            it.terms
                .iter()
                .any(|it| matches!(it, Term::Text(span) if covers(*span)))
        })
    };
    is_in_opening_docstring(before)
        || (has_marker(line) || is_in_block(before))
            && !is_string()
            && before.matches(DOCSTRING).count().is_multiple_of(2)
}

/// Outside any quotes.
fn has_marker(line: &str) -> bool {
    let mut quote = None;
    for (at, character) in line.char_indices() {
        let (rest, is_apart) = (
            &line[at..],
            at == 0 || line[..at].ends_with(char::is_whitespace),
        );
        match quote {
            Some(open) if character == open && !line[..at].ends_with('\\') => quote = None,
            Some(_) => {}
            // A lone `'` is a lifetime.
            None if "\"`".contains(character)
                || character == '\'' && !line[..at].ends_with(['&', '<']) =>
            {
                quote = Some(character)
            }
            None if rest.starts_with("//") && !line[..at].ends_with(':') => return true,
            None if rest.starts_with("/*") && !rest.contains("*/") || rest.starts_with("<!--") => {
                return true;
            }
            None if is_apart
                && (rest.starts_with("-- ")
                    || rest.starts_with("# ")
                    || rest.starts_with("## ")
                    || rest == "#") =>
            {
                return true;
            }
            None => {}
        }
    }
    false
}

/// The opening must start its line, as a glob in a string has one too.
fn is_in_block(before: &str) -> bool {
    before.rfind("/*").is_some_and(|at| {
        let line = before[..at].rsplit('\n').next().unwrap_or_default();
        line.trim().is_empty() && !before[at..].contains("*/")
    })
}

/// That of a Python module, which belongs to no definition.
fn is_in_opening_docstring(before: &str) -> bool {
    before.split_once(DOCSTRING).is_some_and(|(above, within)| {
        !within.contains(DOCSTRING)
            && above
                .lines()
                .all(|it| it.is_empty() || it == "r" || it.starts_with('#'))
    })
}
