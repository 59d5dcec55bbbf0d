"""Learning curves from known answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _columns, _custom, _display, _keywords, _kinds, _native, _optimum
from ._keywords import Embed, PathLike, Role
from ._labels import Labels
from ._records import Record, parse
from ._report import Report
from .errors import DataError, _warn

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Curves(Record):
    """The outcome of ``simulate``, as ``askless simulate --json`` gives it."""

    #: For each strategy asked for: ``strategy``, ``area`` with ``area_low`` and ``area_high``, each seed's
    #: ``areas``, ``answers_to_target``, ``answers_saved`` and the ``curve``.
    results: list[dict[str, Any]]
    #: The same for ``random``, if it was run only for comparison.
    baseline: dict[str, Any] | None
    #: What the scores are: ``accuracy`` or ``R²``.
    measure: str
    #: The score at which answers are counted: just short of where ``random`` ends.
    target: float | None
    #: Every point, in the columns ``strategy``, ``answers``, ``score``, ``low`` and ``high``.
    table: Any
    _report: tuple[str, str]
    _text: str
    _summary: list[list[str]]

    def plot(self, axes: Axes | None = None) -> Axes:
        """Draw the curves with their 95% bands, on ``axes`` or in a new figure. This needs Matplotlib."""
        from matplotlib import pyplot, ticker

        if axes is None:
            axes = pyplot.subplots(figsize=(7, 4.2), layout="constrained")[1]
        for result in [*self.results, *([self.baseline] if self.baseline else [])]:
            answers, scores, low, high = (
                [point[key] for point in result["curve"]] for key in ("answers", "score", "low", "high")
            )
            style: dict[str, Any] = (
                {"color": "0.4", "linestyle": "--"} if result["strategy"] == "random" else {}
            )
            marker = "o" if len(answers) < 10 else ""
            [line] = axes.plot(answers, scores, marker=marker, label=result["strategy"], **style)
            if low[0] is not None:
                axes.fill_between(answers, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(xlabel="answers", ylabel=f"test {self.measure}")
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
        axes.legend(frameon=False, loc="lower right")
        return axes

    def report(self, output: PathLike | None = None) -> Report:
        """The curves, the summary and the method as one HTML page; also written to ``output``."""
        return Report(self._report, output)

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return _display.table(self._text.partition("\n\n")[0], self._summary[0], self._summary[1:])


def simulate(
    data: Any,
    answers: Any = None,
    *,
    classify: str | None = None,
    find: str | Mapping[str, Any] | None = None,
    regress: Any = (),
    minimize: str | Sequence[str] = (),
    maximize: str | Sequence[str] = (),
    threshold: Mapping[str, float] | None = None,
    region: Any = None,
    noise: float | Mapping[str, float] | None = None,
    classes: Any = None,
    id: str | None = None,
    ignore: Any = (),
    columns: Mapping[str, Role] | None = None,
    embed: Embed = (),
    images: PathLike | None = None,
    model: _custom.Model = "auto",
    strategy: str | _custom.Score | Sequence[str | _custom.Score] = "auto",
    encode: bool | None = None,
    stream: bool = False,
    share: float | None = None,
    test: float = 0.2,
    initial: int | None = None,
    batch: int | None = None,
    budget: int | None = None,
    seeds: int = 5,
    seed: int = 0,
    baseline: bool = True,
) -> Curves:
    """Replay strategies against known answers, and give their learning curves.

    Each seed splits the rows into a pool and a test set, the same for every strategy. Keywords that are not
    described here are those of ``Learner``.

    Parameters
    ----------
    data, answers
        A table in which the goal's columns are filled in, or rows and their answers apart. With no goal,
        the answers are classes, in the column ``label``.
    strategy
        One strategy or several.
    stream, share
        Whether the rows pass in their own order, each tested before it is asked, and the share to ask.
    test
        The share of the rows held out for testing.
    initial, batch, budget
        Random rows answered first, answers in each round, and answers in all. By default the whole pool is
        answered in 40 to 100 rounds.
    seeds
        How many splits to average over, counting up from ``seed``.
    baseline
        Whether to run ``random`` too, so as to count the answers saved.

    Examples
    --------
    >>> import askless, numpy as np
    >>> X = np.random.default_rng(0).normal(size=(500, 5))
    >>> curves = askless.simulate(X, X.sum(axis=1) > 0, model="logistic", strategy="margin", budget=80)
    >>> curves.results[0]["area"] > curves.baseline["area"]
    True
    """
    labels = Labels()
    goals = (find, len(_columns.vector(regress, "regress")), threshold, minimize, maximize)
    if classify is None and not any(goals):
        classify = "label"
    numbers: dict[str, Any] = {"regress": regress, "threshold": threshold, "region": region, "noise": noise}
    numbers.update(optimum=_optimum.keywords(minimize, maximize), embed=embed, images=images)
    numbers.update(stream=stream or share is not None, share=share)
    settings = _keywords.settings(classify, labels, classes, id, ignore, columns, seed, find=find, **numbers)
    table, kind, _ = _kinds.load(data, "the table", settings)
    for name, cells in ({} if answers is None else _kinds.answer_columns(answers, settings.outputs)).items():
        if len(cells) != len(table):
            raise DataError(f"there are {len(table)} rows but {len(cells)} answers")
        table = table.with_column(name, _columns.to_native(cells, "the answers"))
    own = _custom.model_for(model, kind, labels, encode)
    listed = strategy if isinstance(strategy, list | tuple) else [strategy]
    strategies = [_custom.strategy_for(each, kind, labels) for each in listed]
    if settings.classify and not all(isinstance(method, str) for method in (own, *strategies)):
        labels.learn(table, settings.classify)

    optional = {"initial": initial, "batch": batch, "budget": budget}
    sizes: dict[str, Any] = {
        key: size if size is None else _keywords.count(size, key) for key, size in optional.items()
    }
    sizes.update(test=test, seeds=_keywords.count(seeds, "seeds"), baseline=baseline)
    native = _native.simulate(table, settings.using(own, None), strategies, sizes)
    _warn(native.notes())
    curves = Curves(parse(native.json()))
    curves._text, curves._summary, curves._report = native.text(), native.summary(), native.report()
    frames = isinstance(kind, _kinds.Pandas | _kinds.Polars | _kinds.Arrow)
    curves.table = (kind if frames else _kinds.Kind()).convert(native.table())
    return curves
