//! Looking after a project's folder. These calls take a path and no learner, since a damaged project has none.

mod backup;
mod check;
mod salvage;

pub use backup::backup;
pub use check::{Checkup, Fault, check};
pub use salvage::{Salvage, salvage};

/// The text under a key of `askless.toml`, whatever is wrong with its other keys.
fn setting(toml: &str, key: &str) -> Option<String> {
    Some(toml::de::DeTable::parse_recoverable(toml).0.get_ref().get(key)?.get_ref().as_str()?.into())
}
