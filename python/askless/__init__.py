"""Active learning: chooses the next row to label or experiment to run, so that a model takes fewer answers.

>>> import askless, numpy as np
>>> X = np.random.default_rng(0).normal(size=(500, 2))
>>> truth = np.where(X[:, 0] > 0, "right", "left")
>>> learner = askless.Learner(X, classify="side")
>>> for _ in range(3):
...     questions = learner.ask(10)
...     told = learner.tell(questions.ids, truth[questions.ids])
>>> learner.predict([[1.5, 0.0], [-1.5, 0.0]])["side_predicted"].tolist()
['right', 'left']
"""

from . import _native
from ._classifier import Classifier
from ._functions import select, set_threads
from ._hypotheses import Hypotheses
from ._learner import Learner, open
from ._optimum import Best
from ._page import Page, demo
from ._questions import Questions
from ._records import Ran, Status, Told
from ._report import Report
from ._simulate import Curves, simulate
from ._stream import Offered
from ._upkeep import Checkup, backup, check, salvage
from .errors import (
    AnswerError,
    AsklessError,
    AsklessWarning,
    DataError,
    ModelError,
    NoAnswersError,
    ProjectError,
    ProjectExistsError,
    ProjectNotFoundError,
    RunError,
    SettingsError,
    UnknownIdError,
)

__version__: str = _native.VERSION

__all__ = [
    "AnswerError",
    "AsklessError",
    "AsklessWarning",
    "Best",
    "Checkup",
    "Classifier",
    "Curves",
    "DataError",
    "Hypotheses",
    "Learner",
    "ModelError",
    "NoAnswersError",
    "Offered",
    "Page",
    "ProjectError",
    "ProjectExistsError",
    "ProjectNotFoundError",
    "Questions",
    "Ran",
    "Report",
    "RunError",
    "SettingsError",
    "Status",
    "Told",
    "UnknownIdError",
    "backup",
    "check",
    "demo",
    "open",
    "salvage",
    "select",
    "set_threads",
    "simulate",
]
