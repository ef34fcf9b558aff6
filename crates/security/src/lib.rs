//! Security rules, and what they find in code, in configuration and among secrets.
//!
//! Internal to Callweave, with no stable interface. Each scan is a function from a
//! [`Graph`](callweave_index::Graph) and some rules to hits; this crate knows no git and no text layout.

pub mod code;
pub mod configuration;
mod examples;
mod findings;
mod grade;
mod rule;
mod scan;
pub mod secrets;

pub use findings::{Finding, findings};
pub use grade::Grade;
pub use rule::{BUILT_IN, Example, Rule, Severity};
pub use scan::{Hit, Scan, Step, scan};
