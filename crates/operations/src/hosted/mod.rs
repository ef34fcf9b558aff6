//! A project that is one commit on a team server: the same operations, on a snapshot and on notes that are kept elsewhere.
//!
//! A snapshot has the graph, the text with its secrets masked, the commits without their files, and the findings
//! that masking would hide. What needs earlier files, or a working tree, says so.

mod claims;
mod elsewhere;
mod exports;
mod flaws;
mod layout;
mod snapshot;
mod survey;

use std::sync::Arc;

use callweave_notes::book::{Book, Sql};
use serde_json::Value;

pub use self::claims::Claim;
pub(crate) use self::elsewhere::Elsewhere;
pub use self::elsewhere::{ForeignUse, Peers};
pub use self::exports::Export;
pub use self::flaws::{Flaw, Release};
pub use self::snapshot::Snapshot;
pub use self::survey::{Survey, words_of};
use crate::{Failure, Project};
pub use callweave_meaning::{Embedder, Side};
pub use callweave_wiring::{last_fixed_segment, may_serve};

/// What a server keeps of one repository, for one caller.
pub trait Desk: Send + Sync {
    /// The author of what is stored.
    fn person(&self) -> &str;
    /// Rises with every write, and is 0 before the first.
    fn notes_revision(&self) -> i64;
    /// Runs `work` once, in a transaction. Writers take turns.
    fn with_notes(
        &self,
        writes: bool,
        work: &mut dyn FnMut(&dyn Sql) -> Result<(), Failure>,
    ) -> Result<(), Failure>;
    /// Each published commit's [`Survey::figures`], the newest first.
    fn figures(&self, most: usize) -> Result<Vec<Value>, Failure>;
}

pub(crate) struct Hosting {
    pub snapshot: Arc<Snapshot>,
    pub desk: Arc<dyn Desk>,
}

impl Hosting {
    pub fn read_book<T: Default>(
        &self,
        work: impl FnOnce(&Book<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        match self.desk.notes_revision() {
            0 => Ok(T::default()),
            _ => self.in_book(false, work),
        }
    }

    pub fn in_book<T>(
        &self,
        writes: bool,
        work: impl FnOnce(&Book<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (mut work, mut result) = (Some(work), None);
        self.desk.with_notes(writes, &mut |sql| {
            result = work
                .take()
                .map(|it| it(&Book::new(sql, crate::noted::words)))
                .transpose()?;
            Ok(())
        })?;
        result.ok_or_else(|| Failure::Crashed("the notes were not opened".to_owned()))
    }
}

impl Project {
    pub fn hosted(snapshot: Arc<Snapshot>, desk: Arc<dyn Desk>) -> Result<Self, Failure> {
        let mut project = Self::at(snapshot.root.clone())?.uncounted();
        project.hosting = Some(Hosting { snapshot, desk });
        Ok(project)
    }

    pub fn is_hosted(&self) -> bool {
        self.hosting.is_some()
    }

    /// The model that the settings name, if any.
    pub fn embedder(&self) -> Result<Option<Arc<dyn Embedder>>, Failure> {
        crate::models::Models::new(&self.settings).embedder()
    }
}
