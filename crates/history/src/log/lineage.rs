//! Following each file through its renames.
//!
//! Commits are taken oldest first. After a rename, the old path still leads to the file until something new is added
//! there. So an edit that another branch made under the old name counts, whichever of the two came first.

use std::iter;

use rustc_hash::FxHashSet;

use super::changes::Kind;
use super::ledger::{Change, Ledger, Node, PathId};

/// A commit of more files is a reformatting, a move or an import, and says nothing of which belong together.
const MOST_FOCUSED_FILES: usize = 30;

pub(super) type LineageId = u32;

/// One file, under all of its names.
pub(super) struct Lineage {
    /// The last that it was given.
    pub path: PathId,
    pub focused_commits: u32,
    latest: Option<u32>,
}

/// One commit's change to one file.
pub(super) struct Touch {
    pub commit: Node,
    pub lineage: LineageId,
    pub change: Change,
    /// Whether `.git-blame-ignore-revs` lists the commit.
    pub is_ignored: bool,
    /// Whether it is neither that nor sweeping.
    pub is_focused: bool,
    earlier: Option<u32>,
}

pub(super) struct Lineages {
    all: Vec<Lineage>,
    /// By path.
    leads_to: Vec<Option<LineageId>>,
    /// Oldest first, with those of a commit side by side.
    touches: Vec<Touch>,
}

impl Lineages {
    pub fn follow(
        ledger: &Ledger,
        newest_first: impl DoubleEndedIterator<Item = Node>,
        ignored: &FxHashSet<Node>,
    ) -> Self {
        let mut lineages = Self {
            all: Vec::with_capacity(ledger.path_count()),
            leads_to: vec![None; ledger.path_count()],
            touches: Vec::with_capacity(ledger.change_count()),
        };
        for commit in newest_first.rev() {
            let changes = ledger.changes(commit).unwrap_or_default();
            let is_ignored = ignored.contains(&commit);
            let is_focused = !is_ignored && changes.len() <= MOST_FOCUSED_FILES;
            let first = lineages.touches.len() as u32;
            for &change in changes {
                let id = lineages.changed_by(change);
                let lineage = &mut lineages.all[id as usize];
                if lineage.latest.is_some_and(|it| it >= first) {
                    continue;
                }
                lineage.focused_commits += u32::from(is_focused);
                lineages.touches.push(Touch {
                    commit,
                    lineage: id,
                    change,
                    is_ignored,
                    is_focused,
                    earlier: lineage.latest.replace(lineages.touches.len() as u32),
                });
            }
        }
        lineages
    }

    fn changed_by(&mut self, (path, kind): Change) -> LineageId {
        let has_left = |&id: &LineageId| self.all[id as usize].path != path;
        match kind {
            Kind::Added if self.leads_to[path.index()].as_ref().is_some_and(has_left) => {
                self.leads_to[path.index()] = None;
            }
            Kind::Renamed(from) => {
                let id = self.at(from);
                self.all[id as usize].path = path;
                self.leads_to[path.index()] = Some(id);
            }
            _ => {}
        }
        self.at(path)
    }

    fn at(&mut self, path: PathId) -> LineageId {
        *self.leads_to[path.index()].get_or_insert_with(|| {
            self.all.push(Lineage {
                path,
                focused_commits: 0,
                latest: None,
            });
            self.all.len() as LineageId - 1
        })
    }

    /// `None` for a path that no commit touched, or that its file has left.
    pub fn find(&self, path: PathId) -> Option<LineageId> {
        self.leads_to[path.index()].filter(|&it| self.get(it).path == path)
    }

    pub fn get(&self, id: LineageId) -> &Lineage {
        &self.all[id as usize]
    }

    fn places(&self, id: Option<LineageId>) -> impl Iterator<Item = usize> {
        let latest = id.and_then(|it| self.get(it).latest);
        iter::successors(latest, |&it| self.touches[it as usize].earlier).map(|it| it as usize)
    }

    /// Newest first.
    pub fn touches(&self, id: Option<LineageId>) -> impl Iterator<Item = &Touch> {
        self.places(id).map(|it| &self.touches[it])
    }

    /// The other files of each of its focused commits.
    pub fn beside(&self, id: Option<LineageId>) -> impl Iterator<Item = LineageId> {
        let focused = self.places(id).filter(|&it| self.touches[it].is_focused);
        focused.flat_map(|place| {
            let commit = self.touches[place].commit;
            let is_same = move |it: &&Touch| it.commit == commit;
            let before = self.touches[..place].iter().rev().take_while(is_same);
            let after = self.touches[place + 1..].iter().take_while(is_same);
            before.chain(after).map(|it| it.lineage)
        })
    }
}
