"""A simulated review beside ASReview, and a plate from a large library beside a forest on fingerprints."""

from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from .cases import ASKLESS, Work
from .content import molecules

_VOCABULARY = 20_000
_WORDS = 180
_SUBJECT = 400
"""The words that relevant abstracts favour."""


def abstracts(count: int) -> tuple[list[str], NDArray[np.bool_]]:
    """Words by Zipf's law, and which are relevant: one in twelve, some of them hardly on the subject."""
    random = np.random.default_rng(0)
    letters = random.choice(list("abcdefghilmnoprstu"), (_VOCABULARY, 6))
    vocabulary, odds = np.array(["".join(word) for word in letters]), 1 / np.arange(3, _VOCABULARY + 3)
    words = random.choice(_VOCABULARY, (count, _WORDS), p=odds / odds.sum())
    relevant = np.arange(count) % 12 == 0
    on_subject = random.random(words.shape) < (0.15 * relevant * random.random(count))[:, None]
    words[on_subject] = 500 + random.integers(_SUBJECT, size=on_subject.sum())
    return [" ".join(row) for row in vocabulary[words]], relevant


def review(contender: str, work: Work) -> dict[str, float]:
    """From the texts and one record of each kind to the last answer, with the mean recall on the way."""
    texts, relevant = abstracts(work.rows)
    budget = 2 + work.rounds
    if contender == ASKLESS:
        import askless

        table, start = {"abstract": texts, "include": relevant}, perf_counter()
        curves = askless.simulate(
            table,
            find="include=true",
            embed="none",
            initial=2,
            batch=1,
            budget=budget,
            seeds=1,
            baseline=False,
        )
        return {"seconds": perf_counter() - start, "accuracy": curves.results[0]["area"]}
    import asreview
    import pandas as pd
    from asreview.models.models import get_ai_config

    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    records, start = pd.DataFrame({"title": "", "abstract": texts}), perf_counter()
    simulation = asreview.Simulate(records, relevant.astype(int), cycle, stopper=budget, print_progress=False)
    simulation.label([0, 1])
    simulation.review()
    recall = simulation._results["label"].cumsum()[2:] / relevant.sum()
    return {"seconds": perf_counter() - start, "accuracy": float(recall.mean())}


def docking_scores(smiles: list[str]) -> NDArray[np.float64]:
    """A sum over a few groups, with noise."""
    counts = np.array([[each.count(part) for part in ("F", "O", "n", "s", "#", "(=O)N")] for each in smiles])
    noise = np.random.default_rng(0).normal(0, 0.3, len(smiles))
    return np.asarray(counts @ [0.2, 0.5, -0.7, 0.6, -0.4, -1.0] + noise)


def plates(contender: str, work: Work, threads: int) -> dict[str, float]:
    """The mean time to refit, score the library and take a plate, and the share of the best 1% then found."""
    smiles = molecules(work.rows)
    scores = docking_scores(smiles)
    if contender == ASKLESS:
        import askless

        learner = askless.Learner({"smiles": smiles}, minimize="score")

        def choose(told: list[int]) -> list[int]:
            learner.tell(told, scores[told])
            return list(learner.ask(work.batch).ids)
    else:
        from rdkit import Chem
        from rdkit.Chem import rdFingerprintGenerator as Generators
        from sklearn.ensemble import RandomForestRegressor

        # MolPAL's quickest model.
        pairs = Generators.GetAtomPairGenerator(maxDistance=3)
        bits = np.array(
            [pairs.GetFingerprintAsNumPy(Chem.MolFromSmiles(each)) for each in smiles], np.float32
        )

        def choose(told: list[int]) -> list[int]:
            forest = RandomForestRegressor(max_depth=8, n_jobs=threads, random_state=0)
            predicted = forest.fit(bits[told], scores[told]).predict(bits)
            predicted[told] = np.inf
            return list(np.argsort(predicted)[: work.batch])

    seen, start = list(range(work.answers)), perf_counter()
    for _ in range(work.rounds):
        seen += choose(seen)
    seconds = (perf_counter() - start) / work.rounds
    return {
        "seconds": seconds,
        "accuracy": float(np.isin(np.argsort(scores)[: work.rows // 100], seen).mean()),
    }
