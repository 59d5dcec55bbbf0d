//! Telling numbers that name a row from numbers that measure it.
//!
//! Files are often sorted by their answer, so a row's number predicts it well and new rows not at all.

use foldhash::HashSet;

use crate::values::Numbers;

/// A row number is known for one while at least one row in this many is left.
const SPARSEST: f64 = 10.0;
/// Measurements expected to have this many ties have none about once in 20,000 columns.
const TIES: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leak {
    /// Whole numbers under a name that says they are ids.
    Id,
    /// Ids that many rows share, such as a shop's: a category.
    SharedId,
    /// A run of whole numbers, none twice, in any order and perhaps with gaps.
    RowNumber,
}

/// What a column is, given its values in a sample of one row in `thinning`.
pub(super) fn find(name: &str, numbers: &Numbers, thinning: f64) -> Option<Leak> {
    let words = words(name);
    if names_an_id(&words) {
        let filled = numbers.iter().filter(|value| !value.is_nan());
        let whole =
            filled.map(|value| (value.fract() == 0.0).then_some(value as i64)).collect::<Option<Vec<_>>>()?;
        let distinct = whole.iter().collect::<HashSet<_>>().len();
        return match words.last() {
            _ if distinct < 2 => None,
            _ if 2 * distinct > whole.len() || words.starts_with(&["unnamed", "0"].map(String::from)) => {
                Some(Leak::Id)
            }
            Some(last) if last == "id" => Some(Leak::SharedId),
            _ => None,
        };
    }
    const MEASURES: [&str; 8] = ["age", "year", "month", "week", "day", "hour", "time", "dose"];
    let is_measure = words.iter().any(|word| MEASURES.contains(&word.trim_end_matches('s')));
    (!is_measure && is_row_number(numbers, thinning)).then_some(Leak::RowNumber)
}

/// The words of `customer_id` or `CustomerID`, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, character) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() || character == '#' { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn names_an_id(words: &[String]) -> bool {
    const ALONE: [&str; 12] =
        ["index", "idx", "row", "rowid", "rownum", "key", "no", "nr", "#", "serial", "uid", "identifier"];
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., "id"] | ["id", ..] | ["unnamed", ..] | ["index", "level", _] => true,
        ["row" | "record" | "serial" | "sample" | "case", "number" | "num" | "no" | "index"] => true,
        ["s" | "sl" | "sr", "no"] => true,
        [word] => ALONE.contains(&word) || is_fused_id(word),
        _ => false,
    }
}

/// `userid`, as a database spells it. Many a measurement ends in the same letters: `acid`, `paid`.
fn is_fused_id(word: &str) -> bool {
    const THINGS: [&str; 16] = [
        "account", "case", "client", "cust", "customer", "emp", "employee", "item", "member", "object",
        "order", "patient", "record", "sample", "subject", "user",
    ];
    word.strip_suffix("id").is_some_and(|thing| THINGS.contains(&thing))
}

/// Whether the filled cells count rows, of which some may have been taken out since.
fn is_row_number(numbers: &Numbers, thinning: f64) -> bool {
    let mut seen = HashSet::default();
    // Most columns have a fraction or a repeat within a few rows.
    let mut filled = numbers.iter().filter(|value| !value.is_nan());
    if !filled.all(|value| value.fract() == 0.0 && seen.insert(value as i64)) || seen.len() < 5 {
        return false;
    }
    let (first, last) =
        seen.iter().fold((i64::MAX, i64::MIN), |(first, last), &value| (first.min(value), last.max(value)));
    let (count, span) = (seen.len() as f64, last as f64 - first as f64 + 1.0);
    // Rows count from 0, 1 or 1001, or far beyond any year. A run from 20 to 80 is a setting that was swept.
    let counts_rows = |lost: i64| {
        (0..=1 + lost).contains(&first) || (1000..=1001 + lost).contains(&first) || first > 0 && last > 2200
    };
    if span == count {
        return counts_rows(0);
    }
    // So many measurements in so narrow a range would have ties. A sweep in steps has no neighbours.
    // A thin sample of a vast pool would have none either way, but it would not be in order.
    let is_in_order = || thinning > 1.0 && numbers.iter().filter(|value| !value.is_nan()).is_sorted();
    span <= SPARSEST * count * thinning
        && (count * count / (2.0 * span) >= TIES || is_in_order())
        && counts_rows((3.0 * span / count) as i64)
        && seen.iter().any(|&value| value < last && seen.contains(&(value + 1)))
}
