//! What is wanted of the outputs, which places may be asked, and what answers cost and are worth.

use std::sync::Arc;

use super::{Constraint, Place, Region};
use crate::{Error, Result};

/// The most levels of fidelity.
const MOST_FIDELITIES: usize = 16;

/// What is wanted of one output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// An accurate surrogate.
    Accuracy,
    /// Where it crosses this value.
    Crossing(f64),
    /// Its least value. With several objectives, their Pareto front.
    Least {
        /// No greater value is of interest.
        worst: Option<f64>,
    },
    /// Its greatest value.
    Greatest {
        /// No lesser value is of interest.
        worst: Option<f64>,
    },
    /// A result is feasible only where this output is 0 or less.
    Limit,
    /// It is the logarithm of what the answer cost, as a multiple of [`Goal::cost`].
    Cost,
    /// Nothing: it is only recorded and predicted.
    Record,
}

impl Aim {
    /// Whether it is to be minimised or maximised.
    pub fn is_objective(self) -> bool {
        matches!(self, Self::Least { .. } | Self::Greatest { .. })
    }

    /// What readings are multiplied by before a model sees them, so that less is always better.
    pub(crate) fn sign(self) -> f64 {
        if matches!(self, Self::Greatest { .. }) { -1.0 } else { 1.0 }
    }

    pub(crate) fn threshold(self) -> Option<f64> {
        if let Self::Crossing(threshold) = self { Some(threshold) } else { None }
    }

    /// The worst value of interest, multiplied by the sign.
    pub(crate) fn worst(self) -> Option<f64> {
        let (Self::Least { worst } | Self::Greatest { worst }) = self else { return None };
        worst.map(|worst| self.sign() * worst)
    }

    /// Whether the questions seek where it is low.
    pub(crate) fn is_optimised(self) -> bool {
        self.is_objective() || self == Self::Limit
    }

    /// Whether the surrogate itself is wanted.
    pub(crate) fn is_mapped(self) -> bool {
        matches!(self, Self::Accuracy | Self::Crossing(_))
    }
}

/// What an answer costs at a place and a level of fidelity, counted from the cheapest. It is 0 or more.
pub type Cost = Arc<dyn Fn(&Place, usize) -> Result<f64> + Send + Sync>;

/// What an answer is worth, given its place, every output, and the first objective's best value so far.
pub type Value = Arc<dyn Fn(&Place, &[f64], f64) -> Result<f64> + Send + Sync>;

/// What is wanted.
#[derive(Clone)]
pub struct Goal {
    /// An entry for each output.
    pub aims: Vec<Aim>,
    /// Where accuracy matters.
    pub region: Region,
    /// What every question must satisfy.
    pub constraints: Vec<Constraint>,
    /// How many levels can answer. The last is the truth.
    pub fidelities: usize,
    /// Without one, every answer costs the same.
    pub cost: Option<Cost>,
    /// For the strategy `value`. Without one, an answer is worth its improvement.
    pub value: Option<Value>,
}

impl Goal {
    /// These aims, with no constraint, at one fidelity and one cost.
    pub fn new(aims: Vec<Aim>) -> Self {
        Self {
            aims,
            region: Region::Everywhere,
            constraints: Vec::new(),
            fidelities: 1,
            cost: None,
            value: None,
        }
    }

    /// An accurate surrogate of each output, everywhere.
    pub fn accurate(outputs: usize) -> Self {
        Self::new(vec![Aim::Accuracy; outputs])
    }

    pub(super) fn check(&self) -> Result<()> {
        let mut levels = self.aims.iter().filter_map(|aim| aim.threshold().or(aim.worst()));
        let problem = if self.aims.is_empty() || levels.any(|level| !level.is_finite()) {
            "a goal needs an output, and any threshold or worst value must be finite".into()
        } else if !(1..=MOST_FIDELITIES).contains(&self.fidelities) {
            format!("there may be 1 to {MOST_FIDELITIES} fidelities, not {}", self.fidelities)
        } else {
            return Ok(());
        };
        Err(Error::Shape(problem))
    }

    /// The level that is the truth.
    pub(crate) fn top(&self) -> usize {
        self.fidelities - 1
    }

    pub(crate) fn level_of(&self, place: &Place) -> usize {
        if let Place::Rough(level, _) = place { *level } else { self.top() }
    }

    /// The same row or point at this level.
    pub(crate) fn at_level(&self, place: &Place, level: usize) -> Place {
        let bare = place.bare().clone();
        if level < self.top() { Place::Rough(level, Box::new(bare)) } else { bare }
    }
}
