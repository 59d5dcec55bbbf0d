"""A project's seeded rows, and the oracle that answers for them."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from speed import content, screening
from speed.cases import TEST_ROWS
from speed.data import Data

from .projects import Project

Columns = dict[str, Any]


@dataclass(frozen=True)
class Material:
    project: Project
    rows: Any
    """A matrix, or a list of texts. In a space, the points to predict."""
    more: Any
    """Further rows, to add."""
    truth: NDArray[Any]

    @classmethod
    def generate(cls, project: Project) -> "Material":
        work, count = project.work, project.work.rows
        if project.source == "texts":
            texts, relevant = screening.abstracts(count + TEST_ROWS)
            return cls(project, texts[:count], texts[count:], relevant[:count].astype(int))
        if project.source == "molecules":
            smiles = content.molecules(count)
            return cls(project, smiles, smiles[:0], screening.docking_scores(smiles))
        if project.source == "space":
            points = np.random.default_rng(0).random((count + 10, work.columns))
            return cls(project, points[:count], points[count:], _response(points[:count], 0))
        data = Data.generate(work)
        return cls(
            project, data.pool, data.test, data.truth if project.has_classes else _response(data.pool / 3, 0)
        )

    @classmethod
    def load(cls, folder: Path) -> "Material":
        material: Material = pickle.loads((folder / "material.pickle").read_bytes())
        return material

    def save(self, folder: Path) -> None:
        (folder / "material.pickle").write_bytes(pickle.dumps(self))

    def columns(self, rows: Any) -> Columns:
        return (
            {"text": rows} if isinstance(rows, list) else dict(zip(self.project.inputs, rows.T, strict=True))
        )

    def labelled(self, count: int) -> Columns:
        """The first rows, with their answers."""
        return self.columns(self.rows[:count]) | {"y": self.truth[:count]}

    def first_answers(self) -> Columns:
        project, count = self.project, self.project.work.answers
        if project.source != "space":
            return self.answers({"row_id": np.arange(count)})
        points = self.columns(np.random.default_rng(1).random((count, project.work.columns)))
        if "fidelity" in project.settings:
            points["fidelity"] = np.where(np.arange(count) % 4, "coarse", "fine")
        return points | self._outputs(points)

    def answers(self, asked: Mapping[str, Any]) -> Columns:
        ids = np.asarray(asked["row_id"], dtype=int)
        return {"row_id": ids} | (
            self._outputs(asked) if self.project.source == "space" else {"y": self.truth[ids]}
        )

    def _outputs(self, asked: Mapping[str, Any]) -> Columns:
        points = np.array([asked[name] for name in self.project.inputs], dtype=float).T
        bias = 0.2 * points[:, 0] * (np.asarray(asked.get("fidelity", "fine")) != "fine")
        return {name: _response(points, turn) + bias for turn, name in enumerate(self.project.outputs)}


def _response(points: NDArray[Any], turn: int) -> NDArray[np.float64]:
    """Smooth, with one interaction, and with inputs that matter less and less."""
    order = np.arange(1, points.shape[1] + 1)
    return np.asarray(
        (np.sin(4 * points + order + 2 * turn) / order).sum(axis=1) + points[:, 0] * points[:, -1] + 1
    )
