//! The program killed at random moments: every change is whole or absent, and none that it acknowledged is lost.
//!
//! `ASKLESS_KILLS` is the number of kills in all. With `--nocapture`, each test says how many met a write.

mod killer;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use askless::{Learner, Table};
use killer::Killer;

use crate::client::{Client, LABEL};
use crate::harness::*;

const CHEAP: &str = "--model logistic --strategy margin";
/// A project is made anew after so many starts, so that the tests take time in proportion to the kills.
const STARTS: usize = 20;

/// All that a user could lose.
#[derive(Debug, Clone, Default, PartialEq)]
struct State {
    rows: usize,
    answers: BTreeMap<usize, String>,
    pending: BTreeSet<usize>,
}

impl State {
    /// Checks the project and reads it. Either may be the first to meet what a kill has left.
    fn of(scratch: &Scratch, project: &str, killer: &mut Killer) -> Self {
        let check = || assert_has(&scratch.ok(&format!("check {project}")).out, &["Nothing is wrong"]);
        let checks_first = killer.random.below(2) == 0;
        checks_first.then(check);
        let mut learner = Learner::open(scratch.path(project)).unwrap();
        let (export, name) = (learner.export().unwrap(), learner.settings().outputs().concat());
        let cells = |table: &Table, name| table.text(table.require(name).unwrap()).unwrap();
        let (ids, answers) = (cells(&export, "row_id"), cells(&export, &name));
        let answers = ids.iter().zip(answers.iter()).filter(|(_, answer)| !answer.is_empty());
        let answers = answers.map(|(id, answer)| (id.parse().unwrap(), answer.into())).collect();
        let pending =
            learner.pending().unwrap().iter().map(|question| question.id.parse().unwrap()).collect();
        (!checks_first).then(check);
        Self { rows: export.rows(), answers, pending }
    }

    fn told(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut after = self.clone();
        for row in rows {
            after.pending.remove(&row);
            after.answers.insert(row, truth(row).into());
        }
        after
    }
}

/// Kills one verb again and again on a pool. `prepare` is given the project's state, and gives the command line
/// and the state that it would leave, apart from so many new questions.
fn kill_verb(name: &'static str, prepare: impl Fn(&Scratch, &State) -> (&'static str, State, usize)) {
    let mut killer = Killer::new(name);
    while !killer.is_done() {
        let scratch = Scratch::project(150, CHEAP);
        scratch.tell(&answers(0..6));
        let mut state = State { rows: 150, ..State::default() }.told(0..6);
        for _ in 0..STARTS {
            let (line, whole, asks) = prepare(&scratch, &state);
            let before = if ["undo", "cancel"].contains(&name) {
                State::of(&scratch, "p", &mut killer)
            } else {
                state
            };
            // An add first writes its part, and then the log.
            let writes = if name == "add" { 2 } else { 1 };
            let ran = killer.strike(&scratch, writes, || scratch.command(line).spawn().unwrap());
            state = State::of(&scratch, "p", &mut killer);
            let is_whole = (state.rows, &state.answers) == (whole.rows, &whole.answers)
                && state.pending.is_superset(&whole.pending)
                && state.pending.len() == whole.pending.len() + asks;
            assert!(is_whole || ran.status.is_none() && state == before, "{before:?} became {state:?}");
            if killer.is_done() {
                break;
            }
        }
    }
    println!("{killer}");
}

/// Some rows that have no answer.
fn unanswered(state: &State) -> Vec<usize> {
    (0..state.rows).filter(|row| !state.answers.contains_key(row)).take(5).collect()
}

#[test]
fn ask() {
    kill_verb("ask", |_, state| ("ask p -n 3", state.clone(), 3));
}

#[test]
fn tell() {
    kill_verb("tell", |scratch, state| {
        scratch.write("answers.csv", &answers(unanswered(state)));
        ("tell p answers.csv", state.told(unanswered(state)), 0)
    });
}

#[test]
fn add() {
    kill_verb("add", |scratch, state| {
        let rows = state.rows..state.rows + 5;
        scratch.write("more.csv", &pool(rows.clone(), true));
        ("add p more.csv", State { rows: rows.end, ..state.told(rows) }, 0)
    });
}

#[test]
fn undo() {
    kill_verb("undo", |scratch, state| {
        scratch.tell(&answers(unanswered(state)));
        ("undo p", state.clone(), 0)
    });
}

#[test]
fn cancel() {
    kill_verb("cancel", |scratch, state| {
        scratch.ok("ask p -n 3");
        ("cancel p", State { pending: BTreeSet::new(), ..state.clone() }, 0)
    });
}

/// Kills a command that makes the project `p` with twenty answers, in a new folder or an empty one.
/// The project `source` must have them too.
fn kill_making(name: &'static str, source: &str, line: &str, scratch: impl Fn() -> Scratch) {
    let (mut killer, whole) = (Killer::new(name), State { rows: 20, ..State::default() }.told(0..20));
    while !killer.is_done() {
        let scratch = scratch();
        if killer.random.below(2) == 0 {
            fs::create_dir(scratch.path("p")).unwrap();
        }
        let ran = killer.strike(&scratch, 1, || scratch.command(line).spawn().unwrap());
        // Where there is no project, nothing may be in the way of a second try.
        if ran.status.is_none()
            && matches!(askless::check(scratch.path("p")), Err(askless::Error::NoProject { .. }))
        {
            scratch.ok(line);
        }
        for project in BTreeSet::from(["p", source]) {
            assert_eq!(State::of(&scratch, project, &mut killer), whole);
        }
    }
    println!("{killer}");
}

fn labelled_pool() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pool.csv", &pool(0..20, true));
    scratch
}

#[test]
fn init() {
    kill_making("init", "p", "init p --pool pool.csv --classify pet", labelled_pool);
}

#[test]
fn backup() {
    kill_making("backup", "original", "backup original p", || {
        let scratch = labelled_pool();
        scratch.ok("init original --pool pool.csv --classify pet");
        scratch
    });
}

/// Kills a verb that records answers one by one. `strike` is given the turn, and gives those acknowledged.
fn kill_series(
    name: &'static str,
    scratch: impl Fn() -> Scratch,
    strike: impl Fn(&Scratch, &mut Killer, usize) -> Vec<(usize, String)>,
) {
    let (mut killer, mut acknowledged) = (Killer::new(name), 0);
    while !killer.is_done() || acknowledged == 0 {
        let (scratch, mut known) = (scratch(), BTreeMap::new());
        for turn in 0..STARTS {
            let new = strike(&scratch, &mut killer, turn);
            acknowledged += new.len();
            known.extend(new);
            let state = State::of(&scratch, "p", &mut killer);
            known
                .iter()
                .for_each(|(row, answer)| assert_eq!(state.answers.get(row), Some(answer), "row {row}"));
            known = state.answers;
            if killer.is_done() && acknowledged > 0 {
                break;
            }
        }
    }
    println!("{killer}; {acknowledged} answers acknowledged");
}

#[test]
fn run() {
    let scratch = || {
        let scratch = Scratch::space("--input x=0..1 --regress y --model linear --strategy sobol");
        scratch.write("sim.sh", "echo $2 >> started-$1; echo $2");
        scratch
    };
    kill_series("run", scratch, |scratch, killer, turn| {
        let line = format!("run p --budget 1000 -- sh sim.sh {turn} {{row_id}}");
        killer.strike(scratch, 8, || scratch.command(&line).spawn().unwrap());
        // With one job, to start a run is to acknowledge the one before.
        let started = fs::read_to_string(scratch.path(&format!("started-{turn}"))).unwrap_or_default();
        started.lines().rev().skip(1).map(|row| (row.parse().unwrap(), row.into())).collect()
    });
}

#[test]
fn stream() {
    let scratch =
        || Scratch::space("--stream --classify pet --classes cat,dog --ignore truth --model logistic");
    kill_series("stream", scratch, |scratch, killer, turn| {
        let first = 100 * turn;
        let rows = pool(first..first + 100, true).replacen("pet", "truth", 1);
        let names = ["row_id".into()].into_iter().chain((first..).map(|row: usize| row.to_string()));
        scratch.write(
            "rows.csv",
            &names.zip(rows.lines()).map(|(id, row)| format!("{id},{row}\n")).collect::<String>(),
        );
        let mut command = scratch.command("stream p --share 0.2 -- echo {truth}");
        command.stdin(File::open(scratch.path("rows.csv")).unwrap());
        let ran = killer.strike(scratch, 5, || command.spawn().unwrap());
        // An asked row may go out before its answer comes, but the next row only once that is recorded.
        let asked = ran.out.lines().rev().skip(1).filter(|line| line.ends_with(",true"));
        let rows = asked.map(|line| line.split(',').next().unwrap().parse().unwrap());
        rows.map(|row| (row, truth(row).into())).collect()
    });
}

#[test]
fn server() {
    let scratch = || Scratch::project(40 * STARTS, CHEAP);
    kill_series("server", scratch, |scratch, killer, turn| {
        let (client, is_over, acknowledged) =
            (OnceLock::new(), AtomicBool::new(false), Mutex::new(Vec::new()));
        // Every answer is to a row of its own, so that no other can stand in for one that was lost.
        let label = |(labeller, rows): (&str, std::ops::Range<usize>)| {
            let client: &Client = client.get().unwrap();
            for row in rows.map(|row| row + 40 * turn).take_while(|_| !is_over.load(Ordering::SeqCst)) {
                let Some((status, body)) = client.answer(labeller, row, truth(row)) else { return };
                assert_eq!(status, 200, "{body}");
                acknowledged.lock().unwrap().push((row, truth(row).into()));
            }
        };
        std::thread::scope(|scope| {
            let start = || {
                let mut server = scratch.command(LABEL).spawn().unwrap();
                client.get_or_init(|| Client::of(&mut server));
                for work in [("first", 0..20), ("second", 20..40)] {
                    scope.spawn(move || label(work));
                }
                server
            };
            killer.strike_after(scratch, 6, start, || is_over.store(true, Ordering::SeqCst));
        });
        acknowledged.into_inner().unwrap()
    });
}
