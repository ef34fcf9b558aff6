//! What is wrong with a project as a whole: dead code, copies, cycles, coupling, boundaries and hotspots.
//!
//! Internal to Callweave, with no stable interface. Each analysis is a function from a
//! [`Graph`](callweave_index::Graph) to typed results; this crate knows no git and no text layout.

pub mod architecture;
pub mod dead;
pub mod duplicates;
pub mod hotspots;
mod level;
mod paths;

pub use level::Level;
pub use paths::Paths;
