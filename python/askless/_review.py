"""Test tables on their way in, and reviews on their way out."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _columns, _kinds, _native
from ._labels import Labels
from ._pool import Pool
from .errors import DataError


def test_table(test: Any, settings: _native.Settings) -> _native.Table:
    """A table with the answer's columns, from one that has them or from a pair of rows and answers."""
    rows, answers = test if isinstance(test, tuple) and len(test) == 2 else (test, None)
    table = _kinds.load(rows, "the test rows", settings).table
    for name, cells in ({} if answers is None else _kinds.answer_columns(answers, settings.outputs)).items():
        if len(cells) != len(table):
            raise DataError(f"there are {len(table)} test rows but {len(cells)} answers")
        table = table.with_column(name, _columns.to_native(cells, "the test answers"))
    return table


def findings(pool: Pool, labels: Labels, sheet: _native.Table, positions: list[int]) -> Any:
    """A sheet of doubts or outliers as the kind of table that the pool is, with classes as they were told."""
    if pool.settings.inputs:
        return pool.kind.convert(sheet)
    name, rows = pool.settings.classify, np.array(positions, dtype=np.int64)
    classes = [
        column for column in sheet.names() if name is not None and column in (name, f"{name}_suggested")
    ]
    return pool.table(
        pool.rows(rows), rows, sheet, {column: labels.column(sheet, column) for column in classes}
    )
