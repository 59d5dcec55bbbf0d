//! A cheap level beside the true one: biased, useless, or noisy.

use std::sync::Arc;

use askless_core::regression::{Aim, Goal, Place, Source};

use super::optima::{LEAST, bowl, least, strategies};
use super::study::{Study, UNIT, jitter, pool, scatter, space};

fn study(source: Source, strategy: &str, aim: Aim, costs: &'static [f64]) -> Study {
    seeded(source, strategy, aim, costs, 0)
}

fn seeded(source: Source, strategy: &str, aim: Aim, costs: &'static [f64], seed: u64) -> Study {
    let goal = Goal {
        fidelities: costs.len(),
        cost: Some(Arc::new(|_, level| Ok(costs[level]))),
        ..Goal::new(vec![aim])
    };
    Study::new(source, "auto", strategy, goal, seed)
}

fn count(study: &Study, cheap: bool) -> usize {
    study.progress.answers.iter().filter(|answer| matches!(answer.place, Place::Rough(..)) == cheap).count()
}

/// Runs two levels, which cost 1 and 10, up to a budget.
fn spend(study: &mut Study, budget: usize, cheap: impl Fn(&[f64]) -> f64, truth: impl Fn(&[f64]) -> f64) {
    while count(study, true) + 10 * count(study, false) + 10 <= budget {
        study.run_outputs(1, 1, |x, level| vec![if level.is_some() { cheap(x) } else { truth(x) }]);
    }
}

fn ripple(x: &[f64]) -> f64 {
    (7.0 * x[0]).sin() * (5.0 * x[1]).cos() + x[0]
}

#[test]
fn a_biased_level_gives_more_accuracy_at_half_the_cost() {
    let mut both = study(space(&[UNIT; 2]), "auto", Aim::Accuracy, &[1.0, 10.0]);
    spend(&mut both, 100, |x| 0.5 * ripple(x) - x[1] + 3.0, ripple);
    let mut alone = Study::auto(&[UNIT; 2]);
    alone.run(20, 1, ripple);
    let errors = [&mut both, &mut alone].map(|study| study.error(&scatter(300, 2), ripple));
    assert!(errors[0] < errors[1], "{errors:?}");
}

#[test]
fn best_is_of_the_top_level_however_good_the_cheap_one_looks() {
    let rows = scatter(300, 2);
    for (source, floor) in [(space(&[UNIT; 2]), 0.0), (pool(&rows), least(&rows, bowl))] {
        let mut study = study(source, "auto", LEAST, &[1.0, 10.0]);
        spend(&mut study, 120, |x| bowl(x) + 0.5 * x[0] - 5.0, bowl);
        let observed = study.learner.observed(&study.progress, 1).unwrap();
        let (best, value) =
            (&study.progress.answers[observed.best[0]].place, observed.records.last().unwrap().1);
        assert!(best.bare() == best && (value - floor).abs() < 0.005, "{best:?} {value}");
    }
}

#[test]
fn a_useless_level_is_dropped() {
    let mut study = study(space(&[UNIT; 2]), "auto", LEAST, &[1.0, 10.0]);
    spend(&mut study, 240, ripple, bowl);
    assert!(count(&study, true) <= 40, "{}", count(&study, true));
    assert!(study.learner.observed(&study.progress, 1).unwrap().records.last().unwrap().1 < 1e-3);
}

#[test]
fn a_useless_level_costs_little_more_than_ignoring_it_and_a_useful_one_less() {
    let truth = |x: &[f64]| bowl(x) + 1.0 - (5.0 * (x[2] - 0.8)).cos().max(0.0).powi(2);
    let cost = |costs: &'static [f64], cheap: &dyn Fn(&[f64]) -> f64| -> usize {
        let of_seed = |seed: u64| {
            let mut study = seeded(space(&[UNIT; 3]), "auto", LEAST, costs, seed);
            let is_found = |study: &Study| {
                let observed = study.learner.observed(&study.progress, 1).unwrap();
                observed.records.last().is_some_and(|record| record.1 < 0.01)
            };
            while !is_found(&study) && count(&study, false) < 50 {
                study.run_outputs(1, 1, |x, level| vec![if level.is_some() { cheap(x) } else { truth(x) }]);
            }
            count(&study, true) + 10 * count(&study, false)
        };
        (0..8).map(of_seed).sum()
    };
    let alone = cost(&[10.0], &truth) as f64;
    let useless =
        cost(&[1.0, 10.0], &|x| (7.0 * x[0] + 1.0).sin() + (7.0 * x[1] + 3.0).sin() + (7.0 * x[2]).cos());
    let useful = cost(&[1.0, 10.0], &|x| 0.8 * truth(x) + 0.2 * x[0] - 2.0);
    let shares = [useless, useful].map(|cost| cost as f64 / alone);
    assert!(shares[0] <= 1.25 && shares[1] <= 0.7, "{shares:?}");
}

#[test]
fn each_level_learns_its_own_noise() {
    let mut study = study(space(&[UNIT; 2]), "auto", Aim::Accuracy, &[1.0, 10.0]);
    spend(&mut study, 200, |x| bowl(x) + 0.3 * jitter((1e6 * x[0]) as usize), bowl);
    assert!(study.assess().noise < 0.1 && study.error(&scatter(300, 2), bowl) < 0.15);
}

#[test]
fn every_strategy_asks_batches_of_three_levels_with_no_repeat() {
    for strategy in strategies().chain(["integrated-variance", "variance", "information"]) {
        for source in [space(&[UNIT; 2]), pool(&scatter(200, 2))] {
            let mut study = study(source, strategy, LEAST, &[1.0, 3.0, 10.0]);
            study.run_outputs(4, 7, |x, level| {
                vec![bowl(x) + level.map_or(0.0, |level| x[0] / (level + 1) as f64)]
            });
            let places: Vec<&Place> = study.progress.answers.iter().map(|answer| &answer.place).collect();
            assert!(
                places.len() == 28 && (1..28).all(|at| !places[..at].contains(&places[at])),
                "{strategy}"
            );
            assert!(count(&study, false) >= 3 && count(&study, true) >= 8, "{strategy}");
        }
    }
}

#[test]
fn the_weight_of_information_decides_the_level() {
    let cheap = |strategy: &str| {
        let mut study = study(space(&[UNIT; 2]), strategy, Aim::Accuracy, &[1.0, 10.0]);
        study.run_outputs(24, 1, |x, level| vec![if level.is_some() { x[0] } else { ripple(x) }]);
        count(&study, true)
    };
    assert!(cheap("weighted:lambda=0") > cheap("weighted:lambda=1"));
}
