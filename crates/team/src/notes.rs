//! One repository's notes and figures, in PostgreSQL.

use std::sync::atomic::{AtomicI64, Ordering};

use callweave_notes::Error;
use callweave_notes::book::Sql;
use callweave_operations::Failure;
use callweave_operations::hosted::Desk;
use serde_json::Value;

use crate::db::{Db, Queries, Row, Tx};

pub(crate) struct Notebook {
    pub db: Db,
    pub repo: i64,
    pub person: String,
    pub revision: AtomicI64,
}

struct Within<'t>(&'t Tx<'t>);

fn error(failure: Failure) -> Error {
    match failure {
        Failure::Usage(message) => Error::Refused(message),
        other => Error::Away(other.to_string()),
    }
}

impl Sql for Within<'_> {
    fn execute(&self, statement: &str, parameters: &[Value]) -> Result<usize, Error> {
        Ok(self.0.execute(statement, parameters).map_err(error)? as usize)
    }

    fn rows(&self, query: &str, parameters: &[Value]) -> Result<Vec<Row>, Error> {
        self.0.rows(query, parameters).map_err(error)
    }

    fn numbers(&self, query: &str, parameters: &[Value]) -> Result<Vec<i64>, Error> {
        Ok(self
            .0
            .column(query, parameters)
            .map_err(error)?
            .iter()
            .filter_map(Value::as_i64)
            .collect())
    }

    fn damaged(&self, cause: String) -> Error {
        Error::Away(format!("cannot use the notes: {cause}"))
    }
}

impl Desk for Notebook {
    fn person(&self) -> &str {
        &self.person
    }

    fn notes_revision(&self) -> i64 {
        self.revision.load(Ordering::Relaxed)
    }

    fn with_notes(
        &self,
        writes: bool,
        work: &mut dyn FnMut(&dyn Sql) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let isolation = if writes {
            "READ COMMITTED"
        } else {
            "REPEATABLE READ, READ ONLY"
        };
        let begin = format!(
            "BEGIN ISOLATION LEVEL {isolation}; SET LOCAL callweave.repo = {}",
            self.repo
        );
        self.db.transaction_from(begin, |tx| {
            if writes {
                // Its lock is what makes writers take turns.
                let next = "INSERT INTO note_revisions VALUES ($1, 1)
                    ON CONFLICT (repo) DO UPDATE SET revision = note_revisions.revision + 1 RETURNING revision";
                self.revision.store(tx.number(next, params![self.repo])?.unwrap_or(1), Ordering::Relaxed);
            }
            work(&Within(tx))
        })
    }

    fn figures(&self, most: usize) -> Result<Vec<Value>, Failure> {
        let latest = "SELECT figures FROM (
            SELECT DISTINCT ON (commit) id, figures FROM syncs WHERE repo = $1 AND figures IS NOT NULL ORDER BY commit, id DESC
        ) AS each ORDER BY id DESC LIMIT $2";
        self.db.column(latest, params![self.repo, most])
    }
}
