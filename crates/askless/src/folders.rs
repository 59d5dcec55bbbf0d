//! A folder of images as a pool: its subfolders as classes, and its paths when more images are added.

use std::collections::{BTreeSet, HashSet};

use askless_data::{Role, Table, text_column};

use crate::classes::Speller;
use crate::wording::{counted, listed};
use crate::{Hit, Result, Settings};

/// Folders that divide a data set, and whose own subfolders are the classes.
const SPLITS: [&str; 7] = ["train", "training", "test", "testing", "val", "valid", "validation"];
/// Folders of images that have no class yet.
const UNSORTED: [&str; 8] =
    ["unlabelled", "unlabeled", "unsorted", "unknown", "new", "todo", "pool", "images"];

/// A folder's table with the answers that its subfolders give. Any other table is left as it is.
///
/// With a list of classes, the subfolders of those names count. Without one, all count if one of them is an
/// `answered` class or the one to find; or, with no such class, if there are several and they are not a series
/// such as dates.
pub(crate) fn labelled<'a>(
    table: &Table,
    settings: &'a Settings,
    answered: impl Iterator<Item = &'a str>,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let Some(name) =
        settings.classify.as_ref().filter(|name| table.is_folder() && table.find(name).is_none())
    else {
        return Ok(table.clone());
    };
    let paths = table.text(0)?;
    let folders: BTreeSet<&str> = paths.iter().filter_map(subfolder).collect();
    let is_open = settings.classes.is_empty();
    let sought = settings.find.iter().filter_map(|find| match &find.hit {
        Hit::Class(class) => Some(class.as_str()),
        Hit::Past { .. } => None,
    });
    let known: Vec<&str> = if is_open {
        answered.chain(sought).collect::<BTreeSet<_>>().into_iter().collect()
    } else {
        settings.classes.iter().map(AsRef::as_ref).collect()
    };
    let speller = Speller::new(known.iter().copied());
    let is_known = |folder: &str| speller.class(folder).is_some();
    let is_unsorted = |folder: &str| UNSORTED.iter().any(|word| folder.eq_ignore_ascii_case(word));
    let sorted: Vec<&str> = folders.iter().copied().filter(|folder| !is_unsorted(folder)).collect();
    let all_count = is_open
        && if known.is_empty() { are_names(&sorted) } else { sorted.iter().any(|folder| is_known(folder)) };
    let is_class = |folder: &&str| is_known(folder) || all_count && !is_unsorted(folder);

    let (classes, source) = (listed(folders.iter().copied().filter(is_class)), table.source());
    if !classes.is_empty() && is_open {
        notes.push(format!("{source}: the subfolders {classes} are taken as answers; with a list in `classes`, only those in it are"));
    } else if classes.is_empty() && !sorted.is_empty() && is_open {
        notes.push(format!(
            "{source}: the subfolders {} are not taken as answers; list them in `classes` if they are",
            listed(&sorted)
        ));
    }
    Ok(table.with_column(name, text_column(paths.iter().map(|path| subfolder(path).filter(is_class))))?)
}

fn subfolder(path: &str) -> Option<&str> {
    let (folders, _) = path.rsplit_once('/')?;
    folders.split('/').find(|folder| !SPLITS.iter().any(|split| folder.eq_ignore_ascii_case(split)))
}

/// Whether folders are named like classes: `cat` and `dog`, or `0` to `9`, but not `day1` and `day2`, nor dates.
fn are_names(folders: &[&str]) -> bool {
    let letters =
        |folder: &&str| folder.to_lowercase().replace(|character: char| !character.is_alphabetic(), "");
    let stems: HashSet<String> = folders.iter().map(letters).collect();
    let is_year = |digits: &str| digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
    let is_dated = |folder: &&str| folder.split(|character: char| !character.is_ascii_digit()).any(is_year);
    let are_numbered = folders.contains(&"0") && folders.iter().all(|folder| folder.parse::<u16>().is_ok());
    folders.len() > 1 && (are_numbered || stems.len() > 1 && !folders.iter().all(is_dated))
}

/// Rows that are to join the pool, with the paths of their images starting where the pool's do. Of a folder,
/// only the images that the pool lacks are new.
pub(crate) fn joining(
    table: Table,
    pool: &Table,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let Some(folder) = &settings.images else { return Ok(table) };
    let mut images = settings.columns.iter().filter(|(_, role)| **role == Role::Image).map(|(name, _)| name);
    let table = images.clone().try_fold(table, |table, name| match table.find(name) {
        Some(column) => table.with_paths_from(column, folder),
        None => Ok(table),
    })?;
    let Some(name) = images.find(|name| table.is_folder() && table.find(name).is_some()) else {
        return Ok(table);
    };
    let (old, new) = (pool.text(pool.require(name)?)?, table.text(0)?);
    let old: HashSet<&str> = old.iter().collect();
    let fresh: Vec<usize> = (0..new.len()).filter(|&row| !old.contains(new.get(row))).collect();
    if fresh.len() < new.len() {
        let known = counted(new.len() - fresh.len(), "image");
        notes.push(format!("{}: passed over {known} that the pool has already", table.source()));
    }
    Ok(table.take(&fresh)?)
}
