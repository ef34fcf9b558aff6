//! What is wrong with a project as a whole: dead code, copies, cycles, coupling and hotspots.
//!
//! Internal to Callweave, with no stable interface. Each analysis is a function from a
//! [`Graph`](callweave_index::Graph) to typed results; this crate knows no git and no text layout.

mod level;

pub use level::Level;
