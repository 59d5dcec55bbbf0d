"""Searches for hits, and optima over libraries."""

import pickle

import numpy as np
import pandas as pd
import pytest

import askless

SUBJECTS = ["depression in rats", "heart valves in pigs", "rust in bridges", "wheat in drought"]
TITLES = [f"A study of {SUBJECTS[row % 4]}, part {row}" for row in range(120)]


@pytest.mark.parametrize(("hit", "miss"), [(True, False), (1, 0), ("yes", "no")])
def test_a_review_goes_from_a_keyword_to_its_hits(hit, miss):
    review = askless.Learner(pd.DataFrame({"title": TITLES}), find={"include": hit}, embed="none")
    [first] = review.ask(1, search="DEPRESS").ids
    review.tell([first, 1, 2], [hit, miss, miss])
    assert all(row % 4 == 0 for row in [first, *review.ask(10).ids])
    likeliest = review.best(5)
    assert (likeliest["row_id"] % 4 == 0).all() and likeliest["askless_p_hit"].is_monotonic_decreasing
    assert review.best(predicted=False)["row_id"].tolist() == [first]
    assert review.status().hits == 1 and len(review.best()) == 20


def test_a_search_s_model_can_be_taken_away():

    review = askless.Learner({"title": TITLES}, find="include=yes", embed="none")
    review.tell(range(8), ["yes", "no", "no", "no"] * 2)
    model = pickle.loads(pickle.dumps(review.classifier()))
    assert list(model.predict({"title": ["On depression in rats", "On rust in bridges"]})) == ["yes", "no"]


def test_a_library_gives_up_its_best_molecules():
    parts = [(chain, oxygens, end) for chain in range(1, 13) for oxygens in range(6) for end in "FNS"]
    smiles = [f"c1ccccc1{'C' * chain}{'OC' * oxygens}{end}" for chain, oxygens, end in parts]
    scores = np.array([chain - 2 * oxygens + 3 * (end == "F") for chain, oxygens, end in parts], float)
    for goal in ({"maximize": "score"}, {"find": "score>=12"}):
        screen = askless.Learner({"smiles": smiles}, **goal)
        seen = []
        for _ in range(3):
            plate = list(screen.ask(16).ids)
            screen.tell(plate, scores[plate])
            seen += plate
        assert (scores[seen] >= 12).sum() == (scores >= 12).sum()


def test_a_simulated_search_counts_hits():
    table = {"title": TITLES, "include": [row % 4 == 0 for row in range(120)]}
    curves = askless.simulate(table, find={"include": True}, embed="none", seeds=2)
    assert curves.measure == "recall" and curves.results[0]["answers_to_target"] < 50


def test_wrong_searches_are_refused():
    with pytest.raises(TypeError, match="find must be"):
        askless.Learner(TITLES, find=["yes"], embed="none")
    numbers = askless.Learner(np.random.default_rng(0).normal(size=(20, 2)), find="y=1")
    with pytest.raises(askless.AsklessError, match="no column of text"):
        numbers.ask(search="rats")
    with pytest.raises(askless.SettingsError, match="not both"):
        numbers.ask(include=[0], search="rats")


def test_a_search_for_words_passes_over_a_column_of_embeddings():
    vectors = np.random.default_rng(0).uniform(777, 778, size=(len(TITLES), 4))
    review = askless.Learner({"title": TITLES, "vector": list(vectors)}, find="include=yes", embed="none")
    with pytest.warns(askless.AsklessWarning, match="in 0 open rows"):
        review.ask(2, search="777")
