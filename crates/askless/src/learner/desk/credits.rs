//! The columns of an export that say who answered, and what else labellers said.

use askless_core::RowId;
use askless_data::arrow_array::ArrayRef;
use askless_data::text_column;

use crate::names::{LABELLER, NOTE, OPINIONS};
use crate::project::{Ledger, Voices};

/// Those of the three that have anything to say.
pub(crate) fn columns(ledger: &Ledger, rows: &[RowId]) -> Vec<(String, ArrayRef)> {
    let voices = &ledger.team().voices;
    let column = |name: &str, cell: fn(&Voices) -> Option<String>| {
        let cells = rows.iter().map(|row| cell(voices.get(row)?));
        voices.values().any(|each| cell(each).is_some()).then(|| (name.into(), text_column(cells)))
    };
    let all =
        [column(LABELLER, |voices| voices.owner.clone()), column(OPINIONS, opinions), column(NOTE, notes)];
    all.into_iter().flatten().collect()
}

fn opinions(voices: &Voices) -> Option<String> {
    let said = voices.opinions.iter().map(|opinion| format!("{}: {}", opinion.labeller, opinion.answer));
    let is_shared = voices
        .opinions
        .iter()
        .any(|opinion| voices.owner.as_ref() != Some(&opinion.labeller) && opinion.answer.is_answer());
    is_shared.then(|| said.collect::<Vec<_>>().join("; "))
}

fn notes(voices: &Voices) -> Option<String> {
    match voices.notes.as_slice() {
        [] => None,
        [only] => Some(only.text.clone()),
        several => Some(
            several
                .iter()
                .map(|note| format!("{}: {}", note.labeller, note.text))
                .collect::<Vec<_>>()
                .join("; "),
        ),
    }
}
