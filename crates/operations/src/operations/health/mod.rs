//! The reports on a project's health.

pub(super) mod boundaries;
pub(super) mod cleanup;
pub(super) mod coupling;
pub(super) mod cycles;
pub(super) mod dead_code;
pub(super) mod decisions;
pub(super) mod duplicates;
mod figures;
pub(super) mod hotspots;
mod merge_plan;
pub(super) mod trends;
