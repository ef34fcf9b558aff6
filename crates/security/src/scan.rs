//! What running rules over some files gives.

use callweave_facts::FileId;
use callweave_index::Graph;

use crate::{Rule, Severity, code, configuration, secrets};

pub struct Hit {
    /// A place in the rules that were run.
    pub rule: usize,
    pub file: FileId,
    pub line: u32,
    /// The rule's, or lower where this place is less sure or matters less.
    pub severity: Severity,
    /// What is wrong here, in a few words. It never holds a secret.
    pub detail: String,
    /// Tells it from the rule's other hits in the file, and stays the same when lines move: a resource's name and a
    /// key, say. It is only ever hashed, and must not hold a secret's value.
    pub identity: String,
    /// From request input to the hit, if that was followed.
    pub flow: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub file: FileId,
    pub line: u32,
}

#[derive(Default)]
pub struct Scan {
    pub hits: Vec<Hit>,
    /// The files that some rule looked at, each with its kind: `python`, `kubernetes`, `secrets`.
    pub checked: Vec<(FileId, &'static str)>,
    /// The files that should have been looked at and could not be, or not wholly, each with why.
    pub unchecked: Vec<(FileId, &'static str)>,
}

/// Hits are reported only in `files`, but may rest on any file.
pub fn scan(graph: &Graph, rules: &[Rule], files: &[FileId]) -> Scan {
    let mut all = Scan::default();
    for scan in [code::scan, configuration::scan, secrets::scan] {
        let found = scan(graph, rules, files);
        all.hits.extend(found.hits);
        all.checked.extend(found.checked);
        all.unchecked.extend(found.unchecked);
    }
    all
}
