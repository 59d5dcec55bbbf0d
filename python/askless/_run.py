"""``Learner.run``: calling the user's function for the jobs that the library hands out."""

from __future__ import annotations

import contextlib
import inspect
import json
import math
import os
import queue
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent import futures
from typing import Any, cast

import numpy as np

from . import _columns, _keywords, _kinds, _native
from ._labels import Labels
from ._pool import Pool
from .errors import RunError, SettingsError

Outcome = tuple[str, list[str]]
Call = tuple[tuple[Any, ...], dict[str, Any]]

#: The most that a large cluster is given unasked, since each batch of that size takes a while to choose.
_MOST_JOBS = 1024


def job_count(jobs: int | None, executor: futures.Executor | None) -> int:
    """As many as were asked for, or else as the executor has workers."""
    if jobs is not None:
        return _keywords.count(jobs, "jobs", least=1)
    if executor is None:
        return 1
    # No executor has a public way to say. The standard ones have the first, and Dask's the second.
    workers, client = getattr(executor, "_max_workers", None), getattr(executor, "_client", None)
    if workers is None and hasattr(client, "nthreads"):
        workers = min(sum(cast(Any, client).nthreads().values()), _MOST_JOBS)
    return workers or os.cpu_count() or 1


@contextlib.contextmanager
def progress_line(wanted: bool | None) -> Iterator[Callable[[str], None]]:
    """A function that rewrites one line of standard error: by default, only in a terminal or a notebook."""
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    width = 0

    def show(text: str) -> None:
        nonlocal width
        if wanted:
            width = max(width, len(text))
            print(f"\r{text:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(file=sys.stderr)


class Caller:
    """Turns a job into the function's arguments, and what it returns into an answer."""

    def __init__(self, function: Callable[..., Any], pool: Pool, labels: Labels) -> None:
        self.function, self._pool, self._labels = function, pool, labels
        settings = pool.settings
        self._names = None if isinstance(pool.kind, _kinds.Matrix) else pool.learner.rows_at([]).names()
        self._level = ["fidelity"] if settings.has_levels else []
        names = [] if self._names is None else list(dict.fromkeys([*self._names, *self._level]))
        self._keywords = (
            None if self._level and not names else _keywords_of(function, names, settings.id_column)
        )

    def arguments(self, job: _native.Job) -> Call:
        if self._names is None and self._keywords is None:
            level = [json.loads(job.json())[name] for name in self._level]
            return (self._pool.rows(np.array([job.position]))[0], *level), {}
        question = self._pool.kind.typed(json.loads(job.json()))
        if self._keywords is not None:
            return (), {name: question[name] for name in self._keywords}
        names = self._names if self._pool.settings.inputs else None
        return ({name: question[name] for name in names or question},), {}

    def answer(self, returned: Any) -> str:
        """JSON, in which all that is no answer is left for the library to refuse."""
        settings = self._pool.settings
        if hasattr(returned, "keys"):
            named = {str(name): returned[name] for name in returned.keys()}  # noqa: SIM118
        elif len(settings.outputs) > 1 and _is_row(returned, len(settings.outputs)):
            named = dict(zip(settings.outputs, returned, strict=True))
        elif len(settings.outputs) == 1:
            named = {settings.outputs[0]: returned}
        else:
            return json.dumps(repr(returned))
        if settings.classify in named and not isinstance(named[settings.classify], Sequence | np.ndarray):
            self._labels.remember([named[settings.classify]])
        return json.dumps({name: _plain(value) for name, value in named.items()})


def _keywords_of(function: Callable[..., Any], names: list[str], id_column: str) -> list[str] | None:
    """The columns to pass by name, or None if the function takes the whole question."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    wanted = [each.name for each in named if each.name in (*names, id_column)]
    variadic = [each for each in parameters if each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    unmet = [
        each.name
        for each in parameters
        if each.default is each.empty and each not in variadic and each.name not in wanted
    ]
    if not unmet and any(each.kind is each.VAR_KEYWORD for each in variadic):
        return list(dict.fromkeys([*wanted, *names]))
    if not unmet and wanted:
        return wanted
    if wanted or len(unmet) > 1 or not parameters:
        raise TypeError(
            f"the function must take the inputs by name ({', '.join(names[:10])}) or the whole question as "
            f"its one argument, but it needs {', '.join(unmet) or 'none'}"
        )
    return None


def _is_row(value: Any, length: int) -> bool:
    return len(value) == length if isinstance(value, list | tuple) else np.shape(value) == (length,)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 1:
        [value] = value
    if hasattr(value, "item") and math.prod(getattr(value, "shape", ())) == 1:
        value = value.item()
    exact = value is None or type(value) in (bool, int) or (type(value) is float and math.isfinite(value))
    return value if exact else _columns.text(value)


class _Timed:
    """One call, which gives its result and how long it took, without the wait in an executor's queue.

    It also keeps the arguments from the executor. Dask would take an input named ``workers`` for a keyword
    of its own, and would answer a second try with the first one's result.
    """

    def __init__(self, function: Callable[..., Any], call: Call) -> None:
        self._function, self._call, self._identity = function, call, uuid.uuid4()

    def __call__(self) -> tuple[Any, float]:
        started, (positional, keywords) = time.monotonic(), self._call
        return self._function(*positional, **keywords), time.monotonic() - started


class _InPlace(futures.Executor):
    """Runs each call at once in this thread, where debuggers and Ctrl-C work as they always do."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> futures.Future[Any]:
        future: futures.Future[Any] = futures.Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def run_function(
    learner: _native.Learner,
    caller: Caller,
    limits: Mapping[str, Any],
    executor: futures.Executor | None,
    show: Callable[[str], None],
) -> Outcome:
    own = executor or (futures.ThreadPoolExecutor(limits["jobs"]) if limits["jobs"] > 1 else _InPlace())
    campaign = _native.Campaign(learner, limits)
    running: dict[futures.Future[Any], tuple[_native.Job, float]] = {}
    # Unlike `futures.wait`, a callback also hears of a future that was cancelled before it started.
    ended: queue.SimpleQueue[futures.Future[Any]] = queue.SimpleQueue()
    raised: BaseException | None = None

    def finish(future: futures.Future[Any]) -> None:
        nonlocal raised
        job, submitted = running.pop(future)
        # These say nothing about the question, which stays pending.
        if future.cancelled():
            raise futures.CancelledError("the executor cancelled a run; its question is still pending")
        raised = future.exception()
        if isinstance(raised, futures.BrokenExecutor | futures.CancelledError | KeyboardInterrupt):
            raise raised
        if raised is None:
            returned, took = future.result()
            campaign.finish(learner, job, False, caller.answer(returned), took)
        else:
            reason = f"{type(raised).__name__}: {raised}"
            campaign.finish(learner, job, True, reason, time.monotonic() - submitted)

    try:
        while True:
            for job in campaign.next_jobs(learner):
                submitted = time.monotonic()
                future = own.submit(_Timed(caller.function, caller.arguments(job)))
                running[future] = job, submitted
                future.add_done_callback(ended.put)
            show(campaign.progress())
            if not running:
                return campaign.end(learner)
            while ended.get() not in running:
                pass
            for future in [future for future in running if future.done()]:
                finish(future)
    except RunError as error:
        raise error from raised
    finally:
        for future in [future for future in running if not future.cancel()]:
            if future.done() and future.exception() is None:
                finish(future)
        campaign.close()
        if executor is None:
            own.shutdown(wait=False)


def command_words(command: Any, templates: Any, in_folder: bool, timeout: float | None) -> dict[str, Any]:
    if isinstance(command, str | bytes | os.PathLike):
        raise SettingsError('a command is started without a shell, so give a list: ["./solve", "{span}"]')
    return {
        "words": [os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in command],
        "templates": _columns.vector(templates, "templates").tolist(),
        "in_folder": in_folder,
        "timeout": timeout,
    }
