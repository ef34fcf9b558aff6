//! Made-up values for examples, so that no file of rules need hold what looks like a secret.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const LETTERS_AND_DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

static HOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{(digits|hex|base32|base62|base64|base64url):([0-9]{1,4})\}\}")
        .expect("it is well formed")
});

/// A text with each hole, such as `{{base62:36}}`, filled with so many characters of that alphabet. The same text
/// always gives the same values.
pub fn filled_in(text: &str) -> String {
    let fill = |hole: &Captures<'_>| {
        let alphabet = match &hole[1] {
            "digits" => "0123456789".to_owned(),
            "hex" => "0123456789abcdef".to_owned(),
            "base32" => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".to_owned(),
            "base64" => format!("{LETTERS_AND_DIGITS}+/"),
            "base64url" => format!("{LETTERS_AND_DIGITS}-_"),
            _ => LETTERS_AND_DIGITS.to_owned(),
        };
        let seed = xxh3_64_with_seed(text.as_bytes(), hole.get_match().start() as u64);
        let pick = |place: u64| {
            let drawn = xxh3_64_with_seed(&place.to_le_bytes(), seed) % alphabet.len() as u64;
            char::from(alphabet.as_bytes()[drawn as usize])
        };
        String::from_iter((0..hole[2].parse().unwrap_or(0)).map(pick))
    };
    HOLE.replace_all(text, fill).into_owned()
}
