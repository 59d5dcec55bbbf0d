//! Input past a stated limit is refused before it takes much memory.

use std::collections::BTreeMap;
use std::io::Write;

use askless_data::{
    Encoder, ReadOptions, Result, Table, WriteOptions, limits, read, read_bytes, write_bytes,
};
use flate2::Compression;
use flate2::write::GzEncoder;
use parquet::file::metadata::{ParquetMetaDataReader, ParquetMetaDataWriter};

use crate::{assert_fails, csv, offline};

fn file(name: &str, contents: impl Into<Vec<u8>>) -> Result<Table> {
    read_bytes(name, contents.into(), &ReadOptions::default())
}

fn small(extension: &str) -> Vec<u8> {
    write_bytes(&csv("a,b\n1,2\n3,4\n"), extension, &WriteOptions::default()).unwrap()
}

/// A gzip file of `start` and then so many mebibytes of one letter.
fn bomb(start: &[u8], mebibytes: usize) -> Vec<u8> {
    let member = |bytes: &[u8]| {
        let mut member = GzEncoder::new(Vec::new(), Compression::default());
        member.write_all(bytes).unwrap();
        member.finish().unwrap()
    };
    [member(start), member(&[b'x'; 1 << 20]).repeat(mebibytes)].concat()
}

#[test]
fn an_endless_row_is_refused_at_its_line() {
    assert_fails(
        file("t.csv.gz", bomb(b"a,b\n1,2\n3,", 4000)),
        "line 3: this row is longer than the limit of 32 MiB",
    );
}

#[test]
fn a_gzip_file_may_unpack_only_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let options = ReadOptions { scratch: Some(folder.path().into()), ..ReadOptions::default() };
    let limit = limits::unpacked_bytes(0);
    assert_fails(
        read_bytes("t.parquet.gz", bomb(b"PAR1", limit >> 20), &options),
        &format!("limit of {limit} bytes"),
    );
}

#[test]
fn a_text_that_is_read_whole_is_refused_by_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.ris");
    let mut ris = std::fs::File::create(&path).unwrap();
    ris.write_all("TY  - JOUR\nER  - \n".repeat(40).as_bytes()).unwrap();
    ris.set_len(limits::WHOLE_BYTES as u64 + 1).unwrap();
    assert_fails(read(&path, &ReadOptions::default()), "split it");
}

#[test]
fn parquet_that_would_decode_to_terabytes_is_refused_by_its_footer() {
    let mut bytes = small("parquet");
    let mut metadata = ParquetMetaDataReader::new()
        .parse_and_finish(&bytes::Bytes::from(bytes.clone()))
        .unwrap()
        .into_builder();
    let mut groups = metadata.take_row_groups();
    let chunk = &mut groups[0].columns_mut()[0];
    *chunk = chunk.clone().into_builder().set_num_values(1 << 40).build().unwrap();
    ParquetMetaDataWriter::new(&mut bytes, &metadata.set_row_groups(groups).build()).finish().unwrap();
    assert_fails(file("t.parquet", bytes), "bytes when decoded");
}

#[test]
fn a_workbook_may_be_neither_vast_unpacked_nor_vast_and_empty() {
    let mut bytes = small("xlsx");
    let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    assert_fails(file("t.xlsx", bytes), "bytes when unpacked");

    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write(0, 0, "a").unwrap().write(1, 0, 1).unwrap().write(9000, 9000, "x").unwrap();
    assert_fails(file("t.xlsx", book.save_to_buffer().unwrap()), "look for a stray one");
}

#[test]
fn an_arrays_header_is_not_taken_on_trust() {
    let npy = |header: &str| {
        [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat()
    };
    let shaped = |shape| npy(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n"));
    assert_fails(file("t.npy", shaped("(4000000000, 64)")), "too short");
    assert_fails(file("t.npy", shaped("(0, 100001)")), "limit of 100000 columns");
    assert_fails(file("t.npy", npy(&"(".repeat(200))), "its header");
    assert_fails(file("t.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}"), "its header");
}

#[test]
fn an_image_of_too_many_pixels_is_unreadable_by_its_header() {
    let folder = tempfile::tempdir().unwrap();
    let words = [0, 0, 54, 40, 13_000, 13_000, 24 << 16 | 1, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    for name in ["a.bmp", "b.bmp"] {
        std::fs::write(folder.path().join(name), [b"BM", words.as_flattened()].concat()).unwrap();
    }
    let pool = read(folder.path(), &ReadOptions::default()).unwrap();
    assert_fails(
        Encoder::fit_with(&pool, &BTreeMap::new(), &[], &offline()),
        "13000 x 13000 pixels, more than",
    );
}
