//! e⁻ʳ for every pair along one axis, from one exponential for each site.
//!
//! With r = |a − b|, it is the lesser of eᵃ e⁻ᵇ and e⁻ᵃ eᵇ. So a Matérn term that has a kernel for each axis
//! needs no root, exponential or division for a pair.

use super::pairs::{Batch, Pairs};
use super::term::Lane;

/// With fewer sites on either side, the tables cost more than they save.
const WORTHWHILE: usize = 16;
/// Beyond this, a product of two exponentials could leave the normal numbers.
const FARTHEST: f64 = 150.0;

/// For each site a, eᵃ and e⁻ᵃ.
type Table = [Vec<f64>; 3];

pub(super) struct Falls {
    rows: Table,
    columns: Table,
}

impl Falls {
    /// For an axis of numbers, each multiplied by `scale`.
    pub fn new(pairs: Pairs<'_>, axis: usize, scale: f64) -> Option<Self> {
        let table = |coordinates: &[f64]| {
            let scaled: Vec<f64> = coordinates.iter().map(|x| scale * (x - 0.5)).collect();
            let rises: Vec<f64> = scaled.iter().map(|a| a.exp()).collect();
            let falls = rises.iter().map(|rise| rise.recip()).collect();
            scaled.iter().all(|a| a.abs() < FARTHEST).then_some([scaled, rises, falls])
        };
        if pairs.rows.len().min(pairs.columns.len()) < WORTHWHILE {
            return None;
        }
        Some(Self { rows: table(pairs.rows.column(axis))?, columns: table(pairs.columns.column(axis))? })
    }

    /// Writes each pair's two results of `shape(r, e⁻ʳ)`.
    #[inline(always)]
    pub fn apply(&self, batch: &Batch, out: &mut (Lane, Lane), shape: impl Fn(f64, f64) -> (f64, f64)) {
        for run in &batch.runs {
            let (rows, own) = (&self.rows, &self.columns);
            let (b, rise_b, fall_b) = (own[0][run.column], own[1][run.column], own[2][run.column]);
            let sites = rows[0][run.rows.clone()]
                .iter()
                .zip(&rows[1][run.rows.clone()])
                .zip(&rows[2][run.rows.clone()]);
            let results = out.0[run.lanes.clone()].iter_mut().zip(&mut out.1[run.lanes.clone()]);
            for ((value, slope), ((a, rise_a), fall_a)) in results.zip(sites) {
                let (one, other) = (rise_a * fall_b, fall_a * rise_b);
                (*value, *slope) = shape((a - b).abs(), if one < other { one } else { other });
            }
        }
    }
}
