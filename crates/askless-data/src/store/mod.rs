//! What a project keeps on disk to open at once: its pool, and the pool's features.

mod cache;
mod parts;

pub use cache::{load_features, save_features};
pub(crate) use parts::Part;
pub use parts::{open_parts, stream_part, write_part};
