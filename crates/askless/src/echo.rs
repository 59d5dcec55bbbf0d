//! Whether a cell that came back in an answers file is the one that went out, after a trip through
//! a spreadsheet or a data-frame library.

/// Single precision's relative error, with room to spare: some tools keep no more.
const PRECISION: f64 = 1e-6;

/// Whether `echoed` is `original`, allowing for rounding, spacing, letter case and a respelled date.
///
/// A blank says nothing against the row: rows that were never asked may bring only an id and an answer.
pub(crate) fn agrees(original: &str, echoed: &str) -> bool {
    let (original, echoed) = (original.trim(), echoed.trim());
    if echoed.is_empty() || original == echoed {
        return true;
    }
    if askless_data::is_blank(original) && askless_data::is_blank(echoed) {
        return true;
    }
    // A comma may mark decimals or thousands.
    let readings =
        |text: &str| [text.replacen(',', ".", 1), text.replace(',', "")].map(|text| Shown::read(&text));
    let rounds_to = |exact: &Shown, shown: &Shown| {
        (exact.value - shown.value).abs() <= shown.step / 2.0 + PRECISION * exact.value.abs()
    };
    let (exact, shown) = (readings(original), readings(echoed));
    if exact.iter().flatten().any(|exact| shown.iter().flatten().any(|shown| rounds_to(exact, shown))) {
        return true;
    }
    // A defused formula keeps its apostrophe when the CSV file is saved as a workbook.
    let words = |text: &str| -> Vec<_> {
        askless_data::composed(text.trim_start_matches('\''))
            .split_whitespace()
            .map(str::to_lowercase)
            .collect()
    };
    words(original) == words(echoed)
        || askless_data::same_quantity(original, echoed)
        || date_parts(original).is_some_and(|parts| Some(parts) == date_parts(echoed))
}

/// A number as written, with the value of its last digit.
struct Shown {
    value: f64,
    step: f64,
}

impl Shown {
    fn read(text: &str) -> Option<Self> {
        let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Some(Self { value, step: 10_f64.powf(exponent.parse::<f64>().ok()? - decimals as f64) })
    }
}

/// The day, month and two-digit year of a date in digits, sorted, since locales order them differently.
fn date_parts(text: &str) -> Option<[u16; 3]> {
    let date = text.split([' ', 'T']).next()?;
    let parts = date.split(['-', '/', '.']).map(|part| part.parse::<u16>().ok().map(|number| number % 100));
    let mut parts: [u16; 3] = parts.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    parts.sort_unstable();
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::agrees;

    #[test]
    fn what_spreadsheets_do_is_allowed() {
        for (original, echoed) in [
            ("0.123456789", "0.1235"),
            ("123456789", "1.23E+08"),
            ("0.1", "0.10000000149011612"),
            ("5", "5.0"),
            ("007", "7"),
            ("2.5", "2,5"),
            ("1234.56", "1,235"),
            ("-1234.5", "(1 234,5)"),
            ("true", "TRUE"),
            ("two\r\nlines", "two\nlines"),
            ("2024-01-05", "1/5/24"),
            ("", "NA"),
            ("=1+1", "'=1+1"),
            ("café", "cafe\u{301}"),
            ("7", ""),
        ] {
            assert!(agrees(original, echoed), "{original} came back as {echoed}");
        }
    }

    #[test]
    fn another_value_is_not() {
        for (original, echoed) in [
            ("0.1234", "0.125"),
            ("5", "6"),
            ("5", "5.4"),
            ("red", "blue"),
            ("", "3"),
            ("2024-01-05", "1/6/24"),
        ] {
            assert!(!agrees(original, echoed), "{original} came back as {echoed}");
        }
    }
}
