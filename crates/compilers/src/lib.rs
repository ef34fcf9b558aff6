//! What those who can build a project know of its calls: language servers and SCIP indexes.
//!
//! Internal to Callweave, with no stable interface. This crate knows neither where the notes are nor how an
//! answer reads.
//!
//! Both kinds of tool say what the name at a position means. `doubts` finds the positions worth asking about,
//! `findings` judges the replies, and [`Stored`] gives them back to a graph for as long as they hold.

mod doubts;
mod findings;
mod lsp;
mod positions;
mod scip;
mod stored;
mod uri;

pub use self::findings::Findings;
pub use self::lsp::{Fault, Program, SERVERS, Server};
pub use self::scip::{ScipImport, ScipIndex, write_scip};
pub use self::stored::{Stored, text_of};
