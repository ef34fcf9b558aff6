//! The database, and its way from each format to the next.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

const FILE_NAME: &str = "notes.db";
/// Another process holds the lock only while it writes one import.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// The format's version is the number of these that have run. Add to the list, and never edit an entry.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE states (
        id INTEGER PRIMARY KEY,
        fingerprint INTEGER NOT NULL UNIQUE,
        commit_id TEXT,
        is_modified INTEGER NOT NULL,
        imported INTEGER NOT NULL DEFAULT (unixepoch())
    ) STRICT;
    CREATE TABLE coverage (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL,
        state INTEGER NOT NULL REFERENCES states,
        line_hashes BLOB NOT NULL,
        run BLOB NOT NULL,
        missed BLOB NOT NULL,
        UNIQUE (path, state)
    ) STRICT;
    CREATE TABLE test_reports (digest INTEGER PRIMARY KEY) STRICT;
    CREATE TABLE test_outcomes (
        path TEXT NOT NULL,
        name TEXT NOT NULL,
        state INTEGER NOT NULL REFERENCES states,
        reported_as TEXT NOT NULL,
        passes INTEGER NOT NULL,
        failures INTEGER NOT NULL,
        PRIMARY KEY (path, name, state, reported_as)
    ) STRICT, WITHOUT ROWID;
", "
    CREATE TABLE texts (
        id INTEGER PRIMARY KEY,
        path TEXT NOT NULL,
        hash INTEGER NOT NULL,
        -- Orders the texts of one path by when their calls were last stored. Null for one that is only called.
        turn INTEGER,
        UNIQUE (path, hash)
    ) STRICT;
    CREATE TABLE settled_calls (
        site INTEGER NOT NULL REFERENCES texts,
        line INTEGER NOT NULL,
        name TEXT NOT NULL,
        is_constructor INTEGER NOT NULL,
        tool TEXT NOT NULL,
        target INTEGER REFERENCES texts,
        target_line INTEGER,
        target_name TEXT NOT NULL,
        package TEXT,
        PRIMARY KEY (site, line, name, is_constructor)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX settled_calls_by_target ON settled_calls (target, target_line, target_name);
    CREATE TABLE settled_revision (id INTEGER PRIMARY KEY CHECK (id = 1), revision INTEGER NOT NULL) STRICT;
", "
    CREATE TABLE figures (
        commit_id TEXT NOT NULL,
        scope TEXT NOT NULL,
        method TEXT NOT NULL,
        name TEXT NOT NULL,
        value INTEGER NOT NULL,
        committed INTEGER NOT NULL,
        PRIMARY KEY (commit_id, scope, method, name)
    ) STRICT, WITHOUT ROWID;
", "
    CREATE TABLE triage (
        id INTEGER PRIMARY KEY,
        fingerprint TEXT NOT NULL,
        rule TEXT NOT NULL,
        path TEXT NOT NULL,
        verdict TEXT NOT NULL,
        reason TEXT NOT NULL,
        author TEXT NOT NULL,
        decided INTEGER NOT NULL DEFAULT (unixepoch())
    ) STRICT;
", include_str!("book/tables.sql")];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the notes in {}: {cause}", .file.display())]
    Unusable { file: PathBuf, cause: String },
    #[error(
        "the notes in {} have format {found}, and this Callweave knows up to {}; upgrade it",
        .file.display(), MIGRATIONS.len()
    )]
    Newer { file: PathBuf, found: u32 },
    /// Of a store on a server, in its own words.
    #[error("{0}")]
    Away(String),
    #[error("{0}")]
    Refused(String),
}

/// The code that was measured.
pub struct State {
    /// Equal for equal source files.
    pub fingerprint: u64,
    pub commit: Option<String>,
    /// Whether the source differed from that commit's.
    pub is_modified: bool,
}

pub struct Notes {
    file: PathBuf,
    pub(crate) connection: Connection,
}

impl Notes {
    /// Those that a write may change.
    pub fn files_in(folder: &Path) -> [PathBuf; 2] {
        [
            folder.join(FILE_NAME),
            folder.join(format!("{FILE_NAME}-wal")),
        ]
    }

    /// Makes the store if there is none.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let file = folder.join(FILE_NAME);
        std::fs::create_dir_all(folder).map_err(|cause| unusable(&file, cause))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let connection =
            Connection::open_with_flags(&file, flags).map_err(|it| unusable(&file, it))?;
        Self { file, connection }.migrated()
    }

    fn migrated(self) -> Result<Self, Error> {
        let found = match self.migrate() {
            // Migrations only add, so a store that cannot be written is read as it is.
            Err(cause)
                if cause.sqlite_error_code() == Some(ErrorCode::ReadOnly)
                    && self.version().is_ok_and(|it| it > 0) =>
            {
                return Ok(self);
            }
            found => found.map_err(|it| self.failure(it))?,
        };
        self.unless_newer(found)
    }

    fn unless_newer(self, found: u32) -> Result<Self, Error> {
        if found as usize > MIGRATIONS.len() {
            let file = self.file;
            return Err(Error::Newer { file, found });
        }
        Ok(self)
    }

    pub fn open_existing(folder: &Path) -> Result<Option<Self>, Error> {
        folder
            .join(FILE_NAME)
            .exists()
            .then(|| Self::open(folder))
            .transpose()
    }

    /// `None` unless it holds settled calls. Every answer asks, so a store is neither made nor migrated.
    pub fn open_settled(folder: &Path) -> Result<Option<Self>, Error> {
        let file = folder.join(FILE_NAME);
        if !file.exists() {
            return Ok(None);
        }
        let connection = Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|it| it.busy_timeout(BUSY_TIMEOUT).map(|()| it))
            .map_err(|it| unusable(&file, it))?;
        let notes = Self { file, connection };
        let found = notes.version().map_err(|it| notes.failure(it))?;
        let notes = notes.unless_newer(found)?;
        Ok(notes.settled_revision()?.map(|_| notes))
    }

    /// Copies the store of one folder to another, unless that has its own.
    pub fn adopt(from: &Path, to: &Path) -> Result<(), Error> {
        let file = to.join(FILE_NAME);
        let Some(notes) = (!file.exists())
            .then(|| Self::open_existing(from))
            .transpose()?
            .flatten()
        else {
            return Ok(());
        };
        let copy = || -> Result<(), Box<dyn std::error::Error>> {
            std::fs::create_dir_all(to)?;
            let copy = tempfile::NamedTempFile::new_in(to)?;
            notes.connection.execute(
                "VACUUM INTO ?1",
                [copy.path().to_str().ok_or("its path is not UTF-8")?],
            )?;
            copy.as_file().sync_all()?;
            Ok(copy.persist_noclobber(&file).map(drop)?)
        };
        // Another process may have been first.
        copy().or_else(|cause| {
            if file.exists() {
                Ok(())
            } else {
                Err(unusable(&file, cause))
            }
        })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Reads all of it.
    pub fn verify(&self) -> Result<(), Error> {
        let verdict = self
            .connection
            .pragma_query_value(None, "quick_check", |it| it.get::<_, String>(0));
        match verdict.map_err(|it| self.failure(it))? {
            verdict if verdict == "ok" => Ok(()),
            damage => Err(unusable(&self.file, damage)),
        }
    }

    /// Gives the version that was found.
    fn migrate(&self) -> rusqlite::Result<u32> {
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        let found = self.version()?;
        if found as usize >= MIGRATIONS.len() {
            return Ok(found);
        }
        let transaction = self.begin()?;
        let found = self.version()?;
        for (version, migration) in (1u32..).zip(MIGRATIONS).skip(found as usize) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", version)?;
        }
        transaction.commit()?;
        Ok(found)
    }

    pub(crate) fn version(&self) -> rusqlite::Result<u32> {
        self.connection
            .pragma_query_value(None, "user_version", |it| it.get(0))
    }

    pub(crate) fn begin(&self) -> rusqlite::Result<Transaction<'_>> {
        Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
    }

    /// All of `work` is stored, or none. It is given the state's id.
    pub(crate) fn write<T>(
        &self,
        state: &State,
        work: impl FnOnce(i64) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let write = || {
            let transaction = self.begin()?;
            let id = transaction.query_row(
                "INSERT INTO states (fingerprint, commit_id, is_modified) VALUES (?1, ?2, ?3)
                 ON CONFLICT DO UPDATE SET
                     commit_id = iif(is_modified, ?2, commit_id), is_modified = min(is_modified, ?3)
                 RETURNING id",
                (
                    state.fingerprint.cast_signed(),
                    &state.commit,
                    state.is_modified,
                ),
                |row| row.get(0),
            )?;
            let result = work(id)?;
            transaction.commit().map(|()| result)
        };
        write().map_err(|it| self.failure(it))
    }

    pub(crate) fn failure(&self, cause: rusqlite::Error) -> Error {
        unusable(&self.file, cause)
    }
}

fn unusable(file: &Path, cause: impl ToString) -> Error {
    Error::Unusable {
        file: file.to_owned(),
        cause: cause.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_store_that_cannot_be_written_is_read_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(FILE_NAME);
        let stored = include_str!("../tests/formats/1.sql");
        Connection::open(&file)
            .unwrap()
            .execute_batch(stored)
            .unwrap();
        let connection =
            Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
        let notes = Notes { file, connection }.migrated().unwrap();
        assert!(notes.coverage("a.py", &[]).unwrap().is_some());
        assert_eq!(notes.settled_revision().unwrap(), None);
    }
}
