//! One call of `ask` over shards: the ordinary call, made again until it has every row that it looked for.
//! [`Excerpt`] says why that gives the whole pool's questions.

use std::collections::BTreeSet;
use std::sync::Arc;

use askless_core::regression::{self, Place};
use askless_core::{Excerpt, Features, Pool, Progress, RowId, Shortlist, Summary, Wanted};

use super::Learner;
use super::dispatch::Dispatch;
use crate::shards::PackedFeatures;
use crate::shards::message::{Errand, Log, Scan, Seen, Snapshot, Work};
use crate::wording::counted;
use crate::{Error, Find, Result};

/// A round holds several rows for each question.
const MOST_QUESTIONS: usize = 1_000_000;

/// The rows that a round looks at: the project's own, and then visitors from the shards.
struct Company {
    pool: Pool,
    positions: Vec<u32>,
}

impl Learner {
    /// The questions for a classifier.
    pub(in crate::learner) fn ask_classifier(
        &mut self,
        progress: &Progress,
        count: usize,
    ) -> Result<Vec<askless_core::Question>> {
        if !self.is_sharded() {
            return self.with_classifier(progress, |core, progress| core.ask(progress, count));
        }
        let ask = |learner: &mut Self, pool: &Pool| {
            learner.with_classifier(progress, |core, progress| core.ask_among(pool, progress, count))
        };
        self.ask_shards(count, &Log::Classes(progress.clone()), ask, |question| Some(&mut question.row))
    }

    /// The questions for a surrogate.
    pub(in crate::learner) fn ask_regressor(
        &mut self,
        progress: &regression::Progress,
        count: usize,
    ) -> Result<Vec<regression::Question>> {
        fn row(place: &mut Place) -> Option<&mut RowId> {
            match place {
                Place::Row(row) => Some(row),
                Place::Rough(_, place) => row(place),
                Place::Point(_) => None,
            }
        }
        if !self.is_sharded() {
            return self.with_regressor(|core| core.ask(progress, count));
        }
        let ask = |learner: &mut Self, pool: &Pool| {
            learner.with_regressor(|core| core.ask_among(pool, progress, count))
        };
        self.ask_shards(count, &Log::Numbers(progress.clone()), ask, |question| row(&mut question.place))
    }

    /// Brings the `count` rows that the model likes best into the project, for `best` to find.
    pub(in crate::learner) fn admit_best(&mut self, count: usize) -> Result<()> {
        let find = self.settings.find.as_ref().map(Find::strategy);
        let strategy = find.or((!self.settings.objectives().is_empty()).then_some("greedy"));
        let is_open = self.rows_elsewhere() > 0 && !self.project.ledger().answers().is_empty();
        let Some(strategy) = strategy.filter(|_| is_open) else { return Ok(()) };
        if self.sharded()?.cluster.is_none() {
            let rows = counted(self.rows, "row");
            self.notes.push(format!(
                "with no cluster, only the {rows} that the project holds are predicted; the shards may have better"
            ));
            return Ok(());
        }
        let encoding = self.encoding()?;
        let own = std::mem::replace(&mut self.settings.strategy, strategy.into());
        let count = count.min(self.candidates().unwrap_or(count));
        let outcome = self.engine_over(Some(encoding)).and_then(|engine| {
            self.engine = Some(engine);
            match self.settings.classify {
                Some(_) => self.ask_classifier(&self.project.ledger().progress(), count).map(drop),
                None => self.ask_regressor(&self.measured(&[]), count).map(drop),
            }
        });
        self.settings.strategy = own;
        let encoding = self.engine.take().and_then(|engine| engine.encoding);
        self.engine = encoding.map(|encoding| self.engine_over(Some(encoding))).transpose()?;
        outcome
    }

    /// The questions, whose rows have joined the project.
    fn ask_shards<Q>(
        &mut self,
        count: usize,
        log: &Log,
        ask: impl Fn(&mut Self, &Pool) -> Result<Vec<Q>>,
        row: impl Fn(&mut Q) -> Option<&mut RowId>,
    ) -> Result<Vec<Q>> {
        let dispatch = self.dispatch("choosing questions")?;
        if count > MOST_QUESTIONS {
            return Err(Error::setting(
                "count",
                format!("{count} is more than the limit of {MOST_QUESTIONS} rows from shards"),
            ));
        }
        let (pool, whole) =
            (self.engine().map(drop).and_then(|()| self.encoding())?.pool, dispatch.shards.rows());
        let mut company = Company { pool, positions: self.sharded()?.positions.clone() };
        let spare = self.spare_rows(count, whole)?;
        self.look(&dispatch, &mut company, &dispatch.to_holders(&spare), None)?;
        let mut scanned = None;
        let mut questions = loop {
            let excerpt = Arc::new(Excerpt::new(whole, company.positions.clone(), count));
            let questions = ask(self, &company.pool.as_excerpt(Arc::clone(&excerpt))?)?;
            let (Wanted { mut rows, scans }, before) = (excerpt.wanted(), company.positions.len());
            // The first errands go to every shard, so that one which has changed is always noticed.
            if scanned.is_none_or(|scanned| scans > scanned) {
                let scan =
                    (scans > 0).then(|| self.scan(log, &company, (whole, count), scans)).transpose()?;
                let shortlists = self.look(&dispatch, &mut company, &dispatch.everywhere(&rows), scan)?;
                rows = shortlists
                    .iter()
                    .flat_map(Shortlist::positions)
                    .filter(|at| !rows.contains(at))
                    .collect();
                scanned = Some(scans);
            }
            self.look(&dispatch, &mut company, &dispatch.to_holders(&rows), None)?;
            if company.positions.len() == before {
                break questions;
            }
        };
        let position = |row: &RowId| company.positions[row.index()];
        self.admit(questions.iter_mut().filter_map(&row).map(|row| position(row)).collect())?;
        questions.iter_mut().filter_map(&row).for_each(|row| *row = self.row_of(position(row) as usize));
        Ok(questions)
    }

    /// Rows for a batch that is larger than what is left of the sample, which a strategy must have to start from.
    fn spare_rows(&mut self, count: usize, whole: usize) -> Result<BTreeSet<u32>> {
        let (lacking, held) =
            (count.saturating_sub(self.project.ledger().candidates()), &self.sharded()?.rows);
        let sample = Summary::sampled(whole, if lacking > 0 { held.len() + lacking } else { 0 });
        Ok(sample.into_iter().map(|at| at as u32).filter(|at| !held.contains_key(at)).collect())
    }

    fn scan(
        &mut self,
        log: &Log,
        company: &Company,
        (whole, count): (usize, usize),
        scans: usize,
    ) -> Result<Scan> {
        let visitors = company.pool.features().gather(&RowId::range(self.rows..company.positions.len()));
        let (model, positions) = (self.snapshot(log)?, company.positions.clone());
        Ok(Scan { model, visitors: PackedFeatures::new(&visitors), positions, whole, count, scans })
    }

    /// Brings the errands' rows into the company, and gives the merged shortlist of each scan.
    fn look(
        &mut self,
        dispatch: &Dispatch,
        company: &mut Company,
        errands: &[Errand],
        scan: Option<Scan>,
    ) -> Result<Vec<Shortlist>> {
        let (mut merged, mut pieces) = (Vec::<Shortlist>::new(), vec![company.pool.features().clone()]);
        if errands.is_empty() {
            return Ok(merged);
        }
        let work = Work::Look { recipe: self.basis()?.recipe.clone(), scan };
        dispatch.send(work, errands, |errand, Seen { shortlists, features }| {
            for (at, shortlist) in shortlists.into_iter().enumerate() {
                match merged.get_mut(at) {
                    Some(best) => best.merge(shortlist),
                    None => merged.push(shortlist),
                }
            }
            company.positions.extend(&errand.rows);
            features.map_or(Ok(()), |features| features.unpack().map(|features| pieces.push(features)))
        })?;
        if pieces.len() > 1 {
            company.pool = company.pool.scaling(Features::concat(&pieces)?)?;
        }
        Ok(merged)
    }

    /// The model as it was last fitted.
    pub(super) fn snapshot(&mut self, log: &Log) -> Result<Snapshot> {
        let (fitted, log) = match log {
            Log::Classes(progress) => self.with_classifier(progress, |core, progress| {
                Ok((core.save(), Log::Classes(progress.clone())))
            })?,
            Log::Numbers(_) => (self.with_regressor(|core| Ok(core.save()))?, log.clone()),
        };
        let numbers: BTreeSet<_> = match &log {
            Log::Classes(it) => {
                it.answers.iter().map(|answer| answer.class).chain(it.declared.clone()).collect()
            }
            Log::Numbers(_) => BTreeSet::new(),
        };
        let names =
            numbers.into_iter().map(|class| (class, self.project.ledger().class(class).into())).collect();
        let (classes, pool) = (self.classes().into_iter().map(Into::into).collect(), self.encoding()?.pool);
        Ok(Snapshot {
            features: PackedFeatures::new(pool.features()),
            summary: pool.summary().clone(),
            log,
            fitted: fitted.unwrap_or_default(),
            classes: (classes, names),
        })
    }
}
