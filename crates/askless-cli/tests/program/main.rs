//! Tests that run the real program, as a user's script would.

mod asking;
mod certifying;
mod completing;
mod content;
mod durability;
mod finding;
mod harness;
mod inventing;
mod labelling;
mod optima;
#[cfg(target_os = "linux")]
mod outgrowing;
mod pools;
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
