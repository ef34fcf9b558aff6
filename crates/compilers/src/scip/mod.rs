//! The SCIP index format, in both directions.

mod documents;
mod read;
mod write;

pub use self::read::{ScipImport, ScipIndex};
pub use self::write::write_scip;
