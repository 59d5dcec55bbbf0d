//! Reading a table from a file, a folder or standard input.

mod delimited;
mod feed;
mod folder;
mod json;
mod libsvm;
mod lines;
mod npy;
mod parquet;
mod records;
mod ris;
mod text;
mod workbook;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

pub use self::feed::Feed;
pub use self::folder::PATH_COLUMN;
pub(crate) use self::folder::with_slashes;
pub(crate) use self::libsvm::features_among;
pub(crate) use self::ris::{NOTE, TAGS, is_tag};
use crate::{Error, Result, Table, limits, memory};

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
}

const TEXTS: [&str; 7] = ["csv", "tsv", "tab", "txt", "dat", "data", "gz"];
const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const JSON: [&str; 3] = ["jsonl", "ndjson", "json"];
const LIBSVM: [&str; 4] = ["svm", "libsvm", "svmlight", "t"];
const OTHERS: [&str; 5] = ["parquet", "pq", "npy", "ris", "smi"];

const LARGE: usize = 1 << 22;

const GZIP: &[u8] = b"\x1f\x8b";
const NUMPY: &[u8] = b"\x93NUMPY";
const PARQUET: &[u8] = b"PAR1";
const ZIP: &[u8] = b"PK\x03\x04";
const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Reads CSV or TSV, a workbook, Parquet, JSON Lines, RIS, LIBSVM, SMILES or `.npy` (each also gzipped), or a folder
/// of images. The path `-` is standard input, and `book.xlsx#name` is one sheet.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Table> {
    if path == Path::new("-") {
        return read_from("standard input", io::stdin().lock(), None, options);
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
    let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len() as usize);
    let source = path.display().to_string();
    // Mapping spares a large file its copy. Other formats' tables may go on pointing into the file's bytes.
    if size > Some(LARGE)
        && ["csv", "tsv"].contains(&extension(&source).as_str())
        && let Ok(bytes) = memory::mapped(&file)
        && !bytes.starts_with(PARQUET)
    {
        return decode(&source, bytes.into(), options);
    }
    read_from(&source, file, size, options)
}

/// Reads the contents of a file of any format that [`read`] knows. `source` names it in messages.
pub fn read_bytes(source: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Table> {
    decode(source, bytes.into(), options)
}

/// In lower case, and before any `.gz`.
fn extension(source: &str) -> String {
    let name = source.to_ascii_lowercase();
    Path::new(name.trim_end_matches(".gz")).extension().unwrap_or_default().to_string_lossy().into()
}

/// The contents decide where they can, since instruments call their CSV `.xls`, and standard input has no name.
fn decode(source: &str, bytes: Bytes, options: &ReadOptions) -> Result<Table> {
    let bytes = if bytes.starts_with(GZIP) { unpacked(source, &bytes)?.into() } else { bytes };
    let extension = extension(source);
    let extension = extension.as_str();
    if bytes.starts_with(NUMPY) || extension == "npy" {
        return npy::read(source, &bytes[..], bytes.len());
    } else if bytes.starts_with(PARQUET) && bytes.ends_with(PARQUET) || ["parquet", "pq"].contains(&extension)
    {
        return parquet::read(source, bytes);
    } else if bytes.starts_with(ZIP) || bytes.starts_with(OLD_OFFICE) {
        return workbook::read(source, &bytes, options);
    }
    let (text, note) = text::decode(source, &bytes)?;
    let is_open = !["csv", "tsv", "tab"].contains(&extension);
    let mut table = match extension {
        _ if text.trim_start().is_empty() => Err(Error::Empty { file: source.to_owned() }),
        _ if WORKBOOKS.contains(&extension) && text.trim_start().starts_with('<') => {
            Err(Error::unreadable(source, "a workbook", "it is HTML or XML; open it and save it as .xlsx"))
        }
        _ if JSON.contains(&extension) || is_open && json::is_likely(&text) => json::read(source, &text),
        _ if extension == "ris" || is_open && ris::is_likely(&text) => ris::read(source, &text),
        _ if LIBSVM.contains(&extension) || is_open && libsvm::is_likely(&text) => {
            libsvm::read(source, &text, options)
        }
        "smi" => lines::molecules(source, &text),
        "txt" if lines::are_texts(&text) => lines::texts(source, &text),
        _ => delimited::read(source, &text, options),
    }?;
    table.origin.notes.splice(0..0, note);
    Ok(table)
}

fn read_from(
    source: &str,
    mut reader: impl Read,
    size: Option<usize>,
    options: &ReadOptions,
) -> Result<Table> {
    let mut bytes = Vec::new();
    reader.by_ref().take(NUMPY.len() as u64).read_to_end(&mut bytes).map_err(Error::io(source))?;
    match size {
        // A matrix goes straight to its final place in memory.
        Some(size) if bytes == NUMPY => npy::read(source, Cursor::new(bytes).chain(reader), size),
        // Huge pages spare a large file most of its page faults.
        Some(size) if size > LARGE => {
            let mut whole = memory::zeroed(size)?;
            Cursor::new(bytes).chain(reader).read_exact(&mut whole).map_err(Error::io(source))?;
            decode(source, Bytes::from_owner(whole), options)
        }
        _ => {
            reader.read_to_end(&mut bytes).map_err(Error::io(source))?;
            read_bytes(source, bytes, options)
        }
    }
}

fn unpacked(source: &str, packed: &[u8]) -> Result<Vec<u8>> {
    let limit = limits::UNPACKED_BYTES.max(packed.len().saturating_mul(limits::UNPACKED_RATIO));
    let mut bytes = Vec::new();
    let mut reader = MultiGzDecoder::new(packed).take(limit as u64 + 1);
    reader.read_to_end(&mut bytes).map_err(|cause| Error::unreadable(source, "gzip", cause))?;
    Error::check_limit(source, bytes.len(), limit, "bytes when unpacked; unpack it first")?;
    Ok(bytes)
}
