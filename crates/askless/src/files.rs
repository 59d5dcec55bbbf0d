//! Tables to and from files.

use std::path::Path;

use askless_data::{ReadOptions, Table, WriteOptions};

use crate::{Result, Settings, in_threads};

/// Reads a table: CSV or TSV, a workbook, Parquet, JSON Lines, RIS, LIBSVM, `.npy` or a folder of images. The path
/// `-` is standard input, and `book.xlsx#name` is one sheet.
pub fn read(path: impl AsRef<Path>) -> Result<Table> {
    Files::default().read(path.as_ref(), None)
}

/// Writes a table in the format of the path's extension, all or nothing. `-` is CSV on standard output.
pub fn write(table: &Table, path: impl AsRef<Path>) -> Result<()> {
    Files::default().write(table, path.as_ref())
}

/// How to [`read`] and [`write`](fn@write).
#[derive(Debug, Clone, Copy, Default)]
pub struct Files {
    /// In CSV, leave text that a spreadsheet would run as a formula as it is. By default it is written
    /// with an apostrophe before it, which reading removes.
    pub verbatim: bool,
}

impl Files {
    /// Reads a table. The columns that `settings` name help to find a header below a title, and a large table
    /// goes to their [`scratch`](Settings::scratch) folder.
    pub fn read(self, path: &Path, settings: Option<&Settings>) -> Result<Table> {
        in_threads(|| Ok(askless_data::read(path, &self.options(settings))?))
    }

    /// How [`read`](Self::read) has a file read.
    pub fn options(self, settings: Option<&Settings>) -> ReadOptions {
        let names = |settings: &Settings| {
            let inputs = settings.inputs.iter().map(|input| input.name.as_str());
            [settings.id_column()]
                .into_iter()
                .chain(settings.outputs())
                .chain(inputs)
                .map(Into::into)
                .collect()
        };
        ReadOptions {
            verbatim: self.verbatim,
            expected: settings.map(names).unwrap_or_default(),
            answer: settings.and_then(|settings| settings.outputs().first().map(ToString::to_string)),
            sheet: None,
            scratch: settings.and_then(|settings| settings.scratch.clone()),
            apart: settings.map(Settings::columns_apart).unwrap_or_default(),
        }
    }

    /// Writes a table.
    pub fn write(self, table: &Table, path: &Path) -> Result<()> {
        in_threads(|| Ok(askless_data::write(table, path, &WriteOptions { verbatim: self.verbatim })?))
    }
}
