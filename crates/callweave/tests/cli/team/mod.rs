//! The team server, on real PostgreSQL and real git over HTTP.
#![cfg(unix)]

mod across;
mod faults;
mod firm;
mod forges;
mod git_host;
mod mishaps;
mod notes;
mod promises;
mod rights;
mod services;
mod sign_in;
mod syncs;
