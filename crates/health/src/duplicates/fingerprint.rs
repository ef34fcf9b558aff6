//! What is kept of a function's tokens, to compare it with others.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::token::{Class, Token};

/// The tokens in a run. One changed token spoils this many runs: fewer would let any two loops match, and more would
/// lose a short copy to one added line.
const RUN: usize = 4;
/// With these, two functions at a similarity of 0.7 share a band 996 times in 1,000, and two at 0.2 share one 31 times.
pub(super) const BANDS: usize = 20;
const ROWS: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Fingerprint {
    /// Of every token.
    pub text: u64,
    /// The same, with each variable as the order of its first use.
    pub meaning: u64,
    /// Without names and constants.
    pub shape: u64,
    /// How many different runs its shape has. A table of like statements has few, however long it is.
    pub variety: usize,
    /// Its distinct terms and constants, sorted.
    pub vocabulary: Vec<u32>,
    /// Each run of tokens, without variables and constants, sorted. A repeated run is told apart by its count.
    pub runs: Vec<u32>,
    /// MinHash of the runs.
    pub bands: [u32; BANDS],
}

/// The finaliser of SplitMix64, on the two together.
const fn mix(state: u64, value: u64) -> u64 {
    let mut it = (state.rotate_left(23) ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    it = (it ^ (it >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    it = (it ^ (it >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    it ^ (it >> 31)
}

/// Odd, so that each permutes the hashes.
const MULTIPLIERS: [u32; BANDS * ROWS] = {
    let (mut all, mut at) = ([0; BANDS * ROWS], 0);
    while at < all.len() {
        all[at] = mix(0, at as u64) as u32 | 1;
        at += 1;
    }
    all
};

impl Fingerprint {
    /// `own_name` is the hash of the function's name, which a copy changes wherever it calls itself.
    pub fn of(tokens: &[Token], own_name: u64) -> Self {
        let is_word = |it: &Token| {
            it.class == Class::Constant || it.class == Class::Term && it.hash != own_name
        };
        let mut variables = FxHashMap::default();
        let (mut text, mut meaning, mut shape) = (0, 0, 0);
        for token in tokens {
            let next = variables.len() as u64;
            let meant = match token.class {
                Class::Variable => *variables.entry(token.hash).or_insert(next),
                _ => token.hash,
            };
            (text, meaning, shape) = (
                mix(text, token.hash),
                mix(meaning, meant),
                mix(shape, token.shape()),
            );
        }
        let mut vocabulary: Vec<u32> = tokens
            .iter()
            .filter(|it| is_word(it))
            .map(|it| it.hash as u32)
            .collect();
        vocabulary.sort_unstable();
        vocabulary.dedup();
        let variety = runs_of(tokens, |it| it.shape()).chunk_by(u32::eq).count();
        let mut runs = runs_of(tokens, |it| match it.class {
            Class::Term if it.hash != own_name => it.hash,
            _ => it.shape(),
        });
        for same in runs.chunk_by_mut(u32::eq) {
            for (count, run) in same.iter_mut().enumerate().skip(1) {
                *run = mix(u64::from(*run), count as u64) as u32;
            }
        }
        runs.sort_unstable();
        Self {
            text,
            meaning,
            shape,
            variety,
            vocabulary,
            bands: bands_of(&runs),
            runs,
        }
    }

    /// The Jaccard index of their runs.
    pub fn similarity(&self, other: &Self) -> f64 {
        let shared = shared(&self.runs, &other.runs);
        shared as f64 / (self.runs.len() + other.runs.len() - shared).max(1) as f64
    }

    /// About how many parameters one function would need to stand for both.
    pub fn parameters(&self, other: &Self) -> usize {
        self.vocabulary.len().max(other.vocabulary.len())
            - shared(&self.vocabulary, &other.vocabulary)
    }
}

/// Sorted.
fn runs_of(tokens: &[Token], value: impl Fn(&Token) -> u64) -> Vec<u32> {
    let hash = |run: &[Token]| {
        mix(
            0,
            run.iter()
                .fold(0, |all: u64, it| all.rotate_left(13) ^ value(it)),
        ) as u32
    };
    let mut runs: Vec<u32> = tokens.windows(RUN).map(hash).collect();
    runs.sort_unstable();
    runs
}

fn bands_of(runs: &[u32]) -> [u32; BANDS] {
    let mut least = [u32::MAX; BANDS * ROWS];
    for run in runs {
        for (least, multiplier) in least.iter_mut().zip(&MULTIPLIERS) {
            *least = run.wrapping_mul(*multiplier).min(*least);
        }
    }
    std::array::from_fn(|band| {
        let rows = least[band * ROWS..][..ROWS].iter();
        rows.fold(band as u64, |all, &it| mix(all, u64::from(it))) as u32
    })
}

/// How many items two sorted lists have in common.
fn shared(a: &[u32], b: &[u32]) -> usize {
    let (mut in_a, mut in_b, mut both) = (0, 0, 0);
    while in_a < a.len() && in_b < b.len() {
        match a[in_a].cmp(&b[in_b]) {
            Ordering::Less => in_a += 1,
            Ordering::Greater => in_b += 1,
            Ordering::Equal => (in_a, in_b, both) = (in_a + 1, in_b + 1, both + 1),
        }
    }
    both
}
