//! Counts, lists and numbers in plain English, for messages.

/// `1 row`, `2 rows`, `3 classes`, `1,200 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// `1,234,567`.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// The first ten items, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(10).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", grouped(more)),
    }
}

/// Lines of cells, padded into columns.
pub fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().filter_map(|line| Some(line.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let padded = |line: &Vec<String>| {
        let cells: String = line
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.chars().count())))
            .collect();
        format!("{}\n", cells.trim_end())
    };
    lines.iter().map(padded).collect()
}

/// A number to three significant digits: `0.0123`, `1230`, `1.23e-7`.
pub fn rounded(value: f64) -> String {
    shortened(value, 3)
}

/// A number to at most so many significant digits.
pub(crate) fn shortened(value: f64, digits: usize) -> String {
    let short: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if short == 0.0 || (1e-4..1e7).contains(&short.abs()) { short.to_string() } else { format!("{short:e}") }
}

/// A cost or a budget: in full if it is whole, and otherwise rounded.
pub(crate) fn amount(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 { value.to_string() } else { rounded(value) }
}

/// A share as a percentage, to three significant digits.
pub fn percent(share: f64) -> String {
    format!("{}%", rounded(100.0 * share))
}
