//! Vector kernels, factorisations, an optimiser and random numbers. Nothing here knows of rows or classes.

mod bounded;
mod elementwise;
mod factor;
mod grid;
mod lbfgs;
mod normal;
mod precise;
mod product;
mod random;
mod sobol;
mod urn;

pub(crate) use bounded::Search;
pub(crate) use elementwise::{entropy, exp, logarithm, softmax, top_two, vectorised};
pub(crate) use factor::{InverseFactor, eigen, to_matrix};
pub use grid::Grid;
pub(crate) use grid::Lines;
pub(crate) use lbfgs::{Stop, minimise};
pub(crate) use normal::{Quadrature, improvement, log_improvement, log_normal_below, normal_draws};
pub(crate) use precise::{decay, inner, moments, normal_below, normal_quantile};
pub(crate) use product::{Combine, add_dots, add_product, dot};
pub(crate) use random::{Random, mix};
pub(crate) use sobol::sobol;
pub(crate) use urn::Urn;
