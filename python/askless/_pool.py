"""A learner's rows, in the kind of table that they came in."""

from __future__ import annotations

from typing import Any

from . import _columns, _kinds, _native
from ._columns import Array
from .errors import UnknownIdError


class Pool:
    """Gives back rows of a learner's pool, and tables made from them."""

    def __init__(self, learner: _native.Learner, kind: _kinds.Kind, given: Any = None) -> None:
        self.learner, self.kind, self.settings = learner, kind, learner.settings()
        self.typed(kind)
        self._given = None
        if isinstance(kind, _kinds.Pandas):
            # The frame itself has what the library's copy lacks: its index, and cells of any type.
            kept = set(learner.pool().names())
            self._given = given.loc[:, [str(name).strip() in kept for name in given.columns]]
        elif isinstance(kind, _kinds.Matrix) and learner.path() is None and hasattr(given, "strides"):
            self._given = given

    def grow(self, start: int, added: _kinds.Loaded) -> None:
        """Follow rows that were added at ``start``."""
        frames = isinstance(self.kind, _kinds.Pandas) and isinstance(added.kind, _kinds.Pandas)
        if frames and self._given is not None and len(self._given) == start:
            import pandas as pd

            names = list(self._given.columns)
            if set(names) <= set(added.given.columns):
                self._given = pd.concat([self._given, added.given[names]])

    def rows(self, positions: Array | None = None) -> Any:
        """Some rows, or all."""
        table = self.learner.pool()
        if self._given is not None and len(self._given) == len(table):
            return self._given if positions is None else self._given.take(positions, axis=0)
        table = table if positions is None else self.learner.rows_at(positions.tolist())
        return self.kind.convert(table)

    def typed(self, kind: _kinds.Kind) -> _kinds.Kind:
        """Let a file's kind know which of its columns of text the library reads as numbers."""
        if isinstance(kind, _kinds.File):
            kind.numbers = frozenset(self.settings.numbers)
        return kind

    def ids(self, positions: Array) -> Array:
        """The ids of some rows."""
        if self.settings.id is None:
            return positions
        return _columns.from_native(self.learner.rows_at(positions.tolist()), self.settings.id)

    def check_ids(self, ids: Any) -> None:
        """Refuse labels of the frame's index that, read as positions, would name other rows."""
        if self.settings.id is not None or not isinstance(self.kind, _kinds.Pandas):
            return
        import pandas as pd

        index = self._given.index if self._given is not None else pd.RangeIndex(0)
        if isinstance(ids, pd.Index) and ids.dtype.kind in "iu" and ids.isin(index).all():
            within = len(ids) == 0 or (ids.min() >= 0 and ids.max() < len(index))
            if not within or not index.take(ids).equals(ids):
                raise UnknownIdError(
                    "these ids are a pandas index, but a row's id is its position; use questions.ids or "
                    "pool.index.get_indexer(index), or make the index a column and name it with id="
                )

    def table(self, rows: Any, positions: Array, made: _native.Table, answers: _kinds.Columns) -> Any:
        """Rows with their id and the columns that the library's table ``made`` adds, or else ``answers``."""
        before = {self.settings.id_column: positions} if self.settings.id is None else {}
        known = {*self.learner.pool().names(), *before}
        added = [name for name in made.names() if name not in known]
        after = {
            name: answers[name] if name in answers else _columns.from_native(made, name) for name in added
        }
        return self.kind.extend(rows, before, after)
