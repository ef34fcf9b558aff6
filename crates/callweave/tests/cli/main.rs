//! Drives the real binary in scratch folders, a module to a topic.

mod budgets;
mod discovery;
mod failures;
mod finding;
mod freshness;
mod mcp;
mod relations;
mod scratch;
mod settings;
mod shop;
mod targets;
