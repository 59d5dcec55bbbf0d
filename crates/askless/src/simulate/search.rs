//! A simulated search. Every row is in the pool, and the score is the share of its hits that have been asked.

use askless_core::{ClassId, RowId};

use super::trial::{class_of, measurement};
use crate::replies::{Replies, Reply};
use crate::{Error, Result, Settings};

/// The share of the hits at which answers are counted.
pub(super) const RECALL: f64 = 0.95;
/// An optimum's hits are this share of the rows, but at least so many.
const BEST: (f64, usize) = (0.01, 5);

/// Which rows are hits.
pub(super) struct Hits {
    rows: Vec<Rank>,
    total: usize,
    /// The hits' class, if the answers are classes.
    pub class: Option<ClassId>,
}

/// Rows that tie for the last place among an optimum's hits can stand in for one another.
#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Hit,
    Tie,
    Miss,
}

impl Hits {
    /// `None` unless the goal is a search, one optimum, or a front, whose rows are then the hits.
    pub fn new(labelled: &Replies, settings: &Settings) -> Result<Option<Self>> {
        let replies = || labelled.rows.iter().map(|(_, reply)| reply);
        let value = |reply: &Reply, name: &str| measurement(reply, name).map(|found| found.value);
        if let Some(find) = &settings.find {
            let wanted = find.class_among(labelled.classes.names());
            let class =
                replies().filter_map(class_of).find(|&class| Some(labelled.classes.name(class)) == wanted);
            let is_hit = |reply: &Reply| match value(reply, &find.name) {
                Some(value) => find.wants_value(value),
                None => class_of(reply) == class,
            };
            let rows: Vec<Rank> =
                replies().map(|reply| if is_hit(reply) { Rank::Hit } else { Rank::Miss }).collect();
            return match rows.iter().filter(|&&rank| rank == Rank::Hit).count() {
                0 => Err(Error::mismatch("find", format!("no row has {find}, so there is nothing to find"))),
                total => Ok(Some(Self { rows, total, class })),
            };
        }
        let (name, sign) = match (&settings.minimize[..], &settings.maximize[..], settings.outputs().len()) {
            ([least], [], 1) => (&least.name, 1.0),
            ([], [greatest], 1) => (&greatest.name, -1.0),
            _ if settings.objectives().len() < settings.outputs().len() => return Ok(None),
            _ => {
                let signs = settings
                    .minimize
                    .iter()
                    .map(|each| (each, 1.0))
                    .chain(settings.maximize.iter().map(|each| (each, -1.0)));
                let point = |reply| {
                    signs.clone().filter_map(|(each, sign)| Some(sign * value(reply, &each.name)?)).collect()
                };
                let points: Vec<Vec<f64>> = replies().map(point).collect();
                let (front, mut rows) =
                    (askless_core::regression::pareto_front(&points), vec![Rank::Miss; points.len()]);
                front.iter().for_each(|&row| rows[row] = Rank::Hit);
                return Ok((!front.is_empty()).then_some(Self { rows, total: front.len(), class: None }));
            }
        };
        let values: Vec<f64> = replies().filter_map(|reply| Some(sign * value(reply, name)?)).collect();
        let total = ((BEST.0 * values.len() as f64).round() as usize).max(BEST.1).min(values.len());
        let Some(last) = total.checked_sub(1) else { return Ok(None) };
        let last = *values.clone().select_nth_unstable_by(last, f64::total_cmp).1;
        let rank = |value| {
            [Rank::Hit, Rank::Tie, Rank::Miss][usize::from(value >= last) + usize::from(value > last)]
        };
        Ok(Some(Self { rows: values.into_iter().map(rank).collect(), total, class: None }))
    }

    /// The share of them that are among these rows.
    pub fn found(&self, rows: impl Iterator<Item = RowId> + Clone) -> f64 {
        let count = |rank: Rank| rows.clone().filter(|row| self.rows[row.index()] == rank).count();
        let ties = match count(Rank::Tie) {
            0 => 0,
            ties => ties.min(self.total - self.rows.iter().filter(|&&rank| rank == Rank::Hit).count()),
        };
        (count(Rank::Hit) + ties) as f64 / self.total as f64
    }

    /// The same for the rows in this order.
    pub fn in_order(&self, order: &[usize]) -> Self {
        Self { rows: order.iter().map(|&row| self.rows[row]).collect(), ..*self }
    }

    /// Brings a hit and a miss to the front of a search for a class, as a review starts from a known example.
    pub fn lead(&self, order: &mut [usize]) {
        for (place, rank) in [Rank::Hit, Rank::Miss].into_iter().enumerate().filter(|_| self.class.is_some())
        {
            if let Some(first) = order.iter().position(|&row| self.rows[row] == rank) {
                order.swap(place, first);
            }
        }
    }
}
