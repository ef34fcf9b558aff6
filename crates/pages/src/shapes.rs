//! The parts that many answers share, as pages read them.

pub(crate) use callweave_operations::views::Level;
use callweave_operations::views::{Evidence, Handle};
use serde::Deserialize;

/// The name is empty at the top of a file.
#[derive(Deserialize)]
pub(crate) struct Mention {
    pub file: String,
    pub line: u32,
    pub name: String,
}

impl Mention {
    pub fn handle(&self) -> Handle {
        Handle {
            file: self.file.clone(),
            name: self.name.clone(),
            line: self.line,
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct Card {
    #[serde(flatten)]
    pub place: Mention,
    pub kind: String,
    pub first_line: u32,
    pub last_line: u32,
    pub signature: String,
    pub summary: String,
    pub visibility: String,
    pub complexity: u32,
    pub role: String,
}

/// A place that uses something.
#[derive(Deserialize)]
pub(crate) struct Use {
    pub file: String,
    pub line: u32,
    pub evidence: Evidence,
    pub kind: String,
    pub within: Option<String>,
    pub text: String,
    pub role: String,
    pub via: Option<Mention>,
}

impl Use {
    /// Elsewhere, what it is within is an item of a document.
    pub fn is_in_code(&self) -> bool {
        callweave_index::is_source_path(&self.file)
    }
}

/// One file's dependency on another, or on a package.
#[derive(Deserialize)]
pub(crate) struct Reliance {
    pub file: String,
    pub line: u32,
    pub target: String,
    pub names: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Breach {
    #[serde(flatten)]
    pub site: Reliance,
    pub level: Level,
    pub rule: String,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Route {
    pub method: String,
    pub path: String,
    pub handler: Mention,
    pub checks: Vec<String>,
    pub guarded: bool,
    pub mounted: bool,
    pub framework: String,
}

#[derive(Deserialize)]
pub(crate) struct Risk {
    pub score: u32,
    pub level: Level,
    pub reasons: Vec<Reason>,
}

#[derive(Deserialize)]
pub(crate) struct Reason {
    pub points: u32,
    pub reason: String,
}

#[derive(Deserialize)]
pub(crate) struct BlindSpots {
    pub unresolved: Option<usize>,
    pub skipped_source_files: usize,
    pub partly_indexed_files: usize,
}

#[derive(Deserialize)]
pub(crate) struct Note {
    pub id: String,
    pub kind: String,
    pub subject: Option<String>,
    pub predicate: Option<String>,
    pub text: String,
    pub source: Option<String>,
    pub author: String,
    pub generated_by: Option<String>,
    pub created: String,
    pub confirmations: Vec<serde::de::IgnoredAny>,
    pub on: Option<Attachment>,
}

#[derive(Deserialize)]
pub(crate) struct Attachment {
    pub state: String,
    #[serde(flatten)]
    pub place: Option<Mention>,
    pub was: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Finding {
    pub file: String,
    pub line: u32,
    pub rule: String,
    pub severity: Level,
    pub cwe: u32,
    pub message: String,
    pub text: String,
    pub fingerprint: String,
    pub flow: Vec<Step>,
    pub routes: Vec<Entrance>,
    pub suppression: Option<Suppression>,
}

#[derive(Deserialize)]
pub(crate) struct Step {
    pub file: String,
    pub line: u32,
    pub text: String,
}

#[derive(Deserialize)]
pub(crate) struct Entrance {
    pub method: String,
    pub path: String,
    pub guarded: bool,
}

#[derive(Deserialize)]
pub(crate) struct Suppression {
    pub kind: String,
    pub reason: String,
    pub author: Option<String>,
    pub date: Option<String>,
}
