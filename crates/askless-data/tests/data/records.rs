//! Workbooks, JSON Lines, RIS, LIBSVM and files of lines.

use askless_data::{ReadOptions, Result, Table, WriteOptions, read_bytes, write_bytes};
use fastrand::Rng;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{assert_fails, assert_noted, cells, csv, fit, lines, rows, written};

fn file(name: &str, contents: impl AsRef<[u8]>) -> Result<Table> {
    read_bytes(name, contents.as_ref().to_vec(), &ReadOptions::default())
}

fn saved(table: &Table, extension: &str) -> Vec<u8> {
    write_bytes(table, extension, &WriteOptions::default()).unwrap()
}

const AWKWARD: &str = "id,title,abstract,dose,size,answer\n\
    007,'=1+1,\"a, \"\"b\"\"\u{b}c _x000D_\",1.10,1.5,\n\
    1E5,'@SUM(A1) é,ER  - TY  - JOUR,1.1,-2,\n\
    12345678901234567890,''=2,,2,,yes\n";

#[test]
fn every_format_gives_back_the_exact_text() {
    let table = csv(AWKWARD);
    for extension in ["xlsx", "jsonl", "parquet", "ris"] {
        // With no name, the contents must show the format.
        let again = file("standard input", saved(&table, extension)).unwrap();
        for name in table.names() {
            assert_eq!(cells(&again, &name), cells(&table, &name), "{extension}");
        }
    }
    let json = String::from_utf8(saved(&table, "jsonl")).unwrap();
    assert!(
        json.starts_with(r#"{"id":"007","title":"=1+1","#) && json.contains(r#""size":1.5,"answer":null}"#),
        "{json}"
    );
    let long = csv(format!("a,b\n1,{}\n", "x".repeat(40_000)));
    assert_fails(write_bytes(&long, "xlsx", &WriteOptions::default()), "row 1 of column \"b\" has over");
}

#[test]
fn a_workbook_as_a_lab_keeps_it() {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Plate 1").unwrap();
    let sheet = book.add_worksheet().set_name("Results").unwrap();
    sheet.write(1, 1, "Run of 3 May").unwrap().write_row(3, 1, ["well", "dose", "made", "remark"]).unwrap();
    sheet.write(4, 2, "(mg)").unwrap();
    let (day, format) =
        (ExcelDateTime::from_ymd(2024, 1, 31).unwrap(), Format::new().set_num_format("dd/mm/yy"));
    for (row, well, dose) in [(5, "A1", 1.234), (7, "A2", 2.345)] {
        sheet.write(row, 1, well).unwrap().write(row, 2, dose).unwrap().write(row, 4, "1,5\n").unwrap();
        sheet.write_with_format(row, 3, &day, &format).unwrap();
    }
    let bytes = book.save_to_buffer().unwrap();
    let table = file("b.xlsx", &bytes).unwrap();
    assert_eq!(
        written(&table),
        "well,dose,made,remark\nA1,1.234,2024-01-31,\"1,5\n\"\nA2,2.345,2024-01-31,\"1,5\n\"\n"
    );
    assert_eq!(
        (table.numbers(1).unwrap(), table.place(1).to_string()),
        (vec![1.234, 2.345], "b.xlsx, line 8".into())
    );
    assert_noted(table.notes(), "\"b.xlsx#Cover\"");
    assert_noted(table.notes(), "line 5: this row holds units");

    let sheet = |name: &str| {
        read_bytes("b.xlsx", bytes.clone(), &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert_eq!(sheet("cover").unwrap().names(), ["Plate 1"]);
    assert_fails(sheet("Other"), "only [\"Cover\", \"Results\"]");
    assert_fails(file("b.xlsx", &bytes[..500]), "b.xlsx cannot be read as a workbook");
    assert_eq!(written(&file("reader.xls", "a\tb\n1\t2\n").unwrap()), "a,b\n1,2\n");
}

#[test]
fn a_first_row_with_gaps_is_not_taken_for_units() {
    for first in ["unknown,S1", "<0.1,", "?,", "12o,"] {
        assert_eq!(csv(format!("dose,sample\n{first}\n1,S2\n2,S3\n")).rows(), 3, "{first}");
    }
    assert_eq!(written(&csv("id,t\n,-\na,2\nb,4\n")), "id,t\na,2\nb,4\n");
    assert_eq!(written(&csv("t;mass\n°C;kg\n1;2\n3;4\n")), "t,mass\n1,2\n3,4\n");
}

#[test]
fn json_keeps_order_and_types_and_names_a_bad_line() {
    let text =
        "{\"z\": 1, \"ok\": true, \"v\": [1.5, 2]}\r\n\r\n{\"a\": \"1\", \"z\": null, \"o\": {\"k\": 1}}\n";
    let table = file("t.jsonl", text).unwrap();
    let expected = r#"{"z":1,"ok":true,"v":[1.5, 2.0],"a":1,"o":null}"#;
    assert!(saved(&table, "jsonl").starts_with(expected.replace("\"a\":1", "\"a\":null").as_bytes()));
    assert_eq!(
        (cells(&table, "o")[1].as_str(), table.place(1).to_string()),
        ("{\"k\": 1}", "t.jsonl, line 3".into())
    );
    assert_eq!(written(&file("t.json", "[{\"a\": 1},\n {\"a\": 2}]").unwrap()), "a\n1\n2\n");
    assert_fails(file("t.jsonl", "{\"a\": 1}\n{\"a\": }\n"), "line 2 cannot be read as JSON");
    assert_fails(file("t.jsonl", "{\"a\": 1}\n[1]\n"), "line 2 cannot be read as JSON");
    assert_fails(file("t.jsonl", "{\"a\": NaN}"), "so write null");
    assert_fails(file("t.jsonl", "{\"a\": 1, \"a\": 2}"), "twice");
}

const RIS: &str = "Provider: a library\n\n1.\nTY  - JOUR\nT1  - Herons\nAU  - Ames, A.\nAU  - Bell, B.\n\
    AB  - They fish\nUK - wide.\nKW  - birds\nwater\nVL  - 4\nER  -\n\nTY  - BOOK\nTI  - Wrens\nN1  - one\nN1  - two\nER  - \n";

#[test]
fn ris_keeps_every_field_and_notes_what_is_in_no_record() {
    let table = file("t.ris", RIS).unwrap();
    let expected = "title,abstract,type,authors,keywords,VL,notes\n\
        Herons,They fish UK - wide.,JOUR,\"Ames, A.; Bell, B.\",birds; water,4,\nWrens,,BOOK,,,,\"one\ntwo\"\n";
    assert_eq!(written(&table), expected);
    assert_eq!(table.notes(), ["t.ris, line 1: \"Provider: a library\" is in no record, and is left out"]);
    assert_eq!(written(&file("t.txt", saved(&table, "ris")).unwrap()), expected);
    assert_noted(file("t.ris", &RIS[..RIS.len() - 8]).unwrap().notes(), "line 15: the last record has no ER");
    assert_fails(file("t.ris", "a,b\n1,2\n"), "no line starts with a tag");
}

#[test]
fn libsvm_rows_need_not_mention_the_same_features() {
    let narrow = file("t.txt", "+1 1:0.5 3:2 # first\n-1 2:1\n-1 3:1 1:4\n").unwrap();
    assert_eq!(written(&narrow), "label,x1,x2,x3\n+1,0.5,0,2\n-1,0,1,0\n-1,4,0,1\n");
    let wide = file("t.svm", "+1 1:0.5 3000:2\n-1 2:1\n").unwrap();
    for pool in [narrow, wide].map(|table| table.without(&["label"]).unwrap()) {
        let (encoder, encoded) = fit(&pool);
        for new in ["0 2:1\n", "0 2:1 9:0\n", "0 2:1 5000:7\n"] {
            let new = file("new.svm", new).unwrap().without(&["label"]).unwrap();
            assert_eq!(rows(&encoder.encode(&new).unwrap().features)[0], rows(&encoded.features)[1]);
            assert_eq!(
                Table::concat(&[pool.clone(), new.conformed(&pool, &[]).unwrap()]).unwrap().width(),
                pool.width()
            );
        }
    }
    assert_fails(file("t.svm", "1 1:1\n1 2:x\n"), "line 2 cannot be read as LIBSVM: \"2:x\"");
    assert_fails(file("t.svm", "1 99999999999:1\n"), "limit");
    assert_eq!(
        cells(&file("t.svm", lines("0 1:1", 30, |row| format!("0 1:{row}"))).unwrap(), "label"),
        [""; 31]
    );
}

#[test]
fn a_line_may_be_a_text_or_a_molecule() {
    let texts = [
        "Well, that was a long wait",
        "The heron did not move",
        "\"Go on\" she said",
        "Nothing else came by",
    ];
    assert_eq!(cells(&file("t.txt", texts.join("\r")).unwrap(), "text"), texts);
    assert_eq!(file("t.txt", "id,remark\n1,a heron flew by\n2,the wren sang on\n").unwrap().width(), 2);
    let molecules = file("t.smi", "SMILES Name\nCCO ethyl alcohol\nc1ccccc1\n").unwrap();
    assert_eq!(written(&molecules), "smiles,name\nCCO,ethyl alcohol\nc1ccccc1,\n");
}

#[test]
fn a_damaged_file_is_a_table_or_an_error_that_names_it() {
    let (table, mut random) = (csv(AWKWARD), Rng::with_seed(0));
    let whole = ["xlsx", "jsonl", "ris"].map(|extension| (extension, saved(&table, extension)));
    for (extension, bytes) in whole.into_iter().chain([("svm", b"1 1:2 700:3\n0 2:1\n".into())]) {
        for _ in 0..200 {
            let mut bytes = bytes.clone();
            let (at, from) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
            bytes[at] = if random.bool() { bytes[from] } else { random.u8(..) };
            if let Err(error) = file(&format!("t.{extension}"), bytes) {
                assert!(error.to_string().starts_with("t."), "{error}");
            }
        }
    }
}
