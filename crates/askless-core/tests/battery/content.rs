//! Words, embeddings and counts: alone, and beside plain columns.

use askless_core::{Block, Features, Kind, RowId};

use crate::data::{Table, noise};
use crate::harness::{Method, check, models};

/// Rows in which the columns that are the class modulo `classes` are raised by `gap`.
fn topics(rows: usize, columns: usize, classes: usize, gap: f32) -> Table {
    let table = Table::clouds(rows, columns, classes, 0.0);
    table.map(|row, column, value| value + if column % classes == row % classes { gap } else { 0.0 })
}

/// A block of this kind that says as much of the class as `gap` does.
pub fn block(kind: Kind, rows: usize, classes: usize, gap: f32) -> Block {
    let mut table = match kind {
        Kind::Words => topics(rows, 240, classes, gap).map(|_, _, value| f32::from(value > 1.5)),
        Kind::Counts => topics(rows, 90, classes, gap).map(|_, _, value| value.max(0.0).floor()),
        Kind::Embedding => topics(rows, 48, classes, gap),
        _ => topics(rows, 4, classes, 3.0 * gap),
    };
    for row in table.rows.iter_mut().filter(|_| matches!(kind, Kind::Words | Kind::Embedding)) {
        let length = row.iter().map(|value| value * value).sum::<f32>().sqrt();
        row.iter_mut().for_each(|value| *value /= length);
    }
    let block = if matches!(kind, Kind::Words | Kind::Counts) { table.sparse(1) } else { table.block(kind) };
    Block { name: format!("{kind:?}"), kind, ..block }
}

const KINDS: [Kind; 4] = [Kind::Numbers, Kind::Words, Kind::Embedding, Kind::Counts];

fn truth(rows: usize, classes: u32) -> Vec<u32> {
    (0..rows as u32).map(|row| row % classes).collect()
}

#[test]
fn every_model_learns_from_each_kind_and_from_all_together() {
    let blocks = KINDS.map(|kind| block(kind, 150, 3, 1.5));
    for blocks in blocks[1..].chunks(1).chain([&blocks[..]]) {
        let features = Features::new(blocks.to_vec()).unwrap();
        check(models(), |method| {
            let mut run = method.start_on(features.clone(), &truth(150, 3));
            run.tell(0..60).play(1, 6);
            run.assert_accuracy(0.85);
        });
    }
}

#[test]
fn the_blends_lean_on_the_block_that_knows() {
    for (knowing, classes) in KINDS[1..].iter().flat_map(|&kind| [(kind, 2), (kind, 3)]) {
        let blocks = KINDS.map(|kind| block(kind, 400, classes, if kind == knowing { 0.8 } else { 0.0 }));
        let features = Features::new(blocks.to_vec()).unwrap();
        for model in ["auto", "ranker"] {
            let mut run =
                Method::new(model, "margin").start_on(features.clone(), &truth(400, classes as u32));
            run.tell(0..200).assert_accuracy(0.93);
            let relies_on = run.learner.explain(&run.progress).unwrap().unwrap().relies_on;
            let place = |kind: Kind| relies_on.find(&format!("{kind:?}")).unwrap();
            assert!(KINDS[1..].iter().all(|&kind| place(knowing) <= place(kind)), "{knowing:?}: {relies_on}");
        }
    }
}

#[test]
fn content_shows_no_skill_in_shuffled_answers() {
    let features = Features::new(KINDS[1..].iter().map(|&kind| block(kind, 150, 2, 1.0)).collect()).unwrap();
    let mut noise = noise(4);
    let shuffled: Vec<u32> = (0..150).map(|_| u32::from(noise() > 0.0)).collect();
    for (truth, skilled) in [(truth(150, 2), true), (shuffled, false)] {
        let mut run = Method::new("auto", "auto").start_on(features.clone(), &truth);
        run.tell(0..120);
        assert_eq!(run.learner.explain(&run.progress).unwrap().unwrap().better_than_guessing, Some(skilled));
    }
}

#[test]
fn a_row_is_predicted_alike_in_any_company_and_an_empty_one_too() {
    let counts =
        topics(300, 90, 2, 1.0).map(|row, _, value| if row == 7 { 0.0 } else { value.max(0.0).floor() });
    let blocks = vec![block(Kind::Words, 300, 2, 1.0), Block { kind: Kind::Counts, ..counts.sparse(1) }];
    let mut run = Method::new("auto", "auto").start_on(Features::new(blocks).unwrap(), &truth(300, 2));
    let all = run.tell(0..80).predict();
    for row in [7, 100, 299] {
        let alone = run.predict_on(&run.features.gather(&[RowId(row)]));
        assert_eq!(alone.probabilities(0), all.probabilities(row as usize));
    }
}

#[test]
fn near_duplicates_are_records_that_one_nearly_contains() {
    let spans = [0..100, 1..101, 0..12, 50..150, 0..3, 200..300];
    let row = |span: std::ops::Range<usize>| {
        (0..300).map(|column| f32::from(span.contains(&column)) / (span.len() as f32).sqrt()).collect()
    };
    let table = Table { rows: spans.map(row).to_vec(), truth: Vec::new() };
    let features = Features::new(vec![Block { kind: Kind::Words, ..table.sparse(1) }]).unwrap();
    let copies = features.near_duplicates(&[0, 2, 3, 4].map(RowId));
    assert_eq!(copies, [vec![RowId(1), RowId(2)], vec![RowId(0), RowId(1)], vec![], vec![]]);
    assert_eq!(table.features().near_duplicates(&[RowId(0)]), [vec![]]);
}
