//! Starting an index from another one: that of a sibling work tree, or a snapshot.
//!
//! Rows name no place outside the root, so they can be copied as they are. No stamp will match, so the next
//! update hashes every file, and parses those that differ.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::index::FIRST_GENERATION;
use crate::rows::{Row, Shelf};
use crate::store::{Store, WriteLock};
use crate::{Error, Graph, Index, Progress, Root, open_git};

/// What a snapshot says of itself. Other builds read it, so its fields never change.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: String,
    /// The fingerprint of the code that made it.
    pub build: String,
    /// What was checked out, with or without changes.
    pub commit: Option<String>,
    pub files: usize,
    pub symbols: usize,
}

pub struct Snapshot {
    pub manifest: Manifest,
    store: Store,
}

impl Manifest {
    /// Whether this build can restore it.
    pub fn fits(&self) -> bool {
        self.build == env!("CALLWEAVE_BUILD")
    }
}

impl Snapshot {
    /// Writes a graph that came from [`Index::refresh`] into an empty file.
    pub fn write(graph: &Graph, commit: Option<String>, file: &Path) -> Result<Manifest, Error> {
        let manifest = Manifest {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            build: env!("CALLWEAVE_BUILD").to_owned(),
            commit,
            files: graph.files.ids().len(),
            symbols: graph.files.symbol_count(),
        };
        let store = graph.store.as_ref().ok_or(Error::Unfinished)?;
        store.export(file, &Row::Header.encode(&manifest))?;
        Ok(manifest)
    }

    /// `None` if it is not one.
    pub fn open(file: &Path) -> Option<Self> {
        let store = Store::of_export(file)?;
        let manifest = Row::Header.decode(&store.get(Row::Header).ok()??).ok()?;
        Some(Self { manifest, store })
    }
}

impl Index {
    /// Replaces the stored index. The snapshot must [fit](Manifest::fits).
    pub fn restore(&self, snapshot: &Snapshot, progress: &dyn Progress) -> Result<(), Error> {
        self.prepare()?;
        let lock = self.folder.lock(progress)?;
        self.folder.discard(&lock)?;
        self.copy(&snapshot.store, &lock)
    }

    fn copy(&self, from: &Store, lock: &WriteLock) -> Result<(), Error> {
        Store::open(&self.folder, Some(lock))?.import(lock, from, &self.header(FIRST_GENERATION))
    }

    /// Copies the index of another work tree of the repository, if one has an index that it would itself trust.
    pub(crate) fn seed(&self, lock: &WriteLock) -> Option<()> {
        let repository = open_git(self.root.path()).ok()?;
        let main = repository.main_repo().ok()?;
        let linked = repository
            .worktrees()
            .ok()?
            .into_iter()
            .filter_map(|it| it.base().ok());
        let roots = main.workdir().map(Path::to_owned).into_iter().chain(linked);
        let mut others = roots
            .filter_map(|it| Root::named(&it).ok())
            .filter(|it| *it != self.root);
        let store = others.find_map(|root| {
            let sibling = Self::new(root, self.shared_folder.as_deref(), self.limits);
            let store = Store::open(&sibling.folder, None).ok()?;
            sibling.generation(&store).ok()?.map(|_| store)
        })?;
        self.copy(&store, lock).ok()
    }
}
