//! Turning columns into features, by rules learned once from the whole pool.

mod columns;
mod content;
mod indicators;
mod infer;
mod leak;
mod pictures;
mod role;
mod scaling;
mod sparse;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use askless_content::Term;
use askless_core::{Features, Interrupt};
pub(crate) use content::vectors::is_list;
use foldhash::HashMap;
pub use pictures::Picture;
use rayon::prelude::*;
pub(crate) use role::UNSHARED;
pub use role::{Reading, Role};
use serde::{Deserialize, Serialize};

use self::columns::ColumnEncoder;
use self::content::{Content, recognise};
use self::infer::{Given, Values};
use self::sparse::SparseEncoder;
use crate::cell::date::Order;
use crate::cell::number::Mark;
use crate::table::names::{self, Index};
use crate::table::{Column, Shape};
use crate::values::{self, Parsed};
use crate::{Error, Result, Table, conform};

/// Turns any table that has the pool's columns into features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    readings: Vec<Reading>,
    plan: Plan,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Plan {
    Columns { pool_names: Vec<String>, plain: Option<ColumnEncoder>, contents: Vec<Content> },
    Sparse(SparseEncoder),
}

/// How texts and images are to become features.
#[derive(Clone, Debug, Default)]
pub struct EncodeOptions {
    /// Networks in place of the default ones, each a folder or a name on the Hugging Face Hub. `none` among them
    /// turns off the defaults, and `auto` has the columns of an array looked at as pixels.
    pub embed: Vec<String>,
    /// The folder in which the paths of images start. By default, the table's own or the current one.
    pub images: Option<PathBuf>,
    /// Ends a download or an embedding early.
    pub interrupt: Interrupt,
}

/// A table's features.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// One row for each of the table's, and every value finite.
    pub features: Features,
    /// Cells that could not be used as they stand. Show these.
    pub notes: Vec<String>,
}

impl Encoder {
    /// Learns from the whole pool, and gives its features.
    ///
    /// A column that `roles` does not name has its role inferred. `reserved` names the columns that are no
    /// features, such as the id, unless they hold images or molecules; the pool need not have them. Fitting again
    /// with the roles of the [`readings`](Self::readings) gives the same features.
    pub fn fit(pool: &Table, roles: &BTreeMap<String, Role>, reserved: &[&str]) -> Result<(Self, Encoded)> {
        Self::fit_with(pool, roles, reserved, &EncodeOptions::default())
    }

    /// The same, with a say in how texts and images are read.
    pub fn fit_with(
        pool: &Table,
        roles: &BTreeMap<String, Role>,
        reserved: &[&str],
        options: &EncodeOptions,
    ) -> Result<(Self, Encoded)> {
        if pool.rows() == 0 {
            return Err(Error::NoRows { file: pool.source().to_owned() });
        }
        if let Some(matrix) = sparse::matrix_of(pool) {
            return Self::fit_sparse(pool, matrix, roles, reserved);
        }
        let pool_names = pool.names();
        let reserved: Vec<_> = reserved.iter().filter_map(|name| pool.find(name)).collect();
        let given = given_roles(pool, &pool_names, roles, &reserved, options)?;
        // Every column has a say in the decimal mark, so that it does not depend on the roles.
        let marks = values::marks(pool, &(0..pool.width()).collect::<Vec<_>>())?;
        let read = (0..pool.width()).into_par_iter();
        let read = read.map(|column| infer::read(pool, column, given[column], marks[column], options));
        let mut candidates = read.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        candidates.retain(|each| !reserved.contains(&each.column) || each.reading.role != Role::Ignored);

        let mut fitted = ColumnEncoder::fit(pool, &mut candidates)?;
        let (contents, content_blocks) = content::fit(pool, &mut candidates, options)?;
        if fitted.is_none() && contents.is_empty() {
            for candidate in &mut candidates {
                if let Values::RowNumber(parsed, spelling) =
                    std::mem::replace(&mut candidate.values, Values::None)
                {
                    (candidate.reading.role, candidate.values) =
                        (Role::Number, Values::Quantity(parsed, spelling));
                }
            }
            fitted = ColumnEncoder::fit(pool, &mut candidates)?;
        }
        let (readings, notes): (Vec<_>, Vec<_>) =
            candidates.into_iter().map(|candidate| (candidate.reading, candidate.notes)).unzip();
        if fitted.is_none() && contents.is_empty() {
            return Err(Error::NoUsableColumns { file: pool.source().to_owned(), readings });
        }
        let (plain, blocks) = fitted.unzip();
        let features = Features::new(blocks.into_iter().flatten().chain(content_blocks).collect())?;
        let encoded = Encoded { features, notes: notes.concat() };
        Ok((Self { readings, plan: Plan::Columns { pool_names, plain, contents } }, encoded))
    }

    /// From now on a cell that is not its column's kind of value always counts as blank. That suits rows that come
    /// a few at a time, where one such cell does not show that the whole column is wrong.
    pub fn forgive_odd_cells(&mut self) {
        if let Plan::Columns { plain: Some(plain), .. } = &mut self.plan {
            plain.is_forgiving = true;
        }
    }

    /// Where each feature of the block of words comes from in a text. Without that block there are none.
    pub fn terms(&self, text: &str) -> Vec<Term> {
        self.contents().iter().filter_map(Content::vocabulary).flat_map(|known| known.terms(text)).collect()
    }

    /// The folder in which the paths of the pool's images start, if it has any.
    pub fn image_folder(&self) -> Option<&Path> {
        self.contents().iter().find_map(Content::image_folder)
    }

    fn contents(&self) -> &[Content] {
        if let Plan::Columns { contents, .. } = &self.plan { contents } else { &[] }
    }

    /// How each column of the pool was read, in order. A sparse matrix has one reading for all its columns.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// The features of a table that has the used columns, in any order and beside any others.
    ///
    /// If the table or the pool has no names, columns are matched by position. A level that the pool lacks has
    /// none of its category's features.
    pub fn encode(&self, table: &Table) -> Result<Encoded> {
        self.encode_until(table, &Interrupt::default())
    }

    /// The same, ending early if the flag is raised.
    pub fn encode_until(&self, table: &Table, interrupt: &Interrupt) -> Result<Encoded> {
        match &self.plan {
            Plan::Columns { pool_names, plain, contents } => {
                let table = &table.spanning(crate::read::features_among(pool_names))?;
                let names = |keep: fn(Role) -> bool| -> Vec<_> {
                    let kept = self.readings.iter().filter(|reading| keep(reading.role));
                    kept.map(|reading| reading.name.clone()).collect()
                };
                let (all, used) = (names(|_| true), names(|role| role != Role::Ignored));
                let held: HashMap<_, _> =
                    used.iter().zip(table.holding(&used, &[pool_names, &all])?).collect();
                let holding = |names: &[String]| names.iter().map(|name| held[name]).collect::<Vec<_>>();

                let columns =
                    holding(&names(|role| matches!(role, Role::Number | Role::Category | Role::Date)));
                let plain = plain.as_ref().map(|plain| plain.encode(table, &columns));
                let (mut blocks, mut notes) = plain.transpose()?.unwrap_or_default();
                for content in contents {
                    let (made, said) = content.encode(table, &holding(&content.columns), interrupt)?;
                    blocks.extend(made.blocks);
                    notes.extend(said);
                }
                Ok(Encoded { features: Features::new(blocks)?, notes })
            }
            Plan::Sparse(encoder) => {
                let table = &table.spanning(0..encoder.width())?;
                match sparse::matrix_of(table) {
                    Some(matrix) if matrix.width() == encoder.width() => encoder.encode(matrix),
                    _ => {
                        let names: Vec<_> = (0..encoder.width()).map(names::generated).collect();
                        let columns: Vec<_> =
                            table.holding(&names, &[&names])?.into_iter().map(Some).collect();
                        encoder.encode(&conform::gathered(table, &columns, Shape::Sparse(encoder.width()))?)
                    }
                }
            }
        }
    }

    fn fit_sparse(
        pool: &Table,
        matrix: &Column,
        roles: &BTreeMap<String, Role>,
        reserved: &[&str],
    ) -> Result<(Self, Encoded)> {
        let name = format!("{}..{}", names::generated(0), names::generated(matrix.width().saturating_sub(1)));
        let overridden = roles.iter().filter(|&(given, role)| *given != name || *role != Role::Number);
        let mut singled_out = overridden.map(|(given, _)| given.as_str()).chain(reserved.iter().copied());
        let is_inside =
            |given: &&str| pool.find(given).is_some_and(|column| pool.locate(column).0.shape == matrix.shape);
        if let Some(given) = singled_out.find(|given| *given == name || is_inside(given)) {
            let problem =
                format!("a sparse matrix is used whole and as numbers, so {given:?} can be nothing else");
            return Err(Error::shape(pool.source(), problem));
        }
        let encoder = SparseEncoder::fit(matrix, pool.rows())?;
        let encoded = encoder.encode(matrix)?;
        let readings = vec![Reading::new(name, Role::Number, "sparse".to_owned())];
        Ok((Self { readings, plan: Plan::Sparse(encoder) }, encoded))
    }
}

/// What the user, and the table as a whole, say of each column.
fn given_roles(
    pool: &Table,
    names: &[String],
    roles: &BTreeMap<String, Role>,
    reserved: &[usize],
    options: &EncodeOptions,
) -> Result<Vec<Given>> {
    let index = Index::new(names);
    let of_detail = |is_detail| if is_detail { Given::Useless(recognise::DETAIL) } else { Given::Nothing };
    let mut given: Vec<_> = recognise::details(names).into_iter().map(of_detail).collect();
    for (name, &role) in roles {
        given[index.find(name).ok_or_else(|| pool.lacks(vec![name.clone()]))?] = Given::Role(role);
    }
    for &column in reserved {
        if !matches!(given[column], Given::Role(Role::Text | Role::Molecule | Role::Image | Role::Ignored)) {
            given[column] = Given::Reserved;
        }
    }
    if !given.contains(&Given::Role(Role::Pixel)) {
        let open: Vec<_> = (0..names.len()).filter(|&column| given[column] == Given::Nothing).collect();
        for column in recognise::pixels(pool, names, &open, options) {
            given[column] = Given::Role(Role::Pixel);
        }
    }
    Ok(given)
}

/// How the pool writes a quantity, which decides for a table whose own cells leave it open.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Spelling {
    Number(Mark),
    Date(Option<Order>),
}

impl Spelling {
    fn expected(self) -> &'static str {
        if matches!(self, Self::Date(_)) { "a date" } else { "a number" }
    }
}

/// A note that names the first cell that was taken for a blank because it could not be read.
fn blanked(parsed: &Parsed, table: &Table, column: usize, spelling: Spelling) -> Option<String> {
    let complaint = parsed.complaint(table, column, spelling.expected())?;
    Some(match parsed.odd - 1 {
        0 => format!("{complaint}; it counts as blank"),
        more => format!("{complaint}; it and {more} more such cells count as blank"),
    })
}
