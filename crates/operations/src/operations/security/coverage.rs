//! What an audit did and did not look at.

use std::collections::BTreeMap;

use callweave_facts::FileId;
use callweave_index::{Graph, is_source_path};
use callweave_security::Scan;
use serde::Serialize;

use crate::answer::Page;

/// A text that was searched for secrets alone, or only seen to be a manifest, has been judged on too little for a grade.
const SLIGHT: [&str; 2] = ["secrets", "manifest"];

/// Each is a count of files.
#[derive(Serialize)]
pub(super) struct Coverage {
    /// By language or format.
    checked: BTreeMap<&'static str, usize>,
    /// By why, or by a language that has no rules.
    pub not_checked: BTreeMap<&'static str, usize>,
}

impl Coverage {
    pub fn of(graph: &Graph, scan: &Scan, files: &[FileId]) -> Self {
        let skipped = files.iter().filter(|&&it| {
            !graph.files()[it].is_indexed() && is_source_path(&graph.files()[it].path)
        });
        let tally = |kinds: &mut dyn Iterator<Item = &'static str>| {
            let mut counts = BTreeMap::new();
            kinds.for_each(|it| *counts.entry(it).or_default() += 1);
            counts
        };
        Self {
            checked: tally(&mut scan.checked.iter().map(|it| it.1)),
            not_checked: tally(
                &mut scan
                    .unchecked
                    .iter()
                    .map(|it| it.1)
                    .chain(skipped.map(|_| "source that is not indexed")),
            ),
        }
    }

    pub fn is_gradable(&self) -> bool {
        self.checked.keys().any(|&it| !SLIGHT.contains(&it))
    }

    pub fn write(&self, page: &mut Page) {
        let listed = |counts: &BTreeMap<&str, usize>| {
            Vec::from_iter(counts.iter().map(|(kind, files)| format!("{kind} {files}"))).join(", ")
        };
        page.line(format_args!(
            "files checked: {}",
            Some(listed(&self.checked))
                .filter(|it| !it.is_empty())
                .unwrap_or("none".to_owned())
        ));
        let files = Some(listed(&self.not_checked))
            .filter(|it| !it.is_empty())
            .map_or(String::new(), |it| it + "; ");
        page.line(format_args!(
            "not checked: {files}who may do what, and dependencies (see `deps`)"
        ));
    }
}
