//! Estimates, reviews, outliers, and learning from rows with no answer.

use askless_core::review::outliers;
use askless_core::stop::Foreseen;
use askless_core::{Guess, Interrupt, Pool, Question, RowId};

use crate::data::{Table, noise};
use crate::harness::{Method, check, models, rows};

/// Two interleaved arcs, which no line parts.
fn moons(count: usize) -> Table {
    let mut noise = noise(1);
    let row = |row: usize| {
        let (angle, side) = (std::f32::consts::PI * (row / 2 * 2) as f32 / count as f32, (row % 2) as f32);
        let (x, y) = (side + (1.0 - 2.0 * side) * angle.cos(), 0.5 * side + (1.0 - 2.0 * side) * angle.sin());
        vec![x + 0.05 * noise(), y + 0.05 * noise()]
    };
    Table { rows: (0..count).map(row).collect(), truth: (0..count).map(|row| row as u32 % 2).collect() }
}

#[test]
fn the_estimate_holds_the_accuracy_although_the_questions_were_hard() {
    let whole = Table::clouds(3000, 4, 3, 2.2);
    let (pool, test) = (whole.select(0..1500), whole.select(1500..3000));
    check(["auto", "logistic", "forest"].map(|model| Method::new(model, "auto")).into(), |method| {
        let mut run = method.start(&pool);
        let questions = run.play(8, 20);
        let predictions = run.predict_on(&test.features());
        let truth =
            (0..1500).filter(|&row| predictions.class(row).0 == test.truth[row]).count() as f64 / 1500.0;
        let foresee = |question: &Question| {
            let Guess { class, confidence } = question.guess?;
            Some(Foreseen { confidence, right: class.0 == pool.truth[question.row.index()] })
        };
        let foreseen: Vec<_> = questions.iter().map(foresee).collect();
        assert!((foreseen.iter().flatten().filter(|it| it.right).count() as f64 / 140.0) < truth - 0.15);

        let accuracy = run.learner.accuracy(&run.progress, &foreseen).unwrap().unwrap();
        let overall = accuracy.overall;
        assert!(
            overall.low < truth && truth < overall.high && (overall.estimate - truth).abs() < 0.05,
            "{overall:?} {truth}"
        );
        let mean: f64 = accuracy.classes.iter().map(|class| class.share * class.recognised.estimate).sum();
        assert!((mean - overall.estimate).abs() < 0.01);
    });
}

#[test]
fn every_model_doubts_the_answers_that_were_changed() {
    let mut table = Table::clouds(150, 4, 3, 6.0);
    [20, 70, 121].into_iter().for_each(|row| table.truth[row] = (table.truth[row] + 1) % 3);
    check(models(), |method| {
        let mut run = method.start(&table);
        run.tell(0..150);
        let doubts = run.learner.review(&run.progress, Some(4)).unwrap().doubts;
        for row in [20, 70, 121] {
            let doubt = doubts.iter().find(|doubt| doubt.answer == row).unwrap();
            assert!(doubt.suggested.0 == row as u32 % 3 && doubt.witnesses.len() == 3, "{doubt:?}");
            assert!(doubt.witnesses.iter().all(|other| other % 3 == row % 3));
        }
    });
}

#[test]
fn errors_are_a_group_where_a_hidden_column_decides_but_not_along_a_sharp_boundary() {
    let mut table = Table::clouds(800, 2, 2, 0.0);
    table.truth = table.rows.iter().map(|row| u32::from(row[0] > 0.0)).collect();
    let mut run = Method::new("auto", "auto").start(&table);
    run.play(10, 25);
    assert_eq!(run.learner.review(&run.progress, None).unwrap().groups, []);

    let is_hidden = |row: &[f32]| row[0] > 0.0 && row[1] > 0.7;
    (0..800).filter(|&row| is_hidden(&table.rows[row])).for_each(|row| table.truth[row] = row as u32 % 2);
    let mut run = Method::new("auto", "auto").start(&table);
    run.tell(0..500);
    let found = run.learner.review(&run.progress, None).unwrap().groups;
    let inside = found[0].errors.iter().filter(|&&row| is_hidden(&table.rows[row])).count();
    assert!(inside >= 10 && 5 * inside >= 4 * found[0].errors.len(), "{found:?}");
}

#[test]
fn outliers_match_a_loop_and_a_large_pool_keeps_the_same_ones() {
    for count in [300, 6000] {
        let table = Table::clouds(count, 3, 2, 3.0).map(|row, column, value| match (row, column) {
            (7 | 8, 2) => 9.0,
            (250, 0) => -14.0,
            _ => value,
        });
        let found = outliers(&Pool::new(table.unscaled()).unwrap(), 5, 0, &Interrupt::default()).unwrap();
        let isolation = |row: usize| {
            let mut gaps: Vec<f64> = (0..count).map(|other| table.distance(row, other).sqrt()).collect();
            gaps.sort_by(f64::total_cmp);
            gaps[1..6].iter().sum::<f64>()
        };
        assert_eq!(found[0].row, RowId(250));
        assert!(
            found[1..3].iter().all(|far| [7, 8].contains(&far.row.0) && [7, 8].contains(&far.nearest.0)),
            "{found:?}"
        );
        let ratios: Vec<f64> =
            found.iter().map(|far| f64::from(far.score) / isolation(far.row.index())).collect();
        assert!(ratios.iter().all(|ratio| (ratio / ratios[0] - 1.0).abs() < 1e-3), "{ratios:?}");
    }
}

#[test]
fn a_graph_follows_the_clusters_from_two_answers_each() {
    let table = moons(800);
    let accuracy = |model| Method::new(model, "random").start(&table).tell([300, 301, 500, 501]).accuracy();
    let [graph, supervised] = ["graph", "rlsc"].map(accuracy);
    assert!(1.0 - graph < 0.25 * (1.0 - supervised), "{graph} {supervised}");
}

#[test]
fn questions_stay_near_the_rows_to_be_predicted_until_those_run_out() {
    let table = Table::clouds(900, 3, 3, 2.0);
    let targets = table.select((0..900).filter(|&row| table.rows[row][2] < -1.0));
    check(["auto", "random", "core-set"].map(Method::of_strategy).into(), |method| {
        let mut run = method.start(&table);
        run.learner.aim_at(targets.features()).unwrap();
        let near = rows(&run.play(4, 10)).into_iter().filter(|&row| table.rows[row][2] < -0.5).count();
        assert!(near >= 32, "{near}");
        assert_eq!(run.ask(900).len(), 860);
    });
}
