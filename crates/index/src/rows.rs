//! The numbered rows of bytes that make up an index, wherever they are kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use callweave_facts::FileId;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Error;
use crate::postings::List;

const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Row {
    /// Which build made the index, and for which folder.
    Header,
    /// A page of the table of files.
    Files(u32),
    Facts(FileId),
    Edges(FileId),
    /// The distinct names that a file defines.
    Names(FileId),
    /// What a file has posted to a list, so that it can be taken back.
    Posted(List, FileId),
    Bucket(List, u32),
}

impl Row {
    /// Rows of one kind are neighbours in this order.
    pub fn number(self) -> i64 {
        let (kind, place) = match self {
            Self::Header => (0, 0),
            Self::Files(page) => (1, page as usize),
            Self::Facts(file) => (2, file.index()),
            Self::Edges(file) => (3, file.index()),
            Self::Names(file) => (4, file.index()),
            Self::Posted(list, file) => (16 + list as i64, file.index()),
            Self::Bucket(list, bucket) => (32 + list as i64, bucket as usize),
        };
        kind << 32 | place as i64
    }

    /// Lists of hashes do not compress.
    fn is_compressed(self) -> bool {
        !matches!(self, Self::Posted(..) | Self::Bucket(..))
    }

    /// SQLite does not check what it stores, and ids from a damaged row would index out of bounds.
    fn checksum(self, body: &[u8]) -> [u8; CHECKSUM_BYTES] {
        (xxh3_64_with_seed(body, self.number() as u64) as u32).to_le_bytes()
    }

    pub fn encode(self, value: &impl Serialize) -> Arc<[u8]> {
        let mut body = postcard::to_stdvec(value).expect("rows hold only plain data");
        if self.is_compressed() {
            body = lz4_flex::compress_prepend_size(&body);
        }
        body.extend(self.checksum(&body));
        body.into()
    }

    pub fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Error> {
        let value = || {
            let (body, checksum) = bytes.split_last_chunk()?;
            if *checksum != self.checksum(body) {
                None
            } else if self.is_compressed() {
                postcard::from_bytes(&lz4_flex::decompress_size_prepended(body).ok()?).ok()
            } else {
                postcard::from_bytes(body).ok()
            }
        };
        value().ok_or_else(|| Error::Damaged(format!("{self:?} does not decode")))
    }
}

/// One state of an index's rows.
pub(crate) trait Shelf: Send + Sync {
    fn get(&self, row: Row) -> Result<Option<Arc<[u8]>>, Error>;
}

/// Rows that were written (`Some`) or removed.
pub(crate) type Delta = FxHashMap<Row, Option<Arc<[u8]>>>;

/// Changed rows laid over a shelf, or over nothing.
///
/// Reading cannot fail: a row that cannot be read counts as absent, and [`Rows::check`] tells.
pub(crate) struct Rows {
    base: Option<Arc<dyn Shelf>>,
    delta: RwLock<Delta>,
    failure: OnceLock<String>,
    written_bytes: AtomicUsize,
    most_bytes: usize,
}

impl Rows {
    pub fn over(base: Option<Arc<dyn Shelf>>) -> Self {
        Self {
            base,
            delta: RwLock::default(),
            failure: OnceLock::new(),
            written_bytes: AtomicUsize::new(0),
            most_bytes: usize::MAX,
        }
    }

    pub fn holding(self, most_bytes: usize) -> Self {
        Self { most_bytes, ..self }
    }

    /// Once true, it stays so.
    pub fn is_overfull(&self) -> bool {
        self.written_bytes.load(Ordering::Relaxed) > self.most_bytes
    }

    pub fn load<T: DeserializeOwned>(&self, row: Row) -> Option<T> {
        let bytes = self.get(row).transpose()?;
        let value = bytes.and_then(|bytes| row.decode(&bytes));
        value.map_err(|error| self.fail(error)).ok()
    }

    /// Loads a row that must be there.
    pub fn require<T: DeserializeOwned>(&self, row: Row) -> Option<T> {
        let value = self.load(row);
        if value.is_none() {
            self.fail(Error::Damaged(format!("{row:?} is missing")));
        }
        value
    }

    fn fail(&self, error: Error) {
        self.failure.get_or_init(|| match error {
            Error::Damaged(cause) => cause,
            other => other.to_string(),
        });
    }

    pub fn check(&self) -> Result<(), Error> {
        let failure = self.failure.get();
        failure.map_or(Ok(()), |cause| Err(Error::Damaged(cause.clone())))
    }

    pub fn put(&self, row: Row, value: Option<&impl Serialize>) {
        let bytes = value.map(|value| row.encode(value));
        self.written_bytes
            .fetch_add(bytes.as_ref().map_or(0, |it| it.len()), Ordering::Relaxed);
        if bytes.is_some() || self.base.is_some() {
            let mut delta = self.delta.write();
            delta.insert(row, bytes);
        }
    }

    pub fn remove(&self, row: Row) {
        self.put(row, None::<&()>);
    }

    pub fn delta(&self) -> Delta {
        let delta = self.delta.read();
        delta.clone()
    }
}

impl Shelf for Rows {
    fn get(&self, row: Row) -> Result<Option<Arc<[u8]>>, Error> {
        let delta = self.delta.read();
        let changed = delta.get(&row).cloned();
        drop(delta);
        match (changed, &self.base) {
            (Some(bytes), _) => Ok(bytes),
            (None, Some(base)) => base.get(row),
            (None, None) => Ok(None),
        }
    }
}
