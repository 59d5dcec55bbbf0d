//! Naming columns, and finding them by name.

use foldhash::{HashMap, HashSet};

use super::{Shape, Table};
use crate::{Error, Result};

/// The name of a column in a matrix, or in a file with no header.
pub(crate) fn generated(position: usize) -> String {
    format!("x{position}")
}

/// A name without what people vary freely: letter case, outer spaces and the Unicode form.
pub(crate) fn folded(name: &str) -> String {
    crate::composed(name.trim()).to_lowercase()
}

/// A header's names made distinct, and those that it repeated.
///
/// Blank and repeated names become what pandas calls them, so a file and a frame read from it agree.
pub(crate) fn distinct<'a>(header: impl Iterator<Item = &'a str> + Clone) -> (Vec<String>, Vec<String>) {
    let mut taken: HashSet<String> = header.clone().map(|name| name.trim().to_owned()).collect();
    let mut copies: HashMap<&str, usize> = HashMap::default();
    let mut repeated = Vec::new();
    let names = header.map(str::trim).enumerate().map(|(position, name)| {
        let copy = copies.entry(name).and_modify(|copy| *copy += 1).or_insert(0);
        let mut unique = match (name, *copy) {
            ("", _) => format!("Unnamed: {position}"),
            (_, 0) => return name.to_owned(),
            (_, copy) => format!("{name}.{copy}"),
        };
        if *copy == 1 && !name.is_empty() {
            repeated.push(name.to_owned());
        }
        while !taken.insert(unique.clone()) {
            unique.push('_');
        }
        unique
    });
    (names.collect(), repeated)
}

/// Finds many names at once, by the same rule as [`Table::find`].
pub(crate) struct Index<'a> {
    exact: HashMap<&'a str, usize>,
    folded: HashMap<String, usize>,
}

impl<'a> Index<'a> {
    pub fn new(names: &'a [String]) -> Self {
        let numbered = || names.iter().enumerate().rev();
        Self {
            exact: numbered().map(|(column, name)| (name.as_str(), column)).collect(),
            folded: numbered().map(|(column, name)| (folded(name), column)).collect(),
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).or_else(|| self.folded.get(&folded(name))).copied()
    }
}

impl Table {
    /// A column's name.
    pub fn name(&self, column: usize) -> String {
        let (held, offset) = self.locate(column);
        held.name_at(offset)
    }

    /// Every column's name. They are distinct.
    pub fn names(&self) -> Vec<String> {
        (0..self.width()).map(|column| self.name(column)).collect()
    }

    /// The column of exactly this name, or else the first that differs only in letter case and outer spaces.
    pub fn find(&self, name: &str) -> Option<usize> {
        let search = |wanted: &str, matches: &dyn Fn(&str) -> bool| {
            self.columns.iter().zip(&self.starts).find_map(|(column, &start)| match column.shape {
                Shape::Single => matches(&column.name).then_some(start),
                Shape::Dense(width) | Shape::Sparse(width) => {
                    let offset = wanted.strip_prefix('x')?.parse().ok()?;
                    (offset < width && generated(offset) == wanted).then(|| start + offset)
                }
            })
        };
        let loose = folded(name);
        search(name, &|other| other == name).or_else(|| search(&loose, &|other| folded(other) == loose))
    }

    /// Like [`find`](Self::find), for a column that must be there, and only once.
    pub fn require(&self, name: &str) -> Result<usize> {
        let column = self.find(name).ok_or_else(|| self.lacks(vec![name.to_owned()]))?;
        match self.name(column) {
            name if self.origin.repeated.contains(&name) => {
                Err(Error::RepeatedColumn { file: self.source.to_string(), name })
            }
            _ => Ok(column),
        }
    }

    pub(crate) fn lacks(&self, missing: Vec<String>) -> Error {
        Error::MissingColumns { file: self.source.to_string(), missing, present: self.names() }
    }

    /// The column that holds each of the `wanted` ones, which must all be there. If the table has no names,
    /// it must be as wide as one of the `layouts`, each a list of columns in order.
    pub fn holding(&self, wanted: &[String], layouts: &[&[String]]) -> Result<Vec<usize>> {
        let found = self.matching(wanted, layouts)?;
        let missing = wanted.iter().zip(&found).filter(|(_, column)| column.is_none());
        let missing: Vec<_> = missing.map(|(name, _)| name.clone()).collect();
        if missing.is_empty() { Ok(found.into_iter().flatten().collect()) } else { Err(self.lacks(missing)) }
    }

    /// Which of this table's columns holds each of the pool's `wanted` ones.
    ///
    /// Where either side has no names, position decides: the table must then be as wide as one of the
    /// `layouts`, which list the pool's columns in order, with or without those that it need not have.
    pub(crate) fn matching(&self, wanted: &[String], layouts: &[&[String]]) -> Result<Vec<Option<usize>>> {
        let look_up = |names: &[String]| {
            let index = Index::new(names);
            let mut found: Vec<_> = wanted.iter().map(|name| index.find(name)).collect();
            // Of the pool's "T" and "t", a table with only one of them has not both.
            let exact: HashSet<&String> = wanted.iter().collect();
            for (column, name) in found.iter_mut().zip(wanted) {
                column.take_if(|column| names[*column] != *name && exact.contains(&names[*column]));
            }
            found
        };
        let by_position = layouts.iter().find(|layout| layout.len() == self.width());
        if self.origin.unnamed {
            let expected = layouts.last().map_or(0, |layout| layout.len());
            let wrong_width =
                || Error::Width { file: self.source.to_string(), found: self.width(), expected };
            return by_position.map(|layout| look_up(layout)).ok_or_else(wrong_width);
        }
        let by_name = look_up(&self.names());
        let pool_unnamed = || layouts[0].iter().enumerate().all(|(column, name)| *name == generated(column));
        Ok(match by_position {
            Some(layout) if by_name.iter().all(Option::is_none) && pool_unnamed() => look_up(layout),
            _ => by_name,
        })
    }
}
