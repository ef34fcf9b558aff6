//! Which of the files that a commit deleted are those that it added.
//!
//! As in git: equal files first, then those that kept their name, then any that share half of their bytes in whole
//! lines. Blobs are compared as they are stored, so none of the repository's diff drivers or filters is run.

use std::cmp::{Ordering, Reverse};
use std::hash::Hash;

use callweave_facts::file_name;
use gix::ObjectId;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::objects::Objects;

/// Git's own thresholds, in percent: for any pair, and for taking a namesake without looking further.
const LEAST_LIKENESS: usize = 50;
const LEAST_NAMESAKE_LIKENESS: usize = 75;
/// Three hundred files against three hundred take a tenth of a second. Beyond that, only namesakes are compared.
const MOST_PAIRS: usize = 90_000;
/// A larger file is data, and is followed only if it moved unchanged.
const MOST_BYTES: u64 = 1 << 20;

pub(super) struct Blob {
    pub path: String,
    pub id: ObjectId,
}

pub(super) struct Renames {
    /// For each added file, the deleted one that it was.
    pub sources: Vec<Option<usize>>,
    /// For each deleted file.
    pub is_taken: Vec<bool>,
    /// False if a blob could not be read.
    pub is_settled: bool,
}

/// A deleted file and an added one, by their places.
type Pair = (usize, usize);

/// The hash and the length of each line, sorted.
#[derive(Default)]
struct Lines {
    sorted: Vec<(u32, u32)>,
    bytes: usize,
}

impl Renames {
    pub fn among(deleted: &[Blob], added: &[Blob], objects: &Objects<'_>) -> Self {
        let mut renames = Self {
            sources: vec![None; added.len()],
            is_taken: vec![false; deleted.len()],
            is_settled: true,
        };
        if deleted.is_empty() || added.is_empty() {
            return renames;
        }
        let equal = renames.alike(deleted, added, |it| (it.id, file_name(&it.path)));
        equal.into_iter().for_each(|it| renames.take(it));
        let equal = renames.alike(deleted, added, |it| it.id);
        equal.into_iter().for_each(|it| renames.take(it));

        let mut near_namesakes = Vec::new();
        for (old, new) in renames.alike(deleted, added, |it| file_name(&it.path)) {
            let lines = renames.lines(&deleted[old], objects);
            match lines.likeness(&renames.lines(&added[new], objects)) {
                LEAST_NAMESAKE_LIKENESS.. => renames.take((old, new)),
                LEAST_LIKENESS.. => near_namesakes.push((old, new)),
                _ => {}
            }
        }
        let (olds, news) = renames.unpaired();
        let pairs = match olds.len().saturating_mul(news.len()) {
            1..=MOST_PAIRS => {
                let mut read = |it: usize, all: &[Blob]| (it, renames.lines(&all[it], objects));
                let olds: Vec<_> = olds.iter().map(|&it| read(it, deleted)).collect();
                let news: Vec<_> = news.iter().map(|&it| read(it, added)).collect();
                likest_first(&olds, &news)
            }
            _ => near_namesakes,
        };
        pairs.into_iter().for_each(|it| renames.take(it));
        renames
    }

    fn take(&mut self, (old, new): Pair) {
        if !self.is_taken[old] && self.sources[new].is_none() {
            (self.is_taken[old], self.sources[new]) = (true, Some(old));
        }
    }

    fn unpaired(&self) -> (Vec<usize>, Vec<usize>) {
        let olds = (0..self.is_taken.len()).filter(|&it| !self.is_taken[it]);
        let news = (0..self.sources.len()).filter(|&it| self.sources[it].is_none());
        (olds.collect(), news.collect())
    }

    /// Pairs the files that have the same key, in their order. That two files are empty says nothing.
    fn alike<'b, K: Hash + Eq>(
        &self,
        deleted: &'b [Blob],
        added: &'b [Blob],
        key: impl Fn(&'b Blob) -> K,
    ) -> Vec<Pair> {
        let (olds, news) = self.unpaired();
        let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for &old in olds.iter().rev() {
            if !deleted[old].id.is_empty_blob() {
                waiting.entry(key(&deleted[old])).or_default().push(old);
            }
        }
        let pair = |new: usize| Some((waiting.get_mut(&key(&added[new]))?.pop()?, new));
        news.into_iter().filter_map(pair).collect()
    }

    fn lines(&mut self, blob: &Blob, objects: &Objects<'_>) -> Lines {
        let bytes = match objects.is_spent() {
            true => None,
            false => objects.size(blob.id).and_then(|size| match size {
                ..=MOST_BYTES => objects.read(blob.id),
                _ => Some(Vec::new()),
            }),
        };
        self.is_settled &= bytes.is_some();
        Lines::of(&bytes.unwrap_or_default())
    }
}

fn likest_first(olds: &[(usize, Lines)], news: &[(usize, Lines)]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (old, before) in olds {
        let scored = (news.iter()).map(|(new, after)| (before.likeness(after), (*old, *new)));
        pairs.extend(scored.filter(|it| it.0 >= LEAST_LIKENESS));
    }
    pairs.sort_by_key(|it| Reverse(it.0));
    pairs.into_iter().map(|it| it.1).collect()
}

impl Lines {
    fn of(bytes: &[u8]) -> Self {
        let lines = bytes.split_inclusive(|&it| it == b'\n');
        let lines = lines.map(<[u8]>::trim_ascii_end);
        let mut sorted: Vec<_> = lines
            .map(|it| (xxh3_64(it) as u32, it.len() as u32 + 1))
            .collect();
        sorted.sort_unstable();
        Self {
            bytes: sorted.iter().map(|it| it.1 as usize).sum(),
            sorted,
        }
    }

    /// The percentage of the larger file that is in the other; 0 if their sizes alone rule a rename out.
    fn likeness(&self, other: &Self) -> usize {
        let larger = self.bytes.max(other.bytes).max(1);
        if 100 * self.bytes.min(other.bytes) / larger < LEAST_LIKENESS {
            return 0;
        }
        let (mut own, mut others, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.sorted.get(own), other.sorted.get(others)) {
            let order = a.cmp(b);
            shared += usize::from(order == Ordering::Equal) * a.1 as usize;
            own += usize::from(order != Ordering::Greater);
            others += usize::from(order != Ordering::Less);
        }
        100 * shared / larger
    }
}
