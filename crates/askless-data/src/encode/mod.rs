//! Turning columns into features, by rules learned once from the whole pool.

mod census;
mod columns;
mod content;
mod fitting;
mod indicators;
mod infer;
mod leak;
mod pictures;
mod role;
mod sample;
mod scaling;
mod sparse;
mod stack;
mod survey;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use askless_content::Term;
use askless_core::{Features, Interrupt};
pub(crate) use content::vectors::is_list;
pub use fitting::Fitting;
use foldhash::HashMap;
pub use pictures::Picture;
pub(crate) use role::UNSHARED;
pub use role::{Reading, Role};
use serde::{Deserialize, Serialize};
pub use survey::{Request, Survey};

use self::columns::ColumnEncoder;
use self::content::{Content, Ready};
use self::sparse::SparseEncoder;
use self::stack::Stack;
use crate::cell::date::Order;
use crate::cell::number::Mark;
use crate::table::{Column, names};
use crate::values::{self, Parsed};
use crate::{Error, Result, Table};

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

/// How texts and images are to become features, and where features are kept.
#[derive(Clone, Debug, Default)]
pub struct EncodeOptions {
    /// Networks in place of the default ones, each a folder or a name on the Hugging Face Hub. `none` among them
    /// turns off the defaults, and `auto` has the columns of an array looked at as pixels.
    pub embed: Vec<String>,
    /// The folder in which the paths of images start. By default, the table's own or the current one.
    pub images: Option<PathBuf>,
    /// Ends a download or an embedding early.
    pub interrupt: Interrupt,
    /// A folder on whose disk large features are kept, in files without names. By default they are in memory.
    pub scratch: Option<PathBuf>,
}

/// Whose rows a table has.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    /// They are spelled as the pool is, and their odd cells have been noted.
    Pool,
    New,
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
        let mut fitting = Fitting::new(pool.source(), pool.rows(), roles, reserved, options);
        let (mut encoder, mut notes) = loop {
            options.interrupt.check()?;
            if let Some(fitted) = fitting.advance(fitting.request().survey(pool, 0)?)? {
                break fitted;
            }
        };
        let (encoded, unreadable) = encoder.encode_rows((pool, Rows::Pool), fitting.ready, options)?;
        for (name, count) in unreadable.into_iter().filter(|(_, count)| *count > 0) {
            let readings = encoder.readings.iter_mut().filter(|reading| reading.name == name);
            readings.for_each(|reading| reading.detail += &format!(", {count} unreadable"));
        }
        notes.extend(encoded.notes);
        Ok((encoder, Encoded { notes, ..encoded }))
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
        self.encode_with(table, &EncodeOptions::default())
    }

    /// The same, with the options' flag and scratch folder.
    pub fn encode_with(&self, table: &Table, options: &EncodeOptions) -> Result<Encoded> {
        Ok(self.encode_rows((table, Rows::New), Vec::new(), options)?.0)
    }

    /// The features of some of the pool's own rows: just those that they have when the pool is fitted whole.
    pub fn encode_piece(&self, piece: &Table, options: &EncodeOptions) -> Result<Encoded> {
        Ok(self.encode_rows((piece, Rows::Pool), Vec::new(), options)?.0)
    }

    /// Also gives the number of unreadable cells in each column of content.
    fn encode_rows(
        &self,
        (table, rows): (&Table, Rows),
        ready: Vec<Ready>,
        options: &EncodeOptions,
    ) -> Result<(Encoded, Vec<(String, usize)>)> {
        let (pool_names, plain, contents) = match &self.plan {
            Plan::Columns { pool_names, plain, contents } => (pool_names, plain, contents),
            Plan::Sparse(encoder) => return Ok((encoder.encode_table(table)?, Vec::new())),
        };
        let table = &table.spanning(crate::read::features_among(pool_names))?;
        let names = |keep: fn(Role) -> bool| -> Vec<_> {
            let kept = self.readings.iter().filter(|reading| keep(reading.role));
            kept.map(|reading| reading.name.clone()).collect()
        };
        let (all, used) = (names(|_| true), names(|role| role != Role::Ignored));
        let held: HashMap<_, _> = used.iter().zip(table.holding(&used, &[pool_names, &all])?).collect();
        let holding = |names: &[String]| names.iter().map(|name| held[name]).collect::<Vec<_>>();

        let mut stack = Stack::new(table.rows(), options.scratch.as_deref());
        let (mut notes, mut unreadable, mut ready) = (Vec::new(), Vec::new(), ready.into_iter());
        if let Some(plain) = plain {
            let columns = holding(&names(|role| matches!(role, Role::Number | Role::Category | Role::Date)));
            notes = plain.encode((table, rows), &columns, &mut stack, options)?;
        }
        for content in contents {
            let (columns, ready) = (holding(&content.columns), ready.next().unwrap_or(Ready::Nothing));
            let lost = content.encode((table, rows), &columns, ready, &mut stack, &options.interrupt)?;
            notes.extend(content.notes(table, columns[0], &lost)?);
            unreadable.push((content.columns[0].clone(), lost.count));
        }
        Ok((Encoded { features: stack.finish()?, notes }, unreadable))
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

    fn read(self, table: &Table, column: usize) -> Result<Parsed> {
        match self {
            Self::Number(mark) => values::numbers(table, column, mark),
            Self::Date(order) => values::dates(table, column, order),
        }
    }
}
