//! The dashboard's pages, and the same as one file.
//!
//! Internal to Callweave, with no stable interface. This crate is synchronous and knows no HTTP library. It reads the
//! catalogue's answers as the JSON that any program gets. Every text reaches a page through maud, which escapes it.
//!
//! A page is a file in `views/` and one line of `VIEWS`.

mod drawing;
mod forms;
mod frame;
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

pub use frame::{ASSETS, Asset, refusal, sign_in};
pub use query::Query;
pub use report::Report;
pub use repository::Repository;
pub use site::{Outcome, Site};
