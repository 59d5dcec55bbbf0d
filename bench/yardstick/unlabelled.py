"""What rows with no answer are worth: a graph from two answers for each class, and `--for` under a shift.

The shifted test rows are the third that lies at one end of the table's first principal axis.
"""

import numpy as np
import pandas as pd

from . import options
from .client import Project, positions
from .split import SEEDS, Answers, Split

MODELS = ("logistic", "svm", "rlsc", "forest", "auto", "graph")
BUDGET = 100


def error(project: Project, rows: pd.DataFrame, truth: Answers) -> float:
    return float(np.mean(project.predict(rows)["target_predicted"].to_numpy() != truth))


def from_two_each(split: Split, seed: int) -> dict[str, float]:
    """Each model's test error. The pool is in random order, so a class's first two rows will do."""
    truth = pd.Series(split.pool_truth)
    pool = split.pool.assign(target=truth.where(truth.groupby(truth).cumcount() < 2).to_numpy())
    errors = {}
    for model in MODELS:
        with Project("--classify", "target", "--model", model, "--seed", str(seed), pool=pool) as project:
            errors[model] = error(project, split.test, split.test_truth)
    return errors


def under_shift(split: Split, seed: int) -> dict[str, float]:
    """The mean error on the shifted rows over the rounds, without and with `--for`."""
    pool, test = split.features()
    axis = np.linalg.svd(pool - pool.mean(axis=0), full_matrices=False)[2][0] * (-1) ** seed
    shifted = test @ axis >= np.quantile(test @ axis, 2 / 3)
    rows, truth, errors = split.test[shifted], split.test_truth[shifted], {}
    for name, targets in {"shifted": None, "with --for": rows}.items():
        with Project(
            "--classify", "target", "--seed", str(seed), pool=split.pool, targets=targets
        ) as project:
            curve = []
            for _ in range(min(BUDGET, len(pool) // 2) // 20):
                asked = project.ask(20)
                project.tell(asked, {"target": split.pool_truth[positions(asked)]})
                curve.append(error(project, rows, truth))
        errors[name] = float(np.mean(curve))
    return errors


def main() -> None:
    parser = options.parser("unlabelled", __doc__, SEEDS)
    arguments = parser.parse_args()
    lines = {}
    for name, path in options.tables(parser, arguments.data).items():
        splits = {seed: Split.of(pd.read_csv(path), seed) for seed in range(arguments.seeds)}
        runs = (from_two_each(split, seed) | under_shift(split, seed) for seed, split in splits.items())
        lines[name] = pd.DataFrame(runs).mean()
    print("Test error in per cent\n" + (100 * pd.DataFrame(lines).T).round(1).to_string())


if __name__ == "__main__":
    main()
