//! A task in words, taken apart.

use std::hash::{Hash, Hasher};

use callweave_facts::FileRole;
use callweave_index::words::{Word, identifiers, spellings};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::wanted::wanted_role;

/// The first line of an issue or a commit says what it is about; the rest is mostly circumstance.
const HEADLINE_WEIGHT: f32 = 3.0;

/// English that holds a sentence together. Code uses it too rarely for its frequency to show that.
const STOP_WORDS: &[&str] = &[
    "about", "also", "am", "an", "and", "are", "as", "at", "be", "because", "been", "being", "but",
    "by", "can", "could", "did", "do", "does", "doesn", "don", "for", "from", "had", "has", "have",
    "how", "if", "in", "into", "is", "isn", "it", "its", "me", "my", "not", "of", "on", "or",
    "our", "should", "so", "some", "such", "than", "that", "the", "their", "them", "then", "there",
    "these", "they", "this", "those", "to", "ve", "was", "we", "were", "what", "when", "which",
    "who", "why", "will", "with", "would", "you", "your",
];

/// What a question is built from, whatever it is about.
const QUESTION_WORDS: &[&str] = &[
    "any",
    "code",
    "decide",
    "decided",
    "decides",
    "gets",
    "handled",
    "happen",
    "happens",
    "implemented",
    "many",
    "much",
    "other",
    "use",
    "used",
    "uses",
    "where",
    "whether",
    "works",
];

pub(crate) struct Term {
    pub word: Word,
    pub weight: f32,
    pub in_headline: bool,
    /// Made by running two neighbouring words together, so not expected to exist.
    pub is_joined: bool,
    /// As that of an issue, which the code is not expected to have.
    pub is_number: bool,
}

pub(crate) struct Query<'q> {
    pub text: &'q str,
    pub headline: &'q str,
    /// In order of first use.
    pub terms: Vec<Term>,
    pub places: FxHashMap<Word, usize>,
    pub phrases: FxHashSet<u64>,
    /// The kind of file that it asks for.
    pub wanted: Option<FileRole>,
}

impl<'q> Query<'q> {
    pub fn new(text: &'q str) -> Self {
        let text = text.trim();
        let (headline, rest) = text.split_once('\n').unwrap_or((text, ""));
        let mut query = Self {
            text,
            headline,
            terms: Vec::new(),
            places: FxHashMap::default(),
            phrases: phrases_of(text),

            wanted: wanted_role(headline),
        };
        query.add_text(headline, true);
        query.add_text(rest, false);
        if query.terms.is_empty() {
            identifiers(text).for_each(|(_, it)| query.add(it, true, false));
        }
        for term in &mut query.terms {
            term.weight = 1.0 + term.weight.ln();
            term.weight *= if term.in_headline {
                HEADLINE_WEIGHT
            } else {
                1.0
            };
        }
        query
    }

    fn add_text(&mut self, text: &str, in_headline: bool) {
        let mut before: Option<(usize, &str)> = None;
        let is_question = in_headline && is_question(text);
        for (at, identifier) in identifiers(text) {
            if is_question
                && QUESTION_WORDS
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(identifier))
                && !text[at + identifier.len()..].starts_with(['(', '`'])
            {
                before = None;
                continue;
            }
            for spelling in spellings(identifier).filter(|it| !is_stop_word(it)) {
                self.add(spelling, in_headline, false);
            }
            let is_plain = !is_stop_word(identifier);
            if let Some((end, first)) = before
                && is_plain
                && matches!(text.get(end..at), Some(" " | "-"))
            {
                self.add(&[first, identifier].concat(), in_headline, true);
            }
            before = is_plain.then_some((at + identifier.len(), identifier));
        }
    }

    /// Until the query is complete, a term's weight is its count.
    fn add(&mut self, spelling: &str, in_headline: bool, is_joined: bool) {
        let word = Word::of(spelling);
        let place = *self.places.entry(word).or_insert(self.terms.len());
        if place == self.terms.len() {
            self.terms.push(Term {
                word,
                weight: 0.0,
                in_headline,
                is_joined,
                is_number: spelling.bytes().all(|it| it.is_ascii_digit()),
            });
        }
        self.terms[place].weight += 1.0;
        self.terms[place].is_joined &= is_joined;
    }
}

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

pub(crate) fn is_question(line: &str) -> bool {
    let first = line.split_once(' ').map_or("", |it| it.0);
    [
        "where", "which", "what", "how", "why", "when", "who", "find", "show", "is", "does",
    ]
    .iter()
    .any(|it| it.eq_ignore_ascii_case(first))
}

/// Hashes each run of three identifiers as a text is read.
#[derive(Default)]
pub(crate) struct Phraser([u64; 3]);

impl Phraser {
    pub fn push(&mut self, identifier: &str) -> u64 {
        let mut hasher = FxHasher::default();
        identifier.hash(&mut hasher);
        self.0 = [self.0[1], self.0[2], hasher.finish()];
        self.0[0].rotate_left(2) ^ self.0[1].rotate_left(1) ^ self.0[2]
    }
}

/// A run that is mostly stop words is found in any comment.
fn phrases_of(text: &str) -> FxHashSet<u64> {
    let all: Vec<&str> = identifiers(text).map(|it| it.1).collect();
    let telling = all
        .windows(3)
        .filter(|run| run.iter().filter(|it| is_stop_word(it)).count() < 2);
    let hash = |run: &[&str]| {
        let mut phraser = Phraser::default();
        run.iter().fold(0, |_, it| phraser.push(it))
    };
    telling.map(hash).collect()
}
