//! The places in a stack trace or a compiler's message.

/// A path as written, which may be another machine's, and a line in it.
pub(crate) struct Frame<'t> {
    pub path: &'t str,
    pub line: u32,
}

/// Innermost first.
pub(crate) fn frames(text: &str) -> Vec<Frame<'_>> {
    let (mut outermost_first, mut frames) = (Vec::new(), Vec::new());
    for row in text.lines() {
        // Python: File "shop/basket.py", line 12, in total
        if let Some((before, after)) = row.split_once("\", line ") {
            outermost_first.extend(frame(before.rsplit('"').next().unwrap_or(before), after));
            continue;
        }
        // Most others: at total (shop/basket.js:12:5)
        for token in row.split(|it: char| it.is_whitespace() || "()'\"`".contains(it)) {
            let mut cuts = token.match_indices(':').map(|it| it.0);
            frames.extend(cuts.find_map(|at| frame(&token[..at], &token[at + 1..])));
        }
    }
    frames.extend(outermost_first.into_iter().rev());
    frames
}

fn frame<'t>(path: &'t str, rest: &str) -> Option<Frame<'t>> {
    let line = rest
        .split(|it: char| !it.is_ascii_digit())
        .next()?
        .parse()
        .ok()?;
    callweave_index::is_source_path(path).then_some(Frame { path, line })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_language_s_trace_is_read_innermost_first() {
        let read = |text| {
            Vec::from_iter(
                super::frames(text)
                    .iter()
                    .map(|it| format!("{} {}", it.path, it.line)),
            )
        };
        let python = "  File \"/my app/a.py\", line 1, in f\n  File \"b.py\", line 22, in g";
        assert_eq!(read(python), ["b.py 22", "/my app/a.py 1"]);
        assert_eq!(
            read("at f (file:///x/a.js:3:9)\n at C:\\x\\b.ts:4:1"),
            ["file:///x/a.js 3", "C:\\x\\b.ts 4"]
        );
        assert_eq!(
            read("\t/x/a.go:5 +0x1d\npanicked at src/b.rs:6:7: at 10:30"),
            ["/x/a.go 5", "src/b.rs 6"]
        );
    }
}
