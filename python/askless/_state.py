"""What every method of a learner shares."""

from __future__ import annotations

from typing import Any, TypeVar

from . import _kinds
from ._keywords import PathLike
from ._labels import Labels
from ._pool import Pool
from .errors import _warn

_T = TypeVar("_T")


class State:
    """The native learner, with the kind of table and the type of class that the caller uses."""

    def _start(self, pool: Pool, labels: Labels, model: Any, own: Any) -> None:
        self._pool, self._native, self._settings = pool, pool.learner, pool.settings
        self._labels, self._model, self._own = labels, model, own
        labels.class_type = self._native.class_type()

    def _heed(self, outcome: tuple[_T, list[str]]) -> _T:
        """The result of a call, once its notes are shown."""
        self._labels.class_type = self._native.class_type()
        _warn(outcome[1])
        return outcome[0]

    def _check_output(self, output: PathLike | None) -> None:
        """Refuse, before any work, a file that cannot be written or that holds answers not yet told."""
        if output is not None:
            self._native.check_sheet_path(output)

    def _remember(self, loaded: _kinds.Loaded) -> None:
        if isinstance(loaded.kind, _kinds.Pandas) and self._settings.classify in loaded.given:
            self._labels.remember(loaded.given[self._settings.classify])
