//! SemVer 2.0, for Go, npm, crates.io and NuGet. Go writes a `v` first, NuGet has a fourth number, and advisories
//! often leave out the third.

use super::{Part, is_number, release};

const NUMBER: u8 = 0;
const WORD: u8 = 1;
const FINAL: u8 = 2;
const MOST_NUMBERS: usize = 4;

pub(super) fn parts(text: &str) -> Option<Vec<Part>> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let text = text.split_once('+').map_or(text, |it| it.0);
    let (numbers, prerelease) = match text.split_once('-') {
        Some((numbers, prerelease)) => (numbers, Some(prerelease)),
        None => (text, None),
    };
    let numbers = Vec::from_iter(numbers.split('.'));
    if numbers.len() > MOST_NUMBERS || !numbers.iter().all(|it| is_number(it)) {
        return None;
    }
    let mut parts = release(&numbers);
    let Some(prerelease) = prerelease else {
        parts.push(Part::mark(FINAL));
        return Some(parts);
    };
    for name in prerelease.split('.') {
        if name.is_empty()
            || !name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '-')
        {
            return None;
        }
        parts.push(match is_number(name) {
            true => Part::number(NUMBER, name),
            false => Part::word(WORD, name),
        });
    }
    Some(parts)
}
