//! Finding code by what people type: targets, names, words, regular expressions and patterns; and the
//! shape of a project.
//!
//! Internal to Callweave, with no stable interface. Each search is a function from a
//! [`Graph`](callweave_index::Graph) to typed results; this crate knows no text layout.

mod bm25;
mod choice;
mod entries;
mod filter;
mod frames;
mod mentions;
mod names;

mod passages;
mod pattern;
mod query;
mod ranking;
mod regex;
mod signals;
mod signature;
mod structure;
mod target;
mod wanted;

pub use self::regex::{Line, by_regex};
pub use entries::{EntryPoint, entry_points};
pub use filter::Filter;
pub use names::{NameMatch, by_filter, by_name, nearest_names};
pub use passages::Passage;
pub use pattern::{by_pattern, by_pattern_in, is_pattern};
pub use ranking::{Hint, RankedFile, Ranking, rank};
pub use structure::Structure;
pub use target::{Target, find_targets};

/// A query that cannot be run as written.
#[derive(Debug, thiserror::Error)]
pub enum BadQuery {
    #[error("the path filter is not a valid glob: {0}")]
    Glob(#[from] globset::Error),
    #[error("the regular expression is not valid: {0}")]
    Regex(#[from] grep_regex::Error),
    #[error("the pattern is not valid: {0}")]
    Pattern(String),
}
