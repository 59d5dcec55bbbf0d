//! Poisson learning (Calder et al. 2020): answers spread along a graph of the unlabelled rows.
//!
//! Each class's answers are sources of heat that sum to 1, less the mean over the classes, and a row takes the
//! class that is hottest there. Unlike holding the answers' values fixed, this does not flatten out when they are
//! few. The nodes are a sample of the pool and of the rows to be predicted. Any row, answered or new, is tied to
//! its nearest nodes, so the graph never depends on the answers.
//!
//! Cost: O(nodes² × columns) for the graph, O(edges × classes) for a fit, and O(nodes × columns) a prediction.

mod aided;
mod poisson;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use aided::Aided;
use poisson::{Edges, LANES, weights};

use super::calibrate::{probabilities, sharpness};
use super::{Ability, Embedding, Estimator, Model, Probabilities, Training};
use crate::catalogue::Settings;
use crate::geometry::View;
use crate::numeric::Random;
use crate::source::{Near, References};
use crate::{Features, Grid, Result, Tile};

/// The share of rank in each column, which tames skew.
const SOFTENING: f32 = 0.25;
const FOLDS: usize = 5;
/// The usual factor from temperatures of variance 1 to log odds.
const USUAL: f32 = 2.0;

#[derive(Debug)]
pub(crate) struct Graph {
    neighbours: usize,
    nodes: usize,
}

impl Graph {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self {
            neighbours: settings.count("neighbours", 1000)?.unwrap_or(10),
            nodes: settings.count("nodes", 1 << 20)?.unwrap_or(8192),
        })
    }

    fn spread(&self, training: &Training<'_>) -> Result<Spread> {
        let (pool, view) = (training.pool, View::ranks(training.pool.summary(), SOFTENING));
        let (mut nodes, mut random) = (References::default(), Random::new(training.seed));
        let mut add = |features: &Features, count: usize| {
            let rows: Vec<_> = random.rows(features.rows(), count);
            let space = Embedding::new(|tile| view.points(tile));
            nodes.extend(&space, Tile { features, rows: &rows }, training.interrupt).map(|()| rows.len())
        };
        let aimed = training.targets.map_or(Ok(0), |targets| add(targets, self.nodes / 2))?;
        let count = aimed + add(pool.features(), self.nodes - aimed)?;
        // In a small pool, so many neighbours would join every cluster to every other.
        let neighbours = self.neighbours.min(count.isqrt());
        let edges = Edges::new(&nodes, neighbours, training.interrupt)?;
        let (heat, left_out) = (Grid::zeros(0, 0), Grid::zeros(0, 0));
        let mut spread =
            Spread { view, nodes, neighbours, edges, ties: Vec::new(), heat, left_out, sharpness: USUAL };
        spread.update(training).map(|()| spread)
    }
}

impl Estimator for Graph {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        Ok(Box::new(self.spread(training)?))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        super::load::<Spread>(bytes)
    }

    fn updates(&self) -> bool {
        true
    }
}

/// A row's nearest nodes, with weights that sum to 1.
type Ties = Vec<(usize, f32)>;

#[derive(Serialize, Deserialize)]
struct Spread {
    view: View,
    nodes: References,
    neighbours: usize,
    edges: Edges,
    /// Those of each answer.
    ties: Vec<Ties>,
    /// A line for each class, with the nodes across it.
    heat: Grid,
    /// The same at each answer, from the other folds' answers.
    left_out: Grid,
    sharpness: f32,
}

impl Spread {
    fn tie(&self, tile: Tile<'_>) -> Vec<Ties> {
        let normalised = |near: Vec<Near>| {
            let total: f32 = weights(&near, 2.0).map(|(_, weight)| weight).sum();
            weights(&near, 2.0).map(|(node, weight)| (node, weight / total)).collect()
        };
        self.nodes.nearest(&self.view.points(tile), self.neighbours).into_iter().map(normalised).collect()
    }

    /// The heat of variance 1 that the answers at `positions` give.
    fn heat_from(&self, training: &Training<'_>, positions: &[usize]) -> Grid {
        let (classes, nodes) = (training.class_count, self.edges.nodes());
        let mut counts = vec![0f32; classes];
        positions.iter().for_each(|&at| counts[training.classes[at] as usize] += 1.0);
        let solve = |group: usize| {
            let mut sources = vec![[0.0; LANES]; nodes];
            for &at in positions.iter().filter(|&&at| training.classes[at] as usize / LANES == group) {
                let class = training.classes[at] as usize;
                self.ties[at]
                    .iter()
                    .for_each(|&(node, weight)| sources[node][class % LANES] += weight / counts[class]);
            }
            self.edges.solve(sources)
        };
        let solved: Vec<_> = (0..classes.div_ceil(LANES)).into_par_iter().map(solve).collect();
        let mut heat =
            Grid::from_fn(classes, nodes, |class, node| solved[class / LANES][node][class % LANES]);
        let means: Vec<f32> =
            (0..nodes).map(|node| heat.across(node).sum::<f32>() / classes as f32).collect();
        heat.lines_mut()
            .flat_map(|line| line.iter_mut().zip(&means))
            .for_each(|(value, mean)| *value -= mean);
        let squares: f64 = heat.lines().flatten().map(|&value| f64::from(value).powi(2)).sum();
        let scale = (squares / (classes * nodes) as f64).sqrt().max(1e-20) as f32;
        heat.lines_mut().flatten().for_each(|value| *value /= scale);
        heat
    }

    fn decisions(&self, tile: Tile<'_>) -> Grid {
        read(&self.heat, &self.tie(tile).iter().collect::<Vec<_>>())
    }
}

fn read(heat: &Grid, rows: &[&Ties]) -> Grid {
    let value = |class: usize, at: usize| {
        rows[at].iter().map(|&(node, weight)| weight * heat.line(class)[node]).sum()
    };
    Grid::from_fn(heat.height(), rows.len(), value)
}

impl Model for Spread {
    fn describe(&self) -> String {
        format!(
            "how the answers spread along a graph of {} rows, each joined to its {} nearest",
            self.edges.nodes(),
            self.neighbours
        )
    }

    fn update(&mut self, training: &Training<'_>) -> Result<()> {
        let new = training.rows[self.ties.len()..].par_chunks(Tile::ROWS);
        let new: Vec<Ties> = new.flat_map_iter(|rows| self.tie(training.pool.tile(rows))).collect();
        self.ties.extend(new);
        self.heat = self.heat_from(training, &(0..self.ties.len()).collect::<Vec<_>>());
        self.left_out = training.cross_validate(FOLDS, |kept, held| {
            training.interrupt.check()?;
            Ok(read(
                &self.heat_from(training, kept),
                &held.iter().map(|&at| &self.ties[at]).collect::<Vec<_>>(),
            ))
        })?;
        self.sharpness = sharpness(&self.left_out, training.classes, USUAL);
        Ok(())
    }

    fn save(&self) -> Option<Vec<u8>> {
        super::save(self)
    }

    fn held_out(&self, _training: &Training<'_>) -> Result<Option<Grid>> {
        Ok(Some(probabilities(self.left_out.clone(), self.sharpness)))
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }
}

impl Probabilities for Spread {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        Ok(probabilities(self.decisions(tile), self.sharpness))
    }
}
