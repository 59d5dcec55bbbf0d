"""Test-then-train accuracy on tables replayed as streams: askless asks about 5%, and its peers about 10%."""

import io
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from . import options, stream_peers
from .client import call

TABLES = ("letter", "pendigits", "phishing", "phoneme", "spambase")
ROWS = 5000
SHARE = 0.05


def replayed(path: Path, drifts: bool, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Shuffled rows and their classes. In a drift, each class becomes the next one halfway through."""
    table = pd.read_csv(path).sample(frac=1, random_state=seed).head(ROWS).reset_index(drop=True)
    truth, classes = pd.factorize(table.pop(table.columns[-1]), sort=True)
    if drifts:
        truth[len(truth) // 2 :] = (truth[len(truth) // 2 :] + 1) % len(classes)
    return table, truth


def ours(rows: pd.DataFrame, truth: np.ndarray, flags: list[str]) -> tuple[float, float, float]:
    """The accuracy, and the least and the greatest share asked in any 1,000 rows after the first 1,000."""
    classes = ",".join(map(str, np.unique(truth)))
    with tempfile.TemporaryDirectory() as folder:
        goal = ["--classify", "label", "--classes", classes, "--ignore", "hidden"]
        call("init", f"{folder}/project", "--stream", *goal, *flags)
        program = [os.environ.get("ASKLESS", "askless"), "stream", f"{folder}/project", "--share", str(SHARE)]
        given = rows.assign(hidden=truth).to_csv(index=False).encode()
        done = subprocess.run(
            [*program, "--", "echo", "{hidden}"], input=given, capture_output=True, check=True
        )
    written = pd.read_csv(io.BytesIO(done.stdout))
    shares = written["askless_asked"][1000:].rolling(1000).mean()
    return float((written["label_predicted"] == truth).mean()), shares.min(), shares.max()


def peers(rows: pd.DataFrame, truth: np.ndarray, drifts: bool, seed: int, kept: Path) -> dict[str, float]:
    if not kept.exists():
        numbers = pd.get_dummies(rows).astype(float)
        found = stream_peers.accuracies(numbers.fillna(numbers.median()).to_numpy(), truth, drifts, seed)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(dict(found)))
    return dict(json.loads(kept.read_text()))


def main() -> None:
    parser = options.parser("stream", __doc__, seeds=3)
    options.add_comparison(parser)
    arguments = parser.parse_args()
    only = TABLES if all(path.is_dir() for path in arguments.data) else None
    print(f"{'stream':<20}{'askless':>8}{'share':>16}{'parzen':>8}{'forest':>8}  best peer")
    for name, path in options.tables(parser, arguments.data, only).items():
        for drifts in (False, True):
            title, own, others = name + ("-drift" if drifts else ""), [], []
            for seed in range(arguments.seeds):
                rows, truth = replayed(path, drifts, seed)
                own.append(ours(rows, truth, [*options.method(arguments), "--seed", str(seed)]))
                others.append(
                    peers(rows, truth, drifts, seed, arguments.peers / f"stream-{title}-{seed}.json")
                )
            (accuracy, least, most), means = np.transpose(own), pd.DataFrame(others).mean()
            best = "".join(f"{means.filter(like=model).max():>8.3f}" for model in ("parzen", "forest"))
            shares = f"{least.min():.3f} to {most.max():.3f}"
            print(f"{title:<20}{accuracy.mean():>8.3f}{shares:>16}{best}  {means.idxmax()}", flush=True)


if __name__ == "__main__":
    main()
