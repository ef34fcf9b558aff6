//! Rows in SQLite, shared by any number of processes.
//!
//! A reader holds a read transaction for as long as its graph lives, so it sees one whole state and
//! never waits. Writers queue on a lock file rather than on SQLite's busy timeout: waiting has no limit
//! to outlast, and the system frees the lock of a process that is killed.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use crate::rows::{Delta, Row, Shelf};
use crate::{Error, Progress, Stage};

const DATABASE: &str = "index.db";
const LOG: &str = "index.db-wal";
const LOG_INDEX: &str = "index.db-shm";
const LOCK: &str = "index.lock";
const GITIGNORE: &str = ".gitignore";
const SCHEMA: &str =
    "CREATE TABLE IF NOT EXISTS rows (number INTEGER PRIMARY KEY, bytes BLOB NOT NULL)";
/// Marks a file that [`Store::export`] wrote: `CWSN`.
const EXPORT_ID: i64 = 0x4357_534E;

/// Only another process's recovery of the log makes a connection wait, and that is brief.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// The first process to open the database reads the whole log, while emptying it costs a sync.
const MOST_LOG_BYTES: u64 = 1 << 20;
/// Readers that overlap never leave the log free. Past this size, a writer waits for those that are in it.
const OVERDUE_LOG_BYTES: u64 = 8 << 20;
/// Longer than an answer takes, and all that a reader which is stopped can cost a writer.
const WAIT_FOR_READERS: Duration = Duration::from_secs(2);

/// The folder that holds an index.
pub(crate) struct Folder(pub PathBuf);

/// The right to write, until it is dropped.
pub(crate) struct WriteLock {
    _file: File,
}

impl Folder {
    fn failure(&self, cause: impl ToString) -> Error {
        Error::Store {
            folder: self.0.clone(),
            cause: cause.to_string(),
        }
    }

    /// Makes the folder, and removes links that a clone could have planted to redirect our writes.
    pub fn prepare(&self) -> Result<(), Error> {
        let prepare = || {
            fs::create_dir_all(&self.0)?;
            for name in [DATABASE, LOG, LOG_INDEX, LOCK, GITIGNORE] {
                if self.0.join(name).is_symlink() {
                    fs::remove_file(self.0.join(name))?;
                }
            }
            if !self.0.join(GITIGNORE).exists() {
                fs::write(self.0.join(GITIGNORE), "*\n")?;
            }
            io::Result::Ok(())
        };
        prepare().map_err(|cause| self.failure(cause))
    }

    pub fn lock(&self, progress: &dyn Progress) -> Result<WriteLock, Error> {
        let lock = || {
            let mut options = File::options();
            let file = options.create(true).write(true).open(self.0.join(LOCK))?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    progress.begin(Stage::Waiting, 0);
                    file.lock()?;
                }
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
            Ok(WriteLock { _file: file })
        };
        lock().map_err(|cause| self.failure(cause))
    }

    /// Processes that have the old database open keep their view of it.
    pub fn discard(&self, _: &WriteLock) -> Result<(), Error> {
        for name in [DATABASE, LOG, LOG_INDEX] {
            match fs::remove_file(self.0.join(name)) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(self.failure(cause));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether no process has ever taken its lock.
    pub fn is_new(&self) -> bool {
        !self.0.join(LOCK).exists()
    }

    pub fn bytes(&self) -> u64 {
        size(&self.0.join(DATABASE)) + size(&self.0.join(LOG))
    }
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |it| it.len())
}

/// A connection that is within a transaction, unless it is paused.
pub(crate) struct Store {
    folder: Folder,
    connection: Mutex<Connection>,
    /// SQLite's `data_version` when it was paused.
    version: AtomicI64,
}

impl Store {
    /// The present state. Only a writer may create the database.
    pub fn open(folder: &Folder, lock: Option<&WriteLock>) -> Result<Self, Error> {
        let open = || {
            let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            flags.set(OpenFlags::SQLITE_OPEN_CREATE, lock.is_some());
            let connection = Connection::open_with_flags(folder.0.join(DATABASE), flags)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            if lock.is_some() {
                connection.execute_batch(
                    "PRAGMA page_size = 8192;
                     PRAGMA journal_mode = WAL;
                     PRAGMA synchronous = NORMAL;
                     PRAGMA wal_autocheckpoint = 0;",
                )?;
                connection.execute_batch(SCHEMA)?;
            }
            begin_reading(&connection)?;
            Ok(connection)
        };
        Ok(Self {
            folder: Folder(folder.0.clone()),
            connection: Mutex::new(open().map_err(|cause| classify(folder, &cause))?),
            version: AtomicI64::new(0),
        })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock()
    }

    /// Lets go of its state, so that writers can empty the log. Nothing may be read until it resumes.
    pub fn pause(&self) -> bool {
        let connection = self.connection();
        let version = pragma(&connection, "data_version");
        version
            .map(|it| self.version.store(it, Ordering::Relaxed))
            .and_then(|()| connection.execute_batch("COMMIT"))
            .is_ok()
    }

    /// Whether the state is still the one that it let go of.
    pub fn resume(&self) -> bool {
        let connection = self.connection();
        let version = begin_reading(&connection).and_then(|()| pragma(&connection, "data_version"));
        version.is_ok_and(|it| it == self.version.load(Ordering::Relaxed))
    }

    /// Copies its rows into a new file, under another header.
    pub fn export(&self, file: &Path, header: &[u8]) -> Result<(), Error> {
        let export = || {
            let copy = Connection::open(file)?;
            copy.execute_batch(&format!(
                "PRAGMA journal_mode = OFF; PRAGMA application_id = {EXPORT_ID}; BEGIN; {SCHEMA}"
            ))?;
            copy_rows(&self.connection(), &copy, header)?;
            copy.execute_batch("COMMIT")
        };
        export().map_err(|cause| classify(&Folder(file.to_owned()), &cause))
    }

    /// `None` if [`export`](Self::export) did not write it.
    pub fn of_export(file: &Path) -> Option<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(immutable_uri(file), flags).ok()?;
        connection
            .set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)
            .ok()?;
        begin_reading(&connection).ok()?;
        (pragma(&connection, "application_id").ok()? == EXPORT_ID).then(|| Self {
            folder: Folder(file.to_owned()),
            connection: Mutex::new(connection),
            version: AtomicI64::new(0),
        })
    }

    /// Fills an empty store with another's rows, under a header of its own.
    pub fn import(&self, _: &WriteLock, from: &Self, header: &[u8]) -> Result<(), Error> {
        self.write(|connection| copy_rows(&from.connection(), connection, header))
    }

    /// Writes a delta, over the old rows or in place of them, and goes on to read the new state.
    pub fn commit(&self, _: &WriteLock, delta: Delta, replace: bool) -> Result<(), Error> {
        let mut delta: Vec<_> = delta.into_iter().collect();
        delta.sort_unstable_by_key(|(row, _)| row.number());
        self.write(|connection| {
            if replace {
                connection.execute("DELETE FROM rows", [])?;
            }
            let mut put = connection.prepare("INSERT OR REPLACE INTO rows VALUES (?1, ?2)")?;
            let mut remove = connection.prepare("DELETE FROM rows WHERE number = ?1")?;
            for (row, bytes) in &delta {
                match bytes {
                    Some(bytes) => put.execute((row.number(), &bytes[..]))?,
                    None => remove.execute([row.number()])?,
                };
            }
            Ok(())
        })
    }

    fn write(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> Result<(), Error> {
        let connection = self.connection();
        let commit = || {
            connection.execute_batch("COMMIT; BEGIN IMMEDIATE")?;
            work(&connection)?;
            connection.execute_batch("COMMIT")?;
            let log_bytes = size(&self.folder.0.join(LOG));
            if log_bytes > MOST_LOG_BYTES {
                // If others still read, this copies what it can and leaves the rest to the next writer.
                connection.busy_timeout(match log_bytes > OVERDUE_LOG_BYTES {
                    true => WAIT_FOR_READERS,
                    false => Duration::ZERO,
                })?;
                connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
                connection.busy_timeout(BUSY_TIMEOUT)?;
            }
            begin_reading(&connection)
        };
        commit().map_err(|cause| classify(&self.folder, &cause))
    }
}

/// SQLite then reads the file alone. Otherwise it would apply a log that lies beside it, which no digest covers.
pub(crate) fn immutable_uri(file: &Path) -> String {
    let bytes = file.as_os_str().as_encoded_bytes().iter();
    let path: String = bytes.map(|it| format!("%{it:02x}")).collect();
    format!("file:{path}?immutable=1")
}

fn pragma(connection: &Connection, name: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, name, |it| it.get(0))
}

fn copy_rows(from: &Connection, to: &Connection, header: &[u8]) -> rusqlite::Result<()> {
    let mut put = to.prepare("INSERT OR REPLACE INTO rows VALUES (?1, ?2)")?;
    put.execute((Row::Header.number(), header))?;
    let mut all = from.prepare("SELECT number, bytes FROM rows WHERE number > ?1")?;
    let mut rows = all.query([Row::Header.number()])?;
    while let Some(row) = rows.next()? {
        put.execute((row.get::<_, i64>(0)?, row.get_ref(1)?.as_blob()?))?;
    }
    Ok(())
}

/// A transaction takes its snapshot at its first read.
fn begin_reading(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("BEGIN")?;
    let first = connection.query_row("SELECT bytes FROM rows WHERE number = 0", [], |_| Ok(()));
    first.optional().map(drop)
}

/// Being busy, full or forbidden is never taken for damage. `Unknown` is a schema that is not ours.
fn classify(folder: &Folder, cause: &rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
            Error::Damaged(cause.to_string())
        }
        Some(_) => folder.failure(cause),
    }
}

impl Shelf for Store {
    fn get(&self, row: Row) -> Result<Option<Arc<[u8]>>, Error> {
        let connection = self.connection();
        let get = || {
            connection
                .prepare_cached("SELECT bytes FROM rows WHERE number = ?1")?
                .query_row([row.number()], |found| {
                    Ok(found.get_ref(0)?.as_blob()?.into())
                })
                .optional()
        };
        get().map_err(|cause| classify(&self.folder, &cause))
    }
}
