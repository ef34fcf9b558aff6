//! Answers that are worked out behind the pages, and kept for as long as what they were made from stays the same.
//!
//! A page waits for an answer only until its deadline. The work goes on, and the page's next visit finds it done.
//! However many ask, one thread works.

use std::any::Any;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use callweave_operations::Failure;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::visit::Halt;

/// The answers about a much-used symbol take a megabyte or two, and most take a few kilobytes.
const MOST_KEPT: usize = 200;
/// When one must go, a millisecond of work counts as much as having been used this many milliseconds later.
const WORTH_OF_WORK: u32 = 1_000;
/// Long enough for the page that waited to come back for it, and short enough that a passing fault passes.
const LIFE_OF_A_FAILURE: Duration = Duration::from_secs(3);
/// What a command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Reports have a lane of their own, so that they never hold up a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    Quick,
    /// Reads the whole project.
    Report,
}

impl Lane {
    fn width(self) -> usize {
        match self {
            Self::Quick => 6,
            Self::Report => 2,
        }
    }
}

type Value = Result<Arc<dyn Any + Send + Sync>, Arc<Failure>>;

#[derive(Default)]
pub(crate) struct Kept {
    shelf: Mutex<Shelf>,
    finished: Condvar,
}

#[derive(Default)]
struct Shelf {
    done: HashMap<String, Done>,
    running: Vec<(String, Lane)>,
}

struct Done {
    basis: u64,
    value: Value,
    took: Duration,
    made: Instant,
    used: Instant,
}

impl Kept {
    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock()
    }

    /// `basis` is a digest of all that the answer is made from.
    pub fn get<T: Send + Sync + 'static>(
        self: &Arc<Self>,
        (key, basis, lane): (String, u64, Lane),
        deadline: Option<Instant>,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<Arc<T>, Halt> {
        let key = format!("{} {key}", std::any::type_name::<T>());
        let (mut shelf, mut work) = (self.shelf(), Some(work));
        loop {
            let is_good =
                |it: &&mut Done| it.value.is_ok() || it.made.elapsed() < LIFE_OF_A_FAILURE;
            // One that this visit began may have been replaced by a later one, which is no less fresh.
            let has_ended = work.is_none() && !shelf.running.iter().any(|it| it.0 == key);
            if let Some(done) = shelf
                .done
                .get_mut(&key)
                .filter(|it| has_ended || it.basis == basis && is_good(it))
            {
                done.used = Instant::now();
                let value = done.value.clone().map_err(Halt::Failed)?;
                return Ok(value.downcast().expect("the key names the type"));
            } else if has_ended {
                return Err(Halt::Pending);
            }
            // Work on an earlier state ends first, so that a run of edits cannot fill the lane.
            let is_taken = shelf.running.iter().any(|it| it.0 == key);
            let has_room = shelf.running.iter().filter(|it| it.1 == lane).count() < lane.width();
            if let Some(work) = work.take_if(|_| !is_taken && has_room) {
                let (kept, name) = (self.clone(), key.clone());
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                let begun = thread.spawn(move || kept.run(name, basis, work));
                begun.map_err(|it| Failure::Crashed(it.to_string()))?;
                shelf.running.push((key.clone(), lane));
            }
            match deadline.map(|it| it.saturating_duration_since(Instant::now())) {
                None => self.finished.wait(&mut shelf),
                Some(Duration::ZERO) => return Err(Halt::Pending),
                Some(left) => _ = self.finished.wait_for(&mut shelf, left),
            }
        }
    }

    fn run<T: Send + Sync + 'static>(
        &self,
        key: String,
        basis: u64,
        work: impl FnOnce() -> Result<T, Failure>,
    ) {
        let began = Instant::now();
        let crashed = |_| {
            Err(Failure::Crashed(
                "the server's log has the cause".to_owned(),
            ))
        };
        let value = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(crashed);
        let value: Value = value.map(|it| Arc::new(it) as _).map_err(Arc::new);
        let (made, mut shelf) = (Instant::now(), self.shelf());
        shelf.running.retain(|it| it.0 != key);
        if shelf.done.len() >= MOST_KEPT {
            let cheapest = shelf
                .done
                .iter()
                .min_by_key(|(_, it)| it.used + it.took * WORTH_OF_WORK);
            let cheapest = cheapest.map(|it| it.0.clone()).unwrap_or_default();
            shelf.done.remove(&cheapest);
        }
        shelf.done.insert(
            key,
            Done {
                basis,
                value,
                took: made - began,
                made,
                used: made,
            },
        );
        self.finished.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::mpsc;

    use super::*;

    fn question(basis: u64) -> (String, u64, Lane) {
        ("question".to_owned(), basis, Lane::Quick)
    }

    #[test]
    fn many_askers_share_one_run_until_the_basis_changes() {
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        let kept = Arc::<Kept>::default();
        let ask = |basis| {
            *kept
                .get(question(basis), None, || {
                    Ok(RUNS.fetch_add(1, Ordering::SeqCst))
                })
                .ok()
                .unwrap()
        };
        thread::scope(|scope| (0..16).for_each(|_| drop(scope.spawn(|| assert_eq!(ask(1), 0)))));
        assert_eq!([ask(2), ask(2), ask(1)], [1, 1, 2]);
    }

    #[test]
    fn work_outlasts_a_deadline_and_is_found_by_the_next_visit() {
        let (kept, (release, released)) = (Arc::<Kept>::default(), mpsc::channel());
        let first = kept.get(question(1), Some(Instant::now()), move || {
            Ok(released.recv().unwrap())
        });
        assert!(matches!(first, Err(Halt::Pending)));
        release.send(7_u8).unwrap();
        assert_eq!(*kept.get(question(1), None, || Ok(0_u8)).ok().unwrap(), 7);
    }

    #[test]
    fn a_crash_is_a_failure_and_frees_its_lane() {
        let kept = Arc::<Kept>::default();
        for basis in 0..10 {
            let crashed = kept.get::<()>(question(basis), None, || panic!("on purpose"));
            assert!(matches!(crashed, Err(Halt::Failed(it)) if matches!(*it, Failure::Crashed(_))));
        }
    }
}
