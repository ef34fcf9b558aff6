//! Where a compiler said that calls lead.

use rusqlite::{OptionalExtension, Row};

use crate::{Error, Notes};

const FIRST_FORMAT: u32 = 2;
/// Branches and work trees have different texts of one file, and share the store.
const TEXTS_TO_A_PATH: u32 = 4;

/// One content of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileText {
    pub path: String,
    /// The XXH3 of its bytes.
    pub hash: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The definition whose name stands on this line.
    Inside {
        text: FileText,
        line: u32,
        name: String,
    },
    /// The package is empty if it is not known.
    Outside { package: String, name: String },
}

/// It holds for every call of this name on this line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettledCall {
    pub line: u32,
    pub name: String,
    /// Whether the callee is the constructor that the call runs, rather than what it names.
    pub is_constructor: bool,
    pub tool: String,
    pub callee: Callee,
}

/// All that one tool settled in one file, which may be nothing.
pub struct SettledFile {
    pub text: FileText,
    pub tool: String,
    pub calls: Vec<SettledCall>,
}

/// One file's calls of the definition with this line and name.
pub struct Callers {
    pub site: FileText,
    pub line: u32,
    pub name: String,
    pub calls: u32,
}

fn text_of(row: &Row<'_>) -> rusqlite::Result<FileText> {
    Ok(FileText {
        path: row.get("path")?,
        hash: row.get::<_, i64>("hash")?.cast_unsigned(),
    })
}

impl Notes {
    /// Replaces what each file's tool said of that text before, and what any tool said of the same calls.
    pub fn settle(&self, files: &[SettledFile]) -> Result<(), Error> {
        let write = || {
            let transaction = self.begin()?;
            files.iter().try_for_each(|it| self.put_settled(it))?;
            transaction.execute(
                "UPDATE texts SET turn = NULL WHERE id IN (
                     SELECT id FROM (SELECT id, rank() OVER (PARTITION BY path ORDER BY turn DESC) AS age
                                     FROM texts WHERE turn NOT NULL)
                     WHERE age > ?1)",
                [TEXTS_TO_A_PATH],
            )?;
            transaction.execute_batch(
                "DELETE FROM settled_calls WHERE site IN (SELECT id FROM texts WHERE turn IS NULL);
                 DELETE FROM texts WHERE turn IS NULL AND NOT EXISTS (SELECT 1 FROM settled_calls WHERE target = id);
                 INSERT OR REPLACE INTO settled_revision VALUES (1, random());",
            )?;
            transaction.commit()
        };
        write().map_err(|it| self.failure(it))
    }

    fn text_id(&self, text: &FileText) -> rusqlite::Result<i64> {
        let mut put = self.connection.prepare_cached(
            "INSERT INTO texts (path, hash) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET turn = turn RETURNING id",
        )?;
        put.query_row((&text.path, text.hash.cast_signed()), |row| row.get(0))
    }

    fn put_settled(&self, file: &SettledFile) -> rusqlite::Result<()> {
        let statement = |sql| self.connection.prepare_cached(sql);
        let site = self.text_id(&file.text)?;
        statement("UPDATE texts SET turn = (SELECT ifnull(max(turn), 0) + 1 FROM texts WHERE path = ?2) WHERE id = ?1")?
            .execute((site, &file.text.path))?;
        statement("DELETE FROM settled_calls WHERE site = ?1 AND tool = ?2")?
            .execute((site, &file.tool))?;
        for call in &file.calls {
            statement("DELETE FROM settled_calls WHERE site = ?1 AND line = ?2 AND name = ?3")?
                .execute((site, call.line, &call.name))?;
        }
        let mut put =
            statement("INSERT INTO settled_calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)")?;
        for call in &file.calls {
            let (target, line, name, package) = match &call.callee {
                Callee::Inside { text, line, name } => {
                    (Some(self.text_id(text)?), Some(line), name, None)
                }
                Callee::Outside { package, name } => (None, None, name, Some(package)),
            };
            put.execute((
                site,
                call.line,
                &call.name,
                call.is_constructor,
                &call.tool,
                target,
                line,
                name,
                package,
            ))?;
        }
        Ok(())
    }

    pub fn forget_settled(&self) -> Result<(), Error> {
        let write = || {
            let transaction = self.begin()?;
            transaction.execute_batch(
                "DELETE FROM settled_calls; DELETE FROM texts; DELETE FROM settled_revision;",
            )?;
            transaction.commit()
        };
        write().map_err(|it| self.failure(it))
    }

    /// Differs after each change to the settled calls. `None` if there are none.
    pub fn settled_revision(&self) -> Result<Option<i64>, Error> {
        let read = || {
            if self.version()? < FIRST_FORMAT {
                return Ok(None);
            }
            let revision =
                self.connection
                    .query_row("SELECT revision FROM settled_revision", (), |row| {
                        row.get(0)
                    });
            revision.optional()
        };
        read().map_err(|it| self.failure(it))
    }

    /// By line and name, a constructor after its class.
    pub fn settled_calls(&self, site: &FileText) -> Result<Vec<SettledCall>, Error> {
        let sql = "SELECT settled_calls.*, called.path, called.hash
                   FROM texts AS calling JOIN settled_calls ON site = calling.id
                   LEFT JOIN texts AS called ON called.id = target
                   WHERE calling.path = ?1 AND calling.hash = ?2 ORDER BY line, name, is_constructor";
        self.rows_about(sql, site, |row| {
            let name = row.get("target_name")?;
            Ok(SettledCall {
                line: row.get("line")?,
                name: row.get("name")?,
                is_constructor: row.get("is_constructor")?,
                tool: row.get("tool")?,
                callee: match row.get("package")? {
                    Some(package) => Callee::Outside { package, name },
                    None => Callee::Inside {
                        text: text_of(row)?,
                        line: row.get("target_line")?,
                        name,
                    },
                },
            })
        })
    }

    pub fn settled_callers(&self, target: &FileText) -> Result<Vec<Callers>, Error> {
        let sql = "SELECT calling.path, calling.hash, target_line, target_name, count(*) AS calls
                   FROM texts AS called JOIN settled_calls ON target = called.id
                   JOIN texts AS calling ON calling.id = site
                   WHERE called.path = ?1 AND called.hash = ?2 GROUP BY target_line, target_name, site";
        self.rows_about(sql, target, |row| {
            Ok(Callers {
                site: text_of(row)?,
                line: row.get("target_line")?,
                name: row.get("target_name")?,
                calls: row.get("calls")?,
            })
        })
    }

    /// How many calls were settled in this very text, or else in the latest text at its path.
    pub fn settled_count(&self, site: &FileText) -> Result<u32, Error> {
        let sql = "SELECT count(*) FROM settled_calls WHERE NOT is_constructor AND site = (
                       SELECT id FROM texts WHERE path = ?1 AND turn NOT NULL
                       ORDER BY hash = ?2 DESC, turn DESC LIMIT 1)";
        let counts = self.rows_about(sql, site, |row| row.get::<_, u32>(0))?;
        Ok(counts.into_iter().sum())
    }

    fn rows_about<T>(
        &self,
        sql: &str,
        text: &FileText,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let rows = || -> rusqlite::Result<Vec<T>> {
            let mut statement = self.connection.prepare_cached(sql)?;
            statement
                .query_map((&text.path, text.hash.cast_signed()), read)?
                .collect()
        };
        rows().map_err(|it| self.failure(it))
    }
}
