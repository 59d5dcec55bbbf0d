//! A large pool's first part, written while its features are made.
//!
//! If anything here fails, the part is written afterwards in the usual way.

use std::path::Path;

use askless_data::Table;

/// A smaller pool is written too quickly for this to matter.
const CELLS: usize = 100_000;

pub(crate) struct Draft(askless_data::Draft);

impl Draft {
    /// Runs `work` while writing these rows for a project that will be at `path`.
    pub fn during<T>(path: Option<&Path>, rows: &Table, work: impl FnOnce() -> T) -> (Option<Self>, T) {
        let is_large = rows.rows().saturating_mul(rows.width()) >= CELLS;
        let Some(path) = path.filter(|_| is_large) else { return (None, work()) };
        std::thread::scope(|scope| {
            let write = || askless_data::Draft::new(rows, path).map(Self);
            let writer = std::thread::Builder::new().spawn_scoped(scope, write);
            let outcome = work();
            (writer.ok().and_then(|writer| writer.join().ok()?), outcome)
        })
    }

    /// Gives the file its name, and says whether that has reached the disk.
    pub fn place(&self, path: &Path) -> bool {
        self.0.place(path)
    }
}
