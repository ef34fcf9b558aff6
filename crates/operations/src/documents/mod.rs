//! Prose, configuration and environment variables, as targets and within other answers.

mod choice;
mod outline;
mod reach;
mod relations;
mod view;

pub(crate) use choice::Documented;
pub(crate) use outline::FileRelations;
pub(crate) use relations::{Naming, USE_HEADINGS, UseKind, write_uses};
pub(crate) use view::{Label, View};
