//! Proof that nothing which a walk looked at has changed since.
//!
//! Linux queues an inotify event within the call that makes the change, so an empty queue is that proof: there
//! is no thread, no delay and no marker file. A folder is watched before it is read. Other systems deliver
//! events late, and get no watch.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use super::stamp;
use parking_lot::{Mutex, MutexGuard};
use queue::Queue;

pub(crate) struct Watch {
    queue: Queue,
    /// Set when something could not be watched.
    has_gap: AtomicBool,
    /// Files outside the tree that decide what is listed, with their stamps.
    others: Mutex<Vec<(PathBuf, Option<u64>)>>,
}

/// What is not there has a stamp too.
fn stamp_of(path: &Path) -> Option<u64> {
    let now = SystemTime::now();
    fs::metadata(path).map_or(Some(0), |it| stamp::of(&it, now))
}

impl Watch {
    pub fn new() -> Option<Self> {
        Some(Self {
            queue: Queue::new()?,
            has_gap: AtomicBool::new(false),
            others: Mutex::default(),
        })
    }

    fn others(&self) -> MutexGuard<'_, Vec<(PathBuf, Option<u64>)>> {
        self.others.lock()
    }

    /// To be called before a walk.
    pub fn restart(&self) {
        self.queue.drain();
        self.others().clear();
    }

    /// A folder with its entries, or a file that may be written through a link elsewhere.
    pub fn add(&self, path: &Path) {
        if !self.has_gap() && !self.queue.add(path) {
            self.has_gap.store(true, Ordering::Relaxed);
        }
    }

    pub fn depend_on(&self, path: PathBuf) {
        let stamp = stamp_of(&path);
        self.others().push((path, stamp));
    }

    pub fn has_gap(&self) -> bool {
        self.has_gap.load(Ordering::Relaxed)
    }

    /// After a `false`, the tree must be walked again.
    pub fn is_quiet(&self) -> bool {
        !self.has_gap()
            && !self.queue.drain()
            && self
                .others()
                .iter()
                .all(|(path, stamp)| stamp.is_some() && *stamp == stamp_of(path))
    }
}

#[cfg(target_os = "linux")]
mod queue {
    use std::fs::{self, File};
    use std::io::{ErrorKind, Read};
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
    use rustix::io::Errno;

    /// Ext, XFS, Btrfs, tmpfs, overlayfs, F2FS, ZFS and bcachefs. On others, a change may come from another
    /// machine, with no event.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xEF53,
        0x5846_5342,
        0x9123_683E,
        0x0102_1994,
        0x794C_7630,
        0xF2F5_2010,
        0x2FC1_2FC1,
        0xCA45_1A4E,
    ];
    /// A user's watches are shared with their editor.
    const SHARE_OF_WATCHES: i32 = 2;

    pub struct Queue {
        events: File,
        most_watches: i32,
    }

    impl Queue {
        pub fn new() -> Option<Self> {
            let limit = fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
            Some(Self {
                events: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
                    .ok()?
                    .into(),
                most_watches: limit.trim().parse::<i32>().ok()? / SHARE_OF_WATCHES,
            })
        }

        pub fn add(&self, path: &Path) -> bool {
            let changes = WatchFlags::ALL_EVENTS
                - WatchFlags::ACCESS
                - WatchFlags::OPEN
                - WatchFlags::CLOSE_NOWRITE;
            match inotify::add_watch(&self.events, path, changes) {
                // Watches are numbered from 1.
                Ok(number) => {
                    number <= self.most_watches
                        && rustix::fs::statfs(path)
                            .is_ok_and(|it| LOCAL_FILE_SYSTEMS.contains(&(it.f_type as u32)))
                }
                // The folder above it hears when that changes.
                Err(cause) => matches!(cause, Errno::NOENT | Errno::ACCESS),
            }
        }

        /// Whether there were any events. An overflow is one.
        pub fn drain(&self) -> bool {
            let (mut buffer, mut had_any) = ([0; 4096], false);
            loop {
                match (&self.events).read(&mut buffer) {
                    Ok(length) => had_any |= length > 0,
                    Err(cause) => return had_any || cause.kind() != ErrorKind::WouldBlock,
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod queue {
    pub enum Queue {}

    impl Queue {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn add(&self, _: &std::path::Path) -> bool {
            match *self {}
        }

        pub fn drain(&self) -> bool {
            match *self {}
        }
    }
}
