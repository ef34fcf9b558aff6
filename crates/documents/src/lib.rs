//! Prose and configuration as named items, what those refer to, and environment variables.
//!
//! Internal to Callweave, with no stable interface. Nothing here is stored: the index's word postings say which
//! files may matter, and those are read when a question is asked. This crate knows no text layout.

mod document;
mod environment;
mod library;
mod prose;
mod readers;
mod targets;
mod users;
mod uses;

pub use document::{Absence, Document, Item, Kind, Relation};
pub use environment::{Access, Occurrence};
pub use library::{Library, Located};
pub use targets::line_in;
pub use users::User;
pub use uses::{DeadEnd, Thing, Use};
