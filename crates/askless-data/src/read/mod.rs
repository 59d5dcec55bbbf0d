//! Reading a table from a file or from standard input.

mod delimited;
mod folder;
mod npy;
mod parquet;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

pub use self::folder::PATH_COLUMN;
pub(crate) use self::folder::with_slashes;
use crate::{Error, Result, Table, limits, memory};

/// How to read a file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Keep the apostrophe that guards a cell such as `'=1+1`.
    pub verbatim: bool,
    /// Names that the header is likely to have. A line that has one is taken for the header.
    pub expected: Vec<String>,
}

const EXTENSIONS: [&str; 10] = ["csv", "tsv", "tab", "txt", "dat", "data", "gz", "parquet", "pq", "npy"];
const GZIP: &[u8] = b"\x1f\x8b";
const NUMPY: &[u8] = b"\x93NUMPY";
const PARQUET: &[u8] = b"PAR1";

/// Reads CSV or TSV (also gzipped), Parquet, `.npy` or a folder of images. The path `-` is standard input.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Table> {
    if path == Path::new("-") {
        return read_from("standard input", io::stdin().lock(), None, options);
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
        && !EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    {
        let known = "reads .csv, .tsv and .txt (also with .gz), .parquet and .npy";
        return Err(Error::UnknownExtension { path: path.to_owned(), known });
    }
    let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len() as usize);
    read_from(&path.display().to_string(), file, size, options)
}

/// Reads the contents of a file of any format that [`read`] knows. `source` names it in messages.
pub fn read_bytes(source: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Table> {
    decode(source, bytes.into(), options)
}

fn decode(source: &str, bytes: Bytes, options: &ReadOptions) -> Result<Table> {
    let bytes = if bytes.starts_with(GZIP) { unpacked(source, &bytes)?.into() } else { bytes };
    let named = |extension| source.to_ascii_lowercase().ends_with(extension);
    if bytes.starts_with(NUMPY) || named(".npy") {
        npy::read(source, &bytes[..], bytes.len())
    } else if bytes.starts_with(PARQUET) && bytes.ends_with(PARQUET) || named(".parquet") || named(".pq") {
        parquet::read(source, bytes)
    } else {
        delimited::read(source, &bytes, options)
    }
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
        Some(size) if size > 1 << 22 => {
            let mut whole = memory::zeroed::<u8>(size)?;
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
