//! The database's way from each format to the next.

use callweave_operations::Failure;

use super::{Db, Queries};

/// The format's version is the number of these that have run. Add to the list, and never edit an entry.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("1-accounts.sql"),
    include_str!("1-repositories.sql"),
    include_str!("1-notes.sql")
)];
/// Any number, as long as every process takes the same.
const LOCK: i64 = 0x4357_4D49_4752;

impl Db {
    /// Processes that start together take turns.
    pub(super) fn migrate(&self) -> Result<(), Failure> {
        self.transaction(|tx| {
            tx.rows("SELECT pg_advisory_xact_lock($1)", params![LOCK])?;
            tx.script("CREATE TABLE IF NOT EXISTS format (version bigint NOT NULL, identity text NOT NULL DEFAULT gen_random_uuid())")?;
            tx.script("INSERT INTO format SELECT 0 WHERE NOT EXISTS (SELECT FROM format)")?;
            let found = tx.number("SELECT version FROM format", &[])?.unwrap_or_default() as usize;
            let Some(missing) = MIGRATIONS.get(found..) else {
                let known = MIGRATIONS.len();
                return Err(Failure::Usage(format!("the database has format {found}, and this Callweave knows up to {known}; upgrade it")));
            };
            if !missing.is_empty() {
                let installed = self.runtime.block_on(pgmq::install::install_sql_from_embedded(&self.pool));
                installed.map_err(|it| Failure::Usage(format!("cannot set up the job queue: {it}")))?;
                missing.iter().try_for_each(|it| tx.script(it))?;
                tx.execute("UPDATE format SET version = $1", params![MIGRATIONS.len()])?;
            }
            Ok(())
        })
    }

    /// Tells this database from others whose files are in the same cache.
    pub fn identity(&self) -> Result<String, Failure> {
        let found = self.column("SELECT identity FROM format", &[])?;
        Ok(found
            .first()
            .and_then(|it| it.as_str())
            .unwrap_or_default()
            .to_owned())
    }
}
