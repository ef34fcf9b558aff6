use std::path::{Path, PathBuf};
use std::{fs, io};

use callweave_facts::{Source, SourceFile};

use super::ignores::{self, IGNORE_FILE};
use super::walk::Walk;
use crate::{Root, on_workers};

/// The files on disk as git sees them: tracked ones, and untracked ones that are not ignored.
pub struct WorkTree {
    root: Root,
    index_folder: Option<PathBuf>,
}

impl WorkTree {
    pub fn new(root: Root) -> Self {
        Self {
            root,
            index_folder: None,
        }
    }

    /// Keeps the index's own folder out of the listing.
    pub(crate) fn without(mut self, index_folder: &Path) -> Self {
        self.index_folder = index_folder.canonicalize().ok();
        self
    }
}

impl Source for WorkTree {
    fn list(&self) -> io::Result<Vec<SourceFile>> {
        let own = match self.read(IGNORE_FILE) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(cause) => return Err(io::Error::other(format!("{IGNORE_FILE}: {cause}"))),
        };
        let walk = Walk::new(
            self.root.path(),
            self.index_folder.as_deref(),
            ignores::own_rules(&own)?,
        );
        on_workers(|| walk.run())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let real = self.root.path().join(path).canonicalize()?;
        if !real.starts_with(self.root.path()) || !real.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        fs::read(real)
    }
}
