//! One output's fitted members, averaged in the output's own units.

use serde::{Deserialize, Serialize};

use super::cokriging::Below;
use super::domain::Sites;
use super::model::{Data, Estimator, Member, Tuning};
use crate::Result;
use crate::numeric::{moments, normal_below};

/// A 95% interval reaches this many standard deviations each way.
const REACH: f64 = 1.959_963_984_540_054;
/// With fewer answers, none can be spared to check the intervals.
const CHECKABLE: usize = 6;
const MOST_CHECKS: usize = 1000;
/// The widening to expect, and how many checks that expectation is worth.
const USUAL: (f64, f64) = (1.3, 4.0);
/// A simulator's errors gather where no run has looked, so the checks understate them by about this.
const UNSEEN: f64 = 1.25;

/// What a surrogate expects of an output at one place.
///
/// In a space that is the simulator's value without its noise; in a pool, the row's own value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The best guess.
    pub value: f64,
    /// The standard deviation of its error.
    pub deviation: f64,
    /// The lower end of a 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The probability that the output is above its threshold, if it has one.
    pub exceeds: Option<f64>,
}

impl Prediction {
    /// The prediction of the output times `factor`.
    pub(super) fn times(self, factor: f64) -> Self {
        let (one, other) = (factor * self.low, factor * self.high);
        let (value, deviation) = (factor * self.value, factor.abs() * self.deviation);
        Self { value, deviation, low: one.min(other), high: one.max(other), ..self }
    }

    /// The prediction of the sum of two outputs whose errors are independent.
    fn plus(self, other: Self, threshold: Option<f64>) -> Self {
        let (value, deviation) = (self.value + other.value, self.deviation.hypot(other.deviation));
        Self {
            value,
            deviation,
            low: value - (self.value - self.low).hypot(other.value - other.low),
            high: value + (self.high - self.value).hypot(other.high - other.value),
            exceeds: threshold.map(|level| normal_below((value - level) / deviation.max(f64::MIN_POSITIVE))),
        }
    }
}

/// What errors made before their answers were seen say of the intervals.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Calibration {
    /// Multiplies every standard deviation.
    pub widening: f64,
    /// The number of those errors.
    pub checks: usize,
}

impl Calibration {
    pub const NONE: Self = Self { widening: 1.0, checks: 0 };

    /// Tunes and fits afresh on the older answers, and standardises its errors on the newest quarter.
    pub fn new(estimator: &dyn Estimator, data: &Data<'_>, tuning: &Tuning) -> Result<Self> {
        if estimator.is_fixed() {
            return Ok(Self::NONE);
        }
        if data.len() < CHECKABLE {
            return Ok(Self { widening: 2.0, checks: 0 });
        }
        let checks = (data.len() / 4).clamp(2, MOST_CHECKS);
        let older = data.first(data.len() - checks);
        let newer = data.select(&(older.len()..data.len()).collect::<Vec<_>>());
        let earlier = Surrogate::new(estimator, &older, &estimator.tune(&older, Some(tuning))?)?;
        let predictions = earlier.spread(&newer.sites, None, |variance, noise| variance + noise);
        let standardised = |(at, Prediction { value, low, high, .. }): (usize, Prediction)| {
            let error = newer.values[at] - value;
            let deviation = (if error > 0.0 { high - value } else { value - low }) / REACH;
            (error.abs() / deviation.max(newer.noises[at].unwrap_or(0.0))).min(1e3)
        };
        let mut errors: Vec<f64> = predictions.into_iter().enumerate().map(standardised).collect();
        errors.sort_unstable_by(f64::total_cmp);
        // Few errors fix a scale better than a tail; many give the 95th percentile itself.
        let scale = moments(&errors.iter().flat_map(|&error| [error, -error]).collect::<Vec<_>>()).1;
        let (count, tail) = (checks as f64, errors[(checks * 19).div_ceil(20) - 1] / REACH);
        let found = (30.0 * scale + count * tail) / (30.0 + count);
        // A table's questions go where the model most overstates its doubt, so few of them cannot narrow it.
        let (margin, least) =
            if data.simulated { (UNSEEN, 0.1) } else { (1.0, 1.0 - 0.5 * count / (count + 100.0)) };
        let (usual, doubt) = USUAL;
        let widening =
            margin * ((count * found.max(least).ln() + doubt * usual.ln()) / (count + doubt)).exp();
        Ok(Self { widening, checks })
    }
}

pub(crate) struct Surrogate {
    /// The heaviest first.
    pub members: Vec<Member>,
    /// See [`Estimator::is_sampled`].
    pub sampled: bool,
    /// The fidelity that it is of. With a level below, the members are of the difference from that.
    pub level: usize,
    pub(super) below: Option<Below>,
    simulated: bool,
    fixed: bool,
}

impl Surrogate {
    pub(super) fn new(estimator: &dyn Estimator, data: &Data<'_>, tuning: &Tuning) -> Result<Self> {
        Ok(Self {
            members: estimator.fit(data, tuning)?,
            sampled: estimator.is_sampled(),
            level: 0,
            below: None,
            simulated: data.simulated,
            fixed: estimator.is_fixed(),
        })
    }

    pub(super) fn upon(self, below: Below) -> Self {
        Self { below: Some(below), ..self }
    }

    /// What the level below is multiplied by.
    pub fn ratio(&self) -> f64 {
        self.below.as_ref().map_or(0.0, |below| below.ratio)
    }

    /// Itself and each level below, with what that level is multiplied by in this one.
    pub fn layers(&self) -> impl Iterator<Item = (f64, &Self)> {
        std::iter::successors(Some((1.0, self)), |&(factor, layer)| {
            layer.below.as_ref().map(|below| (factor * below.ratio, &*below.surrogate))
        })
    }

    /// Whether the answers show that the level below helps.
    pub fn is_helped(&self) -> bool {
        self.below.as_ref().is_some_and(|below| below.is_proven)
    }

    /// The level below, if it counts.
    fn counted_below(&self) -> Option<&Below> {
        self.below.as_ref().filter(|below| below.ratio != 0.0)
    }

    /// The best guesses alone.
    pub fn values(&self, sites: &Sites) -> Vec<f64> {
        let mut values = match self.counted_below() {
            Some(below) => {
                below.surrogate.values(sites).into_iter().map(|value| below.ratio * value).collect()
            }
            None => vec![0.0; sites.len()],
        };
        for Member { weight, warp, posterior, .. } in &self.members {
            values
                .iter_mut()
                .zip(posterior.mean(sites))
                .for_each(|(sum, mean)| *sum += weight * warp.invert(mean));
        }
        values
    }

    pub fn predict(
        &self,
        sites: &Sites,
        threshold: Option<f64>,
        calibration: Calibration,
    ) -> Vec<Prediction> {
        let own = self.spread(sites, threshold, |variance, noise| {
            // What passes for a simulator's noise may be detail that the model has yet to resolve.
            let counted = match (self.simulated, self.fixed) {
                (false, _) => noise,
                (true, false) => noise.min(0.5 * variance),
                (true, true) => 0.0,
            };
            calibration.widening.powi(2) * (variance + counted)
        });
        let Some(Below { ratio, surrogate, .. }) = self.counted_below() else { return own };
        let lower = surrogate.predict(sites, None, calibration);
        own.into_iter().zip(lower).map(|(own, lower)| own.plus(lower.times(*ratio), threshold)).collect()
    }

    /// Predictions whose variance in each member is `doubt(the function's, the noise's)`. Where
    /// members disagree, the interval widens.
    pub(super) fn spread(
        &self,
        sites: &Sites,
        threshold: Option<f64>,
        doubt: impl Fn(f64, f64) -> f64,
    ) -> Vec<Prediction> {
        let outlooks: Vec<_> = self.members.iter().map(|member| member.posterior.at(sites)).collect();
        let predict = |at: usize| {
            let members = || {
                self.members
                    .iter()
                    .zip(&outlooks)
                    .map(|(member, outlook)| (member, outlook.mean[at], outlook))
            };
            let value: f64 =
                members().map(|(member, mean, _)| member.weight * member.warp.invert(mean)).sum();
            let (mut reaches, mut exceeds) = ([0f64; 2], 0.0);
            for (Member { weight, warp, .. }, mean, outlook) in members() {
                let deviation = doubt(outlook.variance[at], outlook.noise[at]).sqrt().max(1e-12);
                let own = warp.invert(mean);
                for (reach, side) in reaches.iter_mut().zip([-REACH, REACH]) {
                    let gap = (warp.invert(mean + side * deviation) - own).hypot(REACH * (own - value));
                    *reach = reach.hypot(weight.sqrt() * gap);
                }
                exceeds += threshold
                    .map_or(0.0, |level| weight * normal_below((mean - warp.apply(level)) / deviation));
            }
            let deviation = reaches[0].midpoint(reaches[1]) / REACH;
            let exceeds = threshold.map(|_| exceeds.min(1.0));
            Prediction { value, deviation, low: value - reaches[0], high: value + reaches[1], exceeds }
        };
        (0..sites.len()).map(predict).collect()
    }

    pub(super) fn describe(&self) -> String {
        let part = |Member { weight, description, .. }: &Member| {
            let form = description.split(['(', ')']).nth(1).unwrap_or(description);
            format!("{:.0}% {form}", 100.0 * weight)
        };
        let own = match &self.members[..] {
            [only] => only.description.clone(),
            members => {
                let parts = members.iter().map(part).collect::<Vec<_>>().join("; ");
                let inducing = members[0].description.split(')').nth(1).unwrap_or_default();
                format!("an average of Gaussian processes ({parts}){inducing}")
            }
        };
        match &self.below {
            None => own,
            Some(Below { ratio: 0.0, .. }) => format!("{own}; the cheaper fidelity does not help"),
            Some(Below { ratio, .. }) => format!("{ratio:.3} times the cheaper fidelity, plus {own}"),
        }
    }
}
