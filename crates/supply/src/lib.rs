//! The packages that a project's lockfiles pin: who uses them, their advisories and their licences.
//!
//! Internal to Callweave, with no stable interface. Nothing is stored, and no host is reached unless a client is made.

pub mod advisories;
mod inventory;
pub mod licenses;
mod lockfiles;
pub mod sbom;
pub mod usage;
mod versions;

pub use callweave_http as http;
pub use inventory::{
    Autoload, Declaration, Ecosystem, Inventory, Lockfile, Origin, Package, Unread,
};
pub use versions::Version;
