//! A repository's commits, and other versions of its files, read without running git.
//!
//! Internal to Callweave, with no stable interface.

mod commits;
mod diff;
mod repository;

pub use commits::{Commit, commits};
pub use diff::{Applied, apply_diff};
pub use repository::{Repository, Version, common_folder};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the git history: {0}")]
    Unreadable(String),
    #[error("git knows no commit `{}`; give one branch or commit, which a shallow clone may have to fetch", .0.escape_debug())]
    NoCommit(String),
    #[error("`{}` and HEAD have no commit in common; a shallow clone may have to fetch more history", .0.escape_debug())]
    NoMergeBase(String),
    #[error("cannot use the diff: {0}")]
    Diff(String),
}

impl Error {
    fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}
