//! Text that is exactly a column of numbers, for the formats that tell numbers from text.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array};

use super::Text;

/// The number that a cell spells in the shortest way, or with `.0`. `007`, `1.10` and `1E5` may be names, and a
/// spreadsheet keeps only fifteen digits of a whole number.
pub(crate) fn number(cell: &str) -> Option<f64> {
    let value: f64 = cell.parse().ok().filter(|value: &f64| value.is_finite())?;
    let is_scientific = cell.contains("e-") || cell.contains("e+");
    let is_exact = value.to_string() == cell.strip_suffix(".0").unwrap_or(cell) && value.abs() < 1e15;
    (is_scientific || is_exact).then_some(value)
}

/// The column as integers or floats, if it has some numbers and nothing else but empty cells.
pub(crate) fn numbers(cells: &Text) -> Option<ArrayRef> {
    let values = cells.iter().map(|cell| if cell.is_empty() { Some(None) } else { number(cell).map(Some) });
    let values: Vec<Option<f64>> = values.collect::<Option<_>>()?;
    values.iter().flatten().next()?;
    Some(match cells.iter().any(|cell| cell.contains(['.', 'e'])) {
        true => Arc::new(Float64Array::from(values)),
        false => {
            Arc::new(values.into_iter().map(|value| value.map(|value| value as i64)).collect::<Int64Array>())
        }
    })
}
