//! From tables to the features that a project's settings ask for.

use askless_core::{Features, Interrupt, Pool, Summary};
use askless_data::{EncodeOptions, Encoded, Encoder, Reading, Role, Table};

use crate::wording::listed;
use crate::{Result, Settings, custom};

/// A pool's features, and the rule that gives other rows theirs.
#[derive(Clone)]
pub(crate) struct Encoding {
    pub encoder: Encoder,
    pub pool: Pool,
}

impl Encoding {
    /// Learns how to read a pool's columns, and reads them. What the user should hear of joins `notes`.
    pub fn fit(rows: &Table, settings: &Settings, notes: &mut Vec<String>) -> Result<Self> {
        let Settings { mut embed, images, interrupt, .. } = settings.clone();
        // The caller's own model is likely to read texts and images itself.
        if embed.is_empty() && settings.model.is_custom() {
            embed.push("none".into());
        }
        let options = EncodeOptions { embed, images, interrupt, scratch: None };
        let (mut encoder, encoded) =
            Encoder::fit_with(rows, &settings.roles(rows), &[settings.id_column()], &options)?;
        if settings.stream {
            encoder.forgive_odd_cells();
        }
        notes.extend(encoded.notes);
        notes.extend(left_out(encoder.readings()));
        let features = with_rows(encoded.features, &encoder, rows, custom::wanted(settings))?;
        Ok(Self { encoder, pool: Pool::new(features)? })
    }

    /// Puts together what the cache kept.
    pub fn restore(
        features: Features,
        (encoder, summary): (Encoder, Summary),
        rows: &Table,
        settings: &Settings,
    ) -> Result<Self> {
        let features = with_rows(features, &encoder, rows, custom::wanted(settings))?;
        Ok(Self { encoder, pool: Pool::with_summary(features, summary)? })
    }
}

/// The features of rows that are not the pool's. `custom` says whether the caller's own model will see them.
pub(crate) fn encode(
    encoder: &Encoder,
    rows: &Table,
    custom: bool,
    interrupt: &Interrupt,
) -> Result<Encoded> {
    let options = EncodeOptions { interrupt: interrupt.clone(), ..EncodeOptions::default() };
    let Encoded { features, notes } = encoder.encode_with(rows, &options)?;
    Ok(Encoded { features: with_rows(features, encoder, rows, custom)?, notes })
}

/// A note on the columns that vary but were ignored without the user's saying so.
fn left_out(readings: &[Reading]) -> Option<String> {
    let inferred = |reading: &&Reading| {
        reading.role == Role::Ignored && !reading.provisional && !reading.detail.is_empty()
    };
    let columns = listed(
        readings.iter().filter(inferred).map(|reading| format!("{} ({})", reading.name, reading.detail)),
    );
    (!columns.is_empty()).then(|| format!("left out of the features: {columns}"))
}

fn with_rows(features: Features, encoder: &Encoder, rows: &Table, custom: bool) -> Result<Features> {
    if custom { custom::attach(features, encoder, rows) } else { Ok(features) }
}
