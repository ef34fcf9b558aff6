//! The rules on configuration.

use callweave_facts::FileId;
use callweave_index::Graph;
use serde::Deserialize;

use crate::{Rule, Scan};

pub(crate) fn scan(_: &Graph, _: &[Rule], _: &[FileId]) -> Scan {
    Scan::default()
}

#[derive(Deserialize)]
pub struct Check {}
