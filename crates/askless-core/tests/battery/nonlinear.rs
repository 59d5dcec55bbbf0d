//! What is particular to the models that are not linear.

use crate::data::Table;
use crate::harness::{Method, check, models};

#[test]
fn every_model_but_the_linear_ones_learns_exclusive_or() {
    let mut table = Table::clouds(800, 2, 2, 0.0);
    table.truth = table.rows.iter().map(|row| u32::from(row[0] * row[1] > 0.0)).collect();
    let curved = |method: &Method| {
        !["logistic", "ranker"].contains(&method.model.as_str()) && !method.model.contains("linear")
    };
    check(models().into_iter().filter(curved).collect(), |method| {
        method.start(&table).tell(0..200).assert_accuracy(0.88);
    });
}

#[test]
fn trees_part_values_however_close_or_far_apart() {
    let values = [f32::MIN, -1.0, 1.0, 1f32.next_up(), f32::MAX];
    let table = Table {
        rows: (0..100).map(|row| vec![values[row % 5]]).collect(),
        truth: (0..100).map(|row| row % 5 % 2).collect(),
    };
    let trees = ["forest", "forest:kind=extra", "boosting"].map(|model| Method::new(model, "margin"));
    check(trees.to_vec(), |method| method.start(&table).tell(0..100).assert_accuracy(1.0));
}

#[test]
fn trees_find_the_one_column_that_matters() {
    let mut table = Table::clouds(600, 30, 2, 0.0);
    table.truth = table.rows.iter().map(|row| u32::from(row[17] > 0.2)).collect();
    for model in ["forest", "boosting"] {
        Method::new(model, "margin").start(&table).tell(0..150).assert_accuracy(0.95);
    }
}
