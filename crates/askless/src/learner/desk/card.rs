//! A row as a person sees it.

use std::collections::HashMap;

use askless_core::RowId;
use askless_data::{Picture, Table, Text};
use serde::Serialize;
use utoipa::ToSchema;

use super::Desk;
use super::hints::{Guess, Hint};
use super::teamwork::{in_force, is_disputed};
use crate::ids::take;
use crate::names::CHECK;
use crate::project::{Note, Opinion, Standing, Verdict};
use crate::{Learner, Result, Role, Settings};

/// Nobody reads more columns than this.
const MOST_FIELDS: usize = 200;
/// A cell with more characters than this is set as prose, whatever the model takes it for.
const LONGEST_VALUE: usize = 80;
/// So is one with more words than this, if its column has no role, as in a stream.
const MOST_WORDS: usize = 4;

const SECOND_OPINION: &str = "a second opinion, to measure agreement";

/// A row to show, with what is known of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Card {
    /// The row's id.
    pub id: String,
    /// Its columns, apart from the id.
    pub fields: Vec<Field>,
    /// How many more columns it has than are given.
    pub more_fields: usize,
    /// Why it is asked, or listed.
    pub reason: Option<String>,
    /// The model's likeliest classes, the likeliest first. There are none during an audit.
    pub guesses: Vec<Guess>,
    /// What the model would answer, in a list of its labels or of doubtful answers.
    pub suggestion: Option<Verdict>,
    /// The answer in force. A question has none, even if someone else has answered it.
    pub answer: Option<Verdict>,
    /// Who gave that answer, unless it came from a table or a run.
    pub labeller: Option<String>,
    /// When a labeller last said anything of the row, in UTC.
    pub time: Option<String>,
    /// What each labeller said.
    pub opinions: Vec<Opinion>,
    /// Whether they differ, and nobody has settled it.
    pub disputed: bool,
    /// Their notes.
    pub notes: Vec<Note>,
}

/// One cell of a row.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Field {
    /// The column.
    pub name: String,
    /// How to show it.
    pub kind: FieldKind,
    /// The cell, as text.
    pub value: String,
    /// For a text with influential words: all of it again, cut into pieces. Otherwise empty.
    pub pieces: Vec<Piece>,
}

/// How to show a [`Field`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// A number, a category or anything else that is short.
    Value,
    /// Prose.
    Text,
    /// An image, which [`Desk::picture`](crate::Desk::picture) gives.
    Image,
    /// A molecule, of which [`Desk::picture`](crate::Desk::picture) gives a drawing.
    Molecule,
}

/// A stretch of a text.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Piece {
    /// Its characters.
    pub text: String,
    /// Up to 1 for a word that speaks for the guess, or in a search for a hit; down to −1 for one against it, and else 0.
    pub weight: f32,
}

impl Field {
    fn new(name: &str, role: Option<Role>, cell: &str) -> Self {
        let (kind, value) = match role {
            Some(Role::Image) => (FieldKind::Image, cell),
            Some(Role::Pixel) => (FieldKind::Image, ""),
            Some(Role::Molecule) => (FieldKind::Molecule, cell),
            Some(Role::Text) => (FieldKind::Text, cell),
            _ if cell.chars().nth(LONGEST_VALUE).is_some() => (FieldKind::Text, cell),
            None if cell.split_whitespace().nth(MOST_WORDS).is_some() => (FieldKind::Text, cell),
            _ => (FieldKind::Value, cell),
        };
        Self { name: name.into(), kind, value: value.into(), pieces: Vec::new() }
    }
}

/// The columns worth showing, with their roles. The first pixel stands for the picture that all make up.
fn shown(table: &Table, settings: &Settings) -> Vec<(usize, Option<Role>)> {
    let mut has_pixel = false;
    let column = |(column, name): (usize, String)| match settings.columns.get(&name).copied() {
        Some(Role::Embedding) => None,
        Some(Role::Pixel) if std::mem::replace(&mut has_pixel, true) => None,
        None | Some(Role::Ignored) if settings.id.as_ref() == Some(&name) => None,
        role => Some((column, role)),
    };
    table.names().into_iter().enumerate().filter_map(column).collect()
}

impl Desk {
    /// The image or drawing of one of a card's fields, unless its cell is blank or cannot be read.
    pub fn picture(&self, id: String, column: String) -> Result<Option<Picture>> {
        self.reader.call(move |learner| {
            let row = learner.row_named(&id)?;
            Ok(learner.pictures(row.index())?.into_iter().find(|picture| picture.column == column))
        })
    }
}

impl Learner {
    /// These rows with all that has been said of them.
    pub(super) fn cards(&mut self, rows: &[RowId]) -> Result<Vec<Card>> {
        let (ids, table) = (self.ids()?.of(rows)?, take(self.project.pool(), rows)?);
        let mut shown = shown(&table, &self.settings);
        let more_fields = shown.split_off(MOST_FIELDS.min(shown.len())).len();
        let column = |(column, role)| Ok((table.name(column), role, table.text(column)?));
        let columns = shown.into_iter().map(column).collect::<Result<Vec<_>>>()?;
        let ledger = self.project.ledger();
        let card = |(at, (id, &row)): (usize, (String, &RowId))| {
            let field = |(name, role, cells): &(String, _, Text)| Field::new(name, *role, cells.get(at));
            let fields = columns.iter().map(field).collect();
            let card = Card { id, fields, more_fields, answer: in_force(ledger, row), ..Card::default() };
            let Some(voices) = ledger.team().voices.get(&row) else { return card };
            Card {
                labeller: voices.owner.clone(),
                time: Some(voices.time.clone()),
                opinions: voices.opinions.clone(),
                disputed: is_disputed(ledger, row),
                notes: voices.notes.clone(),
                ..card
            }
        };
        Ok(ids.into_iter().zip(rows).enumerate().map(card).collect())
    }

    /// These rows as questions for one labeller: with nothing that others have said, and once an audit
    /// has begun with nothing that the model thinks.
    pub(super) fn questions_for(
        &mut self,
        labeller: &str,
        rows: &[RowId],
        mut hints: HashMap<RowId, Hint>,
    ) -> Result<Vec<Card>> {
        let cards = self.cards(rows)?;
        let ledger = self.project.ledger();
        let question = |(Card { id, fields, more_fields, mut notes, .. }, row): (Card, &RowId)| {
            notes.retain(|note| note.labeller == labeller);
            let mut card = Card { id, fields, more_fields, notes, ..Card::default() };
            match ledger.standing(*row) {
                _ if ledger.is_frozen() => card.reason = Some(CHECK.into()),
                Some(Standing::Pending { asked, .. }) => {
                    let logged = asked.guess.clone().map(|(class, p)| Guess { class, probability: p as f32 });
                    let bare = || Hint { guesses: Vec::from_iter(logged), ..Hint::default() };
                    let Hint { guesses, mut pieces } = hints.remove(row).unwrap_or_else(bare);
                    for field in &mut card.fields {
                        field.pieces = pieces.remove(&field.name).unwrap_or_default();
                    }
                    card.guesses = guesses;
                    card.reason = Some(asked.reason.clone());
                }
                _ => card.reason = Some(SECOND_OPINION.into()),
            }
            card
        };
        Ok(cards.into_iter().zip(rows).map(question).collect())
    }
}
