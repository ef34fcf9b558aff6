//! What a repository says is not to be checked. On a team server each such claim counts only once an admin has
//! approved it, word for word.

use std::collections::BTreeSet;

use callweave_facts::{Source, decode};
use callweave_index::IGNORE_FILE;
use ring::digest::{SHA256, digest};
use serde::Serialize;

use crate::Failure;
use crate::answer::clipped;
use crate::settings::FILE_NAME;

/// The settings that leave something out of a report.
const EXCLUDING: [&str; 5] = [
    "max_file_bytes",
    "entry_points",
    "library",
    "rules",
    "disabled_rules",
];
const MOST_SHOWN_CHARACTERS: usize = 4_000;

#[derive(Serialize)]
pub struct Claim {
    /// Changes with any change to what it says.
    pub id: String,
    pub kind: &'static str,
    pub file: String,
    pub line: u32,
    pub text: String,
}

impl Claim {
    /// `subject` is what it is about, wherever that moves.
    fn new(kind: &'static str, subject: &str, text: &str) -> Self {
        let hash = digest(
            &SHA256,
            format!("{kind}\0{subject}\0{}", text.trim().replace("\r\n", "\n")).as_bytes(),
        );
        let shown = callweave_secrets::masked(text.trim(), callweave_secrets::Origin::Prose);
        Self {
            id: hex::encode(&hash.as_ref()[..16]),
            kind,
            file: subject.to_owned(),
            line: 1,
            text: clipped(&shown, MOST_SHOWN_CHARACTERS).replace('\0', " "),
        }
    }

    pub(super) fn of_comment(fingerprint: &str, reason: &str) -> Self {
        Self::new("comment", fingerprint, reason)
    }

    pub(super) fn of_generated(path: &str) -> Self {
        Self::new(
            "generated",
            path,
            "it is generated, so the findings in its code do not count",
        )
    }

    pub(super) fn of_rule(path: &str, text: &str) -> Self {
        Self::new("rule", path, text)
    }

    pub(super) fn of_ignore_file(source: &dyn Source) -> Option<Self> {
        Some(Self::new(
            "ignore",
            IGNORE_FILE,
            &decode(&source.read(IGNORE_FILE).ok()?),
        ))
        .filter(|it| !it.text.is_empty())
    }
}

/// The repository's settings without those that are not approved, and the claims among them.
pub(super) fn sifted_settings(
    source: &dyn Source,
    approved: &BTreeSet<String>,
) -> Result<(String, Vec<Claim>), Failure> {
    let table = decode(&source.read(FILE_NAME).unwrap_or_default()).parse::<toml::Table>();
    let mut table = table.map_err(|it| Failure::Setting {
        origin: FILE_NAME.into(),
        problem: it.to_string().trim_end().to_owned(),
    })?;
    let mut claims = Vec::new();
    table.retain(|key, value| {
        let claim = EXCLUDING
            .contains(&key)
            .then(|| Claim::new("setting", FILE_NAME, &format!("{key} = {value}")));
        let counts = claim.as_ref().is_none_or(|it| approved.contains(&it.id));
        claims.extend(claim);
        counts
    });
    Ok((table.to_string(), claims))
}
