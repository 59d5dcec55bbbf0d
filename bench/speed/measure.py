"""Measuring one contender on one case."""

import csv
import json
import math
import shutil
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import median
from time import perf_counter

from .cases import ASKLESS, Case, Work
from .data import Data
from .machine import Machine, Run, RunError, program


@dataclass(frozen=True)
class Result:
    seconds: float
    peak: int
    threads: int
    cpu: float | None = None
    """The CPU seconds of what `seconds` times."""
    first: float | None = None
    """The time from the bare pool to the first batch."""
    accuracy: float | None = None


@dataclass(frozen=True)
class Trial:
    """A case, with its data in a scratch folder."""

    case: Case
    quick: bool
    machine: Machine
    folder: Path

    def prepare(self) -> None:
        if self.case.data:
            data = Data.generate(self.case.work_of(ASKLESS, self.quick))
            data.save(self.folder)
            if self.case.data == "csv":
                data.write_csv(self.folder / "pool.csv")

    def measure(self, contender: str) -> Result:
        work = self.case.work_of(contender, self.quick)
        match self.case.kind, contender == ASKLESS:
            case "import", ours:
                return self._import("numpy, askless" if ours else "numpy", work.rounds)
            case "scoring", False:
                return self._in_worker(contender, work, self.machine.cores)
            case "ask", True:
                return self._ask(work)
            case "ask", False:
                # The package itself imports nothing; any use needs these two.
                return self._import("skactiveml.pool, skactiveml.classifier", min(work.rounds, 5))
            case "csv", True:
                return self._median([self._first_question(work) for _ in range(work.rounds)])
            case "csv", False:
                results = [self._in_worker(contender, work, self.machine.cores) for _ in range(work.rounds)]
                return sorted(results, key=lambda result: result.seconds)[work.rounds // 2]
            case _, True:
                return self._in_worker(contender, work, self.machine.cores)
            case _:
                return self._at_best(contender, work)

    def _at_best(self, peer: str, work: Work) -> Result:
        """The better of all the cores' threads and one. A peer that fails on all is not tried on one."""
        start = perf_counter()
        results = [self._in_worker(peer, work, self.machine.cores)]
        if self.machine.cores > 1:
            # A process that takes much longer than the first is not going to be the better.
            hurried = replace(self.machine, timeout=math.ceil(1.2 * (perf_counter() - start)))
            with suppress(RunError):
                results.append(replace(self, machine=hurried)._in_worker(peer, work, 1))
        return min(results, key=lambda result: result.seconds)

    def _in_worker(self, contender: str, work: Work, threads: int) -> Result:
        job: dict[str, object] = {
            "kind": self.case.kind,
            "contender": contender,
            "work": asdict(work),
            "folder": str(self.folder),
        }
        job |= {"threads": threads, "cores": self.machine.cores}
        run = self.machine.run([sys.executable, "-m", "speed.worker", json.dumps(job)], threads)
        figures = json.loads(run.output.splitlines()[-1])
        figures |= {name: work.scale * figures[name] for name in figures.keys() & {"seconds", "cpu", "first"}}
        return Result(peak=run.peak, threads=threads, **figures)

    def _import(self, modules: str, repeats: int) -> Result:
        command = [sys.executable, "-c", f"import {modules}"]
        return self._median([self.machine.run(command, self.machine.cores) for _ in range(repeats)])

    def _ask(self, work: Work) -> Result:
        """Each `ask` follows a `tell`, so each has a model to bring up to date."""
        truth = Data.load(self.folder).truth
        answers = self.folder / "answers.csv"
        self._init()
        rows, asks = list(range(work.answers)), []
        for _ in range(work.rounds):
            answers.write_text("row_id,y\n" + "".join(f"{row},{truth[row]}\n" for row in rows))
            self._askless("tell", str(answers))
            asks.append(self._askless("ask", "-n", str(work.batch)))
            rows = [int(question["row_id"]) for question in csv.DictReader(asks[-1].output.splitlines())]
        return self._median(asks)

    def _first_question(self, work: Work) -> Run:
        init, ask = self._init(), self._askless("ask", "-n", str(work.batch))
        return Run(ask.output, init.seconds + ask.seconds, init.cpu + ask.cpu, max(init.peak, ask.peak))

    def _init(self) -> Run:
        shutil.rmtree(self.folder / "project", ignore_errors=True)
        return self._askless("init", "--pool", str(self.folder / "pool.csv"), "--classify", "y")

    def _askless(self, verb: str, *arguments: str) -> Run:
        command = [program(), verb, str(self.folder / "project"), *arguments]
        return self.machine.run(command, self.machine.cores)

    def _median(self, runs: list[Run]) -> Result:
        seconds, cpu = median(run.seconds for run in runs), median(run.cpu for run in runs)
        return Result(seconds, max(run.peak for run in runs), self.machine.cores, cpu)
