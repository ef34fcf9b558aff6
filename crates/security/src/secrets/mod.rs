//! The rules on secrets.

use callweave_facts::FileId;
use callweave_index::Graph;
use serde::Deserialize;

use crate::{Rule, Scan};

pub(crate) fn scan(_: &Graph, _: &[Rule], _: &[FileId]) -> Scan {
    Scan::default()
}

#[derive(Deserialize)]
pub struct Check {}

/// An example's text, with made-up values where it has holes for them.
pub(crate) fn filled_in(text: &str) -> String {
    text.to_owned()
}
