//! What is on disk and mapped rather than on the heap: a project's pool and caches, and whatever outgrows memory.

mod features;
mod keys;
mod part;
mod part_writer;
mod scratch;
mod sealed;
mod spill;
mod spool;

pub use features::{load_features, save_features};
pub use keys::SortedKeys;
pub(crate) use part::Part;
pub use part::open_parts;
pub(crate) use part_writer::stream_part;
pub use part_writer::{Draft, write_part};
pub(crate) use spill::{Spill, Spilled};
pub use spool::Spool;
