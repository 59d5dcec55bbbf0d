//! An Excel workbook of one sheet. Text is stored as text, so none of it is a formula, and `007` stays `007`.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::Cells;
use crate::{Error, Table};

const ROWS: usize = 1_048_575;
const COLUMNS: usize = 16_384;
const CHARACTERS: usize = 32_767;

pub(super) fn write(table: &Table, out: impl Write + Send) -> io::Result<()> {
    let within =
        |count, limit, unit| Error::check_limit(table.source(), count, limit, unit).map_err(io::Error::other);
    within(table.rows(), ROWS, "rows that a workbook holds; write .csv or .parquet")?;
    within(table.width(), COLUMNS, "columns that a workbook holds; write .csv or .parquet")?;
    let mut workbook = Workbook::new();
    let (sheet, bold) = (workbook.add_worksheet(), Format::new().set_bold());
    for (index, name) in table.names().into_iter().enumerate() {
        let (column, cells) = (index as u16, Cells::of(table, index).map_err(io::Error::other)?);
        let text = table.text(index).map_err(io::Error::other)?;
        let widest = text.iter().take(200).chain([name.as_str()]).map(|cell| cell.chars().count()).max();
        sheet.set_column_width(column, widest.unwrap_or(0).clamp(8, 60) as f64 + 2.0).map_err(failed)?;
        sheet.write_string_with_format(0, column, &name, &bold).map_err(failed)?;
        for (row, cell) in (1..).zip(text.iter()).filter(|(_, cell)| !cell.is_empty()) {
            let written = match cells.number(cell) {
                Some(number) => sheet.write_number(row, column, number),
                None => sheet.write_string(row, column, cell),
            };
            written.map_err(|cause| match cause {
                XlsxError::MaxStringLengthExceeded => io::Error::other(format!(
                    "row {row} of column {name:?} has over the {CHARACTERS} characters that a workbook's cell holds; \
                     write .csv or .parquet"
                )),
                other => failed(other),
            })?;
        }
    }
    sheet.set_freeze_panes(1, 1).map_err(failed)?;
    workbook.save_to_writer(out).map_err(failed)
}

fn failed(cause: XlsxError) -> io::Error {
    if let XlsxError::IoError(cause) = cause { cause } else { io::Error::other(cause) }
}
