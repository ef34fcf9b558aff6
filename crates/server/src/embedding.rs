//! Embedding behind the answers. It stops with the server, and the next one goes on from there.

use std::collections::HashSet;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use callweave_index::Root;
use callweave_operations::Project;
use parking_lot::Mutex;

/// Keeps a file that cannot be read from being tried without a pause.
const REST: Duration = Duration::from_millis(200);

/// The projects that are being embedded.
#[derive(Clone, Default)]
pub(crate) struct Embedding(Arc<Mutex<HashSet<Root>>>);

impl Embedding {
    /// A failure ends the work until the next call, whose own answer reports it.
    pub fn resume(&self, project: Project) {
        if !project.has_model() {
            return;
        }
        let busy = Arc::clone(&self.0);
        let root = project.root().clone();
        if busy.lock().insert(root.clone()) {
            thread::spawn(move || {
                while matches!(project.embed_some(), Ok(true)) {
                    thread::sleep(REST);
                }
                busy.lock().remove(&root);
            });
        }
    }
}
