//! Tests that run the real program, as a user's script would.

mod asking;
mod certifying;
mod client;
mod completing;
mod content;
#[cfg(target_os = "linux")]
mod disks;
mod durability;
mod finding;
mod formats;
mod fuzzing;
mod harness;
mod hazards;
mod inventing;
#[cfg(unix)]
mod killing;
mod labelling;
#[cfg(target_os = "linux")]
mod limits;
mod optima;
#[cfg(target_os = "linux")]
mod outgrowing;
mod pools;
mod random;
mod reports;
mod results;
#[cfg(unix)]
mod running;
mod settings;
mod simulating;
mod spaces;
mod stopping;
mod streaming;
mod surrogates;
mod telling;
mod upkeep;
