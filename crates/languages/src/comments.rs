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

/// The block comment, or the run of line comments, that ends on the line above `at`.
pub(crate) fn above(text: &str, at: u32) -> Span {
    // No doc comment is this long, and a file of one line is not searched again for each definition.
    const MOST_BYTES: usize = 16_384;
    let first = text.floor_char_boundary((at as usize).saturating_sub(MOST_BYTES));
    let Some((before, _)) = text
        .get(first..at as usize)
        .and_then(|it| it.rsplit_once('\n'))
        .filter(|it| it.1.trim().is_empty())
    else {
        return Span::default();
    };
    let before = before.trim_end_matches([' ', '\t', '\r']);
    let is_comment = |line: &str| {
        ["//", "# ", "##"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
            || line.trim() == "#"
    };
    let start = match before
        .strip_suffix("*/")
        .and_then(|it| memchr::memmem::rfind(it.as_bytes(), b"/*"))
    {
        Some(start)
            if before[..start]
                .trim_end_matches([' ', '\t'])
                .ends_with('\n')
                || first + start == 0 =>
        {
            start
        }
        _ => {
            before.len()
                - before
                    .split_inclusive('\n')
                    .rev()
                    .take_while(|it| !before.ends_with('\n') && is_comment(it))
                    .map(str::len)
                    .sum::<usize>()
        }
    };
    Span::new((first + start) as u32, (first + before.len()) as u32)
}

/// The first sentence of a comment.
pub(crate) fn summary(out: &mut Builder, comment: &str) -> StrId {
    let lines = comment.trim_end().trim_end_matches("*/").lines();
    let bare = lines
        .filter(|it| !it.trim_start().starts_with("//go:"))
        .map(|it| {
            it.trim_start()
                .trim_start_matches(['/', '*', '!', '#'])
                .trim()
        })
        .map(|it| {
            it.trim_start_matches("<summary>")
                .trim_end_matches("</summary>")
                .trim_start_matches("@brief")
                .trim()
        });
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
