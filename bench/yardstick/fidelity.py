"""The cost of the same accuracy or regret with a level that costs a tenth, as a share of that without it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from . import functions, options
from .client import Project
from .curves import saving
from .functions import REGRET_FLOOR, Array, Problem
from .surrogate import accuracy, test_points

SEEDS = 8
COSTS = {"coarse": 1, "fine": 10}
STEP = 20


@dataclass(frozen=True)
class Pair:
    """A problem, whose budget counts true runs, and its cheap level. With an `optimum`, it is minimised."""

    problem: Problem
    cheap: Callable[[Array], Array]
    optimum: float | None = None


def _pair(function: Callable[..., Array], inputs: int, budget: int, optimum: float | None = None) -> Pair:
    return Pair(Problem(function, inputs, budget), partial(function, cheap=True), optimum)


def _useless(unit: Array) -> Array:
    return np.asarray(np.sin(7 * unit + 2 * np.arange(unit.shape[1]) + 1).sum(axis=1))


PAIRS = {
    "forrester": _pair(functions.forrester, 1, 16),
    "borehole": _pair(functions.borehole, 8, 16),
    "currin": _pair(functions.currin, 2, 24),
    "park": _pair(functions.park, 4, 24),
    "forrester-optimum": _pair(functions.forrester, 1, 16, -6.020740056),
    "currin-optimum": _pair(functions.currin, 2, 24, -13.798722),
    "hartmann3-optimum": _pair(functions.hartmann3, 3, 24, -3.86278),
}
PAIRS |= {f"useless-{name}": replace(PAIRS[name], cheap=_useless) for name in ("park", "hartmann3-optimum")}


def checkpoints(pair: Pair) -> list[int]:
    return list(range(STEP, COSTS["fine"] * pair.problem.budget + 1, STEP))


def run(pair: Pair, seed: int, flags: list[str]) -> list[float]:
    """Correct digits, of the predictions or of the best true result, within each checkpoint's cost."""
    problem, inputs = pair.problem, [f"x{index}" for index in range(pair.problem.inputs)]
    test = pd.DataFrame(test_points(problem), columns=inputs)
    goal = "--regress=y" if pair.optimum is None else "--minimize=y"
    spent, best, scores = 0, problem.function(test.to_numpy()).max(), list[float]()
    with Project(goal, "--seed", str(seed), *(f"--input={name}=0..1" for name in inputs), *flags) as project:

        def digits() -> float:
            if pair.optimum is None:
                return accuracy(problem, project.predict(test)["y_predicted"].to_numpy())
            return float(-np.log10(max(best - pair.optimum, REGRET_FLOOR)))

        while len(scores) < len(checkpoints(pair)):
            asked = project.ask(1)
            level = asked["fidelity"][0] if "fidelity" in asked else "fine"
            spent += COSTS[level]
            if spent > checkpoints(pair)[len(scores)]:
                scores.append(digits())
            values = (problem.function if level == "fine" else pair.cheap)(asked[inputs].to_numpy(float))
            project.tell(asked, {"y": values})
            best = min(best, values[0]) if level == "fine" else best
    return scores


def main() -> None:
    parser = options.parser("fidelity", __doc__, SEEDS, tables=False)
    parser.add_argument("cases", nargs="*", help=f"{', '.join(PAIRS)} (default: all)")
    options.add_comparison(parser)
    arguments = parser.parse_args()
    flags, levels = options.method(arguments), ",".join(f"{name}={cost}" for name, cost in COSTS.items())
    for name in arguments.cases or PAIRS:
        pair = PAIRS.get(name) or parser.error(f"{name} is none of {', '.join(PAIRS)}")
        both = [run(pair, seed, [*flags, "--fidelity", levels]) for seed in range(arguments.seeds)]
        alone = [run(pair, seed, flags) for seed in range(arguments.seeds)]
        ends = [np.mean(runs, axis=0)[-1] for runs in (both, alone)]
        share = 1 / saving(checkpoints(pair), both, alone)
        print(f"{name:26} digits {ends[0]:.2f}, alone {ends[1]:.2f}  cost_share={share:.2f}", flush=True)


if __name__ == "__main__":
    main()
