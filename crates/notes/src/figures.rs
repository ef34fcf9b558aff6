//! The health figures of commits. They outlast a rewritten history, or one that a shallow clone lacks.

use std::collections::BTreeMap;

use crate::{Error, Notes};

/// The first format that has them.
const FIRST_FORMAT: u32 = 3;

/// What was measured, and how.
pub struct Measurement<'m> {
    pub commit: &'m str,
    /// The commit's, in seconds since 1970.
    pub time: i64,
    /// A path filter; empty for the whole project.
    pub scope: &'m str,
    /// Figures are comparable only if this is equal.
    pub method: &'m str,
}

impl Notes {
    /// By name. Empty if there are none.
    pub fn figures(&self, of: &Measurement<'_>) -> Result<BTreeMap<String, i64>, Error> {
        let read = || {
            if self.version()? < FIRST_FORMAT {
                return Ok(BTreeMap::new());
            }
            let mut query = (self.connection).prepare_cached(
                "SELECT name, value FROM figures WHERE (commit_id, scope, method) = (?1, ?2, ?3)",
            )?;
            let rows = query.query_map((of.commit, of.scope, of.method), |it| {
                Ok((it.get(0)?, it.get(1)?))
            })?;
            rows.collect()
        };
        read().map_err(|it| self.failure(it))
    }

    pub fn add_figures(
        &self,
        of: &Measurement<'_>,
        figures: &BTreeMap<String, i64>,
    ) -> Result<(), Error> {
        let write = || {
            let transaction = self.begin()?;
            for (name, value) in figures {
                transaction.execute(
                    "INSERT OR REPLACE INTO figures VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    (of.commit, of.scope, of.method, name, value, of.time),
                )?;
            }
            transaction.commit()
        };
        write().map_err(|it| self.failure(it))
    }
}
