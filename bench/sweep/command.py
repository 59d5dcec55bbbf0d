"""Each verb through the command line, in a process of its own."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv
from pyarrow import parquet
from speed.machine import Machine, Run, program

from .material import Columns, Material
from .projects import RUNS, SIMULATED


def _flags(settings: dict[str, Any]) -> list[str]:
    def values(value: Any) -> list[Any]:
        if isinstance(value, dict):
            return [",".join(f"{key}={each}" for key, each in value.items())]
        return value if isinstance(value, list) else [value]

    return [
        f"--{name.replace('_', '-')}={each}" for name, value in settings.items() for each in values(value)
    ]


@dataclass
class Command:
    material: Material
    machine: Machine
    folder: Path
    extension: str = "csv"
    """The format of the pool, and of the tables that `predict` and `export` write."""

    def __post_init__(self) -> None:
        self._project, self._asked = self.material.project, Columns()
        self._pool = self._rows("pool", self.material.rows)

    def time(self, verb: str) -> Run:
        arguments = self._arguments(verb)
        if verb != "simulate":
            arguments.insert(1, self.folder / "project")
        source = self._pool if verb == "stream" else None
        if verb == "answered":
            source = self._write("answered.csv", self.material.labelled(self._project.work.answers))
        run = self.machine.run([program(), *map(str, arguments)], self.machine.cores, source)
        if verb == "first ask":
            header, *lines = csv.reader(run.output.splitlines())
            self._asked = dict(zip(header, zip(*lines, strict=True), strict=True))
        return run

    def _arguments(self, verb: str) -> list[object]:
        project, material = self._project, self.material
        output = ["-o", self.folder / f"output.{'parquet' if self.extension == 'npy' else self.extension}"]
        match verb:
            case "init":
                return ["init", *self._source(), *_flags(project.settings)]
            case "first tell":
                return ["tell", self._write("answers.csv", material.first_answers())]
            case "tell":
                return ["tell", self._write("answers.csv", material.answers(self._asked))]
            case "first ask" | "ask":
                return ["ask", "-n", project.work.batch]
            case "answered":
                return ["stream"]
            case "pending":
                return ["ask", "--pending"]
            case "outliers":
                return ["review", "--outliers"]
            case "predict":
                return ["predict", self._pool, *output]
            case "export":
                return ["export", *([] if project.source == "space" else ["--fill"]), *output]
            case "add":
                return ["add", self._rows("more", material.more)]
            case "rename":
                return ["rename", 0, "zero"]
            case "run":
                answer = json.dumps(dict.fromkeys(project.outputs, 0)).replace("0", "{x0}")
                return ["run", "--budget", RUNS, "--", "echo", answer]
            case "simulate":
                table = self._write("labelled.csv", material.labelled(project.work.rows))
                return ["simulate", table, "--no-baseline", *_flags(project.settings | SIMULATED)]
            case _:
                return [verb]

    def _source(self) -> list[str]:
        if self._project.source == "space":
            return [f"--input={name}=0..1" for name in self._project.inputs]
        return ["--stream"] if self._project.source == "stream" else [f"--pool={self._pool}"]

    def _rows(self, name: str, rows: Any) -> Path:
        if self._project.work.filled:
            from sklearn.datasets import dump_svmlight_file

            dump_svmlight_file(rows, np.zeros(rows.shape[0]), str(self.folder / f"{name}.svm"))
            return self.folder / f"{name}.svm"
        if self.extension == "npy":
            np.save(self.folder / name, rows)
            return self.folder / f"{name}.npy"
        return self._write(f"{name}.{self.extension}", self.material.columns(rows))

    def _write(self, name: str, columns: Columns) -> Path:
        write = parquet.write_table if name.endswith(".parquet") else arrow_csv.write_csv
        write(pa.table(columns), self.folder / name)
        return self.folder / name
