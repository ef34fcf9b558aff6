//! The dashboard's pages, and the same as one file.
//!
//! Internal to Callweave, with no stable interface. This crate is synchronous and knows no HTTP library. It reads the
//! catalogue's answers as the JSON that any program gets. Every text reaches a page through maud, which escapes it.
//!
//! A page is a file in `views/` and one line of `VIEWS`.

pub mod console;
mod drawing;
mod forms;
mod frame;
mod host;
mod kept;
mod query;
mod report;
mod repository;
mod shapes;
mod site;
mod verdicts;
mod views;
mod visit;
mod widgets;

pub use frame::{ASSETS, Asset, onwards, refusal, sign_in, sign_in_to_team};
pub use host::{Call, Folders, Host, Listed, Viewer};
pub use query::Query;
pub use report::Report;
pub use repository::{Memory, Repository};
pub use site::{Outcome, Site};
