//! The layout of a cache file, which is mapped rather than read, and never used if it is damaged.
//!
//! The file is some arrays, each at a multiple of 64 bytes, then their index in postcard, then the index's length
//! and checksum. The index holds each array's checksum.
//!
//! Checking gigabytes at every call would take longer than the call. So a large file is synced before it gets its
//! name, and is given a time of modification that its index holds too. Any later write changes that time, and
//! only then are the arrays checked.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use arrow_buffer::Buffer;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Spilled;
use super::scratch::Scratch;
use crate::{Error, Result, memory};

const ALIGNMENT: usize = 64;

/// Up to this size, checking at every call costs less than syncing once.
const CHECKED_BYTES: usize = 256 << 20;

/// Another version may encode columns differently, so it does not use this one's caches.
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Index<T> {
    version: String,
    key: String,
    /// The time of modification of a large file that nobody has written to.
    stamp: Option<SystemTime>,
    arrays: Vec<Span>,
    extra: T,
}

#[derive(Serialize, Deserialize)]
struct Span {
    start: usize,
    length: usize,
    checksum: u64,
}

/// Saves arrays and anything else for [`load`]. If one of them is `spilled`, the rest are added to its file.
pub(super) fn save(
    path: &Path,
    key: &str,
    arrays: &[&[u8]],
    spilled: Option<&Spilled>,
    extra: &impl Serialize,
) -> Result<()> {
    let begun = spilled.and_then(|spilled| Some((spilled.take_file()?, spilled.bytes.as_slice())));
    let (scratch, first) = (begun.or_else(|| Some((Scratch::near(path)?, &[]))))
        .ok_or_else(|| Error::io(path)(io::ErrorKind::PermissionDenied.into()))?;
    let mut end = first.len();
    let place = |&bytes: &&[u8]| {
        let mut start = 0;
        if !std::ptr::eq(bytes, first) {
            start = end.next_multiple_of(ALIGNMENT);
            scratch.append(&[0; ALIGNMENT][..start - end])?;
            scratch.append(bytes)?;
            end = start + bytes.len();
        }
        Ok(Span { start, length: bytes.len(), checksum: checksum(bytes) })
    };
    let arrays = arrays.iter().map(place).collect::<Result<_>>()?;
    let stamp = (end > CHECKED_BYTES).then(recent_past);
    let index = Index { version: VERSION.to_owned(), key: key.to_owned(), stamp, arrays, extra };
    let mut bytes = postcard::to_stdvec(&index).map_err(io::Error::other).map_err(Error::io(path))?;
    bytes.extend([bytes.len() as u64, xxh3_64(&bytes)].map(u64::to_le_bytes).as_flattened());
    scratch.append(&bytes)?;
    // Where the time cannot be set, the file is checked.
    let is_stamped = stamp.is_some_and(|stamp| scratch.file.set_modified(stamp).is_ok());
    scratch.keep(path, is_stamped)
}

/// What [`save`] saved under this key, unless the file is absent, cut short or damaged.
pub(super) fn load<T: DeserializeOwned>(path: &Path, key: &str) -> Option<(Vec<Buffer>, T)> {
    let file = File::open(path).ok()?;
    let bytes = memory::mapped(&file).ok()?;
    let (rest, expected) = bytes.split_last_chunk()?;
    let (rest, length) = rest.split_last_chunk()?;
    let index = &rest[rest.len().checked_sub(u64::from_le_bytes(*length).try_into().ok()?)?..];
    if xxh3_64(index) != u64::from_le_bytes(*expected) {
        return None;
    }
    let index: Index<T> = postcard::from_bytes(index).ok()?;
    if index.version != VERSION || index.key != key {
        return None;
    }
    let modified = file.metadata().and_then(|about| about.modified());
    let is_untouched = modified.is_ok_and(|modified| index.stamp == Some(modified));
    let array = |&Span { start, length, checksum: expected }: &Span| {
        let array = bytes.get(start..start.checked_add(length)?)?;
        let is_sound = start.is_multiple_of(ALIGNMENT) && (is_untouched || checksum(array) == expected);
        is_sound.then(|| bytes.slice_with_length(start, length))
    };
    let arrays = index.arrays.iter().map(array).collect::<Option<_>>()?;
    // A sound copy need not be checked again. If this fails, it will be.
    if let Some(stamp) = index.stamp.filter(|_| !is_untouched) {
        let _ = file.sync_all().and_then(|()| file.set_modified(stamp));
    }
    Some((arrays, index.extra))
}

/// A time that no later write can have, in the two-second steps that every file system can hold.
fn recent_past() -> SystemTime {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    SystemTime::UNIX_EPOCH + Duration::from_secs(now.saturating_sub(10) & !1)
}

fn checksum(bytes: &[u8]) -> u64 {
    let pieces: Vec<u64> = bytes.par_chunks(1 << 22).map(xxh3_64).collect();
    xxh3_64(bytemuck::cast_slice(&pieces))
}
