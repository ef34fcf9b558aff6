//! Where a project's notes are kept.
//!
//! In git's common folder, which work trees share, `git clean` leaves alone and a move takes along. Without git they
//! are in the user's data folder, and a random token in the project leads to them after a move.

use std::fs;
use std::path::PathBuf;

use callweave_history::common_folder;
use callweave_notes::Notes;
use etcetera::BaseStrategy;

use crate::{Failure, Project, replace_file};

const TOKEN_FILE: &str = ".callweave-id";
const TOKEN_DIGITS: usize = 32;

fn data_folder() -> Result<PathBuf, Failure> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|it| Failure::Usage(format!("there is no folder for notes: {it}")))?;
    Ok(folders.data_dir().join("callweave"))
}

impl Project {
    /// The file may have come from a stranger, so it names no path itself.
    fn token(&self) -> Option<String> {
        let path = self.root.path().join(TOKEN_FILE);
        path.symlink_metadata()
            .ok()
            .filter(|it| it.is_file() && it.len() <= 4 * TOKEN_DIGITS as u64)?;
        let token = callweave_facts::decode(&fs::read(path).ok()?)
            .trim()
            .to_owned();
        (token.len() == TOKEN_DIGITS && token.bytes().all(|it| it.is_ascii_hexdigit()))
            .then_some(token)
    }

    fn folder_by_token(&self) -> Option<PathBuf> {
        let (token, data) = (self.token()?, data_folder().ok()?);
        let label = fs::read_to_string(data.join("tokens").join(token)).ok()?;
        Some(data.join("projects").join(label))
    }

    pub(crate) fn notes_folder(&self) -> Result<PathBuf, Failure> {
        match (common_folder(&self.root)?, self.folder_by_token()) {
            (Some(git), earlier) => {
                let folder = git.join("callweave");
                // The project has been put under git since.
                earlier.map_or(Ok(()), |it| Notes::adopt(&it, &folder))?;
                Ok(folder)
            }
            (None, Some(folder)) => Ok(folder),
            (None, None) => Ok(data_folder()?.join("projects").join(self.root.label())),
        }
    }

    /// For what cannot be made again. A project that cannot be written keeps its notes until it is moved.
    pub(crate) fn notes_to_keep(&self) -> Result<Notes, Failure> {
        let notes = Notes::open(&self.notes_folder()?)?;
        if common_folder(&self.root)?.is_none() && self.folder_by_token().is_none() {
            let (tokens, path) = (
                data_folder()?.join("tokens"),
                self.root.path().join(TOKEN_FILE),
            );
            let known = self.token();
            let token = known
                .clone()
                .unwrap_or_else(|| format!("{:0TOKEN_DIGITS$x}", fastrand::u128(..)));
            let registered = fs::create_dir_all(&tokens)
                .and_then(|()| replace_file(&tokens.join(&token), self.root.label().as_bytes()));
            if registered.is_ok() && known.is_none() && !path.is_symlink() {
                replace_file(&path, format!("{token}\n").as_bytes()).ok();
            }
        }
        Ok(notes)
    }
}
