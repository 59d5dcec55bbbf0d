//! A classifier over a space: its points as features, and the questions that it makes up.

use askless_core::regression::{Place, Space};
use askless_core::{Features, Pool, Progress, Question, RowId};
use askless_data::{Encoded, Table};

use super::Learner;
use crate::project::Point;
use crate::settings::space;
use crate::{Result, Settings, custom, points};

/// So many evenly spread points stand for the space, to scale it and to say how much of it is in doubt.
const REFERENCE: usize = 2048;

/// The features of points. The caller's own model sees them as a table.
fn features(settings: &Settings, space: &Space, places: &[Vec<f64>]) -> Result<Features> {
    let features = space.features(places)?;
    if !custom::wanted(settings) {
        return Ok(features);
    }
    let named: Vec<Point> = places.iter().map(|place| points::named(&settings.inputs, place)).collect();
    Ok(custom::with_rows(features, points::table(&settings.inputs, &named)?))
}

impl Learner {
    /// Every point that has a number. Another stands in for one that an edit of the inputs has left no place.
    fn known_points(&self, space: &Space) -> Vec<Vec<f64>> {
        let point = |row: RowId| match self.place(row) {
            Some(Place::Point(point)) => point,
            _ => space.spread(0, 1).concat(),
        };
        RowId::range(0..self.project.ledger().rows()).into_iter().map(point).collect()
    }

    /// The numbered points, and then those that stand for the space.
    pub(super) fn pool_of_points(&self) -> Result<Pool> {
        let space = space(&self.settings.inputs)?;
        let places = [self.known_points(&space), space.spread(self.settings.seed, REFERENCE)].concat();
        Ok(Pool::new(features(&self.settings, &space, &places)?)?)
    }

    /// The features of a table's rows as points.
    pub(super) fn point_features(&self, rows: &Table) -> Result<Encoded> {
        let (inputs, mut notes) = (&self.settings.inputs, Vec::new());
        let features = features(&self.settings, &space(inputs)?, &points::read(inputs, rows, &mut notes)?)?;
        Ok(Encoded { features, notes })
    }

    /// Makes up questions, each with its point.
    pub(super) fn invent(&mut self, mut progress: Progress, count: usize) -> Result<Vec<(Point, Question)>> {
        let (settings, ledger) = (self.settings.clone(), self.project.ledger());
        let space = space(&settings.inputs)?;
        let known = self.known_points(&space);
        // A point that gave no answer steers later ones away, as one does whose answer is awaited.
        progress.pending.append(&mut progress.skipped);
        let answers: Vec<(RowId, String)> =
            progress.answers.iter().map(|answer| (answer.row, ledger.class(answer.class).into())).collect();
        let featuriser = |places: &[Vec<f64>]| {
            let made = features(&settings, &space, places)
                .map_err(|error| askless_core::Error::External(error.into()))?;
            custom::label(&made, answers.iter().map(|(row, class)| (*row, class.as_str())));
            custom::declare(&made, settings.declared());
            Ok(made)
        };
        let questions = self.with_classifier(&progress, |core, progress| {
            core.invent((&space, &featuriser), &known, progress, count)
        })?;
        Ok(questions
            .into_iter()
            .map(|(place, question)| (points::named(&settings.inputs, &place), question))
            .collect())
    }
}
