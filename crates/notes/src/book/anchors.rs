//! The anchors that notes and comments hang on, and which was made from which.

use serde::Deserialize;

use super::{Anchor, Book, Id, Lineage, value};
use crate::Error;

#[derive(Deserialize)]
struct Whereabouts {
    path: String,
    file_hash: Option<String>,
}

impl Book<'_> {
    /// The anchors whose path and file hash are wanted, by path.
    pub fn anchors(
        &self,
        is_wanted: impl Fn(&str, Option<&str>) -> bool,
    ) -> Result<Vec<Anchor>, Error> {
        let mut all: Vec<Whereabouts> = self.query(
            "SELECT DISTINCT path, file_hash FROM anchors ORDER BY path",
            &[],
        )?;
        all.retain(|it| is_wanted(&it.path, it.file_hash.as_deref()));
        all.dedup_by(|a, b| a.path == b.path);
        let mut anchors: Vec<Anchor> = Vec::new();
        for Whereabouts { path, .. } in all {
            anchors.extend(self.select("WHERE path = $1 ORDER BY id", &[path.into()])?);
        }
        anchors.retain(|it| is_wanted(&it.path, it.file_hash.as_deref()));
        Ok(anchors)
    }

    pub fn add_anchor(&self, anchor: &Anchor) -> Result<(), Error> {
        self.add(anchor)
    }

    /// Nothing happens if another writer has changed it since `old` was read.
    pub fn move_anchor(&self, old: &Anchor, new: &Anchor) -> Result<(), Error> {
        let statement = "UPDATE anchors SET path = $2, file_hash = $3, imprints = $4 WHERE id = $1 AND imprints = $5";
        let parameters = [
            value(old.id),
            value(&new.path),
            value(&new.file_hash),
            value(&new.imprints),
            value(&old.imprints),
        ];
        self.sql.execute(statement, &parameters).map(drop)
    }

    pub(super) fn drop_if_unused(&self, anchor: Id) -> Result<(), Error> {
        let statement = "
            DELETE FROM anchors WHERE id = $1
                AND NOT EXISTS (SELECT 1 FROM notes WHERE anchor = $1)
                AND NOT EXISTS (SELECT 1 FROM comments WHERE anchor = $1)
                AND NOT EXISTS (SELECT 1 FROM lineage WHERE heir = $1 OR origin = $1)";
        self.sql.execute(statement, &[value(anchor)]).map(drop)
    }

    pub fn lineage(&self) -> Result<Vec<Lineage>, Error> {
        self.select("ORDER BY created, heir, origin", &[])
    }

    pub fn relate(&self, lineage: &Lineage) -> Result<(), Error> {
        self.insert(lineage).map(drop)
    }

    /// False if they were not related.
    pub fn remove_lineage(&self, heir: Id, origin: Id) -> Result<bool, Error> {
        let statement = "DELETE FROM lineage WHERE heir = $1 AND origin = $2";
        Ok(self.sql.execute(statement, &[value(heir), value(origin)])? > 0)
    }
}
