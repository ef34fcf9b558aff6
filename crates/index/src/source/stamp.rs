//! Telling from a file's metadata that its bytes have not changed.

use std::fs::Metadata;
use std::hash::{Hash, Hasher};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHasher;

/// Kernels stamp files from a clock that ticks every 16 ms or faster.
const FINE_TICK: Duration = Duration::from_millis(50);
/// A file system that keeps no fractions of a second may round to two seconds.
const COARSE_TICK: Duration = Duration::from_secs(3);

/// `None` for a file so new that another write could still get the same time. `now` must be taken
/// before the metadata is.
pub(super) fn of(metadata: &Metadata, now: SystemTime) -> Option<u64> {
    let (changed, identity) = change(metadata)?;
    let tick = if changed.subsec_nanos() == 0 {
        COARSE_TICK
    } else {
        FINE_TICK
    };
    if changed + tick > now.duration_since(UNIX_EPOCH).ok()? {
        return None;
    }
    let mut hasher = FxHasher::default();
    (metadata.len(), metadata.modified().ok(), changed, identity).hash(&mut hasher);
    Some(hasher.finish())
}

/// Tools set a file's modification time back, but cannot do that to its change time.
#[cfg(unix)]
fn change(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;

    let seconds = metadata.ctime().try_into().ok()?;
    let nanoseconds = metadata.ctime_nsec().try_into().ok()?;
    Some((Duration::new(seconds, nanoseconds), metadata.ino()))
}

#[cfg(not(unix))]
fn change(metadata: &Metadata) -> Option<(Duration, u64)> {
    let modified = metadata.modified().ok()?;
    Some((modified.duration_since(UNIX_EPOCH).ok()?, 0))
}
