//! The security audit, its rules and its triage.

pub(super) mod audit;
mod coverage;
pub(super) mod rule;
mod sarif;
pub(super) mod triage;
