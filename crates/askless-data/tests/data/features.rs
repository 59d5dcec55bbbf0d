//! The values of the features, for the pool and for new rows.

use askless_core::{Kind, Matrix};
use askless_data::Encoder;

use crate::{assert_fails, assert_noted, csv, fit, lines, matrix, rows};

const POOL: &str = "weight,colour\n1,red\n2,blue\n?,red\n9,\n";

fn encode(encoder: &Encoder, text: &str) -> Vec<Vec<f32>> {
    rows(&encoder.encode(&csv(text)).unwrap().features)
}

#[test]
fn plain_decimals_are_read_to_the_last_bit_of_the_standard_parser() {
    let mut random = fastrand::Rng::with_seed(0);
    let cell = |_| {
        let mut cell: String = (0..random.usize(1..19)).map(|_| random.digit(10)).collect();
        if random.u8(..4) > 0 {
            cell.insert(random.usize(..=cell.len()), '.');
        }
        ["", "-", "+"][random.usize(..3)].to_owned() + &cell
    };
    let cells: Vec<String> = ["0.5".into()].into_iter().chain((0..20_000).map(cell)).collect();
    let found = csv(format!("x\n{}", cells.join("\n"))).numbers(0).unwrap();
    for (cell, found) in cells.iter().zip(found) {
        assert_eq!(found.to_bits(), cell.parse::<f64>().unwrap().to_bits(), "{cell}");
    }
    for odd in ["1.2.3", "1-2", "--1", "-.", "1:", "1/2", "1é", "1*", "1 2", "1>"] {
        assert!(csv(format!("x\n0.12345678901234567\n{odd}\n")).numbers(0).is_err(), "{odd}");
    }
}

#[test]
fn numbers_are_standardised_and_blanks_are_the_median_with_an_indicator() {
    let features = fit(&csv(POOL)).1.features;
    let scaled = |value: f64| ((value - 4.0) / (38.0_f64 / 3.0).sqrt()) as f32;
    // weight, weight is blank, then colour: blank, blue, red
    let expected = [
        [scaled(1.0), 0.0, 0.0, 0.0, 1.0],
        [scaled(2.0), 0.0, 0.0, 1.0, 0.0],
        [scaled(2.0), 1.0, 0.0, 0.0, 1.0],
        [scaled(9.0), 0.0, 1.0, 0.0, 0.0],
    ];
    assert_eq!(rows(&features), expected);
    let kinds: Vec<_> = features.blocks().iter().map(|block| block.kind).collect();
    assert_eq!(kinds, [Kind::Numbers, Kind::Indicators]);
}

#[test]
fn new_rows_are_encoded_like_the_pool_whatever_their_layout() {
    let (encoder, pool) = fit(&csv(POOL));
    let pool = rows(&pool.features);
    assert_eq!(encode(&encoder, POOL), pool);
    assert_eq!(encode(&encoder, "remark;COLOUR ;Weight\nhm; Blue;2,0\n"), [pool[1].clone()]);
    assert_eq!(encode(&encoder, "2,blue\n"), [pool[1].clone()]);
    assert_eq!(encode(&encoder, "weight,colour\n2,green\n"), [[pool[1][0], 0.0, 0.0, 0.0, 0.0]]);
    assert_eq!(encoder.encode(&csv("weight,colour\n")).unwrap().features.rows(), 0);
}

#[test]
fn an_encoder_survives_being_stored() {
    let (encoder, pool) = fit(&csv(POOL));
    let restored: Encoder = postcard::from_bytes(&postcard::to_stdvec(&encoder).unwrap()).unwrap();
    assert_eq!(encode(&restored, POOL), rows(&pool.features));
}

#[test]
fn the_wrong_table_is_refused_and_a_slip_is_named() {
    let (encoder, _) = fit(&csv(POOL));
    assert_fails(encoder.encode(&csv("mass,colour\n1,red\n")), "no column \"weight\"");
    assert_fails(encoder.encode(&csv("1,2,red\n")), "3 columns with no names, where the pool has 2");
    assert_fails(encoder.encode(&csv("weight,colour\nred,1\n")), "line 2: \"red\" in column \"weight\"");
    assert_noted(&encoder.encode(&csv("weight,colour\n1,red\n2kg,red\n")).unwrap().notes, "line 3: \"2kg\"");

    let (cased, _) = fit(&csv("T,t\n1,5\n2,3\n"));
    assert_fails(cased.encode(&csv("T\n1\n")), "no column \"t\"");
}

#[test]
fn units_and_offsets_do_not_change_the_features() {
    let features = |value: fn(f64) -> f64| {
        rows(&fit(&csv(lines("a", 50, |row| format!("{:e}", value((row * row % 17) as f64))))).1.features)
            .concat()
    };
    let plain = features(|value| value);
    for other in
        [features(|value| value * 1e-12), features(|value| value + 1e12), features(|value| value * 1e60)]
    {
        assert!(plain.iter().zip(other).all(|(plain, other)| (plain - other).abs() < 1e-5));
    }
}

#[test]
fn a_wild_value_stays_finite_and_spoils_no_other() {
    let pool =
        |last: &str| csv(lines("a", 100, |row| if row == 99 { last.into() } else { (row % 10).to_string() }));
    let (encoder, wild) = fit(&pool("1e50"));
    assert_eq!(rows(&wild.features), rows(&fit(&pool("9")).1.features));
    assert_eq!(encoder.readings()[0].detail, "1 far out of range and capped");

    let mostly_zero =
        |last: &str| csv(lines("a", 500, |row| ["2", "3", last].get(row).copied().unwrap_or("0").into()));
    assert_eq!(rows(&fit(&mostly_zero("1e50")).1.features), rows(&fit(&mostly_zero("3")).1.features));

    let extremes = "a\n1.7e308\n-1.7e308\ninf\n1e-320\n";
    encoder.encode(&csv(extremes)).unwrap().features.check_finite().unwrap();
    for text in [extremes, "a\n0\n0\n0\n0\n0\n0\n1e300\n", "a\n0\n1e-160\n"] {
        let features = fit(&csv(text)).1.features;
        features.check_finite().unwrap();
        assert_ne!(rows(&features).first(), rows(&features).last(), "{text}");
    }
}

#[test]
fn a_level_that_the_pool_lacks_is_named() {
    let (encoder, _) = fit(&csv("size,colour\n1.5,red\n2,blue\n4,red\n7,blue\n"));
    let notes = |text| encoder.encode(&csv(text)).unwrap().notes;
    assert_eq!(notes("size,colour\n1,RED\n2,\n"), [""; 0]);
    assert_noted(
        &notes("size,colour\n1,red\n2,rot\n3,blau\n"),
        "line 3: \"rot\" in column \"colour\" is none",
    );
}

#[test]
fn many_levels_are_sparse() {
    let pool = csv(lines("town,size", 3000, |row| format!("t{:03},{}", row % 300, ["1", "2", ""][row % 3])));
    let features = fit(&pool).1.features;
    let Matrix::Sparse(ones) = &features.blocks()[1].matrix else { panic!("dense") };
    assert_eq!((ones.columns(), ones.row(2999).0, ones.row(300).0), (301, &[0, 300][..], &[1][..]));
}

#[test]
fn an_array_and_a_file_of_the_same_numbers_agree_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut value =
        |column| if column == 1 && random.u8(..) < 9 { f64::NAN } else { random.f64() * 1e3 + 1e7 };
    let values: Vec<f64> =
        (0..30_000).map(|index| if index % 3 == 2 { 7.0 } else { value(index % 3) }).collect();
    let text = lines("a,b,c", 10_000, |row| {
        format!("{},{},{}", values[3 * row], values[3 * row + 1], values[3 * row + 2])
    });
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let from_file = on(1).install(|| rows(&fit(&csv(text)).1.features));
    assert_eq!(from_file, on(3).install(|| rows(&fit(&matrix(values, 3)).1.features)));
    assert_eq!(from_file[0].len(), 3);
}
