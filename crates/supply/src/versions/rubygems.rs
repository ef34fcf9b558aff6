//! `Gem::Version`: a word makes a prerelease, and the shorter version is padded with zeros.

use super::{Part, is_number, is_zero, release, runs};

const WORD: u8 = 0;
/// Against padding, a zero is a tie, and what follows it decides.
const ZERO_BEFORE_WORD: u8 = 1;
const END: u8 = 2;
const NUMBER: u8 = 3;

pub(super) fn parts(text: &str) -> Option<Vec<Part>> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '.' || it == '-';
    if !text.starts_with(|it: char| it.is_ascii_digit()) || !text.chars().all(is_allowed) {
        return None;
    }
    let text = text.replace('-', ".pre.");
    let tokens = Vec::from_iter(text.split('.').flat_map(runs));
    let (numbers, rest) = tokens.split_at(tokens.iter().take_while(|it| is_number(it)).count());
    let mut backwards = vec![Part::mark(END)];
    for token in rest.iter().rev().skip_while(|it| is_zero(it)) {
        let is_before_word = backwards.last().is_some_and(|it| it.rank < END);
        backwards.push(match is_number(token) {
            true if is_zero(token) && is_before_word => Part::mark(ZERO_BEFORE_WORD),
            true => Part::number(NUMBER, token),
            false => Part::word(WORD, token),
        });
    }
    let mut parts = release(numbers);
    parts.extend(backwards.into_iter().rev());
    Some(parts)
}
