"""Time every verb, goal, model and strategy through each interface, and rank them, worst first."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from speed.limits import Limits, describe
from speed.machine import Machine, RunError, add_options, program

from . import projects
from .command import Command
from .material import Material
from .projects import ROUND, Project

_ROW = "{:<44} {:<10} {:>8} {:>8} {:>9} {:>8}"
_LEAST_LIMIT = 1e-4
"""Under so many seconds, the machine's limit says nothing about a call."""


@dataclass(frozen=True)
class Timing:
    session: str
    verb: str
    seconds: float = 0
    cpu: float = 0
    peak: int = 0
    times_limit: float | None = None
    failure: str | None = None

    def __str__(self) -> str:
        if self.failure:
            return f"{self.session:<44} {self.verb:<10} no result: {self.failure[:160]}"
        ratio = "" if self.times_limit is None else f"{self.times_limit:,.1f}"
        figures = f"{self.seconds:.3f}", f"{self.cpu:.3f}", f"{self.peak / 2**20:,.0f}", ratio
        return _ROW.format(self.session, self.verb, *figures).rstrip()


def _through_command(material: Material, machine: Machine, folder: Path) -> Iterator[dict[str, Any]]:
    command = Command(material, machine, folder)
    for verb in material.project.verbs:
        try:
            run = command.time(verb)
        except RunError as error:
            yield {"verb": verb, "failure": str(error)}
            if verb in ROUND:
                return
        else:
            yield {"verb": verb, "seconds": run.seconds, "cpu": run.cpu, "peak": run.peak}


def _in_worker(interface: str, material: Material, machine: Machine, folder: Path) -> list[dict[str, Any]]:
    material.save(folder)
    command = [sys.executable, "-m", "sweep.worker", interface, str(folder), str(machine.timeout)]
    patient = replace(machine, timeout=machine.timeout * (1 + len(material.project.steps(interface))))
    try:
        return [json.loads(line) for line in patient.run(command, machine.cores).output.splitlines()]
    except RunError as error:
        return [{"verb": "all", "failure": str(error)}]


def _sweep(project: Project, interfaces: list[str], machine: Machine, limits: Limits) -> Iterator[Timing]:
    material = Material.generate(project)
    for interface in interfaces:
        with tempfile.TemporaryDirectory() as scratch:
            place = material, machine, Path(scratch)
            for figures in _through_command(*place) if interface == "cli" else _in_worker(interface, *place):
                timing = Timing(f"{project.name}/{interface}", **figures)
                least = limits.least_seconds(*project.needs(timing.verb))
                yield replace(timing, times_limit=timing.seconds / least) if least > _LEAST_LIMIT else timing


def _arguments() -> tuple[argparse.ArgumentParser, argparse.Namespace]:
    parser = argparse.ArgumentParser(prog="bench/run sweep", description=__doc__)
    parser.add_argument(
        "filters", nargs="*", default=[""], help="parts or patterns of PROJECT/INTERFACE (default: all)"
    )
    add_options(parser)
    parser.add_argument(
        "--timeout", type=int, default=20, metavar="SECONDS", help="for one verb (default: 20)"
    )
    parser.add_argument("--top", type=int, metavar="N", help="print only the worst N (default: all)")
    parser.add_argument("--list", action="store_true", help="only name the projects and their sizes")
    return parser, parser.parse_args()


def main() -> int:
    parser, arguments = _arguments()
    machine = Machine(arguments.threads, arguments.timeout)
    manual = machine.run([program(), "init", "--help"], 1).output
    chosen = []
    for project in (*projects.goals(), *projects.shapes(), *projects.methods(manual)):
        sessions = {
            interface: f"{project.name}/{interface}"
            for interface in project.interfaces
            if project.steps(interface)
        }
        interfaces = [
            each
            for each, name in sessions.items()
            if any(fnmatch(name, f"*{part}*") for part in arguments.filters)
        ]
        if interfaces:
            chosen.append(
                (replace(project, work=project.work.quick()) if arguments.quick else project, interfaces)
            )
    if not chosen:
        parser.error("no project matches; --list names them")
    if arguments.list:
        print(*(f"{project}; through {', '.join(interfaces)}" for project, interfaces in chosen), sep="\n")
        return 0

    limits = Limits.measure(arguments.threads, arguments.quick)
    print(hardware := f"{describe(arguments.threads)}; {limits}", flush=True)
    timings: list[Timing] = []
    with suppress(KeyboardInterrupt):
        for project, interfaces in chosen:
            timings += (measured := list(_sweep(project, interfaces, machine, limits)))
            print(f"{project.name}: {sum(timing.seconds for timing in measured):.1f} s", file=sys.stderr)
    timings.sort(key=lambda timing: (timing.failure is None, -timing.cpu))
    print(
        _ROW.format("", "verb", "seconds", "CPU s", "peak MiB", "x limit"),
        *timings[: arguments.top],
        sep="\n",
    )
    if arguments.json:
        everything = {"machine": hardware, "quick": arguments.quick, "timings": timings}
        arguments.json.write_text(json.dumps(everything, default=asdict, indent=1) + "\n")
    return int(any(timing.failure for timing in timings))


if __name__ == "__main__":
    sys.exit(main())
