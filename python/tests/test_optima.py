"""Optima, fronts, fidelities and the user's own value, from Python."""

import numpy as np
import pandas as pd
import pytest

import askless

SQUARE = {"a": (0, 1), "b": (0, 1)}


def bowl(a, b):
    return (a - 0.3) ** 2 + (b - 0.6) ** 2


def test_a_front_comes_back_as_the_pools_kind_of_table():
    pool = pd.DataFrame(np.random.default_rng(0).random((200, 2)), columns=["a", "b"])
    learner = askless.Learner(pool, minimize={"y": 1}, maximize="z", constraint="a + b >= 0.2")
    learner.run(lambda a, b: (a, a - b), budget=15)
    front, details = learner.best(), learner.best_details()
    assert isinstance(front, pd.DataFrame)
    assert front["y"].is_monotonic_increasing
    assert front["z"].is_monotonic_increasing
    assert (front["a"] + front["b"] >= 0.2).all()
    assert details.reference[0] == 1
    assert details.front["low"] <= details.front["hypervolume"] <= details.front["high"]
    assert details.history[-1]["value"] == details.hypervolume


@pytest.mark.parametrize("source", ["space", "frame", "array"])
def test_the_oracle_is_told_the_fidelity(source):
    rows = np.random.default_rng(0).random((200, 2))
    given = {
        "space": {"inputs": SQUARE},
        "frame": {"pool": pd.DataFrame(rows, columns=["a", "b"])},
        "array": {"pool": rows},
    }
    learner = askless.Learner(**given[source], minimize="y", fidelity={"coarse": 1, "fine": 10})
    assert learner.ask(2).fidelities == ["coarse", "coarse"]

    def solve(a, b, fidelity):
        return bowl(a, b) - (5 + 0.1 * a) * (fidelity == "coarse")

    learner.run((lambda row, level: solve(*row, level)) if source == "array" else solve, budget=100)
    assert 90 < sum(level["cost"] for level in learner.status().spend) <= 100
    assert 0 <= learner.best()["y"][0] < 0.01


def test_functions_ask_what_their_formulas_do_and_are_given_again_on_opening(tmp_path):
    functions = {"value": lambda y, best: 10 * max(0, best - y), "cost": lambda a: 0.01 + 0.01 * a}
    formulas = {"value": "10 * max(0, best - y)", "cost": "0.01 + 0.01 * a"}
    asked = []
    for name, given in {"functions": functions, "formulas": formulas}.items():
        learner = askless.Learner(inputs=SQUARE, minimize="y", path=tmp_path / name, **given)
        first = learner.ask(5)
        learner.tell(first.ids, bowl(**first.rows))
        asked.append(askless.open(tmp_path / name, **given).ask(1).rows["a"][0])
    assert asked[0] == asked[1]
    with pytest.raises(askless.AsklessError, match="is custom"):
        askless.open(tmp_path / "functions").ask(1)


def test_an_error_in_a_value_comes_back_as_itself():
    learner = askless.Learner(inputs=SQUARE, regress="y", value=lambda y: {}[y])
    first = learner.ask(5)
    learner.tell(first.ids, bowl(**first.rows))
    with pytest.raises(KeyError):
        learner.ask(1)
    with pytest.raises(askless.SettingsError, match="c is not an input"):
        askless.Learner(inputs=SQUARE, minimize="y", cost=lambda c: c)


def test_a_simulation_counts_the_rows_of_the_front_that_are_found():
    table = pd.DataFrame(np.random.default_rng(0).random((300, 2)), columns=["a", "b"])
    table = table.assign(y=table["a"], z=1 - table["a"] ** 0.5 + table["b"])
    curves = askless.simulate(table, minimize=["y", "z"], budget=60, batch=10, seeds=1)
    assert curves.results[0]["area"] > 2 * curves.baseline["area"]
