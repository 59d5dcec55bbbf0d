//! The value of information: E[v(y)] − c(x), for the user's value v of an answer and its cost c.
//!
//! The expectation is over the noise-free posterior, by quadrature. A result that is infeasible, or a run that
//! fails, is worth nothing. Without a v of the user's, it is the improvement in the objectives' own units.

use super::improvement::Gain;
use super::{Judge, Prospect, Rule, Situation};
use crate::Result;
use crate::numeric::Quadrature;
use crate::regression::strategy::Need;

#[derive(Debug)]
pub(crate) struct NetValue;

impl Rule for NetValue {
    fn reason(&self, _: usize) -> &'static str {
        "the answer's expected value exceeds its cost most"
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let Situation { round, scene, .. } = *situation;
        let net = |prospect: &Prospect<'_>, value: f64| {
            value * prospect.chance.exp() * prospect.credit - prospect.cost.unwrap_or(0.0)
        };
        let Some(value) = &round.domain.goal.value else {
            let unit: f64 =
                scene.forecasts[..scene.objectives].iter().map(|each| each.output.spread).product();
            let gain = Gain::of(situation, 0.0);
            return Ok(Box::new(move |prospect| {
                Ok(net(prospect, unit * gain.logarithm(prospect.normals).exp()))
            }));
        };
        let best = scene.forecasts.first().filter(|_| scene.objectives > 0).map_or(f64::NAN, |first| {
            let record = situation.record;
            first.output.aim.sign()
                * record.front.first().map_or(record.reference[0], |&at| record.results[at][0])
        });
        let nodes = Quadrature::new(scene.forecasts.len());
        Ok(Box::new(move |prospect| {
            let (mut outputs, mut sum) = (round.latest_values(), 0.0);
            for (z, weight) in nodes.iter() {
                for ((forecast, normal), z) in scene.forecasts.iter().zip(prospect.normals).zip(z) {
                    let drawn = forecast.warp.invert(normal.mean + normal.deviation * z);
                    outputs[forecast.output.index] = forecast.output.aim.sign() * drawn;
                }
                // Far in a tail, a root or a logarithm of the output may not exist.
                sum += Some(value(prospect.place, &outputs, best)?)
                    .filter(|value| value.is_finite())
                    .unwrap_or(0.0)
                    * weight;
            }
            Ok(net(prospect, sum))
        }))
    }

    fn score(&self, rating: f64) -> f64 {
        rating
    }

    fn need(&self) -> Need {
        Need::Value
    }
}
