//! The pool of threads in which all of the library's parallel work runs.
//!
//! The library owns its pool, instead of using rayon's global one, because a forked child has none of
//! its parent's threads and the global pool cannot be started again.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

struct Threads {
    wanted: Option<NonZeroUsize>,
    /// The pool, and the id of the process in which its threads live.
    running: Option<(u32, Arc<ThreadPool>)>,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads { wanted: None, running: None });

thread_local! {
    static IS_APART: Cell<bool> = const { Cell::new(false) };
}

/// Sets how many threads later calls use. Results do not depend on it.
///
/// `None` is the default: `RAYON_NUM_THREADS` if that is set, else one thread for each core.
pub fn set_threads(count: Option<NonZeroUsize>) {
    let mut threads = lock();
    threads.wanted = count;
    threads.running = None;
}

/// Runs `work` in the library's threads and waits for it. The library's own calls do so themselves; this
/// is for work on a [`Table`](crate::Table) that must obey [`set_threads`] or be safe after a fork.
pub fn in_threads<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if IS_APART.get() { work() } else { pool()?.install(work) }
}

/// One thread that does all of its work itself, so that a short call never queues behind a fit.
pub(crate) fn apart() -> Result<ThreadPool> {
    started(ThreadPoolBuilder::new().num_threads(1).start_handler(|_| IS_APART.set(true)))
}

fn started(builder: ThreadPoolBuilder) -> Result<ThreadPool> {
    let builder = builder.thread_name(|index| format!("askless-{index}"));
    builder.build().map_err(|error| Error::Threads { cause: error.to_string() })
}

fn pool() -> Result<Arc<ThreadPool>> {
    let mut threads = lock();
    if let Some((_, pool)) = &threads.running {
        return Ok(Arc::clone(pool));
    }
    let pool =
        Arc::new(started(ThreadPoolBuilder::new().num_threads(threads.wanted.map_or(0, NonZeroUsize::get)))?);
    threads.running = Some((std::process::id(), Arc::clone(&pool)));
    Ok(pool)
}

fn lock() -> MutexGuard<'static, Threads> {
    let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    // Dropping a parent's pool would signal threads that do not exist here, so it is leaked.
    std::mem::forget(threads.running.take_if(|(process, _)| *process != std::process::id()));
    threads
}
