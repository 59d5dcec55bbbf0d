//! Places where a model stays wrong although it has many answers: a scan statistic (Kulldorff 1997).
//!
//! Each error is the centre of balls that hold ever more answers. A ball scores the log likelihood ratio of
//! "errors are commoner inside" against "they fall anywhere", and must beat what the best of so many balls would
//! by chance. The best is reported and its answers are set aside, and so on.

use super::Answered;
use crate::numeric::Random;
use crate::source::References;
use crate::{Result, RowId};

/// The numbers of answers in a ball.
const SIZES: [usize; 5] = [16, 32, 64, 128, 256];
const MOST_CENTRES: usize = 512;
const MOST_GROUPS: usize = 3;
const LEAST_ERRORS: usize = 6;
/// Inside, errors are at least this common, and this many times as common as elsewhere.
const DENSE: (f64, f64) = (0.25, 2.5);
/// The log of the odds against any group arising by chance.
const SURPRISE: f64 = 3.0;

/// Rows that are alike in every column, and whose answers the model often misses.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorGroup {
    /// The answers missed, the most central first.
    pub errors: Vec<usize>,
    /// How many answers lie as near to its centre as those do.
    pub answers: usize,
    /// The share of the answers elsewhere that are missed.
    pub elsewhere: f64,
}

impl ErrorGroup {
    /// The groups among answers that are `missed` or not. `is_real` is shown each one's centre and squared
    /// radius, and may turn it down.
    pub(crate) fn find(
        answered: &Answered<'_>,
        missed: &[bool],
        is_real: impl Fn(RowId, f32) -> Result<bool>,
    ) -> Result<Vec<Self>> {
        let Answered { space, tile, interrupt } = answered;
        let errors: Vec<usize> = (0..missed.len()).filter(|&at| missed[at]).collect();
        let some = Random::new(0).sample(errors.len(), MOST_CENTRES);
        let centres: Vec<RowId> = some.into_iter().map(|at| tile.rows[errors[at]]).collect();
        let references = References::of(space, *tile, interrupt)?;
        let nearest = references.nearest_to(space, (tile.features, &centres), SIZES[4], interrupt)?;
        let bar = SURPRISE + ((centres.len() * SIZES.len()) as f64).ln();

        let (mut groups, mut gone) = (Vec::new(), vec![false; missed.len()]);
        for _ in 0..MOST_GROUPS {
            let tally = |answers: &mut dyn Iterator<Item = usize>| {
                answers
                    .filter(|&at| !gone[at])
                    .fold((0, 0), |(bad, all), at| (bad + usize::from(missed[at]), all + 1))
            };
            let whole = tally(&mut (0..missed.len()));
            let balls = centres.iter().zip(&nearest).flat_map(|(&centre, near)| {
                SIZES.iter().filter_map(move |&size| Some((centre, near.get(..size)?)))
            });
            let scored = balls.filter_map(|(centre, ball)| {
                let inside = tally(&mut ball.iter().map(|near| near.at));
                let outside = (whole.0 - inside.0, whole.1 - inside.1);
                let score = likelihood(inside) + likelihood(outside) - likelihood(whole);
                let dense = inside.0 >= LEAST_ERRORS && rate(inside) >= DENSE.0.max(DENSE.1 * rate(outside));
                (dense && score > bar).then_some((score, centre, ball, inside.1, rate(outside)))
            });
            let Some((_, centre, ball, answers, elsewhere)) = scored.max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            if is_real(centre, ball[ball.len() - 1].distance)? {
                let errors = ball.iter().map(|near| near.at).filter(|&at| missed[at] && !gone[at]).collect();
                groups.push(Self { errors, answers, elsewhere });
            }
            ball.iter().for_each(|near| gone[near.at] = true);
        }
        Ok(groups)
    }
}

fn rate((errors, answers): (usize, usize)) -> f64 {
    errors as f64 / answers.max(1) as f64
}

/// The log likelihood of so many errors among so many answers, at their own rate.
fn likelihood((errors, answers): (usize, usize)) -> f64 {
    let term = |count: usize| if count == 0 { 0.0 } else { count as f64 * rate((count, answers)).ln() };
    term(errors) + term(answers - errors)
}
