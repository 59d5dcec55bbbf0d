"""Classes are text in the library. This gives them back as the Python values that were told."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _columns, _native
from ._columns import Array

_PARSERS: dict[str | None, Callable[[str], object]] = {
    "integer": int,
    "real": float,
    "boolean": lambda name: {"true": True, "false": False}[name.lower()],
}


class Labels:
    """The Python value of each class."""

    def __init__(self) -> None:
        self._values: dict[str, object] = {}
        #: What the project's log says of answers that were numbers. It outlives this process.
        self.class_type: str | None = None

    def remember(self, answers: Any) -> None:
        """Keep the values that the log cannot describe: enumerations, tuples, text among numbers."""
        array = _columns.vector(answers, "the answers")
        if array.dtype.kind in "OU":
            values = [value for value in dict.fromkeys(array.tolist()) if not _columns.is_missing(value)]
            self.declare([] if _columns.number_kind(values) else values)

    def learn(self, table: _native.Table, name: str) -> None:
        """Take the type of a table's answers, where there is no log to ask."""
        cells, levels = table.column(name)
        if levels is None:
            self.class_type = {"b": "boolean", "f": "real"}.get(cells.dtype.kind, "integer")

    def declare(self, classes: Sequence[object]) -> list[str]:
        """Keep these values, and give their names."""
        # Told as booleans, they reach the library in lower case.
        names = [str(it).lower() if isinstance(it, bool) else _columns.text(it).strip() for it in classes]
        for name, value in zip(names, classes, strict=True):
            self._values[name] = name if type(value) is str else value
        return names

    def value(self, name: str) -> object:
        """One class's value. No name is None."""
        if not name or name in self._values:
            return self._values.get(name) if name else None
        try:
            value = _PARSERS[self.class_type](name)
        except (KeyError, ValueError):
            return name
        return name if isinstance(value, int) and str(value).lower() != name.lower() else value

    def values(self, names: Sequence[str]) -> Array:
        """Some classes' values, as an array of their own type if they share one."""
        values = [self.value(name) for name in names]
        return np.array(values) if _columns.number_kind(values) else np.fromiter(values, object, len(values))

    def column(self, table: _native.Table, name: str) -> Array:
        """A table's column of classes."""
        codes, names = table.column(name)
        return self.values(names or []).take(codes)


def sorting(classes: Array) -> Array:
    """The order in which scikit-learn lists classes: sorted, by their text if they have no order."""
    try:
        return np.argsort(classes)
    except TypeError:
        return np.argsort([str(value) for value in classes])
