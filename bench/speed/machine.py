"""Giving every measured process the same cores, and a limit on its time and memory."""

import argparse
import json
import os
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
_HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""Settings that would keep NumPy from its fastest kernels."""


class RunError(Exception):
    """A measured command failed, or ran out of time or memory."""


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu: float
    peak: int


@dataclass(frozen=True)
class Machine:
    cores: int
    timeout: int
    heap: int | None = None
    """The most bytes that a process may allocate, on Linux. Files that it maps do not count."""

    def run(self, command: list[str], threads: int, source: Path | None = None) -> Run:
        """Runs a command in a process of its own, whose thread pools have `threads` threads.

        It reads the file `source` as its standard input.
        """
        environment = {name: value for name, value in os.environ.items() if name not in _HANDICAPS}
        environment |= dict.fromkeys(_THREAD_SETTINGS, str(threads))
        launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py")), str(self.timeout)]
        with open(source or os.devnull) as given:
            output = subprocess.check_output(
                launcher + command, stdin=given, env=environment, preexec_fn=self._confine
            )
        result = json.loads(output)
        if failure := result.pop("failure"):
            raise RunError(failure)
        return Run(**result)

    def _confine(self) -> None:
        if sys.platform == "linux":
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: self.cores])
            # A peer that wants a matrix of all pairs is refused, rather than the machine brought down.
            memory = self.heap or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def program() -> str:
    return os.environ.get("ASKLESS", "askless")


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options of every measure of time."""
    cores = _available_cores()
    parser.add_argument("--quick", action="store_true", help="tiny sizes, only to check that everything runs")
    parser.add_argument(
        "--threads",
        type=int,
        default=cores,
        choices=range(1, cores + 1),
        metavar="N",
        help="cores for each process (default: all)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")


def _available_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
