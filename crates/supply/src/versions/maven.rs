//! Maven's version order. A hyphen, a qualifier, or a change between letters and digits starts a group, and each
//! group loses the zeros and the `final` at its end.

use super::{Part, is_number, runs};

const ALPHA: u8 = 0;
const BETA: u8 = 1;
const MILESTONE: u8 = 2;
const CANDIDATE: u8 = 3;
const SNAPSHOT: u8 = 4;
const END: u8 = 5;
const FINAL: u8 = 6;
const SERVICE_PACK: u8 = 7;
const OTHER_QUALIFIER: u8 = 8;
const NUMBER_AFTER_HYPHEN: u8 = 9;
const NUMBER_AFTER_DOT: u8 = 10;

/// Maven orders any text, so only ranges, variables and Gradle's dynamic versions are refused.
pub(super) fn parts(text: &str) -> Option<Vec<Part>> {
    let is_dynamic = text.ends_with('+') || text.starts_with("latest.");
    if text.is_empty() || is_dynamic || text.contains(['[', ']', '(', ')', ',', '$', '*']) {
        return None;
    }
    let mut parts = Vec::new();
    for (group, text) in text.split('-').enumerate() {
        for (place, piece) in text.split('.').enumerate() {
            let tokens = Vec::from_iter(runs(if piece.is_empty() { "0" } else { piece }));
            for (run, token) in tokens.iter().enumerate() {
                let part = match is_number(token) {
                    true if run > 0 || (group > 0 && place == 0) => {
                        Part::number(NUMBER_AFTER_HYPHEN, token)
                    }
                    true => Part::number(NUMBER_AFTER_DOT, token),
                    false => qualifier(token, run + 1 < tokens.len()),
                };
                if part.rank != NUMBER_AFTER_DOT {
                    end_group(&mut parts);
                }
                parts.push(part);
            }
        }
    }
    end_group(&mut parts);
    parts.push(Part::mark(END));
    Some(parts)
}

fn end_group(parts: &mut Vec<Part>) {
    let is_null =
        |it: &mut Part| it.rank == FINAL || (it.rank >= NUMBER_AFTER_HYPHEN && it.text.is_empty());
    while parts.pop_if(is_null).is_some() {}
}

fn qualifier(word: &str, is_before_number: bool) -> Part {
    Part::mark(match (word, is_before_number) {
        ("alpha", _) | ("a", true) => ALPHA,
        ("beta", _) | ("b", true) => BETA,
        ("milestone", _) | ("m", true) => MILESTONE,
        ("rc" | "cr", _) => CANDIDATE,
        ("snapshot", _) => SNAPSHOT,
        ("ga" | "final" | "release", _) => FINAL,
        ("sp", _) => SERVICE_PACK,
        _ => return Part::word(OTHER_QUALIFIER, word),
    })
}
