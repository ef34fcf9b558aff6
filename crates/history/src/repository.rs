//! How a commit, or what is staged, differs from the files on disk.

use std::collections::BTreeMap;
use std::path::PathBuf;

use callweave_facts::decode;
use callweave_index::{File, Graph, Patch, Root, is_build_record, on_workers, open_git};
use gix::ObjectId;
use gix::discover::path::{from_gitdir_file, from_plain_file_relative_to_file};
use gix::index::entry::{Flags, Mode, Stat};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::Error;

pub struct Repository {
    root: PathBuf,
    inner: gix::Repository,
}

/// Regular files by path, and submodules by their path with a `/` after it.
pub struct Version(BTreeMap<String, ObjectId>);

/// The folder that all work trees of the root's repository share. Every answer asks, so it is found without the
/// cost of opening the repository.
pub fn common_folder(root: &Root) -> Result<Option<PathBuf>, Error> {
    let Some(own) = own_folder(root)? else {
        return Ok(None);
    };
    let common = from_plain_file_relative_to_file(&own.join("commondir")).transpose();
    Ok(Some(common.map_err(Error::unreadable)?.unwrap_or(own)))
}

fn own_folder(root: &Root) -> Result<Option<PathBuf>, Error> {
    let git = root.path().join(".git");
    match git.metadata() {
        Ok(it) if it.is_dir() => Ok(Some(git)),
        Ok(it) if it.is_file() => from_gitdir_file(&git).map(Some).map_err(Error::unreadable),
        _ => Ok(None),
    }
}

/// One of these changes whenever a reference does. Git moves a reference into place, which changes its folder.
pub fn files_of_commits(root: &Root) -> Vec<PathBuf> {
    let (Ok(Some(own)), Ok(Some(common))) = (own_folder(root), common_folder(root)) else {
        return Vec::new();
    };
    let folders = WalkDir::new(common.join("refs"))
        .sort_by_file_name()
        .into_iter();
    let folders = folders.filter_entry(|it| it.file_type().is_dir()).flatten();
    let others = [
        own.join("HEAD"),
        own.join("logs/HEAD"),
        common.join("packed-refs"),
        common.join("shallow"),
    ];
    folders.map(|it| it.into_path()).chain(others).collect()
}

pub fn file_of_stage(root: &Root) -> Option<PathBuf> {
    Some(own_folder(root).ok()??.join("index"))
}

impl Repository {
    /// `None` if the root is not the work tree of one.
    pub fn open(root: &Root) -> Result<Option<Self>, Error> {
        if !root.path().join(".git").exists() {
            return Ok(None);
        }
        let inner = open_git(root.path());
        Ok(Some(Self {
            root: root.path().to_owned(),
            inner: inner.map_err(Error::unreadable)?,
        }))
    }

    /// `user.name` in git's settings.
    pub fn user(&self) -> Option<String> {
        let own = self
            .inner
            .config_snapshot()
            .string("user.name")
            .map(|it| it.to_string());
        let name = own.or_else(|| {
            Some(
                gix::config::File::from_globals()
                    .ok()?
                    .string("user.name")?
                    .to_string(),
            )
        })?;
        Some(crate::addresses::masked_name(&name))
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<String> {
        Some(self.inner.head_id().ok()?.to_string())
    }

    /// The full id of whatever `git rev-parse` takes for a commit.
    pub fn commit(&self, revision: &str) -> Result<String, Error> {
        Ok(self.commit_id(revision)?.to_string())
    }

    /// gix finds no reference in a reftable, which must not pass for a repository without commits.
    fn check_references(&self) -> Result<(), Error> {
        let settings = self.inner.config_snapshot();
        let storage = settings.string("extensions.refStorage");
        match storage.map(|it| it.to_string()).as_deref() {
            Some("reftable") => Err(Error::unreadable(
                "its references are in a reftable, which is not read; for a review give a diff, or run `git refs migrate --ref-format=files`",
            )),
            _ => Ok(()),
        }
    }

    fn commit_id(&self, revision: &str) -> Result<ObjectId, Error> {
        let find = || -> gix::Result<ObjectId> {
            Ok(self
                .inner
                .rev_parse_single(revision)?
                .object()?
                .peel_to_commit()?
                .id)
        };
        find().or_else(|_| {
            self.check_references()?;
            Err(Error::NoCommit(revision.to_owned()))
        })
    }

    /// The commit at which `HEAD` and a revision parted.
    pub fn merge_base(&self, revision: &str) -> Result<String, Error> {
        let base = self
            .inner
            .merge_base(self.commit_id(revision)?, self.commit_id("HEAD")?);
        let base = base.map_err(Error::unreadable)?;
        base.map(|it| it.to_string())
            .ok_or_else(|| Error::NoMergeBase(revision.to_owned()))
    }

    /// `None` gives the version before any commit, which has no files.
    pub fn version_at(&self, commit: Option<&str>) -> Result<Version, Error> {
        let Some(commit) = commit else {
            self.check_references()?;
            return Ok(Version(BTreeMap::new()));
        };
        let id = self.commit_id(commit)?;
        let read = || -> gix::Result<Version> {
            let entries = self
                .inner
                .find_commit(id)?
                .tree()?
                .traverse()
                .breadthfirst
                .files()?;
            let entries = entries.into_iter().filter_map(|it| match it.mode {
                mode if mode.is_commit() => Some((format!("{}/", it.filepath), it.oid)),
                mode => mode.is_blob().then(|| (it.filepath.to_string(), it.oid)),
            });
            Ok(Version(entries.collect()))
        };
        read().map_err(Error::unreadable)
    }

    /// For `commit -a` or `commit FILE`, git stages in a file of its own, and names that to its hooks.
    fn named_index(&self) -> Option<PathBuf> {
        let named = self
            .root
            .join(std::env::var_os("GIT_INDEX_FILE")?)
            .canonicalize()
            .ok()?;
        (named.parent()? == self.inner.git_dir().canonicalize().ok()?).then_some(named)
    }

    pub fn staged(&self) -> Result<Version, Error> {
        let path = self
            .named_index()
            .unwrap_or_else(|| self.inner.index_path());
        let index = gix::index::File::at_or_default(
            path,
            self.inner.object_hash(),
            true,
            Default::default(),
        )
        .map_err(Error::unreadable)?;
        let entries = index
            .entries()
            .iter()
            .filter(|it| !it.flags.contains(Flags::INTENT_TO_ADD));
        let mut files = BTreeMap::new();
        for entry in entries {
            let path = entry.path(&index);
            if entry.stage_raw() != 0 {
                return Err(Error::Unreadable(format!(
                    "{path} has a merge conflict, so nothing is staged for it"
                )));
            }
            match entry.mode {
                Mode::COMMIT => files.insert(format!("{path}/"), entry.id),
                Mode::FILE | Mode::FILE_EXECUTABLE => files.insert(path.to_string(), entry.id),
                _ => None,
            };
        }
        Ok(Version(files))
    }

    /// One file as `HEAD` has it.
    pub fn committed(&self, path: &str) -> Option<Vec<u8>> {
        let entry = self
            .inner
            .head_tree()
            .ok()?
            .lookup_entry_by_path(path)
            .ok()??;
        Some(self.inner.find_blob(entry.object_id()).ok()?.take_data())
    }

    /// What turns the files of a graph of the disk into those of a version. What the graph skips, what lies
    /// in a submodule, and what a sparse checkout leaves out, stay as they are. Files of secrets are patched too, since
    /// an audit of a change reads them.
    pub fn patch_to(&self, version: &Version, disk: &Graph) -> Result<Patch, Error> {
        let files = disk.files();
        let is_patched = |file: &File| file.is_indexed() || file.is_secret();
        let find = |path: &str| files.find_listed(path).filter(|&it| is_patched(&files[it]));
        let index = self.inner.index_or_empty().map_err(Error::unreadable)?;
        let (index, root): (&gix::index::State, _) = (&index, &self.root);
        let is_as_staged = |path: &str, id: ObjectId| {
            let Some(entry) = index.entry_by_path(path.into()) else {
                return index.is_sparse()
                    && find(path).is_none()
                    && is_in_sparse_folder(index, path);
            };
            let options = Default::default();
            let stat = || {
                Stat::from_fs(
                    &gix::index::fs::Metadata::from_path_no_follow(&root.join(path)).ok()?,
                )
                .ok()
            };
            match find(path) {
                None => entry.flags.contains(Flags::SKIP_WORKTREE),
                Some(_) => {
                    entry.id == id
                        && !entry.stat.is_racy(index.timestamp(), options)
                        && stat().is_some_and(|it| it == entry.stat)
                }
            }
        };
        let suspects: Vec<(&String, &ObjectId)> = on_workers(|| {
            let all = version
                .0
                .par_iter()
                .filter(|(path, _)| !path.ends_with('/'));
            all.filter(|&(path, &id)| {
                !is_as_staged(path, id) && (!files.skips(path) || find(path).is_some())
            })
            .collect()
        });
        let mut patch = Patch::new();
        for (path, &id) in suspects {
            let bytes = self
                .inner
                .find_blob(id)
                .map_err(Error::unreadable)?
                .take_data();
            // Git may have changed the line endings on checkout.
            let now = find(path).and_then(|it| disk.read_unmasked(it));
            if now.is_none_or(|now| !now.lines().eq(decode(&bytes).lines())) {
                patch.insert(path.clone(), Some(bytes));
            }
        }
        let staged_submodules = index.entries().iter().filter(|it| it.mode == Mode::COMMIT);
        let submodules: Vec<String> = staged_submodules
            .map(|it| format!("{}/", it.path(index)))
            .collect();
        for (_, file) in files
            .listed()
            .filter(|it| is_patched(it.1) && !version.0.contains_key(&it.1.path))
        {
            let is_made_by_build = is_build_record(&file.path)
                && index.entry_by_path(file.path.as_str().into()).is_none();
            if !is_made_by_build && !submodules.iter().any(|it| file.path.starts_with(it)) {
                patch.insert(file.path.clone(), None);
            }
        }
        Ok(patch)
    }
}

fn is_in_sparse_folder(index: &gix::index::State, path: &str) -> bool {
    let mut folders = path.match_indices('/').map(|it| &path[..=it.0]);
    folders.any(|it| index.entry_by_path(it.into()).is_some())
}
