"""Each request of the labelling page, to a server in this process on a free port of loopback."""

import json
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from typing import Any
from urllib.parse import parse_qs, urlsplit

from .material import Material
from .package import Package

_PATHS = {"status": "overview", "review": "doubts", "search": "search?words=ab"}
_WHO = {"labeller": "sweep"}


class Page:
    def __init__(self, material: Material) -> None:
        self._material, package = material, Package(material)
        for verb in ("init", "first tell"):
            package.prepare(verb)()
        self._learner = package.learner
        self._cards: list[Any] = []

    def prepare(self, verb: str) -> Callable[[], object]:
        """The call that is to be timed."""
        match verb:
            case "label":
                return self._serve
            case "first ask" | "ask":
                return self._ask
            case "tell":
                return partial(
                    self._call, "answers", _WHO | {"answers": list(map(self._answer, self._cards))}
                )
            case "undo":
                return partial(self._call, "undo", _WHO)
            case _:
                return partial(self._call, _PATHS.get(verb, verb))

    def _serve(self) -> None:
        link = urlsplit(self._learner.label(port=0, open=False, wait=False).link)
        self._connection = HTTPConnection(link.netloc)
        self._token = parse_qs(link.query or link.fragment)["token"][0]

    def _ask(self) -> None:
        self._cards = []
        while not self._cards:
            self._cards = json.loads(self._call("questions", _WHO))["cards"]

    def _answer(self, card: Any) -> dict[str, Any]:
        project = self._material.project
        asked = {"row_id": [card["id"]]} | {field["name"]: [field["value"]] for field in card["fields"]}
        answers = self._material.answers(asked)
        numbers = {name: float(answers[name][0]) for name in project.outputs}
        answer = {"class": str(answers["y"][0])} if project.has_classes else {"numbers": numbers}
        return {"id": card["id"], "answer": answer}

    def _call(self, path: str, body: object = None) -> bytes:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        self._connection.request(method, f"/api/{path}", text, headers)
        response = self._connection.getresponse()
        if response.status >= 400:
            raise RuntimeError(response.read().decode())
        return response.read()
