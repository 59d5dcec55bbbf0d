//! The crate through its public interface.

mod columns;
mod content;
mod delimited;
mod features;
mod formats;
mod fuzz;
mod large;
mod limits;
mod matrices;
mod public_files;
mod records;
mod store;
mod tables;
mod windows;

use std::collections::BTreeMap;
use std::sync::Arc;

use askless_core::{Features, Matrix};
use askless_data::{
    EncodeOptions, Encoded, Encoder, ReadOptions, Result, Table, WriteOptions, read_bytes, write_csv,
};

fn try_csv(text: impl AsRef<[u8]>) -> Result<Table> {
    read_bytes("t.csv", text.as_ref().to_vec(), &ReadOptions::default())
}

#[track_caller]
fn csv(text: impl AsRef<[u8]>) -> Table {
    try_csv(text).unwrap()
}

fn written(table: &Table) -> String {
    let mut out = Vec::new();
    write_csv(table, &mut out, &WriteOptions::default()).unwrap();
    String::from_utf8(out).unwrap()
}

fn cells(table: &Table, name: &str) -> Vec<String> {
    table.text(table.require(name).unwrap()).unwrap().iter().map(str::to_owned).collect()
}

fn matrix<T: askless_data::Element + Send + Sync>(values: Vec<T>, columns: usize) -> Table {
    let rows = values.len() / columns;
    Table::from_matrix("X", Arc::new(values), rows, columns).unwrap()
}

fn offline() -> EncodeOptions {
    EncodeOptions { embed: vec!["none".into()], ..EncodeOptions::default() }
}

#[track_caller]
fn fit(pool: &Table) -> (Encoder, Encoded) {
    Encoder::fit_with(pool, &BTreeMap::new(), &[], &offline()).unwrap()
}

/// Each row's features, all blocks side by side.
fn rows(features: &Features) -> Vec<Vec<f32>> {
    let row = |row| {
        let blocks = features.blocks().iter().flat_map(move |block| match &block.matrix {
            Matrix::Dense(dense) => dense.row(row).to_vec(),
            Matrix::Sparse(sparse) => {
                let (mut all, (indices, values)) = (vec![0.0; sparse.columns()], sparse.row(row));
                indices.iter().zip(values).for_each(|(&index, &value)| all[index as usize] = value);
                all
            }
        });
        blocks.collect()
    };
    (0..features.rows()).map(row).collect()
}

/// A header, and a line for each row number.
fn lines(header: &str, rows: usize, line: impl FnMut(usize) -> String) -> String {
    std::iter::once(header.to_owned()).chain((0..rows).map(line)).map(|line| line + "\n").collect()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn assert_noted(notes: &[String], words: &str) {
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
}
