"""The methods of a learner that ask questions and record answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _columns, _keywords, _kinds, _native, _page
from ._keywords import PathLike, Share, Tolerance
from ._questions import Questions
from ._records import Ran, Told, parse
from ._state import State
from ._stream import Offered, Stream, as_block
from .errors import AnswerError, SettingsError

if TYPE_CHECKING:
    from concurrent.futures import Executor

_OMITTED: Any = object()


class Answering(State):
    def ask(
        self, n: int = 10, *, include: Any = None, search: str | None = None, output: PathLike | None = None
    ) -> Questions:
        """Choose ``n`` new questions, or as many as are left. They stay pending until told or cancelled.

        ``include`` are ids of your own choosing to ask first; they count toward ``n``. So do the rows that
        have the words of ``search``, which finds the first examples of a rare class. ``output`` is a
        file to which to write the questions too, for filling in.
        """
        if include is not None and search is not None:
            raise SettingsError("give include or search, not both")
        self._pool.check_ids(include)
        count, ids = _keywords.count(n, "n"), [] if include is None else _columns.id_texts(include)
        self._check_output(output)
        asked = self._native.ask(count, ids) if search is None else self._native.ask_matching(count, search)
        questions = self._heed(asked)
        if output is not None:
            self._native.sheet(questions).write(output)
        return Questions(questions, self._pool)

    def offer(self, rows: Any, *, share: float | None = None) -> Offered:
        """Let a stream's next row pass, or a block of rows: predict each, and ask within the share.

        A lone row is a one-dimensional array, a dict, a Series or a text. Questions stay pending until they
        are told, however late that is. ``share`` replaces the learner's own from now on.
        """
        block, is_lone = as_block(rows)
        loaded = _kinds.load(block, "the rows", self._settings)
        if isinstance(self._pool.kind, Stream):
            self._pool.kind.follow(loaded.kind)
        offered = self._heed(_native.offer(self._native, loaded.table, share))
        self._remember(loaded)
        return Offered(offered, self._pool, self._labels, is_lone)

    def pending(self) -> Questions:
        """The questions that are still open, in the order in which they were asked."""
        return Questions(self._heed(self._native.pending()), self._pool)

    def tell(self, ids: Any, answers: Any = _OMITTED) -> Told:
        """Record answers: all of them or, after an error, none.

        Give ids and their answers, a dict from id to answer, or a table or file with the id and the
        answer's columns. Several outputs are a dict of lists, or rows by outputs. Rows need not have been
        asked; in a space, a table may have inputs in place of ids, for earlier results and replicates.
        None or NaN leaves a row pending, and a different answer for the same row is a correction.
        """
        id_column, outputs = self._settings.id_column, self._settings.outputs
        if answers is _OMITTED and isinstance(ids, Mapping) and not any(name in ids for name in outputs):
            ids, answers = list(ids), list(ids.values())
        if answers is _OMITTED:
            if isinstance(ids, Questions | list | tuple | range | int) or getattr(ids, "ndim", 2) != 2:
                raise TypeError("tell needs the answers too: tell(ids, answers)")
            loaded = _kinds.load(ids, "the answers", self._settings)
            told = self._native.tell(loaded.table)
            self._remember(loaded)
            return self._report(told)
        self._pool.check_ids(ids)
        ids, columns = _columns.vector(ids, "the ids"), _kinds.answer_columns(answers, outputs)
        for cells in columns.values():
            if len(ids) != len(cells):
                raise AnswerError(f"there are {len(ids)} ids but {len(cells)} answers")
        told = self._native.tell(_kinds.from_columns({**columns, id_column: ids}, "the answers"))
        if self._settings.classify in columns:
            self._labels.remember(columns[self._settings.classify])
        return self._report(told)

    def skip(self, ids: Any) -> Told:
        """Mark rows that cannot be answered. They are not asked again."""
        return self._mark(ids, "skipped")

    def fail(self, ids: Any) -> Told:
        """Mark rows whose run failed. They are not asked again, and a surrogate avoids their region."""
        return self._mark(ids, "failed")

    def _mark(self, ids: Any, status: str) -> Told:
        self._pool.check_ids(ids)
        ids = _columns.vector(ids, "the ids")
        return self.tell(
            ids, {self._settings.outputs[0]: [None] * len(ids), "askless_status": [status] * len(ids)}
        )

    def label(
        self,
        *,
        name: str | None = None,
        overlap: float = 0.0,
        lease: float | None = None,
        host: str | None = None,
        port: int | None = None,
        allow_host: str | Sequence[str] = (),
        open: bool = True,
        wait: bool = True,
    ) -> _page.Page:
        """Answer in the browser, until Ctrl-C. The keywords are the flags of ``askless label``, in seconds.

        With ``wait=False`` this returns at once, and the page is served until it is closed. Without a
        ``path``, the answers last only as long as this learner.
        """
        served = _native.Server.label(
            self._native, name, overlap, lease, _page.address(host, port, allow_host)
        )
        return _page.present(self._heed(served), open, wait)

    def rename(self, old: Any, new: Any) -> int:
        """Rename a class in every answer, or merge it into another. Returns how many answers it had."""
        return self._heed(self._native.rename(*(_columns.id_texts([name])[0] for name in (old, new))))

    def run(
        self,
        oracle: Callable[..., Any] | Sequence[str | os.PathLike[str]],
        budget: float | None = None,
        *,
        max_time: float | None = None,
        target_error: Tolerance | None = None,
        min_score: float | None = None,
        target_accuracy: Share = None,
        stable: Share = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        retries: int = 0,
        retry_failed: bool = False,
        timeout: float | None = None,
        templates: PathLike | Sequence[PathLike] = (),
        in_folder: bool = False,
        progress: bool | None = None,
    ) -> Ran:
        """Ask, have ``oracle`` answer, and tell, until a budget or a stop rule ends it.

        Pending questions go first, so a call that was interrupted carries on.

        Parameters
        ----------
        oracle
            A function that takes the inputs by name, or else the question as a dict (for an array pool, the
            row). It returns a number, a class, or several outputs as a dict or a tuple. An exception, None or
            NaN is a failed run. Or a command as a list of words, as for ``askless run``.
        budget
            The most runs, counting the learner's earlier ones and those that fail; or the most cost, if
            the learner has a ``cost`` or a ``fidelity``.
        max_time, target_error, min_score, target_accuracy, stable
            Other stop rules: seconds after which no run starts, and those of ``Learner``.
        jobs, executor
            How many runs at once, and a ``concurrent.futures`` executor for them; by default, threads.
            With an executor it defaults to the number of its workers, if that can be told, or of cores.
        retries, retry_failed
            How often to try a failed run again, and whether to start with the rows that failed before.
        timeout, templates, in_folder
            For a command: the flags of ``askless run``.
        progress
            Whether to show a line of progress. By default, in a terminal or a notebook.

        Examples
        --------
        >>> import askless, math
        >>> wave = askless.Learner(inputs={"x": (0, 3)}, regress="y")
        >>> wave.run(lambda x: math.sin(x), budget=12)
        Ran(runs=12, failed=0, spent=12.0, ending='budget')
        >>> wave.predict({"x": [1.0]})["y_predicted"].round(2).tolist()
        [0.84]
        """
        from . import _run

        limits: dict[str, Any] = {
            "budget": budget,
            "max_time": max_time,
            "min_score": min_score,
            "rules": _keywords.stop_rules(target_accuracy=target_accuracy, stable=stable),
        }
        limits.update(target_error=_keywords.per_output(target_error), jobs=_run.job_count(jobs, executor))
        limits.update(retries=_keywords.count(retries, "retries"), retry_failed=retry_failed)
        if callable(oracle) and (timeout is not None or templates or in_folder):
            raise SettingsError("timeout, templates and in_folder are for a command, not a function")
        if not callable(oracle) and executor is not None:
            raise SettingsError("an executor is for a function; for a command, give jobs")
        with _run.progress_line(progress) as show:
            if callable(oracle):
                caller = _run.Caller(oracle, self._pool, self._labels)
                outcome = _run.run_function(self._native, caller, limits, executor, show)
            else:
                words = _run.command_words(oracle, templates, in_folder, timeout)
                outcome = _native.run_command(self._native, limits, words, show)
        return Ran(parse(self._heed(outcome)))

    def _report(self, outcome: tuple[str, list[str]]) -> Told:
        told, value = Told(parse(self._heed(outcome))), self._labels.value
        told["new_classes"] = [value(name) for name in told.new_classes]
        for correction in told.corrections:
            id = correction["id"] if self._settings.id else int(correction["id"])
            read = value if self._settings.classify else lambda text: float(text.split()[0])
            correction.update(id=id, old=read(correction["old"]), new=read(correction["new"]))
        return told

    def undo(self) -> int:
        """Take back the last ``tell``; its questions are pending again. Returns how many rows changed."""
        return self._heed(self._native.undo())

    def cancel(self, ids: Any = None) -> int:
        """Drop these pending questions, or all, so that their rows can be asked again. Returns how many."""
        self._pool.check_ids(ids)
        return self._heed(self._native.cancel(None if ids is None else _columns.id_texts(ids)))

    def add(self, rows: Any) -> range:
        """Append rows to the pool, with any answers in them. Returns the positions that they took.

        In a space, they are points of your own choosing: those with no answer become pending questions.
        """
        loaded = _kinds.load(rows, "the new rows", self._settings)
        outcome = self._native.add(loaded.table)
        self._pool.grow(outcome[0][0], loaded)
        self._remember(loaded)
        return range(*self._heed(outcome))
