//! The catalogue over MCP and HTTP, and the dashboard's transport.
//!
//! Internal to Callweave, with no stable interface. This crate holds no analysis, and is the only one
//! that is asynchronous.

mod calls;
mod embedding;
mod http;
mod mcp;
mod projects;
mod prompts;
mod tools;
mod turns;

pub use http::Serve;
pub use mcp::{Options, serve_stdio};

/// What a command's main thread has, so that a server can answer whatever the command can.
const STACK_BYTES: usize = 8 << 20;
