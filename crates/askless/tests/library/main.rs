//! The library as a Rust caller uses it. The command line's tests cover the verbs themselves.

mod claims;
mod custom;
mod desk;
mod learner;
mod ledger;
mod running;
mod shards;

use std::sync::Arc;

use askless::{Learner, Settings, Table};

const ROWS: usize = 200;

fn value(row: usize) -> f32 {
    (row * 77 % ROWS) as f32
}

fn truth(row: usize) -> &'static str {
    if value(row) > 120.0 { "high" } else { "low" }
}

fn pool() -> Table {
    Table::from_matrix("the pool", Arc::new((0..ROWS).map(value).collect::<Vec<_>>()), ROWS, 1).unwrap()
}

fn settings() -> Settings {
    Settings::classify("level")
}

/// Asks and answers, and gives the rows asked.
fn rounds(learner: &mut Learner, count: usize) -> Vec<usize> {
    let round = |_| {
        let questions = learner.ask(4).unwrap();
        learner.tell(questions.iter().map(|question| (&question.id, truth(question.position)))).unwrap();
        questions.into_iter().map(|question| question.position)
    };
    (0..count).flat_map(round).collect()
}
