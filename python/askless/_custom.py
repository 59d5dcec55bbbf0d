"""Adapters that let the library call the user's own model and score."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _kinds, _native
from ._columns import Array
from ._hypotheses import Hypotheses, OwnHypotheses
from ._labels import Labels, sorting
from .errors import ModelError

#: Tiles of a large pool are scored from several threads, and few models are written for that.
_ONE_AT_A_TIME = threading.RLock()


class ProbabilisticClassifier(Protocol):
    """What a model of your own needs."""

    def fit(self, X: Any, y: Any, /) -> object: ...
    def predict_proba(self, X: Any, /) -> ArrayLike: ...


Model = str | ProbabilisticClassifier | Hypotheses
Score = Callable[..., ArrayLike]


class OwnModel:
    """An unfitted model. Each fit is of a fresh copy, so that it depends on the answers alone."""

    def __init__(self, model: Any, kind: _kinds.Kind, labels: Labels, encode: bool | None) -> None:
        if isinstance(model, type):
            raise TypeError(f"model must be an instance, such as {model.__name__}(), not the class")
        lacking = [method for method in ("fit", "predict_proba") if not hasattr(model, method)]
        if lacking:
            raise TypeError(
                f"model must be a name or have fit and predict_proba; {model!r} has no {lacking[0]}"
            )
        self.name = type(model).__name__
        self.encode = isinstance(kind, _kinds.File) if encode is None else encode
        self._model, self._kind, self._labels = model, kind, labels

    def fit(self, given: Any, names: list[str], codes: Array) -> Fitted:
        classes, model = self._labels.values(names), copy.deepcopy(self._model)
        try:
            model.fit(_inputs(given, self._kind), classes[codes])
        except Exception as error:
            if not self.encode and not isinstance(self._kind, _kinds.Matrix) and hasattr(error, "add_note"):
                error.add_note(
                    "Your model is given the rows as they came; with encode=True it is given numbers."
                )
            raise
        order = np.asarray(getattr(model, "classes_", classes[sorting(classes)])).tolist()
        if len(order) != len(classes) or any(value not in order for value in classes.tolist()):
            raise ModelError(f"{self.name}.classes_ is {order}, but it was fitted on {classes.tolist()}")
        return Fitted(model, self._kind, [order.index(value) for value in classes.tolist()])

    def load(self, saved: bytes) -> Any:
        import pickle

        return pickle.loads(saved)


class Fitted:
    """A fitted model, with the place of each of the library's classes among its probabilities."""

    def __init__(self, model: Any, kind: _kinds.Kind, places: list[int]) -> None:
        self._model, self._kind, self._places = model, kind, places

    def probabilities(self, given: Any) -> Array:
        rows = _inputs(given, self._kind)
        with _ONE_AT_A_TIME:
            found = _numbers(self._model.predict_proba(rows), "predict_proba")
        if found.ndim != 2 or found.shape[1] != len(self._places):
            wanted = f"a column for each of {len(self._places)} classes"
            raise ModelError(f"predict_proba must return {wanted}, not the shape {found.shape}")
        if not (np.all(found >= 0) and np.all(np.abs(found.sum(axis=1) - 1) < 0.02)):
            raise ModelError("predict_proba must return numbers from 0 to 1 that add up to 1 in each row")
        return found[:, self._places]

    def save(self) -> bytes:
        import pickle

        return pickle.dumps(self)


class OwnScore:
    """A function from class probabilities, and the rows if it asks for them, to each row's worth."""

    def __init__(self, function: Score, kind: _kinds.Kind, labels: Labels) -> None:
        import inspect

        self.name = getattr(function, "__name__", type(function).__name__)
        try:
            self.wants_rows = "rows" in inspect.signature(function).parameters
        except ValueError:
            self.wants_rows = False
        self._function, self._kind, self._labels = function, kind, labels

    def score(self, flat: Array, names: list[str], rows: _native.Table | None) -> Array:
        probabilities = flat.reshape(-1, len(names))[:, sorting(self._labels.values(names))]
        keywords = {} if rows is None else {"rows": self._kind.convert(rows)}
        with _ONE_AT_A_TIME:
            scores = _numbers(self._function(probabilities, **keywords), self.name)
        if scores.ndim != 1:
            raise ModelError(f"{self.name} must return one number for each row, not the shape {scores.shape}")
        return scores


def model_for(
    model: Any, kind: _kinds.Kind, labels: Labels, encode: bool | None
) -> str | OwnModel | OwnHypotheses | None:
    """The keyword ``model`` as the library takes it."""
    if isinstance(model, Hypotheses):
        return OwnHypotheses(model, kind, _ONE_AT_A_TIME)
    return model if model is None or isinstance(model, str) else OwnModel(model, kind, labels, encode)


def strategy_for(strategy: Any, kind: _kinds.Kind, labels: Labels) -> str | OwnScore | None:
    """The keyword ``strategy`` as the library takes it."""
    if strategy is None or isinstance(strategy, str):
        return strategy
    if not callable(strategy):
        raise TypeError(f"strategy must be a name or a function, not {type(strategy).__name__}")
    return OwnScore(strategy, kind, labels)


def _inputs(given: Any, kind: _kinds.Kind) -> Any:
    """A table in the user's kind, or blocks of features side by side."""
    if isinstance(given, _native.Table):
        return kind.convert(given)
    blocks = [_kinds.matrix(block) for block in given]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    from scipy import sparse

    return sparse.hstack(blocks, format="csr")


def _numbers(returned: Any, who: str) -> Array:
    try:
        return np.array(returned, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise ModelError(f"{who} must return an array of numbers, not {type(returned).__name__}") from error
