"""Rows that pass once."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _kinds, _native
from ._labels import Labels
from ._pool import Pool
from ._questions import Questions


class Stream(_kinds.Kind):
    """The rows that a stream has kept: a frame if frames are offered, and else a dict of arrays."""

    def __init__(self) -> None:
        self._like = _kinds.Kind()

    def follow(self, offered: _kinds.Kind) -> None:
        if isinstance(offered, _kinds.Pandas | _kinds.Polars | _kinds.Arrow):
            self._like = offered

    def convert(self, table: _native.Table) -> Any:
        # A model of the user's own sees no id, so an array's rows come back to it as an array.
        is_array = all(name == f"x{at}" for at, name in enumerate(table.names()))
        return (_kinds.Matrix() if is_array else self._like).convert(table)

    def extend(self, rows: Any, before: _kinds.Columns, after: _kinds.Columns) -> Any:
        return self._like.extend(rows, before, after)


def as_block(rows: Any) -> tuple[Any, bool]:
    """What was offered as a table, and whether it is a lone row."""
    pandas = sys.modules.get("pandas")
    if isinstance(rows, str):
        return [rows], True
    if pandas and isinstance(rows, pandas.Series):
        return rows.to_frame().T.infer_objects(), True
    if isinstance(rows, Mapping):
        is_lone = any(isinstance(cell, str | bytes) or not hasattr(cell, "__len__") for cell in rows.values())
        return ({name: [cell] for name, cell in rows.items()} if is_lone else rows), is_lone
    if (
        isinstance(rows, list | tuple)
        and rows
        and all(isinstance(cell, int | float | np.number) for cell in rows)
    ):
        rows = np.asarray(rows)
    if isinstance(rows, np.ndarray) and rows.ndim == 1 and rows.dtype.kind in "biuf":
        return rows[None], True
    return rows, False


class Offered:
    """What became of one row, or of a block of rows. It is true if any was asked."""

    def __init__(self, native: _native.Offered, pool: Pool, labels: Labels, is_lone: bool) -> None:
        self._native, self._pool, self._labels, self._is_lone = native, pool, labels, is_lone
        self._asked = native.asked()

    @property
    def asked(self) -> Any:
        """Whether the row was asked; for a block, a mask of its rows."""
        return bool(self._asked[0]) if self._is_lone else self._asked

    @cached_property
    def predicted(self) -> Any:
        """The class or the number, or an array of them; for several outputs, a dict of those by name.

        Until the first answer a class is None, and a number is NaN.
        """
        outputs = dict(self._native.outputs())
        if not outputs:
            indices, names = self._native.indices(), self._native.classes()
            outputs = {"": self._labels.values([*names, ""] if (indices < 0).any() else names)[indices]}
        found = {name: cells.tolist()[0] if self._is_lone else cells for name, cells in outputs.items()}
        return found if len(found) > 1 else next(iter(found.values()))

    @cached_property
    def questions(self) -> Questions:
        """The rows that were asked, with their reasons and scores."""
        return Questions(self._native.questions(), self._pool)

    @property
    def ids(self) -> NDArray[Any]:
        """What to give back to ``tell``, for each row that was asked."""
        return self.questions.ids

    @property
    def id(self) -> Any:
        """The id of the first row that was asked, or None."""
        return self.ids.tolist()[0] if self else None

    def __bool__(self) -> bool:
        return bool(self._asked.any())

    def __repr__(self) -> str:
        if self._is_lone:
            return f"Offered(predicted={self.predicted!r}, asked={self.asked}, id={self.id!r})"
        return f"Offered(rows={len(self._asked)}, asked={int(self._asked.sum())})"
