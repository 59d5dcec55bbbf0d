//! Replacing a file in one step.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::{Error, Result};

/// Writes a file beside `path` and renames it, so that a reader or a crash finds the old file or the new.
///
/// If `durable`, the new file has reached the disk when this returns.
pub fn write_atomically(
    path: &Path,
    durable: bool,
    contents: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    // A link keeps pointing to the file that it names.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    replace(&target, durable, contents).map_err(|cause| cause.downcast().unwrap_or_else(Error::io(path)))
}

fn replace(path: &Path, durable: bool, contents: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|about| !about.is_file()) {
        // A pipe or a device is written to, never replaced.
        return contents(&mut File::options().write(true).open(path)?);
    }
    let mut temporary = temporary_beside(path)?;
    if let Some(about) = existing {
        temporary.as_file().set_permissions(about.permissions())?;
    }
    contents(temporary.as_file_mut())?;
    if durable {
        temporary.as_file().sync_all()?;
    }
    temporary.persist(path)?;
    if durable { sync_folder(path) } else { Ok(()) }
}

/// Makes a file's new name reach the disk.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder(path))?.sync_all() } else { Ok(()) }
}

/// A file with the user's usual permissions, which is removed unless it is renamed.
pub(super) fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    beside(path, |name| File::create_new(name))
}

/// What `make` puts under a fresh name in the folder of `path`.
pub(crate) fn beside<T>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<tempfile::NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".askless-").make_in(folder(path), make)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
