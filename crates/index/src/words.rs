//! The words of a text, as the index stores them and as queries ask for them.
//!
//! A text is cut into [`identifiers`], and each of those into [`parts`]. An identifier's words are its
//! parts and, if it has several, all of them run together: `QuerySet`, `query_set` and `queryset` share
//! a word. A word is lower-cased, stemmed as English and hashed.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Longer runs of letters and digits are encoded data; the longest test names stay below this.
const MAX_IDENTIFIER_BYTES: usize = 128;
/// Status codes, ports and years are searched for; longer numbers fill tables.
const MAX_NUMBER_BYTES: usize = 5;
/// The stemmer leaves shorter words alone.
const MIN_STEMMED_BYTES: usize = 3;
/// Holds a counter to about 5 MB. The identifiers that matter come back at once after it is emptied.
const MAX_CACHED: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Word(pub u32);

impl Word {
    /// The word of a part, or of a whole identifier.
    pub fn of(spelling: &str) -> Self {
        let hash = |text: &str| Self(xxh3_64(text.as_bytes()) as u32);
        let folded = fold(spelling);
        if folded.len() >= MIN_STEMMED_BYTES && folded.bytes().all(|it| it.is_ascii_lowercase()) {
            hash(&Stemmer::create(Algorithm::English).stem(&folded))
        } else {
            hash(&folded)
        }
    }
}

/// A name without its case and its underscores.
pub fn fold(name: &str) -> String {
    let mut folded = name.to_lowercase();
    if folded.contains('_') {
        folded.retain(|it| it != '_');
    }
    folded
}

/// Each run of letters, digits and underscores, with its offset. Scripts that are written without
/// spaces give each pair of neighbouring characters instead.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let found = next_identifier(text, &mut at)?;
            let limit = if text.as_bytes()[found.start].is_ascii_digit() {
                MAX_NUMBER_BYTES
            } else {
                MAX_IDENTIFIER_BYTES
            };
            if (2..=limit).contains(&found.len()) {
                return Some((found.start, &text[found]));
            }
        }
    })
}

const IS_ASCII_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128u8 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline]
fn next_identifier(text: &str, at: &mut usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    loop {
        let start = *at
            + bytes[*at..]
                .iter()
                .position(|&it| IS_ASCII_WORD[it as usize] || !it.is_ascii())?;
        let rest = &bytes[start..];
        let ascii = rest.iter().position(|&it| !IS_ASCII_WORD[it as usize]);
        *at = start + ascii.unwrap_or(rest.len());
        if bytes.get(*at).is_none_or(u8::is_ascii) {
            return Some(start..*at);
        }
        if let Some(found) = finish_beyond_ascii(text, start, at) {
            return Some(found);
        }
    }
}

/// Goes on from a character outside ASCII at `at`, and always advances past `start`.
fn finish_beyond_ascii(text: &str, start: usize, at: &mut usize) -> Option<Range<usize>> {
    let is_spaced_word = |it: char| it == '_' || it.is_alphanumeric() && !is_unspaced(it);
    let rest = &text[*at..];
    *at += rest.find(|it| !is_spaced_word(it)).unwrap_or(rest.len());
    if *at > start {
        return Some(start..*at);
    }
    let mut characters = rest.chars();
    let first = characters.next()?;
    *at += first.len_utf8();
    if !is_unspaced(first) {
        return None;
    }
    match characters.next().filter(|&it| is_unspaced(it)) {
        Some(second) => Some(start..*at + second.len_utf8()),
        None if text[..start].ends_with(is_unspaced) => None,
        None => Some(start..*at),
    }
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
fn is_unspaced(character: char) -> bool {
    matches!(
        character as u32,
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3041..=0x30FF | 0x3400..=0x9FFF
    )
}

/// An identifier cut at underscores, at changes of case and around digits.
pub fn parts(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('_');
        let (part, after) = rest.split_at(first_part_length(rest)?);
        rest = after;
        Some(part)
    })
}

fn first_part_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    let (_, mut before) = characters.next()?;
    for (at, here) in characters {
        // `HTTPServer` ends an acronym before its last capital; `URLs` is a plural.
        let opens_word = || {
            let mut after = text[at..]
                .chars()
                .skip(1)
                .take_while(|it| it.is_lowercase());
            after.next().is_some_and(|it| it != 's') || after.next().is_some()
        };
        if here == '_'
            || here.is_ascii_digit() != before.is_ascii_digit()
            || here.is_uppercase() && (!before.is_uppercase() || opens_word())
        {
            return Some(at);
        }
        before = here;
    }
    Some(text.len())
}

/// How each word of an identifier is spelled in it: the parts of two bytes or more, then the whole if
/// it has several parts.
pub fn spellings(identifier: &str) -> impl Iterator<Item = &str> {
    let whole = identifier.trim_matches('_');
    let is_compound = first_part_length(whole).is_some_and(|it| it < whole.len());
    parts(whole)
        .filter(|it| it.len() > 1)
        .chain(is_compound.then_some(whole))
}

/// Counts the words of texts. It remembers the identifiers that it has met, so keep one per thread.
#[derive(Default)]
pub struct Counter {
    /// By the hash of an identifier as written, its place in `known`.
    places: FxHashMap<u64, u32>,
    known: Vec<Known>,
    pool: Vec<Word>,
    /// By the hash of a part as written.
    stems: FxHashMap<u64, Word>,
    /// The places of the identifiers in the text at hand.
    seen: Vec<u32>,
}

struct Known {
    /// In `pool`.
    words: Range<u32>,
    /// In the text at hand.
    count: u32,
}

impl Counter {
    /// Each word of `text` and how often it occurs, sorted by word.
    pub fn count(&mut self, text: &str) -> Vec<(Word, u32)> {
        self.make_room();
        for (_, identifier) in identifiers(text) {
            let place = self.place_of(identifier);
            let known = &mut self.known[place as usize];
            if known.count == 0 {
                self.seen.push(place);
            }
            known.count += 1;
        }
        let mut counts = Vec::with_capacity(self.seen.len() * 2);
        for place in self.seen.drain(..) {
            let known = &mut self.known[place as usize];
            let count = std::mem::take(&mut known.count);
            let words = &self.pool[known.words.start as usize..known.words.end as usize];
            counts.extend(words.iter().map(|&word| (word, count)));
        }
        counts.sort_unstable_by_key(|&(word, _)| word);
        counts.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0 };
            same
        });
        counts.shrink_to_fit();
        counts
    }

    /// The words of one identifier, in the order of [`spellings`].
    pub fn words_of(&mut self, identifier: &str) -> &[Word] {
        self.make_room();
        let place = self.place_of(identifier);
        let words = &self.known[place as usize].words;
        &self.pool[words.start as usize..words.end as usize]
    }

    fn make_room(&mut self) {
        if self.known.len() > MAX_CACHED {
            *self = Self::default();
        }
    }

    fn place_of(&mut self, identifier: &str) -> u32 {
        let hash = xxh3_64(identifier.as_bytes());
        match self.places.get(&hash) {
            Some(&place) => place,
            None => self.learn(hash, identifier),
        }
    }

    fn learn(&mut self, hash: u64, identifier: &str) -> u32 {
        let start = self.pool.len() as u32;
        for spelling in spellings(identifier) {
            self.pool.push(if spelling.len() == identifier.len() {
                Word::of(spelling)
            } else {
                let stem = self.stems.entry(xxh3_64(spelling.as_bytes()));
                *stem.or_insert_with(|| Word::of(spelling))
            });
        }
        let place = self.known.len() as u32;
        self.known.push(Known {
            words: start..self.pool.len() as u32,
            count: 0,
        });
        self.places.insert(hash, place);
        place
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn spelled(text: &str) -> String {
        let all = identifiers(text).flat_map(|(_, it)| spellings(it));
        all.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn identifiers_are_split_and_kept_whole() {
        assert_eq!(spelled("a.check_token(x)"), "check token check_token");
        assert_eq!(spelled("HTTPServer"), "HTTP Server HTTPServer");
        assert_eq!(spelled("parseURLs"), "parse URLs parseURLs");
        assert_eq!(spelled("DBUser"), "DB User DBUser");
        assert_eq!(spelled("__init__ ___"), "init");
        assert_eq!(spelled("sha256 E033"), "sha 256 sha256 033 E033");
        assert_eq!(spelled("404 0xDEADBEEF 7"), "404");
        assert_eq!(spelled(&"long".repeat(40)), "");
    }

    #[test]
    fn other_scripts_have_words() {
        assert_eq!(spelled("«größeÄndern»"), "größe Ändern größeÄndern");
        assert_eq!(spelled("重置密码token，锁"), "重置 置密 密码 token 锁");
        assert_eq!(Word::of("ПАРОЛЬ"), Word::of("пароль"));
    }

    #[test]
    fn case_separators_and_endings_do_not_matter() {
        assert_eq!(Word::of("QuerySets"), Word::of("query_set"));
        assert_eq!(Word::of("checked"), Word::of("Checking"));
        assert_ne!(Word::of("check"), Word::of("token"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn counts_do_not_depend_on_earlier_texts(
            texts in prop::collection::vec("([abAB_1 sßÉ密码—]|\\PC){0,40}", 1..4)
        ) {
            let mut counter = Counter::default();
            for text in &texts {
                let mut expected = BTreeMap::new();
                for spelling in identifiers(text).flat_map(|(_, it)| spellings(it)) {
                    *expected.entry(Word::of(spelling)).or_insert(0) += 1;
                }
                prop_assert_eq!(counter.count(text), Vec::from_iter(expected));
            }
        }
    }
}
