"""A batch of questions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _columns, _display, _native
from ._pool import Pool

_SHOWN_ROWS, _SHOWN_COLUMNS = 20, 8


class Questions:
    """Rows to be answered, each with its reason. Iterating gives the ids, and an empty batch is false."""

    def __init__(self, native: _native.Questions, pool: Pool | None = None) -> None:
        self._native, self._pool = native, pool
        #: Where the rows stand in the pool, or the points' numbers, from 0.
        self.positions: NDArray[np.int64] = native.positions()

    @cached_property
    def ids(self) -> NDArray[Any]:
        """What to give back to ``tell``: the values of the ``id`` column, or else the positions."""
        return self.positions if self._pool is None else self._pool.ids(self.positions)

    @cached_property
    def fidelities(self) -> list[str | None]:
        """The level at which each is to be answered, if there are levels."""
        return self._native.fidelities()

    @cached_property
    def reasons(self) -> list[str]:
        """Why each row is asked."""
        return self._native.reasons()

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """What the strategy thought each row was worth; NaN where it was not scored."""
        return self._native.scores()

    @cached_property
    def rows(self) -> Any:
        """The rows themselves, of the pool's kind; for a space, a dict of arrays."""
        return self._learners().rows(self.positions)

    @property
    def table(self) -> Any:
        """What ``askless ask`` writes: the id, the rows, an empty answer, the reason and the score."""
        pool, empty = self._learners(), np.full(len(self), None)
        sheet = pool.learner.sheet(self._native)
        return pool.table(self.rows, self.positions, sheet, dict.fromkeys(pool.settings.outputs, empty))

    def _learners(self) -> Pool:
        if self._pool is None:
            raise AttributeError("askless.select does not see the rows; index your own with the ids")
        return self._pool

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[Any]:
        yield from self.ids.tolist()

    def __repr__(self) -> str:
        return f"Questions(ids={np.array2string(self.ids, separator=', ', threshold=_SHOWN_ROWS)})"

    def _repr_html_(self) -> str:
        columns: list[tuple[str, Any]] = [("id", self.ids)]
        caption = f"{len(self)} question{'' if len(self) == 1 else 's'}"
        if len(self) > _SHOWN_ROWS:
            caption += f", of which the first {_SHOWN_ROWS}"
        if self._pool is not None:
            rows, id_column = (
                self._pool.learner.rows_at(self.positions[:_SHOWN_ROWS].tolist()),
                self._pool.settings.id_column,
            )
            names = [name for name in rows.names() if name != id_column]
            columns = [
                (id_column, self.ids),
                *((name, _columns.from_native(rows, name)) for name in names[:_SHOWN_COLUMNS]),
            ]
            if len(names) > _SHOWN_COLUMNS:
                columns.append((f"{len(names) - _SHOWN_COLUMNS} more", np.full(len(self), "…")))
        columns += [("reason", np.array(self.reasons)), ("score", self.scores)]
        lines = zip(*(cells[:_SHOWN_ROWS].tolist() for _, cells in columns), strict=True)
        return _display.table(caption, [name for name, _ in columns], lines)
