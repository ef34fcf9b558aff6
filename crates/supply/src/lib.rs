//! The packages that a project's lockfiles pin: who uses them, their advisories and their licences.
//!
//! Internal to Callweave, with no stable interface. Nothing is stored, and no host is reached unless a client is made.

pub mod http;
mod inventory;

pub use inventory::{Ecosystem, Inventory, Lockfile, Origin, Package, Unread};
