"""Making and opening a learner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _cluster, _custom, _keywords, _kinds, _native, _optimum, _review
from ._answering import Answering
from ._keywords import Embed, PathLike, Role, Share, Tolerance
from ._labels import Labels
from ._pool import Pool
from ._records import parse
from ._results import Results
from ._stream import Stream
from .errors import SettingsError, _warn

if TYPE_CHECKING:
    from pathlib import Path

    from ._classifier import Classifier


class Learner(Answering, Results):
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
    client
        A Dask client. The pool is then Parquet shards (a folder, a pattern or a list of paths), which stay
        where they are and are scored by its workers.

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
        client: Any = None,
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
        ).spilling_to(path)
        if for_ is not None:
            settings = settings.within(_kinds.load(for_, "the rows to predict", settings).table)
        if test is not None:
            settings = settings.tested_on(_review.test_table(test, settings))
        shards = None if client is None else _cluster.sources(pool)
        if client is not None and shards is None:
            raise TypeError("with a client, the pool is a folder, a pattern or a list of Parquet files")
        loaded = None if pool is None or shards else _kinds.load(pool, "the pool", settings)
        listed = {str(name).strip(): _keywords.categories(values) for name, values in (inputs or {}).items()}
        empty = Stream() if stream else _kinds.Space({k: v for k, v in listed.items() if v})
        table, kind, given = loaded or (None, _kinds.File() if shards else empty, None)
        own = _custom.model_for(model, kind, labels, encode)
        settings = settings.using(own, _custom.strategy_for(strategy, kind, labels))
        if shards:
            native, notes = _native.Learner.over_shards(path, shards, settings, _cluster.Cluster(client))
        else:
            native, notes = _native.Learner.create(path, table, settings)
        self._start(Pool(native, kind, given), labels, model, own)
        if loaded:
            self._remember(loaded)
        _warn(notes)

    @property
    def path(self) -> Path | None:
        """The project's folder, unless the learner lives in memory."""
        return self._native.path()

    @property
    def columns(self) -> dict[str, Role]:
        """How each of the pool's columns is read."""
        return {column["name"]: column["role"] for column in parse(self._heed(self._native.columns()))}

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
    client: Any = None,
) -> Learner:
    """Open a project that ``Learner(path=...)`` or ``askless init`` made.

    ``model``, ``strategy``, ``cost`` and ``value`` replace those of ``askless.toml`` for this learner.
    Code of your own is not stored, so pass it again here. Tables come back as dicts of arrays.
    A pool in shards needs a Dask ``client`` to ask, or to write shards.
    """
    native, _ = _native.Learner.open(path)
    if client is not None:
        native.use_cluster(_cluster.Cluster(client))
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
