//! Tunes several forms of Gaussian process side by side, and drops those that fall behind.
//!
//! All start on a small sample of the answers. The leaders go on to larger ones, where a few steps
//! from settings that are nearly right are enough.

use rayon::prelude::*;

use super::likelihood::Sample;
use super::search::Search;
use super::tuned::Tuned;
use crate::Result;
use crate::regression::model::Data;

/// Some steps, after which a form may be this many nats an answer behind the leader.
type Heat = (usize, f64);

/// The most answers of each sample, and its heats. The first takes them all if they are not many more.
const FIRST: (usize, &[Heat]) = (100, &[(6, 0.6), (4, 0.3), (16, 0.0)]);
const SECOND: (usize, &[Heat]) = (200, &[(3, 0.1), (6, 0.0)]);
const LAST: (usize, &[Heat]) = (500, &[(3, 0.0)]);
/// A search ends when a step gains less than this many nats for each fifty answers.
const SETTLED: f64 = 0.1;
/// What a window is charged, in nats, for its freedom to go where it fits by chance.
const FOR_A_WINDOW: f64 = 2.0;

/// Minus the logarithm of a form's evidence, roughly: its peak's height, less an allowance for its
/// narrowness. Laplace's whole allowance favours plain forms too much when answers are few.
pub(crate) fn evidence_against(tuned: &Tuned) -> f64 {
    (tuned.cost + 0.5 * tuned.narrowness + if tuned.recipe.local { FOR_A_WINDOW } else { 0.0 }).min(1e300)
}

/// The best `winners` of `starts`, tuned, the best first. With `tries_noise`, the leader is also
/// tried with noise that varies.
pub(crate) fn race(
    starts: Vec<Tuned>,
    data: &Data<'_>,
    winners: usize,
    tries_noise: bool,
) -> Result<Vec<Tuned>> {
    let mut sample = Sample::new(data, if 2 * data.len() <= 3 * FIRST.0 { data.len() } else { FIRST.0 });
    let mut found = run(starts, &sample, FIRST.1)?;
    if sample.data.len() < data.len() {
        found.truncate(2 * winners - 1);
        sample = Sample::new(data, SECOND.0);
        found = run(found, &sample, SECOND.1)?;
    }
    // A window can pass for noise that varies, so the best form without one is tried.
    if let Some(plain) = found.iter().find(|tuned| tries_noise && !tuned.recipe.local)
        && let Some(noisy) = plain.with_varying_noise()
    {
        let (bar, noisy) = (evidence_against(plain), run(vec![noisy], &sample, &[(8, 0.0)])?);
        found.extend(noisy.into_iter().filter(|noisy| evidence_against(noisy) < bar));
        found.sort_by(|a, b| evidence_against(a).total_cmp(&evidence_against(b)));
    }
    found.truncate(winners);
    if sample.data.len() < data.len() { run(found, &Sample::new(data, LAST.0), LAST.1) } else { Ok(found) }
}

/// The forms that stay in the race, the best first. Chance alone may put one about √answers behind.
fn run(starts: Vec<Tuned>, sample: &Sample<'_>, heats: &[Heat]) -> Result<Vec<Tuned>> {
    let count = sample.data.len() as f64;
    let tolerance = SETTLED * (count / 50.0).max(1.0);
    let mut searches: Vec<Search<'_>> =
        starts.into_par_iter().map(|start| Search::new(start, sample)).collect::<Result<_>>()?;
    let against = |search: &Search<'_>| evidence_against(search.best());
    for &(steps, slack) in heats {
        searches.par_iter_mut().with_max_len(1).try_for_each(|search| search.advance(steps, tolerance))?;
        searches.sort_by(|a, b| against(a).total_cmp(&against(b)));
        let bar = searches.first().map_or(0.0, against) + slack * count + 1.5 * count.sqrt();
        searches.retain(|search| against(search) <= bar);
    }
    Ok(searches.into_iter().map(Search::into_best).collect())
}
