//! Where questions come from. A source decides which rows a score is shown.

mod excerpt;
mod focus;
mod guide;
mod guided;
mod neighbours;
mod pool;
mod scan;

pub use excerpt::{Excerpt, Shortlist, Wanted};
pub use pool::Pool;

pub(crate) use focus::Focus;
pub(crate) use neighbours::{Near, References};
pub(crate) use scan::{Candidate, Closed, Scan, map_tiles};
