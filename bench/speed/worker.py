"""One contender on one case, in a process of its own. It imports only what that contender needs.

Usage: python -m speed.worker JOB, where JOB is JSON. It prints what it measured, as JSON.
"""

import json
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from timeit import repeat
from typing import Protocol

import numpy as np

from . import content, processes, screening, streams, suggestions
from .cases import ASKLESS, TEST_ROWS, Work
from .data import Data, Integers, Rows

Figures = dict[str, float]


class Loop(Protocol):
    def tell(self, rows: Integers, answers: Integers) -> None: ...
    def ask(self, count: int) -> Integers: ...
    def predict(self, rows: Rows) -> Integers: ...


@dataclass(frozen=True)
class Job:
    contender: str
    work: Work
    folder: Path
    threads: int
    cores: int


class Askless:
    def __init__(self, pool: Rows, work: Work, threads: int, cores: int) -> None:
        import askless

        self._learner = askless.Learner(
            pool=pool, classify="y", model=_model(work), strategy=work.strategy, seed=0
        )

    def tell(self, rows: Integers, answers: Integers) -> None:
        self._learner.tell(rows, answers)

    def ask(self, count: int) -> Integers:
        return np.asarray(self._learner.ask(count).ids)

    def predict(self, rows: Rows) -> Integers:
        return np.asarray(self._learner.predict(rows)["y_predicted"])


def _model(work: Work) -> str:
    """askless's name for the very model that the peers fit."""
    return {"logistic": "logistic:c=1", "svm": f"svm:c=1,gamma={1 / work.columns}"}.get(
        work.model, work.model
    )


def _begin(job: Job, data: Data) -> tuple[Loop, float]:
    """A loop that has been told the first answers, and when it was begun."""
    if job.contender == ASKLESS:
        make: Callable[[Rows, Work, int, int], Loop] = Askless
    else:
        from .peers import LOOPS

        make = LOOPS[job.contender]
    # A rehearsal on a few rows keeps imports out of the time.
    few = slice(10 * job.work.classes)
    rehearsal = make(data.pool[few], job.work, job.threads, job.cores)
    rehearsal.tell(np.arange(job.work.classes), data.truth[: job.work.classes])
    rehearsal.ask(1)

    start = perf_counter()
    loop = make(data.pool, job.work, job.threads, job.cores)
    loop.tell(np.arange(job.work.answers), data.truth[: job.work.answers])
    return loop, start


def _accuracy(loop: Loop, data: Data) -> float:
    return float(np.mean(loop.predict(data.test) == data.test_truth))


def rounds(job: Job) -> Figures:
    """The mean time to tell a batch, refit, score the pool and take the next batch."""
    work, data = job.work, Data.load(job.folder).first(job.work.rows)
    loop, start = _begin(job, data)
    asked = [loop.ask(work.batch)]
    ready, used = perf_counter(), process_time()
    for _ in range(work.rounds):
        loop.tell(asked[-1], data.truth[asked[-1]])
        asked.append(loop.ask(work.batch))
    seconds, cpu = (perf_counter() - ready) / work.rounds, (process_time() - used) / work.rounds
    if len(np.setdiff1d(asked, np.arange(work.answers))) != (work.rounds + 1) * work.batch:
        raise RuntimeError("it asked for too few rows, or for one twice")
    return {"seconds": seconds, "cpu": cpu, "first": ready - start, "accuracy": _accuracy(loop, data)}


def scoring(job: Job) -> Figures:
    """The median time to ask again with no new answers, which scores the pool and fits nothing."""
    work, data = job.work, Data.load(job.folder)
    if job.contender != ASKLESS:
        from .limits import best_read

        return {"seconds": best_read(data.pool, job.cores, work.rounds)}
    loop, _ = _begin(job, data)
    loop.ask(work.batch)
    used = process_time()
    seconds = median(repeat(lambda: loop.ask(work.batch), number=1, repeat=work.rounds))
    return {"seconds": seconds, "cpu": (process_time() - used) / work.rounds}


def simulation(job: Job) -> Figures:
    """The time for every round of one seed and one strategy, with a test after each."""
    work, data = job.work, Data.load(job.folder)
    if job.contender == ASKLESS:
        return _simulate(work, data)
    loop, start = _begin(job, data)
    scores = []
    for _ in range(work.rounds):
        asked = loop.ask(work.batch)
        loop.tell(asked, data.truth[asked])
        scores.append(_accuracy(loop, data))
    return {"seconds": perf_counter() - start, "accuracy": float(np.mean(scores))}


def _simulate(work: Work, data: Data) -> Figures:
    import askless

    rows, truth = np.vstack([data.pool, data.test]), np.concatenate([data.truth, data.test_truth])
    start = perf_counter()
    curves = askless.simulate(
        rows,
        truth,
        model=_model(work),
        strategy=work.strategy,
        test=TEST_ROWS / len(rows),
        initial=work.answers,
        batch=work.batch,
        budget=work.answers + work.rounds * work.batch,
        seeds=1,
        baseline=False,
    )
    return {"seconds": perf_counter() - start, "accuracy": curves.results[0]["area"]}


def first_question(job: Job) -> Figures:
    """What a user of pandas and scikit-learn does to a CSV file before the first, random, question."""
    import pandas as pd
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import StandardScaler

    start = perf_counter()
    table = pd.read_csv(job.folder / "pool.csv")
    numbers = table.select_dtypes("number")
    filled = (
        SimpleImputer(strategy="median").fit_transform(numbers) if numbers.isna().any(axis=None) else numbers
    )
    levels = pd.get_dummies(table.drop(columns=numbers.columns))
    features = np.hstack([StandardScaler().fit_transform(filled), levels], dtype=np.float32)
    table.iloc[np.random.default_rng(0).choice(len(features), job.work.batch)].to_csv()
    return {"seconds": perf_counter() - start}


def process(job: Job) -> Figures:
    return processes.measure(job.contender, job.work)


def review(job: Job) -> Figures:
    return screening.review(job.contender, job.work)


def plates(job: Job) -> Figures:
    return screening.plates(job.contender, job.work, job.threads)


def suggestion(job: Job) -> Figures:
    return suggestions.measure(job.contender, job.work)


def fingerprints(job: Job) -> Figures:
    return {"seconds": content.fingerprints(job.contender, job.work.rows, job.threads, job.folder)}


def embedding(job: Job) -> Figures:
    return {"seconds": content.embedding(job.contender, job.work.rows, job.threads)}


def stream(job: Job) -> Figures:
    return streams.measure(job.contender, job.work, Data.load(job.folder))


def main() -> None:
    warnings.simplefilter("ignore")
    given = json.loads(sys.argv[1])
    kinds = {"round": rounds, "simulation": simulation, "csv": first_question, "process": process}
    kinds |= {"molecules": fingerprints, "texts": embedding, "suggestion": suggestion, "stream": stream}
    kinds |= {"scoring": scoring, "review": review, "plates": plates}
    measure = kinds[given.pop("kind")]
    print(
        json.dumps(measure(Job(**given | {"work": Work(**given["work"]), "folder": Path(given["folder"])})))
    )


if __name__ == "__main__":
    main()
