//! The definition of the command line, for the program and for the tests that pin it.
//!
//! Internal to Callweave, with no stable interface.

pub mod arguments;
pub mod completions;
pub mod help;
