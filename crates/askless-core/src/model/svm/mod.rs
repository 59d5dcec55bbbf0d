//! The soft-margin support vector machine (Cortes and Vapnik 1995), linear or RBF, on standardised columns.
//!
//! More than two classes are each set against the rest, over one shared kernel matrix. An update
//! starts from the last dual solution. Probabilities come from a temperature fitted by
//! cross-validation at each retuning.

mod margins;
mod solver;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibrate::{probabilities, sharpness};
use super::linear::Linear;
use super::machine::Machine;
use super::trees::Columns;
use super::{Ability, Estimator, Margins, Model, Planes, Probabilities, Training, per_class};
use crate::catalogue::Settings;
use crate::geometry::{Kernel, Points, View};
use crate::{Grid, Result, Tile};
use solver::{Gram, Solution, solve};

#[derive(Debug)]
pub(crate) struct Svm {
    c: f32,
    linear: bool,
    /// By default one over the total variance: one over the number of columns, if all are numbers.
    gamma: Option<f32>,
}

impl Svm {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        let linear = settings.choice("kernel", &[("rbf", false), ("linear", true)])?.unwrap_or(false);
        let gamma = if linear { None } else { settings.positive("gamma")? };
        Ok(Self { c: settings.positive("c")?.unwrap_or(1.0), linear, gamma })
    }
}

impl Estimator for Svm {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities, Ability::Planes, Ability::Margins]
    }

    fn fit(&self, training: &Training<'_>) -> Result<Box<dyn Model>> {
        let view = View::standard(training.pool.summary());
        let kernel = if self.linear {
            Kernel::LINEAR
        } else {
            Kernel::rbf(self.gamma.unwrap_or(1.0 / view.variance()))
        };
        let (problem, points) = (Problem { c: self.c, kernel }, view.points(training.tile()));
        let gram = Gram::new(kernel, &points);
        let sharpness = sharpness(&problem.held_out(&gram, training)?, training.classes, 2.0);
        let solutions = problem.solve(&gram, &training.signs(), None, training)?;
        let (coefficients, function) = problem.function(&view, training.tile(), &points, &solutions);
        Ok(Box::new(Fitted { problem, view, coefficients, function, sharpness }))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Model>> {
        super::load::<Fitted>(bytes)
    }

    fn updates(&self) -> bool {
        true
    }
}

#[derive(Serialize, Deserialize)]
struct Problem {
    c: f32,
    kernel: Kernel,
}

impl Problem {
    fn solve(
        &self,
        gram: &Gram<'_>,
        signs: &Grid,
        start: Option<&Grid>,
        training: &Training<'_>,
    ) -> Result<Vec<Solution>> {
        let one = |output| {
            solve(
                gram,
                signs.line(output),
                self.c,
                start.map_or(&[], |start| start.line(output)),
                training.interrupt,
            )
        };
        (0..signs.height()).into_par_iter().map(one).collect()
    }

    fn held_out(&self, gram: &Gram<'_>, training: &Training<'_>) -> Result<Grid> {
        let predict = |_: &[usize], held: &[usize]| {
            let mut signs = training.signs();
            signs.lines_mut().for_each(|line| held.iter().for_each(|&at| line[at] = 0.0));
            let solutions = self.solve(gram, &signs, None, training)?;
            Ok(per_class(Grid::from_fn(solutions.len(), held.len(), |output, at| {
                solutions[output].decisions[held[at]]
            })))
        };
        training.cross_validate(4, predict)
    }

    fn function(
        &self,
        view: &View,
        tile: Tile<'_>,
        points: &Points,
        solutions: &[Solution],
    ) -> (Grid, Function) {
        let coefficients =
            Grid::from_fn(solutions.len(), points.len(), |output, at| solutions[output].coefficients[at]);
        let bias: Vec<f32> = solutions.iter().map(|solution| solution.bias).collect();
        let function = if self.kernel == Kernel::LINEAR {
            let columns = Columns::all(tile);
            let points = columns.narrow(points.clone());
            let mut weights = vec![0.0; points.columns() * bias.len()];
            points.add_weighted_sums(&coefficients, &mut weights);
            Function::Linear(Linear::new(view, columns, &weights, &bias))
        } else {
            Function::Kernel(Machine::new(self.kernel, points, &coefficients, bias))
        };
        (coefficients, function)
    }
}

#[derive(Serialize, Deserialize)]
enum Function {
    Linear(Linear),
    Kernel(Machine),
}

#[derive(Serialize, Deserialize)]
struct Fitted {
    problem: Problem,
    view: View,
    /// The dual solution: a line for each output with the answers across it.
    coefficients: Grid,
    function: Function,
    sharpness: f32,
}

impl Model for Fitted {
    fn describe(&self) -> String {
        let Problem { c, kernel } = self.problem;
        match &self.function {
            Function::Linear(_) => format!("a linear support vector machine (c={c})"),
            Function::Kernel(machine) => {
                format!(
                    "an RBF support vector machine (c={c}, gamma={:.2e}) on {} of the answers",
                    kernel.gamma,
                    machine.centres()
                )
            }
        }
    }

    fn update(&mut self, training: &Training<'_>) -> Result<()> {
        let points = self.view.points(training.tile());
        let gram = Gram::new(self.problem.kernel, &points);
        let solutions = self.problem.solve(&gram, &training.signs(), Some(&self.coefficients), training)?;
        (self.coefficients, self.function) =
            self.problem.function(&self.view, training.tile(), &points, &solutions);
        Ok(())
    }

    fn save(&self) -> Option<Vec<u8>> {
        super::save(self)
    }

    fn held_out(&self, training: &Training<'_>) -> Result<Option<Grid>> {
        let points = self.view.points(training.tile());
        let decisions = self.problem.held_out(&Gram::new(self.problem.kernel, &points), training)?;
        Ok(Some(probabilities(decisions, self.sharpness)))
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_margins(&self) -> Result<&dyn Margins> {
        Ok(self)
    }

    fn as_planes(&self) -> Result<&dyn Planes> {
        Ok(self)
    }
}

impl Planes for Fitted {
    fn decisions(&self, tile: Tile<'_>) -> Grid {
        per_class(match &self.function {
            Function::Linear(linear) => linear.outputs(tile),
            Function::Kernel(machine) => machine.outputs(&self.view.points(tile)),
        })
    }
}

impl Probabilities for Fitted {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        Ok(probabilities(self.decisions(tile), self.sharpness))
    }
}
