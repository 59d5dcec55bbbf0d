//! The checks of learners of numbers.

mod every_method;
mod faults;
mod fidelities;
mod fronts;
mod large;
mod libraries;
mod models;
mod optima;
mod strategies;
mod study;
