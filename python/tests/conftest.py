"""A small pool whose answers are known, as each kind of table."""

import os

import numpy as np
import pandas as pd
import pytest

# Tests neither rely on the user's cache of embeddings nor fill it.
os.environ["ASKLESS_CACHE"] = "none"


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)


@pytest.fixture
def y(X):
    return (X[:, 0] + X[:, 1] > 0).astype(int)


@pytest.fixture
def frame(X):
    colours = pd.Categorical(np.where(X[:, 2] > 0, "red", "blue"))
    columns = {"a": X[:, 0].astype(float), "b": X[:, 1].astype(float), "colour": colours}
    return pd.DataFrame(columns, index=np.arange(len(X))[::-1] + 1000)


@pytest.fixture
def rounds(y):
    """Asks and answers, and gives the rows asked."""

    def run(learner, count=3, answers=y, batch=8):
        asked = []
        for _ in range(count):
            questions = learner.ask(batch)
            learner.tell(questions.ids, answers[questions.positions])
            asked += questions.positions.tolist()
        return asked

    return run
