"""The learner: ask, tell, predict."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from . import _columns, _custom, _keywords, _kinds, _native, _optimum, _page, _review
from ._labels import Labels
from ._pool import Pool
from ._questions import Questions
from ._records import Ran, Record, Status, Told, parse
from ._report import Report
from ._stream import Offered, Stream, as_block
from .errors import AnswerError, SettingsError, _warn

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from pathlib import Path

    from ._classifier import Classifier

_T = TypeVar("_T")
_OMITTED: Any = object()

Role = Literal["number", "category", "date", "text", "molecule", "image", "pixel", "embedding", "ignored"]
PathLike = str | os.PathLike[str]
Embed = PathLike | Sequence[PathLike] | None
Share = float | str | None
Tolerance = float | str | Mapping[str, float | str]


class Learner:
    """Chooses which rows of a pool or points of a space to ask about, and learns from the answers.

    Parameters
    ----------
    pool
        The rows to choose from: a NumPy array, a SciPy sparse matrix, a pandas, Polars or Arrow table, a
        dict of columns, a list of texts, an array of images, or the path of a file or of a folder of
        images. Tables come back as the same kind, and as a dict of arrays
        for arrays and paths. A contiguous ``float32`` array is not copied, so do not write to it afterwards.
    inputs
        In place of a pool, what each input may be: a tuple ``(8, 14)`` for any number between, a ``range``
        for whole numbers, a list for categories, or the command line's text, such as ``"log:1e-5..1"``.
    stream, share
        In place of either, whether rows come by ``offer``, and the share of them that may be asked: 0.1.
    classify, regress, threshold
        The goal: the column of a class, the name of one output or several, or ``{name: value}`` to learn
        where an output crosses a value. If the pool has the column, its filled cells are answers.
    find
        The goal of finding hits: the rows of a class, as ``"include=yes"`` or ``{"include": True}``, or those
        past a value, as ``"pIC50>7"``.
    minimize, maximize
        The goal of the best value of an output or, with several, their Pareto front. ``"cost<18"`` or
        ``{"cost": 18}`` gives the worst value of interest.
    output, constraint
        Further outputs, and formulas that the inputs or outputs must satisfy, such as ``"a + b <= 8"``.
    fidelity
        Ways of answering and their costs, such as ``{"coarse": 1, "fine": 10}``. The last is the truth.
    cost, value
        What an answer costs and is worth: a formula, or a function that takes inputs by name. A value may
        also take outputs and ``best``. A cost of ``"time"``, or a number that the answer names, is learned.
    region
        Where a surrogate has to be accurate: a dict with parts of some inputs, such as ``(2, 3)`` or
        ``"normal:2.5,0.1"``, or an array, frame or file of rows.
    noise
        The standard deviation of an answer's error, or a dict of them by output. By default it is learned.
    target_error, min_score
        Stop asking at this error (in the output's units, as ``"2%"`` of its standard deviation, or a dict by
        output), or once the best question's score is below this.
    budget, target_accuracy, stable
        Stop asking at this many answers, once even the low end of the accuracy's interval is this high, or
        once the latest answers have changed at most this share of the predictions. A share may be ``"2%"``.
    max_error, recall, confidence
        Stop with a certificate: that at most this share of the machine's labels are wrong, or that this share
        of the hits has been found. Its confidence is 0.95 by default.
    test
        Rows on which to measure the model: a table with the answer's column, or a pair of rows and answers.
    for_
        The very rows that must be predicted, at which the questions and the model then aim.
    classes
        The only classes allowed. By default a new class may appear at any time.
    id
        The column that names each row. By default a row's id is its position, from 0.
    ignore
        Columns to hide from the model.
    columns
        How to read some columns, such as ``{"zip": "category"}``. The rest are inferred.
    embed
        The network for texts or images: a name on the Hugging Face Hub or a folder, or a list with one for
        each. ``"none"`` downloads nothing, and is the default with a model of your own.
    images
        The folder in which the paths of images start. By default it is the pool's own, or the current one.
    model
        A built-in model with its settings, such as ``"svm:c=1"``, or any object with ``fit`` and
        ``predict_proba``, of which a copy is fitted each time; or ``Hypotheses``.
    strategy
        A built-in strategy, or a function from the class probabilities (rows by sorted classes) to each
        row's worth. A function with a parameter named ``rows`` is given those too.
    encode
        Whether a model of your own is given askless's numeric features in place of the rows as they
        came. By default it is only if the pool is a path.
    seed
        Decides every random choice.
    path
        A folder to make, which the command line and ``askless.open`` can open. By default the learner
        lives in memory.

    Examples
    --------
    >>> import askless
    >>> birds = {"wing": [21, 9, 24, 8, 22, 10], "beak": ["hook", "cone", "hook", "cone", "hook", "cone"]}
    >>> learner = askless.Learner(birds, classify="species")
    >>> len(learner.ask(2))
    2
    >>> learner.tell([0, 1], ["hawk", "finch"])
    Told(answered=2, new_classes=['hawk', 'finch'])
    >>> learner.export(fill=True)["species"].tolist()
    ['hawk', 'finch', 'hawk', 'finch', 'hawk', 'finch']
    """

    def __init__(
        self,
        pool: Any = None,
        *,
        inputs: Mapping[str, Any] | None = None,
        stream: bool = False,
        share: float | None = None,
        classify: str | None = None,
        find: str | Mapping[str, Any] | None = None,
        regress: str | Sequence[str] = (),
        minimize: _optimum.Objectives = (),
        maximize: _optimum.Objectives = (),
        output: str | Sequence[str] = (),
        constraint: str | Sequence[str] = (),
        fidelity: _optimum.Fidelity | None = None,
        cost: _optimum.Function | None = None,
        value: _optimum.Function | None = None,
        threshold: Mapping[str, float] | None = None,
        region: Any = None,
        noise: float | Mapping[str, float] | None = None,
        target_error: Tolerance | None = None,
        min_score: float | None = None,
        budget: int | None = None,
        target_accuracy: Share = None,
        stable: Share = None,
        max_error: Share = None,
        recall: Share = None,
        confidence: Share = None,
        test: Any = None,
        for_: Any = None,
        classes: Any = None,
        id: str | None = None,
        ignore: Any = (),
        columns: Mapping[str, Role] | None = None,
        embed: Embed = (),
        images: PathLike | None = None,
        model: _custom.Model = "auto",
        strategy: str | _custom.Score = "auto",
        encode: bool | None = None,
        seed: int = 0,
        path: PathLike | None = None,
    ) -> None:
        if for_ is not None and region is not None:
            raise SettingsError("give for_ or region, not both")
        labels = Labels()
        rules = _keywords.stop_rules(budget=budget, target_accuracy=target_accuracy, stable=stable)
        rules |= _keywords.stop_rules(max_error=max_error, recall=recall, confidence=confidence)
        numbers: dict[str, Any] = {
            "regress": regress,
            "optimum": _optimum.keywords(minimize, maximize, output, constraint, fidelity, cost, value),
            "threshold": threshold,
            "region": region,
            "noise": noise,
        }
        numbers.update(inputs=inputs, target_error=target_error, min_score=min_score)
        numbers.update(embed=embed, images=images, stream=stream, share=share)
        settings = _keywords.settings(
            classify, labels, classes, id, ignore, columns, seed, find=find, rules=rules, **numbers
        )
        if for_ is not None:
            settings = settings.within(_kinds.load(for_, "the rows to predict", settings).table)
        if test is not None:
            settings = settings.tested_on(_review.test_table(test, settings))
        loaded = None if pool is None else _kinds.load(pool, "the pool", settings)
        listed = {str(name).strip(): _keywords.categories(values) for name, values in (inputs or {}).items()}
        empty = Stream() if stream else _kinds.Space({k: v for k, v in listed.items() if v})
        table, kind, given = loaded or (None, empty, None)
        own = _custom.model_for(model, kind, labels, encode)
        settings = settings.using(own, _custom.strategy_for(strategy, kind, labels))
        native, notes = _native.Learner.create(path, table, settings)
        self._start(Pool(native, kind, given), labels, model, own)
        if loaded:
            self._remember(loaded)
        _warn(notes)

    def _start(self, pool: Pool, labels: Labels, model: Any, own: Any) -> None:
        self._pool, self._native, self._settings = pool, pool.learner, pool.settings
        self._labels, self._model, self._own = labels, model, own
        labels.class_type = self._native.class_type()

    def _heed(self, outcome: tuple[_T, list[str]]) -> _T:
        """The result of a call, once its notes are shown."""
        self._labels.class_type = self._native.class_type()
        _warn(outcome[1])
        return outcome[0]

    def _remember(self, loaded: _kinds.Loaded) -> None:
        if isinstance(loaded.kind, _kinds.Pandas) and self._settings.classify in loaded.given:
            self._labels.remember(loaded.given[self._settings.classify])

    @property
    def path(self) -> Path | None:
        """The project's folder, unless the learner lives in memory."""
        return self._native.path()

    @property
    def columns(self) -> dict[str, Role]:
        """How each of the pool's columns is read."""
        return {column["name"]: column["role"] for column in parse(self._heed(self._native.columns()))}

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
        if output is not None:
            self._native.check_sheet_path(output)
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

    def best(self, n: int = 1, *, predicted: bool | None = None, output: PathLike | None = None) -> Any:
        """The ``n`` best feasible results or the Pareto front, as a table; in a search, the likeliest hits.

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
        json, _, observed, expected = self._heed(self._native.best(_keywords.count(n, "n", least=1)))
        table = expected if predicted or (predicted is None and parse(json)["find"]) else observed
        if output is not None:
            self._native.check_sheet_path(output)
            table.write(output)
        return _optimum.table(self._pool.kind, table)

    def best_details(self, n: int = 1) -> _optimum.Best:
        """The observed and the predicted best together, with the front's uncertainty and each record."""
        json, text, *_ = self._heed(self._native.best(_keywords.count(n, "n", least=1)))
        best = _optimum.Best(parse(json))
        best._text = text
        return best

    def predict(self, rows: Any, *, output: PathLike | None = None) -> Any:
        """The rows with ``NAME_predicted`` and a ``NAME_p_CLASS`` for each class, as the kind that they are.

        An output has ``NAME_predicted``, ``NAME_sd``, a 95% interval from ``NAME_low`` to ``NAME_high`` and,
        with a threshold, ``NAME_p_above``. This works from the first answer on. ``output`` is a file to which
        to write the table too.
        """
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
        """
        table = self._heed(self._native.export(fill))
        if output is not None:
            table.write(output)
        if self._settings.inputs:
            return self._pool.kind.convert(table)
        name = self._settings.classify
        answers = {} if name is None else {name: self._labels.column(table, name)}
        return self._pool.table(self._pool.rows(), np.arange(len(table)), table, answers)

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
        if output is not None:
            self._native.check_sheet_path(output)
        if outliers:
            sheet, positions = self._heed(self._native.outliers(10 if count is None else count))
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

    def classifier(self) -> Classifier:
        """A model of classes as it is now, as a scikit-learn classifier that can be pickled."""
        from ._classifier import Classifier

        return Classifier(self._model, seed=self._settings.seed)._adopt(self)

    def __repr__(self) -> str:
        status = self._status(fit=False)
        shown = ("rows", "answered", "pending", "model", "strategy")
        goal = f"classify={status.classify!r}" if status.classify else f"outputs={self._settings.outputs!r}"
        where = "" if self.path is None else f", path={str(self.path)!r}"
        return f"Learner({goal}, {', '.join(f'{key}={status[key]!r}' for key in shown)}{where})"

    def _repr_html_(self) -> str:
        return self._status(fit=False)._repr_html_()

    def __reduce__(self) -> Any:
        raise TypeError(
            "a Learner cannot be pickled: pickle its classifier(), or give it a path and open that"
        )


def open(
    path: PathLike,
    *,
    model: _custom.Model | None = None,
    strategy: str | _custom.Score | None = None,
    encode: bool | None = None,
    cost: _optimum.Function | None = None,
    value: _optimum.Function | None = None,
) -> Learner:
    """Open a project that ``Learner(path=...)`` or ``askless init`` made.

    ``model``, ``strategy``, ``cost`` and ``value`` replace those of ``askless.toml`` for this learner.
    Code of your own is not stored, so pass it again here. Tables come back as dicts of arrays.
    """
    native, _ = _native.Learner.open(path)
    kind = Stream() if native.settings().stream else _kinds.kind_of(native.pool())
    pool, labels = Pool(native, kind), Labels()
    own = _custom.model_for(model, pool.kind, labels, encode)
    if model is not None or strategy is not None:
        native.use_methods(pool.settings.using(own, _custom.strategy_for(strategy, pool.kind, labels)))
    if cost is not None or value is not None:
        native.use_functions(_optimum.function(cost), _optimum.function(value))
    learner = Learner.__new__(Learner)
    learner._start(pool, labels, pool.settings.model if model is None else model, own)
    return learner
