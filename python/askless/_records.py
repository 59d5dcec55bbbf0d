"""Reports: dictionaries with the keys of the command line's JSON, which are attributes too."""

from __future__ import annotations

from typing import Any

from . import _display

#: The width of the labels in a status's text.
_LABEL = 10


def parse(text: str) -> Any:
    import json

    return json.loads(text)


class Record(dict[str, Any]):
    """A dictionary whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}") from None


class Told(Record):
    """What ``tell`` did with the rows that it was given."""

    #: Rows that got their first answer.
    answered: int
    #: Answers that changed, each with its ``id``, its ``old`` and ``new`` value, and a number's ``output``.
    corrections: list[dict[str, Any]]
    skipped: int
    failed: int
    #: Rows that already stood as told.
    unchanged: int
    #: Rows with no answer, which stay pending.
    empty: int
    #: Classes that no earlier answer had.
    new_classes: list[Any]
    #: In a space, the ids given to rows that came without one, and how many of those repeat a point.
    new_points: list[int]
    replicates: int

    def __repr__(self) -> str:
        shown = (f"{key}={value!r}" for key, value in self.items() if value or key == "answered")
        return f"Told({', '.join(shown)})"


class Ran(Record):
    """What ``run`` did."""

    #: The runs of this call, and how many of them failed.
    runs: int
    failed: int
    #: How much of the budget the project has spent, in this call and earlier ones.
    spent: float
    #: Which row failed last, and why.
    last_failure: str | None
    #: Why it stopped: ``budget``, ``max_time``, ``exhausted``, ``certified`` or the name of a stop rule.
    ending: str

    def __repr__(self) -> str:
        return f"Ran({', '.join(f'{key}={self[key]!r}' for key in ('runs', 'failed', 'spent', 'ending'))})"


class Status(Record):
    """A project's progress, as ``askless status --json`` gives it."""

    rows: int
    answered: int
    pending: int
    skipped: int
    failed: int
    #: In a search: what counts as a hit, and how many answers are hits.
    find: str | None
    hits: int | None
    #: Rows that can still be asked, unless there is no end to them.
    candidates: int | None
    #: Whether the candidates have run out or a stop rule is met, and which it is.
    done: bool
    ending: str | None
    #: For each output: its ``name``, estimated ``error``, ``noise``, ``sobol`` indices and ``wild`` answers.
    outputs: list[dict[str, Any]]
    #: The best so far: its ``ids``, and its ``value`` or the front's ``hypervolume``.
    best: dict[str, Any] | None
    #: For each ``fidelity``: how many are ``answered``, and at what ``cost``.
    spend: list[dict[str, Any]]
    #: Each class's ``name``, and how many rows are ``answered`` with it.
    classes: list[dict[str, Any]]
    #: Who has labelled on the page: ``labellers``, their ``overlap``, its ``alpha`` and ``disagreements``.
    team: dict[str, Any] | None
    #: What the model relies on, in plain words.
    relies_on: str | None
    better_than_guessing: bool | None
    #: Why the model could not be fitted, if it could not.
    model_error: str | None
    #: The ``estimate`` of a classifier's accuracy from ``low`` to ``high``, and the same for its ``classes``.
    accuracy: dict[str, Any] | None
    #: For a search: the hits ``found`` and ``unfound``, and the ``estimate`` of the recall with its interval.
    recall: dict[str, Any] | None
    #: For each round, how many answers were ``predicted``, and how many ``matched`` or were ``expected`` to.
    rounds: list[dict[str, Any]]
    #: The share of the predictions that the latest ``answers`` have ``changed``.
    trend: dict[str, Any] | None
    #: What a certificate should take: the ``total``, how many ``more``, and whether that ``saves``.
    forecast: dict[str, Any] | None
    #: Whether an audit is under way, so that whoever answers must not see the model's labels.
    auditing: bool
    #: With this ``confidence``, ``at_most`` so many of so many ``rows`` are wrong; also as a ``sentence``.
    certificate: dict[str, Any] | None
    #: In a stream: the rows ``seen`` and ``kept``, the answers ``remembered``, ``drifts`` and ``drifted_at``.
    stream: dict[str, Any] | None
    #: Of a version space: ``remaining``, ``names``, ``disputed``, ``contradicted`` and ``threshold``.
    version_space: dict[str, Any] | None
    #: What is missing or wrong, and what to do about it.
    advice: list[str]
    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        head = self._text.partition("\n\n")[0].splitlines()
        lines = [(line[:_LABEL].strip(), line[_LABEL:]) for line in head]
        return _display.table("", [], lines) + "".join(map(_display.paragraph, self.advice))
