//! Small answers and every form of Gaussian process, for the unit tests.

use faer::Mat;

use super::domain::{Axis, Sites};
use super::model::Data;
use super::model::gp::{Form, Noise, Recipe, Shape};
use crate::Interrupt;
use crate::numeric::sobol;

const AXES: [Axis; 4] =
    [Axis::Number { skew: 1.0 }, Axis::Number { skew: -0.5 }, Axis::Category(3), Axis::Bulk];

/// Answers over two numbers, a category and a bulk of two columns.
pub(super) fn mixed_data(count: usize, interrupt: &Interrupt) -> Data<'_> {
    let coordinate = |row: usize, column: usize| match sobol(1, row as u64, column) {
        share if column == 2 => (3.0 * share).floor(),
        share => share,
    };
    let sites = Sites::new(Mat::from_fn(count, 5, coordinate));
    let value = |x: Vec<f64>| ((4.0 * x[0]).sin() + x[1] * x[2] + 0.3 * x[4]).exp();
    let values = (0..count).map(|row| value(sites.row(row))).collect();
    Data {
        axes: &AXES,
        sites,
        values,
        noises: vec![None; count],
        simulated: true,
        optimised: false,
        seed: 0,
        interrupt,
    }
}

/// Each form with each shape, and by turns each other choice.
pub(super) fn recipes() -> Vec<Recipe> {
    let shapes = [Shape::Rbf, Shape::Matern52, Shape::Matern32];
    let terms = [Form::Radial, Form::Anova, Form::Additive]
        .into_iter()
        .flat_map(|form| shapes.map(|shape| (form, shape)));
    let recipe = |(index, term): (usize, (Form, Shape))| Recipe {
        terms: [(Form::Radial, Shape::Rbf), term][index % 2..].to_vec(),
        local: index % 4 == 0,
        constant: index % 3 == 0,
        bends_inputs: index != 1,
        bends_output: index != 3,
        noise: [Noise::Learned, Noise::Varying, Noise::Learned, Noise::Fixed(0.1)][index % 4],
        reach: 1.0,
        length: None,
        variance: None,
    };
    terms.enumerate().map(recipe).collect()
}
