//! Parsing, with recovery.
//!
//! Oxc gives up at most syntax errors, and a file that is being edited often has one. The line of the error
//! is then blanked and the file parsed again; failing that, whatever tree-sitter cannot parse is blanked.

use std::ops::Range;

use callweave_facts::Builder;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

/// Each attempt parses the whole file.
const MOST_BLANKED_LINES: usize = 4;

pub(super) fn parse<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    source_type: SourceType,
) -> ParserReturn<'a> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    Parser::new(allocator, text, source_type)
        .with_options(options)
        .parse()
}

fn first_error(parsed: &ParserReturn<'_>) -> Option<usize> {
    let error = parsed.diagnostics.iter().next_back()?;
    Some(
        error
            .labels
            .iter()
            .map(|it| it.offset() as usize)
            .min()
            .unwrap_or(0),
    )
}

pub(super) fn program<'a>(
    allocator: &'a Allocator,
    source_type: SourceType,
    text: &'a str,
    out: &mut Builder,
) -> Program<'a> {
    let source_type = source_type.with_jsx(source_type.is_jsx() || source_type.is_javascript());
    let parsed = parse(allocator, text, source_type);
    if !parsed.panicked {
        return parsed.program;
    }
    // Flow's annotations are mostly TypeScript's too.
    let lenient = if source_type.is_javascript() {
        SourceType::tsx()
    } else {
        source_type
    };
    let mut error = first_error(&parsed).unwrap_or(0).min(text.len());
    let typed = parse(allocator, text, lenient);
    if !typed.panicked {
        return typed.program;
    }
    out.fault(error as u32, "invalid syntax");
    let mut mended = text.as_bytes().to_vec();
    let attempt = |bytes: &[u8]| {
        parse(
            allocator,
            allocator.alloc_str(&String::from_utf8_lossy(bytes)),
            lenient,
        )
    };
    for _ in 0..MOST_BLANKED_LINES {
        let start = mended[..error]
            .iter()
            .rposition(|&it| it == b'\n')
            .unwrap_or(0);
        let end = mended[error..]
            .iter()
            .position(|&it| it == b'\n')
            .map_or(mended.len(), |it| error + it);
        blank(&mut mended, start..end);
        let parsed = attempt(&mended);
        if !parsed.panicked {
            return parsed.program;
        }
        error = first_error(&parsed).unwrap_or(0).min(text.len());
    }
    let mut mended = text.as_bytes().to_vec();
    broken_statements(text, lenient.is_jsx())
        .into_iter()
        .for_each(|it| blank(&mut mended, it));
    attempt(&mended).program
}

/// Offsets and line numbers stay as they were.
fn blank(text: &mut [u8], range: Range<usize>) {
    text[range]
        .iter_mut()
        .filter(|it| **it != b'\n')
        .for_each(|it| *it = b' ');
}

/// The innermost statements and class members that hold an error.
fn broken_statements(text: &str, has_jsx: bool) -> Vec<Range<usize>> {
    let grammar = if has_jsx {
        tree_sitter_typescript::LANGUAGE_TSX
    } else {
        tree_sitter_typescript::LANGUAGE_TYPESCRIPT
    };
    let mut parser = tree_sitter::Parser::new();
    parser
        .set_language(&grammar.into())
        .expect("the grammar suits the runtime");
    let Some(tree) = parser.parse(text, None) else {
        return Vec::new();
    };
    let mut broken = Vec::new();
    let mut pending = vec![(tree.root_node(), 0..text.len())];
    while let Some((node, statement)) = pending.pop() {
        if node.is_error() || node.is_missing() {
            broken.push(statement);
            continue;
        }
        let is_list = matches!(node.kind(), "program" | "statement_block" | "class_body");
        for child in node
            .children(&mut node.walk())
            .filter(tree_sitter::Node::has_error)
        {
            pending.push((
                child,
                if is_list && !child.is_missing() {
                    child.byte_range()
                } else {
                    statement.clone()
                },
            ));
        }
    }
    broken
}
