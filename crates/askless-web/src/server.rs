//! Listening, on a thread of its own.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;

use askless::Desk;
use axum::extract::DefaultBodyLimit;
use tokio::runtime::Builder;
use tokio::sync::oneshot;

use crate::api::Site;
use crate::guard::{self, Guard};
use crate::{Demo, Error, Result, api, assets, token};

/// The first port to try. Trying in order gives a restarted server the port that open pages know.
const USUAL_PORT: u16 = 8420;
const PORTS: u16 = 50;

/// Where a [`Server`] listens.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The address. The default, 127.0.0.1, lets no other machine connect.
    pub host: IpAddr,
    /// The port, or 0 for any. The default is the first that is free from 8420.
    pub port: Option<u16>,
    /// Names, beside `localhost`, by which browsers may call the server.
    pub allowed_hosts: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { host: Ipv4Addr::LOCALHOST.into(), port: None, allowed_hosts: Vec::new() }
    }
}

/// The page and the API of one project. It serves until it is dropped.
pub struct Server {
    site: Arc<Site>,
    address: SocketAddr,
    token: String,
    /// Dropping the sender ends the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Starts to serve a desk.
    pub fn start(desk: Desk, options: &Options) -> Result<Self> {
        Self::of(Site { desk, demo: None }, options)
    }

    /// Starts to serve the demonstration: handwritten ones and sevens, in a project that lives in memory.
    pub fn demo(seed: u64, options: &Options) -> Result<Self> {
        let (demo, desk) = Demo::new(seed)?;
        Self::of(Site { desk, demo: Some(demo) }, options)
    }

    fn of(site: Site, options: &Options) -> Result<Self> {
        let (site, listener) = (Arc::new(site), listen(options)?);
        let (address, token) = (listener.local_addr()?, token::of(site.desk.path())?);
        let names = options.allowed_hosts.clone();
        let guard = Arc::new(Guard { token: token.clone(), is_local: options.host.is_loopback(), names });
        let routes = api::routes()
            .with_state(Arc::clone(&site))
            .merge(assets::routes(&token, site.demo.is_some()))
            .layer(DefaultBodyLimit::max(guard::LARGEST_REQUEST))
            .layer(axum::middleware::from_fn_with_state(guard, guard::watch));

        listener.set_nonblocking(true)?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("askless-server".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, routes).into_future());
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { site, address, token, running: Some((stop, thread)) })
    }

    /// The desk that it serves.
    pub fn desk(&self) -> &Desk {
        &self.site.desk
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The secret that every request needs.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The page's address, with the token.
    pub fn link(&self) -> String {
        let mut address = self.address;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        format!("http://{address}/?token={}", self.token)
    }

    /// The link for one labeller, who is then not asked their name.
    pub fn link_for(&self, labeller: &str) -> String {
        format!("{}&name={}", self.link(), api::escaped(labeller))
    }

    /// Serves until the process is interrupted. From then on, Ctrl-C no longer ends the process by itself.
    pub fn wait_for_ctrl_c(&self) {
        let runtime = Builder::new_current_thread().enable_io().build();
        if runtime.and_then(|runtime| runtime.block_on(tokio::signal::ctrl_c())).is_err() {
            loop {
                std::thread::park();
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.site.desk.close();
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}

fn listen(options: &Options) -> Result<TcpListener> {
    let mut address = SocketAddr::new(options.host, options.port.unwrap_or(USUAL_PORT));
    loop {
        let may_move = options.port.is_none() && address.port() < USUAL_PORT + PORTS;
        match TcpListener::bind(address) {
            Err(cause) if may_move && cause.kind() == ErrorKind::AddrInUse => {
                address.set_port(address.port() + 1)
            }
            outcome => return outcome.map_err(|cause| Error::Listen { address, cause }),
        }
    }
}
