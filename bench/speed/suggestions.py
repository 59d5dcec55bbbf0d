"""A whole suggestion for an optimum or a front: a fit from nothing, and the search for the next points."""

from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from yardstick.functions import hartmann6

from .cases import ASKLESS, BOTORCH, EGOBOX, OPTUNA, Work

_COSTS = {"coarse": 1, "fine": 10}


def _answers(work: Work, count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points, their objectives, and whether each is of the top fidelity. Further objectives are Hartmann's
    function with its inputs rotated."""
    points = np.random.default_rng(seed).random((count, 6))
    values = np.column_stack([hartmann6(np.roll(points, turn, axis=1)) for turn in range(work.objectives)])
    fine = np.arange(count) % 4 == 0 if work.fidelities else np.full(count, True)
    values[~fine, 0] = hartmann6(points[~fine], cheap=True)
    return points, values, fine


def _askless(points: np.ndarray, values: np.ndarray, fine: np.ndarray, work: Work) -> None:
    import askless

    inputs = {f"x{index}": column for index, column in enumerate(points.T)}
    outputs = {f"y{index}": column for index, column in enumerate(values.T)}
    learner = askless.Learner(
        inputs=dict.fromkeys(inputs, (0.0, 1.0)),
        minimize=list(outputs),
        fidelity=_COSTS if work.fidelities else None,
        strategy=work.strategy,
    )
    learner.tell(
        inputs | outputs | ({"fidelity": np.where(fine, "fine", "coarse")} if work.fidelities else {})
    )
    # A question that a fidelity is merely owed needs no search, so go on to one that does.
    while np.isnan(learner.ask(work.batch).scores).all():
        pass


def _egobox(points: np.ndarray, values: np.ndarray, _: np.ndarray, work: Work) -> None:
    import egobox

    box = [[0.0, 1.0]] * 6
    if work.objectives > 1:
        egobox.Belfegor(box, work.objectives).suggest(points, values, seed=0)
    else:
        egobox.Egor(box, qei_config=egobox.QEiConfig(batch=work.batch)).suggest(points, values, seed=0)


def _optuna(points: np.ndarray, values: np.ndarray, _: np.ndarray, work: Work) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = {f"x{index}": optuna.distributions.FloatDistribution(0, 1) for index in range(6)}
    sampler = optuna.samplers.GPSampler(seed=0)
    study = optuna.create_study(directions=["minimize"] * work.objectives, sampler=sampler)
    for point, outputs in zip(points.tolist(), values.tolist(), strict=True):
        given = dict(zip(space, point, strict=True))
        study.add_trial(optuna.trial.create_trial(params=given, distributions=space, values=outputs))
    for _turn in range(work.batch):
        study.ask(space)


def _botorch(points: np.ndarray, values: np.ndarray, fine: np.ndarray, work: Work) -> None:
    import torch
    from botorch import acquisition, fit_gpytorch_mll, models, optim
    from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
    from gpytorch.mlls import ExactMarginalLogLikelihood

    tried, gains = torch.tensor(np.c_[points, fine] if work.fidelities else points), -torch.tensor(values)
    box = torch.tensor([[0.0], [1.0]], dtype=torch.double).expand(2, tried.shape[1])
    if work.fidelities:
        model = models.SingleTaskMultiFidelityGP(tried, gains, data_fidelities=[6])
    else:
        model = models.SingleTaskGP(tried, gains)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    search = {"q": work.batch, "num_restarts": 10, "raw_samples": 512}
    if work.fidelities:
        levels = [{6: 0.0}, {6: 1.0}]
        optim.optimize_acqf_mixed(_across_fidelities(model, work), box, fixed_features_list=levels, **search)
        return
    if work.objectives > 1:
        value = qLogNoisyExpectedHypervolumeImprovement(
            model, [0.0] * work.objectives, tried, prune_baseline=True
        )
    elif work.batch > 1:
        value = acquisition.qLogExpectedImprovement(model, gains.max())
    else:
        value = acquisition.LogExpectedImprovement(model, gains.max())
    optim.optimize_acqf(value, box, **search)


def _across_fidelities(model: Any, work: Work) -> Any:
    import torch
    from botorch import acquisition, models
    from botorch.acquisition.max_value_entropy_search import qMultiFidelityLowerBoundMaxValueEntropy
    from botorch.acquisition.utils import project_to_target_fidelity

    cost = models.AffineFidelityCostModel({6: _COSTS["fine"] - _COSTS["coarse"]}, _COSTS["coarse"])
    shared = {
        "cost_aware_utility": acquisition.InverseCostWeightedUtility(cost),
        "project": lambda points: project_to_target_fidelity(points, {6: 1.0}, d=7),
    }
    candidates = torch.rand(512, 7, dtype=torch.double)
    if work.strategy != "knowledge-gradient":
        return qMultiFidelityLowerBoundMaxValueEntropy(model, candidates, **shared)
    best = model.posterior(shared["project"](candidates)).mean.max().detach()
    return acquisition.qMultiFidelityKnowledgeGradient(model, num_fantasies=32, current_value=best, **shared)


_SUGGEST = {ASKLESS: _askless, EGOBOX: _egobox, OPTUNA: _optuna, BOTORCH: _botorch}


def measure(contender: str, work: Work) -> dict[str, float]:
    """The median time over `work.rounds` sets of answers."""
    suggest, seconds = _SUGGEST[contender], []
    suggest(*_answers(work, 16, 98), work)  # A rehearsal keeps imports out of the time.
    for seed in range(work.rounds):
        answers = _answers(work, work.answers, seed)
        start = perf_counter()
        suggest(*answers, work)
        seconds.append(perf_counter() - start)
    return {"seconds": median(seconds)}
