//! The pool's parts and the cache of features.

use std::fs;
use std::path::{Path, PathBuf};

use askless_data::{Encoder, Table, load_features, open_parts, save_features, write_part};

use crate::formats::typed;
use crate::matrices::{address, sparse};
use crate::{assert_fails, cells, csv, fit, lines, matrix, rows, written};

fn stored(folder: &Path, tables: &[Table]) -> Table {
    let paths: Vec<PathBuf> = (0..tables.len()).map(|part| folder.join(format!("{part}.arrow"))).collect();
    tables.iter().zip(&paths).for_each(|(table, path)| write_part(table, path).unwrap());
    open_parts("pool", &paths).unwrap()
}

fn long() -> Table {
    csv(lines("id,town,size", 5000, |row| format!("{row:05},t{},{}", row % 300, row % 11)))
}

#[test]
fn a_part_gives_back_its_table() {
    let folder = tempfile::tempdir().unwrap();
    let wide = csv(written(&matrix((0..700).collect::<Vec<i32>>(), 70)));
    let many_types = Table::concat(&[typed().take(&[1; 3000]).unwrap(), typed()]).unwrap();
    for table in
        [long(), wide, many_types, csv("a,b\n"), matrix(vec![0.5, 2.0], 1), sparse([1.0, 2.0, 3.0, 4.0])]
    {
        let pool = stored(folder.path(), std::slice::from_ref(&table));
        assert_eq!(written(&pool), written(&table));
        assert_eq!(pool.to_arrow().unwrap().0, table.to_arrow().unwrap().0);
    }
}

#[test]
fn several_parts_are_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let more = csv("size;id;town\n3;new;t1\n").conformed(&long(), &[]).unwrap();
    let pool = stored(folder.path(), &[long(), more]);
    assert_eq!(cells(&pool.take(&[5000, 0, 2048, 2047]).unwrap(), "id"), ["new", "00000", "02048", "02047"]);
    assert_eq!(rows(&fit(&pool).1.features), rows(&fit(&csv(written(&pool))).1.features));
}

#[test]
fn a_damaged_part_is_an_error_for_the_rows_that_it_touches() {
    let folder = tempfile::tempdir().unwrap();
    let path = [folder.path().join("0.arrow")];
    write_part(&long(), &path[0]).unwrap();
    let mut bytes = fs::read(&path[0]).unwrap();
    let cell = bytes.windows(5).rposition(|cell| cell == b"04999").unwrap();
    bytes[cell] = 0xff;
    fs::write(&path[0], &bytes).unwrap();
    let pool = open_parts("pool", &path).unwrap();
    assert_eq!(cells(&pool.take(&[7]).unwrap(), "id"), ["00007"]);
    assert_fails(pool.take(&[4999]), "0.arrow cannot be read");
    drop(pool);

    for length in [0, 5, bytes.len() / 2, bytes.len() - 1] {
        fs::write(&path[0], &bytes[..length]).unwrap();
        assert_fails(open_parts("pool", &path), "cut short");
    }
}

#[test]
fn cached_features_come_back_aligned_and_only_under_their_key() {
    let folder = tempfile::tempdir().unwrap();
    let (path, pool) = (folder.path().join("features"), long());
    let (encoder, encoded) = fit(&pool);
    assert!(load_features::<Encoder>(&path, "key", &pool).is_none());
    save_features(&path, "key", &encoded.features, &pool, &encoder).unwrap();
    let (features, restored) = load_features::<Encoder>(&path, "key", &pool).unwrap();
    assert_eq!((rows(&features), restored.readings()), (rows(&encoded.features), encoder.readings()));
    assert!(address(&features).addr().is_multiple_of(64));
    assert!(load_features::<Encoder>(&path, "other", &pool).is_none());
}

#[test]
fn a_matrix_whose_stored_width_has_changed_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = [folder.path().join("part")];
    for table in [matrix(vec![0.5_f32, 2.0, 1.0, 7.0, 3.0, 1.0, 2.0, 8.0], 4), sparse([1.0, 2.0, 3.0, 4.0])] {
        write_part(&table, &path[0]).unwrap();
        let mut bytes = fs::read(&path[0]).unwrap();
        // The footer has the width as text, after its length.
        let width = bytes.windows(6).rposition(|text| text == b"\x01\0\0\0\x34\0").unwrap() + 4;
        bytes[width] = b'2';
        fs::write(&path[0], bytes).unwrap();
        let fitted = open_parts("pool", &path).and_then(|pool| Encoder::fit(&pool, &Default::default(), &[]));
        assert!(fitted.is_err());
    }
}

#[test]
fn a_damaged_cache_is_a_miss() {
    let folder = tempfile::tempdir().unwrap();
    let (path, pool) = (folder.path().join("features"), matrix((0..16).map(f64::from).collect(), 2));
    save_features(&path, "key", &fit(&pool).1.features, &pool, &7_u8).unwrap();
    let sound = fs::read(&path).unwrap();
    for position in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[position] ^= 0x10;
        for bytes in [&flipped[..], &sound[..position]] {
            fs::write(&path, bytes).unwrap();
            assert!(load_features::<u8>(&path, "key", &pool).is_none(), "byte {position}");
        }
    }
}

#[test]
fn a_matrix_is_on_disk_once_and_scanned_there() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("features");
    for table in [matrix((0..40_000).map(|value| value as f32).collect(), 4), sparse([1.0, 2.0, 3.0, 4.0])] {
        let pool = stored(folder.path(), &[table]);
        let features = fit(&pool).1.features;
        save_features(&path, "key", &features, &pool, &()).unwrap();
        assert!(fs::metadata(&path).unwrap().len() < 64);
        let (cached, ()) = load_features(&path, "key", &pool).unwrap();
        assert_eq!(address(&cached), address(&features));
        assert!(address(&cached).addr().is_multiple_of(64));
    }
}
