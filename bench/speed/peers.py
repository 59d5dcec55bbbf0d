"""Each peer's active-learning loop, written as an expert would write it for speed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from threadpoolctl import ThreadpoolController

from .cases import ACTIVEML, MODAL, NUMPY, SKLEARN, SMALL_TEXT, Work
from .data import Integers, Rows


class ScikitLearn:
    """Fit, score the whole pool with the model's own method, take the lowest scores."""

    def __init__(self, pool: Rows, work: Work, threads: int, cores: int) -> None:
        self.pool, self.work = pool, work
        self.answers = np.full(pool.shape[0], -1)
        self.model: Any = {
            "logistic": LogisticRegression(max_iter=1000, warm_start=True),
            "svm": SVC(gamma=1 / work.columns),
            "forest": RandomForestClassifier(n_jobs=threads, random_state=0),
        }[work.model]
        self._thread_pools = ThreadpoolController()

    def tell(self, rows: Integers, answers: Integers) -> None:
        self.answers[rows] = answers
        # These fits are small, and far slower on several BLAS threads.
        with self._thread_pools.limit(limits=1):
            self.fit(np.flatnonzero(self.answers >= 0))

    def fit(self, answered: Integers) -> None:
        self.model.fit(self.pool[answered], self.answers[answered])

    def ask(self, count: int) -> Integers:
        scores = self.scores()
        scores[self.answers >= 0] = np.inf
        return np.argpartition(scores, count)[:count]

    def scores(self) -> Rows:
        if self.work.model == "svm":
            return np.asarray(np.abs(self.model.decision_function(self.pool)))
        ranked = np.sort(self.model.predict_proba(self.pool), axis=1)
        return np.asarray(ranked[:, -1] - ranked[:, -2])

    def predict(self, rows: Rows) -> Integers:
        return np.asarray(self.model.predict(rows))


class TunedNumpy(ScikitLearn):
    """scikit-learn's fit, then `float32` products on chunks that stay in cache.

    With one BLAS thread, the chunks are shared among Python threads instead.
    """

    def __init__(self, pool: Rows, work: Work, threads: int, cores: int) -> None:
        super().__init__(pool, work, threads, cores)
        self._workers = ThreadPoolExecutor(cores // threads)
        rows, length = (_padded(pool), 1024) if work.model == "svm" else (pool, _chunk_length(work))
        self._chunks = [rows[start : start + length] for start in range(0, rows.shape[0], length)]
        self._weights = np.zeros((work.classes, work.columns), np.float32)

    def fit(self, answered: Integers) -> None:
        if self.work.filled is None:
            return super().fit(answered)
        # Columns that no answer has would keep the weight zero, so the solver is spared them.
        rows: Any = self.pool[answered]
        used = np.unique(rows.indices)
        self.model.coef_, self.model.intercept_ = (
            self._weights[:, used],
            getattr(self.model, "intercept_", 0 * self._weights[:, 0]),
        )
        self._weights[:, used] = self.model.fit(rows[:, used], self.answers[answered]).coef_
        self.model.coef_ = self._weights

    def scores(self) -> Rows:
        return (
            np.abs(self._chunked(self._decisions()))
            if self.work.model == "svm"
            else self._chunked(self._margins())
        )

    def predict(self, rows: Rows) -> Integers:
        if self.work.model == "svm":
            return (self._decisions()(_padded(rows)) > 0).astype(np.int64)
        return np.asarray(np.argmax(rows @ self.model.coef_.T + self.model.intercept_, axis=1))

    def _chunked(self, score: Callable[[Rows], Rows]) -> Rows:
        if len(self._chunks) == 1:
            return score(self._chunks[0])
        return np.concatenate(list(self._workers.map(score, self._chunks)))

    def _margins(self) -> Callable[[Rows], Rows]:
        weights = np.ascontiguousarray(self.model.coef_.T, dtype=np.float32)
        biases = self.model.intercept_.astype(np.float32)[:, None]

        def margins(rows: Rows) -> Rows:
            # With the classes first, every reduction runs along whole rows of memory.
            odds = np.add((rows @ weights).T, biases, order="C")
            odds -= odds.max(axis=0)
            np.exp(odds, out=odds)
            total = odds.sum(axis=0)
            odds *= odds < 1
            return np.asarray((1 - odds.max(axis=0)) / total)

        return margins

    def _decisions(self) -> Callable[[Rows], Rows]:
        """exp(-g |x - s|^2) is the exponential of one product: (x, |x|^2, 1) . (2 g s, -g, -g |s|^2)."""
        gamma, vectors = self.model.gamma, self.model.support_vectors_
        squares = np.square(vectors).sum(axis=1)
        right = (gamma * np.vstack([2 * vectors.T, -np.ones_like(squares), -squares])).astype(np.float32)
        weights, bias = self.model.dual_coef_[0].astype(np.float32), float(self.model.intercept_[0])

        def decisions(rows: Rows) -> Rows:
            kernel = rows @ right
            return np.asarray(np.exp(kernel, out=kernel) @ weights + bias)

        return decisions


def _chunk_length(work: Work) -> int:
    """Few enough rows that their odds stay in cache, and enough that Python's own time is small."""
    return int(np.clip(49_152 // work.classes, 1024, 16_384))


def _padded(rows: Rows) -> Rows:
    return np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows), np.float32)])


class ScikitActiveml(ScikitLearn):
    """It is handed the fitted model, as its own refit could not start warm."""

    def ask(self, count: int) -> Integers:
        from skactiveml import pool as strategies
        from skactiveml.classifier import SklearnClassifier

        make = {
            "margin": partial(strategies.UncertaintySampling, method="margin_sampling"),
            "badge": strategies.Badge,
            "core-set": strategies.CoreSet,
            "typiclust": partial(strategies.TypiClust, cluster_algo_dict={"n_init": 1}),
            "herding": strategies.MaxHerding,
        }[self.work.strategy]
        model = SklearnClassifier(self.model, classes=self.model.classes_, missing_label=-1)
        fitted = {"clf": model, "fit_clf": False} if self.work.strategy in ("margin", "badge") else {}
        strategy = make(missing_label=-1, random_state=0)
        return np.asarray(strategy.query(self.pool, self.answers, batch_size=count, **fitted))


class Modal(ScikitLearn):
    """modAL's strategy alone, as its `ActiveLearner` fails on scikit-learn 1.8 and later."""

    def ask(self, count: int) -> Integers:
        from modAL.uncertainty import margin_sampling

        # Taking too many and dropping the answered ones spares a copy of the pool.
        rows, margins = margin_sampling(self.model, self.pool, count + int(np.sum(self.answers >= 0)))
        ranked = rows[np.argsort(np.abs(margins))]
        return np.asarray(ranked[self.answers[ranked] < 0][:count])


class SmallText(ScikitLearn):
    def __init__(self, pool: Rows, work: Work, threads: int, cores: int) -> None:
        import small_text

        super().__init__(pool, work, threads, cores)
        self._classifier = small_text.SklearnClassifier(self.model, work.classes)
        unknown = np.full(len(pool), small_text.LABEL_UNLABELED)
        self._dataset = small_text.SklearnDataset(pool, unknown, target_labels=np.arange(work.classes))
        self._strategy = small_text.BreakingTies()

    def ask(self, count: int) -> Integers:
        answered, rest = np.flatnonzero(self.answers >= 0), np.flatnonzero(self.answers < 0)
        return np.asarray(
            self._strategy.query(
                self._classifier, self._dataset, rest, answered, self.answers[answered], n=count
            )
        )


LOOPS = {
    NUMPY: TunedNumpy,
    SKLEARN: ScikitLearn,
    ACTIVEML: ScikitActiveml,
    MODAL: Modal,
    SMALL_TEXT: SmallText,
}
