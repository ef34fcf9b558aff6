//! How far the work on a project has come, for those who tire of waiting.

use callweave_index::{Progress, Stage};
use parking_lot::Mutex;

#[derive(Default)]
pub struct Tracker(Mutex<Option<State>>);

struct State {
    stage: Stage,
    done: usize,
    files: usize,
}

impl Tracker {
    /// `None` when no update is under way.
    pub fn describe(&self) -> Option<String> {
        self.0
            .lock()
            .as_ref()
            .map(|State { stage, done, files }| match files {
                0 => stage.phrase().to_owned(),
                _ => format!("{}: {done} of {files} files", stage.phrase()),
            })
    }
}

impl Progress for Tracker {
    fn begin(&self, stage: Stage, files: usize) {
        let mut state = self.0.lock();
        // A call that waits on this server's own indexing must not hide how far that has come.
        if stage != Stage::Waiting || state.is_none() {
            let done = 0;
            *state = Some(State { stage, done, files });
        }
    }

    fn step(&self) {
        if let Some(state) = &mut *self.0.lock() {
            state.done += 1;
        }
    }

    fn end(&self) {
        *self.0.lock() = None;
    }
}
