//! The latest commits.

use callweave_index::{Root, open_git};

use crate::Error;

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
                    message: commit.message_raw_sloppy().to_string(),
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
