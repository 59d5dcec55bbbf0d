"""The labelling page, served from Python and called on loopback."""

import json
import urllib.request

import pytest
from sklearn.linear_model import LogisticRegression

import askless

QUIET = {"port": 0, "open": False, "wait": False}


def call(page, path, **body):
    data, headers = json.dumps(body).encode() if body else None, {"Content-Type": "application/json"}
    request = urllib.request.Request(page.link.replace("/?", f"/api/{path}?"), data, headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
        return json.load(reply)


@pytest.mark.parametrize("model", ["auto", LogisticRegression()])
def test_answers_on_the_page_reach_a_learner_in_memory(X, y, model):
    learner = askless.Learner(X[:200], classify="side", model=model)
    with learner.label(**QUIET) as page:
        learner.add(X[200:])
        for _ in range(3):
            ids = [card["id"] for card in call(page, "questions", labeller="first", count=6)["cards"]]
            answers = [{"id": id, "answer": {"class": "ab"[y[int(id)]]}} for id in ids]
            call(page, "answers", labeller="first", answers=answers)
        overview = call(page, "overview")
        assert (overview["counts"]["rows"], overview["failure"]) == (300, None)
    status = learner.status()
    assert status.team["labellers"] == [{"name": "first", "rows": status.answered}]
    assert learner.rename("a", "left") == status.classes[0]["answered"]
    assert set(learner.predict(X)["side_predicted"]) == {"left", "b"}
    with pytest.raises(OSError):
        call(page, "overview")


def test_bad_keywords_are_named(X):
    learner = askless.Learner(X, classify="side")
    for name, value in [("overlap", 2), ("lease", -1), ("host", "nowhere")]:
        with pytest.raises(askless.SettingsError, match=name):
            learner.label(**QUIET, **{name: value})


def test_the_demonstration_is_served():
    with askless.demo(**QUIET) as page:
        assert call(page, "overview")["counts"]["rows"] == 1000
