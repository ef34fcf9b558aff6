//! How far the work on a project has come, for those who tire of waiting.

use std::sync::{Mutex, MutexGuard, PoisonError};

use callweave_index::{Progress, Stage};

#[derive(Default)]
pub struct Tracker(Mutex<Option<State>>);

struct State {
    stage: Stage,
    done: usize,
    files: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tracker {
    /// `None` when no update is under way.
    pub fn describe(&self) -> Option<String> {
        lock(&self.0)
            .as_ref()
            .map(|State { stage, done, files }| match files {
                0 => stage.phrase().to_owned(),
                _ => format!("{}: {done} of {files} files", stage.phrase()),
            })
    }
}

impl Progress for Tracker {
    fn begin(&self, stage: Stage, files: usize) {
        let mut state = lock(&self.0);
        // A call that waits on this server's own indexing must not hide how far that has come.
        if stage != Stage::Waiting || state.is_none() {
            let done = 0;
            *state = Some(State { stage, done, files });
        }
    }

    fn step(&self) {
        if let Some(state) = &mut *lock(&self.0) {
            state.done += 1;
        }
    }

    fn end(&self) {
        *lock(&self.0) = None;
    }
}
