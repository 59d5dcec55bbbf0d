//! Probability of improvement (Kushner 1964): the chance of beating the best so far by a margin.
//!
//! With several objectives, all must beat a random target on the front.

use super::scene::Normal;
use super::{Judge, Rule, Situation};
use crate::Result;
use crate::catalogue::Settings;
use crate::numeric::log_normal_below;

#[derive(Debug)]
pub(crate) struct Probability {
    /// In standard deviations of the warped objective. Without one, the surest gains are the least.
    margin: f64,
}

impl Probability {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { margin: settings.precise("margin")?.unwrap_or(0.01) })
    }
}

impl Rule for Probability {
    fn reason(&self, _: usize) -> &'static str {
        "the likeliest to improve on the best so far"
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let target = situation.target().warped;
        Ok(Box::new(move |prospect| {
            Ok(prospect.per_cost(log_chance(&target, self.margin, prospect.normals)))
        }))
    }
}

/// The logarithm of the chance that every objective beats its target by the margin.
pub(super) fn log_chance(target: &[f64], margin: f64, normals: &[Normal]) -> f64 {
    let each = target.iter().zip(normals);
    each.map(|(target, normal)| log_normal_below((target - margin - normal.mean) / normal.deviation)).sum()
}
