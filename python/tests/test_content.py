"""Texts, images, molecules and ready-made embeddings, as Python holds them."""

import pickle

import numpy as np
import pandas as pd
import pytest

import askless


def test_a_list_of_texts_and_its_pickled_classifier():
    texts = [f"the {bird} was seen on day {day}" for day in range(10) for bird in ("heron", "wren")]
    model = askless.Classifier(embed="none").fit(texts, ["wader", "songbird"] * 10)
    assert pickle.loads(pickle.dumps(model)).predict(["a wren", "a heron"]).tolist() == ["songbird", "wader"]


def test_a_model_that_is_not_there_is_a_typed_error(monkeypatch, tmp_path):
    texts = ["one heron stood very still", "two wrens sang at dawn", "no owl was heard here"]
    for name, value in {"HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path, "HF_HUB_OFFLINE": 1}.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(ConnectionError, match="--embed none"):
        askless.Learner(texts, classify="y")
    with pytest.raises(askless.errors.ModelError, match=r"config\.json"):
        askless.Learner(texts, classify="y", embed=tmp_path)


def test_an_array_of_images_comes_back_as_images():
    images = np.zeros((24, 16, 16), np.uint8)
    for row, image in enumerate(images):
        image[:, row % 2 * 10 : row % 2 * 10 + 4] = 100 + row
    learner = askless.Learner(images, classify="side")
    questions = learner.ask(6)
    assert np.array_equal(questions.rows, images[questions.positions])
    learner.tell(range(6), ["left", "right"] * 3)
    assert learner.predict(images[-2:])["side_predicted"].tolist() == ["left", "right"]


def test_a_column_of_arrays_is_an_embedding(X, y):
    frame = pd.DataFrame({"vector": list(np.tile(X, 5)), "y": y})
    learner = askless.Learner(frame[:200], classify="y")
    assert (learner.predict(frame[200:])["y_predicted"] == y[200:]).mean() > 0.9
    with pytest.raises(askless.errors.DataError, match="20 numbers in every row"):
        learner.predict(pd.DataFrame({"vector": [np.ones(20), np.ones(3)]}))


def test_one_row_of_a_frame_is_a_table(frame, y):
    learner = askless.Learner(frame.assign(y=y), classify="y")
    assert learner.predict(frame.iloc[3]).equals(learner.predict(frame.iloc[3:4]).astype({"colour": "str"}))


def test_molecules_in_a_frame_with_one_unreadable():
    smiles = [f"{'C' * length}C(=O)Oc1ccc({group})cc1" for length in range(1, 11) for group in "FN"]
    frame = pd.DataFrame({"structure": [*smiles, "C1CC"], "active": ["yes", "no"] * 10 + [None]})
    with pytest.warns(UserWarning, match="row 20|that row is kept"):
        learner = askless.Learner(frame, classify="active")
    assert learner.predict({"structure": ["CC(C)C(=O)Oc1ccc(F)cc1"]})["active_predicted"].tolist() == ["yes"]
