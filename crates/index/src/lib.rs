//! Reads a [`Source`](callweave_facts::Source), notices what changed, and hands out a [`Graph`].
//!
//! Internal to Callweave, with no stable interface. This crate does not know what the questions are.
//!
//! An index is a set of numbered rows of bytes. The pipeline lays the rows that a change makes over
//! those of an older graph. [`Index`] then saves them; [`Graph::overlay`] keeps them in memory.

mod admission;
mod copies;
mod error;
mod files;
mod graph;
mod index;
mod link;
mod pipeline;
mod postings;
mod root;
mod rows;
mod sealed;
mod settled;
mod source;
mod store;
mod symbol;
mod warm;
pub mod words;
mod workers;

pub use admission::Limits;
pub use copies::{Manifest, Snapshot};
pub use error::Error;
pub use files::{File, Files};
pub use graph::{Graph, Text};
pub use index::Index;
pub use link::Link;
pub use pipeline::{Changes, Progress, Silent, Stage};
pub use root::{Root, open_git, remotes_of};
pub use sealed::{Enclosure, Sealed};
pub use settled::{Aim, Settled, Verdict, Verdicts, doubted_call};
pub use source::{
    GitTree, IGNORE_FILE, IgnoreRule, IgnoreRules, Memory, Patch, Patched, WorkTree,
    check_ignore_rules,
};
pub use symbol::Symbol;
pub use warm::{Lease, Warm};
pub use workers::on_workers;

/// Whether a file at this path would have facts.
pub fn is_source_path(path: &str) -> bool {
    callweave_languages::language_of(path).is_some()
}

/// Whether a file is one that a build writes, and that is indexed even if git ignores it.
pub fn is_build_record(path: &str) -> bool {
    callweave_facts::file_name(path) == callweave_languages::COMPILATION_DATABASE
}

/// A source file's role, as far as its path tells. `None` for any other file.
pub fn source_role(path: &str) -> Option<callweave_facts::FileRole> {
    is_source_path(path).then(|| callweave_languages::role_of(path, ""))
}
