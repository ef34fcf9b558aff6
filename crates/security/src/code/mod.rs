//! The rules on code.

use callweave_facts::FileId;
use callweave_index::Graph;
use serde::Deserialize;

use crate::{Rule, Scan};

pub(crate) fn scan(_: &Graph, _: &[Rule], _: &[FileId]) -> Scan {
    Scan::default()
}

#[derive(Default, Deserialize)]
pub struct Checks(std::collections::BTreeMap<String, Vec<String>>);

impl Checks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|it| &**it)
    }
}

pub(crate) fn example_path(_: &str) -> Option<&'static str> {
    None
}
