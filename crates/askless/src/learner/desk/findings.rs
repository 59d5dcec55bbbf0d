//! Lists that come from the model. During an audit, only the outliers can be had, which owe nothing to it.

use std::collections::{HashMap, HashSet};

use askless_core::{Predictions, RowId};

use super::{Card, Desk, Guess, Listing, Part, Refusal, Verdict};
use crate::learner::ranking::highest;
use crate::wording::{listed, percent};
use crate::{BestResult, Doubt, Learner, Outlier, Result};

/// How many rows are listed as outliers, and as the best.
const FEW: usize = 96;

impl Desk {
    /// The model's labels for the rows with no answer, or those of one class, the most doubtful first.
    /// Under a certificate they are the labels that it covers.
    pub fn rest(&self, class: Option<String>, part: Part) -> Result<Listing> {
        self.consult_openly(move |learner| learner.rest(class.as_deref(), part))
    }

    /// The answers that [`Learner::review`] thinks are mistakes, apart from those that someone has settled.
    pub fn doubts(&self, part: Part) -> Result<Listing> {
        self.consult_openly(move |learner| {
            let mut review = learner.review(None)?;
            let (voices, mut seen) = (&learner.project.ledger().team().voices, HashSet::new());
            let row = |doubt: &Doubt| RowId(doubt.position as u32);
            review
                .doubts
                .retain(|it| !voices.get(&row(it)).is_some_and(|it| it.settled) && seen.insert(row(it)));
            let is_class = learner.settings.classify.is_some();
            let listing = learner.annotated(&review.doubts, part, row, |card, doubt| {
                let witnesses = match doubt.neighbours.as_slice() {
                    [] => String::new(),
                    ids => format!("; compare with {}", listed(ids)),
                };
                card.reason = Some(format!("{}{witnesses}", doubt.reason));
                card.suggestion = is_class.then(|| Verdict::Class(doubt.suggested.clone()));
            })?;
            Ok(Listing {
                remarks: review.groups.into_iter().map(|group| group.sentence).collect(),
                ..listing
            })
        })
    }

    /// The rows that are farthest from all others: see [`Learner::outliers`].
    pub fn outliers(&self, part: Part) -> Result<Listing> {
        self.consult(move |learner| {
            let (found, row) = (learner.outliers(FEW)?, |far: &Outlier| RowId(far.position as u32));
            learner.annotated(&found, part, row, |card, far| card.reason = Some(far.reason.clone()))
        })
    }

    /// The best results as they were measured, the Pareto front, or the likeliest hits: see [`Learner::best`].
    pub fn best(&self, part: Part) -> Result<Listing> {
        self.consult_openly(move |learner| {
            let best = learner.best(FEW)?;
            let remarks = vec![best.to_string().trim().into()];
            let row = |result: &BestResult| {
                Some(learner.row_named(result.id.as_ref()?).map(|row| (row, result.hit)))
            };
            let rows = best.ranking(None).results.iter().filter_map(row).collect::<Result<Vec<_>>>()?;
            let listing = learner.annotated(
                &rows,
                part,
                |(row, _)| *row,
                |card, (_, chance)| {
                    card.reason = chance.map(|chance| format!("a hit with a chance of {}", percent(chance)));
                },
            )?;
            Ok(Listing { remarks, ..listing })
        })
    }

    /// [`consult`](Self::consult) for work that shows what the model thinks, which an audit forbids.
    pub(super) fn consult_openly<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Learner) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.consult(|learner| if learner.is_auditing() { Err(Refusal::Audit.into()) } else { work(learner) })
    }
}

impl Learner {
    /// Part of a list of findings, each as its row's card with what `annotate` adds.
    fn annotated<T>(
        &mut self,
        findings: &[T],
        part: Part,
        row: impl Fn(&T) -> RowId,
        annotate: impl Fn(&mut Card, &T),
    ) -> Result<Listing> {
        let mut listing = self.listing(&findings.iter().map(row).collect::<Vec<_>>(), part)?;
        listing.cards.iter_mut().zip(part.of(findings)?).for_each(|(card, finding)| annotate(card, finding));
        Ok(listing)
    }

    fn rest(&mut self, class: Option<&str>, part: Part) -> Result<Listing> {
        let (progress, mut total) = (self.classified(), 0);
        let wanted = part.offset.saturating_add(part.limit);
        let ranked = highest(&self.unanswered_rows(), wanted, self.prediction_width()?, |rows| {
            let predictions = self.predict_rows(&progress, rows)?;
            let doubt = |label: Option<(&str, f32)>| {
                let listed = label.filter(|(label, _)| class.is_none_or(|class| class == *label));
                total += usize::from(listed.is_some());
                listed.map_or(f32::NAN, |(_, probability)| -probability)
            };
            Ok(self.machine_labels(rows, &predictions).into_iter().map(doubt).collect())
        })?;
        let rows: Vec<RowId> = part.of(&ranked)?.iter().map(|(row, _)| *row).collect();
        let mut cards = self.cards(&rows)?;
        if !rows.is_empty() {
            let predictions = self.predict_rows(&progress, &rows)?;
            for (card, label) in cards.iter_mut().zip(self.machine_labels(&rows, &predictions)) {
                card.suggestion = label.map(|(class, _)| Verdict::Class(class.into()));
                card.guesses
                    .extend(label.map(|(class, probability)| Guess { class: class.into(), probability }));
            }
        }
        Ok(Listing { total, cards, remarks: Vec::new() })
    }

    /// Each row's label with its probability. Under a certificate, only the rows that it covers have one.
    fn machine_labels(&self, rows: &[RowId], predictions: &Predictions) -> Vec<Option<(&str, f32)>> {
        let (ledger, certified) = (self.project.ledger(), self.certified_label());
        let places: HashMap<&str, usize> =
            predictions.classes().iter().map(|&it| ledger.class(it)).zip(0..).collect();
        let label = |(at, &row): (usize, &RowId)| {
            let label =
                certified.as_ref().map_or_else(|| Some(ledger.class(predictions.class(at))), |of| of(row))?;
            Some((label, places.get(label).map_or(0.0, |&place| predictions.probabilities(at)[place])))
        };
        rows.iter().enumerate().map(label).collect()
    }
}
