"""Answers needed to find a pool's hits.

A table with `title`, `abstract` and `label` (1 is relevant) is a review, set beside ASReview 3's default
recipe. A table with `smiles` and `score` (lower is better) is a docking screen, run as Graff,
Shakhnovich and Coley (2021) run theirs: six plates of 1%, counting the best 1% of the scores that were found.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from . import options
from .client import Project, positions
from .curves import cached, geomean

SEEDS = 5
BATCH = 10
RECALL = 0.95
PLATES = 6


def wasted(relevant: np.ndarray, seed: int, choose: Callable[[list[int]], list[int]]) -> int:
    """The irrelevant records read on the way to the recall, from one known record of each kind."""
    random = np.random.default_rng(seed)
    order = [int(random.choice(np.flatnonzero(relevant == side))) for side in (True, False)]
    while relevant[order].sum() < RECALL * relevant.sum():
        order += choose(order)
    found = relevant[order].cumsum()
    last = int(np.argmax(found >= RECALL * relevant.sum()))
    return last + 1 - int(found[last])


def review_by_peer(table: pd.DataFrame) -> list[int]:
    relevant, text = (
        table["label"].to_numpy() == 1,
        table["title"].fillna("") + " " + table["abstract"].fillna(""),
    )
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95).fit_transform(text)

    def choose(order: list[int]) -> list[int]:
        answers = relevant[order]
        weights = np.where(answers, 9.8 / answers.sum(), 1 / (~answers).sum())
        machine = LinearSVC(C=0.11, random_state=0).fit(words[order], answers, weights / weights.mean())
        ranked = np.argsort(-machine.decision_function(words))
        return list(ranked[~np.isin(ranked, order)][:BATCH])

    return [wasted(relevant, seed, choose) for seed in range(SEEDS)]


def review(table: pd.DataFrame, seed: int, flags: list[str]) -> int:
    relevant = table["label"].to_numpy() == 1
    with Project(
        "--find", "include=yes", "--seed", str(seed), *flags, pool=table.drop(columns="label")
    ) as project:

        def choose(order: list[int]) -> list[int]:
            latest = order[-BATCH:]
            project.tell(
                pd.DataFrame({"row_id": latest}), {"include": np.where(relevant[latest], "yes", "no")}
            )
            return positions(project.ask(BATCH))

        return wasted(relevant, seed, choose)


def dock(table: pd.DataFrame, seed: int, flags: list[str]) -> float:
    scores, plate = table["score"].to_numpy(), round(len(table) / 100)
    best, seen = Counter(np.sort(scores)[: round(plate, -2) or plate]), []
    with Project("--minimize", "score", "--seed", str(seed), *flags, pool=table[["smiles"]]) as project:
        for _ in range(PLATES):
            asked = project.ask(plate)
            project.tell(asked, {"score": scores[positions(asked)]})
            seen += positions(asked)
    return (Counter(scores[seen]) & best).total() / best.total()


def main() -> None:
    parser = options.parser("find", __doc__, SEEDS)
    options.add_comparison(parser)
    arguments = parser.parse_args()
    seeds, flags, savings = range(arguments.seeds), options.method(arguments), []
    for name, path in options.tables(parser, arguments.data).items():
        table = pd.read_csv(path)
        if {"smiles", "score"} <= set(table):
            share = np.mean([dock(table, seed, flags) for seed in seeds])
            print(f"{name:32} share of the best 1% found: {share:.3f}", flush=True)
        elif {"title", "abstract", "label"} <= set(table):
            peer = cached(arguments.peers / f"find-{name}.json", partial(review_by_peer, table))
            ours, theirs = (
                np.mean([review(table, seed, flags) for seed in seeds]),
                np.mean(peer[: len(seeds)]),
            )
            savings.append(float(theirs) / max(float(ours), 1))
            print(f"{name:32} irrelevant records read: {ours:.0f}, peer {theirs:.0f}", flush=True)
    if savings:
        print(f"screening={geomean(savings):.3f} worst_case={min(savings):.3f}")


if __name__ == "__main__":
    main()
