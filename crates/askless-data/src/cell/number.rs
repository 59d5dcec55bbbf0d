//! Numbers as people write them: `1.5`, `1,5`, `1,234.5`, `1 234,5`, `(12)`, `12%`, `$12`.

use serde::{Deserialize, Serialize};

/// The decimal mark. It matters only for a cell such as `1,234`, which is a number under both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mark {
    #[default]
    Point,
    Comma,
}

impl Mark {
    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

/// The value of a cell, which may be infinite or NaN if it says so.
#[inline]
pub(crate) fn parse(cell: &str, mark: Mark) -> Option<f64> {
    if mark == Mark::Point
        && let Ok(value) = cell.parse()
    {
        return Some(value);
    }
    if let Some(narrow) = super::narrowed(cell) {
        return parse(&narrow, mark);
    }
    let cell = cell.trim();
    spelled(cell, mark).or_else(|| cell.parse().ok()).or_else(|| spelled(cell, mark.other()))
}

pub(crate) fn is_number(cell: &str) -> bool {
    parse(cell, Mark::Point).is_some()
}

/// The only decimal mark under which a cell is a number, if there is just one.
pub(crate) fn evidence(cell: &str) -> Option<Mark> {
    if !cell.bytes().any(|byte| matches!(byte, b'.' | b',')) {
        return None;
    }
    match (spelled(cell.trim(), Mark::Point), spelled(cell.trim(), Mark::Comma)) {
        (Some(_), None) => Some(Mark::Point),
        (None, Some(_)) => Some(Mark::Comma),
        _ => None,
    }
}

fn spelled(cell: &str, mark: Mark) -> Option<f64> {
    const MINUS: [char; 2] = ['-', '\u{2212}'];
    fn bare(text: &str) -> &str {
        text.trim_matches(|character: char| {
            matches!(character, '$' | '€' | '£' | '¥') || character.is_whitespace()
        })
    }
    if cell.len() > 64 || cell.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |rest| (rest, 100.0));
    let cell = bare(cell);
    let negative = (cell.strip_prefix(MINUS).or_else(|| cell.strip_suffix(MINUS)))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let digits = bare(negative.or_else(|| cell.strip_prefix('+')).unwrap_or(cell));
    let (whole, fraction) = digits.split_once(mark.character()).unwrap_or((digits, ""));
    if !is_grouped(whole, mark.other().character()) {
        return None;
    }
    let mut plain = [0; 65];
    let bytes = whole.bytes().filter(u8::is_ascii_digit).chain([b'.']).chain(fraction.bytes());
    let length = plain.iter_mut().zip(bytes).map(|(slot, byte)| *slot = byte).count();
    let value: f64 = str::from_utf8(&plain[..length]).ok()?.parse().ok()?;
    Some(if negative.is_some() { -value } else { value } / divisor)
}

/// Whether text is digits alone, or digits in groups of three.
fn is_grouped(whole: &str, separator: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split([separator, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
    let leads = |group: &str| digits(group) && (1..=3).contains(&group.len()) && !group.starts_with('0');
    digits(whole) || groups.next().is_some_and(leads) && groups.all(|group| digits(group) && group.len() == 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_give_their_value_under_either_mark() {
        let cases = [
            ("1.5", 1.5),
            (" 1,5 ", 1.5),
            ("0,125", 0.125),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("1,234,567", 1_234_567.0),
            ("1,5E-03", 0.0015),
            ("1e3", 1000.0),
            ("－１２．５", -12.5),
            ("\u{2212}5", -5.0),
            ("(5)", -5.0),
            ("5-", -5.0),
            ("-$1,200.50", -1200.5),
            ("12,5 %", 0.125),
        ];
        for (cell, value) in cases {
            assert_eq!([Mark::Point, Mark::Comma].map(|mark| parse(cell, mark)), [Some(value); 2], "{cell}");
        }
    }

    #[test]
    fn the_mark_decides_only_what_is_ambiguous() {
        assert_eq!(parse("1,234", Mark::Point), Some(1234.0));
        assert_eq!(parse("1,234", Mark::Comma), Some(1.234));
        assert_eq!(parse("1.234", Mark::Comma), Some(1234.0));
        assert_eq!(["1,234", "1,25", "1.25"].map(evidence), [None, Some(Mark::Comma), Some(Mark::Point)]);
    }

    #[test]
    fn other_text_is_no_number() {
        for cell in ["", "-", "$", "%", "1,2,3", "1.2.3", "12 34", "2024-01-15", "1-2", "12o", "--5", "1+1"] {
            assert_eq!(parse(cell, Mark::Point), None, "{cell}");
        }
    }
}
