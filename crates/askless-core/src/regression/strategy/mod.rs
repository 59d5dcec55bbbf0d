//! Strategies for numbers. A strategy never fits: it reads the surrogates that a [`Round`] holds.

mod belief;
mod candidates;
pub(crate) mod design;
pub(crate) mod greedy;
mod hazard;
pub(crate) mod hits;
pub(crate) mod lcmd;
mod levels;
pub(crate) mod optimum;
mod output;
mod round;
mod rows;
pub(crate) mod score;

use std::fmt::Debug;
use std::sync::Arc;

pub(crate) use output::Output;
pub(crate) use round::Round;

use super::Aim;
use super::domain::Domain;
use crate::strategy::apportion;
use crate::{Error, Result};
use design::Design;
use greedy::Greedy;
use lcmd::Lcmd;
use optimum::{Optimise, value::NetValue};
use score::integrated_variance::IntegratedVariance;
use score::level_set::LevelSet;

/// The most questions in one round.
const MOST_QUESTIONS: usize = 1 << 20;
/// The most questions that a model chooses from one set of candidates, which bounds the memory.
const MOST_AT_ONCE: usize = 6000;
/// A larger batch is left to LCMD by `auto`.
const LARGE: usize = 128;

/// What a batcher cannot do without.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Need {
    Nothing,
    Space,
    /// A surrogate of any output. The rest need one too.
    Model,
    Threshold,
    Objective,
    /// The user's value of an answer, or else an objective.
    Value,
}

impl Need {
    fn is_for_a_model(self) -> bool {
        !matches!(self, Self::Nothing | Self::Space)
    }

    /// What is lacking for outputs with these aims, if anything is.
    fn lacks(self, domain: &Domain, mut aims: impl Iterator<Item = Aim>) -> Option<&'static str> {
        let (is_met, problem) = match self {
            Self::Nothing => return None,
            Self::Space => (domain.space().is_some(), "needs input ranges; for a pool, use lcmd or random"),
            Self::Threshold => (aims.any(|aim| aim.threshold().is_some()), "needs a threshold"),
            Self::Value | Self::Model if domain.goal.value.is_some() => {
                (aims.any(|aim| aim != Aim::Cost), "needs an output")
            }
            Self::Model => {
                (aims.any(|aim| aim.is_mapped() || aim.is_objective()), "needs a goal for some output")
            }
            Self::Objective => (aims.any(Aim::is_objective), "needs an output to minimize or maximize"),
            Self::Value => {
                (aims.any(Aim::is_objective), "needs a value, or an output to minimize or maximize")
            }
        };
        (!is_met).then_some(problem)
    }
}

/// Chooses a set of places.
pub(crate) trait Batcher: Debug + Send + Sync {
    /// Picks up to `count` places, and at least one unless none is open.
    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()>;

    fn need(&self) -> Need {
        Need::Model
    }

    /// Whether it would take a question from a precise local search.
    fn refines(&self) -> bool {
        false
    }
}

/// The user's value, if there is one. Otherwise improvement for objectives and accuracy for the other
/// outputs, which share the questions equally if there are both.
#[derive(Debug)]
pub(crate) struct Auto;

impl Batcher for Auto {
    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let has = |wanted: fn(Aim) -> bool| round.outputs.iter().any(|output| wanted(output.aim));
        let seeking = match (has(Aim::is_objective), has(Aim::is_mapped)) {
            (true, true) => apportion(round.progress.asked + round.picked() as u64, &[0.5, 0.5], count)[0],
            (seeks, _) => count * usize::from(seeks),
        };
        if round.domain.goal.value.is_some() {
            Optimise(NetValue).choose(round, count)
        } else if seeking > 0 {
            optimum::auto::choose(round, seeking)
        } else if has(|aim| aim.threshold().is_some()) {
            Greedy(LevelSet).choose(round, count)
        } else if round.domain.goal.fidelities == 1
            && (count > LARGE || round.outputs.iter().any(|output| output.surrogate.sampled))
        {
            // A few samples are too rough to condition on.
            Lcmd.choose(round, count)
        } else {
            Greedy(IntegratedVariance).choose(round, count)
        }
    }

    fn refines(&self) -> bool {
        true
    }
}

/// Batchers, each with its share of the questions.
#[derive(Clone, Debug)]
pub(crate) struct Strategy {
    /// As the user wrote it.
    pub text: String,
    pub parts: Vec<(Arc<dyn Batcher>, f64)>,
}

impl Strategy {
    /// For the small box of a local search.
    pub(super) fn local() -> Self {
        Self { text: "improvement".into(), parts: vec![(Arc::new(Optimise(optimum::auto::LOCAL)), 1.0)] }
    }

    pub(super) fn needs_model(&self) -> bool {
        self.parts.iter().any(|part| part.0.need().is_for_a_model())
    }

    pub(super) fn refines(&self) -> bool {
        self.parts.iter().any(|part| part.0.refines())
    }

    /// Fails if it cannot serve this source or this goal.
    pub(super) fn check(&self, domain: &Domain) -> Result<()> {
        let lacks =
            |part: &(Arc<dyn Batcher>, f64)| part.0.need().lacks(domain, domain.goal.aims.iter().copied());
        let Some(problem) = self.parts.iter().find_map(lacks) else { return Ok(()) };
        Err(Error::BadSetting {
            method: "strategy".into(),
            setting: self.text.clone(),
            problem: problem.into(),
        })
    }

    /// Picks `count` places, or all that are open. A part that needs a model fills the space until there is one.
    pub(super) fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let count = count.min(
            round.domain.size().map_or(usize::MAX, |size| size.saturating_mul(round.domain.goal.fidelities)),
        );
        if count > MOST_QUESTIONS {
            return Err(Error::Shape(format!(
                "at most {MOST_QUESTIONS} questions can be asked at once, not {count}"
            )));
        }
        let shares: Vec<f64> = self.parts.iter().map(|part| part.1).collect();
        for ((batcher, _), count) in self.parts.iter().zip(apportion(round.progress.asked, &shares, count)) {
            let (need, goal) = (batcher.need(), round.picked() + count);
            if need.is_for_a_model() {
                levels::pay(round, count)?;
            }
            let batcher: &dyn Batcher = match round.domain.space() {
                _ if need.lacks(round.domain, round.outputs.iter().map(|output| output.aim)).is_none() => {
                    &**batcher
                }
                Some(_) => &Design::Sobol,
                None => &Lcmd,
            };
            while round.picked() < goal {
                let before = round.picked();
                let most = if need.is_for_a_model() { MOST_AT_ONCE } else { usize::MAX };
                batcher.choose(round, most.min(goal - before))?;
                if round.picked() == before {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
