//! One output's surrogate as a function of the log.
//!
//! Its settings are tuned from nothing on the answers up to the last retuning, and it is then
//! conditioned on all of them. What is remembered only saves doing the same work again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::calibration::Calibration;
use super::cokriging::Stack;
use super::domain::Domain;
use super::model::{Data, Estimator, Tuning};
use super::surrogate::Surrogate;
use super::wild::wild;
use super::{Progress, Reading};
use crate::learner::{round_ends, stage};
use crate::numeric::mix;
use crate::{Interrupt, Result};

/// Up to this many answers, each is worth a retuning.
const ALWAYS_RETUNED: usize = 128;

/// The answers that one output's surrogate learns from, at the highest fidelity that has any.
pub(super) struct Answers<'a> {
    /// Without the wild ones, and multiplied by the aim's sign.
    pub data: Data<'a>,
    /// How many of those came before the last retuning.
    tuned: usize,
    /// Those of `data`, and the wild ones, as positions among all answers.
    pub positions: Vec<usize>,
    pub wild: Vec<usize>,
    pub level: usize,
    /// Those of the next fidelity down.
    pub lower: Option<Box<Self>>,
}

impl<'a> Answers<'a> {
    /// `None` if the output has no reading.
    pub fn new(
        domain: &'a Domain,
        progress: &Progress,
        output: usize,
        seed: u64,
        interrupt: &'a Interrupt,
    ) -> Option<Self> {
        let stack = |lower: Option<Self>, level: usize| match Self::at(
            domain,
            progress,
            (output, level),
            seed,
            interrupt,
        ) {
            Some(own) => Some(Self { lower: lower.map(Box::new), ..own }),
            None => lower,
        };
        (0..domain.goal.fidelities).fold(None, stack)
    }

    fn at(
        domain: &'a Domain,
        progress: &Progress,
        (output, level): (usize, usize),
        seed: u64,
        interrupt: &'a Interrupt,
    ) -> Option<Self> {
        let aim = domain.goal.aims[output];
        let signed = |reading: Reading| Reading { value: aim.sign() * reading.value + 0.0, ..reading };
        let answers = progress
            .answers
            .iter()
            .enumerate()
            .filter(|(_, answer)| domain.goal.level_of(&answer.place) == level);
        let readings = answers.filter_map(|(at, answer)| Some((at, signed(answer.readings[output]?))));
        let mut readings: Vec<(usize, Reading)> = readings.collect();
        let values = |readings: &[(usize, Reading)]| {
            readings.iter().map(|(_, reading)| reading.value).collect::<Vec<_>>()
        };
        let wild: Vec<usize> =
            wild(&values(&readings), aim.is_optimised()).into_iter().map(|at| readings[at].0).collect();
        readings.retain(|(at, _)| wild.binary_search(at).is_err());
        let data = Data {
            axes: &domain.axes,
            sites: domain.sites(readings.iter().map(|&(at, _)| &progress.answers[at].place)),
            values: values(&readings),
            noises: readings.iter().map(|(_, reading)| reading.noise).collect(),
            simulated: domain.space().is_some(),
            optimised: aim.is_optimised(),
            seed,
            interrupt,
        };
        let ends = round_ends(&progress.rounds, progress.answers.len());
        let mut counts = ends.into_iter().map(|end| readings.partition_point(|&(at, _)| at < end));
        let retuned = |&count: &usize| {
            count > ALWAYS_RETUNED
                && stage(count) == stage(data.len())
                && data.values[..count].iter().any(|&y| y != data.values[0])
        };
        let tuned = counts.find(retuned).unwrap_or(data.len());
        let positions = readings.iter().map(|&(at, _)| at).collect();
        (data.len() > 0).then_some(Self { data, tuned, positions, wild, level, lower: None })
    }

    /// Other values at the same sites, with no level below.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self {
            data: Data { values, ..self.data.clone() },
            positions: self.positions.clone(),
            wild: Vec::new(),
            lower: None,
            ..*self
        }
    }

    /// A hash of all its answers, at every level.
    fn whole_digest(&self) -> u64 {
        mix(self.digest(self.data.len()), self.lower.as_ref().map_or(0, |lower| lower.whole_digest()))
    }

    /// A hash of the first `count` of its answers.
    fn digest(&self, count: usize) -> u64 {
        let Data { sites, values, noises, .. } = &self.data;
        let coordinates = (0..sites.width()).flat_map(|column| &sites.column(column)[..count]);
        let noises = noises[..count].iter().map(|noise| noise.unwrap_or(-1.0));
        let numbers: Vec<f64> = coordinates.chain(&values[..count]).copied().chain(noises).collect();
        xxh3_64(bytemuck::cast_slice(&numbers))
    }
}

/// What is remembered of one output.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Fit {
    /// The digest of the answers that it was tuned on.
    tuned_on: Option<u64>,
    tuning: Tuning,
    calibration: Option<Calibration>,
    stack: Option<Box<Stack>>,
    /// With the digest of all its answers.
    #[serde(skip)]
    surrogate: Option<(u64, Arc<Surrogate>)>,
}

impl Fit {
    /// Changes when there is something new to save.
    pub fn key(&self) -> Option<u64> {
        let stacked =
            self.stack.iter().flat_map(|stack| [stack.lower.key(), stack.difference.key()]).flatten();
        self.tuned_on
            .map(|digest| digest ^ u64::from(self.calibration.is_some()))
            .into_iter()
            .chain(stacked)
            .reduce(mix)
    }

    pub fn surrogate(&mut self, estimator: &dyn Estimator, answers: &Answers<'_>) -> Result<&Arc<Surrogate>> {
        let digest = answers.whole_digest();
        let surrogate = match (self.surrogate.take().filter(|fitted| fitted.0 == digest), &answers.lower) {
            (Some((_, surrogate)), _) => surrogate,
            (None, None) => self.layer(estimator, answers)?.into(),
            (None, Some(lower)) => {
                let mut stack = self.stack.take().unwrap_or_default();
                let surrogate = stack.surrogate(self, estimator, answers, lower)?;
                self.stack = Some(stack);
                surrogate.into()
            }
        };
        Ok(&self.surrogate.insert((digest, surrogate)).1)
    }

    /// The surrogate of these answers alone.
    pub fn layer(&mut self, estimator: &dyn Estimator, answers: &Answers<'_>) -> Result<Surrogate> {
        self.retune(estimator, answers)?;
        let mut surrogate = Surrogate::new(estimator, &answers.data, &self.tuning)?;
        surrogate.level = answers.level;
        Ok(surrogate)
    }

    /// Minus the logarithm of the answers' density in their own units, if the model has one.
    pub fn surprise(&mut self, estimator: &dyn Estimator, answers: &Answers<'_>) -> Result<Option<f64>> {
        self.retune(estimator, answers)?;
        let [low, high] = [f64::min, f64::max].map(|pick| answers.data.values.iter().copied().reduce(pick));
        let range = high.zip(low).map_or(0.0, |(high, low)| high - low);
        Ok(self.tuning.first().map(|(_, tuned)| tuned.cost + answers.data.len() as f64 * range.ln()))
    }

    /// Only predictions need this, so asking never waits for it.
    pub fn calibration(&mut self, estimator: &dyn Estimator, answers: &Answers<'_>) -> Result<Calibration> {
        let surrogate = Arc::clone(self.surrogate(estimator, answers)?);
        if let (Some(below), Some(stack)) =
            (surrogate.below.as_ref().filter(|below| below.ratio != 0.0), &mut self.stack)
        {
            return stack.difference.calibration(estimator, &below.differences(answers));
        }
        let calibration = match self.calibration {
            Some(calibration) => calibration,
            None => Calibration::new(estimator, &answers.data.first(answers.tuned), &self.tuning)?,
        };
        Ok(*self.calibration.insert(calibration))
    }

    /// The settings tuned on these answers.
    pub fn tuning(&mut self, estimator: &dyn Estimator, answers: &Answers<'_>) -> Result<&Tuning> {
        self.retune(estimator, answers).map(|()| &self.tuning)
    }

    fn retune(&mut self, estimator: &dyn Estimator, answers: &Answers<'_>) -> Result<()> {
        let tuned_on = Some(answers.digest(answers.tuned));
        if self.tuned_on != tuned_on {
            let tuning = estimator.tune(&answers.data.first(answers.tuned), None)?;
            *self = Self { tuned_on, tuning, ..Self::default() };
        }
        Ok(())
    }
}
