//! Where a project's notes are kept.
//!
//! In git's common folder, which work trees share, `git clean` leaves alone and a move takes along. Without git they
//! are in the user's data folder: by the project's path until something is stored that cannot be made again, and
//! from then on by a random token, which a file in the project carries through a move.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use callweave_history::common_folder;
use callweave_notes::Notes;
use etcetera::BaseStrategy;

use crate::{Failure, Project, replace_file};

const TOKEN_FILE: &str = ".callweave-id";
const TOKEN_DIGITS: usize = 32;

fn projects_folder() -> Result<PathBuf, Failure> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|it| Failure::Usage(format!("there is no folder for notes: {it}")))?;
    Ok(folders.data_dir().join("callweave").join("projects"))
}

/// The file may have come from a stranger, so it cannot name a path.
fn token_in(file: PathBuf) -> Option<String> {
    file.symlink_metadata()
        .ok()
        .filter(|it| it.is_file() && it.len() <= 4 * TOKEN_DIGITS as u64)?;
    let token = callweave_facts::decode(&fs::read(file).ok()?)
        .trim()
        .to_owned();
    (token.len() == TOKEN_DIGITS && token.bytes().all(|it| it.is_ascii_hexdigit())).then_some(token)
}

impl Project {
    /// A copy of the token, in case a clean-up removes the project's. A new folder at the same path has another.
    fn spare_token_file(&self) -> Option<PathBuf> {
        let born = self.root.path().metadata().ok()?.created().ok()?;
        let born = born.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos();
        Some(
            projects_folder()
                .ok()?
                .join(format!("{}-{born}.token", self.root.label())),
        )
    }

    fn token(&self) -> Option<String> {
        token_in(self.root.path().join(TOKEN_FILE)).or_else(|| token_in(self.spare_token_file()?))
    }

    /// A store that has been outgrown is copied to its successor.
    pub(crate) fn notes_folder(&self) -> Result<PathBuf, Failure> {
        let by_path = || Ok(projects_folder()?.join(self.root.label()));
        let by_token = self
            .token()
            .and_then(|it| Some(projects_folder().ok()?.join(it)));
        let (earlier, folder) = match (common_folder(&self.root)?, by_token) {
            (Some(git), None) => return Ok(git.join("callweave")),
            (None, None) => return by_path(),
            (Some(git), Some(earlier)) => (earlier, git.join("callweave")),
            (None, Some(folder)) => (by_path()?, folder),
        };
        Notes::adopt(&earlier, &folder)?;
        Ok(folder)
    }

    /// For what cannot be made again. A project that cannot be written keeps its notes until it is moved.
    pub(crate) fn notes_to_keep(&self) -> Result<Notes, Failure> {
        if common_folder(&self.root)?.is_none() {
            self.write_token();
        }
        Ok(Notes::open(&self.notes_folder()?)?)
    }

    /// Of several first writers, one's token stands for all.
    fn write_token(&self) -> Option<()> {
        let file = self.root.path().join(TOKEN_FILE);
        if file.symlink_metadata().is_err() {
            let token = self
                .token()
                .unwrap_or_else(|| format!("{:0TOKEN_DIGITS$x}", fastrand::u128(..)));
            let mut new = tempfile::NamedTempFile::new_in(self.root.path()).ok()?;
            writeln!(new, "{token}")
                .and_then(|()| new.as_file().sync_all())
                .ok()?;
            new.persist_noclobber(&file).ok();
        }
        let (token, spare) = (
            token_in(file)?,
            self.spare_token_file().filter(|it| !it.exists())?,
        );
        fs::create_dir_all(spare.parent()?)
            .and_then(|()| replace_file(&spare, token.as_bytes()))
            .ok()
    }
}
