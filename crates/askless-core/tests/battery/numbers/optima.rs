//! What every strategy for an optimum must do, and how well the default does it.

use std::sync::Arc;

use askless_core::regression::{Aim, Constraint, Goal, Input, Place, Relation, Source};
use askless_core::{RowId, catalogue};

use super::study::{Study, UNIT, answer, jitter, pool, scatter, seeks, space};

pub const LEAST: Aim = Aim::Least { worst: None };

/// Its least value is 0, at (0.3, 0.7).
pub fn bowl(x: &[f64]) -> f64 {
    1.0 - (4.0 * (x[0] - 0.3)).cos() + 3.0 * (x[1] - 0.7).powi(2)
}

pub fn strategies() -> impl Iterator<Item = &'static str> {
    catalogue::regression_strategies().map(|entry| entry.name).filter(|name| seeks(name)).chain(["auto"])
}

fn seeking(source: &Source, strategy: &str, aim: Aim) -> Study {
    Study::new(source.clone(), "auto", strategy, Goal::new(vec![aim]), 1)
}

pub fn least(points: &[Vec<f64>], function: impl Fn(&[f64]) -> f64) -> f64 {
    points.iter().map(|point| function(point)).fold(f64::MAX, f64::min)
}

fn constraint(relation: Relation, formula: fn(&[f64]) -> f64) -> Constraint {
    let formula =
        move |place: &Place| if let Place::Point(point) = place { formula(point) } else { f64::NAN };
    Constraint { formula: Arc::new(formula), relation }
}

#[test]
fn every_strategy_nears_the_optimum_and_asks_the_same_of_its_mirror_image() {
    let rows = scatter(300, 2);
    for (source, floor) in [(space(&[UNIT; 2]), 0.0), (pool(&rows), least(&rows, bowl))] {
        for strategy in strategies() {
            let asked = seeking(&source, strategy, LEAST).run(8, 2, bowl);
            assert!(least(&asked, bowl) - floor < 0.03, "{strategy}: {}", least(&asked, bowl));
            let mut mirrored = seeking(&source, strategy, Aim::Greatest { worst: None });
            assert_eq!(mirrored.run(8, 2, |x| -bowl(x)), asked, "{strategy}");
            let (_, best) =
                *mirrored.learner.observed(&mirrored.progress, 1).unwrap().records.last().unwrap();
            assert_eq!(best, -least(&asked, bowl), "{strategy}");
            assert!((mirrored.predict(&asked[..1])[0].value + bowl(&asked[0])).abs() < 0.1, "{strategy}");
        }
    }
}

#[test]
fn no_strategy_asks_again_and_pending_points_steer() {
    let grid = space(&[Input::Steps { low: 0.0, high: 1.0, step: 0.2 }, Input::Categories(4)]);
    for strategy in strategies() {
        let mut study = seeking(&grid, strategy, LEAST);
        let mut asked = study.run(2, 4, bowl);
        (0..5).for_each(|_| asked.extend(study.ask(4)));
        asked.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert!(asked.len() == 24 && asked.windows(2).all(|pair| pair[0] != pair[1]), "{strategy}");
    }
    let mut study = seeking(&space(&[UNIT; 2]), "improvement", LEAST);
    study.run(1, 6, bowl);
    let [first, second] = [0, 1].map(|_| study.ask(1).remove(0));
    assert!((first[0] - second[0]).hypot(first[1] - second[1]) > 0.02, "{first:?} {second:?}");
}

#[test]
fn restarts_and_threads_change_no_question() {
    let threads = |count: usize| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
    for strategy in strategies() {
        let begin = || seeking(&space(&[UNIT; 2]), strategy, LEAST);
        let (straight, mut study) = (threads(1).install(|| begin().run(4, 2, bowl)), begin());
        for expected in straight.chunks(2) {
            assert_eq!(threads(3).install(|| study.run(1, 2, bowl)), expected, "{strategy}");
            study.learner.predicted(&study.progress, 1).unwrap();
            study.learner = begin().learner;
        }
    }
}

#[test]
fn an_exact_simulator_is_finished_precisely_singly_or_in_batches() {
    for (rounds, batch) in [(44, 1), (20, 3)] {
        let asked = seeking(&space(&[UNIT; 2]), "auto", LEAST).run(rounds, batch, bowl);
        assert!(least(&asked, bowl) < 1e-9, "{batch}: {}", least(&asked, bowl));
    }
}

#[test]
fn a_lucky_reading_is_observed_best_but_not_predicted_best() {
    let (mut study, mut points) = (seeking(&space(&[UNIT; 2]), "improvement", LEAST), scatter(80, 2));
    points.extend(vec![vec![0.55, 0.7]; 6]);
    let mut told = 0;
    study.tell(&points, |x| {
        told += 1;
        if told == 86 { -0.4 } else { bowl(x) + 0.15 * jitter(told) }
    });
    assert_eq!(study.learner.observed(&study.progress, 1).unwrap().best, [85]);
    let predicted = study.learner.predicted(&study.progress, 1).unwrap().unwrap();
    assert!(bowl(&study.values(&predicted.best[0].place)) < 0.05, "{predicted:?}");
    assert!(bowl(&study.ask(1)[0]) < 0.1);
}

#[test]
fn improvement_is_the_value_of_the_gain_at_no_cost() {
    let question = |strategy: &str, goal: Goal| {
        let mut study = Study::new(pool(&scatter(200, 2)), "gp", strategy, goal, 1);
        study
            .progress
            .tell((0..7).map(|row| answer(Place::Row(RowId(row)), &[bowl(&scatter(7, 2)[row as usize])])));
        study.learner.ask(&study.progress, 1).unwrap().remove(0)
    };
    let gain =
        Goal { value: Some(Arc::new(|_, y, best| Ok((best - y[0]).max(0.0)))), ..Goal::new(vec![LEAST]) };
    let [by_formula, by_default, improvement] =
        [("value", gain.clone()), ("value", Goal::new(vec![LEAST])), ("improvement", Goal::new(vec![LEAST]))]
            .map(|(strategy, goal)| question(strategy, goal));
    assert!(by_formula.place == improvement.place && by_default.place == improvement.place);
    let values: Vec<f64> = scatter(7, 2).iter().map(|x| bowl(x)).collect();
    let spread =
        (values.iter().map(|y| y * y).sum::<f64>() / 7.0 - (values.iter().sum::<f64>() / 7.0).powi(2)).sqrt();
    for value in [&by_formula, &by_default] {
        assert!(
            (value.score.unwrap() / (spread * improvement.score.unwrap()) - 1.0).abs() < 0.005,
            "{value:?}"
        );
    }
    let priced = question("value", Goal { cost: Some(Arc::new(|_, _| Ok(0.25))), ..gain });
    assert!((priced.score.unwrap() - (by_formula.score.unwrap() - 0.25)).abs() < 1e-12);
}

#[test]
fn a_cost_draws_questions_to_cheap_places() {
    let cost = |place: &Place, _| Ok(if let Place::Point(x) = place { 30f64.powf(x[0]) } else { 1.0 });
    let two_wells = |x: &[f64]| (4.0 * std::f64::consts::PI * x[0]).cos() + x[1];
    for aim in [LEAST, Aim::Accuracy] {
        let goal = Goal { cost: Some(Arc::new(cost)), ..Goal::new(vec![aim]) };
        let asked = Study::new(space(&[UNIT; 2]), "auto", "auto", goal, 0).run(12, 1, two_wells);
        assert!(asked[4..].iter().filter(|x| x[0] < 0.5).count() >= 6, "{aim:?}: {asked:?}");
    }
}

#[test]
fn every_strategy_keeps_a_mixture_to_its_total_and_integers_to_their_limit() {
    let whole = Input::Steps { low: 0.0, high: 9.0, step: 1.0 };
    let constraints = vec![
        constraint(Relation::Equal, |x| x[0] + x[1] + x[2] - 1.0),
        constraint(Relation::AtMost, |x| x[0] * x[1] - 0.15),
        constraint(Relation::Below, |x| x[3] + x[4] - 8.0),
    ];
    for strategy in strategies().chain(["integrated-variance", "lcmd", "sobol", "latin-hypercube", "random"])
    {
        let goal = Goal { constraints: constraints.clone(), ..Goal::new(vec![LEAST]) };
        let mut study = Study::new(space(&[UNIT, UNIT, UNIT, whole, whole]), "gp", strategy, goal, 0);
        let asked = study.run(3, 4, |x| bowl(x) - 0.1 * (x[3] + x[4]));
        assert_eq!(asked.len(), 12, "{strategy}");
        for x in asked {
            assert!(
                (x[0] + x[1] + x[2] - 1.0).abs() < 1e-10 && x[0] * x[1] <= 0.15 && x[3] + x[4] < 8.0,
                "{strategy}: {x:?}"
            );
            assert!(
                x[..3].iter().all(|share| (0.0..=1.0).contains(share)) && x[3].fract() == 0.0,
                "{strategy}: {x:?}"
            );
        }
    }
}

#[test]
fn an_optimum_on_a_constraint_is_found_whether_it_binds_inputs_or_outputs() {
    let (slope, outside) = (|x: &[f64]| -x[0] - x[1], |x: &[f64]| x[0] * x[0] + x[1] * x[1] - 0.5);
    let on_inputs =
        Goal { constraints: vec![constraint(Relation::AtMost, outside)], ..Goal::new(vec![LEAST]) };
    let asked = Study::new(space(&[UNIT; 2]), "auto", "auto", on_inputs, 0).run(14, 1, slope);
    assert!(asked.iter().all(|x| outside(x) <= 0.0) && least(&asked, slope) < -0.9999, "{asked:?}");

    let mut study = Study::new(space(&[UNIT; 2]), "auto", "auto", Goal::new(vec![LEAST, Aim::Limit]), 0);
    let asked =
        study.run_outputs(20, 1, |x, _| vec![slope(x) + 0.1 * (x[0] - x[1]).powi(2), outside(x) + 0.1]);
    let best = &asked[study.learner.observed(&study.progress, 1).unwrap().best[0]];
    assert!(outside(best) + 0.1 <= 0.0 && slope(best) < -0.89, "{best:?}");
}

#[test]
fn runs_that_fail_beside_the_optimum_are_avoided() {
    let mut study = seeking(&space(&[UNIT; 2]), "auto", LEAST);
    let asked = study.run(40, 1, |x| if x[0] > 0.67 { f64::NAN } else { bowl(x) });
    assert!(study.progress.failed.len() <= 5 && least(&asked, bowl) < 1e-4, "{:?}", study.progress.failed);
}

#[test]
fn the_start_of_a_mixture_does_not_pile_up_on_an_inequality() {
    let constraints = vec![
        constraint(Relation::Equal, |x| x[0] + x[1] + x[2] - 1.0),
        constraint(Relation::AtMost, |x| x[1] - x[2]),
    ];
    let goal = Goal { constraints, ..Goal::new(vec![LEAST]) };
    let asked = Study::new(space(&[UNIT; 3]), "auto", "auto", goal, 0).ask(40);
    let on_edge = asked.iter().filter(|x| x[2] - x[1] < 1e-3).count();
    assert!(on_edge <= 2 && asked.iter().all(|x| x[1] <= x[2]), "{on_edge} of 40");
}
