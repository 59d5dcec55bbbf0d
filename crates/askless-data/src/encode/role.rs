//! What a column is to the models.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a column becomes features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// One feature, centred and scaled, and another that marks its blanks if it has any.
    Number,
    /// A feature of zeros and ones for each level.
    Category,
    /// A point in time, used as a number.
    Date,
    /// Words and word pairs, and an embedding. All such columns of a row are read as one text.
    Text,
    /// SMILES, as counts of fragments and of atom pairs.
    Molecule,
    /// The path of an image, which is embedded.
    Image,
    /// One pixel of a square image, which all such columns make up.
    Pixel,
    /// A list of numbers in each cell, such as an embedding made elsewhere.
    Embedding,
    /// No feature. The column still appears in questions and exports.
    Ignored,
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Number => "number",
            Self::Category => "category",
            Self::Date => "date",
            Self::Text => "text",
            Self::Molecule => "molecule",
            Self::Image => "image",
            Self::Pixel => "pixel",
            Self::Embedding => "embedding",
            Self::Ignored => "ignored",
        })
    }
}

/// How one column was read, to show to the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// The column's name.
    pub name: String,
    /// Its role, given or inferred.
    pub role: Role,
    /// What else there is to say, such as `12 blank` or why it is ignored. May be empty.
    pub detail: String,
    /// It is ignored only for being empty or constant, which more rows may change.
    pub provisional: bool,
}

/// The details of a provisional reading.
pub(super) const EMPTY: &str = "empty";
pub(super) const CONSTANT: &str = "constant";

/// Why text that is neither prose nor a category is ignored.
pub(crate) const UNSHARED: &str = "an id or a name";

impl Reading {
    pub(super) fn new(name: String, role: Role, detail: String) -> Self {
        Self { provisional: [EMPTY, CONSTANT].contains(&detail.as_str()), name, role, detail }
    }
}
