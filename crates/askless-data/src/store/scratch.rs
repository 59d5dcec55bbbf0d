//! A file without a name, so that nothing is left of it if the program fails or is killed.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_buffer::Buffer;

use crate::write::atomic;
use crate::{Error, Result, memory, write_atomically};

/// Less than this stays on the heap, even if there is a folder for it.
pub(super) const HEAP_BYTES: usize = 8 << 20;

/// Clones are the same file.
#[derive(Clone, Debug)]
pub(crate) struct Scratch {
    pub file: Arc<File>,
    /// The folder whose disk holds it.
    pub folder: PathBuf,
}

impl Scratch {
    /// A file on the disk of `place`, which need not exist yet. There is none if that cannot be written to.
    pub fn near(place: &Path) -> Option<Self> {
        let place = std::path::absolute(place).ok()?;
        let folder = place.ancestors().find(|folder| folder.is_dir())?;
        let file = nameless(folder).or_else(|_| tempfile::tempfile_in(folder)).ok()?;
        Some(Self { file: Arc::new(file), folder: folder.to_owned() })
    }

    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        (&*self.file).write_all(bytes).map_err(Error::io(&self.folder))
    }

    /// All that has been written.
    pub fn mapped(&self) -> Result<Buffer> {
        memory::mapped(&self.file).map_err(Error::io(&self.folder))
    }

    /// Puts the file at `path` as [`write_atomically`] would. Linux can give it the name; elsewhere it is copied.
    pub fn keep(&self, path: &Path, durable: bool) -> Result<()> {
        let rename = || {
            if durable {
                self.file.sync_all()?;
            }
            atomic::beside(path, |name| link(&self.file, name))?.persist(path)?;
            if durable { atomic::sync_folder(path) } else { Ok(()) }
        };
        rename().or_else(|_| {
            write_atomically(path, durable, |copy| {
                let mut file = &*self.file;
                file.rewind()?;
                io::copy(&mut file, copy)?;
                copy.set_modified(file.metadata()?.modified()?)
            })
        })
    }
}

#[cfg(target_os = "linux")]
fn nameless(folder: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD};
    let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(rustix::fs::linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn nameless(_: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
