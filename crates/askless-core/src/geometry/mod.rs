//! How near rows are: views scale them into points, and kernels compare points.

mod kernel;
mod points;
mod sparse;
mod view;

pub(crate) use kernel::{Kernel, Norm, Shape, distances};
pub(crate) use points::Points;
pub(crate) use sparse::{Entry, by_column};
pub(crate) use view::View;
