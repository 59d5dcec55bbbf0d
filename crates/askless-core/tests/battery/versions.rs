//! Version spaces and halving: where asking helps, and where it cannot.

use askless_core::{Answer, ClassId, Features, RowId};

use crate::data::{Table, noise};
use crate::harness::{Method, Run};

fn declared(model: &str, strategy: &str, features: Features, truth: &[u32]) -> Run {
    let mut run = Method::new(model, strategy).start_on(features, truth);
    run.progress.declared = vec![ClassId(0), ClassId(1)];
    run
}

/// `count` shuffled values, of which those from `cut` on are of the second class.
fn line(count: usize, cut: usize, strategy: &str, model: &str) -> Run {
    let values: Vec<usize> = (0..count).map(|row| row * 37 % count).collect();
    let truth: Vec<u32> = values.iter().map(|&value| u32::from(value >= cut)).collect();
    let values = values.iter().map(|&value| (value as f32).powi(2)).collect();
    declared(model, strategy, Features::from_values(values, 1).unwrap(), &truth)
}

fn questions_until_one_is_left(run: &mut Run) -> usize {
    while run.learner.survivors(&run.progress).unwrap().unwrap().0.count != Some(1) {
        run.play(1, 1);
    }
    run.assert_accuracy(1.0);
    run.progress.answers.len()
}

#[test]
fn any_threshold_takes_the_logarithm_and_not_about_all_the_rows() {
    for (count, step) in [(2, 1), (7, 1), (100, 1), (1023, 93), (20_000, 6666)] {
        let most = (count as f64 + 1.0).log2().ceil() as usize;
        for cut in (0..=count).step_by(step) {
            assert!(questions_until_one_is_left(&mut line(count, cut, "halving", "threshold")) <= most);
        }
    }
    // Random rows must happen on both neighbours of the cut, which takes two thirds of the pool on average.
    let passive = |cut| questions_until_one_is_left(&mut line(100, cut, "random", "threshold"));
    assert!((5..100).step_by(5).map(passive).sum::<usize>() > 19 * 55);
}

#[test]
fn a_batch_cuts_the_line_into_equal_parts() {
    let mut run = line(800, 333, "halving", "threshold");
    run.play(1, 7);
    assert!(run.learner.survivors(&run.progress).unwrap().unwrap().0.count.unwrap() < 110);
}

#[test]
fn classes_in_the_wrong_order_only_cost_questions() {
    let mut run = line(127, 40, "halving", "threshold");
    run.progress.declared.reverse();
    run.play(15, 1);
    run.assert_accuracy(1.0);
}

#[test]
fn wrong_answers_are_reported_or_else_outvoted() {
    let lying = |model| {
        let mut run = line(1000, 600, "halving", model);
        for turn in 0..45 {
            let row = run.ask(1)[0].row;
            run.progress.pending.clear();
            run.progress
                .tell([Answer { row, class: ClassId(run.truth[row.index()] ^ u32::from(turn % 7 == 1)) }]);
        }
        run
    };
    let (mut exact, mut noisy) = (lying("threshold"), lying("threshold:noise=0.15"));
    assert!(exact.learner.survivors(&exact.progress).unwrap().unwrap().0.contradicted > 0);
    noisy.assert_accuracy(0.99);
    let bracket = noisy.learner.survivors(&noisy.progress).unwrap().unwrap().0.bracket.unwrap();
    let side = |row: Option<RowId>| noisy.truth[row.unwrap().index()];
    assert_eq!((side(bracket.below), side(bracket.above)), (0, 1));
}

#[test]
fn a_half_space_takes_a_fifth_of_the_passive_answers() {
    let mut noise = noise(1);
    let rows: Vec<Vec<f32>> = (0..12_000).map(|_| (0..10).map(|_| noise()).collect()).collect();
    let normal: Vec<f32> = (0..10).map(|_| noise()).collect();
    let side = |row: &Vec<f32>| u32::from(row.iter().zip(&normal).map(|(x, w)| x * w).sum::<f32>() > 0.5);
    let table = Table { truth: rows.iter().map(side).collect(), rows };
    let (pool, test) = (table.select(0..6000), table.select(6000..12_000));
    let answers_to_one_per_cent = |strategy, rounds, batch| {
        let mut run = declared("halfspace", strategy, pool.features(), &pool.truth);
        loop {
            run.play(rounds, batch);
            let predicted = run.predict_on(&test.features());
            if (0..6000).filter(|&row| predicted.class(row).0 != test.truth[row]).count() <= 60 {
                return run.progress.answers.len();
            }
        }
    };
    let (active, passive) =
        (answers_to_one_per_cent("halving", 4, 1), answers_to_one_per_cent("random", 1, 20));
    println!("{active} against {passive}");
    assert!(5 * active <= passive);
}

#[test]
fn a_half_space_says_when_no_plane_fits() {
    let corners = Features::from_values(vec![0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0], 2).unwrap();
    let mut run = declared("halfspace", "halving", corners, &[0, 0, 1, 1]);
    let mut contradicted = |rows| {
        run.tell(rows);
        run.learner.survivors(&run.progress).unwrap().unwrap().0.contradicted
    };
    assert!(contradicted(0..3) == 0 && contradicted(3..4) > 0);
}

#[test]
fn one_point_cut_off_a_circle_takes_about_every_row() {
    const COUNT: usize = 24;
    let angles = (0..COUNT).map(|row| std::f32::consts::TAU * row as f32 / COUNT as f32);
    let circle =
        Features::from_values(angles.flat_map(|angle| [angle.cos(), angle.sin()]).collect(), 2).unwrap();
    let questions_to_find = |odd: usize| {
        let truth: Vec<u32> = (0..COUNT).map(|row| u32::from(row == odd)).collect();
        let mut run = declared("halfspace", "halving", circle.clone(), &truth);
        (1..).find(|_| run.play(1, 1)[0].row.index() == odd).unwrap()
    };
    let needed: Vec<usize> = (0..COUNT).map(questions_to_find).collect();
    assert_eq!((needed.iter().max(), 2 * needed.iter().sum::<usize>()), (Some(&COUNT), COUNT * (COUNT + 1)));
}
