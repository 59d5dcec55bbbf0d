//! One output's fitted members, averaged in the output's own units.

use super::calibration::Calibration;
use super::cokriging::Below;
use super::domain::Sites;
use super::model::{Data, Description, Estimator, Member, Tuning};
use crate::Result;
use crate::numeric::normal_below;

/// A 95% interval reaches this many standard deviations each way.
pub(super) const REACH: f64 = 1.959_963_984_540_054;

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

    /// By how many of its standard deviations on that side it missed an answer, whose noise may be known.
    pub(super) fn miss(self, answer: f64, noise: Option<f64>) -> f64 {
        let reach = if answer > self.value { self.high - self.value } else { self.value - self.low };
        (answer - self.value).abs() / (reach / REACH).max(noise.unwrap_or(0.0)).max(f64::MIN_POSITIVE)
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
        let Description { kind, form, inducing } = &self.members[0].description;
        let part = |member: &Member| {
            format!(
                "{:.0}% {}",
                100.0 * member.weight,
                member.description.form.as_deref().unwrap_or_default()
            )
        };
        let mut own = match (&self.members[..], form) {
            ([_], None) => kind.clone(),
            ([_], Some(form)) => format!("{kind} ({form})"),
            (members, _) => {
                format!(
                    "an average of Gaussian processes ({})",
                    members.iter().map(part).collect::<Vec<_>>().join("; ")
                )
            }
        };
        own.extend(inducing.map(|count| format!(" on {count} inducing points")));
        match &self.below {
            None => own,
            Some(Below { ratio: 0.0, .. }) => format!("{own}; the cheaper fidelity does not help"),
            Some(Below { ratio, .. }) => format!("{ratio:.3} times the cheaper fidelity, plus {own}"),
        }
    }
}
