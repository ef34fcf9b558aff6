//! Finding a symbol, a file or some lines again, after the code has changed.
//!
//! Internal to Callweave, with no stable interface; but an [`Identity`] and a [`Trace`] are stored, so their fields
//! and hashes are kept for good. They hold names and hashes, and no source. This crate knows no store and no git.

mod identity;
mod imprint;
mod locator;
mod print;
mod trace;

pub use identity::{Identity, Standing};
pub use locator::Locator;
pub use trace::Trace;
