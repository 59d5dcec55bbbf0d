//! A pool of named columns or a dense matrix: what is learned from it, and how that encodes any table.

use askless_core::{Block, Dense, Kind, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::indicators::{self, Indicator};
use super::infer::{Candidate, Values};
use super::scaling::{self, Scaling, Survey};
use super::{Reading, Role, Spelling, blanked};
use crate::cell::is_blank;
use crate::cell::number::Mark;
use crate::error::excerpt;
use crate::table::matrix;
use crate::values::{self, Counted, Levels, NO_LEVEL, Numbers};
use crate::{Result, Table, limits, memory};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ColumnEncoder {
    quantities: Vec<Quantity>,
    categories: Vec<Category>,
    /// The pool is an `f32` matrix with no blanks, whose values are the features.
    as_it_is: bool,
    /// No cell is an error, even in a column that has more odd ones than values.
    pub is_forgiving: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Quantity {
    /// Which of the used columns this is.
    input: usize,
    spelling: Spelling,
    scaling: Scaling,
    marks_blanks: bool,
    /// Text that the pool has among its values, such as `unknown`.
    words: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Category {
    input: usize,
    levels: Levels,
    /// The pool's rows share few levels, so that another is worth a note. Of prose, every new cell is another.
    is_closed: bool,
}

impl ColumnEncoder {
    /// Learns from the pool's columns and completes their readings. If none is usable, there is no result.
    pub fn fit(pool: &Table, candidates: &mut [Candidate]) -> Result<Option<(Self, Vec<Block>)>> {
        let (columns, numbers): (Vec<_>, Vec<_>) = (candidates.iter())
            .filter_map(|candidate| match &candidate.values {
                Values::Quantity(parsed, _) => Some((candidate.column, &parsed.numbers)),
                _ => None,
            })
            .unzip();
        let shared = as_it_is(pool, &columns)?;
        let surveys = match shared {
            Some(_) => numbers.par_iter().map(|numbers| Survey::unscaled(numbers)).collect(),
            None => scaling::survey(&numbers),
        };

        let mut surveys = surveys.into_iter();
        let mut encoder = Self { as_it_is: shared.is_some(), ..Self::default() };
        let (mut numbers, mut codes) = (Vec::new(), Vec::new());
        for Candidate { reading, values, is_inferred, .. } in candidates {
            let input = numbers.len() + codes.len();
            if let Values::Category(levels, cells) = values {
                let is_closed = levels.len() < limits::LEVELS && 2 * levels.len() <= pool.rows();
                encoder.categories.push(Category { input, levels: levels.clone(), is_closed });
                codes.push(&cells[..]);
            } else if let Values::Quantity(parsed, spelling) = values
                && let Some(survey) = surveys.next()
            {
                if let Some(reason) = survey.why_useless(pool.rows()).filter(|_| *is_inferred) {
                    *reading = Reading::new(reading.name.clone(), Role::Ignored, reason.to_owned());
                    continue;
                }
                reading.detail = survey.detail();
                let words = parsed.examples.iter().map(|(_, word)| word.clone()).collect();
                let (spelling, scaling, marks_blanks) = (*spelling, survey.scaling, survey.blank > 0);
                encoder.quantities.push(Quantity { input, spelling, scaling, marks_blanks, words });
                numbers.push(&parsed.numbers);
            }
        }
        if numbers.is_empty() && codes.is_empty() {
            return Ok(None);
        }
        let blocks = encoder.blocks(pool.rows(), shared, &numbers, &codes)?;
        Ok(Some((encoder, blocks)))
    }

    /// The blocks of a table in which `columns` hold the used columns, and notes on odd cells.
    pub fn encode(&self, table: &Table, columns: &[usize]) -> Result<(Vec<Block>, Vec<String>)> {
        let numeric: Vec<_> = self.quantities.iter().map(|quantity| columns[quantity.input]).collect();
        let shared = if self.as_it_is { as_it_is(table, &numeric)? } else { None };
        let marks = values::marks(table, &numeric)?;
        let read = (&self.quantities, &numeric, marks).into_par_iter();
        let read: Vec<_> = read
            .map(|(quantity, &column, mark)| quantity.read(table, column, mark, self.is_forgiving))
            .collect();
        let (numbers, notes): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_>>()?;
        let read = self.categories.par_iter().map(|category| category.read(table, columns[category.input]));
        let (codes, strangers): (Vec<_>, Vec<_>) = read.collect::<Result<_>>()?;

        let codes: Vec<_> = codes.iter().map(Vec::as_slice).collect();
        let blocks = self.blocks(table.rows(), shared, &numbers.iter().collect::<Vec<_>>(), &codes)?;
        Ok((blocks, notes.into_iter().chain(strangers).flatten().collect()))
    }

    fn blocks(
        &self,
        rows: usize,
        shared: Option<Matrix>,
        numbers: &[&Numbers],
        codes: &[&[u32]],
    ) -> Result<Vec<Block>> {
        let scaled = || {
            let scaling = |column: usize| self.quantities[column].scaling;
            let values = values::dense(numbers, |column| {
                let scaling = scaling(column);
                move |value| scaling.apply(value)
            })?;
            Result::Ok(Matrix::Dense(Dense::new(memory::storage(values), rows, numbers.len())?))
        };
        let matrix = shared.map_or_else(scaled, Ok)?;

        let blanks = self.quantities.iter().zip(numbers).filter(|(quantity, _)| quantity.marks_blanks);
        let levels = self.categories.iter().zip(codes);
        let indicators: Vec<_> = (blanks.map(|(_, numbers)| Indicator::Blank(numbers)))
            .chain(levels.map(|(category, codes)| Indicator::Level { codes, levels: category.levels.len() }))
            .collect();
        let numbers = Block { name: "numbers".to_owned(), kind: Kind::Numbers, matrix };
        Ok(vec![numbers, indicators::block(&indicators, rows)?])
    }
}

impl Quantity {
    /// A column's values, and a note if some cells were not values. If most were not, it is the wrong column.
    fn read(
        &self,
        table: &Table,
        column: usize,
        mark: Option<Mark>,
        is_forgiving: bool,
    ) -> Result<(Numbers, Option<String>)> {
        let parsed = match self.spelling {
            Spelling::Number(usual) => values::numbers(table, column, mark.unwrap_or(usual))?,
            Spelling::Date(usual) => values::dates(table, column, usual)?.0,
        };
        let is_new = parsed.examples.iter().any(|(_, word)| !self.words.contains(word));
        match parsed.complaint(table, column, self.spelling.expected()) {
            Some(complaint) if is_new && !is_forgiving && parsed.odd > parsed.read => Err(complaint),
            _ => Ok((parsed.numbers.clone(), blanked(&parsed, table, column, self.spelling))),
        }
    }
}

impl Category {
    /// Each row's level, and a note if some cells have a value that the pool lacks.
    fn read(&self, table: &Table, column: usize) -> Result<(Vec<u32>, Option<String>)> {
        let text = table.text(column)?;
        let codes = self.levels.codes(Counted::new(&text));
        let mut unknown = (0..codes.len()).filter(|&row| codes[row] == NO_LEVEL && !is_blank(text.get(row)));
        let note = unknown.next().filter(|_| self.is_closed).map(|row| {
            let (place, cell, name) = (table.place(row), excerpt(text.get(row)), table.name(column));
            let others = match unknown.count() {
                0 => String::new(),
                more => format!("; the column has {more} more such cells"),
            };
            format!(
                "{place}: {cell:?} in column {name:?} is none of the levels learned from the pool{others}"
            )
        });
        Ok((codes, note))
    }
}

/// The table's matrix, if it is just these columns and can serve as their features.
fn as_it_is(table: &Table, columns: &[usize]) -> Result<Option<Matrix>> {
    let Some((held, first)) = table.matrix() else { return Ok(None) };
    if !columns.iter().copied().eq(first..first + held.width()) {
        return Ok(None);
    }
    let usable =
        |shared: &Matrix| matches!(shared, Matrix::Dense(dense) if matrix::is_finite(dense.values()));
    Ok(matrix::shared(held)?.filter(usable))
}
