//! Random sequences of calls, against a ledger so simple that it is plainly right: it keeps a list of what was
//! done, and works out where every row stands from the start each time.

use std::collections::BTreeMap;
use std::path::Path;

use askless::data::text_column;
use askless::{Error, Learner, Settings, Table};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug, Clone, PartialEq)]
enum Standing {
    Pending,
    Answered(String),
    /// `skipped` or `failed`.
    Marked(String),
}

/// One call's effect on some rows. No standing is that of a row which is cancelled.
type Changes = Vec<(usize, Option<Standing>)>;

#[derive(Default)]
struct Ledger {
    rows: usize,
    /// Each with whether `undo` can take it back.
    calls: Vec<(bool, Changes)>,
}

impl Ledger {
    /// The rows that have a standing, in the order in which they got it.
    fn standings(&self) -> Vec<(usize, Standing)> {
        let mut standings = Vec::<(usize, Standing)>::new();
        for (row, new) in self.calls.iter().flat_map(|(_, changes)| changes) {
            let is_answered =
                standings.iter().any(|old| matches!(old, (at, Standing::Answered(_)) if at == row));
            if !is_answered || matches!(new, Some(Standing::Answered(_))) {
                standings.retain(|(at, _)| at != row);
                standings.extend(new.clone().map(|new| (*row, new)));
            }
        }
        standings
    }

    fn of(&self, row: usize) -> Option<Standing> {
        self.standings().into_iter().find(|(at, _)| *at == row).map(|(_, standing)| standing)
    }

    fn pending(&self) -> Vec<usize> {
        self.standings()
            .into_iter()
            .filter(|(_, standing)| *standing == Standing::Pending)
            .map(|(row, _)| row)
            .collect()
    }

    /// A tell that changes nothing is not one that can be taken back.
    fn tell(&mut self, told: Vec<(usize, Standing)>, can_be_undone: bool) {
        let changes = |(row, new): &(usize, Standing)| match (self.of(*row), new) {
            (Some(Standing::Answered(_)), Standing::Marked(_)) => false,
            (old, new) => old.as_ref() != Some(new),
        };
        let changes: Changes = told.into_iter().filter(changes).map(|(row, new)| (row, Some(new))).collect();
        self.calls.push((can_be_undone && !changes.is_empty(), changes));
    }

    fn undo(&mut self) -> bool {
        self.calls.iter().rposition(|(is_tell, _)| *is_tell).map(|at| self.calls.remove(at)).is_some()
    }
}

/// One or two learners on a project, and the ledger that they must agree with.
struct Trial<'a> {
    learners: Vec<Learner>,
    ledger: Ledger,
    folder: Option<&'a Path>,
    is_space: bool,
    draws: u64,
}

fn table(columns: Vec<(&str, Vec<String>)>) -> Table {
    let column = |(name, cells): (&str, Vec<String>)| (name.into(), text_column(cells.into_iter().map(Some)));
    Table::from_columns("the table", columns.into_iter().map(column).collect()).unwrap()
}

/// Rows whose input follows from their position, so that one which moved would show.
fn inputs(rows: std::ops::Range<usize>) -> Vec<String> {
    rows.map(|row| format!("0.{:03}5", row * 379 % 1000)).collect()
}

impl Trial<'_> {
    fn below(&mut self, end: usize) -> usize {
        self.draws += 1;
        xxh3_64(&self.draws.to_le_bytes()) as usize % end.max(1)
    }

    fn learner(&mut self) -> &mut Learner {
        let at = self.below(self.learners.len());
        &mut self.learners[at]
    }

    /// A few distinct rows, pending ones more often than others.
    fn some_rows(&mut self) -> Vec<usize> {
        let likely = [self.ledger.pending().repeat(5), (0..self.ledger.rows).collect()].concat();
        let mut rows: Vec<_> =
            (0..=self.below(4)).filter_map(|_| likely.get(self.below(likely.len())).copied()).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn ask(&mut self) {
        let count = 1 + self.below(4);
        let left = if self.is_space { count } else { self.ledger.rows - self.ledger.standings().len() };
        let asked: Vec<_> =
            self.learner().ask(count).unwrap().iter().map(|question| question.position).collect();
        assert_eq!(asked.len(), count.min(left));
        for row in asked {
            assert!(self.ledger.of(row).is_none() && (!self.is_space || row == self.ledger.rows));
            self.ledger.rows += usize::from(self.is_space);
            self.ledger.calls.push((false, vec![(row, Some(Standing::Pending))]));
        }
    }

    fn tell(&mut self) {
        let mut rows = self.some_rows();
        let is_bad = self.below(8) == 0;
        rows.extend(is_bad.then_some(self.ledger.rows));
        let words: Vec<_> =
            rows.iter().map(|_| ["1", "2", "3", "1", "2", "", "skipped", "failed"][self.below(8)]).collect();
        let words = [&words[..words.len() - usize::from(is_bad)], if is_bad { &["1"] } else { &[] }].concat();
        let cells = |is_mark: bool| {
            words.iter().map(|word| if (word.len() > 1) == is_mark { word } else { "" }.into()).collect()
        };
        let ids = rows.iter().map(ToString::to_string).collect();
        let sheet = table(vec![("row_id", ids), ("y", cells(false)), ("askless_status", cells(true))]);
        match self.learner().tell_table(&sheet) {
            Err(Error::UnknownId { .. } | Error::UnknownPoint { .. }) if is_bad => return,
            outcome => assert!(outcome.is_ok() && !is_bad, "{outcome:?}"),
        }
        let standing =
            |word: &str| if word.len() > 1 { Standing::Marked } else { Standing::Answered }(word.into());
        let told = rows.into_iter().zip(words).filter(|(_, word)| !word.is_empty());
        self.ledger.tell(told.map(|(row, word)| (row, standing(word))).collect(), true);
    }

    fn undo(&mut self) {
        let outcome = self.learner().undo();
        assert!(if self.ledger.undo() {
            outcome.is_ok()
        } else {
            matches!(outcome, Err(Error::NothingToUndo))
        });
    }

    fn cancel(&mut self) {
        let (pending, is_all) = (self.ledger.pending(), self.below(3) == 0);
        let rows = if is_all { pending.clone() } else { self.some_rows() };
        let ids: Vec<String> = rows.iter().map(ToString::to_string).collect();
        let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
        let outcome = if is_all { self.learner().cancel() } else { self.learner().cancel_only(&ids) };
        if rows.iter().all(|row| pending.contains(row)) {
            assert_eq!(outcome.unwrap(), rows.len());
            self.ledger.calls.push((false, rows.into_iter().map(|row| (row, None)).collect()));
        } else {
            assert!(matches!(outcome, Err(Error::WrongStanding { .. })), "{outcome:?}");
        }
    }

    /// In a space, adding is a tell whose points with no answer become questions.
    fn add(&mut self) {
        let rows = self.ledger.rows..self.ledger.rows + 1 + self.below(3);
        let answers: Vec<String> = rows.clone().map(|_| ["1", "2", "", ""][self.below(4)].into()).collect();
        let added =
            self.learner().add(&table(vec![("x", inputs(rows.clone())), ("y", answers.clone())])).unwrap();
        assert_eq!(added.positions, rows);
        let standing = |(row, answer): (usize, String)| match answer.is_empty() {
            true => self.is_space.then_some((row, Standing::Pending)),
            false => Some((row, Standing::Answered(answer))),
        };
        self.ledger.rows = rows.end;
        self.ledger.tell(rows.zip(answers).filter_map(standing).collect(), self.is_space);
    }

    fn reopen(&mut self) {
        if let Some(folder) = self.folder {
            *self.learner() = Learner::open(folder).unwrap();
        }
    }

    fn compare(&mut self) {
        let (standings, pending) = (self.ledger.standings(), self.ledger.pending());
        let learner = self.learner();
        assert_eq!(
            Vec::from_iter(learner.pending().unwrap().iter().map(|question| question.position)),
            pending
        );
        let (counts, export) = (learner.counts().unwrap(), learner.export().unwrap());
        let marked =
            |word: &str| standings.iter().filter(|(_, it)| *it == Standing::Marked(word.into())).count();
        assert_eq!((counts.skipped, counts.failed), (marked("skipped"), marked("failed")));
        let answer = |(row, standing)| {
            if let Standing::Answered(answer) = standing { Some((row, answer)) } else { None }
        };
        let expected: BTreeMap<usize, String> = standings.iter().cloned().filter_map(answer).collect();
        assert_eq!((answers(&export), counts.answered), (expected.clone(), expected.len()));
        assert_eq!(export.rows(), if self.is_space { standings.len() } else { self.ledger.rows });
        if !self.is_space {
            assert!(
                export.text(export.require("x").unwrap()).unwrap().iter().eq(inputs(0..self.ledger.rows))
            );
        }
        if let Some(folder) = self.folder.filter(|_| self.draws.is_multiple_of(5)) {
            assert!(askless::check(folder).unwrap().is_sound());
            assert!(expected.is_empty() || answers(&askless::salvage(folder).unwrap().table) == expected);
        }
    }
}

fn answers(export: &Table) -> BTreeMap<usize, String> {
    let [ids, answers] = ["row_id", "y"].map(|name| export.text(export.require(name).unwrap()).unwrap());
    let given = ids.iter().zip(answers.iter()).filter(|(_, answer)| !answer.is_empty());
    given.map(|(id, answer)| (id.parse().unwrap(), answer.into())).collect()
}

/// `ASKLESS_SEQUENCES` sequences of sixty calls.
fn agree(is_space: bool, in_folder: bool) {
    for seed in 0..std::env::var("ASKLESS_SEQUENCES").map_or(4, |count| count.parse().unwrap()) {
        let is_classifier = !is_space && seed % 2 == 0;
        let mut settings = if is_classifier { Settings::classify("y") } else { Settings::regress("y") };
        settings.model = if is_classifier { "logistic" } else { "linear" }.into();
        (settings.strategy, settings.seed) = ("random".into(), seed);
        settings.inputs.extend(is_space.then(|| "x=0..1".parse().unwrap()));
        let pool = (!is_space).then(|| table(vec![("x", inputs(0..12))]));
        let scratch = tempfile::tempdir().unwrap();
        let folder = in_folder.then(|| scratch.path());
        let learners = match folder {
            Some(folder) => {
                vec![Learner::init(folder, &pool, settings).unwrap(), Learner::open(folder).unwrap()]
            }
            None => vec![Learner::new(&pool, settings).unwrap()],
        };
        let ledger = Ledger { rows: pool.map_or(0, |pool| pool.rows()), calls: Vec::new() };
        let mut trial = Trial { learners, ledger, folder, is_space, draws: seed << 32 };
        println!("seed {seed}");
        for _ in 0..60 {
            let calls =
                [Trial::ask, Trial::ask, Trial::tell, Trial::tell, Trial::tell, Trial::undo, Trial::undo];
            let calls = [&calls[..], &[Trial::cancel, Trial::add, Trial::reopen]].concat();
            calls[trial.below(calls.len())](&mut trial);
            trial.compare();
        }
    }
}

#[test]
fn a_pool_in_memory() {
    agree(false, false);
}

#[test]
fn a_pool_in_a_folder() {
    agree(false, true);
}

#[test]
fn a_space_in_memory() {
    agree(true, false);
}

#[test]
fn a_space_in_a_folder() {
    agree(true, true);
}
