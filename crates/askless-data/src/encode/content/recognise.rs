//! Telling texts, molecules, images, pixels and vectors from other columns.

use askless_content::{is_image_name, is_molecule, word_count};

use super::pixels::Layout;
use super::{images, vectors};
use crate::encode::leak::words;
use crate::encode::{EncodeOptions, Role};
use crate::table::names::generated;
use crate::{Table, Text, values};

/// Why a column of a bibliography is ignored.
pub(in crate::encode) const DETAIL: &str = "a detail of the reference";

/// What a column's cells are, if they are content. `Err` says why content cannot be used.
pub(in crate::encode) fn role(
    (pool, column): (&Table, usize),
    text: &Text,
    (distinct, filled): (usize, usize),
    options: &EncodeOptions,
) -> Option<Result<Role, &'static str>> {
    let (name, sample) = (words(&pool.name(column)), values::sample(text));
    let is_named = |known: &[&str]| name.iter().any(|word| known.contains(&word.as_str()));
    let share = |is: &dyn Fn(&str) -> bool| {
        sample.iter().filter(|cell| is(cell)).count() as f64 / sample.len() as f64
    };
    // A few values that many rows share, such as four ligands, are best learned one by one.
    let is_varied = |levels: usize| distinct > 1 && (distinct > levels || 2 * distinct > filled);

    if share(&is_image_name) > 0.5 && (is_varied(32) || pool.is_folder()) {
        let folder = images::folder_of_pool(pool, text, options.images.as_deref());
        return Some(match images::found(&folder, text) {
            0 if options.images.is_none() => {
                Err("images that were not found; `--images` says where they are")
            }
            _ => Ok(Role::Image),
        });
    }
    if share(&|cell| vectors::parse(cell).is_some_and(|list| list.len() > 1)) > 0.9 {
        return Some(Ok(Role::Embedding));
    }
    if !is_varied(32) {
        return None;
    }
    // `CO`, `No` and `BSc` are molecules too, but few have a branch, a ring or a double bond.
    let is_structure = |cell: &str| {
        cell.len() > 3 && cell.split(' ').next().is_some_and(|first| first.contains(['(', '1', '=']))
    };
    if (is_named(&["smiles", "smi"]) || share(&is_structure) > 0.3) && share(&is_molecule) > 0.6 {
        return Some(Ok(Role::Molecule));
    }
    const TEXTS: [&str; 18] = [
        "text",
        "title",
        "abstract",
        "keywords",
        "description",
        "message",
        "review",
        "comment",
        "sentence",
        "query",
        "tweet",
        "body",
        "content",
        "summary",
        "headline",
        "question",
        "utterance",
        "prompt",
    ];
    let is_prose = sample.iter().map(|cell| word_count(cell).min(10)).sum::<usize>() >= 4 * sample.len();
    let is_personal = matches!(&name.concat()[..], "name" | "fullname" | "address");
    let is_text = is_prose && !is_personal || name.last().is_some_and(|last| TEXTS.contains(&last.as_str()));
    (is_text && is_varied(256)).then_some(Ok(Role::Text))
}

/// The order in which columns are joined into one text, since a network reads only its start.
pub(super) fn place_in_text(name: &str) -> usize {
    match &words(name).concat()[..] {
        "title" | "articletitle" | "documenttitle" | "primarytitle" | "subject" | "headline" => 0,
        "abstract" | "abstractnote" | "notesabstract" => 1,
        "keywords" | "authorkeywords" => 2,
        _ => 3,
    }
}

/// In a bibliography, the columns other than title, abstract and keywords. Volumes and addresses would only
/// drown those, and a reviewer's notes would give the answer away.
pub(in crate::encode) fn details(names: &[String]) -> Vec<bool> {
    let places: Vec<_> = names.iter().map(|name| place_in_text(name)).collect();
    let is_bibliography = places.contains(&0) && places.contains(&1);
    places.into_iter().map(|place| is_bibliography && place == 3).collect()
}

/// Those of the `open` columns that together are a picture: named like `p0`, `pixel_3_4` or `1x28`, as many as a
/// square has pixels, and smooth. The columns of an array count only if the user has asked for a network.
pub(in crate::encode) fn pixels(
    pool: &Table,
    names: &[String],
    open: &[usize],
    options: &EncodeOptions,
) -> Vec<usize> {
    let is_asked = options.embed.iter().any(|model| !model.eq_ignore_ascii_case("none"));
    let is_pixel = |&column: &usize| {
        let name = &names[column];
        let letters = name.to_lowercase().replace(|character: char| !character.is_alphabetic(), "");
        let is_numbered = name.ends_with(|last: char| last.is_ascii_digit());
        is_numbered && ["p", "px", "pix", "pixel"].contains(&letters.as_str())
            || is_numbered && letters == "x" && name.starts_with(|first: char| first.is_ascii_digit())
            || is_asked && *name == generated(column)
    };
    let columns: Vec<_> = open.iter().copied().filter(is_pixel).collect();
    let is_picture = columns.len() >= 64 && Layout::of(pool, &columns).is_ok_and(|layout| layout.is_smooth);
    if is_picture { columns } else { Vec::new() }
}
