"""The kinds of table that askless takes, and gives back alike. No library is imported before it is needed."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _columns, _native
from ._columns import Array
from .errors import DataError, _warn

Columns = dict[str, Array]


class Kind:
    """A dict of arrays, and the base of the other kinds."""

    #: The text columns to give back as numbers.
    numbers: frozenset[str] = frozenset()

    def convert(self, table: _native.Table) -> Any:
        """The library's table as this kind."""
        return {name: _columns.from_native(table, name, parse=name in self.numbers) for name in table.names()}

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        """Rows of this kind as a table with more columns, which replace any of their names."""
        return {**before, **rows, **before, **after}

    def typed(self, question: dict[str, Any]) -> dict[str, Any]:
        """One row that was read from JSON, with its cells as the user knows them."""
        return question


class Space(Kind):
    """The points of a space: a dict of arrays, in which categories are the values that were listed."""

    def __init__(self, categories: Mapping[str, Sequence[Any]]) -> None:
        self._values = {
            name: {_columns.text(value).strip(): value for value in values}
            for name, values in categories.items()
        }

    def convert(self, table: _native.Table) -> Any:
        columns = super().convert(table)
        for name, values in self._values.items():
            cells = [values.get(cell, cell) for cell in columns[name]]
            columns[name] = np.array(cells) if _columns.number_kind(cells) else np.fromiter(cells, object)
        return columns

    def typed(self, question: dict[str, Any]) -> dict[str, Any]:
        return {name: self._values.get(name, {}).get(cell, cell) for name, cell in question.items()}


class File(Kind):
    """A path. Its rows come back as a dict of arrays."""


class Texts(Kind):
    """A sequence of strings, which is one column."""

    def convert(self, table: _native.Table) -> Any:
        cells = _columns.from_native(table, table.names()[0])
        return np.where(cells.astype(bool), cells, "")

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        return {**before, "text": rows, **after}


class Matrix(Kind):
    """A NumPy array or a SciPy sparse matrix."""

    def convert(self, table: _native.Table) -> Any:
        cells = table.matrix()
        if cells is None:
            return np.column_stack([_columns.from_native(table, name, parse=True) for name in table.names()])
        return matrix(cells)

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        # Views cost nothing, but a sparse matrix's columns would each have to be filled in.
        views = {f"x{at}": column for at, column in enumerate(rows.T)} if isinstance(rows, np.ndarray) else {}
        return {**before, **views, **after}


class Pictures(Matrix):
    """An array of square images, in grey or with a last axis of three colours."""

    def __init__(self, shape: Sequence[int]) -> None:
        self._shape = shape

    def convert(self, table: _native.Table) -> Any:
        return super().convert(table).reshape(-1, *self._shape)

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        return {**before, **after}


class Pandas(Kind):
    """A pandas data frame."""

    def __init__(self, frame: Any) -> None:
        self._types = {str(name).strip(): (name, dtype) for name, dtype in frame.dtypes.items()}

    def convert(self, table: _native.Table) -> Any:
        import pandas as pd

        columns = {}
        for name, cells in super().convert(table).items():
            label, dtype = self._types.get(name, (name, cells.dtype))
            columns[label] = _restored(pd.Series(cells, dtype=cells.dtype), dtype)
        return pd.DataFrame(columns)

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        import pandas as pd

        def frame(columns: Columns) -> Any:
            return pd.DataFrame({name: _nullable(cells) for name, cells in columns.items()}, index=rows.index)

        kept = rows.drop(columns=[*before, *after], errors="ignore")
        return pd.concat([frame(before), kept, frame(after)], axis=1)


class Polars(Kind):
    """A Polars data frame."""

    def convert(self, table: _native.Table) -> Any:
        import polars as pl

        return pl.DataFrame(table)

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        import polars as pl

        added = [pl.Series(name, _plain(cells), strict=False) for name, cells in {**before, **after}.items()]
        return rows.with_columns(added).select(pl.selectors.by_name(_order(rows.columns, before, after)))


class Arrow(Kind):
    """A PyArrow table."""

    def convert(self, table: _native.Table) -> Any:
        import pyarrow as pa

        return pa.table(table)

    def extend(self, rows: Any, before: Columns, after: Columns) -> Any:
        import pyarrow as pa

        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        columns.update((name, pa.array(_plain(cells))) for name, cells in {**before, **after}.items())
        return pa.table({name: columns[name] for name in _order(rows.column_names, before, after)})


class Loaded(NamedTuple):
    """A table that has come in."""

    table: _native.Table
    kind: Kind
    #: The rows in their own kind, unless they have to be converted back.
    given: Any = None

    def rows(self) -> Any:
        return self.kind.convert(self.table) if self.given is None else self.given


def load(data: Any, source: str, settings: _native.Settings) -> Loaded:
    """Hand any kind of table to the library. ``source`` is what messages call it."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.Series) and not set(settings.columns).isdisjoint(data.index[:1000]):
        data = data.to_frame().T.infer_objects()  # One row of a frame, as `frame.iloc[0]` gives it.
    loaded = (
        Loaded(settings.read(data), File()) if isinstance(data, str | os.PathLike) else _load(data, source)
    )
    _warn(loaded.table.notes())
    return loaded


def kind_of(table: _native.Table) -> Kind:
    """The kind for a table that did not come from Python."""
    return File() if table.take([]).matrix() is None else Matrix()


def matrix(cells: Any) -> Any:
    """The library's matrix as NumPy's or SciPy's."""
    if isinstance(cells, np.ndarray):
        return cells
    from scipy import sparse

    values, indices, starts, width = cells
    return sparse.csr_matrix(
        (values, indices.astype(np.int64), starts.astype(np.int64)), (len(starts) - 1, width)
    )


def _load(data: Any, source: str) -> Loaded:
    pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
    if pandas and isinstance(data, pandas.DataFrame):
        return Loaded(from_columns(data, source, lists=True), Pandas(data), data)
    if sparse and sparse.issparse(data):
        return Loaded(_from_sparse(data, source), Matrix(), data)
    if isinstance(data, Mapping):
        return Loaded(from_columns(data, source, lists=True), Kind())
    if hasattr(data, "__arrow_c_stream__") and len(getattr(data, "shape", "  ")) == 2:
        kinds = {"polars": Polars, "pyarrow": Arrow}
        kind = kinds.get(type(data).__module__.partition(".")[0], Kind)
        if kind is Polars and (polars := sys.modules["polars"]).Null in data.dtypes:
            # Polars gives such a column a buffer that the Arrow interface does not allow.
            data = data.cast({polars.Null: polars.String})
        return Loaded(_native.Table.from_arrow(source, data.__arrow_c_stream__()), kind())
    if hasattr(data, "__array__") or isinstance(data, Sequence):
        return _load_array(data, source)
    raise TypeError(
        f"{source} must be an array, a sparse matrix, a table or a path, not {type(data).__name__}"
    )


def _load_array(data: Any, source: str) -> Loaded:
    listed = not hasattr(data, "__array__")
    if listed and len(data) > 0 and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return _load({name: [row.get(name) for row in data] for name in names}, source)
    if hasattr(data, "mask") and isinstance(data, np.ndarray):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        # NumPy would pad every string to the longest, and turn the numbers beside them into text.
        textual = listed and len(data) > 0 and isinstance(data[0], str | os.PathLike)
        array = np.asarray(data, dtype=object if textual else None)
    except ValueError as error:
        raise DataError(f"the rows of {source} are not all of one length") from error
    if (
        array.ndim == 1
        and array.dtype.kind in "OU"
        and any(isinstance(cell, str | os.PathLike) for cell in array)
    ):
        return Loaded(from_columns({"text": array}, source), Texts(), array)
    if array.ndim > 2 and array.shape[1] == array.shape[2] >= 8 and array.shape[3:] in ((), (1,), (3,)):
        flat = array.reshape(len(array), np.prod(array.shape[1:]))
        pixels = {f"pixel{at}": column for at, column in enumerate(flat.T)}
        return Loaded(from_columns(pixels, source), Pictures(array.shape[1:]), array)
    if array.ndim != 2:
        raise DataError(
            f"{source} must have two dimensions, rows and columns, not the shape {array.shape}. "
            "Reshape your data: reshape(-1, 1) makes one column, reshape(1, -1) one row, "
            "and reshape(len(X), -1) flattens images"
        )
    if array.dtype.kind in "OUS":
        columns = {f"x{at}": column for at, column in enumerate(array.T)}
        return Loaded(from_columns(columns, source), Matrix(), array)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{source} must hold real numbers or text, not {array.dtype}")
    wider = {"b": np.uint8, "f": np.float32 if array.itemsize <= 4 else np.float64}
    dtype = wider.get(array.dtype.kind, array.dtype.newbyteorder("="))
    return Loaded(_native.Table.from_matrix(source, np.require(array, dtype, ["C", "A"])), Matrix(), array)


def answer_columns(answers: Any, outputs: Sequence[str]) -> Columns:
    """Answers by their column: a list, a dict or frame of lists, a dict for each row, or rows by outputs."""
    lone = len(outputs) == 1 and len(getattr(answers, "columns", ())) == 1
    if (hasattr(answers, "columns") and not lone) or isinstance(answers, Mapping):
        named = {str(name): answers[name] for name in getattr(answers, "columns", answers)}
    elif isinstance(answers, list | tuple) and answers and all(isinstance(row, Mapping) for row in answers):
        names = dict.fromkeys(name for row in answers for name in row)
        named = {str(name): [row.get(name) for row in answers] for name in names}
    elif len(outputs) == 1:
        named = {outputs[0]: answers}
    else:
        grid = np.asarray(answers, dtype=object)
        if grid.shape[-1:] != (len(outputs),):
            raise DataError(f"each answer must have {', '.join(outputs)}, but their shape is {grid.shape}")
        named = dict(zip(outputs, grid.reshape(-1, len(outputs)).T, strict=True))
    return {name: _columns.vector(cells, "the answers") for name, cells in named.items()}


def from_columns(columns: Any, source: str, *, lists: bool = False) -> _native.Table:
    """A frame or a dict of columns as the library's table. With ``lists``, a column may be an embedding."""

    def native(what: str, cells: Any) -> _native.Column:
        return (_columns.lists_to_native(cells, what) if lists else None) or _columns.to_native(cells, what)

    named = [(str(name), native(f"column {name}", cells)) for name, cells in columns.items()]
    return _native.Table.from_columns(source, named)


def _from_sparse(data: Any, source: str) -> _native.Table:
    if data.ndim != 2 or data.dtype.kind not in "biuf":
        raise DataError(f"{source} must be a two-dimensional matrix of real numbers")
    rows = data.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    # The indices are copied, so that nothing the caller does to the matrix can lead outside it.
    starts, indices = rows.indptr.astype(np.uint64), rows.indices[: rows.nnz].astype(np.uint32)
    values = np.require(rows.data[: rows.nnz], np.float32, ["C", "A"])
    return _native.Table.from_sparse(source, starts, indices, values, rows.shape[1])


def _restored(column: Any, dtype: Any) -> Any:
    """A pandas column in the type that it came in, where its cells allow that."""
    try:
        if dtype == "category":
            levels = {_columns.text(level): level for level in dtype.categories}
            return column.map(lambda cell: levels.get(cell, cell)).astype("category")
        return column if column.dtype.kind != "O" or dtype.kind in "bO" else column.astype(dtype)
    except (TypeError, ValueError):
        return column


def _nullable(cells: Array) -> Any:
    """Numbers with blanks in pandas's nullable types, so that whole numbers stay whole."""
    import pandas as pd

    present = (cell for cell in cells if cell is not None)
    return pd.array(cells.tolist()) if cells.dtype == object and _columns.number_kind(present) else cells


def _plain(cells: Array) -> Any:
    """Objects as a list that Arrow can hold: numbers, or else text."""
    if cells.dtype != object:
        return cells
    numeric = _columns.number_kind(cell for cell in cells if cell is not None)
    return [cell if numeric or cell is None else _columns.text(cell) for cell in cells]


def _order(names: Sequence[str], before: Columns, after: Columns) -> list[str]:
    return [*before, *(name for name in names if name not in before and name not in after), *after]
