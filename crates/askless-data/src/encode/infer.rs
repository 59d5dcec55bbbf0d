//! Reading one column of a sample of the pool in the role that the user gave it, or in the one that its cells suggest.

use arrow_schema::DataType;
use foldhash::HashSet;

use super::content::{recognise, vectors};
use super::leak::{self, Leak};
use super::role::UNSHARED;
use super::scaling::Scaling;
use super::{EncodeOptions, Reading, Role, Spelling};
use crate::cell::date::Date;
use crate::cell::number::{self, Mark};
use crate::table::Shape;
use crate::values::{self, Account, Counts, Numbers, Parsed};
use crate::{Error, Result, Table, Text};

const NESTED: &str = "lists, records or bytes";

/// In a sample with this many values, few of them twice, the column has more than a census would count.
const NAMES: usize = 4096;

/// A column of the sample, read. The census of the whole pool may still show that it is useless.
pub(super) struct Candidate {
    pub column: usize,
    pub reading: Reading,
    pub values: Values,
    pub is_inferred: bool,
    pub notes: Vec<String>,
}

pub(super) enum Values {
    Quantity(Sampled),
    /// Left out, unless the pool has nothing else: then the numbers are all that there is to learn from.
    RowNumber(Sampled),
    Category(Counts),
    None,
}

pub(super) struct Sampled {
    pub numbers: Numbers,
    pub spelling: Spelling,
    pub located: Scaling,
}

impl Sampled {
    fn new((Parsed { numbers, .. }, spelling): (Parsed, Spelling)) -> Self {
        Self { located: Scaling::located(&numbers), numbers, spelling }
    }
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

/// The pool has `thinning` times as many rows as the sample.
pub(super) fn read(
    (sample, thinning): (&Table, f64),
    column: usize,
    given: Given,
    mark: Option<Mark>,
    options: &EncodeOptions,
) -> Result<Candidate> {
    let mut reader = Reader { sample, thinning, column, mark, options, notes: Vec::new() };
    let (role, detail, values) = match given {
        Given::Nothing => reader.infer()?,
        Given::Reserved => reader.infer_for_id()?,
        Given::Useless(reason) => ignored(reason),
        Given::Role(Role::Category) => category(Counts::new(&sample.text(column)?), false),
        Given::Role(Role::Number) => reader.insist(reader.numbers()?)?,
        Given::Role(Role::Date) => reader.insist(reader.dates()?)?,
        Given::Role(role) => plain(role),
    };
    let reading = Reading::new(sample.name(column), role, detail);
    Ok(Candidate { column, reading, values, is_inferred: given == Given::Nothing, notes: reader.notes })
}

struct Reader<'a> {
    sample: &'a Table,
    thinning: f64,
    column: usize,
    mark: Option<Mark>,
    options: &'a EncodeOptions,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn infer(&mut self) -> Result<Outcome> {
        let held = self.sample.locate(self.column).0;
        match &held.data_type {
            typed if held.shape != Shape::Single || values::is_typed(typed) => {
                self.measure_or_id(self.numbers()?)
            }
            DataType::Dictionary(..) => Ok(self.content_or_category(&self.sample.text(self.column)?)),
            list if vectors::is_list(list) => Ok(self.vectors()),
            other if other.is_nested() || other.is_binary() => Ok(ignored(NESTED)),
            _ => self.infer_from_text(&self.sample.text(self.column)?),
        }
    }

    fn infer_for_id(&self) -> Result<Outcome> {
        if !self.sample.locate(self.column).0.data_type.is_string() {
            return Ok(ignored(""));
        }
        let (text, rows) = (self.sample.text(self.column)?, self.sample.rows());
        Ok(match recognise::role((self.sample, self.column), &text, (rows, rows), self.options) {
            Some(Ok(role @ (Role::Image | Role::Molecule))) => plain(role),
            _ => ignored(""),
        })
    }

    fn content_or_category(&mut self, text: &Text) -> Outcome {
        let counts = Counts::new(text);
        let variety = (counts.distinct(), counts.filled());
        match recognise::role((self.sample, self.column), text, variety, self.options) {
            Some(Ok(Role::Embedding)) => self.vectors(),
            Some(content) => content.map_or_else(ignored, plain),
            None => category(counts, true),
        }
    }

    fn vectors(&mut self) -> Outcome {
        match vectors::Vectors::fit(self.sample, self.column) {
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
            if parsed.account.read > parsed.account.odd
                && let Some(complaint) = self.complaint(&parsed, spelling)
            {
                self.notes.push(format!("{complaint}, so the column is not read as numbers"));
            }
        } else if 2 * count(|cell| Date::parse(cell).is_some()) > sample.len() {
            match self.dates() {
                Ok(dates) if has_few_odd_cells(&dates.0) => return Ok(quantity(dates)),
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
        Ok((values::numbers(self.sample, self.column, mark)?, Spelling::Number(mark)))
    }

    fn dates(&self) -> Result<(Parsed, Spelling)> {
        let order = values::date_order(self.sample, self.column, None)?;
        Ok((values::dates(self.sample, self.column, order)?, Spelling::Date(order)))
    }

    fn complaint(&self, parsed: &Parsed, spelling: Spelling) -> Option<Error> {
        parsed.account.complaint(&self.sample.name(self.column), spelling.expected())
    }

    /// The role that the user gave, unless not one cell fits it.
    fn insist(&self, (parsed, spelling): (Parsed, Spelling)) -> Result<Outcome> {
        match self.complaint(&parsed, spelling) {
            Some(complaint) if parsed.account.read == 0 => Err(complaint),
            _ => Ok(quantity((parsed, spelling))),
        }
    }

    fn measure_or_id(&mut self, (parsed, spelling): (Parsed, Spelling)) -> Result<Outcome> {
        Ok(match leak::find(&self.sample.name(self.column), &parsed.numbers, self.thinning) {
            Some(Leak::Id) => ignored("an id"),
            Some(Leak::SharedId) => category(Counts::new(&self.sample.text(self.column)?), true),
            Some(Leak::RowNumber) => (
                Role::Ignored,
                "a row number".to_owned(),
                Values::RowNumber(Sampled::new((parsed, spelling))),
            ),
            None => {
                self.note_unsure_commas()?;
                quantity((parsed, spelling))
            }
        })
    }

    /// Says how `1,234` was read, if nothing in the table showed whether its comma is a decimal one.
    fn note_unsure_commas(&mut self) -> Result<()> {
        if self.mark.is_none() && self.sample.locate(self.column).0.data_type.is_string() {
            let text = self.sample.text(self.column)?;
            let unsure = |cell: &str| {
                cell.contains(',') && number::is_number(cell) && number::evidence(cell).is_none()
            };
            if let Some((row, cell)) = text.iter().take(512).enumerate().find(|(_, cell)| unsure(cell)) {
                let (place, name) = (self.sample.place(row), self.sample.name(self.column));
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
    20 * parsed.account.odd <= parsed.account.read
        || parsed.account.odd == 1 && has_more_values_than(1)
        || (parsed.account.examples.len() < Account::EXAMPLES
            || 5 * parsed.account.odd <= parsed.account.read)
            && has_more_values_than(12)
}

fn quantity(read: (Parsed, Spelling)) -> Outcome {
    let role = if matches!(read.1, Spelling::Date(_)) { Role::Date } else { Role::Number };
    (role, String::new(), Values::Quantity(Sampled::new(read)))
}

fn category(counts: Counts, is_inferred: bool) -> Outcome {
    if is_inferred && counts.distinct() > NAMES && 10 * counts.distinct() > 9 * counts.filled() {
        return ignored(UNSHARED);
    }
    (Role::Category, String::new(), Values::Category(counts))
}

/// A role whose values are read later, or never.
fn plain(role: Role) -> Outcome {
    (role, String::new(), Values::None)
}

fn ignored(reason: &str) -> Outcome {
    (Role::Ignored, reason.to_owned(), Values::None)
}
