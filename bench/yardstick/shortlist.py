"""Whether scoring a sample of a large pool costs `auto` any answers, beside scoring every row.

The pools are generated. `answers` is how many times more the full scan needs: 1 means no loss.
"""

from collections.abc import Callable
from time import perf_counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import options
from .client import Project, positions
from .curves import geomean, saving

Rows = tuple[NDArray[np.float32], NDArray[np.int64]]
ROWS, BATCH, ROUNDS = 250_000, 40, 8


def board(random: np.random.Generator, count: int) -> Rows:
    """Sixteen squares, with a long and sharp boundary."""
    rows = random.random((count, 2), dtype=np.float32)
    return rows, (4 * rows).astype(np.int64).sum(axis=1) % 2


def rare(random: np.random.Generator, count: int) -> Rows:
    """One row in 800 lies past a curved surface."""
    rows = random.standard_normal((count, 8), dtype=np.float32)
    return rows, (rows[:, 0] + rows[:, 1] + 0.3 * rows[:, 2] ** 2 > 5).astype(np.int64)


def clouds(random: np.random.Generator, count: int) -> Rows:
    """Ten classes that overlap."""
    centres = 0.8 * np.random.default_rng(9).standard_normal((10, 24), dtype=np.float32)
    truth = random.integers(10, size=count)
    return random.standard_normal((count, 24), dtype=np.float32) + centres[truth], truth


def curve(make: Callable[[np.random.Generator, int], Rows], seed: int, strategy: str) -> list[float]:
    """The mean recall of the classes after each round, from two answers for each."""
    random = np.random.default_rng(seed)
    (pool, truth), (test, expected) = make(random, ROWS), make(random, ROWS)
    classes = np.unique(truth)
    tested = np.concatenate([np.flatnonzero(expected == name)[:1000] for name in classes])
    start = np.concatenate([np.flatnonzero(truth == name)[:2] for name in classes])
    flags = ("--classify", "y", "--strategy", strategy, "--seed", str(seed))
    scores = []
    with Project(*flags, pool=pd.DataFrame(pool).add_prefix("c")) as project:
        project.tell(pd.DataFrame({"row_id": start}), {"y": truth[start]})
        for _ in range(ROUNDS):
            asked = project.ask(BATCH)
            project.tell(asked, {"y": truth[positions(asked)]})
            said = project.predict(pd.DataFrame(test[tested]).add_prefix("c"))["y_predicted"].to_numpy()
            scores.append(float(np.mean([np.mean(said[expected[tested] == c] == c) for c in classes])))
    return scores


def main() -> None:
    seeds = range(options.parser("shortlist", __doc__, 4, tables=False).parse_args().seeds)
    counts, ratios = [BATCH * (turn + 1) for turn in range(ROUNDS)], []
    print(f"{'pool':8} {'answers':>8} {'recall':>8} {'in full':>8} {'seconds':>8} {'in full':>8}")
    for make in (board, rare, clouds):
        runs, seconds = [], []
        for strategy in ("auto", f"auto:sample={ROWS}"):
            start = perf_counter()
            runs.append([curve(make, seed, strategy) for seed in seeds])
            seconds.append(perf_counter() - start)
        ratios.append(saving(counts, *runs))
        ends = [np.mean(run, axis=0)[-1] for run in runs]
        figures = f"{ratios[-1]:8.2f} {ends[0]:8.3f} {ends[1]:8.3f} {seconds[0]:8.1f} {seconds[1]:8.1f}"
        print(f"{make.__name__:8} {figures}")
    print(f"answers {geomean(ratios):.2f}")


if __name__ == "__main__":
    main()
