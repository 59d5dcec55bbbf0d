"""Time and peak memory of askless and its peers, each in a process of its own on the same cores."""

import argparse
import json
import platform
import sys
import tempfile
from dataclasses import asdict
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

from . import report
from .cases import ASKLESS, CASES, Case
from .machine import Machine, RunError, available_cores
from .measure import Trial

_PACKAGES = ("askless", "numpy", "pandas", "scikit-learn", "scikit-activeml", "modal-python", "small-text")
_OPTIONAL = ("botorch", "egobox", "optuna", "onnxruntime", "rdkit")


def _arguments() -> tuple[argparse.Namespace, list[Case]]:
    names = ", ".join(case.name for case in CASES)
    cores = available_cores()
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help=f"names or patterns (default: all): {names}")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, only to check that everything runs")
    parser.add_argument(
        "--threads",
        type=int,
        default=cores,
        choices=range(1, cores + 1),
        metavar="N",
        help="cores for each side (default: all)",
    )
    parser.add_argument(
        "--timeout", type=int, default=300, metavar="SECONDS", help="for one process (default: 300)"
    )
    parser.add_argument("--no-peers", action="store_true", help="measure askless alone")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    arguments = parser.parse_args()
    for pattern in arguments.cases:
        if not any(fnmatch(case.name, pattern) for case in CASES):
            parser.error(f"there is no case {pattern!r}; choose from {names}")
    return arguments, [
        case for case in CASES if any(fnmatch(case.name, pattern) for pattern in arguments.cases)
    ]


def _compare(case: Case, arguments: argparse.Namespace) -> report.Results:
    work = case.work_of(ASKLESS, arguments.quick)
    print(report.heading(case, work), flush=True)
    results: report.Results = {}
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(case, arguments.quick, Machine(arguments.threads, arguments.timeout), Path(folder))
        trial.prepare()
        for contender in (ASKLESS, *(() if arguments.no_peers else case.peers)):
            try:
                results[contender] = trial.measure(contender)
            except RunError as error:
                results[contender] = str(error)
            print(report.row(contender, results), flush=True)
    if not arguments.quick and not arguments.no_peers:
        print(*(report.verdict(goal, work, results) for goal in case.goals), sep="\n", flush=True)
    return results


def main() -> int:
    arguments, cases = _arguments()
    installed = {package.name.lower(): package.version for package in metadata.distributions()}
    versions = {name: installed.get(name, "absent") for name in _PACKAGES + _OPTIONAL}
    system = f"{platform.system()} {platform.machine()}"
    print(f"{system}, {arguments.threads} cores, Python {platform.python_version()}")
    print(", ".join(f"{name} {version}" for name, version in versions.items()))
    results = {case.name: _compare(case, arguments) for case in cases}
    if arguments.json:
        everything = {
            "cores": arguments.threads,
            "quick": arguments.quick,
            "versions": versions,
            "cases": results,
        }
        arguments.json.write_text(json.dumps(everything, default=asdict, indent=1) + "\n")
    return int(any(isinstance(case[ASKLESS], str) for case in results.values()))


if __name__ == "__main__":
    sys.exit(main())
