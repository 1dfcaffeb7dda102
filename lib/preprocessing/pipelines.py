"""Join the steps that prepare a table to the model that follows them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from lib.checks import Floats, Names, by_name, column_names

Fit = Callable[..., Any]  # fit(X, y, …), which returns something with `predict`


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Fitted steps, and a model of their output. Its methods take raw rows."""

    steps: tuple[Any, ...]
    model: Any
    names: Names = field(default=None, kw_only=True)

    def transform(self, X: ArrayLike) -> ArrayLike:
        """The rows as the model sees them."""
        X = by_name(X, self.names)
        for step in self.steps:
            X = step.transform(X)
        return X

    def predict(self, X: ArrayLike) -> Floats:
        """The model's predictions."""
        return self.model.predict(self.transform(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """A logistic model's probabilities of class 1."""
        return self.model.predict_proba(self.transform(X))

    def scores(self, X: ArrayLike) -> Floats:
        """The model's scores, b + θᵀx."""
        return self.model.scores(self.transform(X))


def pipeline(*stages: Fit) -> Callable[..., Pipeline]:
    """Chain stages into one fit(X, y, …), which gives model = last stage(prepared X, y, …).

    Lesson: chapters/regularization/bias-variance.ipynb
    >>> from lib.preprocessing import fit_scaler
    >>> from lib.regularization import ridge
    >>> pipeline(fit_scaler, ridge)([[100], [300]], [0, 4], lam=2).predict([[300]]).round(6)
    array([3.])
    """
    if not stages or not all(map(callable, stages)):
        raise ValueError("stages must be functions, as in pipeline(fit_scaler, ridge).")
    *preparations, fit_model = stages

    def fit(X: ArrayLike, y: ArrayLike, *settings: Any, **named: Any) -> Pipeline:
        steps, names = [], column_names(X)
        for fit_step in preparations:
            steps.append(fit_step(X))
            X = steps[-1].transform(X)
        return Pipeline(tuple(steps), fit_model(X, y, *settings, **named), names=names)

    return fit
