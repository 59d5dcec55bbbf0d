//! The checks that every model and strategy passes. They read the catalogue, so a new method is
//! tested as soon as it has its line there.

mod asking;
mod auto;
mod certifying;
mod content;
mod data;
mod hard_data;
mod harness;
mod large_pools;
mod learning;
mod looking_back;
mod nonlinear;
mod numbers;
mod parser;
mod reference;
mod replay;
mod searching;
mod select;
mod streams;
mod versions;
