"""A finite set of the user's own hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _columns, _kinds, _native
from ._columns import Array

Hypothesis = Callable[[Any], ArrayLike]


class Hypotheses:
    """A model that keeps those of your rules which agree with the answers, and predicts by their vote.

    The learner needs its ``classes`` listed. It then asks what splits the remaining rules most evenly.

    Parameters
    ----------
    rules
        Functions from rows, of the pool's kind, to each row's class; or a dict of them by name.
    noise
        The probability that an answer is wrong. Above 0, no one answer rules a hypothesis out.

    Examples
    --------
    >>> import askless, numpy as np
    >>> rules = {f"multiples of {k}": lambda rows, k=k: rows[:, 0] % k == 0 for k in range(2, 10)}
    >>> numbers = np.arange(1.0, 101.0).reshape(-1, 1)
    >>> model = askless.Hypotheses(rules)
    >>> learner = askless.Learner(numbers, classify="wanted", classes=[False, True], model=model)
    >>> ran = learner.run(lambda row: bool(row[0] % 7 == 0), budget=4)
    >>> learner.status().version_space["names"]
    ['multiples of 7']
    """

    def __init__(self, rules: Iterable[Hypothesis] | Mapping[Any, Hypothesis], *, noise: float = 0.0) -> None:
        named = rules.items() if isinstance(rules, Mapping) else enumerate(rules)
        self.rules, self.noise = {str(name): rule for name, rule in named}, noise
        for name, rule in self.rules.items():
            if not callable(rule):
                raise TypeError(f"the hypothesis {name} must be a function, not {type(rule).__name__}")


class OwnHypotheses:
    """The adapter through which the library calls them."""

    def __init__(self, hypotheses: Hypotheses, kind: _kinds.Kind, lock: Any) -> None:
        self.names, self.noise = list(hypotheses.rules), hypotheses.noise
        self._rules, self._kind, self._lock = list(hypotheses.rules.values()), kind, lock

    def classify(self, which: Sequence[int], table: _native.Table) -> list[tuple[list[str], Array]]:
        rows = self._kind.convert(table)
        with self._lock:
            given = [
                _columns.vector(self._rules[at](rows), f"the hypothesis {self.names[at]}") for at in which
            ]
        found = (
            np.unique(cells.astype(str) if cells.dtype == object else cells, return_inverse=True)
            for cells in given
        )
        return [
            ([_columns.text(name) for name in names.tolist()], at.astype(np.uintp)) for names, at in found
        ]
