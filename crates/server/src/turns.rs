//! How many calls work on one project at once.

use std::collections::HashMap;
use std::sync::Arc;

use callweave_index::Root;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Each holds a thread, a graph and several open files. More would be no faster, as they share the workers.
const MOST_AT_ONCE: usize = 4;

/// Counted by project, so that one that is being indexed does not hold up the others.
#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<Root, Arc<Semaphore>>>);

impl Turns {
    /// Turns are given in the order in which they were asked for, and last until they are dropped.
    pub async fn take(&self, root: &Root) -> OwnedSemaphorePermit {
        let turn = self.of(root).acquire_owned().await;
        turn.expect("the semaphore is never closed")
    }

    fn of(&self, root: &Root) -> Arc<Semaphore> {
        let mut all = self.0.lock();
        // Snapshots come and go.
        all.retain(|_, it| Arc::strong_count(it) > 1);
        let new = || Arc::new(Semaphore::new(MOST_AT_ONCE));
        all.entry(root.clone()).or_insert_with(new).clone()
    }
}
