//! Prose and configuration as named items, what those refer to, and environment variables.
//!
//! Internal to Callweave, with no stable interface. Nothing here is stored: the index's word postings say which
//! files may matter, and those are read when a question is asked. This crate knows no text layout.

pub mod decisions;
mod document;
mod environment;
mod library;
mod prose;
mod readers;
mod targets;
mod unread;
mod users;
mod uses;

pub use document::{Absence, Document, Item, Kind, Relation};
pub use environment::{Access, Occurrence};
pub use library::{Library, Located};
pub use readers::settings;
pub use targets::line_in;
pub use unread::Unread;
pub use users::User;
pub use uses::{DeadEnd, Thing, Use};
