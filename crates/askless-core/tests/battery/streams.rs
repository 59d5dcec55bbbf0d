//! Gates, drift and the model of a stream.

use askless_core::stream::{Example, Fit, Gate, Lesson, Memory, Method, Offer, Rule, Surprise};
use askless_core::{ClassId, Interrupt, Pool, RowId, catalogue};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::data::Table;
use crate::harness::{self, check};

/// For each of 6,000 rows, its score and its weight if it was asked. The scores change their scale midway.
fn decisions(gate: &str, share: f64) -> Vec<(f32, Option<u32>)> {
    let (rule, mut gate) = (catalogue::gate(gate).unwrap().0, Gate::default());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let decide = |row: usize| {
        let score: f32 = random.random();
        let shown = (row > 100).then_some(if row < 4000 { score } else { score / 1e4 });
        let offer = Offer { share, score: shown, in_doubt: (2500..2800).contains(&row) };
        (score, gate.decide(rule, 3, offer).map(|pick| pick.weight))
    };
    (0..6000).map(decide).collect()
}

#[test]
fn no_gate_runs_ahead_of_its_share_and_auto_spends_it_evenly() {
    for gate in catalogue::gates().map(|entry| entry.name) {
        for share in [0.0, 0.002, 0.05, 0.3, 0.9, 1.0] {
            let mut totals = vec![0.0];
            for (row, (_, weight)) in decisions(gate, share).into_iter().enumerate() {
                totals.push(totals[row] + f64::from(weight.is_some()));
                assert!(totals[row + 1] <= (share * (row + 1) as f64).ceil(), "{gate} at {share}");
            }
            let least = if ["auto", "random"].contains(&gate) { share - 0.01 } else { -1.0 };
            let mut shares = totals.windows(1001).map(|window| (window[1000] - window[0]) / 1000.0);
            assert!(shares.all(|asked| (least..=share + 0.01).contains(&asked)), "{gate} at {share}");
        }
    }
}

#[test]
fn gates_favour_high_scores_and_weights_undo_that() {
    let mean = |gate, share, weighed: bool| {
        let asked = decisions(gate, share).into_iter().take(4000).skip(200);
        let weights =
            asked.filter_map(|(score, weight)| Some((score, if weighed { weight? } else { weight?.min(1) })));
        let sums = weights.fold((0.0, 0.0), |sums, (score, weight)| {
            (sums.0 + score * weight as f32, sums.1 + weight as f32)
        });
        sums.0 / sums.1
    };
    for gate in ["auto", "fixed", "variable", "split", "selective", "iwal"] {
        assert!(mean(gate, 0.2, false) > 0.6, "{gate}");
    }
    assert!((mean("random", 0.2, false) - 0.5).abs() < 0.03 && (mean("iwal", 1.0, true) - 0.5).abs() < 0.03);
    assert_eq!(catalogue::gate("entropy").unwrap(), (Rule::Auto, Some("entropy")));
}

/// Answers to a model that is as sure as it should be, until it errs with probability `stale` from `change` on.
fn memory_after(answers: u32, change: u32, stale: f64) -> Memory {
    let (mut memory, mut random) = (Memory::new(true), Xoshiro256PlusPlus::seed_from_u64(1));
    for row in 0..answers {
        let confidence = if row % 5 == 0 { 0.97 } else { 0.55 };
        let right = random.random_bool(if row < change { confidence } else { 1.0 - stale });
        let surprise = (memory.drifts() == 0).then_some(Surprise::Class { confidence, right });
        memory.learn(Lesson { row: RowId(row), class: Some(ClassId(row % 2)), surprise });
    }
    memory
}

#[test]
fn drift_is_noticed_soon_and_not_imagined() {
    let steady = memory_after(20_000, u32::MAX, 0.0);
    assert_eq!((steady.drifts(), steady.rows().len()), (0, 640));
    assert!(steady.syllabus().edition < 60 && steady.syllabus().rows.len() == 640);
    let changed = memory_after(530, 500, 0.9);
    assert_eq!(changed.drifts(), 1);
    assert!(changed.rows().all(|row| row.0 >= 490) && changed.rows().len() >= 20);
    assert_eq!(memory_after(900, 500, 0.3).drifts(), 1);
}

#[test]
fn every_model_and_score_judges_rows_that_are_not_in_its_pool() {
    let table = Table::usual();
    let examples = |count: usize| -> Vec<Example> {
        table.truth[..count].iter().map(|&class| Example { class: ClassId(class), weight: 1 }).collect()
    };
    let scores = catalogue::scores().map(|entry| harness::Method::of_strategy(entry.name));
    check(harness::models().into_iter().chain(scores).collect(), |method| {
        let (estimator, strategy) = catalogue::pair(&method.model, &method.strategy).unwrap();
        let (method, pool) =
            (Method::new(estimator, Some(&strategy)), Pool::new(table.select(0..45).features()).unwrap());
        let fit = Fit::new(method, pool, &examples(45), &[], 0, Interrupt::default()).unwrap();
        let fit = fit.update(table.select(0..60).features(), &examples(60)).unwrap();
        let judged = fit.judge(&table.select(60..150).features()).unwrap();
        assert!(
            judged.iter().zip(&table.truth[60..]).filter(|(row, class)| row.class.0 == **class).count() > 68
        );
        assert!(judged.iter().all(|row| row.score.is_some_and(f32::is_finite)));
        assert_eq!(fit.judge(&table.select([100]).features()).unwrap(), [judged[40]]);
    });
}
