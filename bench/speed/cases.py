"""What is measured: each case's work, who does it, and what askless aims for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

ASKLESS = "askless"
NUMPY = "tuned NumPy"
SKLEARN = "scikit-learn"
ACTIVEML = "scikit-activeml"
MODAL = "modAL"
SMALL_TEXT = "small-text"
BOTORCH = "BoTorch"
EGOBOX = "egobox"
OPTUNA = "Optuna"
ASREVIEW = "ASReview"
RDKIT = "RDKit"
ONNX = "ONNX Runtime"
BARE_READ = "a bare read"
LIBRARIES = (ACTIVEML, MODAL, SMALL_TEXT)

TEST_ROWS = 1000
"""Rows held out to show that both sides learn the same."""


@dataclass(frozen=True)
class Work:
    """A pool, a method and a schedule, the same for every contender."""

    rows: int
    columns: int
    classes: int = 10
    model: str = "logistic"
    strategy: str = "margin"
    answers: int = 1000
    batch: int = 100
    rounds: int = 5
    objectives: int = 1
    fidelities: bool = False
    filled: int | None = None
    """In a sparse pool, the cells of a row that are not zero."""
    scale: int = 1
    """What the time is multiplied by, where this is a part of the whole work."""

    @property
    def pool_bytes(self) -> int:
        return self.rows * (4 * self.columns if self.filled is None else 8 * self.filled)

    def quick(self) -> "Work":
        """Small enough to check that everything runs."""
        return replace(
            self,
            rows=min(self.rows, 2000),
            columns=min(self.columns, 32 if self.filled is None else 5000),
            classes=min(self.classes, 20),
            answers=min(self.answers, 200),
            batch=min(self.batch, 10),
            rounds=min(self.rounds, 3),
        )


@dataclass(frozen=True)
class Faster:
    """So many times as fast as the fastest of these peers."""

    times: float
    than: tuple[str, ...]


@dataclass(frozen=True)
class Within:
    """At most so many times a peer's time."""

    times: float
    peer: str


@dataclass(frozen=True)
class Behind:
    """At most so many seconds slower than a peer."""

    seconds: float
    peer: str


@dataclass(frozen=True)
class Memory:
    """A peak of at most `pools` times the pool, plus `megabytes`."""

    pools: float
    megabytes: float = 0


Goal = Faster | Within | Behind | Memory
Kind = Literal[
    "round",
    "scoring",
    "simulation",
    "ask",
    "import",
    "csv",
    "molecules",
    "texts",
    "review",
    "plates",
    "process",
    "suggestion",
    "stream",
]


@dataclass(frozen=True)
class Case:
    name: str
    kind: Kind
    work: Work
    peers: tuple[str, ...]
    goals: tuple[Goal, ...]
    changes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """How a peer's work differs: it lacks askless's model, or is so slow that it is timed on a part."""
    data: Literal["arrays", "csv"] | None = "arrays"
    """What is generated for all the contenders. With None, each makes its own inputs."""
    timeout: int = 90
    """Seconds for one process."""

    def work_of(self, contender: str, quick: bool) -> Work:
        work = replace(self.work, **self.changes.get(contender, {}))
        return work.quick() if quick else work


_BY_FOREST = {"model": "forest", "strategy": "margin"}
_ONCE = {"rounds": 1}
_EVERY_TENTH = {"rounds": 50, "batch": 10, "scale": 10}
"""A simulation's rounds at the same numbers of answers, but only a tenth of them."""


def _small(name: str, work: Work) -> Case:
    work = replace(work, rows=1000, columns=64, answers=100, batch=10, rounds=20)
    return Case(f"small-{name}", "round", work, (SKLEARN,), (Faster(3, (SKLEARN,)),))


def _diverse(strategy: str, scale: int = 1) -> Case:
    work, goals = Work(100_000, 384, strategy=strategy, rounds=1), (Faster(10, (ACTIVEML,)), Memory(1, 300))
    part = {"rows": work.rows // scale, "scale": scale} if scale > 1 else {}
    return Case(strategy, "round", work, (ACTIVEML,), goals, {ACTIVEML: part})


def _shaped(name: str, work: Work) -> tuple[Case, Case]:
    """An odd shape with `logistic`, and with the default beside a forest."""
    loops, forest = (NUMPY, SKLEARN), _BY_FOREST | _ONCE
    default = replace(work, model="auto", strategy="auto")
    return (
        Case(f"shape-{name}", "round", work, loops, (Faster(2, loops),)),
        Case(f"shape-{name}-auto", "round", default, (SKLEARN,), (Faster(2, (SKLEARN,)),), {SKLEARN: forest}),
    )


def _simulation(name: str, work: Work, times: float, peers: tuple[str, ...], **sklearn: Any) -> Case:
    work = replace(work, rows=5000, columns=50, answers=20, batch=1, rounds=500)
    return Case(f"simulate-{name}", "simulation", work, peers, (Faster(times, peers),), {SKLEARN: sklearn})


def _process(name: str, answers: int, strategy: str, times: float, peers: tuple[str, ...]) -> Case:
    rounds = 1 if answers > 200 else 3
    model = "gp:kernel=rbf,warp=both" if name == f"gp-{answers}" else "auto"
    work = Work(0, 8, model=model, strategy=strategy, answers=answers, batch=1, rounds=rounds)
    changes = {BOTORCH: _ONCE} if strategy == "integrated-variance" else {}
    return Case(name, "process", work, peers, (Faster(times, peers),), changes, data=None, timeout=30)


def _suggestion(name: str, answers: int, **changes: Any) -> Case:
    work = replace(Work(0, 6, model="auto", strategy="auto", answers=answers, batch=1, rounds=3), **changes)
    peers = (BOTORCH,) if work.fidelities else (OPTUNA, EGOBOX, BOTORCH)
    return Case(f"suggest-{name}", "suggestion", work, peers, (Faster(2, peers),), data=None)


def _beside(name: str, kind: Kind, work: Work, peer: str, times: float) -> Case:
    """A case with one peer, in which each side makes its own inputs."""
    return Case(name, kind, work, (peer,), (Faster(times, (peer,)),), data=None)


SHAPES = {
    "sparse": Work(50_000, 100_003, filled=40, rounds=3),
    "classes": Work(30_000, 96, classes=200, answers=2000, rounds=3),
    "answers": Work(100_000, 23, classes=4, answers=20_000, rounds=3),
    "batch": Work(200_000, 29, classes=5, batch=5000, rounds=1),
    "narrow": Work(1_000_000, 7, classes=3, rounds=3),
    "wide": Work(30_000, 1031, classes=7, rounds=3),
}
"""Shapes that no setting was chosen on."""

_PROCESSES = (SKLEARN, OPTUNA, EGOBOX, BOTORCH)
_LOGISTIC = Work(1_000_000, 384)
_SVM = Work(100_000, 64, classes=2, model="svm", strategy="simple")
_FOREST = Work(100_000, 64, model="forest")
_STREAM = Work(200_000, 10, classes=2, model="auto", strategy="auto", answers=0, batch=1)
_DEFAULT = Work(5000, 50, model="auto", strategy="auto", answers=250, batch=10, rounds=11)

CASES = (
    Case(
        "default",
        "round",
        replace(_LOGISTIC, model="auto", strategy="auto"),
        (SKLEARN, ACTIVEML),
        (Faster(5, (SKLEARN,)), Faster(1, (ACTIVEML,))),
        {SKLEARN: _BY_FOREST | _ONCE, ACTIVEML: {"model": "logistic", "strategy": "margin", "rounds": 2}},
    ),
    Case("scoring", "scoring", replace(_LOGISTIC, rounds=9), (BARE_READ,), (Within(1.5, BARE_READ),)),
    Case(
        "logistic",
        "round",
        _LOGISTIC,
        (NUMPY, SKLEARN, *LIBRARIES),
        (Faster(3, (NUMPY,)), Faster(5, (SKLEARN,)), Faster(10, LIBRARIES), Memory(1.1)),
        {ACTIVEML: {"rounds": 2}, SMALL_TEXT: _ONCE},
    ),
    Case(
        "svm",
        "round",
        _SVM,
        (NUMPY, SKLEARN),
        (Faster(2, (NUMPY,)), Faster(30, (SKLEARN,))),
        {SKLEARN: {"rounds": 2}},
    ),
    Case("forest", "round", _FOREST, (SKLEARN,), (Faster(4, (SKLEARN,)),)),
    _small("logistic", _LOGISTIC),
    _small("svm", _SVM),
    _small("forest", _FOREST),
    *(case for name, work in SHAPES.items() for case in _shaped(name, work)),
    _diverse("core-set"),
    _diverse("badge", scale=20),
    _diverse("typiclust", scale=20),
    _diverse("herding"),
    _simulation("logistic", _LOGISTIC, 10, (NUMPY, SKLEARN, *LIBRARIES)),
    _simulation("svm", _SVM, 30, (NUMPY, SKLEARN), **_EVERY_TENTH),
    _simulation("auto", _DEFAULT, 10, (SKLEARN,), **_BY_FOREST, **_EVERY_TENTH),
    _process("gp-50", 50, "variance", 2, _PROCESSES),
    _process("gp-200", 200, "variance", 2, _PROCESSES),
    _process("gp-1000", 1000, "variance", 5, _PROCESSES),
    _process("gp-auto-50", 50, "variance", 2, _PROCESSES),
    _process("gp-auto-200", 200, "variance", 2, _PROCESSES),
    _process("gp-question", 100, "integrated-variance", 30, (BOTORCH,)),
    *(_suggestion(str(answers), answers) for answers in (50, 200)),
    *(_suggestion(f"batch-{answers}", answers, batch=8) for answers in (50, 200)),
    *(_suggestion(f"front-{count}", 50, objectives=count) for count in (2, 3)),
    _suggestion("fidelity", 50, fidelities=True),
    _suggestion("knowledge", 50, fidelities=True, strategy="knowledge-gradient", rounds=1),
    Case("ask", "ask", _DEFAULT, (ACTIVEML,), (Faster(20, (ACTIVEML,)),), data="csv"),
    _beside("fingerprints", "molecules", Work(50_000, 0), RDKIT, 3),
    _beside("abstracts", "review", Work(2000, 0, rounds=800), ASREVIEW, 10),
    _beside("plates", "plates", Work(100_000, 0, batch=500, rounds=2), SKLEARN, 1),
    Case("streams", "stream", _STREAM, (ACTIVEML,), (Faster(50, (ACTIVEML,)),)),
    Case("streams-blocks", "stream", replace(_STREAM, batch=250), (ACTIVEML,), ()),
    _beside("embedding", "texts", Work(1000, 0), ONNX, 0.8),
    Case("import", "import", Work(0, 0, rounds=21), (NUMPY,), (Behind(0.020, NUMPY),), data=None),
    Case(
        "csv",
        "csv",
        replace(_DEFAULT, rows=200_000, rounds=3),
        (SKLEARN,),
        (Faster(3, (SKLEARN,)),),
        data="csv",
    ),
)
