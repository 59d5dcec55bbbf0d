"""scikit-activeml's stream strategies, tested then trained on the same streams as askless."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

SHARE = 0.1
WINDOW = 150
"""Answers that a peer remembers on a stream that drifts. On one that does not, it keeps them all."""

_UNCERTAINTY = ("FixedUncertainty", "VariableUncertainty", "Split", "StreamRandomSampling")
_STRATEGIES = {
    "parzen": (*_UNCERTAINTY, "RandomVariableUncertainty", "StreamProbabilisticAL", "StreamDensityBasedAL"),
    "forest": _UNCERTAINTY,
}
_ROWS_A_FIT = {"parzen": 20, "forest": 50}


def classifier(name: str, classes: int, columns: int, seed: int) -> Any:
    """The Parzen window of the library's own stream tutorials, or a random forest."""
    from skactiveml.classifier import ParzenWindowClassifier, SklearnClassifier
    from sklearn.ensemble import RandomForestClassifier

    known = {"classes": list(range(classes)), "random_state": seed}
    if name == "parzen":
        return ParzenWindowClassifier(metric_dict={"gamma": 8 / columns}, **known)
    return SklearnClassifier(RandomForestClassifier(40, random_state=seed), **known)


def replay(model: Any, strategy: Any, rows: Any, truth: Any, step: int, window: int | None) -> float:
    """The accuracy of predictions made before each `step` rows are asked about and learned."""
    from skactiveml.utils import call_func

    asked: list[int] = []
    right = 0
    model.fit(rows[:1], [np.nan])
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        right += int((model.predict(block) == truth[start : start + step]).sum())
        picked, worth = call_func(strategy.query, candidates=block, clf=model, return_utilities=True)
        extra = {"budget_manager_param_dict": {"utilities": worth}}
        call_func(strategy.update, candidates=block, queried_indices=picked, **extra)
        if len(picked):
            asked += [start + int(row) for row in picked]
            kept = asked[-window:] if window else asked
            model.fit(rows[kept], truth[kept])
    return right / len(rows)


def accuracies(rows: Any, truth: Any, drifts: bool, seed: int) -> Iterator[tuple[str, float]]:
    """Each classifier and strategy with its accuracy. The columns are scaled with hindsight."""
    from skactiveml import stream

    rows, classes = (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-12), int(truth.max()) + 1
    warnings.simplefilter("ignore")
    for name, strategies in _STRATEGIES.items():
        for kind in strategies:
            needs = {"classes": list(range(classes))} if kind == "FixedUncertainty" else {}
            strategy = getattr(stream, kind)(budget=SHARE, random_state=seed, **needs)
            model, window = classifier(name, classes, rows.shape[1], seed), WINDOW if drifts else None
            yield f"{name} + {kind}", replay(model, strategy, rows, truth, _ROWS_A_FIT[name], window)
