//! The rows of the book. Their fields are also the format of an export, so none is ever renamed.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Record, folded};

/// Drawn at random, so that two stores can be merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id(pub(super) i64);

const ID_DIGITS: usize = 12;

impl Id {
    pub fn random() -> Self {
        Self(fastrand::i64(0..1 << (4 * ID_DIGITS)))
    }
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0ID_DIGITS$x}", self.0)
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = Some(text.trim().trim_start_matches('#'));
        let digits = digits
            .filter(|it| it.len() == ID_DIGITS && it.bytes().all(|it| it.is_ascii_hexdigit()));
        let number = digits.and_then(|it| i64::from_str_radix(it, 16).ok());
        number
            .map(Self)
            .ok_or_else(|| format!("an id has {ID_DIGITS} digits from 0 to f"))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Note,
    /// The text is the object.
    Fact,
    /// Of a decision record, whose title is the subject.
    Proposal,
    /// From code to the decision record that the subject names.
    Link,
    /// A model's, of a symbol.
    Summary,
    /// A model's, of the security finding that the subject names.
    Opinion,
    /// What a conversation had done when its context was compacted.
    Checkpoint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub id: Id,
    pub kind: Kind,
    pub subject: Option<String>,
    pub predicate: Option<String>,
    pub text: String,
    pub source: Option<String>,
    pub author: String,
    /// The one that generated it.
    pub model: Option<String>,
    pub created: i64,
    pub conversation: Option<String>,
    pub expires: Option<i64>,
    pub replaced_by: Option<Id>,
    pub anchor: Option<Id>,
    /// Where its code was when it was written or last confirmed, and the hash of that code.
    pub place: Option<String>,
    pub code: Option<String>,
}

impl Note {
    /// The book sets its times.
    pub fn new(kind: Kind, text: String, author: String) -> Self {
        Self {
            id: Id::random(),
            kind,
            subject: None,
            predicate: None,
            text,
            source: None,
            author,
            model: None,
            created: 0,
            conversation: None,
            expires: None,
            replaced_by: None,
            anchor: None,
            place: None,
            code: None,
        }
    }

    /// Whether both are of one kind, with one subject and predicate.
    pub fn has_topic_of(&self, other: &Self) -> bool {
        let topic = |it: &Self| {
            (
                it.kind,
                [&it.subject, &it.predicate].map(|it| it.as_deref().map(folded)),
            )
        };
        topic(self) == topic(other)
    }

    /// All that it says, to search in.
    pub fn wording(&self) -> String {
        let parts = self
            .subject
            .iter()
            .chain(&self.predicate)
            .chain([&self.text]);
        Vec::from_iter(parts.map(String::as_str)).join(" ")
    }
}

/// The lasting identity of a symbol, a file or a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub id: Id,
    /// Where it was last found. A folder's ends with a slash.
    pub path: String,
    /// That file's, then. `None` if it was not found when it was last looked for.
    pub file_hash: Option<String>,
    /// How to know it again, in a form that this crate does not read.
    pub imprints: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Copied,
    Split,
    Merged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    pub heir: Id,
    pub origin: Id,
    pub relation: Relation,
    pub author: String,
    pub created: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub id: Id,
    pub summary: Option<String>,
    pub author: String,
    pub model: Option<String>,
    pub commit_id: Option<String>,
    pub created: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub id: Id,
    pub review: Id,
    pub severity: Severity,
    pub category: Option<String>,
    pub text: String,
    pub suggestion: Option<String>,
    /// Of the symbol or file around it.
    pub anchor: Id,
    /// Where it was written.
    pub path: String,
    pub line: u32,
    /// How to know its lines again, in a form that this crate does not read.
    pub trace: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Accepted,
    Deferred,
    Rejected,
    Resolved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Confirmed,
    #[serde(untagged)]
    Became(Status),
}

/// A note's confirmation, or a comment's new status. Merged stores keep all, and the latest status stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: Id,
    pub subject: Id,
    pub kind: EventKind,
    pub reason: Option<String>,
    pub author: String,
    pub created: i64,
}

/// The triage of a security finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub fingerprint: String,
    pub rule: String,
    pub path: String,
    pub verdict: String,
    pub reason: String,
    pub author: String,
    /// In seconds.
    pub decided: i64,
}

impl Record for Note {
    const TABLE: &str = "notes";
}

impl Record for Anchor {
    const TABLE: &str = "anchors";
}

impl Record for Lineage {
    const TABLE: &str = "lineage";
}

impl Record for Review {
    const TABLE: &str = "reviews";
}

impl Record for Comment {
    const TABLE: &str = "comments";
}

impl Record for Event {
    const TABLE: &str = "events";
}

impl Record for Decision {
    const TABLE: &str = "triage";
}
