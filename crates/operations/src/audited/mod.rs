//! Security findings, as answers give them.

mod delta;
mod exposure;
mod finding;
mod past;
mod rules;
mod surface;

pub(crate) use delta::Delta;
pub(crate) use exposure::Exposure;
pub(crate) use finding::{Auditor, OPEN, Reported};
pub(crate) use past::write_extent;
pub(crate) use rules::{Scope, rules_of};
pub(crate) use surface::{Danger, attack_surface};
