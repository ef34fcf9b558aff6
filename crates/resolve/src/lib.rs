//! Facts to edges with evidence.
//!
//! Internal to Callweave, with no stable interface. This crate knows no syntax tree, no store and no
//! language: what differs between languages comes through [`Rules`].

mod edge;
mod flaw;
mod project;
mod resolver;
mod rules;
mod sites;
mod solver;

pub use edge::{Edge, EdgeKind, Evidence, Outside, Resolution, Site, SymbolId, Target};
pub use flaw::Flaw;
pub use project::{Project, Remembered, Tree};
pub use resolver::{Resolver, STACK_BYTES};
pub use rules::{Dialect, Linearisation, Module, Narrowing, Overloading, Rulebook, Rules};
