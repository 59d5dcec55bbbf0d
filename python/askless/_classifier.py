"""A fitted model on its own, by scikit-learn's conventions but without needing scikit-learn."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _columns, _custom, _keywords, _kinds, _native
from ._keywords import Embed
from ._labels import Labels, sorting
from ._learner import Learner
from .errors import DataError, ModelError, NoAnswersError, SettingsError, _warn

#: The answer's column in ``fit``, which no table of inputs will have.
_TARGET = "askless_target"


def _not_fitted() -> type[Exception]:
    """NoAnswersError, which is scikit-learn's NotFittedError too wherever that could be caught."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    return NoAnswersError if theirs is None else type("NotFittedError", (NoAnswersError, theirs), {})


class Classifier:
    """An askless model as a scikit-learn classifier. It can be pickled, and reads any kind of table.

    ``Learner.classifier()`` gives one that is fitted. ``fit`` fits one afresh, as a ``Pipeline`` or a
    cross-validation does.

    >>> import askless, pickle
    >>> model = askless.Classifier("logistic").fit([[0.0], [1.5], [8.0], [9.0]], [3, 3, 5, 5])
    >>> pickle.loads(pickle.dumps(model)).predict([[1.0], [7.0]]).tolist()
    [3, 5]
    """

    #: The classes, sorted, in the order of ``predict_proba``'s columns.
    classes_: NDArray[Any]
    _estimator_type = "classifier"

    def __init__(
        self, model: str | _custom.ProbabilisticClassifier = "auto", *, embed: Embed = (), seed: int = 0
    ) -> None:
        self.model = model
        self.embed = embed
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Classifier:
        """Fit on all of these rows and their classes."""
        if y is None:
            raise DataError("Classifier requires y to be passed, but the target y is None")
        answers = _columns.vector(y, "y")
        if answers.dtype.kind == "f" and np.isinf(answers).any():
            raise DataError("y contains infinity, which is no class")
        distinct = [value for value in dict.fromkeys(answers.tolist()) if not _columns.is_missing(value)]
        if len(distinct) > max(20, len(answers) / 2):
            found = f"y has {len(distinct)} different values in {len(answers)} rows"
            raise DataError(f"{found}: too many for classes; for a continuous y, use Learner(regress=...)")
        classes = distinct if len(distinct) > 1 else None
        learner = Learner(
            X,
            classify=_TARGET,
            classes=classes,
            model=self.model,
            strategy="random",
            embed=self.embed,
            seed=self.seed,
        )
        rows = len(learner._native.pool())
        if rows != len(answers):
            raise DataError(f"X has {rows} rows but y has {len(answers)}")
        learner.tell(learner._pool.ids(np.arange(rows)), answers)
        return self._adopt(learner)

    def _adopt(self, learner: Learner) -> Classifier:
        self._fitted = learner._heed(learner._native.classifier())
        self._own = learner._own if isinstance(learner._own, _custom.OwnModel) else None
        classes = learner._labels.values(self._fitted.classes())
        self._order = sorting(classes)
        self.classes_ = classes[self._order]
        self.n_features_in_ = len(learner._native.pool().names())
        return self

    def _predict(self, X: Any) -> _native.Predictions:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted()(
                "this Classifier is not fitted: call fit, or take one from Learner.classifier()"
            )
        found = self._fitted.predict(_kinds.load(X, "X", _keywords.settings(_TARGET, Labels())).table)
        _warn(found.notes())
        return found

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        indices = self._predict(X).indices()
        return self.classes_[np.argsort(self._order)[indices]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of ``classes_``."""
        flat = self._predict(X).probabilities()
        shares = flat.reshape(-1, len(self.classes_))[:, self._order].astype(np.float64)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on these rows."""
        predicted, answers = self.predict(X), _columns.vector(y, "y")
        if len(predicted) != len(answers):
            raise DataError(f"X has {len(predicted)} rows but y has {len(answers)}")
        return float(np.average(predicted == answers, weights=sample_weight))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments that it was made with."""
        return {"model": self.model, "embed": self.embed, "seed": self.seed}

    def set_params(self, **parameters: Any) -> Classifier:
        """Change those arguments, for the next ``fit``."""
        for name, value in parameters.items():
            if name not in self.get_params():
                raise SettingsError(f"Classifier has no parameter {name!r}; it has model, embed and seed")
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(sparse=True, allow_nan=True, string=True, categorical=True),
        )

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "_fitted" in state:
            state["_fitted"] = self._fitted.to_bytes()
            if state["_fitted"] is None:
                raise ModelError(f"the model {self.model!r} cannot be pickled")
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_fitted" in state:
            self._fitted = _native.Classifier.from_bytes(state["_fitted"], self._own)

    def __repr__(self) -> str:
        return f"Classifier(model={self.model!r}, seed={self.seed!r})"
