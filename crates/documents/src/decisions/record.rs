//! What one record says.

use callweave_facts::FileId;
use serde::Serialize;

use super::numbers::Number;

/// A place in a [`Register`](super::Register), whose records are ordered by path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RecordKind {
    Adr,
    Rfc,
    Standard,
    Runbook,
}

impl RecordKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Adr => "ADR",
            Self::Rfc => "RFC",
            Self::Standard => "standard",
            Self::Runbook => "runbook",
        }
    }
}

/// In the order of a record's life, so that the greatest of several is the latest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Unstated,
    /// Stated in words that are not known.
    Unknown,
    Proposed,
    Accepted,
    Rejected,
    Deprecated,
    Superseded,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unstated => "unstated",
            Self::Unknown => "unknown",
            Self::Proposed => "proposed",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Deprecated => "deprecated",
            Self::Superseded => "superseded",
        }
    }
}

pub struct Record {
    pub file: FileId,
    pub path: String,
    pub kind: RecordKind,
    /// `ADR-0012`, or else the file's name.
    pub id: String,
    pub title: String,
    /// `Superseded` also if only its successor says so.
    pub status: Status,
    /// The status in the record's own words.
    pub status_text: Option<String>,
    pub status_line: u32,
    pub date: Option<String>,
    pub gist: String,
    pub is_in_force: bool,
    pub supersedes: Vec<RecordId>,
    pub superseded_by: Vec<RecordId>,
    /// These leave the rest of it in force.
    pub partly_superseded_by: Vec<RecordId>,
    pub(super) number: Option<Number>,
    pub(super) states_a_decision: bool,
    pub(super) claims: Vec<Claim>,
    pub(super) declared: Vec<Declared>,
    pub(super) mentions: Vec<Mention>,
}

impl Record {
    /// A runbook tells people what to do, and asks nothing of the code.
    pub fn is_binding(&self) -> bool {
        self.is_in_force && self.kind != RecordKind::Runbook
    }

    /// Whether it is meant to be kept up to date, and is not an account of its day.
    pub fn is_living(&self) -> bool {
        matches!(self.kind, RecordKind::Standard | RecordKind::Runbook)
    }
}

/// How a text points at a record.
#[derive(Clone)]
pub(super) struct Pointer {
    pub written: String,
    /// A link, a path or a file's name.
    pub address: Option<String>,
    pub number: Option<Number>,
}

/// A statement that the record supersedes another, or is superseded.
pub(super) struct Claim {
    pub line: u32,
    pub is_superseded: bool,
    pub is_partial: bool,
    /// `None` if it does not say by what.
    pub other: Option<Pointer>,
}

/// An entry of the scope that a record declares.
pub(super) struct Declared {
    pub line: u32,
    pub text: String,
    pub holds: Holds,
}

/// What a key's entries are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Paths,
    Symbols,
    /// Either, or the names of teams and products.
    Anything,
}

pub(super) struct Mention {
    pub line: u32,
    pub form: Form,
    /// Whether its section and its wording say that the thing exists, and not that it did, will or might.
    pub is_present: bool,
}

pub(super) enum Form {
    Link(String),
    Span(String),
    Number(Pointer),
}
