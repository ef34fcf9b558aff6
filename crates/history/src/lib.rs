//! A repository's commits and owners, and other versions of its files, read without running git.
//!
//! Internal to Callweave, with no stable interface.

mod addresses;
mod code_owners;
mod commits;
mod diff;
mod log;
mod people;
mod repository;

pub use code_owners::CodeOwners;
pub use commits::{Commit, Milestone, commits, mainline};
pub use diff::{Applied, apply_diff};
pub use log::{
    Author, BlobExtent, BlobLimits, Cache, Churn, Companion, Extent, FileHistory, History,
    LineHistory, MOST_COMMITS, PastFile, RECENT_DAYS, Summary, past_files,
};
pub use repository::{Repository, Version, common_folder, file_of_stage, files_of_commits};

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
