//! The names that a format string captures, such as `LIMIT` in `format!("{LIMIT}")`.

use callweave_facts::Space;
use ra_ap_syntax::{SyntaxElement, SyntaxKind};

use super::Extractor;

/// How many arguments at least stand before a macro's format string. Those of `log` and `tracing` may have more.
fn arguments_before_format(name: &str) -> Option<usize> {
    match name.strip_prefix("debug_").unwrap_or(name) {
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" | "panic"
        | "unreachable" | "todo" | "unimplemented" | "anyhow" | "bail" | "trace" | "debug"
        | "info" | "warn" | "error" => Some(0),
        "write" | "writeln" | "assert" | "ensure" => Some(1),
        "assert_eq" | "assert_ne" => Some(2),
        _ => None,
    }
}

/// Each name in a string literal's placeholders, a width's or a precision's too, with its offset.
fn captures(literal: &str) -> Vec<(usize, &str)> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let (mut names, mut marks) = (Vec::new(), literal.char_indices().peekable());
    while let Some((at, mark)) = marks.next() {
        match mark {
            // The braces of `\u{a0}` are no placeholder.
            '\\' if literal.starts_with('"') => {
                let escaped = marks.next();
                marks.next_if(|_| escaped.is_some_and(|it| it.1 == 'u'));
            }
            '{' if marks.next_if(|it| it.1 == '{').is_none() => {
                let Some((end, _)) = marks.find(|it| it.1 == '}') else {
                    break;
                };
                let placeholder = &literal[at + 1..end];
                let (argument, form) = placeholder.split_once(':').unwrap_or((placeholder, ""));
                let counts = form
                    .split_inclusive('$')
                    .filter_map(|it| it.strip_suffix('$'));
                let counts = counts.filter_map(|it| {
                    Some(
                        it.rsplit(|it| !is_in_name(it))
                            .next()?
                            .trim_start_matches('0'),
                    )
                });
                let all = counts.chain([argument.trim_end()]);
                let all = all.filter(|it| {
                    it.starts_with(|it: char| !it.is_numeric()) && it.chars().all(is_in_name)
                });
                names.extend(all.map(|it| (at, it)));
            }
            _ => {}
        }
    }
    names
}

impl Extractor<'_> {
    /// `elements` are what stands between the macro's brackets.
    pub(super) fn format_captures(&mut self, name: &str, elements: &[SyntaxElement]) {
        let Some(before) = arguments_before_format(name) else {
            return;
        };
        let solid = Vec::from_iter(elements.iter().filter(|it| !it.kind().is_trivia()));
        let mut arguments = solid
            .split(|it| it.kind() == SyntaxKind::COMMA)
            .skip(before);
        let Some(literal) = arguments.find_map(|argument| match argument {
            [SyntaxElement::Token(only)] if only.kind() == SyntaxKind::STRING => Some(only),
            _ => None,
        }) else {
            return;
        };
        let given = Vec::from_iter(arguments.filter_map(|argument| match argument {
            [SyntaxElement::Token(name), next, ..] if next.kind() == SyntaxKind::EQ => {
                Some(name.text())
            }
            _ => None,
        }));
        let start = self.locate(literal.text_range()).start;
        for (at, name) in captures(literal.text()) {
            if name != "self" && !given.contains(&name) {
                self.out.name(name, Space::VALUE, start + at as u32);
            }
        }
    }
}
