"""Estimates, certificates and reviews, in Python's own kinds of value."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import askless

X = np.random.default_rng(0).normal(size=(900, 3))
Y = (X[:, 0] > 0).astype(int)


def test_a_run_ends_with_a_true_certificate_even_for_a_model_of_your_own():
    learner = askless.Learner(X, classify="y", max_error="5%", model=LogisticRegression(C=100))
    assert learner.certificate is None
    assert learner.run(lambda row: int(row[0] > 0), jobs=8).ending == "certified"
    table, certificate = learner.export(), learner.certificate
    assert certificate == learner.status().certificate
    assert certificate.rows == np.sum(table["askless_source"] == "machine") > 650
    assert np.sum(table["y"] != Y) <= certificate.at_most


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix, pd.DataFrame])
def test_test_rows_and_targets_of_any_kind_outlast_the_process(kind, tmp_path):
    test, targets = (kind(X[600:]), Y[600:]), kind(X[X[:, 1] > 1])
    learner = askless.Learner(kind(X[:600]), classify="y", test=test, for_=targets, path=tmp_path / "p")
    questions = learner.ask(30)
    assert X[questions.ids, 1].min() > 0
    learner.tell(questions.ids, Y[questions.ids])
    right = np.mean(np.asarray(learner.predict(test[0])["y_predicted"]) == Y[600:])
    for accuracy in (learner.status().accuracy, askless.open(tmp_path / "p").status().accuracy):
        assert (accuracy["estimate"], accuracy["tested_on"]) == (pytest.approx(right), 300)
        assert [each["name"] for each in accuracy["classes"]] == [0, 1]


def test_a_review_is_a_frame_that_tell_takes_back():
    frame = pd.DataFrame(X[:200], columns=list("abc"), index=range(1000, 1200)).assign(y=Y[:200] == 1)
    row = int(np.argmax(X[:200, 0]))
    frame.loc[1000 + row, "y"] = False
    learner = askless.Learner(frame, classify="y")
    doubts = learner.review()
    assert doubts.loc[1000 + row, ["row_id", "y", "y_suggested"]].tolist() == [row, False, True]
    assert learner.tell(doubts).unchanged == len(doubts)
    assert learner.tell(doubts[:1].assign(y=True)).corrections == [{"id": row, "old": False, "new": True}]
    assert len(learner.review(outliers=True)) == 10


def test_errors_gather_where_a_hidden_column_moves_a_number():
    hidden = (X[:400, 1] > 1) * np.sign(X[:400, 2])
    values = X[:400, 0] + hidden + 0.05 * X[400:800, 0]
    learner = askless.Learner({"a": X[:400, 0], "b": X[:400, 1], "y": values}, regress="y", model="linear")
    [group, *_] = learner.error_groups()
    assert np.mean(hidden[group.ids] != 0) > 0.9
    assert "may be missing" in group.sentence


def test_bad_rules_and_tests_are_refused():
    with pytest.raises(askless.SettingsError, match="max-error: 2 is not"):
        askless.Learner(X, classify="y", max_error=2)
    with pytest.raises(askless.DataError, match="900 test rows but 3 answers"):
        askless.Learner(X, classify="y", test=(X, Y[:3]))
