//! A thread that owns a learner and does what others ask of it.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use super::Refusal;
use crate::threads::apart;
use crate::{Error, Learner, Result};

/// Work on a learner. It gives back the way to report, which is told if the work could not be kept after all.
pub(super) type Job = Box<dyn FnOnce(&mut Learner) -> Report + Send>;
type Report = Box<dyn FnOnce(Option<&Error>) + Send>;

pub(super) struct Worker {
    /// Dropped before the thread is joined, which is how it learns that it is to end.
    jobs: Sender<Job>,
    _thread: Joined,
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

impl Worker {
    pub fn start(name: &str, serve: impl FnOnce(Receiver<Job>) + Send + 'static) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let thread = std::thread::Builder::new().name(format!("askless-{name}")).spawn(|| serve(queue));
        let thread = thread.map_err(|error| Error::Threads { cause: error.to_string() })?;
        Ok(Self { jobs, _thread: Joined(Some(thread)) })
    }

    /// A worker for jobs that write. All that are waiting share one transaction, so that twenty answers
    /// cost the disk one sync; none is reported before it is on the disk.
    pub fn clerk(mut learner: Learner) -> Result<Self> {
        let threads = apart()?;
        Self::start("clerk", move |queue| {
            while let Ok(first) = queue.recv() {
                let jobs: Vec<Job> = std::iter::once(first).chain(queue.try_iter()).collect();
                threads.install(|| {
                    let held = learner.project.hold();
                    let reports: Vec<Report> = jobs.into_iter().map(|job| job(&mut learner)).collect();
                    let failure = held.and(learner.project.release()).err();
                    reports.into_iter().for_each(|report| report(failure.as_ref()));
                });
            }
        })
    }

    /// A worker for jobs that only read, and fit nothing.
    pub fn reader(mut learner: Learner) -> Result<Self> {
        let threads = apart()?;
        Self::start("reader", move |queue| {
            queue.iter().for_each(|job| threads.install(|| job(&mut learner)(None)));
        })
    }

    /// Runs `work` on the latest state of the project, and waits for it.
    pub fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Learner) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, outcome) = mpsc::channel();
        let _ = self.jobs.send(Box::new(|learner| {
            let outcome = learner.call(work);
            Box::new(move |failure| {
                let _ = reply.send(match failure {
                    Some(Error::Log { cause }) => Err(Error::Log { cause: cause.clone() }),
                    Some(other) => Err(Error::Log { cause: other.to_string() }),
                    None => outcome,
                });
            })
        }));
        outcome.recv().map_err(|_| Refusal::Closed)?
    }

    /// Wakes the worker, without waiting for it.
    pub fn nudge(&self) {
        let _ = self.jobs.send(Box::new(|_| Box::new(|_| {})));
    }
}
