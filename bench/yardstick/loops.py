"""The learning loops: scikit-learn's, and askless's through its command line."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from .client import Project, positions
from .split import Split

Scores = NDArray[np.float64]


def small_margin(model: Any, rows: Any) -> Scores:
    ranked = np.sort(model.predict_proba(rows), axis=1)
    return np.asarray(ranked[:, -2] - ranked[:, -1])


def near_plane(model: Any, rows: Any) -> Scores:
    """Closeness to the plane between the two classes with the most votes."""
    decisions = model.decision_function(rows).reshape(rows.shape[0], -1)
    size = len(model.classes_)
    first, second = np.array(list(itertools.combinations(range(size), 2))).T
    sides = np.eye(size)[first] - np.eye(size)[second]
    votes = (np.sign(decisions) + 1e-3 * decisions) @ sides
    pair = np.zeros((size, size), dtype=int)
    pair[first, second] = pair[second, first] = np.arange(len(first))
    runner_up, winner = np.argsort(votes, axis=1)[:, -2:].T
    return np.asarray(-np.abs(decisions[np.arange(len(votes)), pair[winner, runner_up]]))


def tree_spread(model: Any, rows: Any) -> Scores:
    return np.asarray(np.std([tree.predict(rows) for tree in model.estimators_], axis=0))


def posterior_spread(model: Any, rows: Any) -> Scores:
    return np.asarray(model.predict(rows, return_std=True)[1])


def gaussian_process() -> Any:
    return GaussianProcessRegressor(
        ConstantKernel() * Matern(3.0, nu=2.5) + WhiteKernel(0.1), normalize_y=True
    )


Peer = tuple[Callable[[], Any], Callable[[Any, Any], Scores] | None]
PEERS: dict[str, Peer] = {
    "forest+random": (partial(RandomForestClassifier, random_state=0), None),
    "forest+margin": (partial(RandomForestClassifier, random_state=0), small_margin),
    "svm+margin": (partial(SVC, decision_function_shape="ovo"), near_plane),
    "logistic+margin": (partial(LogisticRegression, max_iter=200), small_margin),
}
REGRESSORS: dict[str, Peer] = {
    "forest+random": (partial(RandomForestRegressor, random_state=0), None),
    "forest+spread": (partial(RandomForestRegressor, random_state=0), tree_spread),
    "gp+spread": (gaussian_process, posterior_spread),
}


def run_peer(split: Split, peer: Peer, seed: int, features: tuple[Any, Any] | None = None) -> list[float]:
    make, interest = peer
    pool, test = features or split.features()
    rng = np.random.default_rng(seed)
    labelled: list[int] = []
    model, scores = None, []
    for count in split.counts:
        rest = rng.permutation(np.setdiff1d(np.arange(pool.shape[0]), labelled))
        if model is not None and interest is not None:
            rest = rest[np.argsort(-interest(model, pool[rest]), kind="stable")]
        labelled += list(rest[: count - len(labelled)])
        answers = split.pool_truth[labelled]
        model = make().fit(pool[labelled], answers) if len(set(answers)) > 1 else None
        scores.append(split.score(answers[:1] if model is None else model.predict(test)))
    return scores


def run_askless(split: Split, seed: int, flags: list[str]) -> tuple[list[float], dict[str, Any]]:
    """The score at each of the split's counts, and the final status."""
    scores = []
    goal = "--regress" if split.numeric else "--classify"
    with Project(goal, "target", "--seed", str(seed), *flags, pool=split.pool) as project:
        for before, count in itertools.pairwise([0, *split.counts]):
            asked = project.ask(count - before)
            if len(asked) != count - before:
                raise RuntimeError(f"asked for {count - before} rows and got {len(asked)}")
            project.tell(asked, {"target": split.pool_truth[positions(asked)]})
            scores.append(split.score(project.predict(split.test)["target_predicted"].to_numpy()))
        return scores, project.status()
