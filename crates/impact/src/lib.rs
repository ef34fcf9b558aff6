//! What depends on a piece of code, and what a change to it broke.
//!
//! Internal to Callweave, with no stable interface. Each analysis is a function from one or two
//! [`Graph`](callweave_index::Graph)s to typed results; this crate knows no git and no text layout.

pub mod calls;
mod commands;
mod conventions;
mod database;
mod exposure;
mod fixtures;
mod hazards;
mod likeness;
mod lines;
mod mentions;
mod reach;
pub mod review;
mod risk;
mod suite;
mod wired;

pub use commands::{checks_for, commands_for, suites_for};
pub use conventions::{Conventions, Tally};
pub use database::reaches_database;
pub use exposure::{files_among, is_exported, package_around};
pub use lines::LineMap;
pub use mentions::{MentionKind, TextMention, mentions_in, mentions_of, whole_words};
pub use reach::{Dependent, Node, Walker};
pub use risk::{Level, Reason, Risk};
pub use suite::{Basis, Selection, Test, is_test_file};
pub use wired::Reached;
