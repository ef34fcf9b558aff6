//! Finding code by what people type: targets, names, words and regular expressions.
//!
//! Internal to Callweave, with no stable interface. Each search is a function from a
//! [`Graph`](callweave_index::Graph) to typed results; this crate knows no text layout.

mod bm25;
mod filter;
mod mentions;
mod names;
mod passages;
mod query;
mod ranking;
mod regex;
mod target;

pub use self::regex::{Line, by_regex};
pub use filter::Filter;
pub use names::{NameMatch, by_name, nearest_names};
pub use passages::Passage;
pub use ranking::{RankedFile, Ranking, rank};
pub use target::{Target, find_targets};

/// A query that cannot be run as written.
#[derive(Debug, thiserror::Error)]
pub enum BadQuery {
    #[error("the path filter is not a valid glob: {0}")]
    Glob(#[from] globset::Error),
    #[error("the regular expression is not valid: {0}")]
    Regex(#[from] grep_regex::Error),
}
