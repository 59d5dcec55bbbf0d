"""Bringing a model or a score, and taking a model away."""

import pickle
import warnings

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import askless


def test_ones_own_model_asks_what_a_hand_written_loop_would(X):
    y = np.array(["b", "c", "a"])[X[:, :3].argmax(axis=1)]
    model = LogisticRegression(class_weight={"a": 3})
    learner = askless.Learner(X, classify="side", model=model, strategy="margin")
    learner.tell(range(30), y[:30])
    expected = clone(model).fit(X[:30], y[:30]).predict_proba(X)
    ranked = np.sort(expected[30:], axis=1)
    assert learner.ask(5).ids.tolist() == (30 + np.argsort(ranked[:, -1] - ranked[:, -2])[:5]).tolist()
    assert np.allclose(learner.predict(X)["side_p_c"], expected[:, 2], atol=1e-6)
    assert np.allclose(pickle.loads(pickle.dumps(learner.classifier())).predict_proba(X), expected, atol=1e-6)
    assert not hasattr(model, "classes_")


def test_ones_own_model_sees_the_rows_as_they_came_or_as_features(frame, y, rounds):
    by_name = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["colour"]), remainder="passthrough"
    )
    pool = frame.assign(name=[f"row {row}" for row in range(300)], note="x")
    for model, encode in [(make_pipeline(by_name, LogisticRegression()), None), (LogisticRegression(), True)]:
        learner = askless.Learner(pool, classify="side", id="name", ignore="note", model=model, encode=encode)
        rounds(learner)
        assert np.mean(learner.predict(frame)["side_predicted"] == y) > 0.85


def test_ones_own_model_never_sees_an_ignored_column(X, y):
    learner = askless.Learner(
        np.column_stack([X[:, 2:], y]), classify="side", ignore="x2", model=LogisticRegression()
    )
    learner.tell(range(100), y[:100])
    assert np.mean(learner.export(fill=True)["side"][100:] == y[100:]) < 0.7


def test_an_array_is_matched_with_a_frames_columns_by_position(X, y, frame, rounds):
    learner = askless.Learner(frame[["a", "b"]], classify="side", model=LogisticRegression())
    rounds(learner)
    assert np.allclose(learner.predict(X[:, :2])["side_p_1"], learner.predict(frame)["side_p_1"])


def test_ones_own_model_can_read_text(y, rounds):
    texts = [f"review number {row} is really {['bad', 'good'][side]}" for row, side in enumerate(y)]
    learner = askless.Learner(
        texts, classify="side", model=make_pipeline(TfidfVectorizer(), LogisticRegression(C=100))
    )
    rounds(learner)
    assert learner.predict(["so good", "so bad"])["side_predicted"].tolist() == [1, 0]


class Moody(LogisticRegression):
    mood = "fine"

    def fit(self, X, y):
        if Moody.mood == "fit":
            raise ZeroDivisionError("in fit")
        return super().fit(X, y)

    def predict_proba(self, X):
        found = super().predict_proba(X)
        return {"columns": found[:, 0], "rows": found[1:], "nan": found * np.nan, "text": "no"}.get(
            Moody.mood, found
        )


@pytest.mark.parametrize("mood", ["fit", "columns", "rows", "nan", "text"])
def test_a_failing_model_leaves_the_learner_usable(mood, X, y, monkeypatch):
    learner = askless.Learner(X, classify="side", model=Moody())
    learner.tell(range(20), y[:20])
    with (
        monkeypatch.context() as patch,
        pytest.raises(ZeroDivisionError if mood == "fit" else askless.ModelError),
    ):
        patch.setattr(Moody, "mood", mood)
        learner.ask()
    assert (len(learner.pending()), len(learner.ask())) == (0, 10)


def test_a_function_can_be_the_score(X, y):
    def likeliest_one(probabilities):
        return probabilities[:, 1]

    for told in ([np.argmin(y), np.argmax(y)], [np.argmax(y), np.argmin(y)]):
        learner = askless.Learner(X, classify="side", model="logistic", strategy=likeliest_one)
        learner.tell(told, y[told])
        expected = np.delete(learner.predict(X)["side_p_1"], told)
        questions = learner.ask(3)
        assert np.allclose(questions.scores, np.sort(expected)[::-1][:3])
        assert "likeliest_one" in questions.reasons[0]

    learner = askless.Learner(X, classify="side", strategy=lambda probabilities, rows: rows[:, 3])
    learner.tell(range(20), y[:20])
    assert learner.ask(1).ids[0] == 20 + X[20:, 3].argmax()


def test_a_score_that_calls_its_own_learner_is_refused_not_stuck(X, y):
    learner = askless.Learner(X, classify="side", strategy=lambda _: learner.status())
    learner.tell(range(20), y[:20])
    with pytest.raises(askless.ModelError, match="cannot call the learner"):
        learner.ask()


def test_the_model_taken_away_pickles_and_stays_as_it_was(frame, rounds):
    learner = askless.Learner(frame, classify="side", classes=[1, 0])
    rounds(learner)
    classifier, expected = learner.classifier(), learner.predict(frame)
    rounds(learner)
    copy = pickle.loads(pickle.dumps(classifier))
    assert copy.classes_.tolist() == [0, 1]
    assert np.allclose(copy.predict_proba(frame), expected[["side_p_0", "side_p_1"]], atol=1e-6)
    assert np.array_equal(copy.predict(frame), expected["side_predicted"])


def test_it_serves_scikit_learn(X, y, rounds):
    scaler = StandardScaler().fit(X)
    learner = askless.Learner(scaler.transform(X), classify="side")
    rounds(learner)
    pipeline = make_pipeline(scaler, learner.classifier())
    assert is_classifier(pipeline) and pipeline.score(X, y) > 0.85
    search = GridSearchCV(pipeline, {"classifier__model": ["logistic", "svm"]}, scoring="roc_auc", cv=2)
    assert search.fit(X, y).best_score_ > 0.95


def test_select_uses_whichever_outputs_it_is_given(X):
    ones = 1 / (1 + np.exp(-X[:, 0]))
    probabilities = np.column_stack([1 - ones, ones])
    closest = np.argsort(np.abs(X[:, 0]))
    assert (
        askless.select(probabilities=probabilities, n=3, taken=closest[:2]).ids.tolist()
        == closest[2:5].tolist()
    )
    for outputs in ({"embeddings": X}, {"embeddings": X, "probabilities": [probabilities] * 3}):
        ids = askless.select(**outputs, n=20, taken=np.arange(300) < 100).ids
        assert len(set(ids)) == 20 and ids.min() >= 100
    for outputs, says in [({}, "give"), ({"probabilities": X}, "softmax"), ({"embeddings": X[0]}, "shape")]:
        with pytest.raises(askless.DataError, match=says):
            askless.select(**outputs)


def test_simulate_takes_ones_own_methods_and_draws_its_curves(X, y):
    def doubt(probabilities):
        return -probabilities.max(axis=1)

    model = LogisticRegression(class_weight={0: 1.0, 1: 1.0})
    curves = askless.simulate(
        X, y, model=model, strategy=["least-confident", doubt], budget=30, batch=10, seeds=2
    )
    assert curves.results[0]["areas"] == curves.results[1]["areas"]
    assert curves.table["answers"].tolist() == [20, 30] * 3
    assert [line.get_label() for line in curves.plot().lines] == ["least-confident", "doubt", "random"]


def test_fit_pairs_rows_with_classes_by_position_whatever_their_row_id(frame, y):
    rows = frame.assign(row_id=np.arange(len(frame))[::-1])
    with pytest.warns(askless.AsklessWarning, match="row_id is the id"):
        assert askless.Classifier("logistic").fit(rows, y).score(rows, y) > 0.9


@pytest.mark.parametrize(
    "keywords", [{"find": {"side": 1}}, {"classify": "side", "target_accuracy": 0.9999, "stable": 1e-9}]
)
def test_no_verb_fits_the_same_answers_twice(keywords, X, y):
    fits = []

    class Counted(LogisticRegression):
        def fit(self, rows, classes):
            fits.append(rows.tobytes())
            return super().fit(rows, classes)

    learner = askless.Learner(X, model=Counted(), strategy="margin", **keywords)
    learner.tell(range(60), y[:60])
    learner.status()
    assert len(fits) == len(set(fits))
    learner.predict(X), learner.ask(1), learner.export(fill=True)
    assert fits.count(X[:60].tobytes()) == 1


def test_the_classifier_passes_scikit_learns_checks_but_for_wording():
    allowed = {
        # Its own message, or its own type of exception.
        "check_complex_data",
        "check_estimators_empty_data_messages",
        "check_fit2d_1sample",
        "check_n_features_in_after_fitting",
        # A NaN in y is a row with no answer, and a column of answers needs no warning.
        "check_supervised_y_2d",
        "check_supervised_y_no_nan",
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = check_estimator(askless.Classifier("logistic"), on_fail=None)
    assert len(results) > 40
    assert {result["check_name"] for result in results if result["status"] == "failed"} <= allowed
