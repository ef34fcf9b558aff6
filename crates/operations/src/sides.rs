//! The graphs before and after a change.

use std::sync::Arc;

use callweave_facts::{FileId, decode};
use callweave_history::{Applied, Repository, apply_diff};
use callweave_impact::LineMap;
use callweave_impact::review::Comparison;
use callweave_index::{Changes, Graph, Patch};

use crate::Failure;
use crate::session::Session;

pub(crate) struct Sides {
    before: Arc<Graph>,
    after: Arc<Graph>,
    resolved: Vec<FileId>,
}

/// Whether half or more of a text's lines are kept in another, as git asks of a rename.
pub(crate) fn is_mostly(old: &str, new: &str) -> bool {
    2 * LineMap::between(old.lines(), new.lines()).removed().count() <= old.lines().count()
}

impl Sides {
    /// The uncommitted or the staged changes, or with `base` all since the merge base with it.
    pub fn of_change(
        session: &Session<'_>,
        base: Option<&str>,
        staged: bool,
    ) -> Result<Self, Failure> {
        let repository = session.project.repository()?.ok_or_else(|| {
            Failure::Unanswerable(
                "this is not a git repository, so nothing counts as changed".to_owned(),
            )
        })?;
        let commit = base
            .map(|it| repository.merge_base(it))
            .transpose()?
            .or(repository.head());
        Self::since(session, &repository, commit.as_deref(), staged, |_| true)
    }

    /// The change that `undo` takes back from a graph.
    pub fn undoing(session: &Session<'_>, after: Arc<Graph>, undo: Patch) -> Result<Self, Failure> {
        // Settled calls lapse with an edit, which would look like a change of their targets.
        let after = after.unsettled();
        let before = Arc::new(after.patched(undo, session.project.settings.limits)?);
        Ok(Self {
            resolved: before.resolved_files().to_vec(),
            before,
            after,
        })
    }

    /// The same for the disk, straight after an edit. If nothing else has changed since the index was stored,
    /// that is the earlier graph, and the files that depend on the edit are resolved once rather than twice.
    pub fn of_edit(session: &Session<'_>, mut undo: Patch) -> Result<Self, Failure> {
        let stored = session.project.index.stored_as(&undo);
        let after = session.graph()?.unsettled();
        let is_only_change = |before: &Graph| {
            let [old, new] = [before, &*after].map(|graph| {
                let others = graph
                    .files()
                    .iter()
                    .filter(|it| !undo.contains_key(&it.1.path));
                others.map(|(id, file)| (id, file.hash))
            });
            let Changes {
                added,
                modified,
                removed,
                ..
            } = after.changes();
            added + modified + removed == undo.len() && old.eq(new)
        };
        if let Some(before) = stored.filter(is_only_change) {
            return Ok(Self {
                resolved: after.resolved_files().to_vec(),
                before: before.into(),
                after,
            });
        }
        undo.retain(|path, _| !after.files().skips(path));
        Self::undoing(session, after, undo)
    }

    pub fn of_diff(
        session: &Session<'_>,
        diff: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Self, Failure> {
        let disk = session.graph()?.clone();
        let narrowed = |patch: Patch| patch.into_iter().filter(|it| is_wanted(&it.0)).collect();
        // It has to fit a snapshot's text, which is masked.
        let masked = session
            .project
            .hosting
            .as_ref()
            .map(|_| callweave_secrets::masked(diff, callweave_secrets::Origin::Prose));
        Ok(
            match apply_diff(masked.as_deref().unwrap_or(diff), &disk)? {
                Applied::Already(undo) => Self::undoing(session, disk, narrowed(undo))?,
                Applied::NotYet(patch) => {
                    let Self {
                        before,
                        after,
                        resolved,
                    } = Self::undoing(session, disk, narrowed(patch))?;
                    Self {
                        before: after,
                        after: before,
                        resolved,
                    }
                }
            },
        )
    }

    /// From a commit, or from nothing, to the disk or to what is staged.
    pub fn since(
        session: &Session<'_>,
        repository: &Repository,
        commit: Option<&str>,
        is_staged: bool,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Self, Failure> {
        let disk = session.graph()?;
        let mut undo = repository.patch_to(&repository.version_at(commit)?, disk)?;
        let mut after = disk.clone();
        if is_staged {
            let staged = repository.patch_to(&repository.staged()?, disk)?;
            // Where only what is staged differs from the disk, the commit is as the disk is.
            for path in staged.keys() {
                undo.entry(path.clone()).or_insert_with(|| {
                    disk.files()
                        .find_listed(path)
                        .and_then(|_| disk.source().read(path).ok())
                });
            }
            after = disk
                .patched(staged, session.project.settings.limits)?
                .into();
        }
        // A file that was moved is listed by its new path alone.
        let arrived = undo.iter().filter(|it| it.1.is_none() && is_wanted(it.0));
        let arrived: Vec<String> = arrived
            .filter_map(|it| after.read_unmasked(after.files().find(it.0)?))
            .collect();
        let has_moved = |path: &str, bytes: &[u8]| {
            after.files().find(path).is_none()
                && arrived.iter().any(|it| is_mostly(&decode(bytes), it))
        };
        undo.retain(|path, bytes| {
            is_wanted(path) || bytes.as_ref().is_some_and(|it| has_moved(path, it))
        });
        Self::undoing(session, after, undo)
    }

    pub fn compare(&self) -> Comparison<'_> {
        Comparison::new(&self.before, &self.after, &self.resolved)
    }

    /// Whether all that was read of the index could be.
    pub fn check(&self) -> Result<(), Failure> {
        Ok(self.before.check().and(self.after.check())?)
    }
}
