//! Which files a pool is made of, and in what order.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const EXTENSIONS: [&str; 2] = ["parquet", "pq"];

/// Files in the deepest folder that holds them all.
pub(crate) struct Listing {
    /// Absolute.
    pub folder: PathBuf,
    pub names: Vec<PathBuf>,
}

impl Listing {
    /// Each source is a file, a folder or a pattern. Sources keep their order.
    pub fn of(sources: &[impl AsRef<Path>]) -> Result<Self> {
        let files = sources.iter().map(|source| files(source.as_ref())).collect::<Result<Vec<_>>>()?.concat();
        let mut seen = HashSet::new();
        if let Some(twice) = files.iter().find(|file| !seen.insert(resolved(file))) {
            return Err(Error::setting("shards", format!("{} is listed twice", twice.display())));
        }
        let first = files.first().ok_or_else(|| Error::setting("shards", "no file is listed"))?;
        let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
        let folder = first.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
        let names = files.iter().map(|file| file.strip_prefix(folder).unwrap_or(file).into()).collect();
        Ok(Self { folder: folder.into(), names })
    }
}

/// The path without links, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn files(given: &Path) -> Result<Vec<PathBuf>> {
    let source = std::path::absolute(given).map_err(Error::file(given))?;
    let files = match &source {
        file if file.is_file() => vec![source],
        folder if folder.is_dir() => in_folder(folder)?,
        pattern => matching(&pattern.to_string_lossy())?,
    };
    if files.is_empty() {
        return Err(Error::file(given)(std::io::Error::new(ErrorKind::NotFound, "no Parquet file is there")));
    }
    Ok(files)
}

/// The Parquet files in a folder and below it, but for those that writers hide behind `_` or `.`.
pub(crate) fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = matching(&format!("{}/**/*", glob::Pattern::escape(&folder.to_string_lossy())))?;
    files.retain(|file| {
        let mut parts = file.strip_prefix(folder).into_iter().flatten();
        is_parquet(file) && !parts.any(|part| part.to_string_lossy().starts_with(['_', '.']))
    });
    Ok(files)
}

fn is_parquet(file: &Path) -> bool {
    file.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn matching(pattern: &str) -> Result<Vec<PathBuf>> {
    let paths =
        glob::glob(pattern).map_err(|error| Error::setting("shards", format!("{pattern}: {error}")))?;
    let unreadable = |error: glob::GlobError| Error::file(error.path().to_owned())(error.into());
    let mut files = paths.map(|path| path.map_err(unreadable)).collect::<Result<Vec<_>>>()?;
    files.retain(|path| !path.is_dir());
    files.sort_by_cached_key(|path| (natural(path), path.clone()));
    Ok(files)
}

/// Orders `part.2` before `part.10`, as the tools that write such names do.
fn natural(path: &Path) -> Vec<(Option<u128>, Vec<u8>)> {
    let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match str::from_utf8(run).ok().and_then(|digits| digits.parse().ok()) {
        Some(number) => (Some(number), Vec::new()),
        None => (None, run.into()),
    };
    runs.map(key).collect()
}
