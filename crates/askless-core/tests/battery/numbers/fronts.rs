//! Several objectives: hypervolume, the search for a front, and its uncertainty.

use askless_core::regression::{Aim, Goal, hypervolume, pareto_front};

use super::optima::{LEAST, strategies};
use super::study::{Study, UNIT, jitter, pool, scatter, space};

/// Both are least at x₁ = 0.5, where the front is y₁ = (1 − y₀)². It dominates 2/3 of the unit square.
fn trade(x: &[f64]) -> Vec<f64> {
    vec![x[0], (1.0 - x[0]).powi(2) + 2.0 * (x[1] - 0.5).powi(2)]
}

const WITHIN_ONE: Aim = Aim::Least { worst: Some(1.0) };

#[test]
fn hypervolume_matches_counting_cells() {
    for (objectives, count) in
        [1, 2, 3].into_iter().flat_map(|objectives| [0, 1, 5, 40].map(|count| (objectives, count)))
    {
        // On a grid, so that there are ties, copies, and points beyond the reference.
        let on_grid = |point: Vec<f64>| point.into_iter().map(|value| (12.0 * value).floor()).collect();
        let points: Vec<Vec<f64>> = scatter(count, objectives).into_iter().map(on_grid).collect();
        let is_dominated = |&cell: &u32| {
            let corner = |at: usize| f64::from(cell / 10u32.pow(at as u32) % 10);
            points.iter().any(|point| (0..objectives).all(|at| point[at] <= corner(at)))
        };
        let cells = (0..10u32.pow(objectives as u32)).filter(is_dominated).count();
        assert_eq!(hypervolume(&points, &vec![10.0; objectives]), Some(cells as f64), "{points:?}");
        let is_beaten = |own: &Vec<f64>| {
            points.iter().any(|other| other != own && other.iter().zip(own).all(|(a, b)| a <= b))
        };
        assert_eq!(pareto_front(&points).len(), points.iter().filter(|point| !is_beaten(point)).count());
    }
}

#[test]
fn every_strategy_finds_a_front_and_the_default_a_good_one() {
    for source in [space(&[UNIT; 2]), pool(&scatter(400, 2))] {
        for strategy in strategies() {
            let mut study = Study::new(source.clone(), "auto", strategy, Goal::new(vec![WITHIN_ONE; 2]), 0);
            let found: Vec<_> = study.run_outputs(6, 3, |x, _| trade(x)).iter().map(|x| trade(x)).collect();
            let volume = hypervolume(&found, &[1.0; 2]).unwrap();
            assert!(volume > if strategy == "auto" { 0.62 } else { 0.5 }, "{strategy}: {volume}");
            assert_eq!(study.learner.observed(&study.progress, 1).unwrap().records.last().unwrap().1, volume);
        }
    }
}

#[test]
fn a_noisy_front_is_predicted_with_its_uncertainty() {
    let mut study = Study::new(space(&[UNIT; 2]), "auto", "auto", Goal::new(vec![WITHIN_ONE; 2]), 0);
    let noisy = |x: &[f64], _| {
        trade(x).into_iter().zip(0..).map(|(y, at)| y + 0.04 * jitter((x[0] * 1e6) as usize + at)).collect()
    };
    study.run_outputs(8, 5, noisy);
    let predicted = study.learner.predicted(&study.progress, 1).unwrap().unwrap();
    let front = predicted.front.unwrap();
    let [expected, low, high] = front.hypervolume;
    assert!(
        low < expected && expected < high && (expected - 2.0 / 3.0).abs() < 0.04,
        "{:?}",
        front.hypervolume
    );
    assert!(front.deviation > 0.002 && front.deviation < 0.05, "{}", front.deviation);
    assert!((hypervolume(&front.expectation, &[1.0; 2]).unwrap() - expected).abs() < 0.01);
    assert!(predicted.best.len() >= 20 && predicted.best.iter().all(|finding| finding.unbeaten.is_some()));
}

#[test]
fn three_objectives_are_exact_and_eight_are_scalarised() {
    for (objectives, says) in [(3, "Pareto front"), (8, "scalarisation")] {
        let mut study = Study::new(space(&[UNIT; 3]), "gp", "auto", Goal::new(vec![LEAST; objectives]), 0);
        let distances = |x: &[f64], _| {
            let distance = |centre: Vec<f64>| (x[0] - centre[0]).powi(2) + (x[1] - centre[1]).powi(2) + x[2];
            scatter(objectives, 2).into_iter().map(distance).collect()
        };
        let asked = study.run_outputs(5, 4, distances);
        assert!(asked[12..].iter().filter(|x| x[2] < 0.1).count() >= 6, "{asked:?}");
        assert!(study.learner.ask(&study.progress, 1).unwrap()[0].reason.contains(says));
        assert!(
            study.learner.predicted(&study.progress, 1).unwrap().unwrap().front.unwrap().hypervolume[0] > 0.0
        );
    }
}

#[test]
fn the_interval_of_an_exact_front_allows_for_its_gaps() {
    let mut study = Study::new(space(&[UNIT; 2]), "auto", "auto", Goal::new(vec![WITHIN_ONE; 2]), 0);
    study.run_outputs(6, 4, |x, _| trade(x));
    let predicted = study.learner.predicted(&study.progress, 1).unwrap().unwrap();
    let [_, low, high] = predicted.front.unwrap().hypervolume;
    assert!((low..high).contains(&(2.0 / 3.0)) && high - low < 0.04, "{low} {high}");
}
