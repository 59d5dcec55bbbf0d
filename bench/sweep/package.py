"""Each verb through the Python package, on a learner in memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import askless

from .material import Material
from .projects import RUNS, SIMULATED


class Package:
    learner: askless.Learner

    def __init__(self, material: Material) -> None:
        self._material, self._project = material, material.project

    def prepare(self, verb: str) -> Callable[[], object]:
        """The call that is to be timed."""
        material, project = self._material, self._project
        match verb:
            case "init":
                return self._init
            case "first tell":
                return partial(self.learner.tell, material.first_answers())
            case "tell":
                return partial(self.learner.tell, material.answers(self._asked()))
            case "first ask" | "ask":
                return partial(self.learner.ask, project.work.batch)
            case "outliers":
                return partial(self.learner.review, outliers=True)
            case "predict":
                return partial(self.learner.predict, self._given(material.rows))
            case "export":
                return partial(self.learner.export, fill=project.source != "space")
            case "add":
                return partial(self.learner.add, self._given(material.more))
            case "rename":
                return partial(self.learner.rename, 0, 99)
            case "run":
                return partial(
                    self.learner.run, lambda point: dict.fromkeys(project.outputs, point["x0"]), RUNS
                )
            case "answered":
                return partial(self.learner.offer, material.labelled(project.work.answers))
            case "stream":
                return partial(self.learner.offer, material.rows)
            case "simulate":
                table = material.labelled(project.work.rows)
                return partial(askless.simulate, table, baseline=False, **project.settings, **SIMULATED)
            case _:
                call: Callable[[], object] = getattr(self.learner, verb)
                return call

    def _init(self) -> None:
        sources: dict[str, dict[str, Any]] = {
            "space": {"inputs": dict.fromkeys(self._project.inputs, (0.0, 1.0))},
            "stream": {"stream": True},
        }
        source = sources.get(self._project.source, {"pool": self._material.rows})
        self.learner = askless.Learner(**source, **self._project.settings)

    def _given(self, rows: Any) -> Any:
        return self._material.columns(rows) if self._project.source == "space" else rows

    def _asked(self) -> dict[str, Any]:
        pending = self.learner.pending()
        if self._project.source != "space":
            return {"row_id": pending.ids}
        return {
            "row_id": pending.ids,
            **pending.rows,
            "fidelity": [level or "fine" for level in pending.fidelities],
        }
