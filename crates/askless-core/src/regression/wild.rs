//! Finds values so far from all others that they must be faults, such as 1e50 from a solver that diverged.
//!
//! A few values are wild if a gap parts them from the rest. The more orders of magnitude the rest
//! span, the wider it must be, so the peak of a narrow bump or a long tail is not mistaken for one.

/// With fewer answers than this, only a gap of [`VAST`] counts.
const ENOUGH: usize = 10;
const VAST: f64 = 1e6;
/// A gap of this ratio always counts.
const ABSURD: f64 = 1e15;

/// The positions of the wild values, ascending. Where the least is `sought`, it takes a gap of [`VAST`] to
/// disbelieve a low one.
pub(super) fn wild(values: &[f64], sought: bool) -> Vec<usize> {
    if values.len() < 3 {
        return Vec::new();
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let median = sorted[(values.len() - 1) / 2].midpoint(sorted[values.len() / 2]);
    let distance = |value: f64| (value - median).abs();
    sorted.iter_mut().for_each(|value| *value = distance(*value));
    sorted.sort_unstable_by(f64::total_cmp);
    let typical = sorted[values.len() / 2];
    let is_gap = |&first: &usize| {
        let (tame, next) = (sorted[first - 1], sorted[first]);
        let least = if values.len() < ENOUGH { VAST } else { 50.0 };
        match tame > 0.0 {
            true => next / tame > (10.0 * (tame / typical).powi(2)).clamp(least, ABSURD),
            false => next > if median == 0.0 { ABSURD } else { VAST * median.abs() },
        }
    };
    let limit = (values.len() - (values.len() / 4).max(1)..values.len()).find(is_gap);
    let least = |at: usize, first: usize| match sought && values[at] < median {
        true => sorted[first].max(VAST * sorted[first - 1]),
        false => sorted[first],
    };
    let beyond = |&at: &usize| limit.is_some_and(|first| distance(values[at]) >= least(at, first));
    (0..values.len()).filter(beyond).collect()
}

/// The upper one of an even number. There must be a value.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_are_wild_but_peaks_and_tails_are_not() {
        let wild = |values: &[f64]| wild(values, false);
        let mut tame: Vec<f64> = (0..20).map(|at| 1.0 + 0.3 * f64::from(at).sin()).collect();
        assert!(wild(&tame).is_empty());
        (tame[3], tame[7]) = (1e50, -999.0);
        assert_eq!((wild(&tame), super::wild(&tame, true)), (vec![3, 7], vec![3]));
        assert_eq!(wild(&[1.0, 1.0, 1e50, 1.0]), [2]);
        assert!(wild(&[1e-20, 1e-14, 1e-11, 1e-9, 1e-9, 1e-6, 0.4]).is_empty());
        assert!(wild(&[0.0, 0.0, 0.0, 0.0, 25.0]).is_empty());
        assert!(wild(&(0..20).map(|at| 10f64.powi(at)).collect::<Vec<_>>()).is_empty());
    }
}
