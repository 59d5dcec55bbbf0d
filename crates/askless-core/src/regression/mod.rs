//! Learning numbers: surrogates and optima of a simulator over a [`Space`], or of a column of a pool.
//!
//! Both kinds of [`Source`] become the same scaled sites, so each model and score is written once.
//! A question takes one path: sites → posterior → score → batch.
//!
//! ```
//! use askless_core::catalogue;
//! use askless_core::regression::{Answer, Goal, Input, Learner, Place, Places, Progress, Source, Space};
//!
//! let space = Space::new(vec![Input::Real { low: 0.0, high: 6.0 }])?;
//! let method = catalogue::regression("auto", "auto")?;
//! let mut learner = Learner::new(Source::Space(space), method, Goal::accurate(1), 0)?;
//! let mut progress = Progress::default();
//! for _ in 0..12 {
//!     let place = learner.ask(&progress, 1)?.remove(0).place;
//!     let Place::Point(point) = &place else { unreachable!() };
//!     let readings = vec![Some(point[0].sin().into())];
//!     progress.asked += 1;
//!     progress.tell([Answer { place, readings }]);
//! }
//! let outputs = learner.predict(&progress, &Places::Points(vec![vec![2.0]]))?;
//! assert!((outputs[0].as_ref().unwrap()[0].value - 2f64.sin()).abs() < 0.01);
//! # Ok::<(), askless_core::Error>(())
//! ```

mod assess;
mod best;
mod calibration;
mod cokriging;
mod domain;
mod fit;
mod front;
mod goal;
mod learner;
pub(crate) mod model;
mod pareto;
mod progress;
mod review;
pub(crate) mod strategy;
mod surrogate;
#[cfg(test)]
mod testing;
mod wild;
mod zoom;

pub use assess::{Assessment, ErrorEstimate, Level, Sensitivity};
pub use best::{Finding, Observed, Predicted};
pub use domain::{Constraint, Input, Region, Relation, Source, Space, Spread};
pub use front::UncertainFront;
pub use goal::{Aim, Cost, Goal, Value};
pub use learner::{Learner, Method};
pub use pareto::{EXACT_OBJECTIVES, front as pareto_front, hypervolume};
pub use progress::{Answer, Place, Places, Progress, Question, Reading};
pub use review::Replayed;
pub use surrogate::Prediction;
