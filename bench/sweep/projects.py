"""What is swept: a small and a large project of each goal, the odd shapes, and every method."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from speed.cases import SHAPES, Work

Source = Literal["table", "texts", "molecules", "space", "stream"]

ROUND = ("init", "first tell", "first ask", "tell", "ask")
RUNS = 5
"""The budget of `run`, whose oracle only echoes an input."""
SIMULATED: dict[str, Any] = {"budget": 100, "batch": 20, "seeds": 1}
_RESULTS = ("status", "predict", "export", "report")
_UPKEEP = ("pending", "cancel", "undo", "add")
_POOL = (*ROUND, *_RESULTS, "review", "outliers", *_UPKEEP)
_SPACE = (*ROUND, *_RESULTS, *_UPKEEP, "run")
_FLOW = ("init", "answered", "stream")
"""First some rows that come with their answers, then all the rows without."""
_PAGE = ("label", "first ask", "tell", "ask", "status", "history", "export", "undo")


@dataclass(frozen=True)
class Project:
    name: str
    source: Source
    settings: dict[str, Any]
    """Python's keywords, which are also the flags' names."""
    work: Work
    """In a space, the columns are its inputs and the rows are the points to predict."""
    verbs: tuple[str, ...] = ROUND
    """What is timed, in order, through the command and through Python."""
    requests: tuple[str, ...] = ()
    """The same through HTTP."""
    interfaces: tuple[str, ...] = ("cli", "python", "http")

    @property
    def has_classes(self) -> bool:
        return "classify" in self.settings or "=" in self.settings.get("find", "")

    @property
    def outputs(self) -> list[str]:
        return ["y", "z"][: self.work.objectives]

    @property
    def inputs(self) -> list[str]:
        return [f"x{index}" for index in range(self.work.columns)]

    def __str__(self) -> str:
        work = self.work
        size = f"{work.rows:,} x {work.columns}, {work.answers:,} answers, batch of {work.batch}"
        return f"{self.name}: {self.source}, {size}, {self.settings}"

    def steps(self, interface: str) -> tuple[str, ...]:
        return self.requests if interface == "http" else self.verbs

    def needs(self, verb: str) -> tuple[float, float]:
        """The bytes that a verb must read and the operations that it must do, or zero where not known."""
        work, model = self.work, self.settings.get("model")
        if self.source != "table":
            return 0, 0
        cells = work.rows * (work.filled or work.columns)
        products = {"logistic": work.classes, "rlsc": min(work.answers, 2000)}.get(str(model), 0)
        if verb in ("ask", "first ask") and self.settings.get("strategy") == "margin":
            return work.pool_bytes, 2 * cells * products
        return work.pool_bytes if verb in ("init", "predict", "export") else 0, 0


_FEW, _MANY = Work(2000, 13, 3, answers=100, batch=10), Work(100_000, 27, 6, answers=1500)
_NEAR, _FAR = Work(100, 3, answers=20, batch=1), Work(20_000, 9, answers=300, batch=8)
_LEVELS = {"coarse": 1, "fine": 10}


def goals() -> Iterator[Project]:
    def sizes(
        name: str, source: Source, settings: dict[str, Any], *rest: Any, **large: Any
    ) -> Iterator[Project]:
        small, big = (_NEAR, _FAR) if source == "space" else (_FEW, _MANY)
        objectives = large.pop("objectives", 1)
        for size, work in (("small", small), ("large", replace(big, **large))):
            yield Project(f"{name}-{size}", source, settings, replace(work, objectives=objectives), *rest)

    lists = (*_PAGE, "review", "outliers", "rest")
    best, page = (*ROUND, "best", *_RESULTS), (*_PAGE, "best")
    yield from sizes(
        "classify", "table", {"classify": "y"}, (*_POOL, "rename", "simulate"), (*lists, "report")
    )
    yield from sizes("certify", "table", {"classify": "y", "max_error": 0.05}, (*ROUND, "status"), _PAGE)
    texts = {"classify": "y", "embed": "none"}
    yield from sizes("texts", "texts", texts, (*ROUND, *_RESULTS, "review"), (*_PAGE, "search"), rows=10_000)
    yield from sizes("find", "table", {"find": "y=0", "recall": 0.95}, best, page)
    yield from sizes("molecules", "molecules", {"find": "y>1"}, best, page, rows=10_000)
    yield from sizes("regress-pool", "table", {"regress": "y"}, (*_POOL, "simulate"), _PAGE, answers=600)
    yield from sizes("minimize-pool", "table", {"minimize": "y"}, best, page, answers=600, batch=10)
    yield from sizes("regress", "space", {"regress": "y"}, _SPACE, _PAGE)
    yield from sizes("threshold", "space", {"threshold": {"y": 1}}, (*ROUND, *_RESULTS), _PAGE)
    yield from sizes("minimize", "space", {"minimize": "y"}, (*best, "run"), page)
    yield from sizes("front", "space", {"minimize": ["y", "z"]}, best, page, objectives=2)
    constrained = {"minimize": "y", "output": "z", "constraint": ["z <= 1", "x0 + x1 <= 1.5"]}
    yield from sizes("constrained", "space", constrained, best, objectives=2)
    yield from sizes("fidelity", "space", {"minimize": "y", "fidelity": _LEVELS}, best)
    yield from sizes("stream", "stream", {"classify": "y", "share": 0.02}, (*_FLOW, "status"))


def shapes() -> Iterator[Project]:
    for name, work in SHAPES.items():
        yield Project(
            f"shape-{name}", "table", {"classify": "y"}, work, (*ROUND, "status"), interfaces=("cli",)
        )


_CLASSES = Project("", "table", {"classify": "y"}, Work(30_000, 53, 5, answers=500, batch=50))
_BINARY = replace(_CLASSES, work=replace(_CLASSES.work, classes=2, answers=100, batch=10))
_NUMBERS = Project("", "space", {"regress": "y"}, Work(100, 7, answers=150, batch=8))
_OPTIMUM = replace(_NUMBERS, settings={"minimize": "y"})
_STREAM = Project("", "stream", {"classify": "y"}, Work(20_000, 11, 2, answers=200), _FLOW)

_SECTIONS = {
    "Models of classes": ("model", _CLASSES),
    "Version spaces": ("model", _BINARY),
    "Strategies that": ("strategy", _CLASSES),
    "Models of numbers": ("model-numbers", _NUMBERS),
    "Strategies for numbers": ("strategy-numbers", _NUMBERS),
    "Gates": ("strategy-stream", _STREAM),
}
"""By the start of a heading in `askless init --help`: what it lists, and a project that suits them."""

_SEEKERS = ("improvement", "probability", "confidence-bound", "greedy", "thompson", "knowledge-gradient")
_PARTICULAR = {
    "model-threshold": replace(_BINARY, work=replace(_BINARY.work, columns=1)),
    "model-ranker": replace(
        _BINARY,
        source="texts",
        settings={"find": "y=1", "embed": "none"},
        work=replace(_BINARY.work, rows=5000),
    ),
    "strategy-numbers-level-set": replace(_NUMBERS, settings={"threshold": {"y": 1}}),
    "strategy-numbers-hits": replace(_CLASSES, settings={"find": "y>1"}),
    "strategy-numbers-value": replace(_NUMBERS, settings={"minimize": "y", "value": "max(0, best - y)"}),
    "strategy-numbers-weighted": replace(_NUMBERS, settings={"regress": "y", "fidelity": _LEVELS}),
} | {f"strategy-numbers-{name}": _OPTIMUM for name in _SEEKERS}
"""The methods that need another project than their section's."""


def methods(manual: str) -> Iterator[Project]:
    """A project for each model and strategy in the text of `askless init --help`."""
    for start, (group, usual) in _SECTIONS.items():
        listed = [part for part in manual.split("\n\n") if part.startswith(start)]
        if not listed:
            raise RuntimeError(f"`askless init --help` has no heading that starts with {start!r}")
        for method in re.findall(r"^  (\S+)  ", "\n".join(listed), re.MULTILINE):
            name = f"{group}-{method}"
            project = _PARTICULAR.get(name, usual)
            # With a plain score, a model of classes is timed on the whole pool.
            scan = {"strategy": "margin"} if group == "model" and project is _CLASSES else {}
            settings = project.settings | scan | {group.partition("-")[0]: method}
            yield replace(project, name=name, settings=settings, interfaces=("python",))
