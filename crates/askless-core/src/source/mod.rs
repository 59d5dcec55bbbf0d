//! Where questions come from. A source decides which rows a score is shown.

mod focus;
mod neighbours;
mod pool;
mod scan;

pub use pool::Pool;

pub(crate) use focus::Focus;
pub(crate) use neighbours::{Near, References};
pub(crate) use scan::{Candidate, Closed, best_rows, map_tiles};
