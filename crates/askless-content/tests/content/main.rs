//! The crate through its public interface. The networks are downloaded on first use.

mod molecules;
mod networks;
mod words;
