//! Telling the program how far a long task has come.

use std::sync::{Arc, PoisonError, RwLock};

/// A download or an embedding that is under way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Task<'a> {
    /// What is being done, such as `Embedding texts`.
    pub title: &'a str,
    /// How many texts, images or megabytes are done. The first report has 0.
    pub done: usize,
    /// How many there are. The last report has `done` equal to this, even if the task failed.
    pub total: usize,
}

type Listener = Arc<dyn Fn(Task<'_>) + Send + Sync>;

static LISTENER: RwLock<Option<Listener>> = RwLock::new(None);

/// Sets the function, one for the whole process, that hears of downloads and embeddings. At first there is none.
pub fn set_progress(listener: impl Fn(Task<'_>) + Send + Sync + 'static) {
    *LISTENER.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(listener));
}

/// Reports a task from its start until this is dropped.
pub(crate) struct Reporter {
    listener: Option<Listener>,
    title: String,
    total: usize,
}

impl Reporter {
    pub fn start(title: String, total: usize) -> Self {
        let listener = LISTENER.read().unwrap_or_else(PoisonError::into_inner).clone();
        let reporter = Self { listener, title, total };
        reporter.reach(0);
        reporter
    }

    pub fn reach(&self, done: usize) {
        if done < self.total {
            self.report(done);
        }
    }

    fn report(&self, done: usize) {
        if let Some(listener) = self.listener.as_ref().filter(|_| self.total > 0) {
            listener(Task { title: &self.title, done, total: self.total });
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.report(self.total);
    }
}
