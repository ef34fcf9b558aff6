//! The latest commits.

use callweave_index::{Root, open_git};
use callweave_secrets::{Origin, masked};

use crate::Error;
use crate::addresses::masked_text;

/// A commit with one parent.
pub struct Commit {
    pub id: String,
    pub parent: String,
    pub message: String,
}

/// The latest commits that `HEAD` reaches, newest first. Merges are passed over, and so is a commit whose
/// parent a shallow clone lacks.
pub fn commits(root: &Root, most: usize) -> Result<Vec<Commit>, Error> {
    let read = || -> gix::Result<Vec<Commit>> {
        let repository = open_git(root.path())?;
        let newest_first = gix::revision::walk::Sorting::ByCommitTime(Default::default());
        let mut commits = Vec::new();
        for info in repository
            .head_id()?
            .ancestors()
            .sorting(newest_first)
            .all()?
        {
            let commit = info?.object()?;
            let parents: Vec<_> = commit.parent_ids().collect();
            if let [parent] = parents[..]
                && repository.has_object(parent)
            {
                commits.push(Commit {
                    id: commit.id.to_string(),
                    parent: parent.to_string(),
                    message: masked(&commit.message_raw_sloppy().to_string(), Origin::Prose).into(),
                });
            }
            if commits.len() >= most {
                break;
            }
        }
        Ok(commits)
    };
    read().map_err(Error::unreadable)
}

/// A commit on the line of first parents.
pub struct Milestone {
    pub id: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub date: String,
    pub subject: String,
}

/// `HEAD` and every `stride`th of its first parents, newest first; and whether a shallow clone cut that short.
pub fn mainline(root: &Root, most: usize, stride: usize) -> Result<(Vec<Milestone>, bool), Error> {
    let read = || -> gix::Result<(Vec<Milestone>, bool)> {
        let repository = open_git(root.path())?;
        let (mut milestones, mut commit) = (Vec::new(), repository.head_commit()?);
        for step in 0.. {
            if step % stride == 0 {
                let time = commit.time()?;
                let message = commit.message_raw_sloppy().to_string();
                milestones.push(Milestone {
                    id: commit.id.to_string(),
                    time: time.seconds,
                    date: time.format_or_unix(gix::date::time::format::SHORT),
                    subject: masked_text(message.trim_start().lines().next().unwrap_or_default()),
                });
            }
            let Some(parent) = commit
                .parent_ids()
                .next()
                .filter(|_| milestones.len() < most)
            else {
                break;
            };
            if !repository.has_object(parent) {
                return Ok((milestones, true));
            }
            commit = repository.find_commit(parent)?;
        }
        Ok((milestones, false))
    };
    read().map_err(Error::unreadable)
}
