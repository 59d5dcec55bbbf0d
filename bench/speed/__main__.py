"""Time and peak memory of askless and its peers, each in a process of its own on the same cores."""

import argparse
import json
import sys
import tempfile
from dataclasses import asdict
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

from . import limits, report
from .cases import ASKLESS, CASES, Case
from .machine import Machine, RunError, add_options
from .measure import Trial

_PACKAGES = ("askless", "numpy", "pandas", "scikit-learn", "scikit-activeml", "modal-python", "small-text")
_OPTIONAL = ("botorch", "egobox", "optuna", "onnxruntime", "rdkit")


def _arguments() -> tuple[argparse.Namespace, list[Case]]:
    names = ", ".join(case.name for case in CASES)
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help=f"names or patterns (default: all): {names}")
    add_options(parser)
    parser.add_argument(
        "--timeout", type=int, metavar="SECONDS", help="for one process (default: 90 or less)"
    )
    parser.add_argument("--no-peers", action="store_true", help="measure askless alone")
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
        machine = Machine(arguments.threads, arguments.timeout or case.timeout)
        trial = Trial(case, arguments.quick, machine, Path(folder))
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
    print(machine := limits.describe(arguments.threads))
    print(", ".join(f"{name} {version}" for name, version in versions.items()))
    results = {case.name: _compare(case, arguments) for case in cases}
    if arguments.json:
        everything = {
            "machine": machine,
            "quick": arguments.quick,
            "versions": versions,
            "cases": results,
        }
        arguments.json.write_text(json.dumps(everything, default=asdict, indent=1) + "\n")
    return int(any(isinstance(case[ASKLESS], str) for case in results.values()))


if __name__ == "__main__":
    sys.exit(main())
