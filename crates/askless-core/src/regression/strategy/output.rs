//! One output as the strategies see it.

use crate::numeric::moments;
use crate::regression::domain::Sites;
use crate::regression::fit::Answers;
use crate::regression::model::Warp;
use crate::regression::surrogate::Surrogate;
use crate::regression::{Aim, Goal};

/// The answers that the start gives. Even a rough model then spreads questions better than a design does.
pub(super) const START: usize = 4;

/// An output whose surrogate can guide the questions. Its values are multiplied by its aim's sign.
pub(crate) struct Output<'a> {
    pub surrogate: &'a Surrogate,
    /// Its position among the goal's aims.
    pub index: usize,
    pub aim: Aim,
    /// The standard deviation of its answers, and the straight warp that standardises them.
    pub spread: f64,
    pub scale: Warp,
    /// The positions of the answers left out.
    pub wild: Vec<usize>,
}

impl<'a> Output<'a> {
    /// Whether the space-filling start has given enough to model.
    pub(in crate::regression) fn is_ready(answers: &Answers<'_>, goal: &Goal) -> bool {
        answers.level == goal.top() && answers.data.len() >= START && answers.data.varies()
    }

    pub(in crate::regression) fn new(
        surrogate: &'a Surrogate,
        index: usize,
        aim: Aim,
        answers: &Answers<'_>,
    ) -> Self {
        let values = &answers.data.values;
        Self {
            surrogate,
            index,
            aim,
            spread: moments(values).1,
            scale: Warp::new(values, 0.0),
            wild: answers.wild.clone(),
        }
    }

    /// An amount in its standard deviations, rounded so that other units give the same bits.
    pub fn relative(&self, amount: f64) -> f64 {
        f64::from((amount / self.spread) as f32)
    }

    /// The standard deviation of an answer's noise at one site.
    pub fn noise(&self, site: &Sites) -> f64 {
        let member = &self.surrogate.members[0];
        let outlook = member.posterior.at(site);
        outlook.noise[0].sqrt() * member.warp.unit(outlook.mean[0])
    }
}
