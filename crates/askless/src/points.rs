//! The points of a space, between tables, the log and the mathematics.
//!
//! The mathematics knows a point by its *coordinates*: one number for each input, a category by its index.

use std::sync::Arc;

use askless_data::arrow_array::{ArrayRef, Float64Array, Int64Array};
use askless_data::{Table, text_column};

use crate::classes::Speller;
use crate::names::FIDELITY;
use crate::project::Point;
use crate::settings::{exact, number};
use crate::wording::counted;
use crate::{Error, Input, Result, Values};

/// Up to here, every whole number is a floating-point number too.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The points as a table with a column for each input.
pub(crate) fn table(inputs: &[Input], points: &[Point]) -> Result<Table> {
    let column = |input: &Input| -> ArrayRef {
        let cells = || points.iter().map(|point| point.get(&input.name));
        let numbers = || cells().map(|cell| number(cell?));
        let whole = |value: f64| value.fract() == 0.0 && value.abs() <= LARGEST_WHOLE;
        if matches!(input.values, Values::Categories(_))
            || cells().flatten().any(|cell| number(cell).is_none())
        {
            text_column(cells())
        } else if input.values.is_whole() && numbers().flatten().all(whole) {
            Arc::new(numbers().map(|value| value.map(|value| value as i64)).collect::<Int64Array>())
        } else {
            Arc::new(numbers().collect::<Float64Array>())
        }
    };
    let columns = inputs.iter().map(|input| (input.name.clone(), column(input)));
    Ok(Table::from_columns("the space", columns.collect())?)
}

/// A point for the log.
pub(crate) fn named(inputs: &[Input], coordinates: &[f64]) -> Point {
    let cell = |(input, &value): (&Input, &f64)| match &input.values {
        Values::Categories(names) => (input.name.clone(), names[value as usize].clone()),
        _ => (input.name.clone(), exact(value)),
    };
    inputs.iter().zip(coordinates).map(cell).collect()
}

/// The coordinates of a logged point, unless the inputs have since been edited so that it has none.
pub(crate) fn coordinates(inputs: &[Input], point: &Point) -> Option<Vec<f64>> {
    let coordinate = |input: &Input| {
        let cell = match (point.get(&input.name), &input.values) {
            // An answer from before there were levels is the truth.
            (None, Values::Categories(levels)) if input.name == FIDELITY => levels.last()?,
            (cell, _) => cell?,
        };
        match &input.values {
            Values::Categories(names) => names.iter().position(|name| name == cell).map(|at| at as f64),
            Values::Log { .. } => number(cell).filter(|value| *value > 0.0),
            _ => number(cell),
        }
    };
    let known = inputs.iter().filter(|input| point.contains_key(&input.name)).count();
    if point.len() == known { inputs.iter().map(coordinate).collect() } else { None }
}

/// What two points share if they are the same but for a reader's last digits.
pub(crate) fn key(coordinates: &[f64]) -> Vec<String> {
    coordinates.iter().map(|value| format!("{:.11e}", value + 0.0)).collect()
}

/// The coordinates of each row of a table. Rows outside the ranges are welcome, and `notes` hears of them.
pub(crate) fn read(inputs: &[Input], table: &Table, notes: &mut Vec<String>) -> Result<Vec<Vec<f64>>> {
    let names: Vec<String> = inputs.iter().map(|input| input.name.clone()).collect();
    let columns = table.holding(&names, &[&names])?;
    let mut points = vec![Vec::with_capacity(inputs.len()); table.rows()];
    for (input, &column) in inputs.iter().zip(&columns) {
        table.require(&table.name(column))?;
        let values = match &input.values {
            Values::Categories(names) => categories(names, table, column)?,
            _ => table.numbers(column)?,
        };
        let usable =
            |value: &f64| value.is_finite() && (*value > 0.0 || !matches!(input.values, Values::Log { .. }));
        if let Some(row) = values.iter().position(|value| !usable(value)) {
            return Err(Error::BadInput {
                place: Box::new(table.place(row)),
                input: input.name.clone(),
                found: table.text(column)?.get(row).into(),
                values: input.values.to_string(),
            });
        }
        let outside = values.iter().filter(|&&value| input.values.excludes(value)).count();
        if outside > 0 {
            let (source, rows) = (table.source(), counted(outside, "row"));
            notes.push(format!("{source}: {} is outside {} in {rows}", input.name, input.values));
        }
        points.iter_mut().zip(values).for_each(|(point, value)| point.push(value));
    }
    Ok(points)
}

/// The index of each cell's category, or NaN. A spreadsheet may have respelled one that looks like a number.
fn categories(names: &[String], table: &Table, column: usize) -> Result<Vec<f64>> {
    let speller = Speller::new(names.iter().map(String::as_str));
    let index = |cell: &str| match speller.class(cell) {
        Some(class) => names.iter().position(|name| name == class),
        None => {
            let mut alike = (0..names.len()).filter(|&at| askless_data::same_quantity(&names[at], cell));
            alike.next().filter(|_| !cell.is_empty() && alike.next().is_none())
        }
    };
    Ok(table.text(column)?.iter().map(|cell| index(cell.trim()).map_or(f64::NAN, |at| at as f64)).collect())
}
