//! A folder of images, as a table of their paths.

use std::path::Path;

use askless_content::is_image_name;
use walkdir::WalkDir;

use crate::{Error, Result, Table, text_column};

/// The one column of a folder's table.
pub const PATH_COLUMN: &str = "path";

/// Lists the images at any depth, in the order of their paths. Links are followed, and hidden files left out.
pub(super) fn read(folder: &Path) -> Result<Table> {
    let source = folder.display().to_string();
    let is_hidden =
        |name: &str| name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name);
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let (mut paths, mut others, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for entry in
        entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()))
    {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => {
                let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                match path.to_str() {
                    Some(name) if is_image_name(name) => paths.push(with_slashes(path)),
                    Some(_) => others.push(with_slashes(path)),
                    None => notes.push(format!("{source}: {path:?} is left out, as its name is not Unicode")),
                }
            }
            Err(cause) => notes.push(format!("{source}: left out: {cause}")),
        }
    }
    if paths.is_empty() {
        return Err(Error::shape(&source, "this folder has no images (JPEG, PNG, GIF, WebP, BMP or TIFF)"));
    }
    notes.extend(others.iter().min().map(|first| match others.len() - 1 {
        0 => format!("{source}: {first} is no image, and is left out"),
        more => format!("{source}: {first} and {more} more are no images, and are left out"),
    }));
    paths.sort_unstable();
    let mut table =
        Table::from_columns(&source, vec![(PATH_COLUMN.into(), text_column(paths.iter().map(Some)))])?;
    (table.origin.notes, table.origin.is_folder) = (notes, true);
    Ok(table)
}

/// A relative path as it is written on every system.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
