use std::sync::LazyLock;

use callweave_resolve::STACK_BYTES;
use rayon::{ThreadPool, ThreadPoolBuilder};

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .thread_name(|number| format!("callweave-{number}"))
        .build()
        .expect("the system refused to start worker threads")
});

/// Runs `work`, and the parallel iterators in it, on threads with stack enough for any file.
pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    POOL.install(work)
}
