//! Reading git's objects quickly, and within an allowance.

use std::cell::Cell;

use gix::ObjectId;
use gix::objs::{Data, Find, Kind};
use gix::odb::pack::cache::DecodeEntry;
use rustc_hash::FxHashMap;

/// A large object counts as one for each so many bytes, which take about as long to unpack as a small one to find.
const BYTES_TO_AN_OBJECT: usize = 16 << 10;
/// Holds the trees of some hundreds of commits.
const GENERATION_BYTES: usize = 8 << 20;

/// Set up to read many versions of the same trees.
pub(super) fn tuned(mut repository: gix::Repository) -> gix::Repository {
    // With `git replace`, what a commit says would no longer follow from its id.
    repository.objects.ignore_replacements = true;
    repository
        .objects
        .set_pack_cache(|| Box::<Bases>::default());
    repository
}

/// Once the allowance is spent, every object seems to be missing.
pub(super) struct Objects<'r> {
    pub repository: &'r gix::Repository,
    allowance: Cell<usize>,
}

impl<'r> Objects<'r> {
    pub fn new(repository: &'r gix::Repository, allowance: usize) -> Self {
        Self {
            repository,
            allowance: allowance.into(),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.allowance.get() == 0
    }

    pub fn read(&self, id: ObjectId) -> Option<Vec<u8>> {
        let mut buffer = Vec::new();
        Some(self.try_find(&id, &mut buffer).ok()??.data.to_vec())
    }

    /// Without unpacking it.
    pub fn size(&self, id: ObjectId) -> Option<u64> {
        Some(self.repository.find_header(id).ok()?.size())
    }
}

impl Find for Objects<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<Data<'a>>> {
        if self.is_spent() {
            return Ok(None);
        }
        let found = self.repository.try_find(id, buffer)?;
        let cost = 1 + found.as_ref().map_or(0, |it| it.data.len()) / BYTES_TO_AN_OBJECT;
        self.allowance.update(|it| it.saturating_sub(cost));
        Ok(found)
    }
}

/// A pack stores a version as its difference from the next, in chains of fifty. This keeps those that were lately
/// unpacked, so that each costs one step. When the young generation is full, it takes the old one's place.
#[derive(Default)]
struct Bases {
    young: Generation,
    old: Generation,
    young_bytes: usize,
}

/// By pack and offset: the bytes, the kind, and the packed size.
type Generation = FxHashMap<(u32, u64), (Vec<u8>, Kind, usize)>;

impl DecodeEntry for Bases {
    fn put(&mut self, pack: u32, offset: u64, data: &[u8], kind: Kind, packed_size: usize) {
        if self.young_bytes > GENERATION_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += data.len();
        (self.young).insert((pack, offset), (data.to_vec(), kind, packed_size));
    }

    fn get(&mut self, pack: u32, offset: u64, out: &mut Vec<u8>) -> Option<(Kind, usize)> {
        let key = (pack, offset);
        let (data, kind, packed_size) = self.young.get(&key).or_else(|| self.old.get(&key))?;
        out.clone_from(data);
        Some((*kind, *packed_size))
    }
}
