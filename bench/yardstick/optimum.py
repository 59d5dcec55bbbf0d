"""Runs needed for an optimum or a Pareto front, beside egobox and BoTorch."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import qmc

from . import functions, options
from .client import Project
from .curves import Runs, cached, geomean, saving
from .functions import REGRET_FLOOR, Array, Problem
from .surrogate import SEEDS, checkpoints

Oracle = Callable[[Array], Array]


@dataclass(frozen=True)
class Search:
    """A problem to minimise. With two objectives, `optimum` is the front's hypervolume within `worst`."""

    problem: Problem
    optimum: float
    noise: float = 0
    worst: tuple[float, ...] = ()

    def oracle(self, seed: int) -> Oracle:
        """From points to their noisy outputs, a row for each."""
        random, shape = np.random.default_rng(seed), (-1, len(self.worst) or 1)
        return lambda points: random.normal(self.problem.function(points).reshape(shape), self.noise)

    def digits(self, points: Array) -> list[float]:
        """How close the points tried had come to the optimum at each checkpoint, without the noise."""
        exact = self.problem.function(points)
        reached = np.array([self._reached(exact[:count]) for count in checkpoints(self.problem)])
        return list(-np.log10(np.abs(reached - self.optimum).clip(REGRET_FLOOR)))

    def _reached(self, outputs: Array) -> float:
        if not self.worst:
            return float(outputs.min())
        across, down = (self.worst - outputs[outputs[:, 0].argsort()]).clip(0).T
        return float(across @ np.diff(np.maximum.accumulate(down), prepend=0))

    def start(self, seed: int) -> Array:
        """A peer's first points. askless chooses its own."""
        return np.asarray(qmc.Sobol(self.problem.inputs, seed=seed).random(max(6, 2 * self.problem.inputs)))


def _both(unit: Array) -> Array:
    return np.column_stack([functions.branin(unit), -functions.currin(unit)])


SEARCHES = {
    "branin": Search(Problem(functions.branin, 2, 32), 0.397887357),
    "noisy-branin": Search(Problem(functions.branin, 2, 40), 0.397887357, noise=3),
    "hartmann6": Search(Problem(functions.hartmann6, 6, 60), -3.322368012),
    "branin-currin": Search(Problem(_both, 2, 40), 59.3602, worst=(18, 6)),
}


def _askless(search: Search, seed: int, flags: list[str]) -> Array:
    inputs, oracle = [f"x{index}" for index in range(search.problem.inputs)], search.oracle(seed)
    goals = [f"--minimize=y{index}<{worst}" for index, worst in enumerate(search.worst)] or ["--minimize=y0"]
    with Project(*goals, f"--seed={seed}", *(f"--input={name}=0..1" for name in inputs), *flags) as project:
        for _ in range(search.problem.budget):
            asked = project.ask(1)
            outputs = oracle(asked[inputs].to_numpy(float))
            project.tell(asked, {f"y{index}": values for index, values in enumerate(outputs.T)})
        return np.asarray(project.table("export")[inputs], dtype=float)


def _egobox(search: Search, seed: int) -> Array:
    import egobox

    box, start = [[0, 1]] * search.problem.inputs, search.start(seed)
    if search.worst:
        optimiser = egobox.Belfegor(box, len(search.worst), x_doe=start, seed=seed)
    else:
        optimiser = egobox.Egor(box, x_doe=start, seed=seed)
    ended = optimiser.minimize(search.oracle(seed), max_iters=search.problem.budget - len(start))
    return np.asarray(ended.result.x_doe)


def _botorch(search: Search, seed: int) -> Array:
    import torch
    from botorch import acquisition, fit_gpytorch_mll, models, optim
    from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(seed)
    points, oracle = search.start(seed), search.oracle(seed)
    outputs, box = oracle(points), torch.tensor(np.outer([0.0, 1.0], np.ones(search.problem.inputs)))
    for _ in range(search.problem.budget - len(points)):
        tried, gains = torch.tensor(points), -torch.tensor(outputs)
        model = models.SingleTaskGP(tried, gains)
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        if search.worst:
            least = np.negative(search.worst).tolist()
            score = qLogNoisyExpectedHypervolumeImprovement(model, least, tried, prune_baseline=True)
        elif search.noise:
            score = acquisition.qLogNoisyExpectedImprovement(model, tried)
        else:
            score = acquisition.LogExpectedImprovement(model, gains.max())
        chosen = optim.optimize_acqf(score, box, q=1, num_restarts=10, raw_samples=512)[0].numpy()
        points, outputs = np.vstack([points, chosen]), np.vstack([outputs, oracle(chosen)])
    return points


def peer_runs(search: Search) -> dict[str, Runs]:
    peers = {"egobox": _egobox, "botorch": _botorch}
    return {name: [search.digits(run(search, seed)) for seed in range(SEEDS)] for name, run in peers.items()}


def main() -> None:
    warnings.simplefilter("ignore")
    parser = options.parser("optimum", __doc__, SEEDS, tables=False)
    parser.add_argument("cases", nargs="*", help=f"{', '.join(SEARCHES)} (default: all)")
    options.add_comparison(parser)
    arguments = parser.parse_args()
    seeds, flags, least = arguments.seeds, options.method(arguments), []
    for name in arguments.cases or SEARCHES:
        search = SEARCHES.get(name) or parser.error(f"{name} is none of {', '.join(SEARCHES)}")
        try:
            peers = cached(arguments.peers / f"optimum-{name}.json", partial(peer_runs, search))
        except ModuleNotFoundError as error:
            parser.error(f"{error.name} is missing; install bench/requirements-processes.txt")
        ours = [search.digits(_askless(search, seed, flags)) for seed in range(seeds)]
        savings = {peer: saving(checkpoints(search.problem), ours, runs[:seeds]) for peer, runs in peers.items()}
        least.append(min(savings.values()))
        ratios = (f"{peer}={ratio:.2f}" for peer, ratio in savings.items())
        print(f"{name:16} digits {np.mean(ours, axis=0)[-1]:.2f} ", *ratios, flush=True)
    print(f"best={geomean(least):.3f} worst_case={min(least):.3f}")


if __name__ == "__main__":
    main()
