//! The checksum of an act, by which a changed answer is told from a given one.
//!
//! SQLite notices damage to its own structure, but not to a value. The checksum is of the columns as they are
//! stored and passes over empty ones, so a column that a later format adds at the end changes none.

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Result, Row, ToSql};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Default)]
pub(super) struct Seal {
    hash: u64,
    bytes: Vec<u8>,
}

impl Seal {
    /// Takes in a row that is about to be inserted.
    pub fn add_new(&mut self, values: &[&dyn ToSql]) -> Result<()> {
        for (column, value) in values.iter().enumerate() {
            match &value.to_sql()? {
                ToSqlOutput::Borrowed(value) => self.push(column, *value),
                ToSqlOutput::Owned(value) => self.push(column, value.into()),
                _ => {}
            }
        }
        self.end_row();
        Ok(())
    }

    /// Takes in the first `columns` of a stored row.
    pub fn add_stored(&mut self, row: &Row<'_>, columns: usize) -> Result<()> {
        (0..columns).try_for_each(|column| row.get_ref(column).map(|value| self.push(column, value)))?;
        self.end_row();
        Ok(())
    }

    fn push(&mut self, column: usize, value: ValueRef<'_>) {
        let (word, rest) = match value {
            ValueRef::Integer(whole) => (whole as u64, &[][..]),
            // SQLite keeps neither NaN nor the sign of a zero.
            ValueRef::Real(real) if !real.is_nan() => ((real + 0.0).to_bits(), &[][..]),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => (bytes.len() as u64, bytes),
            ValueRef::Null | ValueRef::Real(_) => return,
        };
        self.bytes.push(column as u8);
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.extend_from_slice(rest);
    }

    fn end_row(&mut self) {
        self.hash = xxh3_64_with_seed(&self.bytes, self.hash);
        self.bytes.clear();
    }

    pub fn checksum(&self) -> String {
        format!("{:016x}", self.hash)
    }
}
