//! The catalogue: every question that Callweave answers, and the text of each answer.
//!
//! Internal to Callweave, with no stable interface. This crate knows no transport, and is synchronous.
//! An operation is one file in `operations/` and one line of [`CATALOGUE`].

mod advice;
mod answer;
mod assisted;
mod audited;
mod bulk;
mod catalogue;
mod checkup;
mod description;
mod documents;
mod failure;
mod finding;
pub mod hosted;
mod input;
mod language_servers;
mod measured;
mod models;
mod noted;
mod operations;
mod past;
mod replace;
mod session;
mod settings;
mod settled;
mod sides;
mod state;
mod targets;
mod tracker;
mod usage;
pub mod views;

pub use advice::{Edit, Memory, Moment};
pub use answer::{Audience, Format};
pub use catalogue::{Access, Entry, Reply, Request, Role, Toolset};
pub use checkup::{Check, Health, check_project};
pub use description::Description;
pub use failure::{Blame, Failure};
pub use input::read_input;
pub use operations::{CATALOGUE, GROUPS};
pub use replace::{link_target, replace_file};
pub use session::Project;
pub use settings::Setting;
pub use state::State;
pub use tracker::Tracker;
