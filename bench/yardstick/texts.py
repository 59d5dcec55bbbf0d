"""Answers needed for an accurate classifier of texts, beside logistic regression on words and on embeddings.

A table has the columns `text` and `label`. The embeddings are all-MiniLM-L6-v2's, as askless's are.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from speed.content import embedded

from . import options
from .curves import Runs, cached, geomean, saving
from .loops import run_askless, run_peer, small_margin
from .split import SEEDS, Split

_MARGIN = (partial(LogisticRegression, C=100, class_weight="balanced"), small_margin)


def peer_runs(table: pd.DataFrame, splits: list[Split]) -> dict[str, Runs]:
    vectors = embedded(list(table["text"]), threads=2)
    runs: dict[str, Runs] = {"words+margin": [], "embeddings+margin": []}
    for seed, split in enumerate(splits):
        words = TfidfVectorizer(sublinear_tf=True).fit(split.pool["text"])
        weights = words.transform(split.pool["text"]), words.transform(split.test["text"])
        runs["words+margin"].append(run_peer(split, _MARGIN, seed, weights))
        runs["embeddings+margin"].append(
            run_peer(split, _MARGIN, seed, (vectors[split.pool.index], vectors[split.test.index]))
        )
    return runs


def main() -> None:
    warnings.simplefilter("ignore")
    parser = options.parser("texts", __doc__, SEEDS)
    options.add_comparison(parser)
    arguments = parser.parse_args()
    savings = []
    for name, path in options.tables(parser, arguments.data).items():
        table = pd.read_csv(path)
        if list(table) != ["text", "label"]:
            continue
        splits = [Split.of(table, seed) for seed in range(arguments.seeds)]
        peers = cached(
            arguments.peers / f"texts-{name}-{len(splits)}.json", partial(peer_runs, table, splits)
        )
        ours = [run_askless(split, seed, options.method(arguments))[0] for seed, split in enumerate(splits)]
        savings.append({peer: saving(splits[0].counts, ours, theirs) for peer, theirs in peers.items()})
        figures = (f"{peer}={times:.2f}" for peer, times in savings[-1].items())
        print(f"{name:20} mean score {np.mean(ours):.4f} ", *figures, flush=True)
    if savings:
        print(*(f"{peer}={geomean(row[peer] for row in savings):.3f}" for peer in savings[0]))


if __name__ == "__main__":
    main()
