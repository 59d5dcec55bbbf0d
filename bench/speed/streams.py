"""A stream of which 5% is asked, beside scikit-activeml's split strategy with its Parzen window."""

from time import perf_counter

import numpy as np

from .cases import ASKLESS, Work
from .data import Data

_SHARE = 0.05
_WINDOW = 1000
_PEER_ROWS = 10_000
"""A row at a time, the peer is timed on so many, while its window is still filling; that time is scaled."""


def _askless(data: Data, work: Work) -> float:
    import askless

    if work.batch == 1:
        curves = askless.simulate(data.pool, data.truth, stream=True, share=_SHARE, seeds=1, baseline=False)
        return float(curves.results[0]["area"])
    learner, right = askless.Learner(stream=True, classify="y", share=_SHARE), 0
    for start in range(0, len(data.pool), work.batch):
        truth, offered = (
            data.truth[start : start + work.batch],
            learner.offer(data.pool[start : start + work.batch]),
        )
        right += int((offered.predicted == truth).sum())
        learner.tell(offered.ids, truth[offered.asked])
    return right / len(data.pool)


def measure(contender: str, work: Work, data: Data) -> dict[str, float]:
    """The time for every row, and the test-then-train accuracy. Answers come after each `work.batch` rows."""
    if contender == ASKLESS:
        start = perf_counter()
        accuracy = _askless(data, work)
        return {"seconds": perf_counter() - start, "accuracy": accuracy}
    from skactiveml.stream import Split
    from yardstick import stream_peers

    rows = np.asarray(data.pool[: _PEER_ROWS * work.batch], dtype=float)
    model, start = stream_peers.classifier("parzen", work.classes, work.columns, 0), perf_counter()
    strategy = Split(budget=_SHARE, random_state=0)
    accuracy = stream_peers.replay(model, strategy, rows, data.truth[: len(rows)], work.batch, _WINDOW)
    return {"seconds": (perf_counter() - start) * len(data.pool) / len(rows), "accuracy": accuracy}
