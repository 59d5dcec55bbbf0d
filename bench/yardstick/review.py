"""How well `askless review` ranks answers that were changed at random, and how fast, beside cleanlab.

Both get the same rows, a twentieth of them with another class. cleanlab ranks by five-fold predictions of
its default model, logistic regression, or of a forest. askless's time is that of the whole command, on one
thread as cleanlab's is: `cold` includes tuning and fitting the model, which `warm` finds in the cache, as it
would after `ask` or `status`.
"""

import warnings
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.count import estimate_cv_predicted_probabilities
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from . import options
from .client import Project, positions
from .curves import geomean
from .split import Answers, Split

SEEDS = 5
FLIPPED = 0.05
MODELS: dict[str, Callable[[], Any]] = {
    "logistic": partial(LogisticRegression, max_iter=200),
    "forest": partial(RandomForestClassifier, random_state=0),
}


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = perf_counter()
    return work(), perf_counter() - start


def cleanlab(model: Any, features: Any, given: Answers) -> Answers:
    chances = estimate_cv_predicted_probabilities(features, given, clf=model, seed=0)
    return np.asarray(-get_label_quality_scores(given, chances))


def compare(table: pd.DataFrame, count: int, seed: int) -> dict[str, float]:
    """Each contender's average precision and seconds."""
    rng = np.random.default_rng(seed)
    rows = table.iloc[rng.permutation(len(table))[:count]]
    truth, classes = rows.iloc[:, -1].factorize()
    flipped = rng.permutation(len(rows)) < round(FLIPPED * len(rows))
    given = (truth + flipped * rng.integers(1, len(classes), len(rows))) % len(classes)
    pool = rows.iloc[:, :-1]

    with Project("--classify", "target", pool=pool.assign(target=[f"c{code}" for code in given])) as project:
        review = partial(project.table, "review", "-n", str(len(rows)), "--threads", "1")
        (ranked, cold), (_, warm) = timed(review), timed(review)
    figures = {"askless": average_precision_score(flipped[positions(ranked)], -np.arange(len(rows)))}
    figures |= {"cold s": cold, "warm s": warm}
    features = Split(pool, pool[:0], given, given[:0]).features()[0]
    for name, model in MODELS.items():
        scores, figures[f"{name} s"] = timed(partial(cleanlab, model(), features, given))
        figures[name] = average_precision_score(flipped, scores)
    return figures


def main() -> None:
    warnings.simplefilter("ignore")
    parser = options.parser("review", __doc__, SEEDS)
    parser.add_argument("--rows", type=int, default=1000, help="the most answers (default: 1000)")
    arguments = parser.parse_args()
    lines = {}
    for name, path in options.tables(parser, arguments.data).items():
        table = pd.read_csv(path)
        lines[name] = pd.DataFrame(
            compare(table, arguments.rows, seed) for seed in range(arguments.seeds)
        ).mean()
    results = pd.DataFrame(lines).T
    print(
        results[["askless", *MODELS, "cold s", "warm s", *(f"{name} s" for name in MODELS)]]
        .round(3)
        .to_string()
    )
    for name in MODELS:
        cold, warm = (geomean(results[f"{name} s"] / results[f"{kind} s"]) for kind in ("cold", "warm"))
        wins = sum(results["askless"] > results[name])
        speed = f"{cold:.1f} times as fast cold, {warm:.1f} warm"
        print(f"cleanlab + {name}: better on {wins} of {len(results)}; {speed}")
    print(f"better than both on {sum(results['askless'] > results[list(MODELS)].max(axis=1))}")


if __name__ == "__main__":
    main()
