//! A pool of named columns or a dense matrix: what is learned from it, and how that encodes any table.

use askless_core::{Block, Dense, Kind, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::census::{Census, Count};
use super::indicators::{self, Indicator};
use super::infer::{Candidate, Values};
use super::role::{CONSTANT, EMPTY, UNSHARED};
use super::scaling::Scaling;
use super::stack::{self, Stack};
use super::{EncodeOptions, Reading, Role, Rows, Spelling};
use crate::table::matrix;
use crate::values::{self, Account, Counts, Levels, Numbers};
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
    /// Learns from the sample and the census of so many rows, and completes the readings. If no column is usable,
    /// there is no result.
    pub fn fit(candidates: &mut [Candidate], census: &Census, rows: usize, as_it_is: bool) -> Option<Self> {
        let learn = |candidate: &mut Candidate| {
            let Candidate { reading, values, is_inferred, notes, column } = candidate;
            let useless = |reason: Option<&str>| Some(reason.filter(|_| *is_inferred)?.to_owned());
            let (learned, reason, detail) = match (&*values, &census.0[*column]) {
                (Values::Category(sampled), count) => {
                    let counts = if let Count::Levels(counts) = count { counts } else { sampled };
                    let levels = counts.levels();
                    let detail = detail(counts, &levels, matches!(count, Count::Levels(_)));
                    let is_closed = levels.len() < limits::LEVELS && 2 * levels.len() <= rows;
                    (
                        (None, Some(Category { input: 0, levels, is_closed })),
                        useless(why_useless(counts)),
                        detail,
                    )
                }
                (Values::Quantity(sampled), count) => {
                    let (spelling, scaling) = (sampled.spelling, sampled.located.unscaled());
                    let mut quantity =
                        Quantity { input: 0, spelling, scaling, marks_blanks: false, words: Vec::new() };
                    let Count::Quantity(extent, account) = count else { return (Some(quantity), None) };
                    notes.extend(blanked(account, &reading.name, spelling));
                    quantity.scaling = sampled.located.settled(&sampled.numbers, extent);
                    quantity.marks_blanks = extent.blank > 0;
                    quantity.words = account.examples.iter().map(|(_, word)| word.clone()).collect();
                    ((Some(quantity), None), useless(extent.why_useless(rows)), extent.detail())
                }
                _ => return (None, None),
            };
            let role = if reason.is_some() { Role::Ignored } else { reading.role };
            *reading = Reading::new(reading.name.clone(), role, reason.unwrap_or(detail));
            if role == Role::Ignored { (None, None) } else { learned }
        };
        let mut encoder = Self { as_it_is, ..Self::default() };
        for (quantity, category) in candidates.par_iter_mut().map(learn).collect::<Vec<_>>() {
            let input = encoder.inputs();
            encoder.quantities.extend(quantity.map(|quantity| Quantity { input, ..quantity }));
            encoder.categories.extend(category.map(|category| Category { input, ..category }));
        }
        (encoder.inputs() > 0).then_some(encoder)
    }

    fn inputs(&self) -> usize {
        self.quantities.len() + self.categories.len()
    }

    /// Stacks the blocks of a table in which `columns` hold the used columns. Gives notes on new rows' odd cells.
    pub fn encode(
        &self,
        (table, rows): (&Table, Rows),
        columns: &[usize],
        stack: &mut Stack<'_>,
        options: &EncodeOptions,
    ) -> Result<Vec<String>> {
        let numeric: Vec<_> = self.quantities.iter().map(|quantity| columns[quantity.input]).collect();
        let shared = match rows {
            _ if !self.as_it_is => None,
            Rows::Pool => whole_matrix(table, &numeric)?,
            Rows::New => as_it_is(table, &numeric)?,
        };
        let spellings = match shared {
            Some(matrix) => {
                stack.push(Block { name: "numbers".to_owned(), kind: Kind::Numbers, matrix });
                Vec::new()
            }
            None if rows == Rows::Pool => self.quantities.iter().map(|quantity| quantity.spelling).collect(),
            None => self.spellings(table, &numeric)?,
        };
        if spellings.is_empty() && self.categories.is_empty() {
            return Ok(Vec::new());
        }

        let mut accounts = vec![Account::default(); spellings.len() + self.categories.len()];
        let levels: usize = self.categories.iter().map(|category| category.levels.len()).sum();
        let bands = stack::bands(table.rows(), table.width() + levels.min(indicators::DENSE));
        let band = |rows| {
            options.interrupt.check()?;
            self.blocks(&table.slice(rows)?, columns, &spellings)
        };
        stack.grow((&bands, 4 * rayon::current_num_threads()), band, |more| {
            accounts.iter_mut().zip(more).for_each(|(account, more)| account.add(more));
        })?;
        if rows == Rows::Pool {
            return Ok(Vec::new());
        }

        let (of_quantities, of_categories) = accounts.split_at(spellings.len());
        let mut notes = Vec::new();
        for (quantity, account) in self.quantities.iter().zip(of_quantities) {
            notes.extend(quantity.note(account, &table.name(columns[quantity.input]), self.is_forgiving)?);
        }
        for (category, account) in self.categories.iter().zip(of_categories) {
            notes.extend(category.note(account, &table.name(columns[category.input])));
        }
        Ok(notes)
    }

    /// How a table writes each quantity: as its own cells show, or else as the pool does.
    fn spellings(&self, table: &Table, columns: &[usize]) -> Result<Vec<Spelling>> {
        let marks = values::marks(table, columns)?;
        let spelling = |((quantity, &column), mark): ((&Quantity, &usize), Option<_>)| {
            Ok(match quantity.spelling {
                Spelling::Number(usual) => Spelling::Number(mark.unwrap_or(usual)),
                Spelling::Date(usual) => Spelling::Date(values::date_order(table, column, usual)?),
            })
        };
        self.quantities.iter().zip(columns).zip(marks).map(spelling).collect()
    }

    /// One band's blocks, and an account of each quantity that has a spelling and of each category.
    fn blocks(
        &self,
        band: &Table,
        columns: &[usize],
        spellings: &[Spelling],
    ) -> Result<(Vec<Block>, Vec<Account>)> {
        let read =
            (&self.quantities, spellings).into_par_iter().with_min_len(16).map(|(quantity, spelling)| {
                spelling.read(band, columns[quantity.input]).map(|parsed| (parsed.numbers, parsed.account))
            });
        let (numbers, mut accounts): (Vec<Numbers>, Vec<_>) = read.collect::<Result<_>>()?;
        let read =
            self.categories.par_iter().map(|category| category.levels.codes(band, columns[category.input]));
        let (codes, strangers): (Vec<_>, Vec<_>) = read.collect::<Result<_>>()?;
        accounts.extend(strangers);

        let values = values::dense(&numbers.iter().collect::<Vec<_>>(), |column| {
            let scaling = self.quantities[column].scaling;
            move |value| scaling.apply(value)
        })?;
        let matrix = Matrix::Dense(Dense::new(memory::storage(values), band.rows(), numbers.len())?);

        let blanks = self.quantities.iter().zip(&numbers).filter(|(quantity, _)| quantity.marks_blanks);
        let levels = self.categories.iter().zip(&codes);
        let indicators: Vec<_> = (blanks.map(|(_, numbers)| Indicator::Blank(numbers)))
            .chain(levels.map(|(category, codes)| Indicator::Level { codes, levels: category.levels.len() }))
            .collect();
        let numbers = Block { name: "numbers".to_owned(), kind: Kind::Numbers, matrix };
        Ok((vec![numbers, indicators::block(&indicators, band.rows())?], accounts))
    }
}

impl Quantity {
    /// A note if some cells were not values. If most were not, it is the wrong column.
    fn note(&self, account: &Account, name: &str, is_forgiving: bool) -> Result<Option<String>> {
        let is_new = account.examples.iter().any(|(_, word)| !self.words.contains(word));
        match account.complaint(name, self.spelling.expected()) {
            Some(complaint) if is_new && !is_forgiving && account.odd > account.read => Err(complaint),
            _ => Ok(blanked(account, name, self.spelling)),
        }
    }
}

/// A note that names the first cell that was taken for a blank because it could not be read.
fn blanked(account: &Account, name: &str, spelling: Spelling) -> Option<String> {
    let complaint = account.complaint(name, spelling.expected())?;
    Some(match account.odd - 1 {
        0 => format!("{complaint}; it counts as blank"),
        more => format!("{complaint}; it and {more} more such cells count as blank"),
    })
}

impl Category {
    /// A note if some cells have a value that the pool lacks.
    fn note(&self, account: &Account, name: &str) -> Option<String> {
        let (place, cell) = account.examples.first().filter(|_| self.is_closed)?;
        let others = match account.odd - 1 {
            0 => String::new(),
            more => format!("; the column has {more} more such cells"),
        };
        Some(format!(
            "{place}: {cell:?} in column {name:?} is none of the levels learned from the pool{others}"
        ))
    }
}

fn why_useless(counts: &Counts) -> Option<&'static str> {
    let (distinct, filled) = (counts.distinct(), counts.filled());
    // A level helps only when other rows share it.
    let is_unshared = distinct == filled && distinct > 2 || distinct > 24 && 2 * distinct > filled;
    match (distinct, counts.blanks) {
        (0, _) => Some(EMPTY),
        (1, 0) => Some(CONSTANT),
        _ => is_unshared.then_some(UNSHARED),
    }
}

/// Unless the counts `are_exact`, they are a sample's.
fn detail(counts: &Counts, levels: &Levels, are_exact: bool) -> String {
    let mut detail = match levels.len() - usize::from(counts.blanks > 0) {
        used if !are_exact => return format!("the {used} commonest of very many levels"),
        1 => "1 level".to_owned(),
        used @ limits::LEVELS if counts.distinct() > used => {
            format!("the {used} commonest of {} levels", counts.distinct())
        }
        used => format!("{used} levels"),
    };
    if counts.blanks > 0 {
        detail += &format!(", {} blank", counts.blanks);
    }
    detail
}

/// The table's matrix, if it is just these columns and can serve as their features.
pub(super) fn as_it_is(table: &Table, columns: &[usize]) -> Result<Option<Matrix>> {
    Ok(whole_matrix(table, columns)?.filter(|whole| matrix::is_finite(matrix::values(whole))))
}

/// The table's dense matrix of `f32`, if it is just these columns.
fn whole_matrix(table: &Table, columns: &[usize]) -> Result<Option<Matrix>> {
    let Some((held, first)) = table.matrix() else { return Ok(None) };
    if !columns.iter().copied().eq(first..first + held.width()) {
        return Ok(None);
    }
    Ok(matrix::shared(held)?.filter(|shared| matches!(shared, Matrix::Dense(_))))
}
