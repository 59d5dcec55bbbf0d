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
_RESULTS = (*ROUND, "status", "predict", "export", "report")
_BEST = (*ROUND, "best", "status", "predict", "export", "report")
_UPKEEP = ("pending", "cancel", "undo", "add")
_POOL = (*_RESULTS, "review", "outliers", *_UPKEEP, "simulate")
_ON_DISK = ("check", "backup")
"""These need a folder, which Python's learner does not have here."""
_FLOW = ("init", "answered", "stream")
"""First some rows that come with their answers, then all the rows without."""
_PAGE = ("label", "first ask", "tell", "ask", "status", "history", "export", "undo")
_BEST_PAGE = (*_PAGE, "best")
_WHOLE_PAGE = (*_PAGE, "review", "outliers", "rest", "report")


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
        in_memory = tuple(verb for verb in self.verbs if verb not in _ON_DISK)
        return {"cli": self.verbs, "python": in_memory, "http": self.requests}[interface]

    def needs(self, verb: str) -> tuple[float, float]:
        """The bytes that a verb must read and the operations that it must do, or zero where not known."""
        work = self.work
        if self.source != "table":
            return 0, 0
        cells = work.rows * (work.filled or work.columns)
        if verb in ("predict", "export"):
            # The default takes a kernel of each row with each answer, and for an interval a solve.
            solves = 0 if self.has_classes else work.rows * work.answers**2
            return work.pool_bytes, 2 * cells * work.answers + solves
        if verb in ("ask", "first ask") and self.settings.get("strategy") == "margin":
            products = {"logistic": work.classes, "rlsc": work.answers, "auto": work.answers}
            return work.pool_bytes, 2 * cells * products.get(self.settings.get("model", "auto"), 0)
        return work.pool_bytes if verb == "init" else 0, 0


_SMALL, _LARGE = Work(2000, 13, 3, answers=100, batch=10), Work(50_000, 27, 6, answers=1000)
_TEXTS, _MOLECULES = replace(_LARGE, rows=10_000), replace(_LARGE, rows=5000, answers=600)
_MEASURED = replace(_LARGE, rows=20_000, answers=400)
_SMALL_SPACE, _LARGE_SPACE = Work(100, 3, answers=20, batch=1), Work(20_000, 9, answers=300, batch=8)
_TWO_OUTPUTS = replace(_LARGE_SPACE, objectives=2)
_LEVELS = {"coarse": 1, "fine": 10}
_CONSTRAINED = {"minimize": "y", "output": "z", "constraint": ["z <= 1", "x0 + x1 <= 1.5"]}

_GOALS = (
    Project("classify", "table", {"classify": "y"}, _LARGE, (*_POOL, "rename", *_ON_DISK), _WHOLE_PAGE),
    Project("certify", "table", {"classify": "y", "max_error": 0.05}, _LARGE, (*ROUND, "status"), _PAGE),
    Project("texts", "texts", {"classify": "y", "embed": "none"}, _TEXTS, _RESULTS, (*_PAGE, "search")),
    Project("find", "table", {"find": "y=0", "recall": 0.95}, _LARGE, _BEST, _BEST_PAGE),
    Project("molecules", "molecules", {"find": "y>1"}, _MOLECULES, _BEST, _BEST_PAGE),
    Project("regress-pool", "table", {"regress": "y"}, _MEASURED, _POOL, _PAGE),
    Project("minimize-pool", "table", {"minimize": "y"}, replace(_MEASURED, batch=10), _BEST, _BEST_PAGE),
    Project("regress", "space", {"regress": "y"}, _LARGE_SPACE, (*_RESULTS, *_UPKEEP, "run"), _PAGE),
    Project("threshold", "space", {"threshold": {"y": 1}}, _LARGE_SPACE, _RESULTS, _PAGE),
    Project("minimize", "space", {"minimize": "y"}, _LARGE_SPACE, (*_BEST, "run"), _BEST_PAGE),
    Project("front", "space", {"minimize": ["y", "z"]}, _TWO_OUTPUTS, _BEST, _BEST_PAGE),
    Project("constrained", "space", _CONSTRAINED, _TWO_OUTPUTS, _BEST),
    Project("fidelity", "space", {"minimize": "y", "fidelity": _LEVELS}, _LARGE_SPACE, _BEST),
    Project("stream", "stream", {"classify": "y", "share": 0.02}, _LARGE, (*_FLOW, "status")),
)
"""Each at its large size."""


def goals() -> Iterator[Project]:
    for goal in _GOALS:
        small = replace(_SMALL_SPACE if goal.source == "space" else _SMALL, objectives=goal.work.objectives)
        yield replace(goal, name=f"{goal.name}-small", work=small)
        yield replace(goal, name=f"{goal.name}-large")


def shapes() -> Iterator[Project]:
    verbs = (*ROUND, "status")
    for name, work in SHAPES.items():
        yield Project(f"shape-{name}", "table", {"classify": "y"}, work, verbs, interfaces=("cli",))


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
