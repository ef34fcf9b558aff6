//! What git ignores, what it tracks regardless, and what the user keeps from Callweave.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use callweave_facts::decode;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::open_git;

pub const IGNORE_FILE: &str = ".callweaveignore";

/// The rules of an [`IGNORE_FILE`]. A bad line is an error, as it may be there to keep something private.
pub(super) fn own_rules(bytes: &[u8]) -> io::Result<Gitignore> {
    let bad = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    let text = decode(bytes);
    let mut builder = GitignoreBuilder::new("");
    for (number, line) in (1..).zip(text.lines()) {
        let is_garbled = line.contains(['\0', '\r', char::REPLACEMENT_CHARACTER]);
        if line.contains(['\0', '\r']) || (is_garbled && !line.starts_with('#')) {
            return Err(bad(format!(
                "{IGNORE_FILE}, line {number}: save the file as UTF-8, with LF or CRLF line endings"
            )));
        }
        builder
            .add_line(None, line)
            .map_err(|cause| bad(format!("{IGNORE_FILE}, line {number}: {cause}")))?;
    }
    let rules = builder.build();
    rules.map_err(|cause| bad(format!("{IGNORE_FILE}: {cause}")))
}

pub fn check_ignore_rules(bytes: &[u8]) -> io::Result<()> {
    own_rules(bytes).map(drop)
}

/// The ignore files that apply in a folder, innermost first.
pub(super) struct GitRules<'outer> {
    /// The length of the path, with its `/`, of the folder from which the patterns are read.
    base: usize,
    patterns: Gitignore,
    outer: Option<&'outer GitRules<'outer>>,
}

impl<'outer> GitRules<'outer> {
    /// Later files override earlier ones. As in git, what cannot be read or parsed is passed over.
    pub fn new(files: &[PathBuf], base: usize, outer: Option<&'outer Self>) -> Self {
        let mut builder = GitignoreBuilder::new("");
        for file in files.iter().filter(|file| file.is_file()) {
            for line in decode(&fs::read(file).unwrap_or_default()).lines() {
                builder.add_line(None, line).ok();
            }
        }
        Self {
            base,
            patterns: builder.build().unwrap_or_else(|_| Gitignore::empty()),
            outer,
        }
    }

    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        std::iter::successors(Some(self), |rules| rules.outer)
            .map(|rules| rules.patterns.matched(&path[rules.base..], is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}

/// A git repository whose work tree is the root or lies within it.
pub(super) struct Repository {
    /// The length of its work tree's path, with the `/`.
    base: usize,
    index_file: PathBuf,
    config_file: PathBuf,
    hash: gix::hash::Kind,
    /// Read only when a path would be left out unless it is tracked.
    index: OnceLock<Option<gix::index::File>>,
    /// The user's and the repository's files of patterns, weakest first.
    pub excludes: Vec<PathBuf>,
    pub is_linked_worktree: bool,
}

impl Repository {
    pub fn open(work_tree: &Path, base: usize) -> Option<Self> {
        let repository = open_git(work_tree).ok()?;
        let configured = repository.config_snapshot().string("core.excludesFile");
        let user = match configured.map(|it| it.to_string()) {
            Some(path) => match path.strip_prefix("~/") {
                Some(path) => std::env::home_dir().map(|home| home.join(path)),
                None => Some(work_tree.join(path)),
            },
            None => gitconfig_excludes_path(),
        };
        let own = repository.common_dir().join("info/exclude");
        Some(Self {
            base,
            index_file: repository.index_path(),
            config_file: repository.common_dir().join("config"),
            hash: repository.object_hash(),
            index: OnceLock::new(),
            excludes: user.into_iter().chain([own]).collect(),
            is_linked_worktree: repository.git_dir() != repository.common_dir(),
        })
    }

    /// The files outside its work tree on which a listing depends.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        [&self.index_file, &self.config_file]
            .into_iter()
            .chain(&self.excludes)
            .cloned()
            .chain(outer_configs())
    }

    /// Whether git tracks this file or submodule, or anything below this folder.
    pub fn tracks(&self, path: &str, is_folder: bool) -> bool {
        let read = || gix::index::File::at(&self.index_file, self.hash, true, Default::default());
        let Some(index) = self.index.get_or_init(|| read().ok()) else {
            return false;
        };
        let path = &path[self.base..];
        index.entry_index_by_path(path.into()).is_ok()
            || is_folder
                && index
                    .prefixed_entries(format!("{path}/").as_str().into())
                    .is_some_and(|entries| !entries.is_empty())
    }
}

/// The files in which [`gitconfig_excludes_path`] looks.
fn outer_configs() -> impl Iterator<Item = PathBuf> {
    let named = |name| {
        let value = std::env::var_os(name).filter(|it| !it.is_empty());
        value.map(PathBuf::from)
    };
    let in_home = |path| std::env::home_dir().map(|it| it.join(path));
    let folder = named("XDG_CONFIG_HOME").or_else(|| in_home(".config"));
    [
        named("GIT_CONFIG_GLOBAL"),
        in_home(".gitconfig"),
        folder.map(|it| it.join("git/config")),
        named("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
    ]
    .into_iter()
    .flatten()
}
