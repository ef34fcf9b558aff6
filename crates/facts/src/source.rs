//! Where files come from, and how their paths and bytes are read.

use std::borrow::Cow;
use std::io;

use serde::{Deserialize, Serialize};

/// A tree of files: the working tree, a git tree, or one of those with changes laid over it.
///
/// Paths are relative to the root and use `/`.
pub trait Source: Send + Sync {
    /// Every file that belongs to the tree, ordered by path.
    fn list(&self) -> io::Result<Vec<SourceFile>>;

    /// A file's bytes. A path that leaves the root is not found.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: String,
    pub size: u64,
    /// Equal stamps promise equal bytes. `None` when the source cannot promise that.
    pub stamp: Option<u64>,
    /// Why the source leaves it out. The path of a whole folder that is left out ends in `/`.
    pub skipped: Option<SkipReason>,
}

/// Why a file or a folder is not indexed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Unreadable,
    /// An extractor failed on it, which is a bug.
    Crashed,
    TooLarge,
    TooDeep,
    /// A worktree or a clone inside the root.
    NestedRepository,
    /// An untracked folder of installed packages or of a tool's cache.
    Dependencies,
    /// Named by `.callweaveignore`.
    Ignored,
    Secret,
    Minified,
    /// A symbolic link, a pipe or a device.
    NotRegular,
    Binary,
}

/// A file's text: UTF-8, or what its byte order mark names. Bytes that do not decode become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The folder that holds `path`; the root is the empty string.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `relative` seen from `folder`, with `.` and `..` folded. `None` if it leaves the root.
pub fn join_path(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// `folder`, then each folder that holds it, ending with the root.
pub fn folders_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |&it| (!it.is_empty()).then(|| folder_of(it)))
}
