//! A pool in shards: Python carries the messages between the library's learner and its workers.

use std::path::PathBuf;

use askless::Interrupt;
use askless::shards::{self, Receive, Task};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyIterator};

/// An `askless._cluster.Cluster`.
pub struct Cluster(pub Py<PyAny>);

impl shards::Cluster for Cluster {
    fn run(
        &self,
        order: &[u8],
        tasks: &[Task],
        interrupt: &Interrupt,
        receive: Receive<'_>,
    ) -> askless::Result<()> {
        let start = |py: Python<'_>| {
            let tasks: Vec<_> =
                tasks.iter().map(|task| (&task.shard, PyBytes::new(py, &task.message))).collect();
            Ok(self
                .0
                .bind(py)
                .call_method1("replies", (PyBytes::new(py, order), tasks))?
                .try_iter()?
                .unbind())
        };
        let replies: Py<PyIterator> = attached(start)?;
        let next = |py: Python<'_>| {
            replies
                .bind(py)
                .clone()
                .next()
                .map(|reply| reply?.extract::<Option<PyBackedBytes>>().map_err(Into::into))
                .transpose()
        };
        let mut drain = || {
            while let Some(reply) = attached(next)? {
                interrupt.check()?;
                reply.map_or(Ok(()), |reply| receive(&reply))?;
            }
            Ok(())
        };
        drain().and(attached(|py| replies.call_method0(py, "close").map(drop)))
    }
}

/// What Dask raises comes back as itself.
fn attached<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> askless::Result<T> {
    Python::attach(work).map_err(|raised| askless::core::Error::External(raised.into()).into())
}

#[pyclass(frozen, module = "askless._native")]
pub struct Worker(shards::Worker);

#[pymethods]
impl Worker {
    #[new]
    fn new(scratch: PathBuf) -> Self {
        Self(shards::Worker::new(scratch))
    }

    fn work<'py>(&self, py: Python<'py>, order: &[u8], message: &[u8]) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &py.detach(|| self.0.work(order, message)))
    }
}
