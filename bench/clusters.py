"""A pool in shards on a local Dask cluster: whether it learns as one file does, and what a round costs."""

import argparse
import resource
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import askless


def cut(table: pd.DataFrame, folder: Path, shards: int) -> Path:
    folder.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(table)), shards)):
        table.iloc[rows].to_parquet(folder / f"part.{number}.parquet", index=False)
    return folder


def rounds(learner: askless.Learner, truth: Any, count: int, batch: int) -> Iterator[Any]:
    """Asks and answers, and gives the rows answered so far after each round."""
    asked = np.array([], dtype=int)
    for _ in range(count):
        questions = learner.ask(batch)
        learner.tell(questions.ids, truth[questions.positions])
        asked = np.concatenate([asked, questions.positions])
        yield asked


def curves(client: Client, scratch: Path, arguments: argparse.Namespace) -> None:
    """The last column is a class, for test accuracy, or a score, for the share found of the lowest 1%."""
    for path in arguments.data:
        table = pd.read_csv(path)
        answer, found = table.columns[-1], dict[str, list[list[float]]]()
        is_score = table[answer].dtype.kind == "f"
        test = table.sample(0 if is_score else 3000, random_state=0)
        pool = table.drop(test.index)
        truth = pool.pop(answer).to_numpy()
        sources = {"one file": (pool, None), "8 shards": (cut(pool, scratch / path.name, 8), client)}
        for seed in range(arguments.seeds):
            for name, (source, cluster) in sources.items():
                goal: dict[str, Any] = {"minimize" if is_score else "classify": answer}
                learner = askless.Learner(source, client=cluster, seed=seed, **goal)
                if is_score:
                    best = truth <= np.quantile(truth, 0.01)
                    curve = [best[asked].sum() / best.sum() for asked in rounds(learner, truth, 5, 200)]
                else:
                    curve = [
                        (learner.predict(test)[f"{answer}_predicted"] == test[answer]).mean()
                        for _ in rounds(learner, truth, 8, 50)
                    ]
                found.setdefault(name, []).append(curve)
        print(f"{path.name}: {len(pool):,} rows, after each round, over {arguments.seeds} seeds")
        for name, runs in found.items():
            areas, means = np.mean(runs, axis=1), " ".join(f"{mean:.3f}" for mean in np.mean(runs, axis=0))
            print(
                f"  {name}  {means}   mean {areas.mean():.4f}, by seed {areas.round(4).tolist()}", flush=True
            )


def spent(client: Client, work: Callable[[], Any]) -> tuple[Any, Any]:
    """The result, and the CPU seconds of the workers and of this process, which has the scheduler."""

    def clocks() -> Any:
        return np.array([sum(client.run(time.process_time).values()), time.process_time()])

    before, result = clocks(), work()
    return result, clocks() - before


def costs(client: Client, scratch: Path, arguments: argparse.Namespace) -> None:
    """CPU time for each row and each shard, at the start and in a round of 100 from 1,000 answers."""
    random, rows = np.random.default_rng(0), arguments.rows
    if arguments.library:
        table = pd.read_csv(arguments.library).iloc[:rows]
        truth, goal = table.pop(table.columns[-1]).to_numpy(), dict[str, Any](minimize="y")
    else:
        table = pd.DataFrame(random.normal(size=(rows, 64)).astype(np.float32)).add_prefix("x")
        truth, goal = table.iloc[:, :10].to_numpy().argmax(axis=1), dict[str, Any](classify="y")
    layouts, seconds = [(len(table) // 4, 2), (len(table), 2), (len(table), arguments.shards)], []
    for size, shards in layouts:
        pool = cut(table.iloc[:size], scratch / f"{size}-{shards}", shards)
        keywords = {
            "model": arguments.model,
            "strategy": arguments.strategy,
            "path": f"{pool}-project",
            **goal,
        }
        learner, start = spent(client, lambda: askless.Learner(pool, client=client, **keywords))  # noqa: B023
        learner.tell(range(1000), truth[:1000])
        asks = [spent(client, lambda: next(rounds(learner, truth, 1, 100)))[1] for _ in range(3)]  # noqa: B023
        seconds.append([*start, *np.median(asks, axis=0)])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{size:,} rows, {shards} shards: {np.round(seconds[-1], 2).tolist()} s, peak {peak:.0f} MiB")
    fixed, by_row, by_shard = np.linalg.solve([[1, *layout] for layout in layouts], seconds)
    for at, name in enumerate(["start, workers", "start, learner", "round, workers", "round, learner"]):
        print(
            f"{name}: {fixed[at]:.2f} s + {1e6 * by_row[at]:.3f} µs/row + {1e3 * by_shard[at]:.1f} ms/shard"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run clusters", description=__doc__)
    measures = parser.add_subparsers(required=True)
    learning = measures.add_parser("curves", description=curves.__doc__)
    learning.add_argument("data", nargs="+", type=Path, help="CSV files")
    learning.add_argument("--seeds", type=int, default=3)
    learning.set_defaults(measure=curves)
    timing = measures.add_parser("costs", description=costs.__doc__)
    timing.add_argument(
        "--library", type=Path, help="molecules and their scores, in place of 64 numbers a row"
    )
    timing.add_argument("--rows", type=int, default=2_000_000)
    timing.add_argument("--shards", type=int, default=64)
    timing.add_argument("--model", default="auto")
    timing.add_argument("--strategy", default="auto")
    timing.set_defaults(measure=costs)
    arguments = parser.parse_args()

    warnings.simplefilter("ignore", askless.AsklessWarning)
    options: dict[str, Any] = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(**options) as cluster,
        Client(cluster) as client,
    ):
        arguments.measure(client, Path(scratch), arguments)


if __name__ == "__main__":
    main()
