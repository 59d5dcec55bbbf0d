"""What is measured: each case's work, who does it, and what askless aims for."""

from dataclasses import dataclass, replace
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

    @property
    def pool_bytes(self) -> int:
        return 4 * self.rows * self.columns

    def quick(self) -> "Work":
        """Small enough to check that everything runs."""
        return replace(
            self,
            rows=min(self.rows, 2000),
            columns=min(self.columns, 32),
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
class Behind:
    """At most so many seconds slower than a peer."""

    seconds: float
    peer: str


@dataclass(frozen=True)
class Memory:
    """A peak of at most `pools` times the pool, plus `megabytes`."""

    pools: float
    megabytes: float = 0


Goal = Faster | Behind | Memory
Kind = Literal[
    "round",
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
    peers_model: str | None = None
    """The model that the peers use, where they lack askless's."""

    def work_of(self, contender: str, quick: bool) -> Work:
        work = self.work.quick() if quick else self.work
        if contender == ASKLESS or self.peers_model is None:
            return work
        return replace(work, model=self.peers_model, strategy="margin")


def _small(name: str, work: Work) -> Case:
    work = replace(work, rows=1000, columns=64, answers=100, batch=10, rounds=20)
    return Case(f"small-{name}", "round", work, (SKLEARN,), (Faster(3, (SKLEARN,)),))


def _diverse(strategy: str) -> Case:
    work = Work(100_000, 384, strategy=strategy, rounds=1)
    return Case(strategy, "round", work, (ACTIVEML,), (Faster(10, (ACTIVEML,)), Memory(1, 300)))


def _simulation(
    name: str, work: Work, times: float, peers: tuple[str, ...], model: str | None = None
) -> Case:
    work = replace(work, rows=5000, columns=50, answers=20, batch=1, rounds=500)
    return Case(f"simulate-{name}", "simulation", work, peers, (Faster(times, peers),), model)


def _process(name: str, answers: int, strategy: str, times: float, peers: tuple[str, ...]) -> Case:
    rounds = 1 if answers > 200 else 3
    model = "gp:kernel=rbf,warp=both" if name == f"gp-{answers}" else "auto"
    work = Work(0, 8, model=model, strategy=strategy, answers=answers, batch=1, rounds=rounds)
    return Case(name, "process", work, peers, (Faster(times, peers),))


def _suggestion(name: str, answers: int, **changes: Any) -> Case:
    work = replace(Work(0, 6, model="auto", strategy="auto", answers=answers, batch=1, rounds=3), **changes)
    peers = (BOTORCH,) if work.fidelities else (OPTUNA, EGOBOX, BOTORCH)
    return Case(f"suggest-{name}", "suggestion", work, peers, (Faster(2, peers),))


_PROCESSES = (SKLEARN, OPTUNA, EGOBOX, BOTORCH)
_LOGISTIC = Work(1_000_000, 384)
_SVM = Work(100_000, 64, classes=2, model="svm", strategy="simple")
_FOREST = Work(100_000, 64, model="forest")
_STREAM = Work(200_000, 10, classes=2, model="auto", strategy="auto", answers=0, batch=1)
_DEFAULT = Work(5000, 50, model="auto", strategy="auto", answers=250, batch=10, rounds=11)

CASES = (
    Case(
        "logistic",
        "round",
        _LOGISTIC,
        (NUMPY, SKLEARN, *LIBRARIES),
        (Faster(3, (NUMPY,)), Faster(5, (SKLEARN,)), Faster(10, LIBRARIES), Memory(1.1)),
    ),
    Case("svm", "round", _SVM, (NUMPY, SKLEARN), (Faster(2, (NUMPY,)), Faster(30, (SKLEARN,)))),
    Case("forest", "round", _FOREST, (SKLEARN,), (Faster(4, (SKLEARN,)),)),
    _small("logistic", _LOGISTIC),
    _small("svm", _SVM),
    _small("forest", _FOREST),
    *map(_diverse, ("core-set", "badge", "typiclust", "herding")),
    _simulation("logistic", _LOGISTIC, 10, (NUMPY, SKLEARN, *LIBRARIES)),
    _simulation("svm", _SVM, 30, (NUMPY, SKLEARN)),
    _simulation("auto", _DEFAULT, 10, (SKLEARN,), model="forest"),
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
    Case("ask", "ask", _DEFAULT, (ACTIVEML,), (Faster(20, (ACTIVEML,)),)),
    Case("fingerprints", "molecules", Work(50_000, 0), (RDKIT,), (Faster(3, (RDKIT,)),)),
    Case("abstracts", "review", Work(2000, 0, rounds=800), (ASREVIEW,), (Faster(10, (ASREVIEW,)),)),
    Case("plates", "plates", Work(100_000, 0, batch=500, rounds=2), (SKLEARN,), (Faster(1, (SKLEARN,)),)),
    Case("streams", "stream", _STREAM, (ACTIVEML,), (Faster(50, (ACTIVEML,)),)),
    Case("streams-blocks", "stream", replace(_STREAM, batch=250), (ACTIVEML,), ()),
    Case("embedding", "texts", Work(1000, 0), (ONNX,), (Faster(0.8, (ONNX,)),)),
    Case("import", "import", Work(0, 0, rounds=21), (NUMPY,), (Behind(0.020, NUMPY),)),
    Case("csv", "csv", replace(_DEFAULT, rows=200_000, rounds=3), (SKLEARN,), (Faster(3, (SKLEARN,)),)),
)
