//! Drives the real binary in scratch folders, a module to a topic.

mod budgets;
mod discovery;
mod eval;
mod failures;
mod finding;
mod freshness;
mod map;
mod mcp;
mod meaning;
mod patterns;
mod relations;
mod scratch;
mod settings;
mod shop;
mod targets;
mod web;
