//! Writing a table to a file or a stream.

pub(crate) mod atomic;
mod delimited;
mod records;
mod workbook;

use std::io::{self, Write};
use std::path::Path;

use arrow_schema::DataType;
pub use atomic::write_atomically;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use self::delimited::Delimited;
use crate::table::typed;
use crate::{Error, Result, Table, Text};

/// How to write CSV and TSV.
#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// Write text such as `=1+1` as it is, although a spreadsheet would run it.
    pub verbatim: bool,
}

enum Format {
    Delimited { separator: u8, gzip: bool },
    Parquet,
    Workbook,
    JsonLines,
    Ris,
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let (name, gzip) = name.strip_suffix(".gz").map_or((name.as_str(), false), |name| (name, true));
        match name.rsplit_once('.') {
            Some((_, "csv")) => Ok(Self::Delimited { separator: b',', gzip }),
            Some((_, "tsv")) => Ok(Self::Delimited { separator: b'\t', gzip }),
            Some((_, "parquet")) if !gzip => Ok(Self::Parquet),
            Some((_, "xlsx")) if !gzip => Ok(Self::Workbook),
            Some((_, "jsonl" | "ndjson")) if !gzip => Ok(Self::JsonLines),
            Some((_, "ris")) if !gzip => Ok(Self::Ris),
            _ => {
                let known = "writes .csv and .tsv (also with .gz), .xlsx, .parquet, .jsonl and .ris";
                Err(Error::UnknownExtension { path: path.to_owned(), known })
            }
        }
    }

    fn write(self, table: &Table, out: impl Write + Send, options: &WriteOptions) -> io::Result<()> {
        match self {
            Self::Delimited { separator, gzip } => {
                Delimited { separator, gzip, verbatim: options.verbatim }.write(table, out)
            }
            Self::Parquet => write_parquet(table, out),
            Self::Workbook => workbook::write(table, out),
            Self::JsonLines => records::json(table, out),
            Self::Ris => records::ris(table, out),
        }
    }
}

/// A column for a format that tells numbers from text.
struct Cells {
    text: Text,
    data_type: DataType,
    /// They are typed so, or are text that loses nothing as numbers.
    are_numbers: bool,
}

impl Cells {
    fn of(table: &Table, column: usize) -> Result<Self> {
        let (text, data_type) = (table.text(column)?, table.locate(column).0.cell_type());
        // The first column is the id, in which even `2.0` must come back as it went.
        let is_exact = |cell: &str| {
            cell.is_empty()
                || typed::number(cell).is_some_and(|number| column > 0 || number.to_string() == cell)
        };
        let are_numbers = data_type.is_floating() || text.iter().all(is_exact);
        Ok(Self { text, data_type, are_numbers })
    }

    fn number(&self, cell: &str) -> Option<f64> {
        cell.parse().ok().filter(|number: &f64| self.are_numbers && number.is_finite())
    }

    fn are_lists(&self) -> bool {
        crate::encode::is_list(&self.data_type)
    }
}

/// Fails if [`write()`] would refuse this path, so that no work is done for nothing.
pub fn check_output(path: &Path) -> Result<()> {
    if path == Path::new("-") {
        return Ok(());
    }
    Format::of(path)?;
    if path.is_dir() {
        return Err(Error::io(path)(io::ErrorKind::IsADirectory.into()));
    }
    atomic::temporary_beside(path).map(drop).map_err(Error::io(path))
}

/// Writes a whole file or none, in the format of its extension. The path `-` is CSV on standard output.
pub fn write(table: &Table, path: &Path, options: &WriteOptions) -> Result<()> {
    if path == Path::new("-") {
        return write_csv(table, io::stdout().lock(), options);
    }
    let format = Format::of(path)?;
    write_atomically(path, false, |file| format.write(table, file, options))
}

/// What [`write()`] would put in a file with this extension, such as `xlsx`.
pub fn write_bytes(table: &Table, extension: &str, options: &WriteOptions) -> Result<Vec<u8>> {
    let (name, mut bytes) = (format!("table.{extension}"), Vec::new());
    Format::of(name.as_ref())?.write(table, &mut bytes, options).map_err(Error::io(name))?;
    Ok(bytes)
}

/// Writes UTF-8 with commas.
pub fn write_csv(table: &Table, out: impl Write, options: &WriteOptions) -> Result<()> {
    let format = Delimited { separator: b',', gzip: false, verbatim: options.verbatim };
    format.write(table, out).map_err(|cause| cause.downcast().unwrap_or_else(Error::io("the output")))
}

fn write_parquet(table: &Table, out: impl Write + Send) -> io::Result<()> {
    let schema = table.schema();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(out, schema.clone(), Some(properties))?;
    for rows in table.bands(1 << 20) {
        writer.write(&table.batch(&schema, rows).map_err(io::Error::other)?)?;
        if writer.memory_size() > 128 << 20 {
            writer.flush()?;
        }
    }
    writer.close()?;
    Ok(())
}
