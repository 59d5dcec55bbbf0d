"""Streams, invented questions and hypotheses from Python."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import askless

X = np.random.default_rng(0).normal(size=(2000, 3))
Y = (X[:, 0] + X[:, 1] > 0).astype(int)


def test_single_rows_are_predicted_and_asked_within_the_share():
    learner = askless.Learner(stream=True, classify="y", share=0.2, model="logistic")
    offers = []
    for row, truth in zip(X[:400], Y, strict=False):
        offers.append(offered := learner.offer(row))
        if offered.asked:
            learner.tell([offered.id], [truth])
    assert offers[0].predicted is None
    assert [offered.id for offered in offers if offered] == [at for at, it in enumerate(offers) if it.asked]
    assert 70 <= learner.status().answered <= 80
    assert np.mean([offered.predicted for offered in offers[200:]] == Y[200:400]) > 0.9


@pytest.mark.parametrize("model", ["logistic", LogisticRegression()])
@pytest.mark.parametrize("rows", [X, pd.DataFrame(X, columns=list("abc"))])
def test_blocks_are_masks_and_arrays(rows, model):
    learner = askless.Learner(stream=True, classify="y", model=model)
    for start in range(0, 2000, 250):
        offered = learner.offer(rows[start : start + 250], share=0.05)
        learner.tell(offered.ids, Y[start : start + 250][offered.asked])
    assert offered.predicted.dtype.kind == "i"
    assert np.mean(offered.predicted == Y[-250:]) > 0.9
    kept = learner.export()
    assert type(kept) is (dict if rows is X else pd.DataFrame)
    assert np.array_equal(kept["y"], Y[kept["row_id"]])
    assert learner.status().stream["seen"] == 2000


def test_a_stream_of_records_and_numbers_carries_on_in_a_folder(tmp_path):
    records = [{"x": x, "side": "left" if y < 0 else "right"} for x, y, _ in X[:120].tolist()]
    learner = askless.Learner(stream=True, regress="z", share=0.25, path=tmp_path / "p")
    for record in records:
        if offered := learner.offer(record):
            learner.tell([offered.id], [record["x"] + 3 * (record["side"] == "right")])
    del learner, offered
    again = askless.open(tmp_path / "p")
    assert again.offer({"x": 0.5, "side": "right"}).predicted == pytest.approx(3.5, abs=0.1)
    assert again.status().stream["seen"] == 121
    with pytest.raises(askless.SettingsError, match="stream"):
        askless.Learner(X, classify="y").offer(X[0])


def test_simulate_replays_a_stream():
    curves = askless.simulate(X, Y, stream=True, share=0.05, model="logistic", seeds=2)
    assert curves.results[0]["area"] > curves.baseline["area"]
    assert 0.045 < curves.results[0]["asked"] <= 0.05


def test_hypotheses_are_halved_in_a_pool_a_space_and_a_stream():
    rules = {f"above {cut}": lambda rows, cut=cut: rows["x"] > cut for cut in range(16)}
    goal = {"classify": "y", "classes": [False, True], "model": askless.Hypotheses(rules)}
    values = np.random.default_rng(0).permutation(160) / 10 + 0.05
    for source in [{"pool": {"x": values}}, {"inputs": {"x": (0, 16)}}]:
        learner = askless.Learner(**source, **goal)
        learner.run(lambda x: bool(x > 11), budget=4)
        assert learner.status().version_space["names"] == ["above 11"]
    learner = askless.Learner(stream=True, share=1, strategy="cal", **goal)
    for x in values:
        if offered := learner.offer({"x": x}):
            learner.tell([offered.id], [x > 11])
    assert learner.status().version_space["names"] == ["above 11"]
    assert learner.status().answered < 15


def test_a_faulty_hypothesis_is_named():
    model = askless.Hypotheses({"odd": lambda rows: ["maybe"] * len(rows)})
    with pytest.raises(askless.ModelError, match='odd gave "maybe"'):
        askless.Learner(X, classify="y", classes=["no", "yes"], model=model).ask(1)
    with pytest.raises(askless.SettingsError, match="classes"):
        askless.Learner(X, classify="y", model=model)
