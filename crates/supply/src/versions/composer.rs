//! Composer's versions. It pads the numbers before it compares, so `1.0` equals `1.0.0`, unlike in PHP itself.

use super::{Part, is_number, release, runs};

const DEVELOPMENT: u8 = 0;
const ALPHA: u8 = 1;
const BETA: u8 = 2;
const CANDIDATE: u8 = 3;
const END: u8 = 4;
const NUMBER: u8 = 5;
const PATCH: u8 = 6;

/// A branch, as `dev-main` or `2.x-dev`, is no version.
pub(super) fn parts(text: &str) -> Option<Vec<Part>> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let text = text.split_once('+').map_or(text, |it| it.0);
    let tokens = Vec::from_iter(text.split(['.', '-', '_']).flat_map(runs));
    let (numbers, rest) = tokens.split_at(tokens.iter().take_while(|it| is_number(it)).count());
    if numbers.is_empty() {
        return None;
    }
    let mut parts = release(numbers);
    for &token in rest {
        parts.push(match token {
            "dev" => Part::mark(DEVELOPMENT),
            "a" | "alpha" => Part::mark(ALPHA),
            "b" | "beta" => Part::mark(BETA),
            "rc" => Part::mark(CANDIDATE),
            "stable" => continue,
            "p" | "pl" | "patch" => Part::mark(PATCH),
            _ if is_number(token) => Part::number(NUMBER, token),
            _ => return None,
        });
    }
    parts.push(Part::mark(END));
    Some(parts)
}
