//! What the text of one cell means.

pub(crate) mod date;
pub(crate) mod decimal;
pub(crate) mod formula;
pub(crate) mod number;

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use self::date::{Date, Order};
use self::number::Mark;

/// Text in Unicode's composed form. macOS and some exports write `é` as `e` and an accent, which looks the same.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// A cell with ASCII in place of the full-width digits and signs of an East Asian keyboard, if it has any.
fn narrowed(cell: &str) -> Option<String> {
    let narrow =
        |wide: char| char::from_u32(u32::from(wide).checked_sub(0xfee0)?).filter(char::is_ascii_graphic);
    let has_any = !cell.is_ascii() && cell.chars().any(|character| narrow(character).is_some());
    has_any.then(|| cell.chars().map(|character| narrow(character).unwrap_or(character)).collect())
}

/// Whether a cell says that its value is missing. This is for features only: `NA` is a valid id or class.
pub fn is_blank(cell: &str) -> bool {
    let cell = cell.trim();
    const SPELLINGS: [&str; 8] = ["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null"];
    cell.len() <= 4 && SPELLINGS.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}

/// Whether a trimmed cell among numbers or dates says so. Among categories, `None` may well be a level.
pub(crate) fn is_blank_quantity(cell: &str) -> bool {
    const SPELLINGS: [&str; 16] = [
        "-", "--", "\u{2013}", "\u{2014}", ".", "None", "nil", "NaT", "n.a.", "missing", "\\N", "#DIV/0!",
        "#VALUE!", "#NUM!", "#REF!", "#NAME?",
    ];
    is_blank(cell) || SPELLINGS.iter().any(|spelling| spelling.eq_ignore_ascii_case(cell))
}

/// Whether two cells can be the same number or date, as `1234.5` and `1.234,50` are, or two kinds of blank.
pub fn same_quantity(first: &str, second: &str) -> bool {
    let (first, second) = (first.trim(), second.trim());
    let numbers = |cell| [Mark::Point, Mark::Comma].map(|mark| number::parse(cell, mark));
    let dates =
        |cell| [Order::DayFirst, Order::MonthFirst].map(|order| Date::parse(cell)?.value(Some(order)));
    let meet = |ours: [Option<f64>; 2], theirs: [_; 2]| {
        ours.iter().any(|value| value.is_some() && theirs.contains(value))
    };
    is_blank_quantity(first) && is_blank_quantity(second)
        || meet(numbers(first), numbers(second))
        || meet(dates(first), dates(second))
}

#[cfg(test)]
mod tests {
    use super::same_quantity;

    #[test]
    fn a_respelled_quantity_is_the_same_and_no_other_is() {
        for (first, second) in
            [("-1234.5", "(1.234,50)"), ("1234", "1,234"), ("2024-01-05", "5 Jan 2024"), ("", "-")]
        {
            assert!(same_quantity(first, second), "{first}");
        }
        for (first, second) in
            [("5", "5.4"), ("2024-01-05", "1/6/24"), ("red", "red"), ("1", "1970-01-02"), ("0", "")]
        {
            assert!(!same_quantity(first, second), "{first}");
        }
    }
}
