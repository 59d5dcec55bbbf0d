"""Keywords as the library's settings."""

from __future__ import annotations

import numbers
import operator
import os
from collections.abc import Mapping, Sequence, Set
from typing import Any, Literal

from . import _columns, _kinds, _native, _optimum
from ._labels import Labels
from .errors import SettingsError

Role = Literal["number", "category", "date", "text", "molecule", "image", "pixel", "embedding", "ignored"]
PathLike = str | os.PathLike[str]
Embed = PathLike | Sequence[PathLike] | None
Share = float | str | None
Tolerance = float | str | Mapping[str, float | str]


def count(value: Any, name: str, least: int = 0) -> int:
    """A whole number that the library can hold."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number < 2**64:
        raise SettingsError(f"{name} must be at least {least} and below 2**64, not {number}")
    return number


def per_output(value: Any) -> list[str]:
    """One value for every output, or a dict with one for each, as the flag would be written."""
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, each in value.items()]
    return [] if value is None else [str(value)]


def stop_rules(**given: float | str | None) -> dict[str, str]:
    """The stop rules that are set, as their flags would be written."""
    return {key: str(value) for key, value in given.items() if value is not None}


def categories(values: Any) -> list[Any] | None:
    """The categories that a value of ``inputs`` lists, unless it is a range."""
    if isinstance(values, str | range) or (isinstance(values, tuple) and _are_ends(values)):
        return None
    return sorted(values, key=str) if isinstance(values, Set) else _columns.vector(values, "inputs").tolist()


def _are_ends(values: Any) -> bool:
    return len(values) == 2 and all(type(end) is not bool and isinstance(end, numbers.Real) for end in values)


def _written(name: object, values: Any) -> str | list[str]:
    """Values as ``--input`` writes them, or the names of the categories."""
    listed = categories(values)
    if listed is not None:
        if _are_ends(listed) and not isinstance(values, Set) and _columns.number_kind(listed) == "f":
            ends = f"{listed[0]}, {listed[1]}"
            raise SettingsError(f"{name}: write ({ends}) for a range, or {{{ends}}} for two categories")
        return [_columns.text(value) for value in listed]
    if isinstance(values, range):
        low, high = sorted([values[0], values[-1]]) if values else [values.start, values.start]
        return f"int:{low}..{high}:{abs(values.step)}"
    return values if isinstance(values, str) else f"{float(values[0])}..{float(values[1])}"


def _wanted(find: Any) -> str | None:
    """``find`` as the flag would be written."""
    if isinstance(find, Mapping) and len(find) == 1:
        [(name, wanted)] = find.items()
        return f"{name}={_columns.text(wanted)}"
    if isinstance(find, str | None):
        return find
    raise TypeError(f'find must be such as "include=yes", {{"include": True}} or "pIC50>7", not {find!r}')


def settings(
    classify: object,
    labels: Labels,
    classes: Any = None,
    id: object = None,
    ignore: Any = (),
    columns: Mapping[Any, str] | None = None,
    seed: int = 0,
    *,
    find: str | Mapping[Any, Any] | None = None,
    regress: Any = (),
    optimum: dict[str, Any] | None = None,
    threshold: Mapping[Any, float] | None = None,
    inputs: Mapping[Any, Any] | None = None,
    region: Any = None,
    noise: Any = None,
    target_error: Any = None,
    min_score: float | None = None,
    rules: Mapping[str, str] | None = None,
    embed: Any = (),
    images: Any = None,
    stream: bool = False,
    share: float | None = None,
) -> _native.Settings:
    """The settings that do not depend on the kind of table. Columns may be named by numbers, as in pandas."""
    if not isinstance(classify, str | int | None):
        raise TypeError(f"classify must be the name of the answer's column, not {type(classify).__name__}")
    for key, given in {"inputs": inputs, "threshold": threshold}.items():
        if not isinstance(given, Mapping | None):
            raise TypeError(f"{key} must be a dict by name, not {type(given).__name__}")
    declared = [] if classes is None else _columns.vector(classes, "classes").tolist()
    parts = (
        {name: _written(name, part) for name, part in region.items()} if isinstance(region, Mapping) else {}
    )
    made = _native.Settings(
        {
            "classify": None if classify is None else str(classify),
            "find": _wanted(find),
            "regress": [str(name) for name in _columns.vector(regress, "regress")],
            "optimum": optimum or _optimum.keywords(),
            "threshold": [(str(name), value) for name, value in (threshold or {}).items()],
            "inputs": [(str(name), _written(name, values)) for name, values in (inputs or {}).items()],
            "region": [(str(name), p if isinstance(p, str) else ",".join(p)) for name, p in parts.items()],
            "noise": per_output(noise),
            "target_error": per_output(target_error),
            "min_score": min_score,
            "rules": rules or {},
            "classes": labels.declare(declared),
            "id": None if id is None else str(id),
            "ignore": [str(name) for name in _columns.vector(ignore, "ignore")],
            "columns": {str(name): role for name, role in (columns or {}).items()},
            "embed": [
                str(model).lower() if model is None else str(model)
                for model in _columns.vector(embed, "embed")
            ],
            "images": images,
            "stream": stream,
            "share": share,
            "seed": count(seed, "seed"),
        }
    )
    if region is None or isinstance(region, Mapping):
        return made
    return made.within(_kinds.load(region, "the region", made).table)
