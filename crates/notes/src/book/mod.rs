//! What people and agents write: notes, facts, reviews, and the anchors that tie them to code.
//!
//! Every query here is in the SQL that SQLite and PostgreSQL share, and runs through [`Sql`]. Only `sqlite.rs` and
//! `tables.sql` know which is in use.

mod anchors;
mod keys;
mod notes;
mod records;
mod reviews;
mod sqlite;
mod transfer;

use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::keys::{Words, folded};
pub use self::notes::{Outcome, Remembered, Replacing};
pub use self::records::{
    Anchor, Comment, Decision, Event, EventKind, Id, Kind, Lineage, Note, Relation, Review,
    Severity, Status,
};
pub use self::transfer::Entry;
use crate::Error;

/// A connection within a transaction. Parameters are written `$1`, and each is null, a whole number or text.
pub trait Sql {
    /// Gives the number of rows changed.
    fn execute(&self, statement: &str, parameters: &[Value]) -> Result<usize, Error>;
    fn rows(&self, query: &str, parameters: &[Value]) -> Result<Vec<Map<String, Value>>, Error>;
    /// A single column, without the cost of a map for each row.
    fn numbers(&self, query: &str, parameters: &[Value]) -> Result<Vec<i64>, Error>;
    fn damaged(&self, cause: String) -> Error;
}

/// A row of a table, whose columns are its fields.
pub trait Record: Serialize + DeserializeOwned {
    const TABLE: &str;
}

pub struct Book<'s> {
    sql: &'s dyn Sql,
    words: Words,
    /// In milliseconds since 1970.
    pub now: i64,
}

fn value(of: impl Serialize) -> Value {
    serde_json::to_value(of).expect("records have text for keys")
}

impl<'s> Book<'s> {
    pub fn new(sql: &'s dyn Sql, words: Words) -> Self {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |it| it.as_millis() as i64);
        Self { sql, words, now }
    }

    fn query<T: DeserializeOwned>(
        &self,
        query: &str,
        parameters: &[Value],
    ) -> Result<Vec<T>, Error> {
        let rows = self.sql.rows(query, parameters)?.into_iter();
        let read: Result<_, _> = rows.map(|it| serde_json::from_value(it.into())).collect();
        read.map_err(|it| self.sql.damaged(it.to_string()))
    }

    fn select<R: Record>(&self, clauses: &str, parameters: &[Value]) -> Result<Vec<R>, Error> {
        self.query(&format!("SELECT * FROM {} {clauses}", R::TABLE), parameters)
    }

    fn count(&self, rows: &str, parameters: &[Value]) -> Result<usize, Error> {
        let counts = self
            .sql
            .numbers(&format!("SELECT count(*) FROM {rows}"), parameters)?;
        Ok(counts.first().map_or(0, |&it| it as usize))
    }

    pub fn get<R: Record>(&self, id: Id) -> Result<Option<R>, Error> {
        Ok(self.select("WHERE id = $1", &[value(id)])?.pop())
    }

    /// False if one with its key is there.
    fn insert<R: Record>(&self, record: &R) -> Result<bool, Error> {
        let Value::Object(fields) = value(record) else {
            unreachable!("a record is a struct")
        };
        let (columns, values): (Vec<String>, Vec<Value>) = fields.into_iter().unzip();
        let marks = Vec::from_iter((1..=values.len()).map(|it| format!("${it}")));
        let statement = format!(
            "INSERT INTO {} ({}) VALUES ({}) ON CONFLICT DO NOTHING",
            R::TABLE,
            columns.join(", "),
            marks.join(", ")
        );
        Ok(self.sql.execute(&statement, &values)? > 0)
    }

    /// For a record whose id was just drawn. A clash is too rare to be worth more than a refusal.
    fn add<R: Record>(&self, record: &R) -> Result<(), Error> {
        match self.insert(record)? {
            true => Ok(()),
            false => Err(self
                .sql
                .damaged("the new id is taken; try again".to_owned())),
        }
    }

    /// Oldest first.
    pub fn decisions(&self) -> Result<Vec<Decision>, Error> {
        self.select("ORDER BY decided, id", &[])
    }

    pub fn decide(&self, decision: &Decision) -> Result<(), Error> {
        self.insert(decision).map(drop)
    }

    /// Oldest first.
    pub fn events(&self, subject: Id) -> Result<Vec<Event>, Error> {
        self.select("WHERE subject = $1 ORDER BY created, id", &[value(subject)])
    }

    /// It comes after the subject's other events, even if the clock has been set back.
    pub fn add_event(
        &self,
        subject: Id,
        kind: EventKind,
        author: &str,
        reason: Option<&str>,
    ) -> Result<(), Error> {
        let next = self
            .events(subject)?
            .last()
            .map_or(0, |it| it.created.saturating_add(1));
        self.add(&Event {
            id: Id::random(),
            subject,
            kind,
            reason: reason.map(str::to_owned),
            author: author.to_owned(),
            created: self.now.max(next),
        })
    }

    fn delete<R: Record>(&self, id: Id) -> Result<(), Error> {
        let id = [value(id)];
        self.sql
            .execute("DELETE FROM events WHERE subject = $1", &id)?;
        self.sql
            .execute(&format!("DELETE FROM {} WHERE id = $1", R::TABLE), &id)
            .map(drop)
    }
}
