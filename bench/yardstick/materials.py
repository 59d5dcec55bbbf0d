"""Experiments needed to find 80% of a table's best 5%, beside random picks and scikit-learn.

This is the protocol of Liang et al. (2021): repeated inputs are merged to the mean of their distinct values,
and two random rows start each run.
"""

import math
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from . import options
from .client import Project, positions
from .curves import cached
from .functions import Array

SEEDS = 50
GOALS = {"crossed_barrel": "maximize", "p3ht": "maximize", "agnp": "minimize", "perovskite": "minimize"}
PEER = "gp+ei"


def wanted(rows: int) -> tuple[int, int]:
    """How many rows are the best, and how many of those are to be found."""
    best = math.ceil(0.05 * rows)
    return best, math.ceil(0.8 * best)


def experiments(losses: Array, seed: int, choose: Callable[[list[int]], int]) -> int:
    """`choose` is given the rows that have been tried, in order."""
    best, enough = wanted(len(losses))
    tried = np.random.default_rng(seed).choice(len(losses), 2, replace=False).tolist()
    while np.isin(tried, np.argsort(losses)[:best]).sum() < enough:
        tried.append(choose(tried))
    return len(tried)


def run_peer(inputs: pd.DataFrame, losses: Array, seed: int) -> int:
    scaled = ((inputs - inputs.min()) / (inputs.max() - inputs.min())).to_numpy(float)
    kernel = ConstantKernel() * Matern(np.ones(scaled.shape[1]), (0.01, 100), nu=2.5) + WhiteKernel(0.1)

    def choose(tried: list[int]) -> int:
        model = GaussianProcessRegressor(kernel, normalize_y=True).fit(scaled[tried], losses[tried])
        mean, deviation = model.predict(scaled, return_std=True)
        lead = (losses[tried].min() - mean) / deviation
        gain = deviation * (lead * norm.cdf(lead) + norm.pdf(lead))
        gain[tried] = -1
        return int(gain.argmax())

    return experiments(losses, seed, choose)


def run_askless(inputs: pd.DataFrame, losses: Array, seed: int, flags: list[str]) -> int:
    with Project("--minimize=loss", "--seed", str(seed), *flags, pool=inputs) as project:

        def choose(tried: list[int]) -> int:
            new = tried if len(tried) == 2 else tried[-1:]
            project.tell(pd.DataFrame({"row_id": new}), {"loss": losses[new]})
            return positions(project.ask(1))[0]

        return experiments(losses, seed, choose)


def main() -> None:
    warnings.simplefilter("ignore")
    parser = options.parser("materials", __doc__, SEEDS)
    options.add_comparison(parser)
    arguments = parser.parse_args()
    for name, path in options.tables(parser, arguments.data, GOALS).items():
        table = pd.read_csv(path)
        *columns, output = table.columns
        merged = table.groupby(columns)[output].agg(lambda values: values.unique().mean()).reset_index()
        inputs, losses = merged[columns], merged[output].to_numpy() * (-1 if GOALS[name] == "maximize" else 1)
        seeds, flags = range(arguments.seeds), options.method(arguments)
        ours = np.mean([run_askless(inputs, losses, seed, flags) for seed in seeds])
        cache = arguments.peers / f"materials-{name}"
        theirs = np.mean(
            [cached(cache / f"{seed}.json", partial(run_peer, inputs, losses, seed)) for seed in seeds]
        )
        best, enough = wanted(len(losses))
        at_random = enough * (len(losses) + 1) / (best + 1)
        print(
            f"{name:16} askless={ours:.1f} {PEER}={theirs:.1f} random={at_random:.1f}",
            f"share_of_random={ours / at_random:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
