use std::collections::BTreeMap;
use std::io;

use callweave_facts::{SkipReason, Source, SourceFile};
use gix::objs::tree::EntryKind;
use gix::{ObjectId, ThreadSafeRepository};
use xxhash_rust::xxh3::xxh3_64;

use super::ignores::{self, IGNORE_FILE};
use crate::{Error, Root, open_git};

/// The files of a commit, as stored: no checkout, and no filter is run.
pub struct GitTree {
    repository: ThreadSafeRepository,
    entries: BTreeMap<String, (EntryKind, ObjectId)>,
    obeys_own_rules: bool,
}

impl GitTree {
    /// `revision` is anything that `git rev-parse` takes for a commit or a tree.
    pub fn open(root: &Root, revision: &str) -> Result<Self, Error> {
        Self::load(root, revision).map_err(|cause| Error::Revision {
            revision: revision.to_owned(),
            cause: cause.to_string(),
        })
    }

    fn load(root: &Root, revision: &str) -> gix::Result<Self> {
        let repository = open_git(root.path())?;
        let object = repository.rev_parse_single(revision)?.object()?;
        let entries = object.peel_to_tree()?.traverse().breadthfirst.files()?;
        let entries = entries
            .into_iter()
            .filter(|entry| !entry.mode.is_tree())
            .map(|entry| (entry.filepath.to_string(), (entry.mode.kind(), entry.oid)))
            .collect();
        Ok(Self {
            repository: repository.into_sync(),
            entries,
            obeys_own_rules: true,
        })
    }

    /// It then also lists what its [`IGNORE_FILE`] leaves out.
    pub fn without_own_rules(self) -> Self {
        Self {
            obeys_own_rules: false,
            ..self
        }
    }
}

impl Source for GitTree {
    fn list(&self) -> io::Result<Vec<SourceFile>> {
        let repository = self.repository.to_thread_local();
        let rules = self.read(IGNORE_FILE).ok().filter(|_| self.obeys_own_rules);
        let own = ignores::own_rules(&rules.unwrap_or_default())?;
        let mut files = Vec::with_capacity(self.entries.len());
        for (path, &(kind, id)) in &self.entries {
            let mut file = SourceFile {
                path: path.clone(),
                size: 0,
                stamp: Some(xxh3_64(id.as_bytes())),
                skipped: None,
            };
            if own.matched_path_or_any_parents(path, false).is_ignore() {
                file.skipped = Some(SkipReason::Ignored);
            } else if kind == EntryKind::Link {
                file.skipped = Some(SkipReason::NotRegular);
            } else if kind == EntryKind::Commit {
                file.path.push('/');
                file.skipped = Some(SkipReason::NestedRepository);
            } else if let Ok(header) = repository.find_header(id) {
                file.size = header.size();
            } else {
                file.skipped = Some(SkipReason::Unreadable);
            }
            files.push(file);
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let &(_, id) = self.entries.get(path).ok_or(io::ErrorKind::NotFound)?;
        let repository = self.repository.to_thread_local();
        let blob = repository.find_blob(id);
        blob.map(|mut blob| blob.take_data())
            .map_err(|cause| io::Error::other(cause.to_string()))
    }
}
