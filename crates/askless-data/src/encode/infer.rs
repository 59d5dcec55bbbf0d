//! Reading one column of the pool in the role that the user gave it, or in the one that its cells suggest.

use arrow_schema::DataType;
use foldhash::HashSet;

use super::content::{recognise, vectors};
use super::leak::{self, Leak};
use super::role::{CONSTANT, EMPTY, UNSHARED};
use super::{EncodeOptions, Reading, Role, Spelling, blanked};
use crate::cell::date::Date;
use crate::cell::number::{self, Mark};
use crate::table::Shape;
use crate::values::{self, Counted, Levels, Parsed};
use crate::{Error, Result, Table, Text, limits};

const NESTED: &str = "lists, records or bytes";

/// A column of the pool, read.
pub(super) struct Candidate {
    pub column: usize,
    pub reading: Reading,
    pub values: Values,
    pub is_inferred: bool,
    pub notes: Vec<String>,
}

pub(super) enum Values {
    Quantity(Parsed, Spelling),
    /// Left out, unless the pool has nothing else: then the numbers are all that there is to learn from.
    RowNumber(Parsed, Spelling),
    Category(Levels, Vec<u32>),
    None,
}

/// A role, the reading's detail and the values.
type Outcome = (Role, String, Values);

/// What is known of a column before its cells are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Given {
    Role(Role),
    /// It is ignored, for this reason.
    Useless(&'static str),
    /// It is the id or the answer. The path of an image or a molecule may be an id and a feature too.
    Reserved,
    Nothing,
}

pub(super) fn read(
    pool: &Table,
    column: usize,
    given: Given,
    mark: Option<Mark>,
    options: &EncodeOptions,
) -> Result<Candidate> {
    let mut reader = Reader { pool, column, mark, options, notes: Vec::new() };
    let (role, detail, values) = match given {
        Given::Nothing => reader.infer()?,
        Given::Reserved => reader.infer_for_id()?,
        Given::Useless(reason) => ignored(reason),
        Given::Role(Role::Category) => category(Counted::new(&pool.text(column)?), false),
        Given::Role(Role::Number) => reader.insist(reader.numbers()?)?,
        Given::Role(Role::Date) => reader.insist(reader.dates()?)?,
        Given::Role(role) => plain(role),
    };
    let reading = Reading::new(pool.name(column), role, detail);
    Ok(Candidate { column, reading, values, is_inferred: given == Given::Nothing, notes: reader.notes })
}

struct Reader<'a> {
    pool: &'a Table,
    column: usize,
    mark: Option<Mark>,
    options: &'a EncodeOptions,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn infer(&mut self) -> Result<Outcome> {
        let held = self.pool.locate(self.column).0;
        match &held.data_type {
            typed if held.shape != Shape::Single || values::is_typed(typed) => {
                self.measure_or_id(self.numbers()?)
            }
            DataType::Dictionary(..) => Ok(self.content_or_category(&self.pool.text(self.column)?)),
            list if vectors::is_list(list) => Ok(self.vectors()),
            other if other.is_nested() || other.is_binary() => Ok(ignored(NESTED)),
            _ => self.infer_from_text(&self.pool.text(self.column)?),
        }
    }

    fn infer_for_id(&self) -> Result<Outcome> {
        if !self.pool.locate(self.column).0.data_type.is_string() {
            return Ok(ignored(""));
        }
        let (text, rows) = (self.pool.text(self.column)?, self.pool.rows());
        Ok(match recognise::role((self.pool, self.column), &text, (rows, rows), self.options) {
            Some(Ok(role @ (Role::Image | Role::Molecule))) => plain(role),
            _ => ignored(""),
        })
    }

    fn content_or_category(&mut self, text: &Text) -> Outcome {
        let counted = Counted::new(text);
        let counts = (counted.distinct(), counted.filled());
        match recognise::role((self.pool, self.column), text, counts, self.options) {
            Some(Ok(Role::Embedding)) => self.vectors(),
            Some(content) => content.map_or_else(ignored, plain),
            None => category(counted, true),
        }
    }

    fn vectors(&mut self) -> Outcome {
        match vectors::Vectors::fit(self.pool, self.column) {
            Ok(vectors) if vectors.width > 1 => plain(Role::Embedding),
            Ok(_) => ignored(NESTED),
            Err(misfit) => {
                self.notes.push(misfit.to_string());
                ignored("lists that are not all of one length")
            }
        }
    }

    fn infer_from_text(&mut self, text: &Text) -> Result<Outcome> {
        let sample = values::sample(text);
        let count = |is: fn(&str) -> bool| sample.iter().filter(|cell| is(cell)).count();
        if 8 * count(number::is_number) > sample.len() {
            let (parsed, spelling) = self.numbers()?;
            if has_few_odd_cells(&parsed) {
                return self.measure_or_id((parsed, spelling));
            }
            if parsed.read > parsed.odd
                && let Some(complaint) = parsed.complaint(self.pool, self.column, spelling.expected())
            {
                self.notes.push(format!("{complaint}, so the column is not read as numbers"));
            }
        } else if 2 * count(|cell| Date::parse(cell).is_some()) > sample.len() {
            match self.dates() {
                Ok(dates) if has_few_odd_cells(&dates.0) => return Ok(self.quantity(dates)),
                Ok(_) => {}
                Err(ambiguous @ Error::AmbiguousDate { .. }) => {
                    self.notes.push(ambiguous.to_string());
                    return Ok(ignored("dates whose order of day and month is unclear"));
                }
                Err(other) => return Err(other),
            }
        }
        Ok(self.content_or_category(text))
    }

    fn numbers(&self) -> Result<(Parsed, Spelling)> {
        let mark = self.mark.unwrap_or_default();
        Ok((values::numbers(self.pool, self.column, mark)?, Spelling::Number(mark)))
    }

    fn dates(&self) -> Result<(Parsed, Spelling)> {
        values::dates(self.pool, self.column, None).map(|(parsed, order)| (parsed, Spelling::Date(order)))
    }

    /// The role that the user gave, unless not one cell fits it.
    fn insist(&mut self, (parsed, spelling): (Parsed, Spelling)) -> Result<Outcome> {
        match parsed.complaint(self.pool, self.column, spelling.expected()) {
            Some(complaint) if parsed.read == 0 => Err(complaint),
            _ => Ok(self.quantity((parsed, spelling))),
        }
    }

    fn measure_or_id(&mut self, (parsed, spelling): (Parsed, Spelling)) -> Result<Outcome> {
        Ok(match leak::find(&self.pool.name(self.column), &parsed.numbers) {
            Some(Leak::Id) => ignored("an id"),
            Some(Leak::SharedId) => category(Counted::new(&self.pool.text(self.column)?), true),
            Some(Leak::RowNumber) => {
                (Role::Ignored, "a row number".to_owned(), Values::RowNumber(parsed, spelling))
            }
            None => {
                self.note_unsure_commas()?;
                self.quantity((parsed, spelling))
            }
        })
    }

    fn quantity(&mut self, (parsed, spelling): (Parsed, Spelling)) -> Outcome {
        self.notes.extend(blanked(&parsed, self.pool, self.column, spelling));
        let role = if matches!(spelling, Spelling::Date(_)) { Role::Date } else { Role::Number };
        (role, String::new(), Values::Quantity(parsed, spelling))
    }

    /// Says how `1,234` was read, if nothing in the table showed whether its comma is a decimal one.
    fn note_unsure_commas(&mut self) -> Result<()> {
        if self.mark.is_none() && self.pool.locate(self.column).0.data_type.is_string() {
            let text = self.pool.text(self.column)?;
            let unsure = |cell: &str| {
                cell.contains(',') && number::is_number(cell) && number::evidence(cell).is_none()
            };
            if let Some((row, cell)) = text.iter().take(512).enumerate().find(|(_, cell)| unsure(cell)) {
                let (place, name) = (self.pool.place(row), self.pool.name(self.column));
                self.notes.push(format!(
                    "{place}: the comma of {cell:?} in column {name:?} is taken to mark thousands"
                ));
            }
        }
        Ok(())
    }
}

/// Whether the cells that did not parse are slips, or a few words such as `unknown` among many values.
fn has_few_odd_cells(parsed: &Parsed) -> bool {
    let has_more_values_than = |count: usize| {
        let mut seen = HashSet::default();
        parsed
            .numbers
            .iter()
            .filter(|value| !value.is_nan())
            .any(|value| seen.insert(value.to_bits()) && seen.len() > count)
    };
    20 * parsed.odd <= parsed.read
        || parsed.odd == 1 && has_more_values_than(1)
        || (parsed.examples.len() < Parsed::EXAMPLES || 5 * parsed.odd <= parsed.read)
            && has_more_values_than(12)
}

fn category(counted: Counted<'_>, is_inferred: bool) -> Outcome {
    let (distinct, filled) = (counted.distinct(), counted.filled());
    // A level helps only when other rows share it.
    let is_unshared = distinct == filled && distinct > 2 || distinct > 24 && 2 * distinct > filled;
    match (distinct, counted.blanks) {
        (0, _) if is_inferred => return ignored(EMPTY),
        (1, 0) if is_inferred => return ignored(CONSTANT),
        _ if is_inferred && is_unshared => return ignored(UNSHARED),
        _ => {}
    }
    let levels = counted.levels();
    let mut detail = match levels.len() - usize::from(counted.blanks > 0) {
        1 => "1 level".to_owned(),
        used @ limits::LEVELS if distinct > used => format!("the {used} commonest of {distinct} levels"),
        used => format!("{used} levels"),
    };
    if counted.blanks > 0 {
        detail += &format!(", {} blank", counted.blanks);
    }
    let codes = levels.codes(counted);
    (Role::Category, detail, Values::Category(levels, codes))
}

/// A role whose values are read later, or never.
fn plain(role: Role) -> Outcome {
    (role, String::new(), Values::None)
}

fn ignored(reason: &str) -> Outcome {
    (Role::Ignored, reason.to_owned(), Values::None)
}
