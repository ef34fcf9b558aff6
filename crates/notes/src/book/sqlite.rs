//! The book in SQLite.

use rusqlite::types::ValueRef;
use rusqlite::{Row, params_from_iter};
use serde_json::{Map, Value};

use super::{Book, Sql, Words};
use crate::{Error, Notes};

/// The first format that has a book.
const FIRST_FORMAT: u32 = 5;
/// More than there are queries.
const CACHED_STATEMENTS: usize = 64;

fn bound(value: &Value) -> ValueRef<'_> {
    match value {
        Value::String(text) => text.as_str().into(),
        other => other.as_i64().map_or(ValueRef::Null, ValueRef::Integer),
    }
}

impl Notes {
    /// `work` sees one state. `None` for an older store that cannot be written, and so has no book.
    pub fn read_book<T, E: From<Error>>(
        &self,
        words: Words,
        work: impl FnOnce(&Book<'_>) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        let _snapshot = self
            .connection
            .unchecked_transaction()
            .map_err(|it| self.failure(it))?;
        let version = self.version().map_err(|it| self.failure(it))?;
        (version >= FIRST_FORMAT)
            .then(|| work(&Book::new(self, words)))
            .transpose()
    }

    /// All that `work` does is on the disk when this returns, or none of it is.
    pub fn write_book<T, E: From<Error>>(
        &self,
        words: Words,
        work: impl FnOnce(&Book<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let begin = || {
            self.connection
                .set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            // What is forgotten must not linger in free pages.
            self.connection.pragma_update(None, "secure_delete", true)?;
            self.begin()
        };
        let transaction = begin().map_err(|it| self.failure(it))?;
        let result = work(&Book::new(self, words))?;
        transaction.commit().map_err(|it| self.failure(it))?;
        Ok(result)
    }

    fn each<T>(
        &self,
        query: &str,
        parameters: &[Value],
        read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let run = || {
            let mut statement = self.connection.prepare_cached(&query.replace('$', "?"))?;
            let rows = statement.query_map(
                params_from_iter(
                    parameters
                        .iter()
                        .map(|it| rusqlite::types::ToSqlOutput::Borrowed(bound(it))),
                ),
                read,
            )?;
            rows.collect::<rusqlite::Result<_>>()
        };
        run().map_err(|it| self.failure(it))
    }
}

impl Sql for Notes {
    fn execute(&self, statement: &str, parameters: &[Value]) -> Result<usize, Error> {
        self.each(statement, parameters, |_| Ok(()))?;
        Ok(self.connection.changes() as usize)
    }

    fn rows(&self, query: &str, parameters: &[Value]) -> Result<Vec<Map<String, Value>>, Error> {
        self.each(query, parameters, |row| {
            let column = |index| {
                let value = match row.get_ref(index)? {
                    ValueRef::Null => Value::Null,
                    ValueRef::Integer(number) => number.into(),
                    _ => row.get::<_, String>(index)?.into(),
                };
                Ok((row.as_ref().column_name(index)?.to_owned(), value))
            };
            (0..row.as_ref().column_count()).map(column).collect()
        })
    }

    fn numbers(&self, query: &str, parameters: &[Value]) -> Result<Vec<i64>, Error> {
        self.each(query, parameters, |row| row.get(0))
    }

    fn damaged(&self, cause: String) -> Error {
        Error::Unusable {
            file: self.file().to_owned(),
            cause,
        }
    }
}
