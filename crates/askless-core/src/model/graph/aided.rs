//! Another model, with a graph's opinion added to its log odds while that helps.
//!
//! Unlabelled rows help where the classes lie in separate clusters and the answers are few, and otherwise they
//! hurt. So the graph is heard only if its classes cut few edges, and its held-out predictions are no worse than
//! the model's. Its say fades as answers come.

use serde::{Deserialize, Serialize};

use super::{Graph, Spread};
use crate::model::calibrate::probabilities;
use crate::model::{Ability, Embedding, Estimator, Model, Posterior, Probabilities, Training};
use crate::numeric::logarithm;
use crate::{Error, Grid, Result, Tile};

/// Answers for each class: up to the first the graph has its full say, and beyond the second none.
const FEW: (f32, f32) = (6.0, 16.0);
/// The factor of its heat in the log odds.
const SAY: f32 = 1.5;
/// The most edges that its classes may cut, as a share of those that classes dealt at random would.
const CUT: f32 = 0.2;
/// The fewest and the most nodes. Between them, nodes² × columns is held to [`WORK`].
const NODES: (usize, usize) = (400, 4096);
const WORK: usize = 1 << 30;
/// The heat is worked out again when more than one answer in this many is new.
const STALE: usize = 10;

#[derive(Debug)]
pub(crate) struct Aided<E>(pub E);

impl<E: Estimator> Estimator for Aided<E> {
    fn abilities(&self) -> Vec<Ability> {
        self.0.abilities()
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let (model, (dense, sparse)) = (self.0.fit(training)?, training.pool.features().widths());
        let nodes = (WORK / dense.max(1)).isqrt().min(NODES.1).min(training.pool.rows());
        let mut spread = None;
        if sparse == 0 && nodes >= NODES.0 && answers_a_class(training) <= FEW.1 {
            spread = Some(Graph { neighbours: 10, nodes }.spread(training)?).filter(parts_clusters);
        }
        let mut pair = Pair { model, aid: Aid { spread, say: 0.0 } };
        pair.weigh(training)?;
        Ok(Box::new(pair))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        let (aid, model) = postcard::take_from_bytes(bytes).map_err(|_| Error::Unreadable)?;
        Ok(Box::new(Pair { model: self.0.load(model)?, aid }))
    }

    fn updates(&self) -> bool {
        self.0.updates()
    }
}

fn answers_a_class(training: &Training<'_>) -> f32 {
    training.rows.len() as f32 / training.class_count as f32
}

fn is_stale(spread: &Spread, answers: usize) -> bool {
    (answers - spread.ties.len()) * STALE > answers
}

fn parts_clusters(spread: &Spread) -> bool {
    let sides: Vec<usize> = (0..spread.heat.width()).map(|node| spread.heat.largest(node).0).collect();
    let mut shares = vec![0.0; spread.heat.height()];
    sides.iter().for_each(|&side| shares[side] += 1.0 / sides.len() as f32);
    spread.edges.cut(&sides) < CUT * (1.0 - shares.iter().map(|share| share * share).sum::<f32>())
}

#[derive(Serialize, Deserialize)]
struct Aid {
    spread: Option<Spread>,
    say: f32,
}

struct Pair {
    model: Box<dyn Model>,
    aid: Aid,
}

impl Pair {
    fn weigh(&mut self, training: &Training<'_>) -> Result<()> {
        let Some(spread) = &self.aid.spread else { return Ok(()) };
        let right = |grid: &Grid| {
            (0..grid.width()).filter(|&at| grid.largest(at).0 == training.classes[at] as usize).count()
        };
        let helps = self.model.left_out(training)?.is_some_and(|own| right(&spread.left_out) >= right(&own));
        self.aid.say = if helps { SAY * (FEW.0 / answers_a_class(training)).min(1.0) } else { 0.0 };
        Ok(())
    }

    fn heard(&self) -> Option<&Spread> {
        self.aid.spread.as_ref().filter(|_| self.aid.say > 0.0)
    }
}

impl Model for Pair {
    fn describe(&self) -> String {
        let aid = self.heard().map_or("", |_| ", helped by the clusters among the unlabelled rows");
        self.model.describe() + aid
    }

    fn update(&mut self, training: &Training<'_>) -> Result<()> {
        self.model.update(training)?;
        let count = training.rows.len();
        match &mut self.aid.spread {
            Some(spread) if is_stale(spread, count) => spread.update(training)?,
            _ => return Ok(()),
        }
        self.weigh(training)
    }

    fn needs_update_at(&self, answers: usize) -> bool {
        self.model.needs_update_at(answers)
            || self.aid.spread.as_ref().is_some_and(|spread| is_stale(spread, answers))
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some([crate::model::save(&self.aid)?, self.model.save()?].concat())
    }

    fn held_out(&self, training: &Training<'_>) -> Result<Option<Grid>> {
        self.model.held_out(training)
    }

    fn left_out(&self, training: &Training<'_>) -> Result<Option<Grid>> {
        self.model.left_out(training)
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_posterior(&self) -> Result<&dyn Posterior> {
        self.model.as_posterior()
    }

    fn embedding(&self) -> Option<Embedding<'_>> {
        self.model.embedding()
    }
}

impl Probabilities for Pair {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let mut own = self.model.as_probabilities()?.probabilities(tile)?;
        let Some(spread) = self.heard() else { return Ok(own) };
        logarithm(&mut own, 1.0, 1e-6);
        own.add_scaled(self.aid.say, &spread.decisions(tile));
        Ok(probabilities(own, 1.0))
    }
}
