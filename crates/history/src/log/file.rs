//! What a history says of one file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use callweave_facts::decode;
use serde::Serialize;

use super::changes::Kind;
use super::ledger::Node;
use super::lineage::{LineageId, Touch};
use super::{History, RECENT_DAYS, day};
use crate::addresses::masked_text;

const SECONDS_TO_A_DAY: i64 = 24 * 60 * 60;
/// Twice may be chance.
const LEAST_SHARED_COMMITS: u32 = 3;
/// Of the mean of the two files' commits, in percent. A change log, which changes with everything, falls short for all
/// but the files that make up most of it.
const LEAST_SHARED_PART: u32 = 25;

#[derive(Clone, Copy)]
pub struct FileHistory<'h> {
    pub(super) history: &'h History,
    lineage: Option<LineageId>,
}

/// Merges are not counted.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Churn {
    pub commits: u32,
    /// Those within [`RECENT_DAYS`] of `HEAD`.
    pub recent: u32,
    /// Those by bots.
    pub by_bots: u32,
    /// Further commits, which `.git-blame-ignore-revs` lists.
    pub ignored: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Author {
    pub name: String,
    pub commits: u32,
    /// Of the commits that people made.
    pub percent: u32,
}

/// A file that changes with another.
#[derive(Clone, Debug, Serialize)]
pub struct Companion {
    pub file: String,
    /// How many changed both.
    pub commits: u32,
}

/// A commit as an answer names it.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub id: String,
    pub date: String,
    pub author: String,
    pub subject: String,
}

impl History {
    /// A path that no commit touched has an empty one.
    pub fn file(&self, path: &str) -> FileHistory<'_> {
        FileHistory {
            history: self,
            lineage: (self.ledger.find_path(path)).and_then(|it| self.lineages.find(it)),
        }
    }

    /// Subjects are not cached, since few are ever shown.
    pub(super) fn summary(&self, node: Node) -> Summary {
        let id = self.ledger.id(node);
        let commit = self.repository.find_commit(id).ok();
        let message = commit.as_ref().map(|it| decode(it.message_raw_sloppy()));
        let subject = message.as_ref().and_then(|it| it.trim().lines().next());
        let author = self.ledger.author(node).map(|it| self.mailmap.name_of(it));
        Summary {
            id: id.to_string(),
            date: day(self.ledger.time(node)),
            author: author.unwrap_or_default().to_owned(),
            subject: masked_text(subject.unwrap_or_default()),
        }
    }
}

impl<'h> FileHistory<'h> {
    /// Newest first, with the ignored ones.
    pub(super) fn touches(self) -> impl Iterator<Item = &'h Touch> {
        self.history.lineages.touches(self.lineage)
    }

    fn commits(self) -> impl Iterator<Item = Node> {
        (self.touches().filter(|it| !it.is_ignored)).map(|it| it.commit)
    }

    pub fn churn(self) -> Churn {
        let History {
            ledger,
            mailmap,
            order,
            ..
        } = self.history;
        let window = i64::from(RECENT_DAYS) * SECONDS_TO_A_DAY;
        let since = ledger.time(order[0]).saturating_sub(window);
        let mut churn = Churn::default();
        for touch in self.touches() {
            if touch.is_ignored {
                churn.ignored += 1;
                continue;
            }
            let author = ledger.author(touch.commit);
            churn.commits += 1;
            churn.recent += u32::from(ledger.time(touch.commit) >= since);
            churn.by_bots += u32::from(author.is_some_and(|it| mailmap.is_bot(it)));
        }
        churn
    }

    /// The people, with the most commits first.
    pub fn authors(self) -> Vec<Author> {
        let History {
            ledger, mailmap, ..
        } = self.history;
        let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
        let signatures = self.commits().filter_map(|it| ledger.author(it));
        for signature in signatures.filter(|it| !mailmap.is_bot(it)) {
            *counts.entry(mailmap.name_of(signature)).or_default() += 1;
        }
        let all: u32 = counts.values().sum();
        let author = |(name, commits): (&str, u32)| Author {
            name: name.to_owned(),
            commits,
            percent: (100 * commits + all / 2) / all,
        };
        let mut authors: Vec<Author> = counts.into_iter().map(author).collect();
        authors.sort_by_key(|it| Reverse(it.commits));
        authors
    }

    /// With the most shared commits first. Some may no longer exist.
    pub fn companions(self) -> Vec<Companion> {
        let History {
            ledger, lineages, ..
        } = self.history;
        let own = (self.lineage).map_or(0, |it| lineages.get(it).focused_commits);
        let mut others: Vec<LineageId> = lineages.beside(self.lineage).collect();
        others.sort_unstable();
        let companion = |run: &[LineageId]| {
            let (other, commits) = (lineages.get(run[0]), run.len() as u32);
            let is_close = commits >= LEAST_SHARED_COMMITS
                && 100 * commits >= LEAST_SHARED_PART * (own + other.focused_commits) / 2;
            (is_close && lineages.find(other.path) == Some(run[0])).then(|| Companion {
                file: ledger.path(other.path).to_owned(),
                commits,
            })
        };
        let runs = others.chunk_by(|a, b| a == b);
        let mut companions: Vec<Companion> = runs.filter_map(companion).collect();
        companions.sort_by(|a, b| b.commits.cmp(&a.commits).then(a.file.cmp(&b.file)));
        companions
    }

    /// Newest first.
    pub fn former_paths(self) -> Vec<String> {
        let mut paths = Vec::new();
        for touch in self.touches() {
            if let Kind::Renamed(from) = touch.change.1
                && !paths.contains(&from)
            {
                paths.push(from);
            }
        }
        let path = |it| self.history.ledger.path(it).to_owned();
        paths.into_iter().map(path).collect()
    }

    pub fn latest(self, most: usize) -> Vec<Summary> {
        let commits = self.commits().take(most);
        commits.map(|it| self.history.summary(it)).collect()
    }
}
