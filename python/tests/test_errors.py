"""Bad input gives a clear error and leaves the learner as it was."""

import pickle

import numpy as np
import pytest

import askless


@pytest.mark.parametrize(
    ("call", "error", "says"),
    [
        (lambda learner: learner.ask(-1), askless.SettingsError, "n must be"),
        (lambda learner: learner.ask(2.5), TypeError, "whole number"),
        (lambda learner: learner.ask(include=[300]), askless.UnknownIdError, '"300"'),
        (lambda learner: learner.ask(output="nowhere/q.csv"), FileNotFoundError, "nowhere"),
        (lambda learner: learner.tell([1, 2], [0]), askless.AnswerError, "2 ids but 1 answers"),
        (lambda learner: learner.tell([1, -1], [0, 0]), askless.UnknownIdError, '"-1"'),
        (lambda learner: learner.tell([1, 2.5], [0, 0]), askless.UnknownIdError, '"2.5"'),
        (lambda learner: learner.tell([1, 2], [0, 7]), askless.AnswerError, "not one of the classes"),
        (lambda learner: learner.tell([1, 1], [0, 1]), askless.AnswerError, "row 1 is"),
        (lambda learner: learner.tell([1, 2], np.eye(2)), askless.DataError, "one value for each row"),
        (lambda learner: learner.tell([1, 2], [[0], [1]]), askless.DataError, "one value for each row"),
        (lambda learner: learner.tell({1, 2}, [0, 1]), TypeError, "not a set"),
        (lambda learner: learner.tell([1, 2]), TypeError, "needs the answers"),
        (lambda learner: learner.predict(np.ones((2, 3))), askless.DataError, "3 columns"),
        (lambda learner: learner.predict(np.ones(4)), askless.DataError, "two dimensions"),
        (lambda learner: learner.predict([[1, 2], [3]]), askless.DataError, "one length"),
        (lambda learner: learner.predict(None), TypeError, "not NoneType"),
        (lambda learner: learner.add(np.ones((2, 5))), askless.DataError, "5 columns"),
        (lambda learner: learner.cancel([299]), askless.AnswerError, "not pending"),
        (pickle.dumps, TypeError, "classifier"),
    ],
)
def test_a_refused_call_changes_nothing(call, error, says, X, rounds):
    learner, untroubled = (askless.Learner(X, classify="side", classes=[0, 1]) for _ in range(2))
    assert rounds(learner, 1) == rounds(untroubled, 1)
    with pytest.raises(error, match=says):
        call(learner)
    assert rounds(learner, 2) == rounds(untroubled, 2)


@pytest.mark.parametrize(
    ("keywords", "error", "says"),
    [
        ({"pool": np.ones((5, 2))}, askless.DataError, "no column to learn from"),
        ({"pool": np.ones((0, 2))}, askless.DataError, "no rows"),
        ({"pool": np.ones((5, 2, 2))}, askless.DataError, "two dimensions"),
        ({"pool": np.ones((5, 2), complex)}, TypeError, "complex"),
        ({"pool": {"a": [1, 2], "b": [1]}}, askless.DataError, "b"),
        ({"pool": "missing.csv"}, FileNotFoundError, "missing.csv"),
        ({"classify": [0, 1]}, TypeError, "name of the answer's column"),
        ({"model": "magic"}, askless.SettingsError, "choose from auto"),
        ({"model": object()}, TypeError, "has no fit"),
        ({"strategy": 3}, TypeError, "name or a function"),
        ({"id": "name"}, askless.SettingsError, 'no column "name"'),
        ({"columns": {"x0": "colour"}}, askless.SettingsError, "colour"),
        ({"seed": -1}, askless.SettingsError, "seed"),
    ],
)
def test_a_learner_that_cannot_be_made_says_why(keywords, error, says, X):
    with pytest.raises(error, match=says):
        askless.Learner(**{"pool": X, "classify": "side", **keywords})


def test_there_is_no_model_before_the_first_answer(X):
    learner = askless.Learner(X, classify="side")
    for call in (
        lambda: learner.predict(X),
        learner.classifier,
        learner.undo,
        lambda: askless.Classifier().predict(X),
    ):
        with pytest.raises(askless.NoAnswersError):
            call()


def test_projects_are_neither_invented_nor_overwritten(X, tmp_path):
    with pytest.raises(askless.ProjectNotFoundError):
        askless.open(tmp_path)
    askless.Learner(X, classify="side", path=tmp_path)
    with pytest.raises(askless.ProjectExistsError):
        askless.Learner(X, classify="side", path=tmp_path)


def test_a_shuffled_frames_index_is_not_taken_for_ids(frame):
    shuffled = frame.reset_index(drop=True).sample(frac=1, random_state=0)
    learner = askless.Learner(shuffled, classify="side")
    index = learner.ask(3).rows.index
    for call in (lambda: learner.tell(index, [0, 1, 0]), lambda: learner.skip(index)):
        with pytest.raises(askless.UnknownIdError, match="pandas index"):
            call()
    learner.tell(shuffled.index.get_indexer(index), [0, 1, 0])
    assert not learner.pending()

    plain = askless.Learner(frame.reset_index(drop=True), classify="side")
    assert plain.tell(plain.ask(3).rows.index, [0, 1, 0]).answered == 3


def test_no_table_is_written_over_answers_that_have_not_been_told(X, y, tmp_path):
    learner, sheet = askless.Learner(X, classify="side", model="logistic"), tmp_path / "sheet.csv"
    learner.tell(range(20), y[:20])
    sheet.write_text("row_id,side\n25,1\n")
    for call in (learner.ask, learner.export, learner.review, lambda **to: learner.predict(X, **to)):
        with pytest.raises(askless.AnswerError, match="not been recorded"):
            call(output=sheet)
    assert learner.tell(sheet).answered == 1


def test_a_correction_may_name_its_row_by_a_float(X):
    learner = askless.Learner(X, classify="side")
    learner.tell([3], ["left"])
    assert learner.tell({"row_id": [3.0, np.nan], "side": ["right", None]}).corrections[0]["id"] == 3
