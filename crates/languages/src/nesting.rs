//! The limit that keeps recursive parsers within their stack.

/// Brackets open at once. Real code stays under a hundred; the rest is room for unpaired brackets in
/// strings and comments, which the check counts too.
pub const MOST_NESTING: usize = 4_000;

/// How deep an extractor follows a syntax tree, brackets or not. What lies deeper is left out, and the
/// file gets a fault.
pub(crate) const MOST_DEPTH: u32 = 2_000;

/// The fault of a file that reaches [`MOST_DEPTH`].
pub(crate) const DEPTH_FAULT: &str = "an expression is nested more than 2000 deep";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooDeep;

impl std::fmt::Display for TooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "more than {MOST_NESTING} nested brackets")
    }
}

impl std::error::Error for TooDeep {}

pub(crate) fn check(text: &str) -> Result<(), TooDeep> {
    const STEP: [i8; 256] = {
        let mut step = [0; 256];
        (
            step[b'(' as usize],
            step[b'[' as usize],
            step[b'{' as usize],
        ) = (1, 1, 1);
        (
            step[b')' as usize],
            step[b']' as usize],
            step[b'}' as usize],
        ) = (-1, -1, -1);
        step
    };
    let mut depth = 0_i32;
    for &byte in text.as_bytes() {
        depth = (depth + i32::from(STEP[usize::from(byte)])).max(0);
        if depth as usize > MOST_NESTING {
            return Err(TooDeep);
        }
    }
    Ok(())
}
