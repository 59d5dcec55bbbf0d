//! A column's cells as values: numbers, dates or the levels of a category.

mod account;
mod levels;
mod measured;
mod numbers;
mod parse;

pub(crate) use account::Account;
pub(crate) use levels::{Counts, Levels, NO_LEVEL};
pub(crate) use numbers::{Numbers, TILE, dense, sparse};
pub(crate) use parse::{Parsed, date_order, dates, is_typed, marks, numbers, sample};
