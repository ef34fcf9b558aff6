//! Doc comments.

use callweave_facts::{Builder, DefinitionId, Span, StrId};

/// The unbroken run of `//` lines that ends just above the line of `at`.
pub(crate) fn lines_above(text: &str, at: u32) -> Span {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
    let end = line_start(at as usize);
    let mut start = end;
    while start > 0
        && text[line_start(start - 1)..start]
            .trim_start()
            .starts_with("//")
    {
        start = line_start(start - 1);
    }
    Span::new(start as u32, text[..end].trim_end().len().max(start) as u32)
}

/// The first sentence of a comment in the style of C.
pub(crate) fn summary(out: &mut Builder, comment: &str) -> StrId {
    let lines = comment.trim_end().trim_end_matches("*/").lines();
    let bare = lines
        .filter(|it| !it.trim_start().starts_with("//go:"))
        .map(|it| it.trim_start().trim_start_matches(['/', '*', '!']).trim());
    let paragraph: Vec<&str> = bare
        .skip_while(|it| it.is_empty())
        .take_while(|it| !it.is_empty())
        .collect();
    out.summary(&paragraph.join("\n"))
}

pub(crate) fn document(out: &mut Builder, id: DefinitionId, text: &str, doc: Span) {
    if !doc.is_empty() {
        out[id].summary = summary(out, doc.of(text));
        out[id].doc = doc;
    }
}
