"""The methods of a learner that say what has been learned."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from . import _cluster, _keywords, _kinds, _native, _optimum, _review
from ._keywords import PathLike
from ._records import Record, Status, parse
from ._report import Report
from ._state import State
from .errors import _warn


class Results(State):
    def status(self, *, test: Any = None) -> Status:
        """Progress, how good the model is, and whether to go on. A ``test`` is used from now on."""
        if test is not None:
            self._heed(self._native.use_test(_review.test_table(test, self._settings)))
        return self._status(fit=True)

    def _status(self, fit: bool) -> Status:
        json, text = self._heed(self._native.status(fit))
        status = Status(parse(json))
        status._text = text
        for counted in status.classes + (status.accuracy or {}).get("classes", []):
            counted["name"] = self._labels.value(counted["name"])
        return status

    def best(
        self, n: int | None = None, *, predicted: bool | None = None, output: PathLike | None = None
    ) -> Any:
        """The ``n`` best feasible results or the Pareto front, as a table; in a search, the likeliest hits.

        By default ``n`` is 1, or 20 in a search.
        With ``predicted``, they are the best by the model, which discounts luck and may name places not yet
        tried. That is the default in a search, where ``predicted=False`` gives every hit found so far.
        ``output`` is a file to which to write the table too.

        Examples
        --------
        >>> import askless
        >>> bowl = askless.Learner(inputs={"x": (0, 3)}, minimize="y")
        >>> ran = bowl.run(lambda x: (x - 1) ** 2, budget=12)
        >>> bowl.best()["x"].round(2).tolist()
        [1.0]
        """
        self._check_output(output)
        *_, table = self._best(n, predicted)
        if output is not None:
            table.write(output)
        return _optimum.table(self._pool.kind, table)

    def best_details(self, n: int | None = None) -> _optimum.Best:
        """The observed and the predicted best together, with the front's uncertainty and each record."""
        json, text, _ = self._best(n, None)
        best = _optimum.Best(parse(json))
        best._text = text
        return best

    def _best(self, n: int | None, predicted: bool | None) -> tuple[str, str, _native.Table]:
        count = None if n is None else _keywords.count(n, "n", least=1)
        return self._heed(self._native.best(count, None if predicted is None else bool(predicted)))

    def predict(self, rows: Any, *, output: PathLike | None = None) -> Any:
        """The rows with ``NAME_predicted`` and a ``NAME_p_CLASS`` for each class, as the kind that they are.

        An output has ``NAME_predicted``, ``NAME_sd``, a 95% interval from ``NAME_low`` to ``NAME_high`` and,
        with a threshold, ``NAME_p_above``. This works from the first answer on. ``output`` is a file to which
        to write the table too.

        With a pool in shards, ``rows`` may be shards and ``output`` a folder. The files written are returned.
        """
        if (shards := _cluster.sources(rows)) and output is not None and self._is_for_shards(output):
            return self._heed(self._native.predict_shards(shards, output))
        self._check_output(output)
        loaded = _kinds.load(rows, "the rows", self._settings)
        found = self._heed(self._native.predict(loaded.table))
        _warn(found.notes())
        if output is not None:
            found.beside(loaded.table).write(output)
        if self._settings.classify is None:
            added = _kinds.Kind().convert(found.table())
        else:
            predicted, shares = found.names(self._settings.classify)
            added = {predicted: self._labels.values(found.classes())[found.indices()]}
            added.update(zip(shares, found.probabilities().reshape(-1, len(shares)).T, strict=True))
        return self._pool.typed(loaded.kind).extend(loaded.rows(), {}, added)

    def export(self, *, fill: bool = False, output: PathLike | None = None) -> Any:
        """Every row with its answer and ``askless_source``, as the kind that the pool is.

        Rows with no answer get the model's label and the source ``machine`` once the goal is met, or with
        ``fill``. ``output`` is a file to which to write the table too.

        A pool in shards gives the rows that have been asked or told. If ``output`` is a folder, every row is
        written there as shards, and the files are returned.
        """
        if output is not None and self._is_for_shards(output):
            return self._heed(self._native.export_shards(output, fill))
        self._check_output(output)
        table = self._heed(self._native.export(fill))
        if output is not None:
            table.write(output)
        if self._settings.inputs:
            return self._pool.kind.convert(table)
        name = self._settings.classify
        answers = {} if name is None else {name: self._labels.column(table, name)}
        if self._native.is_sharded():
            return {**self._pool.kind.convert(table), **answers}
        return self._pool.table(self._pool.rows(), np.arange(len(table)), table, answers)

    def _is_for_shards(self, output: PathLike) -> bool:
        """Whether this names a folder, into which a pool in shards writes."""
        return self._native.is_sharded() and (Path(output).is_dir() or not Path(output).suffix)

    def report(self, output: PathLike | None = None) -> Report:
        """Plots of what has been learned, and the method, as one HTML page; also written to ``output``."""
        return Report(self._heed(self._native.report()), output)

    @property
    def certificate(self) -> Record | None:
        """The certificate as of the last call; after ``export``, that of the rows exported."""
        certificate = parse(self._native.certificate())
        return None if certificate is None else Record(certificate)

    def review(self, n: int | None = None, *, outliers: bool = False, output: PathLike | None = None) -> Any:
        """The ``n`` most doubtful answers, or all probable mistakes, with ``NAME_suggested``.

        Edit the answers that are wrong and ``tell`` the table. With ``outliers``, it has the ``n`` rows (or
        ten) that are farthest from all others. ``output`` is a file to which to write it too.
        """
        count = None if n is None else _keywords.count(n, "n")
        self._check_output(output)
        if outliers:
            sheet, positions = self._heed(self._native.outliers(count))
        else:
            sheet, positions, _ = self._heed(self._native.review(count))
        if output is not None:
            sheet.write(output)
        return _review.findings(self._pool, self._labels, sheet, positions)

    def error_groups(self) -> list[Record]:
        """Where the model stays wrong among rows that look alike: each group's ``ids`` and a ``sentence``."""
        groups = [Record(group) for group in parse(self._heed(self._native.review(0))[2])]
        for group in groups if self._settings.id is None else ():
            group["ids"] = [int(id) for id in group.ids]
        return groups
