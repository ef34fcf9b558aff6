//! The write-ahead log stays small although someone is always reading.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use callweave_index::{Index, Limits, Patch, Root, Silent};

/// The size past which a writer waits for readers, and room for a few commits.
const MOST_LOG_BYTES: u64 = 12 << 20;
const AN_ANSWER: Duration = Duration::from_millis(100);

#[test]
fn readers_that_overlap_do_not_keep_it_from_being_emptied() {
    let folder = tempfile::tempdir().unwrap();
    let root = Root::named(folder.path()).unwrap();
    let index = &Index::new(root, None, Limits::default());
    index.refresh(&Silent).unwrap();
    thread::scope(|scope| {
        let (_writing, end) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut _reader = index.stored_as(&Patch::new()).unwrap();
            while end.recv_timeout(AN_ANSWER) == Err(RecvTimeoutError::Timeout) {
                _reader = index.stored_as(&Patch::new()).unwrap();
            }
        });
        // Each round logs most of a megabyte.
        for round in 0..20 {
            let words = (0..40_000).map(|it| format!("w{round}x{it}\n"));
            fs::write(folder.path().join("words.txt"), String::from_iter(words)).unwrap();
            index.refresh(&Silent).unwrap();
            let log = fs::metadata(index.folder().join("index.db-wal")).unwrap();
            assert!(log.len() <= MOST_LOG_BYTES, "{round}: {}", log.len());
        }
    });
}
