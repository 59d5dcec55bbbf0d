//! Files longer than the few megabytes that are read at a time.

use std::fs;
use std::path::Path;

use askless_data::arrow_schema::DataType;
use askless_data::{ReadOptions, Result, Table, WriteOptions, open_parts, read, write, write_part};

use crate::{assert_fails, assert_noted, cells, lines};

/// Enough rows of about 4 kB for three windows, and for a file on disk.
const ROWS: usize = 2400;

fn filler(row: usize) -> String {
    "x".repeat(3900 + row % 200)
}

fn spooled(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> Result<Table> {
    fs::write(folder.join(name), contents).unwrap();
    let options =
        ReadOptions { scratch: Some(folder.into()), apart: vec!["answer".into()], ..Default::default() };
    read(&folder.join(name), &options)
}

#[test]
fn cells_and_lines_survive_the_ends_of_windows() {
    let folder = tempfile::tempdir().unwrap();
    // Nearly all line ends are inside a quoted cell, so windows and segments end there.
    let remark = |row| format!("{}\r\nsay \"é\"", filler(row));
    let line = |row| format!("{row},a{},\"{}\"\r", row % 2, remark(row).replace('"', "\"\""));
    let table =
        spooled(folder.path(), "t.csv", lines("id,Answer,remark\r", ROWS, line) + ",,\r\n\r\n").unwrap();
    assert_eq!(table.names(), ["id", "Answer", "remark"]);
    assert!(cells(&table, "remark").into_iter().eq((0..ROWS).map(remark)));
    assert!(table.place(ROWS - 1).to_string().ends_with(&format!("line {}", 2 * ROWS)));
    assert_noted(table.notes(), "a blank row at the end");

    // The table owes nothing to the file any more, and its own has no name until it becomes a part.
    fs::write(folder.path().join("t.csv"), "").unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    for (name, rows) in [("all", table.clone()), ("pool", table.without(&["answer"]).unwrap())] {
        let path = [folder.path().join(name)];
        write_part(&rows, &path[0]).unwrap();
        let part = open_parts("pool", &path).unwrap();
        assert_eq!((part.names(), cells(&part, "id")), (rows.names(), cells(&table, "id")));
    }

    let path = folder.path().join("t.parquet");
    write(&table, &path, &WriteOptions::default()).unwrap();
    let again = spooled(folder.path(), "t.parquet", fs::read(&path).unwrap()).unwrap();
    assert!(cells(&again, "remark") == cells(&table, "remark"));
}

#[test]
fn what_comes_late_in_a_file_is_read_as_if_it_came_early() {
    let folder = tempfile::tempdir().unwrap();
    let start = lines("size,remark", ROWS / 2, |row| format!("1,{}", filler(row))).into_bytes();
    let ending = |end: &[u8]| spooled(folder.path(), "t.csv", [&start, end].concat());
    let table = ending(b"2,caf\xe9 cr\xe8me\nsize,remark\n1202,Total\n").unwrap();
    assert_eq!(cells(&table, "remark").last().unwrap(), "café crème");
    for note in ["windows-1252", "line 1203: this repeats", "line 1204: this row holds totals"] {
        assert_noted(table.notes(), note);
    }
    assert_fails(ending(b"2,a,b\n"), "line 1202: the header has 2 cells");
    assert_fails(ending(b"2,\"a\n3,b\n"), "line 1202: a stray quotation mark");
}

#[test]
fn json_keys_and_fractions_may_come_late() {
    let folder = tempfile::tempdir().unwrap();
    let object = |row| format!("{{\"size\": {row},\n\"remark\": \"{}\", \"late\": null}}", filler(row));
    let text = lines("", ROWS, object) + "{\"size\": 0.5, \"late\": true, \"new\": \"yes\"}";
    let table = spooled(folder.path(), "t.jsonl", text).unwrap();
    let schema = table.to_arrow().unwrap().0;
    let types: Vec<_> = schema.fields().iter().map(|field| field.data_type().clone()).collect();
    assert_eq!(types, [DataType::Float64, DataType::Utf8, DataType::Boolean, DataType::Utf8]);
    assert!(cells(&table, "size").into_iter().eq((0..ROWS).map(|row| row.to_string()).chain(["0.5".into()])));
    assert_eq!(cells(&table, "new")[ROWS - 1..], ["", "yes"]);
    assert!(table.place(ROWS).to_string().ends_with(&format!("line {}", 2 * ROWS + 2)));
}
