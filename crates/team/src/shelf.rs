//! The snapshots that a server has open.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use callweave_index::Root;
use callweave_operations::Failure;
use callweave_operations::hosted::Snapshot;
use callweave_pages::Memory;
use parking_lot::Mutex;
use ring::digest::{Context, SHA256};

use crate::Team;
use crate::caller::Seen;
use crate::db::Queries;
use crate::folders::{Held, unusable};

/// Each takes two open files.
const MOST_OPEN: usize = 100;
/// Eight projects of Django's size, or about 3 GB if every one is used whole.
const MOST_FILES: usize = 45_000;
const FILE: &str = ".snapshot";

pub(crate) struct Opened {
    pub snapshot: Arc<Snapshot>,
    pub memory: Memory,
    _folder: Held,
}

type Slot = Arc<Mutex<Option<Arc<Opened>>>>;

struct Entry {
    repo: i64,
    object: String,
    files: usize,
    /// Locked while it is fetched, so that many who ask wait for one download.
    slot: Slot,
}

/// The one that was used last comes last.
#[derive(Default)]
pub(crate) struct Shelf(Mutex<Vec<Entry>>);

pub(crate) fn digest_of(file: &Path) -> io::Result<String> {
    let (mut reader, mut digest) = (
        io::BufReader::with_capacity(1 << 20, File::open(file)?),
        Context::new(&SHA256),
    );
    loop {
        let length =
            io::BufRead::fill_buf(&mut reader).map(|it| (digest.update(it), it.len()).1)?;
        if length == 0 {
            return Ok(hex::encode(digest.finish()));
        }
        io::BufRead::consume(&mut reader, length);
    }
}

impl Shelf {
    fn slot(&self, repo: i64, object: &str) -> Slot {
        let mut entries = self.0.lock();
        let earlier = entries
            .iter()
            .position(|it| it.repo == repo)
            .map(|it| entries.remove(it));
        let new = || Entry {
            repo,
            object: object.to_owned(),
            files: 0,
            slot: Slot::default(),
        };
        let entry = earlier.filter(|it| it.object == object).unwrap_or_else(new);
        let slot = entry.slot.clone();
        entries.push(entry);
        slot
    }

    pub fn keep(&self, repos: &HashSet<i64>) {
        self.0.lock().retain(|it| repos.contains(&it.repo));
    }

    fn make_room(&self, object: &str, files: usize) {
        let mut entries = self.0.lock();
        entries
            .iter_mut()
            .filter(|it| it.object == object)
            .for_each(|it| it.files = files);
        while entries.len() > MOST_OPEN
            || entries.len() > 1 && entries.iter().map(|it| it.files).sum::<usize>() > MOST_FILES
        {
            entries.remove(0);
        }
    }
}

impl Team {
    pub(crate) fn snapshot_of(&self, seen: &Seen) -> Result<Arc<Opened>, Failure> {
        let (Some(object), Some(digest)) = (&seen.object, &seen.digest) else {
            return Err(Failure::Unanswerable(format!(
                "{} has not been synced yet; `repo list` says how that stands",
                seen.name
            )));
        };
        let slot = self.shelf.slot(seen.id, object);
        let mut slot = slot.lock();
        if let Some(opened) = &*slot {
            return Ok(opened.clone());
        }
        let folder = Held::take(&self.cache.join("snapshots"), object, false)?;
        if !folder.path.exists() {
            self.fetch(seen, object, digest, &folder)?;
        }
        let snapshot = Snapshot::open(
            &folder.path.join(FILE),
            Root::exactly(folder.path.join(&seen.name)),
        );
        // It is fetched again next time.
        let snapshot = Arc::new(snapshot.inspect_err(|_| drop(fs::remove_dir_all(&folder.path)))?);
        self.shelf.make_room(object, snapshot.file_count());
        Ok(slot
            .insert(Arc::new(Opened {
                snapshot,
                memory: Memory::default(),
                _folder: folder,
            }))
            .clone())
    }

    fn fetch(&self, seen: &Seen, object: &str, digest: &str, folder: &Held) -> Result<(), Failure> {
        let draft = Held::take(
            &self.cache.join("snapshots"),
            &format!("{object}-draft"),
            true,
        )?;
        if folder.path.exists() {
            return Ok(());
        }
        let file = draft.path.join(FILE);
        let mut writer = fs::create_dir_all(&draft.path)
            .and_then(|()| File::create(&file))
            .map_err(unusable)?;
        if !self.store.get(object, &mut writer)? || digest_of(&file).map_err(unusable)? != digest {
            if object.split('-').nth(1) != Some(&self.store.tag()) {
                return Err(Failure::Unavailable(format!(
                    "the snapshot of {} is in another store: give every process the same --store, or after a move sync it again",
                    seen.name
                )));
            }
            // As after a restore of the database alone.
            self.db.execute(
                "UPDATE repos SET basis = NULL, due = now() WHERE id = $1 AND basis IS NOT NULL",
                params![seen.id],
            )?;
            return Err(Failure::Unavailable(format!(
                "the snapshot of {} is missing or damaged, and is being made again unless it is paused",
                seen.name
            )));
        }
        Snapshot::unpack(&file, &draft.path.join(&seen.name))?;
        fs::rename(&draft.path, &folder.path).map_err(unusable)?;
        folder.trim_around();
        Ok(())
    }
}
