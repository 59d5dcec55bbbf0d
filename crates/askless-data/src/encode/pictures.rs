//! What there is to look at in a row.

use std::collections::BTreeMap;
use std::path::Path;

use askless_content::{Image, draw_molecule};

use super::Role;
use super::content::images;
use super::content::pixels::Layout;
use crate::{Result, Table};

/// An image, a row of pixels or a molecule, in a form that any browser shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The column that it comes from, or the first of the pixels' columns.
    pub column: String,
    /// Such as `image/jpeg`, or `image/svg+xml` for a molecule.
    pub media_type: &'static str,
    /// The contents of such a file.
    pub bytes: Vec<u8>,
}

impl Table {
    /// The pictures of one row, given the columns' roles and the folder in which paths start. A cell that is blank
    /// or unreadable has none.
    pub fn pictures(
        &self,
        row: usize,
        roles: &BTreeMap<String, Role>,
        folder: &Path,
    ) -> Result<Vec<Picture>> {
        let (cells, names) = (self.take(&[row])?, self.names());
        let having =
            |role| (0..names.len()).filter(|&at| roles.get(&names[at]) == Some(&role)).collect::<Vec<_>>();
        let mut pictures = Vec::new();
        let mut add = |column: usize, shown: Option<(&'static str, Vec<u8>)>| {
            pictures.extend(shown.map(|(media_type, bytes)| Picture {
                column: names[column].clone(),
                media_type,
                bytes,
            }));
        };
        for column in having(Role::Image) {
            let file = images::file(folder, cells.text(column)?.get(0));
            add(column, file.and_then(|file| Image::File(file).for_browser().ok()));
        }
        if let pixels @ [first, ..] = &having(Role::Pixel)[..] {
            let layout = Layout::of(self, pixels)?;
            add(
                *first,
                Image::Pixels(layout.picture(layout.read(&cells, pixels)?.1.row(0))).for_browser().ok(),
            );
        }
        for column in having(Role::Molecule) {
            add(
                column,
                draw_molecule(cells.text(column)?.get(0)).map(|drawing| ("image/svg+xml", drawing.into())),
            );
        }
        Ok(pictures)
    }
}
