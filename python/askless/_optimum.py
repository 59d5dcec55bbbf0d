"""The keywords of a search for the best, and what ``best`` gives back."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _columns, _kinds, _native
from ._records import Record

Objectives = str | Sequence[str] | Mapping[str, float | None]
Fidelity = str | Mapping[str, float | str]
Function = str | float | Callable[..., float]


class Best(Record):
    """The best results, as ``askless best --json`` gives them."""

    #: The objectives, in the order of every list of their values here.
    objectives: list[str]
    #: The best results as measured, and as predicted: each one's ``id``, its ``measured`` values, and its
    #: ``predicted`` ones as a best guess with the ends of a 95% interval.
    observed: list[dict[str, Any]]
    predicted: list[dict[str, Any]]
    #: With several objectives: the worst values of interest, and the observed hypervolume within them.
    reference: list[float]
    hypervolume: float | None
    #: The true front: its ``hypervolume``, ``low`` and ``high``; Vorob'ev ``expectation`` and ``deviation``.
    front: dict[str, Any] | None
    #: Each record on the way: the ``answers`` and ``cost`` so far, and the best ``value`` or hypervolume.
    history: list[dict[str, Any]]
    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip()


def keywords(
    minimize: Objectives = (),
    maximize: Objectives = (),
    output: str | Sequence[str] = (),
    constraint: str | Sequence[str] = (),
    fidelity: Fidelity | None = None,
    cost: Function | None = None,
    value: Function | None = None,
) -> dict[str, Any]:
    """As the flags would be written."""
    constraints = _columns.vector(constraint, "constraint").tolist() if not callable(constraint) else [None]
    if not all(isinstance(each, str) for each in constraints):
        raise TypeError('a constraint is a formula, such as "a + b <= 8"')
    if isinstance(fidelity, Mapping):
        fidelity = ",".join(f"{name}={price}" for name, price in fidelity.items())
    if not isinstance(fidelity, str | None):
        raise TypeError(f'fidelity must be such as {{"coarse": 1, "fine": 10}}, not {fidelity!r}')
    return {
        "minimize": _objectives(minimize, "minimize", "<"),
        "maximize": _objectives(maximize, "maximize", ">"),
        "output": [str(name) for name in _columns.vector(output, "output")],
        "constraint": constraints,
        "fidelity": fidelity,
        "cost": function(cost),
        "value": function(value),
    }


def _objectives(given: Objectives, key: str, sign: str) -> list[str]:
    if isinstance(given, Mapping):
        return [str(name) if worst is None else f"{name}{sign}{worst}" for name, worst in given.items()]
    return [str(name) for name in _columns.vector(given, key)]


def function(given: Function | None) -> str | tuple[list[str], Callable[..., float]] | None:
    """A formula, or a function with the names of the parameters that it needs."""
    if not callable(given):
        return None if given is None else str(given)
    parameters = inspect.signature(given).parameters.values()
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
        raise TypeError(
            "a cost or a value must name each input or output that it takes, as in lambda span: ..."
        )
    needed = [each for each in parameters if each.default is each.empty]
    if any(each.kind is each.KEYWORD_ONLY for each in needed):
        names = [each.name for each in needed]
        return names, lambda *values: given(**dict(zip(names, values, strict=True)))
    return [each.name for each in needed], given


def table(kind: _kinds.Kind, made: _native.Table) -> Any:
    """A table that has more than the pool's columns: a frame if the pool is one, or else a dict of arrays."""
    return (_kinds.Kind() if isinstance(kind, _kinds.Matrix | _kinds.Texts) else kind).convert(made)
