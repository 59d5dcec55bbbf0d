"""Single columns, between Python's many sequences and the library."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from .errors import DataError

Array = NDArray[Any]

_WIDEST = {"b": np.bool_, "i": np.int64, "u": np.uint64, "f": np.float64}


def vector(values: Any, what: str) -> Array:
    """Any sequence, or a lone value, as a one-dimensional array. Python objects stay as they are."""
    if isinstance(values, Mapping | Set):
        raise TypeError(f"{what} must be a sequence, not a {type(values).__name__}")
    if not hasattr(values, "__array__"):
        lone = isinstance(values, str | bytes) or not isinstance(values, Iterable)
        array = np.fromiter([values] if lone else values, dtype=object)
        if any(isinstance(cell, list | dict | set | np.ndarray) for cell in array):
            raise DataError(f"{what} must have one value for each row, not a collection")
        return array
    array = np.atleast_1d(np.asarray(values))
    if array.dtype.kind == "f" and "float" not in str(getattr(values, "dtype", "float")).lower():
        # Whole numbers with blanks, which the conversion has turned into floats.
        array = np.fromiter(values.to_list() if hasattr(values, "to_list") else array.flat, dtype=object)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise DataError(f"{what} must have one value for each row, not the shape {array.shape}")
    return array.ravel()


def is_missing(cell: object) -> bool:
    """Whether a cell is None, NaN, or one of pandas's or NumPy's blanks."""
    if isinstance(cell, float | np.floating | np.datetime64):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def text(cell: object) -> str:
    """A cell as the library holds it."""
    if isinstance(cell, str):
        return str.__str__(cell)  # An enumeration of strings is its value, not its name.
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def number_kind(cells: Iterable[object]) -> str | None:
    """NumPy's letter for the kind of number that all these cells are, if there is one."""
    types = set(map(type, cells))
    plain = types and all(issubclass(kind, np.generic) or kind in (bool, int, float) for kind in types)
    kinds = {np.dtype(kind).kind for kind in types} if plain else {"O"}
    if kinds == {"b"}:
        return "b"
    return "i" if kinds <= set("iu") else "f" if kinds <= set("iuf") else None


def to_native(values: Any, what: str) -> _native.Column:
    """A column for the library: numbers with their type, durations in seconds, and anything else as text."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(getattr(values, "dtype", None), pandas.CategoricalDtype):
        category = pandas.Categorical(values)
        return _native.Column.category(to_native(category.categories, what), category.codes.astype(np.int32))
    array = vector(values, what)
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "s")
    if array.dtype.kind in _WIDEST:
        wanted = np.float32 if array.dtype == np.float32 else _WIDEST[array.dtype.kind]
        return _native.Column.numbers(np.require(array, wanted, "A"), None)
    cells = list(array) if array.dtype.kind == "M" else array.tolist()
    missing = np.fromiter(
        (type(cell) is not str and is_missing(cell) for cell in cells), np.bool_, len(cells)
    )
    kind = number_kind(array[~missing]) if array.dtype == object else None
    if kind and (kind != "i" or all(abs(int(cell)) < 2**63 for cell in array[~missing])):
        return _native.Column.numbers(np.where(missing, 0, array).astype(_WIDEST[kind]), missing)
    return _native.Column.text(
        [None if blank else text(cell) for cell, blank in zip(cells, missing, strict=True)]
    )


def lists_to_native(values: Any, what: str) -> _native.Column | None:
    """A column with a list of numbers in each cell, such as embeddings, if that is what it is."""
    sequence = isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype(object)
    matrix = len(getattr(values, "shape", ())) == 2
    first = next((cell for cell in values if not is_missing(cell)), None) if sequence or matrix else None
    if not (isinstance(first, list | np.ndarray) and np.ndim(first) == 1 and len(first) > 1):
        return None
    if np.asarray(first).dtype.kind not in "iuf":
        return None
    missing = [is_missing(cell) for cell in values]
    try:
        rows = np.array(
            [first if blank else cell for cell, blank in zip(values, missing, strict=True)], np.float32
        )
    except ValueError as error:
        raise DataError(f"{what} must have {len(first)} numbers in every row, as in its first") from error
    return _native.Column.lists(rows, missing)


def from_native(table: _native.Table, name: str, *, parse: bool = False) -> Array:
    """One of the library's columns. Blank text is None; ``parse`` turns text into numbers if it all is."""
    values, levels = table.column(name)
    if levels is None:
        return values
    for number in (int, float) if parse else ():
        try:
            return np.array([number(level or "nan") for level in levels]).take(values)
        except ValueError:
            continue
    return np.array([level or None for level in levels], dtype=object).take(values)


def id_texts(ids: Any) -> list[str]:
    """Ids as the library spells them."""
    table = _native.Table.from_columns("the ids", [("id", to_native(ids, "the ids"))])
    cells = from_native(table, "id")
    whole = cells.dtype.kind == "f" and bool(np.all(cells % 1 == 0))
    return [text(cell) for cell in (cells.astype(np.int64) if whole else cells)]
