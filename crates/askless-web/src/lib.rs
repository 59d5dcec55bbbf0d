//! The labelling page of askless, and its HTTP API.
//!
//! A [`Server`] puts a [`Desk`](askless::Desk) on a port. The page is inside the library, loads nothing from
//! other hosts, and uses only the API that `/api/openapi.json` describes.
//!
//! ```no_run
//! use askless::Learner;
//! use askless_web::{Options, Server};
//!
//! let desk = Learner::open("birds")?.desk(Default::default())?;
//! let server = Server::start(desk, &Options::default())?;
//! println!("Open {}", server.link());
//! server.wait_for_ctrl_c();
//! # Ok::<(), askless_web::Error>(())
//! ```

mod api;
mod assets;
mod demo;
mod error;
mod guard;
mod server;
mod token;

pub use demo::{Demo, Point, Score};
pub use error::{Error, Result};
pub use server::{Options, Server};
