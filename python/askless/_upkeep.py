"""Looking after a project's folder. These calls take a path, since a damaged project has no learner."""

from __future__ import annotations

import os
from typing import Any

from . import _kinds, _native
from ._records import Record, parse
from .errors import _warn


class Checkup(Record):
    """What ``check`` found, as ``askless check --json`` gives it."""

    #: What is wrong, each with its ``file``, ``problem`` and ``remedy``. A sound project has none.
    faults: list[dict[str, str]]
    #: What does no harm, but is worth knowing.
    notes: list[str]
    rows: int
    answered: int
    pending: int
    #: The text of ``askless.toml`` as it was at the last change, which the log keeps.
    settings: str | None
    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def check(path: str | os.PathLike[str]) -> Checkup:
    """Read all of a project and say what is wrong with it. Damage raises nothing: it is in ``faults``."""
    findings, text = _native.check(path)
    checkup = Checkup(parse(findings))
    checkup._text = text
    return checkup


def backup(path: str | os.PathLike[str], destination: str | os.PathLike[str]) -> None:
    """Copy a project, even one in use, to a new or empty folder: all or nothing, and without its cache."""
    _native.backup(path, destination)


def salvage(path: str | os.PathLike[str]) -> Any:
    """The rows and answers of a project that does not open, as a dict of arrays.

    It needs no model and no ``askless.toml``. Whatever is missing or may be wrong comes as a warning.
    """
    table, losses = _native.salvage(path)
    _warn(losses)
    return _kinds.File().convert(table)
