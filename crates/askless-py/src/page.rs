//! The labelling page, served from this process.

use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use askless::desk::{Sharing, login_name};
use askless_web::Options;
use pyo3::prelude::*;

use crate::errors::{bad_setting, exception};
use crate::learner::{Learner, Noted};

/// The host, the port, and the names by which the server may be called.
type Address = (Option<String>, Option<u16>, Vec<String>);

#[pyclass(frozen, module = "askless._native")]
pub struct Server {
    server: Mutex<Option<askless_web::Server>>,
    #[pyo3(get)]
    link: String,
    /// The link of whoever started it, who is not asked their name.
    #[pyo3(get)]
    own_link: String,
}

#[pymethods]
impl Server {
    #[staticmethod]
    fn label(
        py: Python<'_>,
        learner: &Learner,
        name: Option<String>,
        overlap: f64,
        lease: Option<f64>,
        address: Address,
    ) -> Noted<Self> {
        let (options, mut sharing) = (options(address)?, Sharing::default());
        let lease = lease.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
        (sharing.overlap, sharing.lease) = (overlap, lease.unwrap_or(sharing.lease));
        let (desk, notes) = learner.call(py, |learner| learner.desk(sharing))?;
        let server = py.detach(|| askless_web::Server::start(desk, &options));
        Ok((Self::of(server, name.or_else(login_name))?, notes))
    }

    #[staticmethod]
    fn demo(py: Python<'_>, seed: u64, address: Address) -> PyResult<Self> {
        let options = options(address)?;
        Self::of(py.detach(|| askless_web::Server::demo(seed, &options)), None)
    }

    /// The trainer may be calling the user's model, so the interpreter lock is released while it ends.
    fn close(&self, py: Python<'_>) {
        py.detach(|| drop(self.server.lock().unwrap_or_else(PoisonError::into_inner).take()));
    }
}

impl Server {
    fn of(started: askless_web::Result<askless_web::Server>, name: Option<String>) -> PyResult<Self> {
        let server = started.map_err(|error| match error {
            askless_web::Error::Project(error) => exception(error),
            error => std::io::Error::other(error.to_string()).into(),
        })?;
        let own_link = name.map_or_else(|| server.link(), |name| server.link_for(&name));
        Ok(Self { link: server.link(), own_link, server: Mutex::new(Some(server)) })
    }
}

fn options((host, port, allowed_hosts): Address) -> PyResult<Options> {
    let address = |host: String| {
        host.parse::<IpAddr>().map_err(|_| bad_setting(format!("host: \"{host}\" is not an IP address")))
    };
    let mut options = Options::default();
    options.host = host.map_or(Ok(options.host), address)?;
    (options.port, options.allowed_hosts) = (port, allowed_hosts);
    Ok(options)
}
