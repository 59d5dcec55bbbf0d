//! Paths of images: which folder they start in, and the files that they name.

use std::path::{Path, PathBuf};

use crate::cell::is_blank;
use crate::{Result, Table, Text, text_column, values};

/// The file that a cell names. A path that was written on Windows works elsewhere too.
pub(in crate::encode) fn file(folder: &Path, cell: &str) -> Option<PathBuf> {
    let exact = (!is_blank(cell)).then(|| folder.join(cell))?;
    Some(if exact.exists() { exact } else { folder.join(cell.trim().replace('\\', "/")) })
}

/// How many of some paths from all over a column exist.
pub(super) fn found(folder: &Path, paths: &Text) -> usize {
    values::sample(paths)
        .into_iter()
        .filter_map(|cell| file(folder, cell))
        .filter(|file| file.is_file())
        .count()
}

/// Where most of a table's paths lead to files: beside the table, in the `usual` folder or in the current one.
pub(super) fn folder_of(table: &Table, paths: &Text, usual: Option<&Path>) -> PathBuf {
    let current = std::env::current_dir().unwrap_or_default();
    let folders = table.origin.folder.as_deref().into_iter().chain(usual).chain([current.as_path()]);
    folders.min_by_key(|folder| std::cmp::Reverse(found(folder, paths))).unwrap_or(&current).to_owned()
}

pub(super) fn folder_of_pool(pool: &Table, paths: &Text, given: Option<&Path>) -> PathBuf {
    given.map_or_else(|| folder_of(pool, paths, None), Path::to_owned)
}

impl Table {
    /// This table with a column's paths rewritten to start in `folder`. Those that lead elsewhere become absolute.
    pub fn with_paths_from(&self, column: usize, folder: &Path) -> Result<Self> {
        let paths = self.text(column)?;
        let own = folder_of(self, &paths, Some(folder));
        if own == folder {
            return Ok(self.clone());
        }
        let rewritten = |cell| {
            let path = file(&own, cell)?;
            Some(
                path.strip_prefix(folder)
                    .map_or_else(|_| path.display().to_string(), crate::read::with_slashes),
            )
        };
        self.with_column(&self.name(column), text_column(paths.iter().map(rewritten)))
    }
}
