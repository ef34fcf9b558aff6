//! Listing a work tree, on all cores.

use std::fs::{self, DirEntry, FileType};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use callweave_facts::{SkipReason, SourceFile};
use callweave_languages::COMPILATION_DATABASE;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::ignores::{GitRules, Repository};
use super::{Watch, stamp};

/// Never listed, and not worth reporting.
const BOOKKEEPING: &[&str] = &[".git", ".hg", ".svn", ".jj", ".callweave"];
const DEPENDENCY_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "site-packages",
    "__pycache__",
    ".tox",
    ".nox",
];
/// A Python or conda environment, or a cache such as Cargo's `target`, holds one of these.
const DEPENDENCY_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

pub(super) struct Walk<'w> {
    root: &'w Path,
    index_folder: Option<&'w Path>,
    own: Gitignore,
    began: SystemTime,
    watch: Option<&'w Watch>,
}

/// What a folder inherits from those above it.
#[derive(Clone, Copy, Default)]
struct Surroundings<'s> {
    repository: Option<&'s Repository>,
    rules: Option<&'s GitRules<'s>>,
    /// Inside a folder that is entered only because git tracks something in it.
    tracked_only: bool,
}

impl Surroundings<'_> {
    fn tracks(self, path: &str, is_folder: bool) -> bool {
        self.repository.is_some_and(|it| it.tracks(path, is_folder))
    }

    fn ignores(self, path: &str, is_folder: bool) -> bool {
        self.tracked_only || self.rules.is_some_and(|it| it.ignores(path, is_folder))
    }
}

struct Child {
    path: String,
    kind: FileType,
    entry: DirEntry,
}

impl<'w> Walk<'w> {
    pub fn new(
        root: &'w Path,
        index_folder: Option<&'w Path>,
        own: Gitignore,
        watch: Option<&'w Watch>,
    ) -> Self {
        Self {
            root,
            index_folder,
            own,
            began: SystemTime::now(),
            watch,
        }
    }

    pub fn run(&self) -> io::Result<Vec<SourceFile>> {
        let mut files = self.folder("", Surroundings::default())?;
        files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        // Names that are not UTF-8 can come out alike.
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }

    /// `prefix` is empty for the root, and otherwise ends in `/`.
    fn folder(&self, prefix: &str, outer: Surroundings<'_>) -> io::Result<Vec<SourceFile>> {
        let location = self.root.join(prefix);
        if !prefix.is_empty() && Some(location.as_path()) == self.index_folder {
            return Ok(Vec::new());
        }
        self.watch.inspect(|it| it.add(&location));
        let children = children(&location, prefix)?;
        let named = |name: &str| children.iter().find(|it| &it.path[prefix.len()..] == name);
        let is_tracked = || outer.tracks(prefix.trim_end_matches('/'), true);
        let mut here = outer;

        let repository = named(".git").and_then(|_| self.repository(&location, prefix.len()));
        if let Some(repository) = &repository {
            // A submodule is part of the project, and so is each clone in a plain folder of clones.
            let is_stranger = outer.repository.is_some() && !is_tracked();
            if !prefix.is_empty() && (repository.is_linked_worktree || is_stranger) {
                return Ok(vec![skipped(prefix, SkipReason::NestedRepository)]);
            }
            here = Surroundings {
                repository: Some(repository),
                ..Surroundings::default()
            };
        } else if !prefix.is_empty()
            && DEPENDENCY_MARKS.iter().any(|mark| named(mark).is_some())
            && !is_tracked()
        {
            return Ok(vec![skipped(prefix, SkipReason::Dependencies)]);
        }

        let mut pattern_files = repository
            .as_ref()
            .map_or(Vec::new(), |it| it.excludes.clone());
        let gitignore = named(".gitignore").filter(|it| it.kind.is_file());
        pattern_files.extend(gitignore.map(|it| it.entry.path()));
        let rules = (!pattern_files.is_empty())
            .then(|| GitRules::new(&pattern_files, prefix.len(), here.rules));
        here.rules = rules.as_ref().or(here.rules);

        let mut files = Vec::with_capacity(children.len());
        let mut folders = Vec::new();
        for child in children {
            let name = &child.path[prefix.len()..];
            let is_folder = child.kind.is_dir();
            if BOOKKEEPING.contains(&name) {
                continue;
            }
            let is_ignored = here.ignores(&child.path, is_folder);
            if is_ignored && !here.tracks(&child.path, is_folder) {
                files.extend(
                    prefix
                        .is_empty()
                        .then(|| self.build_record(&child))
                        .flatten(),
                );
                continue;
            }
            let is_installed = is_folder && DEPENDENCY_FOLDERS.contains(&name);
            let reason = if self.own.matched(&child.path, is_folder).is_ignore() {
                Some(SkipReason::Ignored)
            } else if is_installed && !here.tracks(&child.path, true) {
                Some(SkipReason::Dependencies)
            } else {
                None
            };
            match (reason, is_folder) {
                (Some(reason), true) => files.push(skipped(&(child.path + "/"), reason)),
                (Some(reason), false) => files.push(skipped(&child.path, reason)),
                (None, true) => folders.push((child.path + "/", is_ignored || is_installed)),
                (None, false) => files.extend(self.file(child)),
            }
        }
        files.par_extend(folders.par_iter().flat_map_iter(|(prefix, tracked_only)| {
            let inner = Surroundings {
                tracked_only: *tracked_only,
                ..here
            };
            self.folder(prefix, inner)
                .unwrap_or_else(|cause| Vec::from_iter(failed(prefix, &cause)))
        }));
        Ok(files)
    }

    /// The compilation database at the root, or in a build folder there. Git ignores it, and the resolver needs it.
    fn build_record(&self, ignored: &Child) -> Option<SourceFile> {
        let is_build_folder =
            ignored.kind.is_dir() && (ignored.path.contains("build") || ignored.path == "out");
        let path = match ignored.path.as_str() {
            COMPILATION_DATABASE => ignored.path.clone(),
            folder if is_build_folder => format!("{folder}/{COMPILATION_DATABASE}"),
            _ => return None,
        };
        let location = self.root.join(&path);
        self.watch.inspect(|it| it.depend_on(location.clone()));
        let metadata = fs::symlink_metadata(location)
            .ok()
            .filter(fs::Metadata::is_file)?;
        let is_wanted = !self
            .own
            .matched_path_or_any_parents(&path, false)
            .is_ignore();
        is_wanted.then(|| SourceFile {
            size: metadata.len(),
            stamp: stamp::of(&metadata, self.began),
            skipped: None,
            path,
        })
    }

    fn repository(&self, work_tree: &Path, base: usize) -> Option<Repository> {
        let repository = Repository::open(work_tree, base);
        match (self.watch, &repository) {
            (None, _) => {}
            (Some(watch), Some(opened)) => opened.inputs().for_each(|it| watch.depend_on(it)),
            // One that is half made or broken is mended with no event in the work tree.
            (Some(watch), None) => [".git", ".git/HEAD", ".git/config"]
                .into_iter()
                .for_each(|it| watch.depend_on(work_tree.join(it))),
        }
        repository
    }

    fn file(&self, child: Child) -> Option<SourceFile> {
        if !child.kind.is_file() {
            return Some(skipped(&child.path, SkipReason::NotRegular));
        }
        let metadata = match (child.entry.metadata(), self.watch) {
            (Ok(metadata), Some(watch)) if has_other_names(&metadata) => {
                watch.add(&child.entry.path());
                child.entry.metadata()
            }
            (metadata, _) => metadata,
        };
        match metadata {
            Ok(metadata) => Some(SourceFile {
                path: child.path,
                size: metadata.len(),
                stamp: stamp::of(&metadata, self.began),
                skipped: None,
            }),
            Err(cause) => failed(&child.path, &cause),
        }
    }
}

#[cfg(unix)]
fn has_other_names(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &fs::Metadata) -> bool {
    false
}

fn children(location: &Path, prefix: &str) -> io::Result<Vec<Child>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(location)? {
        let entry = entry?;
        if let Ok(kind) = entry.file_type() {
            let path = [prefix, &entry.file_name().to_string_lossy()].concat();
            children.push(Child { path, kind, entry });
        }
    }
    Ok(children)
}

fn skipped(path: &str, reason: SkipReason) -> SourceFile {
    SourceFile {
        path: path.to_owned(),
        size: 0,
        stamp: None,
        skipped: Some(reason),
    }
}

/// What vanished during the walk is simply not there. A name that is not UTF-8 only seems to vanish.
fn failed(path: &str, cause: &io::Error) -> Option<SourceFile> {
    (cause.kind() != io::ErrorKind::NotFound || path.contains(char::REPLACEMENT_CHARACTER))
        .then(|| skipped(path, SkipReason::Unreadable))
}
