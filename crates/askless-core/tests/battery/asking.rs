//! Which rows are asked, from the first question to the last.

use std::collections::HashSet;

use askless_core::{Answer, ClassId, Error, Interrupt, Question, RowId, catalogue};

use crate::data::Table;
use crate::harness::{Method, all, check, models, rows, strategies};

/// Uniform draws are exempt from every preference.
fn chosen(questions: &[Question]) -> Vec<usize> {
    let is_chosen = |question: &&Question| !question.reason.contains("at random");
    questions.iter().filter(is_chosen).map(|question| question.row.index()).collect()
}

#[test]
fn with_no_answers_or_one_class_the_questions_are_spread_out() {
    // The rows are in order of cluster, so the first few of them would not do.
    let table = Table::clouds(200, 5, 5, 12.0).select((0..200).map(|at| at % 40 * 5 + at / 40));
    check(all(), |method| {
        for answered in [0, 5] {
            let mut run = method.start(&table);
            let questions = run.tell(0..answered).ask(10);
            let reached = rows(&questions).into_iter().chain(0..answered).map(|row| table.truth[row]);
            let reached = reached.collect::<HashSet<_>>().len();
            assert!(reached >= if method.strategy == "random" { 3 } else { 5 }, "{reached} clusters");
        }
    });
}

#[test]
fn many_classes_may_have_one_answer_each() {
    let table = Table::clouds(120, 10, 10, 5.0);
    check(all(), |method| {
        let mut run = method.start(&table);
        run.tell(0..2).ask(3);
        run.progress.pending.clear();
        run.tell(2..9).tell(10..19).tell([9]).play(1, 5);
        assert_eq!(run.predict().classes().len(), 10);
    });
}

#[test]
fn predicting_needs_an_answer_and_one_is_enough() {
    check(models(), |method| {
        let mut run = method.start(&Table::usual());
        assert!(matches!(run.learner.predict(&run.progress, &run.features), Err(Error::NoAnswers)));
        assert_eq!(run.learner.explain(&run.progress).unwrap(), None);
        assert_eq!(run.tell([1]).predict().classes(), [ClassId(1)]);
        let explanation = run.learner.explain(&run.progress).unwrap().unwrap();
        assert!(explanation.relies_on.contains("same class"), "{explanation:?}");
    });
}

#[test]
fn distinct_rows_come_before_copies() {
    // Twelve answers, then eight copies each of four new rows and of one that is answered.
    let originals: Vec<usize> = (0..12).chain((0..40).map(|at| 11 + at % 5)).collect();
    let table = Table::usual().select(originals.iter().copied());
    check(all(), |method| {
        let mut run = method.start(&table);
        let questions = run.tell(0..12).ask(4);
        let asked: Vec<usize> = chosen(&questions).into_iter().map(|row| originals[row]).collect();
        let distinct: HashSet<_> = asked.iter().filter(|&&original| original > 11).collect();
        assert_eq!(distinct.len(), asked.len(), "{asked:?}");
        assert_eq!(run.ask(100).len(), 36);
    });
}

#[test]
fn a_few_distinct_rows_are_found_among_very_many_copies() {
    let table = Table::usual().select((0..20).chain((0..30_000).map(|at| at % 2)));
    check(strategies(), |method| {
        let asked = chosen(&method.start(&table).tell(0..12).ask(5));
        assert!(asked.iter().all(|&row| row < 20), "{asked:?}");
    });
}

#[test]
fn the_pool_runs_out() {
    let table = Table::usual().select(0..15);
    check(all(), |method| {
        let mut run = method.start(&table);
        run.progress.skipped.push(RowId(14));
        assert_eq!(run.tell(0..12).ask(0), []);
        let mut last = rows(&run.ask(usize::MAX));
        last.sort_unstable();
        assert_eq!(last, [12, 13]);
        assert_eq!(run.ask(5), []);
        assert_eq!(run.tell(last).ask(5), []);
    });
}

#[test]
fn pending_rows_are_never_asked_again() {
    check(all(), |method| {
        let mut run = method.start(&Table::usual());
        let asked: HashSet<usize> = (0..3).flat_map(|_| rows(&run.ask(4))).collect();
        run.tell((0..150).filter(|row| !asked.contains(row)).take(12));
        let later: HashSet<usize> = (0..3).flat_map(|_| rows(&run.ask(4))).collect();
        assert_eq!(asked.union(&later).count(), 24);
    });
}

#[test]
fn pending_rows_steer_a_diverse_batch() {
    // Six tight clusters, of which the first two are answered.
    let table = Table::clouds(240, 6, 6, 200.0);
    let diverse =
        catalogue::batchers().filter(|entry| !["auto", "random", "badge", "halving"].contains(&entry.name));
    check(diverse.map(|entry| Method::of_strategy(entry.name)).collect(), |method| {
        let mut run = method.start(&table);
        run.tell([0, 1, 6, 7]).progress.pending = [2, 3, 4].map(RowId).to_vec();
        assert_eq!(table.truth[rows(&run.ask(1))[0]], 5);
    });
}

#[test]
fn every_score_works_with_every_batcher() {
    let table = Table::usual().select((0..40).chain(20..40));
    for score in catalogue::scores() {
        let alone = Method::of_strategy(score.name).start(&table).tell(0..12).ask(24);
        let name =
            |batcher: catalogue::Entry| Method::of_strategy(&format!("{}/{}", score.name, batcher.name));
        // Halving needs a committee, which the models behind some scores lack, and gives reasons of its own.
        let batchers = catalogue::batchers().filter(|batcher| batcher.name != "halving");
        check(batchers.map(name).collect(), |method| {
            let mut run = method.start(&table);
            let questions = run.tell(0..12).ask(3);
            let scored: Vec<&Question> =
                questions.iter().filter(|question| question.score.is_some()).collect();
            assert!(!scored.is_empty());
            assert!(scored.iter().all(|question| question.reason.contains(&alone[0].reason)), "{scored:?}");
            assert_eq!(run.ask(100).len(), 45);
        });
    }
}

#[test]
fn a_uniform_draw_is_logged_with_its_chance() {
    let questions = Method::of_strategy("random").start(&Table::usual()).tell(0..50).ask(2);
    assert_eq!([questions[0].chance, questions[1].chance], [Some(1.0 / 100.0), Some(1.0 / 99.0)]);
}

#[test]
fn a_mix_keeps_its_shares_even_one_question_at_a_time() {
    let mut run = Method::of_strategy("margin@0.8+random@0.2").start(&Table::usual());
    let questions = run.tell(0..12).play(20, 1);
    assert_eq!(questions.iter().filter(|question| question.chance.is_some()).count(), 4);
}

#[test]
fn a_row_outside_the_pool_is_refused() {
    let mut run = Method::of_strategy("margin").start(&Table::usual());
    run.progress.tell([Answer { row: RowId(150), class: ClassId(0) }]);
    assert!(matches!(run.learner.ask(&run.progress, 1), Err(Error::UnknownRow { row: 150, rows: 150 })));
}

#[test]
fn an_interrupt_ends_the_call_and_leaves_the_learner_usable() {
    let table = Table::usual();
    check(all().into_iter().filter(|method| method.strategy != "random").collect(), |method| {
        let (mut run, interrupt) = (method.start(&table), Interrupt::default());
        run.learner.set_interrupt(interrupt.clone());
        run.tell(0..30).predict();
        run.tell(30..33);
        interrupt.raise();
        assert!(matches!(run.learner.ask(&run.progress, 5), Err(Error::Interrupted)));
        assert!(matches!(run.learner.predict(&run.progress, &run.features), Err(Error::Interrupted)));
        interrupt.clear();
        assert_eq!(run.ask(5), method.start(&table).tell(0..30).tell(30..33).ask(5));
    });
}
