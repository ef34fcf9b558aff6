//! The reports on a project's health.

mod flags;
