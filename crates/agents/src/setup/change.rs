//! One file's way from what it is to what it should be.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use callweave_operations::{link_target, replace_file};

use super::ledger::Ledger;
use super::pieces::{NAME, Piece, Sheet};
use crate::documents::Format;

/// Claude Code's file holds its history too, and grows to some megabytes.
const MOST_BYTES: u64 = 64 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A piece, with who wants it: `agent part`.
pub(super) type Claim = (String, Piece);

pub(super) struct Change {
    /// As the agent names it.
    pub path: PathBuf,
    real: PathBuf,
    /// `None` is for no file.
    pub before: Option<String>,
    pub after: Option<String>,
    /// What uninstalling is to give back.
    original: Option<String>,
    users: BTreeSet<String>,
    is_script: bool,
}

/// With links followed, whether or not there is a file.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let target = link_target(path);
    let there = target
        .ancestors()
        .find_map(|it| Some(it.canonicalize().ok()?.join(target.strip_prefix(it).ok()?)));
    there.unwrap_or(target).components().collect()
}

pub(super) fn read(path: &Path) -> Result<Option<String>, String> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(it) if !it.is_file() => Err("it is not a regular file".to_owned()),
        Ok(it) if it.len() > MOST_BYTES => Err(format!("it is over {} MB", MOST_BYTES >> 20)),
        _ => match String::from_utf8(fs::read(path).map_err(|it| it.to_string())?) {
            Ok(text) if !text.contains('\0') => Ok(Some(text)),
            _ => Err("it is not UTF-8; save it as that".to_owned()),
        },
    }
}

/// Without a byte order mark, and with LF if every line has CRLF.
pub(super) fn plain(text: &str) -> String {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if is_crlf(text) {
        text.replace("\r\n", "\n")
    } else {
        text.to_owned()
    }
}

fn is_crlf(text: &str) -> bool {
    text.contains('\n') && text.matches("\r\n").count() == text.matches('\n').count()
}

/// Lets `work` edit the plain form of a text, and gives the result the form that the text had.
fn rewrite(
    path: &Path,
    text: Option<&str>,
    original: Option<&str>,
    programs: &[String],
    work: impl FnOnce(&mut Sheet<'_>) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let original = original.map(plain);
    let mut sheet = Sheet {
        format: Format::of(path),
        text: text.map(plain),
        original: original.as_deref(),
        programs,
    };
    work(&mut sheet)?;
    let text = text.unwrap_or_default();
    let mark = if text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK
    } else {
        ""
    };
    Ok(sheet.text.map(|it| {
        mark.to_owned()
            + &if is_crlf(text) {
                it.replace('\n', "\r\n")
            } else {
                it
            }
    }))
}

impl Change {
    /// `root` is the project's, if the file is one of its own.
    fn begin(path: &Path, root: Option<&Path>, ledger: &Ledger) -> Result<(Self, bool), String> {
        let real = real_path(path);
        // A project's links may come from anyone.
        if root.is_some_and(|it| !real.starts_with(it)) {
            return Err("it is a link that leaves the project".to_owned());
        }
        let before = read(&real)?;
        let known = ledger
            .original(&real)
            .and_then(|it| it.map(String::from_utf8).transpose().ok());
        let is_as_written = known.is_some()
            && before
                .as_ref()
                .is_some_and(|it| ledger.is_as_written(&real, it.as_bytes()));
        let change = Self {
            path: path.to_owned(),
            users: ledger.users(&real),
            real,
            after: before.clone(),
            before,
            original: known.flatten(),
            is_script: false,
        };
        Ok((change, is_as_written))
    }

    /// `all` are the pieces of every kind that may be in the file.
    pub fn adding(
        path: &Path,
        root: Option<&Path>,
        claims: &[Claim],
        all: &[Piece],
        programs: &[String],
        ledger: &Ledger,
    ) -> Result<Self, String> {
        let (mut change, is_as_written) = Self::begin(path, root, ledger)?;
        let before = change.before.as_deref();
        change.after = rewrite(path, before, None, programs, |sheet| {
            claims.iter().try_for_each(|it| sheet.add(&it.1))
        })?;
        if change.is_needed()
            && fs::metadata(&change.real).is_ok_and(|it| it.permissions().readonly())
        {
            return Err("it is read-only".to_owned());
        }
        if change.users.is_empty() {
            // What was there before we ever were is the user's, even if it names us. Our own text is not.
            change.original = rewrite(path, before, None, programs, |sheet| {
                all.iter().try_for_each(|it| {
                    if sheet.is_ours(it) {
                        sheet.remove(it)
                    } else {
                        Ok(())
                    }
                })
            })?;
        } else if !is_as_written {
            change.original = change.without(all, programs)?;
        }
        change.users.extend(claims.iter().map(|it| it.0.clone()));
        change.is_script = claims.iter().any(|it| {
            matches!(
                it.1,
                Piece::File {
                    is_script: true,
                    ..
                }
            )
        });
        Ok(change)
    }

    pub fn removing(
        path: &Path,
        root: Option<&Path>,
        claims: &[Claim],
        all: &[Piece],
        programs: &[String],
        ledger: &Ledger,
    ) -> Result<Self, String> {
        let (mut change, is_as_written) = Self::begin(path, root, ledger)?;
        let is_recorded = !change.users.is_empty();
        change
            .users
            .retain(|user| claims.iter().all(|it| it.0 != *user));
        let (before, original) = (change.before.as_deref(), change.original.as_deref());
        // Several agents may read one skill, or one file of instructions.
        let is_shared = |piece: &Piece| {
            matches!(piece, Piece::Block { .. } | Piece::File { .. }) && !change.users.is_empty()
        };
        change.after = match before {
            _ if is_as_written && change.users.is_empty() => change.original.clone(),
            Some(text) if text.contains(NAME) || programs.iter().any(|it| text.contains(it)) => {
                rewrite(path, before, original, programs, |sheet| {
                    claims.iter().filter(|it| !is_shared(&it.1)).try_for_each(
                        |it| match is_recorded {
                            true => sheet.remove(&it.1),
                            false => sheet.remove_unrecorded(&it.1),
                        },
                    )
                })?
            }
            _ => change.before.clone(),
        };
        if !is_as_written && !change.users.is_empty() {
            change.original = change.without(all, programs)?;
        }
        Ok(change)
    }

    /// The file less all that is ours, for when the copy lacks what the user has changed since.
    fn without(&self, all: &[Piece], programs: &[String]) -> Result<Option<String>, String> {
        rewrite(
            &self.path,
            self.before.as_deref(),
            self.original.as_deref(),
            programs,
            |sheet| all.iter().try_for_each(|it| sheet.remove(it)),
        )
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    pub fn diff(&self, name: &str) -> String {
        let [old, new] = [&self.before, &self.after]
            .map(|it| it.as_ref().map_or("/dev/null", |_| name).to_owned());
        let [before, after] =
            [&self.before, &self.after].map(|it| plain(it.as_deref().unwrap_or_default()));
        diffy::DiffOptions::new()
            .set_original_filename(old)
            .set_modified_filename(new)
            .create_patch(&before, &after)
            .to_string()
    }

    /// Gives the copy of the file as it was, if one is kept.
    pub fn apply(&self, ledger: &mut Ledger) -> Result<Option<PathBuf>, String> {
        if read(&self.real)? != self.before {
            return Err("it changed while it was being edited; try again".to_owned());
        }
        self.write(ledger).map_err(|it| it.to_string())
    }

    fn write(&self, ledger: &mut Ledger) -> io::Result<Option<PathBuf>> {
        let is_kept =
            !self.users.is_empty() && (self.is_needed() || !ledger.users(&self.real).is_empty());
        let backup = self.original.as_ref().filter(|_| is_kept);
        backup.map_or(Ok(()), |it| ledger.back_up(&self.real, it.as_bytes()))?;
        match &self.after {
            _ if !self.is_needed() => {}
            Some(text) => {
                self.real
                    .parent()
                    .map_or(Ok(()), |it| ledger.make_folder(it))?;
                replace_file(&self.real, text.as_bytes())?;
            }
            None => {
                fs::remove_file(&self.real)?;
                self.real
                    .parent()
                    .filter(|it| it.ends_with(NAME))
                    .map(fs::remove_dir);
            }
        }
        #[cfg(unix)]
        if self.is_script {
            fs::set_permissions(
                &self.real,
                std::os::unix::fs::PermissionsExt::from_mode(0o755),
            )?;
        }
        match self.after.as_ref().filter(|_| is_kept) {
            Some(text) => ledger.record(
                &self.real,
                backup.is_some(),
                text.as_bytes(),
                self.users.clone(),
            ),
            None => ledger.forget(&self.real),
        }
        Ok(backup.map(|_| ledger.backup_of(&self.real)))
    }
}
