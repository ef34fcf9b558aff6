//! The ledger on disk: a checksum, and then its bytes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use callweave_index::Index;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::MOST_COMMITS;
use super::ledger::Ledger;

const FILE: &str = "history.bin";
const DRAFT: &str = "history.new";
/// To be raised with any change to what the ledger holds of a commit.
const FORMAT: u32 = 2;
/// Rebases and other branches leave commits behind. Past this many in all, the ledger starts again.
const MOST_KEPT: usize = 2 * MOST_COMMITS;

/// Where a root's history is kept. Nothing that goes wrong with it costs more than time.
pub struct Cache {
    folder: PathBuf,
    /// Seeds the checksum, so that a file from another build, or from a copy or a clone, reads as damaged.
    identity: u64,
}

impl Cache {
    /// The index must have been refreshed, which makes its folder and sees that it is no link.
    pub fn beside(index: &Index) -> Self {
        Self {
            folder: index.folder().to_owned(),
            identity: xxh3_64(format!("{FORMAT} {}", index.identity()).as_bytes()),
        }
    }

    /// In a folder that only Callweave writes to, and from which it may be carried to another machine.
    pub fn portable(folder: PathBuf) -> Self {
        Self {
            folder,
            identity: FORMAT.into(),
        }
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    fn checksum(&self, body: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(body, self.identity).to_le_bytes()
    }

    pub(super) fn load(&self) -> Ledger {
        let load = || {
            let path = self.folder.join(FILE);
            path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
            let bytes = fs::read(path).ok()?;
            let (_, body) =
                (bytes.split_first_chunk()).filter(|it| *it.0 == self.checksum(it.1))?;
            Ledger::decode(body).filter(|it| it.len() <= MOST_KEPT)
        };
        load().unwrap_or_default()
    }

    /// Writers take no lock. One may rename another's unfinished draft, which fails its checksum until that writer is
    /// done. In return no one waits, and any number of kills leave one draft at most.
    pub(super) fn save(&self, ledger: &Ledger) {
        let save = || -> io::Result<()> {
            let (draft, body) = (self.folder.join(DRAFT), ledger.encode());
            fs::remove_file(&draft).ok();
            let mut file = File::create_new(&draft)?;
            file.write_all(&self.checksum(&body))?;
            file.write_all(&body)?;
            drop(file);
            fs::rename(draft, self.folder.join(FILE))
        };
        save().ok();
    }
}
