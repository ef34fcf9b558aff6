//! What is wrong with records, or with the code that cites them.

use callweave_facts::FileId;

use super::RecordId;

#[derive(Clone)]
pub struct Flaw {
    pub file: FileId,
    pub line: u32,
    /// The record that it is in, or that the code cites.
    pub record: Option<RecordId>,
    pub problem: Problem,
}

/// A string is a reference as it is written.
#[derive(Clone, PartialEq, Eq)]
pub enum Problem {
    /// Each of these is superseded by the next, and the last by the first.
    Loop(Vec<RecordId>),
    /// It says that it is accepted, and this one says that it supersedes it.
    StillAccepted(RecordId),
    /// It gives way to this one, which was rejected or is only proposed.
    SuccessorNotAccepted(RecordId),
    SuccessorGone(String),
    RecordGone(String),
    /// An entry of its declared scope matches nothing.
    EmptyScope(String),
    /// An entry of its declared scope cannot be read as a glob.
    BadGlob(String),
    PathGone(String),
    SymbolGone(String),
    CitesSuperseded,
    CitesMissing(String),
}
