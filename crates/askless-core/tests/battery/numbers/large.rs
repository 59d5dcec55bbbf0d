//! Pools too large to rate whole, and batches too large to choose among one set of candidates.

use askless_core::RowId;
use askless_core::regression::{Goal, Place};

use super::optima::LEAST;
use super::study::{Study, answer, jitter, pool, scatter, wave};

fn tell_first(study: &mut Study, rows: &[Vec<f64>], count: usize, truth: fn(&[f64]) -> f64) {
    let told = |row: RowId| answer(Place::Row(row), &[truth(&rows[row.index()])]);
    study.progress.tell(RowId::range(0..count).into_iter().map(told));
}

#[test]
fn a_guided_search_finds_the_rows_that_rating_all_would() {
    let rows: Vec<Vec<f64>> =
        (0..80_000).map(|row| (0..21).map(|at| jitter(21 * row + at)).collect()).collect();
    let found = |truth: fn(&[f64]) -> f64| {
        let mut study = Study::new(pool(&rows), "linear", "greedy", Goal::new(vec![LEAST]), 0);
        tell_first(&mut study, &rows, 4200, truth);
        let mut values: Vec<f64> = rows[4200..].iter().map(|row| truth(row)).collect();
        values.sort_unstable_by(f64::total_cmp);
        study.ask(100).iter().filter(|row| truth(row) < values[99] + 1e-4).count()
    };
    // The model is exact for both. The guide knows no products, but a sample as large would find only eight.
    let sum = found(|x| (x[0] - 0.5).powi(2) + 0.3 * x[3..].iter().sum::<f64>());
    let product = found(|x| (x[0] - 0.5).powi(2) + x[1] * x[2] + 0.3 * x[3..].iter().sum::<f64>());
    assert!(sum >= 98 && product >= 60, "{sum} and {product} of 100");
}

#[test]
fn a_few_distinct_rows_are_found_among_many_copies() {
    let kinds = scatter(12, 2);
    let kind = |row: usize| if row % 5000 == 7 { 2 + row / 5000 } else { row % 2 };
    let rows: Vec<Vec<f64>> = (0..50_000).map(|row| kinds[kind(row)].clone()).collect();
    let asked = Study::of(pool(&rows), "auto", "auto").ask(12);
    assert!((1..12).all(|at| !asked[..at].contains(&asked[at])), "{asked:?}");
}

#[test]
fn a_batch_of_thousands_is_distinct_and_leaves_no_hole() {
    let rows = scatter(20_000, 2);
    let mut study = Study::of(pool(&rows), "gp:length=0.05,variance=1,noise=0.01", "auto");
    tell_first(&mut study, &rows, 30, wave);
    let mut asked = study.ask(2500);
    let gap = |probe: &Vec<f64>| {
        asked.iter().chain(&rows[..30]).map(|x| (x[0] - probe[0]).hypot(x[1] - probe[1])).fold(1.0, f64::min)
    };
    let widest = rows[19_000..].iter().map(gap).fold(0.0, f64::max);
    assert!(widest < 0.04, "{widest}");
    asked.sort_by(|a, b| a[0].total_cmp(&b[0]));
    asked.dedup();
    assert_eq!(asked.len(), 2500);
}
