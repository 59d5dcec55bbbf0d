//! When to stop: estimates, which are best guesses with an interval, and certificates, which are bounds with a proof.

mod audit;
mod plan;

pub use audit::{Audit, Check, Finding, Order};
pub use plan::{Claim, Learning, Plan};
