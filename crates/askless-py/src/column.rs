//! One column of a table, to and from NumPy.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, FixedSizeListArray, Float32Array, Float64Array, Int32Array,
    Int64Array, UInt64Array,
};
use arrow_schema::{DataType, Field};
use askless::data::{self, text_column};
use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays;
use crate::call::brief;
use crate::errors::exception;

/// A column on its way in.
#[pyclass(frozen, module = "askless._native")]
pub struct Column(pub ArrayRef);

#[derive(FromPyObject)]
enum Numbers<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    Doubles(PyReadonlyArray1<'py, f64>),
    Singles(PyReadonlyArray1<'py, f32>),
    Booleans(PyReadonlyArray1<'py, bool>),
    Naturals(PyReadonlyArray1<'py, u64>),
}

#[pymethods]
impl Column {
    #[staticmethod]
    fn numbers(values: Numbers<'_>, missing: Option<PyReadonlyArray1<'_, bool>>) -> Self {
        fn cells<T: Element + Copy, A: FromIterator<Option<T>>>(
            values: &PyReadonlyArray1<'_, T>,
            missing: &[bool],
        ) -> Arc<A> {
            let cell = |(row, value): (usize, &T)| (missing.get(row) != Some(&true)).then_some(*value);
            Arc::new(values.as_array().iter().enumerate().map(cell).collect())
        }
        let missing = missing.map(|missing| missing.as_array().to_vec()).unwrap_or_default();
        Self(match values {
            Numbers::Integers(values) => cells::<_, Int64Array>(&values, &missing),
            Numbers::Doubles(values) => cells::<_, Float64Array>(&values, &missing),
            Numbers::Singles(values) => cells::<_, Float32Array>(&values, &missing),
            Numbers::Booleans(values) => cells::<_, BooleanArray>(&values, &missing),
            Numbers::Naturals(values) => cells::<_, UInt64Array>(&values, &missing),
        })
    }

    #[staticmethod]
    fn text(cells: Vec<Option<String>>) -> Self {
        Self(text_column(cells))
    }

    /// A list of numbers for each row.
    #[staticmethod]
    fn lists(values: PyReadonlyArray2<'_, f32>, missing: Vec<bool>) -> PyResult<Self> {
        let (values, item) = (values.as_array(), Arc::new(Field::new_list_field(DataType::Float32, true)));
        let (width, filled) = (values.ncols() as i32, missing.iter().map(|blank| !blank).collect());
        let values = Arc::new(Float32Array::from_iter_values(values.iter().copied()));
        let column = FixedSizeListArray::try_new(item, width, values, Some(filled));
        Ok(Self(Arc::new(column.map_err(|error| exception(data::Error::from(error)))?)))
    }

    /// A negative code is a blank.
    #[staticmethod]
    fn category(levels: &Self, codes: PyReadonlyArray1<'_, i32>) -> PyResult<Self> {
        let codes: Int32Array = codes.as_array().iter().map(|&code| (code >= 0).then_some(code)).collect();
        let column = DictionaryArray::try_new(codes, Arc::clone(&levels.0));
        Ok(Self(Arc::new(column.map_err(|error| exception(data::Error::from(error)))?)))
    }
}

/// A column on its way out: numbers and no levels, or each cell's index among the levels of its text.
pub type Cells<'py> = (Bound<'py, PyAny>, Option<Vec<String>>);

pub fn cells<'py>(py: Python<'py>, table: &askless::Table, column: usize) -> PyResult<Cells<'py>> {
    let array = brief(py, || table.array(column))?;
    let kind = array.data_type();
    let whole = array.null_count() == 0;
    if whole
        && (kind.is_integer() || matches!(kind, DataType::Boolean | DataType::Float32 | DataType::Float64))
    {
        return Ok((arrays::numbers(py, &array)?, None));
    }
    if kind.is_numeric() {
        let doubles = arrow_cast::cast(&array, &DataType::Float64)
            .map_err(|error| exception(data::Error::from(error)))?;
        let doubles = arrow_array::cast::as_primitive_array::<arrow_array::types::Float64Type>(&doubles);
        return Ok((
            PyArray1::from_iter(py, doubles.iter().map(|value| value.unwrap_or(f64::NAN))).into_any(),
            None,
        ));
    }
    let (codes, levels) = brief(py, || {
        let text = table.text(column)?;
        let (mut levels, mut numbers) = (Vec::new(), HashMap::new());
        let code = |cell| {
            *numbers.entry(cell).or_insert_with(|| {
                levels.push(String::from(cell));
                levels.len() as u32 - 1
            })
        };
        Ok::<_, data::Error>((text.iter().map(code).collect(), levels))
    })?;
    Ok((PyArray1::<u32>::from_vec(py, codes).into_any(), Some(levels)))
}
