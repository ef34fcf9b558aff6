//! The packages that a project's lockfiles pin: who uses them, their advisories and their licences.
//!
//! Internal to Callweave, with no stable interface. Nothing is stored, and no host is reached unless a client is made.

mod inventory;
pub mod licenses;
mod lockfiles;
pub mod sbom;
pub mod usage;

pub use callweave_http as http;
pub use inventory::{
    Autoload, Declaration, Ecosystem, Inventory, Lockfile, Origin, Package, Unread,
};
