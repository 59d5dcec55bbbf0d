//! A row as a person sees it.

use std::collections::HashMap;

use askless_core::RowId;
use serde::Serialize;
use utoipa::ToSchema;

use super::hints::{Guess, Hint};
use super::is_blind;
use crate::ids::take;
use crate::learner::teamwork::{in_force, is_disputed};
use crate::project::{Note, Opinion, Standing, Verdict};
use crate::{Learner, Result};

/// Nobody reads more columns than this.
const MOST_FIELDS: usize = 200;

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
    /// Up to 1 for a word that speaks for the model's guess, down to −1 for one against it, and else 0.
    pub weight: f32,
}

impl Learner {
    /// These rows with all that has been said of them.
    pub(super) fn cards(&mut self, rows: &[RowId]) -> Result<Vec<Card>> {
        let (ids, table) = (self.ids()?.of(rows)?, take(self.project.pool(), rows)?);
        let id = self.settings.id.as_deref().and_then(|id| table.find(id));
        let shown: Vec<usize> =
            (0..table.width()).filter(|&column| Some(column) != id).take(MOST_FIELDS).collect();
        let more_fields = table.width() - shown.len() - usize::from(id.is_some());
        let column = |&column: &usize| Ok((table.name(column), table.text(column)?));
        let columns = shown.iter().map(column).collect::<Result<Vec<_>>>()?;
        let ledger = self.project.ledger();
        let card = |(at, (id, &row)): (usize, (String, &RowId))| {
            let field = |(name, cells): &(String, askless_data::Text)| Field {
                name: name.clone(),
                kind: if cells.get(at).len() > 40 { FieldKind::Text } else { FieldKind::Value },
                value: cells.get(at).into(),
                pieces: Vec::new(),
            };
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

    /// These rows as questions for one labeller: with nothing that others have said, and during an audit
    /// with nothing that the model thinks.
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
                _ if is_blind(ledger) => {}
                Some(Standing::Pending { asked, .. }) => {
                    let logged = asked.guess.clone().map(|(class, p)| Guess { class, probability: p as f32 });
                    card.guesses = hints.remove(row).map_or(Vec::from_iter(logged), |hint| hint.guesses);
                    card.reason = Some(asked.reason.clone());
                }
                _ => card.reason = Some(SECOND_OPINION.into()),
            }
            card
        };
        Ok(cards.into_iter().zip(rows).map(question).collect())
    }
}
