//! LIBSVM's format: a label, then `index:value` for each feature that is not 0. Index 7 becomes the column `x7`.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array};

use super::ReadOptions;
use super::text::filled_lines;
use crate::error::excerpt;
use crate::table::matrix::{SparseBuilder, SparseRows};
use crate::table::names::generated;
use crate::table::{Column, Shape, runs};
use crate::{Error, Place, Result, Table, limits, text_column};

/// With fewer features than this, each is a column of its own, and is scaled like any number.
const NARROW: usize = 512;

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let uncommented =
        filled_lines(text).map(|(number, line)| (number, line.split('#').next().unwrap_or(line)));
    uncommented.filter(|(_, line)| !line.is_empty())
}

fn entry(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}

pub(super) fn is_likely(text: &str) -> bool {
    let features = || lines(text).take(20).flat_map(|(_, line)| line.split_whitespace().skip(1));
    features().next().is_some() && features().all(|word| entry(word).is_some())
}

pub(super) fn read(source: &str, text: &str, options: &ReadOptions) -> Result<Table> {
    let (mut numbers, mut labels, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    for (number, line) in lines(text) {
        let place = || Place::Line(source.to_owned(), number).to_string();
        let mut words = line.split_whitespace().peekable();
        labels.push(words.next_if(|word| !word.contains(':')));
        let fault = |problem| Error::unreadable(&place(), "LIBSVM", problem);
        let read = |word| entry(word).ok_or_else(|| fault(format!("{:?} is not INDEX:VALUE", excerpt(word))));
        let mut row = words.map(read).collect::<Result<Vec<_>>>()?;
        row.sort_by_key(|&(index, _)| index);
        if let Some(twins) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(fault(format!("it has the index {} twice", twins[0].0)));
        }
        if row.last().is_some_and(|&(index, _)| index >= limits::SPARSE_COLUMNS) {
            return Err(Error::TooLarge { file: place(), limit: limits::SPARSE_COLUMNS, unit: "columns" });
        }
        numbers.push(number);
        rows.push(row);
    }
    // The format has no blank, so rows without answers are written with a 0.
    let are_placeholders = labels.len() > 20 && labels.iter().all(|label| *label == Some("0"));
    let labels = text_column(labels.into_iter().map(|label| label.filter(|_| !are_placeholders)));
    let mut columns = vec![(options.answer.clone().unwrap_or("label".into()), labels)];

    let indices = || rows.iter().flatten().map(|&(index, _)| index);
    let (first, width) = (indices().min().unwrap_or(1).min(1), indices().max().map_or(0, |last| last + 1));
    let is_dense =
        width < NARROW || width <= limits::COLUMNS / 2 && 4 * indices().count() > width * rows.len();
    if is_dense {
        let mut values = vec![vec![0.0; rows.len()]; width];
        for (row, entries) in rows.iter().enumerate() {
            entries.iter().for_each(|&(index, value)| values[index][row] = value);
        }
        let column = |(index, values)| (generated(index), Arc::new(Float64Array::from(values)) as ArrayRef);
        columns.extend(values.into_iter().enumerate().skip(first).map(column));
    }
    let mut table = Table::from_lines(source, columns, numbers)?;
    if !is_dense {
        let matrix = SparseBuilder::join(rows.chunks(4096).collect(), |rows, builder| {
            rows.iter()
                .for_each(|row| builder.push_row(row.iter().map(|&(index, value)| (index, value as f32))));
        });
        table = table.with_sparse(matrix, width)?;
    }
    table.origin.omits_zeros = true;
    table
        .origin
        .notes
        .extend(are_placeholders.then(|| format!("{source}: every label is 0, which is taken as no answer")));
    Ok(table)
}

impl Table {
    /// If the source leaves zeros out, the table with exactly these features of the pool's: those that it never
    /// mentions are 0, and those that the pool never mentions are dropped.
    pub(crate) fn spanning(&self, features: std::ops::Range<usize>) -> Result<Self> {
        if !self.origin.omits_zeros || features.is_empty() {
            return Ok(self.clone());
        }
        if let Some((matrix, _)) = self.matrix() {
            let old = SparseRows::of(&matrix.slice(0..self.rows())?);
            let new = SparseBuilder::join(runs(self.rows(), 4096), |rows, builder| {
                for (indices, values) in rows.map(|row| old.row(row)) {
                    let entries = indices.iter().zip(values).map(|(&index, &value)| (index as usize, value));
                    builder.push_row(entries.filter(|(index, _)| features.contains(index)));
                }
            });
            return self.with_sparse(new, features.end)?.without(if features.start > 0 {
                &["x0"]
            } else {
                &[]
            });
        }
        let is_kept =
            |column: &&Arc<Column>| index_of(&column.name).is_none_or(|index| features.contains(&index));
        let kept = self.rebuilt(self.held().iter().filter(is_kept).cloned().collect());
        let has: foldhash::HashSet<_> =
            self.held().iter().filter_map(|column| index_of(&column.name)).collect();
        let zeros: ArrayRef = Arc::new(Float64Array::from(vec![0.0; self.rows()]));
        kept.with_columns(
            features
                .filter(|index| !has.contains(index))
                .map(|index| (generated(index), zeros.clone()))
                .collect(),
        )
    }

    fn with_sparse(&self, matrix: SparseRows, width: usize) -> Result<Self> {
        let matrix = Column::of(String::new(), Shape::Sparse(width), vec![matrix.into_array()?]);
        let singles = self.held().iter().filter(|column| column.shape == Shape::Single).cloned();
        Ok(self.rebuilt(singles.chain([Arc::new(matrix)]).collect()))
    }
}

fn index_of(name: &str) -> Option<usize> {
    name.strip_prefix('x')?.parse().ok().filter(|&index| index < limits::SPARSE_COLUMNS)
}

/// The indices that the columns named `x0`, `x1` and so on span.
pub(crate) fn features_among(names: &[String]) -> std::ops::Range<usize> {
    let indices = || names.iter().filter_map(|name| index_of(name));
    indices().min().unwrap_or(0)..indices().max().map_or(0, |last| last + 1)
}
