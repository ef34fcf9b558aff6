//! From a key to the files that hold it.
//!
//! Every reverse lookup of the index is a [`List`] of this one kind. Keys are 32-bit hashes, spread over
//! a fixed number of buckets with a row each: a first index writes thousands of rows rather than
//! millions, and an edit rewrites only the buckets in which the file's entries differ. Keys can collide,
//! so readers check what they find against the file itself.

use std::sync::OnceLock;

use callweave_facts::{FileId, Key};
use callweave_resolve::SymbolId;
use parking_lot::Mutex;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::rows::{Row, Rows};
use crate::words::fold;

/// For a million lines, a bucket of the longest list is then about a page.
const BUCKET_BITS: u32 = 11;
const BUCKETS: usize = 1 << BUCKET_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum List {
    /// The keys by which the resolver finds a file.
    Published,
    /// What resolving a file looked up.
    Lookups,
    Words,
    /// The names that a file defines, folded.
    Names,
    /// What a file's edges point at.
    Targets,
}

impl List {
    pub const ALL: [Self; 5] = [
        Self::Published,
        Self::Lookups,
        Self::Words,
        Self::Names,
        Self::Targets,
    ];
}

/// What a file posts under, besides words.
#[derive(Clone, Copy)]
pub(crate) enum Topic<'t> {
    Key(Key),
    Name(&'t str),
    Symbol(SymbolId),
    /// The symbol's direct overrides and subtypes, apart from its far more numerous uses.
    Derived(SymbolId),
    File(FileId),
    Folder(&'t str),
    /// Calls of this name that lead nowhere.
    Unresolved(&'t str),
}

impl Topic<'_> {
    pub fn key(self) -> u32 {
        let pair =
            |file: FileId, key: u32| ((file.index() as u64) << 32 | u64::from(key)).to_le_bytes();
        let hash = match self {
            Self::Key(key) => key.0,
            Self::Name(name) => xxh3_64_with_seed(fold(name).as_bytes(), 0),
            Self::Symbol(symbol) => xxh3_64_with_seed(&pair(symbol.file, symbol.key.0), 1),
            Self::Derived(symbol) => xxh3_64_with_seed(&pair(symbol.file, symbol.key.0), 5),
            Self::File(file) => xxh3_64_with_seed(&pair(file, 0), 2),
            Self::Folder(path) => xxh3_64_with_seed(path.as_bytes(), 3),
            Self::Unresolved(name) => xxh3_64_with_seed(name.as_bytes(), 4),
        };
        hash as u32
    }
}

/// Keys with how often each occurs, sorted by key.
pub(crate) type Entries = Vec<(u32, u32)>;

pub(crate) fn tally<'t>(topics: impl IntoIterator<Item = Topic<'t>>) -> Entries {
    let mut keys: Vec<u32> = topics.into_iter().map(Topic::key).collect();
    keys.sort_unstable();
    let runs = keys.chunk_by(|a, b| a == b);
    runs.map(|run| (run[0], run.len() as u32)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting {
    key: u32,
    file: u32,
    /// In a change, 0 takes the posting back.
    pub count: u32,
}

impl Posting {
    pub fn file(self) -> FileId {
        FileId::new(self.file as usize)
    }
}

fn bucket_of(key: u32) -> u32 {
    key >> (32 - BUCKET_BITS)
}

/// Keys and files are stored as steps from the posting before, which mostly fit a byte.
fn load_bucket(rows: &Rows, list: List, bucket: u32) -> Vec<Posting> {
    let steps: Vec<[u32; 3]> = rows.load(Row::Bucket(list, bucket)).unwrap_or_default();
    let (mut key, mut file) = (0, 0);
    let postings = steps.into_iter().map(|[key_step, file_step, count]| {
        key += key_step;
        file = if key_step == 0 { file } else { 0 } + file_step;
        Posting { key, file, count }
    });
    postings.collect()
}

fn save_bucket(rows: &Rows, list: List, bucket: u32, postings: &[Posting]) {
    let (mut key, mut file) = (0, 0);
    let steps = postings.iter().map(|it| {
        let file_before = if it.key == key { file } else { 0 };
        let step = [it.key - key, it.file - file_before, it.count];
        (key, file) = (it.key, it.file);
        step
    });
    let steps: Vec<[u32; 3]> = steps.collect();
    rows.put(
        Row::Bucket(list, bucket),
        (!steps.is_empty()).then_some(&steps),
    );
}

/// Reads a list, a bucket at a time.
#[derive(Default)]
pub(crate) struct Reader(OnceLock<Vec<OnceLock<Vec<Posting>>>>);

impl Reader {
    /// In no meaningful order.
    pub fn get(&self, rows: &Rows, list: List, key: u32) -> &[Posting] {
        let buckets = self.0.get_or_init(|| vec![OnceLock::new(); BUCKETS]);
        let bucket = bucket_of(key);
        let all = buckets[bucket as usize].get_or_init(|| load_bucket(rows, list, bucket));
        let rest = &all[all.partition_point(|it| it.key < key)..];
        &rest[..rest.partition_point(|it| it.key == key)]
    }
}

/// Gathers the changes to a list from many threads.
pub(crate) struct Writer {
    list: List,
    changes: Mutex<Vec<Vec<Posting>>>,
}

impl Writer {
    pub fn new(list: List) -> Self {
        Self {
            list,
            changes: Mutex::new(vec![Vec::new(); BUCKETS]),
        }
    }

    /// Replaces what a file has posted. Call it at most once for a file.
    pub fn post(&self, rows: &Rows, file: FileId, entries: &[(u32, u32)]) {
        let row = Row::Posted(self.list, file);
        let mut before: Entries = rows.load(row).unwrap_or_default();
        for place in 1..before.len() {
            before[place].0 += before[place - 1].0;
        }
        if before == entries {
            return;
        }
        let mut last = 0;
        let steps = entries
            .iter()
            .map(|&(key, count)| (key - std::mem::replace(&mut last, key), count));
        let steps: Entries = steps.collect();
        rows.put(row, (!steps.is_empty()).then_some(&steps));

        let gone = before
            .iter()
            .filter(|old| entries.binary_search_by_key(&old.0, |it| it.0).is_err())
            .map(|old| (old.0, 0));
        let new = entries
            .iter()
            .filter(|it| before.binary_search(it).is_err());
        let file = file.index() as u32;
        let mut changes = self.changes.lock();
        for (key, count) in gone.chain(new.copied()) {
            changes[bucket_of(key) as usize].push(Posting { key, file, count });
        }
    }

    pub fn finish(self, rows: &Rows) {
        let buckets = self.changes.into_inner().into_par_iter().enumerate();
        buckets
            .filter(|(_, changes)| !changes.is_empty())
            .for_each(|(bucket, mut postings)| {
                let identity = |it: &Posting| u64::from(it.key) << 32 | u64::from(it.file);
                postings.sort_unstable_by_key(identity);
                // The sort is stable, so a change stands before the posting that it replaces.
                postings.extend(load_bucket(rows, self.list, bucket as u32));
                postings.sort_by_key(identity);
                postings.dedup_by_key(|it| identity(it));
                postings.retain(|it| it.count > 0);
                save_bucket(rows, self.list, bucket as u32, &postings);
            });
    }
}
