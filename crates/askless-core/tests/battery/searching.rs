//! Searches for the rows of one class.

use askless_core::{ClassId, Features, Kind};

use crate::content::block;
use crate::data::Table;
use crate::harness::{Method, Run, check, models, rows};

/// One row in twenty is a hit, of class 0.
fn search(model: &str, features: Features) -> Run {
    let truth: Vec<u32> = (0..features.rows()).map(|row| u32::from(row % 20 > 0)).collect();
    let mut run = Method::new(model, "hits").start_on(features, &truth);
    run.progress.wanted = Some(ClassId(0));
    run
}

fn hits(rows: Vec<usize>) -> usize {
    rows.into_iter().filter(|row| row % 20 == 0).count()
}

fn texts() -> Features {
    Features::new([Kind::Words, Kind::Embedding].map(|kind| block(kind, 600, 20, 2.5)).to_vec()).unwrap()
}

#[test]
fn every_model_finds_most_hits_in_a_fifth_of_the_rows() {
    let features = texts();
    check(models(), |method| {
        let found = hits(rows(&search(&method.model, features.clone()).tell(0..21).play(10, 10)));
        assert!(found >= 22, "{found} of 28");
    });
}

#[test]
fn the_class_sought_may_come_first_or_second_or_be_the_commoner() {
    for start in [[0, 1], [1, 0]] {
        assert!(hits(rows(&search("ranker", texts()).tell(start).play(8, 5))) >= 25);
    }
    let mut run = search("ranker", texts());
    run.progress.wanted = Some(ClassId(1));
    assert_eq!(hits(rows(&run.tell(0..41).ask(50))), 0);
}

#[test]
fn without_a_hit_it_explores_and_with_only_hits_it_stays_near_them() {
    let mut run = search("ranker", texts());
    run.truth[2] = 7;
    assert!(run.tell(1..9).ask(10).iter().all(|question| question.score.is_none()));
    assert!(hits(rows(&search("ranker", texts()).tell([0, 20]).ask(10))) >= 8);
}

#[test]
fn a_copy_of_a_hit_is_asked_and_a_copy_of_a_miss_waits() {
    let table = Table::clouds(60, 4, 2, 4.0).select([0, 1, 2, 3, 0, 1].into_iter().chain(4..60));
    let mut run = Method::new("logistic", "hits").start(&table);
    run.progress.wanted = Some(ClassId(0));
    let asked = rows(&run.tell(0..4).ask(58));
    assert!(asked[..30].contains(&4) && asked[57] == 5, "{asked:?}");
}

#[test]
fn single_answers_give_one_model_whether_or_not_it_was_wanted_between_them() {
    let table = Table::clouds(300, 4, 2, 2.0);
    let [mut watched, mut left] = [(); 2].map(|()| Method::new("auto", "auto").start(&table));
    for run in [&mut watched, &mut left] {
        run.tell(0..140);
    }
    for row in 140..152 {
        watched.tell([row]).predict();
        left.tell([row]);
    }
    assert!(watched.predict() == left.predict() && watched.ask(3) == left.ask(3));
}

#[test]
fn one_wild_cell_does_not_hide_its_column() {
    let wild = |row, column, value| if (row, column) == (7, 0) { 9999.0 } else { value };
    let table = Table::clouds(400, 3, 2, 0.0).map(|row, column, value| match (row % 2, column) {
        (0, 0) => value + 5.0,
        _ => wild(row, column, value),
    });
    check(models(), |method| method.start(&table).tell(0..60).assert_accuracy(0.93));
}
