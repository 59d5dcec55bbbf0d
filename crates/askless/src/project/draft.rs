//! A large pool's first part, written while its features are made.
//!
//! The file has no name until the project does, so nothing is left if `init` fails or is killed. Only Linux has such
//! files; elsewhere, and whenever anything here fails, the part is written afterwards in the usual way.

use std::fs::File;
use std::path::Path;

use askless_data::Table;

/// A smaller pool is written too quickly for this to matter.
const CELLS: usize = 100_000;

pub(crate) struct Draft(File);

impl Draft {
    /// Runs `work` while writing these rows for a project that will be at `path`.
    pub fn during<T>(path: Option<&Path>, rows: &Table, work: impl FnOnce() -> T) -> (Option<Self>, T) {
        let is_large = rows.rows().saturating_mul(rows.width()) >= CELLS;
        let Some(mut file) = path.filter(|_| is_large).and_then(nameless) else { return (None, work()) };
        let write = move || {
            askless_data::stream_part(rows, &mut file).and_then(|()| file.sync_all()).map(|()| Self(file))
        };
        std::thread::scope(|scope| {
            let writer = std::thread::Builder::new().spawn_scoped(scope, write);
            let outcome = work();
            (writer.ok().and_then(|writer| writer.join().ok()?.ok()), outcome)
        })
    }

    /// Gives the file its name, and says whether that has reached the disk.
    pub fn place(&self, path: &Path) -> bool {
        link(&self.0, path).and_then(|()| File::open(path.parent()?).ok()?.sync_all().ok()).is_some()
    }
}

#[cfg(target_os = "linux")]
fn nameless(project: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags};
    let project = std::path::absolute(project).ok()?;
    let folder = project.ancestors().find(|folder| folder.is_dir())?;
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok().map(File::from)
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> Option<()> {
    use rustix::fs::{AtFlags, CWD};
    let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    rustix::fs::linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW).ok()
}

#[cfg(not(target_os = "linux"))]
fn nameless(_: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> Option<()> {
    None
}
