//! Active learning: chooses the next row to label or the next experiment to run, so that a good model takes
//! fewer answers.
//!
//! A [`Learner`] holds a pool of rows or a space of inputs. [`ask`](Learner::ask) gives the questions most worth
//! answering, [`tell`](Learner::tell) records the answers, and [`predict`](Learner::predict) and
//! [`export`](Learner::export) give the results.
//!
//! ```
//! use std::sync::Arc;
//!
//! use askless::{Learner, Settings, Table};
//!
//! // A thousand points on a line, and an oracle that knows where one class ends.
//! let points: Vec<f32> = (0..1000).map(|row| (row * 379 % 1000) as f32 / 10.0).collect();
//! let oracle = |row: usize| if points[row] > 61.0 { "high" } else { "low" };
//!
//! let pool = Table::from_matrix("the points", Arc::new(points.clone()), 1000, 1)?;
//! let mut learner = Learner::new(&pool, Settings::classify("level"))?;
//! for _ in 0..5 {
//!     let questions = learner.ask(4)?;
//!     learner.tell(questions.iter().map(|question| (&question.id, oracle(question.position))))?;
//! }
//!
//! let new = Table::from_matrix("new points", Arc::new(vec![50.0_f32, 70.0]), 2, 1)?;
//! assert!(learner.predict(&new)?.predicted().eq(["low", "high"]));
//! # Ok::<(), askless::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | keep a project in a folder that the command line and Python can open | [`Learner::init`], [`Learner::open`] |
//! | verify, copy or rescue such a folder | [`check`], [`backup`], [`salvage`] |
//! | let a function or a [`Command`] answer | [`Learner::run`] |
//! | decide about rows as they pass | [`Learner::offer`] |
//! | let several people answer while the model trains | [`Learner::desk`] |
//! | find an optimum or a Pareto front | [`Settings::minimize`], [`Learner::best`] |
//! | read and write tables | [`read`], [`write`](fn@write), [`Table`] |
//! | take the fitted model away | [`Learner::classifier`] |
//! | plot what has been learned | [`Learner::report`] |
//! | compare strategies on known answers | [`simulate`] |
//! | choose a batch from another model's outputs | [`select`] |
//! | bring your own model or score | [`custom`] |

mod classes;
mod classifier;
mod command;
pub mod custom;
mod echo;
mod encoding;
mod error;
mod files;
mod folders;
mod formula;
mod hypotheses;
mod ids;
mod learner;
pub mod names;
mod points;
mod predictions;
mod project;
mod replies;
mod report;
mod select;
mod settings;
mod simulate;
mod task_lines;
mod terms;
mod threads;
mod upkeep;
pub mod wording;

pub use askless_core::regression::{Aim, Prediction};
pub use askless_core::stop::{Estimate, Trend};
pub use askless_core::{self as core, Interrupt, catalogue};
pub use askless_data::{self as data, Picture, Reading, Role, Table, Task, set_progress};

pub use classes::ClassType;
pub use classifier::Classifier;
pub use command::Command;
pub use error::{Error, Result};
pub use files::{Files, read, write};
pub use formula::Argument;
pub use hypotheses::{Hypotheses, Verdicts};
pub use learner::desk::{self, Desk};
pub use learner::{
    Accuracy, Added, Best, BestResult, BestSoFar, Between, Campaign, Certificate, ClassAccuracy, ClassCount,
    Correction, Doubt, Ending, ErrorGroup, EstimatedError, Forecast, FrontEstimate, Job, Learner, Match,
    Milestone, Offered, Outcome, Outlier, OutputStatus, Question, Ranking, Recall, Review, RoundMatch, Run,
    RunProgress, Sobol, Spend, Status, StreamStatus, Told, Undone, VersionSpace,
};
pub use predictions::Predictions;
pub use project::FORMAT_VERSION;
pub use report::Report;
pub use select::{Selection, select};
pub use settings::{
    Calculation, Fidelity, Find, Function, Hit, Input, Method, Model, Objective, PerOutput, Region, Settings,
    Stop, Strategy, Tolerance, Values,
};
pub use simulate::{Curve, Curves, Plan, Point, Simulation, simulate};
pub use task_lines::in_lines;
pub use threads::{in_threads, set_threads};
pub use upkeep::{Checkup, Fault, Salvage, backup, check, salvage};

/// This library's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The guide's examples run as documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference/rust.md")]
struct Guide;
