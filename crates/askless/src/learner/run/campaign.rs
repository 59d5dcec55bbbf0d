//! What to run next and when to stop, apart from how runs are carried out.

use std::collections::{HashMap, VecDeque};
use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::time::{Duration, Instant};

use askless_core::RowId;

use super::job::number_in;
use super::{Ending, Job, Learner, Outcome, Run, RunProgress};
use crate::learner::locate::OUTDATED;
use crate::learner::sheet::rows_of;
use crate::names::SECONDS;
use crate::project::{Act, Entry, Event, Folder, Measurement, Ran, Standing};
use crate::{Error, Question, Result, Settings};

/// So many rows failing in a row mean that the oracle is broken: before its first answer, and after.
pub(in crate::learner) const PATIENCE: [usize; 2] = [8, 25];

/// Each job has a thread and some open files.
const MOST_JOBS: usize = 4096;

/// The decisions of [`Learner::run`], for a caller with its own way of carrying out jobs, such as a cluster.
///
/// Start the [`next_jobs`](Self::next_jobs), [`finish`](Self::finish) each as it ends, and repeat until none is
/// running; then [`end`](Self::end). An error stops new jobs and is kept for `end`, so that no run is wasted.
#[derive(Debug)]
pub struct Campaign {
    run: Run,
    settings: Arc<Settings>,
    began: Instant,
    /// Questions that are pending and have not started.
    waiting: VecDeque<Question>,
    /// Rows that have failed and are to be asked again.
    again: VecDeque<RowId>,
    /// The expected cost of each row that is running.
    running: HashMap<usize, f64>,
    failures: HashMap<RowId, usize>,
    /// The rows that have failed since the last answer, and in how many runs.
    streak: (Vec<RowId>, usize),
    progress: RunProgress,
    error: Option<Error>,
    notes: Vec<String>,
    _lock: Option<Lock>,
}

impl Campaign {
    /// Checks `run`, and keeps other campaigns away from the learner's project until this one is dropped.
    pub fn begin(learner: &mut Learner, run: &Run) -> Result<Self> {
        let run = Run { stop: run.stop.or(&learner.settings.stop), ..run.clone() };
        run.stop.check(&learner.settings)?;
        if run.budget.is_some_and(|budget| !(budget > 0.0 && budget.is_finite())) {
            return Err(Error::setting("budget", "it must be a number above 0"));
        }
        if run.budget.is_none() && run.max_time.is_none() && !run.stop.is_set() {
            return Err(Error::setting(
                "budget",
                "a run needs a budget, a max-time, a target-error or a min-score",
            ));
        }
        if run.jobs.get() > MOST_JOBS {
            return Err(Error::setting(
                "jobs",
                format!("{} is more than the limit of {MOST_JOBS}", run.jobs),
            ));
        }
        let lock = learner.project.folder().map(Lock::take).transpose()?;
        learner.call(|learner| {
            let failed =
                |standing: &Standing| run.retry_failed && matches!(standing, Standing::Failed { .. });
            Ok(Self {
                settings: Arc::new(learner.settings.clone()),
                began: Instant::now(),
                waiting: learner.open_questions()?.into(),
                again: learner.project.ledger().rows_where(failed).into(),
                running: HashMap::new(),
                failures: HashMap::new(),
                streak: (Vec::new(), 0),
                progress: RunProgress { budget: run.budget, ..RunProgress::default() },
                error: None,
                notes: Vec::new(),
                _lock: lock,
                run,
            })
        })
    }

    /// How far it has come.
    pub fn progress(&self) -> &RunProgress {
        &self.progress
    }

    /// The jobs to start now.
    pub fn next_jobs(&mut self, learner: &mut Learner) -> Vec<Job> {
        let mut jobs = Vec::new();
        if self.error.is_none() && !self.is_hopeless() {
            self.step(learner, |campaign, learner| {
                campaign.progress.ending = campaign.fill(learner, &mut jobs)?;
                Ok(())
            });
        }
        jobs
    }

    /// Records what became of a job that ran for so long.
    pub fn finish(&mut self, learner: &mut Learner, job: &Job, outcome: Outcome, took: Duration) {
        self.running.remove(&job.position);
        let answer = if let Outcome::Answer(answer) = &outcome { Some(answer.to_string()) } else { None };
        let runs = self.progress.runs;
        self.step(learner, |campaign, learner| campaign.record(learner, job, outcome, took));
        // It may have taken hours, and a function's answer is nowhere else.
        let unrecorded = answer.filter(|_| self.progress.runs == runs);
        self.notes.extend(
            unrecorded.map(|answer| format!("the answer for row {} was not recorded: {answer}", job.id)),
        );
    }

    /// The outcome of the whole. The learner's notes are then those of all its steps.
    pub fn end(mut self, learner: &mut Learner) -> Result<RunProgress> {
        let spent = learner.project.ledger().spent();
        if self.is_hopeless() || self.error.is_none() && self.streak.1 > 0 && spent.runs == spent.failures {
            let events = self.streak.0.iter().map(|&row| (row, Event::Excused)).collect();
            learner.project.record(|_| Ok((Some(Entry::new(Act::Excuse, events)), ())))?;
            let last = self.progress.last_failure.take().unwrap_or_default();
            self.error.get_or_insert(Error::RunsFail { runs: self.streak.1, last });
        }
        learner.notes = self.notes;
        self.error.map_or(Ok(self.progress), Err)
    }

    fn is_hopeless(&self) -> bool {
        self.streak.0.len() >= PATIENCE[usize::from(self.progress.runs > self.progress.failed)]
    }

    fn step(
        &mut self,
        learner: &mut Learner,
        work: impl FnOnce(&mut Self, &mut Learner) -> Result<()> + Send,
    ) {
        let outcome = learner.call(|learner| work(self, learner).and_then(|()| learner.refresh()));
        self.error = self.error.take().or(outcome.err());
        self.notes.append(&mut learner.notes);
        (self.progress.running, self.progress.spent) = (self.running.len(), self.spent(learner));
    }

    fn spent(&self, learner: &Learner) -> f64 {
        let spent = learner.project.ledger().spent();
        if self.settings.is_priced() { spent.cost() } else { spent.runs as f64 }
    }

    /// Starts jobs until every place is taken, or says why no more can start.
    fn fill(&mut self, learner: &mut Learner, jobs: &mut Vec<Job>) -> Result<Option<Ending>> {
        let mut ending = None;
        while self.running.len() < self.run.jobs.get() {
            learner.interrupt.check()?;
            learner.refresh()?;
            if self.run.max_time.is_some_and(|most| self.began.elapsed() >= most) {
                return Ok(Some(Ending::MaxTime));
            }
            // The margin lets ten runs at 0.1 fit a budget of 1.
            let budget = self.run.budget.map_or(f64::INFINITY, |budget| budget * (1.0 + 1e-9));
            let left = budget - self.spent(learner) - self.running.values().sum::<f64>();
            let is_priced = self.settings.is_priced();
            let usual =
                if is_priced { learner.project.ledger().spent().usual_cost().unwrap_or(0.0) } else { 1.0 };
            let Some(question) = self.waiting.front() else {
                if left
                    < if is_priced && learner.terms.reported_cost.is_none() { 1e-8 * budget } else { usual }
                {
                    return Ok(Some(Ending::Budget));
                }
                if ending.is_some() {
                    return Ok(ending);
                }
                let free = self.run.jobs.get() - self.running.len();
                ending = self.ask(learner, if is_priced { 1 } else { free.min(left as usize) })?;
                continue;
            };
            let row = row_at(question.position);
            // Someone may have told or cancelled it since.
            let is_pending = matches!(learner.project.ledger().standing(row), Some(Standing::Pending { .. }));
            if is_pending && learner.place(row).is_none() {
                self.notes.push(format!("row {} is {OUTDATED}", question.id));
            } else if is_pending {
                let job = self.job(learner, question)?;
                let cost = stated_cost(learner, row)?.unwrap_or(usual);
                if cost > left {
                    return Ok(Some(Ending::Budget));
                }
                self.running.insert(job.position, cost);
                jobs.push(job);
            }
            self.waiting.pop_front();
        }
        Ok(None)
    }

    fn ask(&mut self, learner: &mut Learner, count: usize) -> Result<Option<Ending>> {
        let ledger = learner.project.ledger();
        self.again.retain(|&row| matches!(ledger.standing(row), Some(Standing::Failed { .. })));
        let again: Vec<RowId> = self.again.drain(..count.min(self.again.len())).collect();
        let (questions, ending) = learner.ask_until(count, (&again, "it failed before"), &self.run.stop)?;
        self.waiting.extend(questions);
        Ok(ending)
    }

    fn job(&self, learner: &Learner, question: &Question) -> Result<Job> {
        Ok(Job {
            id: question.id.clone(),
            position: question.position,
            fidelity: question.fidelity.clone(),
            row: rows_of(learner.pool(), &self.settings, std::slice::from_ref(question))?,
            settings: Arc::clone(&self.settings),
            interrupt: learner.interrupt(),
        })
    }

    fn record(&mut self, learner: &mut Learner, job: &Job, outcome: Outcome, took: Duration) -> Result<()> {
        let reports = learner.terms.reported_cost.clone();
        let (told, reported) = match outcome {
            Outcome::Abort(error) => return Err(error),
            Outcome::Failed(reason) => (Err(reason), None),
            Outcome::Answer(answer) => {
                let cost = reports.as_ref().and_then(|name| number_in(answer.get(name)?));
                let answered = learner.project.ledger().classes().map(|(class, _)| class);
                (job.read(&answer, answered), cost.filter(|cost| *cost >= 0.0))
            }
        };
        let error = told.as_ref().err().cloned();
        // The interruption may be what made it fail.
        if error.is_some() {
            learner.interrupt.check()?;
        }
        let (row, timed) =
            (row_at(job.position), (reports.as_deref() == Some(SECONDS)).then_some(took.as_secs_f64()));
        let cost = stated_cost(learner, row)?.or(timed).or(reported);
        let (mut events, class_type) = told.unwrap_or_else(|_| (vec![Event::Failed], None));
        if let Some(value) = timed.filter(|_| matches!(events.first(), Some(Event::Measured(_)))) {
            events.push(Event::Measured(Measurement { output: SECONDS.into(), value, noise: None }));
        }
        let ran = Event::Ran(Ran { seconds: took.as_secs_f64(), cost, error: error.clone() });
        let level = job.fidelity.as_ref().and_then(|level| learner.level_of(&learner.row_at(row, level)?));
        let events = [ran]
            .into_iter()
            .chain(level.map(|level| level.event()))
            .chain(events)
            .map(|event| (row, event))
            .collect();
        let entry =
            Entry { act: Act::Tell, source: Some("a run".into()), labeller: None, class_type, events };
        learner.project.record(|_| Ok((Some(entry), ())))?;

        self.progress.runs += 1;
        let Some(error) = error else {
            self.streak = (Vec::new(), 0);
            let unpriced = reports.filter(|_| cost.is_none());
            return unpriced.map_or(Ok(()), |name| {
                Err(Error::mismatch(
                    "cost",
                    format!("{name} is neither an input, a column nor a number in the answer"),
                ))
            });
        };
        self.progress.failed += 1;
        self.progress.last_failure = Some(format!("row {}: {error}", job.id));
        self.streak.1 += 1;
        if !self.streak.0.contains(&row) {
            self.streak.0.push(row);
        }
        let failures = self.failures.entry(row).or_default();
        *failures += 1;
        if *failures <= self.run.retries {
            self.again.push_front(row);
        }
        Ok(())
    }
}

/// What a row costs, if the settings say so beforehand.
fn stated_cost(learner: &Learner, row: RowId) -> Result<Option<f64>> {
    let place =
        learner.place(row).filter(|_| learner.settings.is_priced() && learner.terms.reported_cost.is_none());
    Ok(place.map(|place| learner.terms.stated_cost(&place)).transpose()?)
}

fn row_at(position: usize) -> RowId {
    RowId(position as u32)
}

/// Keeps a second campaign from running this one's pending questions. The system lifts it if the process dies.
#[derive(Debug)]
struct Lock(File);

impl Lock {
    fn take(folder: &Folder) -> Result<Self> {
        let path = folder.runs().join(".lock");
        let file = std::fs::create_dir_all(folder.runs()).and_then(|()| File::create(&path));
        let file = file.map_err(Error::file(path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::AlreadyRunning { path: folder.root().into() }),
            // Some network file systems have no locks, which is no reason not to run.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self(file)),
        }
    }
}

impl Drop for Lock {
    /// Closing the file is not enough while a forked worker still has it open.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
