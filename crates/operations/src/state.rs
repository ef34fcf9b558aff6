//! Telling, without working an answer out again, that it would come out the same.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::OnceLock;

use callweave_history::{file_of_stage, files_of_commits};
use callweave_index::{Graph, Progress};
use callweave_notes::Notes;
use xxhash_rust::xxh3::Xxh3;

use crate::hosted::Hosting;
use crate::settled::verdicts;
use crate::{Failure, Project};

/// A digest of each thing that answers are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The files, the settings and the settled calls.
    pub code: u64,
    /// `HEAD` and the other references.
    pub commits: u64,
    pub stage: u64,
    pub notes: u64,
    pub usage: u64,
}

#[derive(Default)]
struct FilesDigest(OnceLock<u64>);

fn digest(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = Xxh3::new();
    parts.into_iter().for_each(|it| it.hash(&mut hasher));
    hasher.finish()
}

fn of_graph(graph: &Graph) -> u64 {
    let files = graph.files().listed();
    let files = files.map(|(_, it)| (&it.path, it.hash, it.skipped.map(|it| it as u8)));
    *graph.memo::<FilesDigest>().0.get_or_init(|| digest(files))
}

/// No file is opened: closing the notes' file would release the locks that SQLite holds on it.
fn of_metadata(files: impl IntoIterator<Item = impl AsRef<Path>>) -> u64 {
    digest(files.into_iter().map(|file| {
        let metadata = file.as_ref().metadata().ok();
        let stamp = metadata.map(|it| (it.len(), it.modified().ok(), it.created().ok()));
        (file.as_ref().to_owned(), stamp)
    }))
}

impl Project {
    /// Brings the index up to date.
    pub fn state(&self, progress: &dyn Progress) -> Result<State, Failure> {
        if let Some(Hosting { snapshot, desk }) = &self.hosting {
            let code = digest([snapshot.root.path()]);
            return Ok(State {
                code,
                commits: 0,
                stage: 0,
                notes: desk.notes_revision() as u64,
                usage: 0,
            });
        }
        let files = self.run(progress, |session| Ok(of_graph(session.graph()?)))?;
        let settings = self.settings().into_iter().map(|it| it.value);
        let rules = format!(
            "{:?} {:?}",
            self.settings.boundaries, self.settings.dead_code
        );
        let settled = verdicts(self).map(|it| it.revision());
        Ok(State {
            code: digest([(files, digest(settings), rules, settled)]),
            commits: of_metadata(files_of_commits(&self.root)),
            stage: of_metadata(file_of_stage(&self.root)),
            notes: of_metadata(
                self.notes_folder()
                    .iter()
                    .flat_map(|it| Notes::files_in(it)),
            ),
            usage: of_metadata(self.usage_logs().into_iter().flatten()),
        })
    }
}
