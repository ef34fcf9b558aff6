//! A cache of folders that processes share, from which the least recently used are removed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use callweave_operations::Failure;

const VARIABLE: &str = "CALLWEAVE_CACHE_GB";
/// For clones, and as much for snapshots.
const USUAL_GIGABYTES: u64 = 10;

/// A folder that is not removed for as long as this lives.
pub(crate) struct Held {
    pub path: PathBuf,
    lock: File,
}

pub(crate) fn unusable(cause: std::io::Error) -> Failure {
    crate::log(format_args!("cache: {cause}"));
    Failure::Unavailable("the server's cache cannot be used; its log has the cause".to_owned())
}

pub(crate) fn bytes_in(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries
        .filter_map(|it| it.metadata().ok())
        .map(|it| it.len())
        .sum()
}

impl Held {
    /// The folder may not be there yet. With `alone`, it waits for all others that hold it.
    pub fn take(cache: &Path, name: &str, alone: bool) -> Result<Self, Failure> {
        let take = || {
            fs::create_dir_all(cache)?;
            loop {
                let path = cache.join(format!("{name}.lock"));
                let lock = File::options()
                    .create(true)
                    .truncate(false)
                    .write(true)
                    .open(&path)?;
                if alone {
                    lock.lock()
                } else {
                    lock.lock_shared()
                }?;
                // One that was removed meanwhile locks nothing.
                lock.set_modified(SystemTime::now())?;
                if path.metadata().and_then(|it| it.modified()).ok()
                    == lock.metadata().and_then(|it| it.modified()).ok()
                {
                    return Ok(Self {
                        path: cache.join(name),
                        lock,
                    });
                }
            }
        };
        take().map_err(unusable)
    }

    /// Notes its size, and makes room for it. A failure only leaves the cache larger.
    pub fn trim_around(&self) {
        self.lock.set_len(bytes_in(&self.path) >> 20).ok();
        let most = std::env::var(VARIABLE)
            .ok()
            .and_then(|it| it.trim().parse().ok())
            .unwrap_or(USUAL_GIGABYTES);
        trim(
            self.path.parent().unwrap_or(&self.path),
            most.saturating_mul(1 << 10),
        );
    }
}

fn locks_in(cache: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(cache).into_iter().flatten().flatten();
    entries
        .map(|it| it.path())
        .filter(|it| it.extension().is_some_and(|it| it == "lock"))
}

/// False if someone holds it.
fn remove(lock: &Path) -> bool {
    let held = File::open(lock).ok().filter(|it| it.try_lock().is_ok());
    held.is_some_and(|_held| {
        fs::remove_dir_all(lock.with_extension("")).ok();
        fs::remove_file(lock).is_ok()
    })
}

pub(crate) fn discard(cache: &Path, is_unwanted: impl Fn(&str) -> bool) {
    for lock in locks_in(cache) {
        if lock
            .file_stem()
            .and_then(|it| it.to_str())
            .is_some_and(&is_unwanted)
        {
            remove(&lock);
        }
    }
}

/// A lock's length is its folder's size in whole megabytes, so one listing gives all sizes.
fn trim(cache: &Path, most_megabytes: u64) {
    let mut locks = Vec::from_iter(locks_in(cache).filter_map(|it| {
        it.metadata()
            .ok()
            .map(|found| (found.modified().ok(), found.len() + 1, it))
    }));
    locks.sort();
    let mut total: u64 = locks.iter().map(|it| it.1).sum();
    for (_, megabytes, path) in locks {
        if total > most_megabytes && remove(&path) {
            total -= megabytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_that_no_one_holds_goes_first() {
        let cache = tempfile::tempdir().unwrap();
        let mut held =
            Vec::from_iter(["a", "b", "c"].into_iter().zip(1..).map(|(name, second)| {
                let held = Held::take(cache.path(), name, false).unwrap();
                fs::create_dir(&held.path).unwrap();
                held.lock
                    .set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(second))
                    .unwrap();
                held
            }));
        held.truncate(1);
        trim(cache.path(), 2);
        assert_eq!(
            ["a", "b", "c"].map(|it| cache.path().join(it).exists()),
            [true, false, true]
        );
    }
}
