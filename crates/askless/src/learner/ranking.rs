//! The best few of a pool's rows, found a slice at a time so that no matrix of all rows by classes is built.

use askless_core::{Features, Predictions, Progress, RowId};

use super::Learner;
use crate::Result;
use crate::encoding::{Encoding, encode};
use crate::ids::take;

/// A slice has about this many numbers.
const CELLS: usize = 1 << 24;

/// The first `count` rows, in order, without those that are `closed`.
pub(super) fn rows_but(count: usize, closed: impl IntoIterator<Item = RowId>) -> Vec<RowId> {
    let mut is_open = vec![true; count];
    closed.into_iter().for_each(|row| is_open[row.index()] = false);
    let mut rows = RowId::range(0..count);
    rows.retain(|row| is_open[row.index()]);
    rows
}

/// The `count` rows that `rate` scores highest, the highest first, and of equals the earlier. A row whose score is
/// NaN is passed over. `width` is about how many numbers it takes to rate one.
pub(super) fn highest(
    rows: &[RowId],
    count: usize,
    width: usize,
    mut rate: impl FnMut(&[RowId]) -> Result<Vec<f32>>,
) -> Result<Vec<(RowId, f32)>> {
    let order = |a: &(RowId, f32), b: &(RowId, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let mut best = Vec::new();
    for slice in rows.chunks((CELLS / width.max(16)).max(256)) {
        best.extend(slice.iter().copied().zip(rate(slice)?).filter(|(_, score)| !score.is_nan()));
        if best.len() > count {
            best.select_nth_unstable_by(count, order);
            best.truncate(count);
        }
    }
    best.sort_unstable_by(order);
    Ok(best)
}

impl Learner {
    /// The pool's rows that have no answer.
    pub(super) fn unanswered_rows(&self) -> Vec<RowId> {
        let ledger = self.project.ledger();
        rows_but(ledger.rows(), ledger.answers().iter().map(|answered| answered.row))
    }

    /// The `width` for [`highest`] of rows that go through [`predict_rows`](Self::predict_rows).
    pub(super) fn prediction_width(&mut self) -> Result<usize> {
        // Of more columns than this, most are a sparse block's zeros.
        let columns = self.encoding()?.pool.features().columns().min(2048);
        Ok(columns + self.project.ledger().classes().count())
    }

    /// What the model of `progress` makes of some rows of the pool.
    pub(super) fn predict_rows(&mut self, progress: &Progress, rows: &[RowId]) -> Result<Predictions> {
        let Encoding { encoder, pool } = self.encoding()?;
        // The caller's own model reads the rows themselves, and copies of their features have none.
        let features = match self.settings.model.is_custom() {
            true => encode(&encoder, &take(self.project.pool(), rows)?, true, &self.interrupt)?.features,
            false => pool.features().gather(rows),
        };
        self.predict_features(progress, &features)
    }

    pub(super) fn predict_features(&mut self, progress: &Progress, rows: &Features) -> Result<Predictions> {
        self.with_classifier(progress, |core, progress| core.predict(progress, rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_give_what_one_sort_would() {
        let rows = rows_but(1000, [3, 500, 3].map(RowId));
        let score = |row: &RowId| if row.0.is_multiple_of(9) { f32::NAN } else { (row.0 * 37 % 101) as f32 };
        let mut all: Vec<_> = rows.iter().map(|row| (*row, score(row))).filter(|it| !it.1.is_nan()).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert_eq!(rows.len(), 998);
        for count in [0, 1, 300, usize::MAX] {
            let found = highest(&rows, count, CELLS, |slice| Ok(slice.iter().map(score).collect())).unwrap();
            assert_eq!(found, all[..count.min(all.len())]);
        }
    }
}
