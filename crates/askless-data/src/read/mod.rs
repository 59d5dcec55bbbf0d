//! Reading a table from a file, a folder or standard input.

mod delimited;
mod feed;
mod folder;
mod input;
mod json;
mod libsvm;
mod lines;
mod npy;
mod parquet;
mod records;
mod ris;
mod text;
mod windows;
mod workbook;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use self::feed::Feed;
pub use self::folder::PATH_COLUMN;
pub(crate) use self::folder::with_slashes;
use self::input::Input;
pub(crate) use self::libsvm::features_among;
pub(crate) use self::ris::{NOTE, TAGS, is_tag};
use self::windows::Windows;
use crate::{Error, Result, Spool, Table};

/// How to read a file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Keep the apostrophe that guards a cell such as `'=1+1`.
    pub verbatim: bool,
    /// Names that the header is likely to have. A line that has one is taken for the header.
    pub expected: Vec<String>,
    /// What to call the labels of a LIBSVM file, in place of `label`.
    pub answer: Option<String>,
    /// The sheet of a workbook. By default it is the first that looks like the table.
    pub sheet: Option<String>,
    /// A folder on whose disk a large table is kept, in files without names. By default it is in memory.
    pub scratch: Option<PathBuf>,
    /// Columns that will not be in the pool. If these are all, the file of the others becomes its part with no copy.
    pub apart: Vec<String>,
}

impl ReadOptions {
    fn spool(&self) -> Spool {
        Spool::new(self.scratch.as_deref()).keeping_apart(&self.apart)
    }
}

const TEXTS: [&str; 7] = ["csv", "tsv", "tab", "txt", "dat", "data", "gz"];
const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const JSON: [&str; 3] = ["jsonl", "ndjson", "json"];
const LIBSVM: [&str; 4] = ["svm", "libsvm", "svmlight", "t"];
const OTHERS: [&str; 5] = ["parquet", "pq", "npy", "ris", "smi"];

const PARQUET: &[u8] = b"PAR1";
const ZIP: &[u8] = b"PK\x03\x04";
const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Reads CSV or TSV, a workbook, Parquet, JSON Lines, RIS, LIBSVM, SMILES or `.npy` (each also gzipped), or a folder
/// of images. The path `-` is standard input, and `book.xlsx#name` is one sheet.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Table> {
    if path == Path::new("-") {
        return decode(
            Input::of_reader("standard input", io::stdin().lock(), options.scratch.as_deref())?,
            options,
        );
    }
    if let Some((book, sheet)) = path.to_str().and_then(|path| path.rsplit_once('#'))
        && WORKBOOKS.contains(&extension(book).as_str())
        && !path.exists()
    {
        return read(book.as_ref(), &ReadOptions { sheet: Some(sheet.into()), ..options.clone() });
    }
    let (mut table, folder) = match path.is_dir() {
        true => (folder::read(path)?, path.to_owned()),
        false => (read_file(path, options)?, Path::new(".").join(path).with_file_name("")),
    };
    table.origin.folder = folder.canonicalize().ok();
    Ok(table)
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<Table> {
    let file = File::open(path).map_err(Error::io(path))?;
    if let Some(extension) = path.extension()
        && !([&TEXTS[..], &WORKBOOKS, &JSON, &LIBSVM, &OTHERS].concat().iter())
            .any(|known| extension.eq_ignore_ascii_case(known))
    {
        let known = "reads .csv, .tsv, .txt, .xlsx, .xls, .ods, .parquet, .jsonl, .ris, .svm, .smi and .npy \
                     (also with .gz), and folders of images";
        return Err(Error::UnknownExtension { path: path.to_owned(), known });
    }
    decode(Input::of_file(&path.display().to_string(), file, options.scratch.as_deref())?, options)
}

/// Reads the contents of a file of any format that [`read`] knows. `source` names it in messages.
pub fn read_bytes(source: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Table> {
    decode(Input::of_bytes(source, bytes.into())?, options)
}

/// In lower case, and before any `.gz`.
fn extension(source: &str) -> String {
    let name = source.to_ascii_lowercase();
    Path::new(name.trim_end_matches(".gz")).extension().unwrap_or_default().to_string_lossy().into()
}

/// The contents decide where they can, since instruments call their CSV `.xls`, and standard input has no name.
fn decode(input: Input, options: &ReadOptions) -> Result<Table> {
    let (start, extension, scratch) = (input.start(8)?, extension(&input.source), options.scratch.as_deref());
    // A header may start with the same four letters, but Parquet's next byte is no text.
    let is_parquet = start.strip_prefix(PARQUET).and_then(<[u8]>::first).is_some_and(|next| *next == 0x15);
    if start.starts_with(npy::MAGIC) || extension == "npy" {
        npy::read(&input, scratch)
    } else if is_parquet || ["parquet", "pq"].contains(&extension.as_str()) {
        parquet::read(input.unpacked(scratch)?, options)
    } else if start.starts_with(ZIP) || start.starts_with(OLD_OFFICE) {
        workbook::read(&input, options)
    } else {
        decode_text(&input, &extension, options)
    }
}

fn decode_text(input: &Input, extension: &str, options: &ReadOptions) -> Result<Table> {
    let (source, windows) = (&*input.source, Windows::open(input)?);
    let (text, is_open) = (windows.text.as_str(), !["csv", "tsv", "tab"].contains(&extension));
    match extension {
        _ if text.trim_start().is_empty() => Err(Error::Empty { file: source.to_owned() }),
        _ if WORKBOOKS.contains(&extension) && text.trim_start().starts_with('<') => {
            Err(Error::unreadable(source, "a workbook", "it is HTML or XML; open it and save it as .xlsx"))
        }
        _ if JSON.contains(&extension) || is_open && json::is_likely(text) => {
            json::read(source, windows, options)
        }
        _ if extension == "ris" || is_open && ris::is_likely(text) => {
            windows.at_once(|text| ris::read(source, text))
        }
        _ if LIBSVM.contains(&extension) || is_open && libsvm::is_likely(windows.first()?.text) => {
            windows.at_once(|text| libsvm::read(source, text, options))
        }
        "smi" => windows.in_turn((0, 1), options, |window| lines::molecules(source, window)),
        "txt" if lines::are_texts(text) => {
            let mut name = "text".to_owned();
            windows.in_turn((0, 1), options, |window| lines::texts(source, window, &mut name))
        }
        _ => delimited::read(input, windows, options),
    }
}
