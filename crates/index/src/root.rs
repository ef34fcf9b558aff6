use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

/// The folder that an index covers, as a canonical path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root(PathBuf);

impl Root {
    /// The git work tree around a folder that the user named, else that folder.
    pub fn named(folder: &Path) -> Result<Self, Error> {
        let unusable = |cause| Error::NoFolder {
            path: folder.to_owned(),
            cause,
        };
        let folder = folder.canonicalize().map_err(unusable)?;
        if !folder.is_dir() {
            return Err(unusable(io::ErrorKind::NotADirectory.into()));
        }
        // A home folder that is under git for its dotfiles does not swallow the projects in it.
        let work_tree = folder
            .ancestors()
            .find(|it| it.join(".git").exists())
            .filter(|it| !holds_everything(it));
        Ok(Self(work_tree.unwrap_or(&folder).to_owned()))
    }

    /// A folder that Callweave itself made, whatever stands around it.
    pub fn exactly(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// As [`named`](Self::named) for the current folder, unless that would index a whole home or disk.
    pub fn implied() -> Result<Self, Error> {
        Self::implied_by(Path::new("."))
    }

    pub fn implied_by(folder: &Path) -> Result<Self, Error> {
        let root = Self::named(folder)?;
        if holds_everything(&root.0) {
            return Err(Error::NotAProject(root.0));
        }
        Ok(root)
    }

    /// A folder's name that stands for it among other projects. Stored data is found by it, so it never changes.
    pub fn label(&self) -> String {
        let name = self.0.file_name().unwrap_or_default().display();
        format!(
            "{name}-{:016x}",
            xxh3_64(self.0.as_os_str().as_encoded_bytes())
        )
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

/// Reads the repository's own settings alone: neither the user's nor the environment's can redirect it.
pub fn open_git(work_tree: &Path) -> gix::Result<gix::Repository> {
    gix::open_opts(work_tree, gix::open::Options::isolated())
}

fn holds_everything(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home == folder)
}

/// The addresses of its git remotes, `origin` first.
pub fn remotes_of(root: &Root) -> Vec<String> {
    let Ok(repository) = open_git(root.path()) else {
        return Vec::new();
    };
    let mut names = Vec::from_iter(repository.remote_names().iter().map(ToString::to_string));
    names.sort_by_key(|it| it != "origin");
    let url = |name: &String| {
        Some(
            repository
                .config_snapshot()
                .string(&*format!("remote.{name}.url"))?
                .to_string(),
        )
    };
    names.iter().filter_map(url).collect()
}
