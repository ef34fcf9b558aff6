//! The limit that keeps recursive parsers within their stack.

use callweave_facts::{Builder, TermId};

/// Brackets open at once. Real code stays under a hundred; the rest is room for unpaired brackets in
/// strings and comments, which the check counts too.
pub const MOST_NESTING: usize = 4_000;

/// Operators with no `;` or `,` among them. Each may nest the tree one deeper, as a bracket does.
pub(crate) const MOST_CHAINED: usize = 20_000;

/// How deep an extractor follows a syntax tree, brackets or not. What lies deeper is left out, and the
/// file gets a fault.
pub(crate) const MOST_DEPTH: u32 = 2_000;

/// The fault of a file that reaches [`MOST_DEPTH`].
pub(crate) const DEPTH_FAULT: &str = "an expression is nested more than 2000 deep";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooDeep;

impl std::fmt::Display for TooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "more than {MOST_NESTING} nested brackets, or {MOST_CHAINED} operators in a row"
        )
    }
}

impl std::error::Error for TooDeep {}

#[derive(Clone, Copy)]
enum Mark {
    None,
    Open,
    Close,
    Operator,
    Separator,
}

const MARKS: [Mark; 256] = {
    let kinds: [(&[u8], Mark); 4] = [
        (b"([{", Mark::Open),
        (b")]}", Mark::Close),
        (b"!&<.+-*|?:=", Mark::Operator),
        (b";,", Mark::Separator),
    ];
    let (mut marks, mut kind) = ([Mark::None; 256], 0);
    while kind < kinds.len() {
        let (mut bytes, mark) = kinds[kind];
        while let [byte, rest @ ..] = bytes {
            (marks[*byte as usize], bytes) = (mark, rest);
        }
        kind += 1;
    }
    marks
};

pub(crate) fn check(text: &str, most_chained: usize) -> Result<(), TooDeep> {
    // `signs` counts the operators since the last operand, which nest even where lines end statements.
    let (mut depth, mut chained, mut signs) = (0_usize, 0, 0);
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        match MARKS[usize::from(byte)] {
            Mark::None => {
                signs *= usize::from(byte <= b' ');
                continue;
            }
            // Terminal output that is kept in JSON has one for each change of colour, and never closes it.
            Mark::Open if byte == b'[' && text.as_bytes()[..at].ends_with(br"\u001b") => {}
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            Mark::Operator => (chained, signs) = (chained + 1, signs + 1),
            Mark::Separator => (chained, signs) = (0, 0),
        }
        if depth > MOST_NESTING || chained > most_chained || signs > MOST_CHAINED {
            return Err(TooDeep);
        }
    }
    Ok(())
}

/// Runs `walk` one level deeper, unless that is too deep. `state` gives an extractor's depth and its facts.
pub(crate) fn descend<E>(
    extractor: &mut E,
    state: fn(&mut E) -> (&mut u32, &mut Builder),
    at: u32,
    walk: impl FnOnce(&mut E) -> TermId,
) -> TermId {
    let (depth, out) = state(extractor);
    if *depth >= MOST_DEPTH {
        out.fault(at, DEPTH_FAULT);
        return TermId::UNKNOWN;
    }
    *depth += 1;
    let term = walk(extractor);
    *state(extractor).0 -= 1;
    term
}
