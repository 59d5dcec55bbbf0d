//! Public data sets, byte for byte as their sources hold them. They are not part of the repository.

use std::collections::BTreeMap;
use std::path::Path;

use askless_data::{Encoder, ReadOptions, Role, read};

/// The file, its answer column, its rows, and how many columns are numbers, categories and texts.
const FILES: [(&str, &str, usize, [usize; 3]); 11] = [
    ("messy/winequality-red.csv", "quality", 1599, [11, 0, 0]),
    ("messy/bank-additional.csv", "y", 4119, [10, 10, 0]),
    ("messy/Daily_Demand_Forecasting_Orders.csv", "Target (Total orders)", 60, [12, 0, 0]),
    ("messy/horse-colic.csv", "x23", 300, [27, 0, 0]),
    ("messy/Perovskite_dataset.csv", "Instability index", 139, [3, 0, 0]),
    ("messy/sms.tsv", "", 5574, [0, 1, 1]),
    ("messy/ENB2012_data.xlsx", "", 768, [10, 0, 0]),
    ("messy/Concrete_Data.xls", "", 1030, [9, 0, 0]),
    ("messy/heart-svmstyle.txt", "label", 270, [13, 0, 0]),
    ("messy/schoot-lgmm-ptsd-included-2.ris", "", 38, [0, 0, 3]),
    ("tabular/adult.csv.gz", "label", 48842, [6, 8, 0]),
];

#[test]
fn public_files_are_read_whole_and_in_their_roles() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.exists() {
        return eprintln!("skipped: there is no ../shared/data");
    }
    for (name, answer, rows, roles) in FILES {
        let pool = read(&folder.join(name), &ReadOptions::default()).unwrap();
        let (encoder, encoded) =
            Encoder::fit_with(&pool, &BTreeMap::new(), &[answer], &crate::offline()).unwrap();
        let count = |role| encoder.readings().iter().filter(|reading| reading.role == role).count();
        assert_eq!(
            (pool.rows(), [Role::Number, Role::Category, Role::Text].map(count)),
            (rows, roles),
            "{name}"
        );
        assert_eq!(encoded.notes, [""; 0], "{name}");
    }
}
