"""The share of a table that must be answered before the rest is certified, and whether the claim is true."""

import numpy as np
import pandas as pd

from . import options
from .client import Project, positions

SEEDS = 20


def finish(table: pd.DataFrame, max_error: str, seed: int) -> tuple[float, float, bool]:
    """The share of the rows answered, the true error of the rest, and whether the certificate is false."""
    truth = np.array([f"c{code}" for code in table.iloc[:, -1].factorize()[0]])
    flags = ["--classify", "target", "--max-error", max_error, "--seed", str(seed)]
    answered = 0
    with Project(*flags, pool=table.iloc[:, :-1]) as project:
        while not (asked := project.ask(max(20, answered // 10))).empty:
            project.tell(asked, {"target": truth[positions(asked)]})
            answered += len(asked)
        labels, certificate = project.table("export")["target"].to_numpy(), project.status()["certificate"]
    wrong = int(np.sum(labels != truth))
    allowed = certificate["at_most"] if certificate else 0
    return answered / len(table), wrong / max(len(table) - answered, 1), wrong > allowed


def main() -> None:
    parser = options.parser("certify", __doc__, SEEDS)
    parser.add_argument("--max-error", default="0.02", metavar="SHARE", help="default: 0.02")
    arguments = parser.parse_args()
    only = {"pendigits", "optdigits", "phishing"} if any(path.is_dir() for path in arguments.data) else None
    for name, path in options.tables(parser, arguments.data, only).items():
        table = pd.read_csv(path)
        runs = [finish(table, arguments.max_error, seed) for seed in range(arguments.seeds)]
        share, error, false = np.mean(runs, axis=0)
        print(
            f"{name:20} answered {share:.1%}, machine error {error:.2%}, false claims {false:.0%}", flush=True
        )


if __name__ == "__main__":
    main()
