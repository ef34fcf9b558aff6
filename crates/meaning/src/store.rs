//! One model's vectors, by the content that they stand for. It is a cache, shared by all projects.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension};

use crate::Error;

/// Writers hold the database only to insert what they have already worked out.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// A chunk's line, and the hash of its text.
pub(crate) type Listing = Vec<(u32, u64)>;

pub(crate) struct Store {
    path: PathBuf,
    connection: Connection,
}

impl Store {
    pub fn open(folder: &Path, model: u64) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::on_disk(folder))?;
        let path = folder.join(format!("{model:016x}.db"));
        let open = || {
            let connection = Connection::open(&path)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.execute_batch(
                "PRAGMA journal_mode = WAL;
                 PRAGMA synchronous = NORMAL;
                 CREATE TABLE IF NOT EXISTS chunks (hash INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
                 CREATE TABLE IF NOT EXISTS files (hash INTEGER PRIMARY KEY, bytes BLOB NOT NULL);",
            )?;
            Ok(connection)
        };
        let connection = open().map_err(|cause| failure(&path, &cause))?;
        Ok(Self { path, connection })
    }

    fn get(&self, query: &str, hash: u64) -> Result<Option<Vec<u8>>, Error> {
        let get = || {
            self.connection
                .prepare_cached(query)?
                .query_row([hash.cast_signed()], |it| it.get(0))
                .optional()
        };
        get().map_err(|cause| failure(&self.path, &cause))
    }

    fn put(&self, statement: &str, hash: u64, bytes: &[u8]) -> Result<(), Error> {
        let put = || {
            self.connection
                .prepare_cached(statement)?
                .execute((hash.cast_signed(), bytes))
        };
        put().map(drop).map_err(|cause| failure(&self.path, &cause))
    }

    /// Runs many reads on one snapshot, rather than taking one for each.
    pub fn reading<T>(&self, read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let _snapshot = self
            .connection
            .unchecked_transaction()
            .map_err(|cause| failure(&self.path, &cause))?;
        read()
    }

    pub fn vector(&self, chunk: u64) -> Result<Option<Vec<u8>>, Error> {
        self.get("SELECT bytes FROM chunks WHERE hash = ?1", chunk)
    }

    pub fn put_vector(&self, chunk: u64, vector: &[u8]) -> Result<(), Error> {
        self.put(
            "INSERT OR REPLACE INTO chunks VALUES (?1, ?2)",
            chunk,
            vector,
        )
    }

    /// A file is listed only once all its chunks have vectors.
    pub fn listing(&self, file: u64) -> Result<Option<Listing>, Error> {
        let bytes = self.get("SELECT bytes FROM files WHERE hash = ?1", file)?;
        Ok(bytes.and_then(|it| postcard::from_bytes(&it).ok()))
    }

    pub fn put_listing(&self, file: u64, listing: &Listing) -> Result<(), Error> {
        let bytes = postcard::to_stdvec(listing).expect("numbers can be encoded");
        self.put("INSERT OR REPLACE INTO files VALUES (?1, ?2)", file, &bytes)
    }
}

fn failure(path: &Path, cause: &rusqlite::Error) -> Error {
    Error::on_disk(path)(format!("{cause}; it is a cache, and may be deleted"))
}
