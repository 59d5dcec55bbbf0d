//! The checks of learners of numbers.

mod every_method;
mod faults;
mod fidelities;
mod fronts;
mod libraries;
mod models;
mod optima;
mod strategies;
mod study;
