//! The catalogue over MCP.
//!
//! Internal to Callweave, with no stable interface. This crate holds no analysis, and is the only one
//! that is asynchronous.

mod embedding;
mod mcp;
mod prompts;
mod tools;
mod tracker;
mod turns;

pub use mcp::{Options, serve_stdio};
