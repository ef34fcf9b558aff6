//! Text that stays text in Markdown.

pub(crate) fn code(text: &str) -> String {
    let fence = "`".repeat(1 + text.split(|it| it != '`').map(str::len).max().unwrap_or(0));
    match text {
        "" => String::new(),
        _ if text.contains('`') => format!("{fence} {text} {fence}"),
        _ => format!("`{text}`"),
    }
}

/// Keeps what stands between backticks as code. So is any word that could be markup, a link or a mention.
pub(crate) fn prose(text: &str) -> String {
    let word = |word: &str| {
        let bare = word.trim_matches(|it| "(),;:.?!\"".contains(it));
        match bare
            .chars()
            .all(|it| it.is_alphanumeric() || "-'".contains(it))
        {
            true => word.to_owned(),
            false => word.replacen(bare, &code(bare), 1),
        }
    };
    let parts = text
        .split('`')
        .enumerate()
        .map(|(place, part)| match place % 2 {
            0 => part.split(' ').map(word).collect::<Vec<_>>().join(" "),
            _ => code(part),
        });
    // Two spans that touch would read as one longer fence.
    parts.fold(String::new(), |text, part| {
        let gap = if text.ends_with('`') && part.starts_with('`') {
            " "
        } else {
            ""
        };
        text + gap + &part
    })
}
