//! Each deterministic strategy picks the rows that its definition does, worked out slowly in `f64`.

mod batchers;
mod scores;

use askless_core::{Grid, Interrupt, Model, Pool, RowId, Training, catalogue};

use crate::data::Table;

/// For each row, a value for each class.
type Chances = Vec<Vec<f64>>;

fn by_row(grid: &Grid) -> Chances {
    (0..grid.width()).map(|at| grid.across(at).map(f64::from).collect()).collect()
}

/// Positions from the largest value to the smallest.
fn descending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// The model that a learner would have after one round of answers.
struct Fit {
    pool: Pool,
    all: Vec<RowId>,
    model: Box<dyn Model>,
}

impl Fit {
    /// Classes must first appear in the order of their numbers.
    fn new(model: &str, table: &Table, rows: &[RowId], classes: &[u32]) -> Self {
        let (pool, interrupt) = (Pool::new(table.unscaled()).unwrap(), &Interrupt::default());
        let class_count = *classes.iter().max().unwrap() as usize + 1;
        let training = Training {
            wanted: None,
            pool: &pool,
            targets: None,
            rows,
            classes,
            class_count,
            seed: crate::harness::SEED,
            interrupt,
        };
        let model = catalogue::model(model).unwrap().fit(&training).unwrap();
        Self { all: RowId::range(0..pool.rows()), pool, model }
    }

    fn on_first(answers: usize, model: &str, table: &Table) -> Self {
        Self::new(model, table, &RowId::range(0..answers), &table.truth[..answers])
    }

    fn chances(&self) -> Chances {
        by_row(&self.model.as_probabilities().unwrap().probabilities(self.pool.tile(&self.all)).unwrap())
    }

    fn decisions(&self) -> Chances {
        by_row(&self.model.as_planes().unwrap().decisions(self.pool.tile(&self.all)))
    }

    fn members(&self) -> Vec<Chances> {
        let (committee, mut members) = (self.model.as_committee().unwrap(), Vec::new());
        committee.for_each_member(self.pool.tile(&self.all), &mut |grid| members.push(by_row(grid))).unwrap();
        members
    }
}
