//! The bytes of a file, which any number of readers can go through, each at its own pace.
//!
//! A user's file is never mapped: the program would crash if the file were cut short meanwhile.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

use crate::store::Spill;
use crate::{Error, Result, limits};

const GZIP: &[u8] = b"\x1f\x8b";

#[derive(Clone)]
pub(super) struct Input {
    pub source: Arc<str>,
    stored: Stored,
    /// Its size as it is stored.
    pub size: usize,
    is_gzipped: bool,
}

#[derive(Clone)]
enum Stored {
    File(Arc<Mutex<File>>),
    Bytes(Bytes),
}

impl Input {
    /// A pipe's bytes are taken in first.
    pub fn of_file(source: &str, file: File, scratch: Option<&Path>) -> Result<Self> {
        match file.metadata().ok().filter(|about| about.is_file() && about.len() > 0) {
            Some(about) => Self::new(source, Stored::File(Arc::new(file.into())), about.len() as usize),
            None => Self::of_reader(source, file, scratch),
        }
    }

    pub fn of_reader(source: &str, mut reader: impl Read, scratch: Option<&Path>) -> Result<Self> {
        let (mut spill, mut bytes) = (Spill::new(scratch, 0), Vec::new());
        while next(source, &mut reader, 1 << 20, &mut bytes)? > 0 {
            spill.push(&bytes)?;
        }
        Self::of_bytes(source, spill.finish()?.bytes.into())
    }

    pub fn of_bytes(source: &str, bytes: Bytes) -> Result<Self> {
        let size = bytes.len();
        Self::new(source, Stored::Bytes(bytes), size)
    }

    fn new(source: &str, stored: Stored, size: usize) -> Result<Self> {
        let input = Self { source: source.into(), stored, size, is_gzipped: false };
        Ok(Self { is_gzipped: input.start(GZIP.len())? == GZIP, ..input })
    }

    /// The stored bytes from a position on.
    pub fn at(&self, position: usize) -> At {
        At { input: self.clone(), position }
    }

    /// The contents from their start, unpacked if they are gzipped.
    pub fn contents(&self) -> Box<dyn Read + Send> {
        match self.is_gzipped {
            true => Box::new(Unpacking { reader: MultiGzDecoder::new(self.at(0)), read: 0 }),
            false => Box::new(self.at(0)),
        }
    }

    /// The first bytes of the contents.
    pub fn start(&self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        next(&self.source, self.contents(), count, &mut bytes).map(|_| bytes)
    }

    /// The most bytes that the contents can have.
    pub fn most_bytes(&self) -> usize {
        if self.is_gzipped { limits::unpacked_bytes(self.size) } else { self.size }
    }

    /// The same contents, stored as they are.
    pub fn unpacked(self, scratch: Option<&Path>) -> Result<Self> {
        if self.is_gzipped { Self::of_reader(&self.source, self.contents(), scratch) } else { Ok(self) }
    }
}

/// Replaces `bytes` by the reader's next `count`, or by all that are left, and says how many there are.
pub(super) fn next(source: &str, reader: impl Read, count: usize, bytes: &mut Vec<u8>) -> Result<usize> {
    bytes.clear();
    reader.take(count as u64).read_to_end(bytes).map_err(Error::io(source))
}

/// A position in an input.
pub(super) struct At {
    input: Input,
    position: usize,
}

impl Read for At {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = out.len().min(self.input.size.saturating_sub(self.position));
        match &self.input.stored {
            _ if count == 0 => {}
            Stored::Bytes(bytes) => out[..count].copy_from_slice(&bytes[self.position..][..count]),
            Stored::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(self.position as u64))?;
                file.read_exact(&mut out[..count]).map_err(|cause| match cause.kind() {
                    io::ErrorKind::UnexpectedEof => io::Error::other("it was cut short while being read"),
                    _ => cause,
                })?;
            }
        }
        self.position += count;
        Ok(count)
    }
}

struct Unpacking {
    reader: MultiGzDecoder<At>,
    read: usize,
}

impl Read for Unpacking {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let outcome = self.reader.read(out);
        let input = &self.reader.get_ref().input;
        let count =
            outcome.map_err(|cause| io::Error::other(Error::unreadable(&input.source, "gzip", cause)))?;
        self.read += count;
        let unit = "bytes when unpacked; unpack it first";
        Error::check_limit(&input.source, self.read, input.most_bytes(), unit).map_err(io::Error::other)?;
        Ok(count)
    }
}
