//! What users store or import, which cannot be made again from source.
//!
//! Internal to Callweave, with no stable interface; the stored format is kept for good. This crate knows
//! nothing of the index: facts are tied to paths, names and hashes of text.

pub mod book;
mod coverage;
mod figures;
mod outcomes;
pub mod reports;
mod settled;
mod store;
mod triage;

pub use coverage::FileCoverage;
pub use figures::Measurement;
pub use outcomes::{Flakiness, TestOutcome};
pub use settled::{Callee, Callers, FileText, SettledCall, SettledFile};
pub use store::{Error, Notes, State};
pub use triage::Triage;
