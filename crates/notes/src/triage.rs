//! What people decided about security findings. Every decision is kept, and the latest stands.

use std::collections::BTreeMap;

use crate::{Error, Notes};

/// The first format that has them.
const FIRST_FORMAT: u32 = 4;

#[derive(Clone)]
pub struct Triage {
    pub verdict: String,
    pub reason: String,
    pub author: String,
    /// In UTC. The store sets it.
    pub date: String,
}

impl Notes {
    /// By fingerprint.
    pub fn triage(&self) -> Result<BTreeMap<String, Triage>, Error> {
        let read = || {
            if self.version()? < FIRST_FORMAT {
                return Ok(BTreeMap::new());
            }
            let mut query = (self.connection).prepare("SELECT fingerprint, verdict, reason, author, date(decided, 'unixepoch') FROM triage ORDER BY decided, id")?;
            let mut latest = BTreeMap::new();
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                latest.insert(
                    row.get(0)?,
                    Triage {
                        verdict: row.get(1)?,
                        reason: row.get(2)?,
                        author: row.get(3)?,
                        date: row.get(4)?,
                    },
                );
            }
            Ok(latest)
        };
        read().map_err(|it| self.failure(it))
    }

    pub fn add_triage(
        &self,
        fingerprint: &str,
        rule: &str,
        path: &str,
        triage: &Triage,
    ) -> Result<(), Error> {
        let added = self.connection.execute(
            "INSERT INTO triage (fingerprint, rule, path, verdict, reason, author) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            (fingerprint, rule, path, &triage.verdict, &triage.reason, &triage.author),
        );
        added.map(drop).map_err(|it| self.failure(it))
    }
}
