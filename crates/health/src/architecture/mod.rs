//! Which files depend on which, and what follows from that: cycles, coupling and broken boundaries.

pub mod boundaries;
pub mod changes;
pub mod coupling;
mod cuts;
pub mod cycles;
pub(crate) mod dependencies;
mod imports;
pub mod parts;

pub use dependencies::{Dependency, Nature};
pub(crate) use imports::module_in;
