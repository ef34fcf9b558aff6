//! The latest commits that changed some lines of a file.
//!
//! The lines are carried back from version to version, as `git log -L` does, through the file's latest commits only.

use std::ops::{Range, RangeInclusive};

use callweave_facts::decode;
use gix::ObjectId;
use gix::objs::TreeRefIter;
use imara_diff::{Algorithm, Diff, InternedInput};
use memchr::{memchr_iter, memmem};

use super::changes::Kind;
use super::ledger::{Node, PathId};
use super::objects::Objects;
use super::{FileHistory, History, Summary};

/// So many of the file's commits are looked at, and so many trees and versions read for them: a millisecond or two.
const MOST_SEARCHED: usize = 20;
const MOST_OBJECTS: usize = 160;
/// A larger version alone would take longer than that.
const MOST_BYTES: u64 = 512 << 10;

pub struct LineHistory {
    /// Newest first.
    pub commits: Vec<Summary>,
    /// How many of the file's commits were looked at, if earlier ones may have changed the lines too.
    pub searched: Option<usize>,
}

/// Some lines in one version of a file. They count from 0.
struct Stretch {
    /// `None` for the text on disk.
    id: Option<ObjectId>,
    text: String,
    lines: Range<u32>,
}

impl FileHistory<'_> {
    /// `text` is the file as it is now, and its `lines` count from 1.
    pub fn of_lines(self, text: &str, lines: RangeInclusive<u32>, most: usize) -> LineHistory {
        let history = self.history;
        let objects = Objects::new(&history.repository, MOST_OBJECTS);
        let mut known = Stretch {
            id: None,
            text: text.to_owned(),
            lines: lines.start().saturating_sub(1)..*lines.end(),
        };
        let (mut commits, mut searched) = (Vec::new(), 0);
        let mut is_whole = true;
        for touch in self.touches() {
            let (path, source) = match touch.change {
                (_, Kind::Deleted) => continue,
                (path, Kind::Added) => (path, None),
                (path, Kind::Modified) => (path, Some(path)),
                (path, Kind::Renamed(from)) => (path, Some(from)),
            };
            let parent = history.ledger.parents(touch.commit).first();
            let mut step = || {
                let after = history.version(touch.commit, path, &objects)?;
                if known.id != Some(after) {
                    match known.carried_to(after, &objects)?.0 {
                        Some(stretch) => known = stretch,
                        // Another branch's version, from before the lines were there.
                        None => return Some((false, false)),
                    }
                }
                let Some((source, &parent)) = source.zip(parent) else {
                    return Some((true, true));
                };
                let before = history.version(parent, source, &objects)?;
                let (earlier, is_changed) = known.carried_to(before, &objects)?;
                let is_first = earlier.map(|it| known = it).is_none();
                Some((is_changed, is_first))
            };
            let is_wanted = commits.len() < most && searched < MOST_SEARCHED;
            let Some((is_changed, is_first)) = is_wanted.then(&mut step).flatten() else {
                is_whole = false;
                break;
            };
            searched += 1;
            if is_changed && !touch.is_ignored {
                commits.push(history.summary(touch.commit));
            }
            if is_first && !touch.is_ignored {
                break;
            }
        }
        LineHistory {
            commits,
            searched: (!is_whole).then_some(searched),
        }
    }
}

impl History {
    /// The blob at a path in a commit.
    fn version(&self, commit: Node, path: PathId, objects: &Objects<'_>) -> Option<ObjectId> {
        let commit = self.repository.find_commit(self.ledger.id(commit)).ok()?;
        let mut names = self.ledger.path(path).split('/');
        names.try_fold(commit.tree_id().ok()?.detach(), |tree, name| {
            let bytes = objects.read(tree)?;
            let mut entries = TreeRefIter::from_bytes(&bytes, tree.kind()).map_while(Result::ok);
            Some(entries.find(|it| it.filename == name)?.oid.to_owned())
        })
    }
}

impl Stretch {
    /// Where the lines are in another version, if anywhere, and whether they differ. `None` if it cannot be read.
    fn carried_to(&self, id: ObjectId, objects: &Objects<'_>) -> Option<(Option<Self>, bool)> {
        objects.size(id).filter(|&it| it <= MOST_BYTES)?;
        let text = decode(&objects.read(id)?).into_owned();
        let (lines, is_changed) = match self.found_whole_in(&text) {
            Some(lines) => (lines, false),
            None => self.diffed_with(&text),
        };
        let id = Some(id);
        let stretch = (!lines.is_empty()).then_some(Self { id, text, lines });
        Some((stretch, is_changed))
    }

    /// Most commits leave the lines alone, and a search is much cheaper than a diff.
    fn found_whole_in(&self, other: &str) -> Option<Range<u32>> {
        let (own, other) = (self.text.as_bytes(), other.as_bytes());
        let start_of = |line: u32| match line.checked_sub(1) {
            None => 0,
            Some(ends) => {
                (memchr_iter(b'\n', own).nth(ends as usize)).map_or(own.len(), |it| it + 1)
            }
        };
        let wanted = own.get(start_of(self.lines.start)..start_of(self.lines.end))?;
        let only_place = |text: &[u8]| {
            let places = memmem::find_iter(text, wanted);
            let mut places = places.filter(|&it| it == 0 || text[it - 1] == b'\n');
            places.next().filter(|_| places.next().is_none())
        };
        let place = only_place(own).and(only_place(other))?;
        let first = memchr_iter(b'\n', &other[..place]).count() as u32;
        Some(first..first + self.lines.len() as u32)
    }

    fn diffed_with(&self, other: &str) -> (Range<u32>, bool) {
        let mut input = InternedInput::default();
        input.update_before(other.lines());
        input.update_after(self.text.lines());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        let Range { start, end } = self.lines;
        let (mut there, mut is_changed) = (start..end, false);
        for hunk in diff.hunks().take_while(|it| it.after.start < end) {
            let shifted = |line: u32| hunk.before.end + line.saturating_sub(hunk.after.end);
            if hunk.after.end <= start {
                there.start = shifted(start);
            } else {
                is_changed = true;
                if hunk.after.start <= start {
                    there.start = hunk.before.start;
                }
            }
            there.end = shifted(end);
        }
        (there, is_changed)
    }
}
