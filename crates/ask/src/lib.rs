//! The user's language model: how it is reached, and how it is led from a question to an answer.
//!
//! Internal to Callweave, with no stable interface. This crate knows no graph: its caller runs the tools and
//! judges the answers. Every function blocks. Whatever a model says is untrusted.

mod allowance;
mod citations;
mod client;
mod inquiry;
mod model;
mod strategies;

pub use allowance::Allowance;
pub use citations::{Cited, citations};
pub use client::Client;
pub use inquiry::{Ending, Evidence, Findings, Inquiry, Judgement, Tool, Workbench};
pub use model::{Api, Model};
pub use strategies::Strategy;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the model did not answer within {0} s; raise `ask_seconds`")]
    OutOfTime(u64),
    #[error("the model at {host} failed: {cause}")]
    Failed { host: String, cause: String },
    #[error("the model's reply cannot be used: {0}")]
    Malformed(String),
}
