"""What ten times the rows cost `init`, `ask`, `predict` and `export`, through the command line."""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from speed.cases import Work
from speed.limits import describe
from speed.machine import Machine, Run, RunError, add_options

from .command import Command
from .material import Material
from .projects import ROUND, Project

_VERBS = (*ROUND, "predict", "export")
_MOST = 12
"""Times the time, for ten times the rows."""
_HUGE, _HEAP = Work(20_000_000, 64), 10**9
_ROW = "  {:<10} {:>9} {:>9} {:>9}"

Figures = dict[str, dict[str, float]]


def _measure(work: Work, arguments: argparse.Namespace, machine: Machine, repeats: int) -> Figures:
    """Each verb's median over so many new projects."""
    settings = {"classify": "y", "model": arguments.model, "strategy": arguments.strategy}
    runs: dict[str, list[Run]] = {verb: [] for verb in _VERBS}
    with tempfile.TemporaryDirectory() as folder:
        material = Material.generate(Project("scaling", "table", settings, work))
        command = Command(material, machine, Path(folder), arguments.format)
        for _ in range(repeats):
            shutil.rmtree(Path(folder, "project"), ignore_errors=True)
            for verb in _VERBS:
                try:
                    runs[verb].append(command.time(verb))
                except RunError as error:
                    sys.exit(f"{verb} on {work.rows:,} rows has no result: {error}")
    names = ("seconds", "cpu", "peak")
    figures = {
        verb: {name: median(getattr(run, name) for run in each) for name in names}
        for verb, each in runs.items()
    }
    heap = f", with {machine.heap / 1e9:g} GB of heap" if machine.heap else ""
    print(f"\n{work.rows:,} x {work.columns} as {arguments.format}, from {work.answers:,} answers{heap}")
    print(_ROW.format("", "seconds", "CPU s", "peak MiB"))
    for verb, each in figures.items():
        print(
            _ROW.format(verb, f"{each['seconds']:.3f}", f"{each['cpu']:.3f}", f"{each['peak'] / 2**20:,.0f}"),
            flush=True,
        )
    return figures


def _compare(few: Figures, many: Figures) -> None:
    print()
    for verb in _VERBS:
        seconds, cpu = (many[verb][name] / few[verb][name] for name in ("seconds", "cpu"))
        verdict = "met" if seconds <= _MOST else "MISSED"
        print(
            f"  {verdict}: {verb} takes {seconds:.1f} times the time, {cpu:.1f} by CPU (goal {_MOST} at most)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run scaling", description=__doc__)
    add_options(parser)
    parser.add_argument(
        "--rows", type=int, default=100_000, metavar="N", help="the smaller pool's (default: 100000)"
    )
    parser.add_argument("--columns", type=int, default=20, metavar="N", help="(default: 20)")
    parser.add_argument(
        "--format", choices=("csv", "parquet", "npy"), help="(default: csv, or npy with --huge)"
    )
    parser.add_argument("--model", default="auto", help="(default: auto)")
    parser.add_argument("--strategy", default="auto", help="(default: auto)")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="(default: 3)")
    parser.add_argument(
        "--huge",
        action="store_true",
        help="in place of that, 20M x 64 once, with 1 GB of heap; needs Linux and 30 GB of disk",
    )
    arguments = parser.parse_args()
    arguments.format = arguments.format or ("npy" if arguments.huge else "csv")
    machine = Machine(arguments.threads, timeout=3600, heap=_HEAP if arguments.huge else None)
    print(hardware := describe(arguments.threads))
    work = _HUGE if arguments.huge else Work(arguments.rows, arguments.columns)
    work = work.quick() if arguments.quick else work
    sizes = [work] if arguments.huge else [work, replace(work, rows=10 * work.rows)]
    repeats = 1 if arguments.huge or arguments.quick else arguments.repeats
    results = {size.rows: _measure(size, arguments, machine, repeats) for size in sizes}
    if not arguments.huge:
        _compare(*results.values())
    if arguments.json:
        arguments.json.write_text(json.dumps({"machine": hardware, "rows": results}, indent=1) + "\n")


if __name__ == "__main__":
    main()
