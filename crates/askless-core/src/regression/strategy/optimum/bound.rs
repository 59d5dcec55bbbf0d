//! The confidence bound (Srinivas et al. 2010): the best guess, some deviations towards the better side.
//!
//! With no deviations it is greedy. With several objectives it is the least lead over a random target.

use super::record::log_gain;
use super::{Judge, Rule, Situation};
use crate::Result;
use crate::catalogue::Settings;
use crate::regression::strategy::Round;

#[derive(Debug)]
pub(crate) struct Bound {
    deviations: f64,
}

impl Bound {
    pub const GREEDY: Self = Self { deviations: 0.0 };

    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { deviations: settings.precise("deviations")?.unwrap_or(2.0) })
    }
}

impl Rule for Bound {
    fn reason(&self, _: usize) -> &'static str {
        if self.deviations > 0.0 { "could plausibly be the best" } else { "predicted to be the best" }
    }

    fn judge<'a>(&'a self, situation: &Situation<'a>) -> Result<Judge<'a>> {
        let target = situation.target();
        Ok(Box::new(move |prospect| {
            Ok(prospect.per_cost(log_gain(target.hoped_lead(prospect.normals, self.deviations))))
        }))
    }

    fn heeds_doubt(&self) -> bool {
        self.deviations > 0.0
    }

    /// A supposed answer moves no mean, so a second greedy climb would end where the first did.
    fn climbs(&self, round: &Round<'_>) -> bool {
        self.deviations > 0.0 || round.waiting().next().is_none()
    }
}
