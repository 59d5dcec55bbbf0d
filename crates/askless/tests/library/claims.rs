//! Whole projects just over their bound, with users who do all that they can to the log.

use std::collections::HashSet;
use std::sync::Arc;

use askless::data::text_column;
use askless::{Learner, Question, Settings, Table};

const ROWS: usize = 300;

/// A project whose answers follow one column, until the audit begins and some rows turn out not to.
struct Trial {
    learner: Learner,
    finds: bool,
    flipped: HashSet<usize>,
    state: u64,
}

fn value(row: usize) -> f32 {
    (row * 77 % ROWS) as f32 + if row * 77 % ROWS >= 255 { 100.0 } else { 0.0 }
}

impl Trial {
    fn new(finds: bool, seed: u64) -> Self {
        let mut settings = if finds { Settings::find("y=yes").unwrap() } else { Settings::classify("y") };
        settings
            .stop
            .set(if finds { "recall" } else { "max-error" }, if finds { "0.8" } else { "0.1" })
            .unwrap();
        (settings.model, settings.seed) = ("logistic:c=100".into(), seed);
        let pool =
            Table::from_matrix("the pool", Arc::new(Vec::from_iter((0..ROWS).map(value))), ROWS, 1).unwrap();
        Self { learner: Learner::new(&pool, settings).unwrap(), finds, flipped: HashSet::new(), state: seed }
    }

    fn below(&mut self, end: usize) -> usize {
        self.state = self.state.wrapping_add(1);
        (xxhash_rust::xxh3::xxh3_64_with_seed(&self.state.to_le_bytes(), self.learner.settings().seed)
            % end as u64) as usize
    }

    fn expected(row: usize) -> &'static str {
        if value(row) >= 300.0 { "yes" } else { "no" }
    }

    fn truth(&self, row: usize) -> &'static str {
        if self.flipped.contains(&row) { "yes" } else { Self::expected(row) }
    }

    fn tell(&mut self, rows: &[usize]) {
        let answers: Vec<_> = rows.iter().map(|&row| (row, self.truth(row))).collect();
        self.learner.tell(answers).unwrap();
    }

    /// Learns until the audit's first batch, and hides one error too many among the rows with no answer.
    fn begin(&mut self) -> Vec<Question> {
        let mut open: Vec<usize> = (0..ROWS).collect();
        let mut rows: Vec<usize> =
            (0..ROWS).filter(|&row| row % 20 == 0 || Self::expected(row) == "yes").collect();
        loop {
            self.tell(&rows);
            open.retain(|row| !rows.contains(row));
            let questions = self.learner.ask(20).unwrap();
            rows = questions.iter().map(|question| question.position).collect();
            if self.learner.is_auditing() {
                while self.flipped.len() <= if self.finds { 45 / 4 + 1 } else { open.len() / 10 } {
                    let at = self.below(open.len());
                    self.flipped.insert(open[at]);
                }
                return questions;
            }
        }
    }

    /// Answers a batch. A row that would show an error is as likely to be hidden in one of five ways.
    fn answer(&mut self, questions: &[Question]) {
        let (mut plain, mut awkward) = (Vec::new(), Vec::new());
        for row in questions.iter().map(|question| question.position) {
            if self.flipped.contains(&row) && self.below(2) == 0 {
                awkward.push(row)
            } else {
                plain.push(row)
            }
        }
        self.tell(&plain);
        for row in awkward {
            let id = row.to_string();
            match self.below(5) {
                0 => {
                    let cells =
                        [("row_id", Some(id.as_str())), ("y", None), ("askless_status", Some("skipped"))];
                    let columns = cells.map(|(name, cell)| (name.into(), text_column([cell])));
                    self.learner.tell_table(&Table::from_columns("skips", columns.into()).unwrap()).unwrap();
                }
                1 => drop(self.learner.cancel_only(&[&id]).unwrap()),
                2 => {}
                way => {
                    self.tell(&[row]);
                    if way == 3 {
                        self.learner.undo().unwrap();
                    }
                    self.learner.tell([(row, "no")]).unwrap();
                }
            }
        }
    }

    /// Whether a certificate was given in the audit's first rounds, and whether it was false.
    fn play(mut self) -> (bool, bool) {
        let mut questions = self.begin();
        for _ in 0..5 {
            self.answer(&questions);
            let unasked = self.below(ROWS);
            if !self.flipped.contains(&unasked) {
                self.tell(&[unasked]);
            }
            if let Some(certificate) = self.learner.counts().unwrap().certificate {
                let table = self.learner.export().unwrap();
                let [labels, sources] =
                    ["y", "askless_source"].map(|name| table.text(table.require(name).unwrap()).unwrap());
                let covered = |&row: &usize| {
                    if self.finds { sources.get(row) != "given" } else { sources.get(row) == "machine" }
                };
                let rows: Vec<usize> = (0..ROWS).filter(covered).collect();
                let wrong = rows
                    .iter()
                    .filter(|&&row| self.truth(row) != if self.finds { "no" } else { labels.get(row) });
                assert_eq!(certificate.rows, rows.len());
                return (true, wrong.count() > certificate.at_most);
            }
            let count = 10 + self.below(20);
            questions = self.learner.ask(count).unwrap();
        }
        (false, false)
    }
}

fn false_claims(finds: bool, trials: u64) -> usize {
    let outcomes: Vec<_> = (0..trials).map(|seed| Trial::new(finds, seed).play()).collect();
    let [given, wrong] =
        [0, 1].map(|at| outcomes.iter().filter(|outcome| [outcome.0, outcome.1][at]).count());
    println!("recall {finds}: {given} certificates and {wrong} false ones in {trials} projects");
    wrong
}

#[test]
fn hiding_errors_earns_no_certificate() {
    // At the 5% allowed, more than nine of eighty would come once in 150 times.
    assert!(false_claims(false, 40) + false_claims(true, 40) <= 9);
}

#[test]
#[ignore = "takes minutes; the core's battery makes as many audits without the log"]
fn false_claims_stay_within_the_five_per_cent_allowed() {
    assert!(false_claims(false, 2000) <= 100 && false_claims(true, 2000) <= 100);
}
