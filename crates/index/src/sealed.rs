//! The graph of one commit with all its text, as one file that never changes.
//!
//! The text is stored as answers would show it, with secrets masked. A build that cannot read another's rows makes its
//! own from that text, so a file is of use to every build.

use std::io;
use std::path::Path;
use std::sync::Arc;

use callweave_facts::{Source, SourceFile};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, OptionalExtension, ToSql};

use crate::rows::{Row, Rows, Shelf};
use crate::store::immutable_uri;
use crate::warm::Idle;
use crate::{Error, Files, Graph, Lease, Limits};

const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE rows (number INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE texts (path TEXT PRIMARY KEY, size INTEGER NOT NULL, bytes BLOB NOT NULL);
    CREATE TABLE enclosures (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);";
const BUILD: &str = "build";
/// A project of Django's size stays in memory whole.
const MOST_HELD_FILES: usize = 8_000;

/// A named file that travels with a graph.
pub type Enclosure = (String, Vec<u8>);

pub struct Sealed {
    rows: Arc<Rows>,
    files: Files,
    source: Arc<dyn Source>,
    idle: Arc<Idle>,
}

struct Archive(Mutex<Connection>);

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

impl Archive {
    fn all<T>(
        &self,
        query: &str,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let connection = self.0.lock();
        let mut statement = connection.prepare(query).map_err(damaged)?;
        statement
            .query_map([], read)
            .and_then(Iterator::collect)
            .map_err(damaged)
    }

    fn bytes(&self, query: &str, key: impl ToSql) -> rusqlite::Result<Option<Vec<u8>>> {
        let connection = self.0.lock();
        connection
            .prepare_cached(query)?
            .query_row([key], |it| it.get(0))
            .optional()
    }
}

impl Shelf for Archive {
    fn get(&self, row: Row) -> Result<Option<Arc<[u8]>>, Error> {
        let bytes = self.bytes("SELECT bytes FROM rows WHERE number = ?1", row.number());
        Ok(bytes.map_err(damaged)?.map(Arc::from))
    }
}

impl Source for Archive {
    fn list(&self) -> io::Result<Vec<SourceFile>> {
        let file = |it: &rusqlite::Row<'_>| {
            Ok(SourceFile {
                path: it.get(0)?,
                size: it.get::<_, u32>(1)?.into(),
                stamp: None,
                skipped: None,
            })
        };
        self.all("SELECT path, size FROM texts ORDER BY path", file)
            .map_err(io::Error::other)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self
            .bytes("SELECT bytes FROM texts WHERE path = ?1", path)
            .map_err(io::Error::other)?;
        lz4_flex::decompress_size_prepended(&bytes.ok_or(io::ErrorKind::NotFound)?)
            .map_err(io::Error::other)
    }
}

impl Sealed {
    /// Equal for builds that read one another's rows.
    pub const BUILD: &str = env!("CALLWEAVE_BUILD");

    pub fn build(source: Arc<dyn Source>, limits: Limits) -> Result<Self, Error> {
        let graph = Graph::build(source.clone(), limits)?;
        Ok(Self::of(graph.rows.clone(), source))
    }

    fn of(rows: Arc<Rows>, source: Arc<dyn Source>) -> Self {
        Self {
            files: Files::load(&rows),
            rows,
            source,
            idle: Idle::holding(MOST_HELD_FILES),
        }
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    pub fn lease(&self) -> Lease {
        let new = || {
            Arc::new(Graph::new(
                self.rows.clone(),
                Files::new(self.files.slots().to_vec()),
                self.source.clone(),
            ))
        };
        Lease::from_among(self.idle.take().unwrap_or_else(new), &self.idle)
    }

    /// Writes one that [`build`](Self::build) made into an empty file. Of the files that are not indexed, only those
    /// in `also` have their text stored.
    pub fn write(&self, file: &Path, also: &[&str], enclosures: &[Enclosure]) -> Result<(), Error> {
        let lease = self.lease();
        let write = || {
            let connection = Connection::open(file)?;
            connection.execute_batch(SCHEMA)?;
            let mut rows = Vec::from_iter(self.rows.delta());
            rows.sort_unstable_by_key(|it| it.0.number());
            let mut put = connection.prepare("INSERT INTO rows VALUES (?1, ?2)")?;
            for (row, bytes) in rows.iter().filter_map(|it| Some((it.0, it.1.as_deref()?))) {
                put.execute((row.number(), bytes))?;
            }
            let mut put = connection.prepare("INSERT INTO texts VALUES (?1, ?2, ?3)")?;
            let wanted = self
                .files
                .listed()
                .filter(|(_, it)| it.is_indexed() || also.contains(&&*it.path) && !it.is_secret());
            for (path, text) in
                wanted.filter_map(|(id, it)| Some((&it.path, lease.graph().read(id)?)))
            {
                put.execute((
                    path,
                    text.len() as u32,
                    lz4_flex::compress_prepend_size(text.as_bytes()),
                ))?;
            }
            let mut put = connection.prepare("INSERT INTO enclosures VALUES (?1, ?2)")?;
            put.execute((BUILD, Self::BUILD.as_bytes()))?;
            enclosures
                .iter()
                .try_for_each(|(name, bytes)| put.execute((name, bytes)).map(drop))?;
            connection.execute_batch("COMMIT")
        };
        write().map_err(|cause| Error::Store {
            folder: file.to_owned(),
            cause: cause.to_string(),
        })
    }

    fn archive(file: &Path) -> Result<Archive, Error> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Ok(Archive(
            Connection::open_with_flags(immutable_uri(file), flags)
                .map_err(damaged)?
                .into(),
        ))
    }

    pub fn enclosures(file: &Path) -> Result<Vec<Enclosure>, Error> {
        let query = format!("SELECT name, bytes FROM enclosures WHERE name <> '{BUILD}'");
        Self::archive(file)?.all(&query, |it| Ok((it.get(0)?, it.get(1)?)))
    }

    pub fn open(file: &Path, limits: Limits) -> Result<Self, Error> {
        let archive = Arc::new(Self::archive(file)?);
        let build = archive
            .bytes("SELECT bytes FROM enclosures WHERE name = ?1", BUILD)
            .map_err(damaged)?;
        if build.as_deref() != Some(Self::BUILD.as_bytes()) {
            return Self::build(archive, limits);
        }
        let sealed = Self::of(Arc::new(Rows::over(Some(archive.clone()))), archive);
        sealed.rows.check().map(|()| sealed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Memory;

    #[test]
    fn any_build_gets_the_same_graph_and_no_secret() {
        let secret = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
        let files = [
            ("a.py", format!("TOKEN = '{secret}'\ndef f(): pass\n")),
            ("b.py", "from a import f\nf()\n".to_owned()),
        ];
        let source =
            Memory::from_iter(files.map(|(path, text)| (path.to_owned(), text.into_bytes())));
        let file = tempfile::NamedTempFile::new().unwrap();
        let built = Sealed::build(Arc::new(source), Limits::default()).unwrap();
        built
            .write(file.path(), &[], &[("x".to_owned(), vec![1])])
            .unwrap();
        assert_eq!(
            Sealed::enclosures(file.path()).unwrap(),
            [("x".to_owned(), vec![1])]
        );
        for change in [
            "SELECT 1",
            "UPDATE enclosures SET bytes = x'00'; UPDATE rows SET bytes = x'00'",
        ] {
            Connection::open(file.path())
                .unwrap()
                .execute_batch(change)
                .unwrap();
            let lease = Sealed::open(file.path(), Limits::default())
                .unwrap()
                .lease();
            let (graph, first) = (lease.graph(), lease.graph().files().find("a.py").unwrap());
            assert!(!graph.read_unmasked(first).unwrap().contains(&secret[8..]));
            assert_eq!(
                graph
                    .symbols(first)
                    .find(|it| it.name() == "f")
                    .unwrap()
                    .incoming()
                    .len(),
                2
            );
        }
    }
}
