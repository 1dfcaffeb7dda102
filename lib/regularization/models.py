"""The linear and the logistic model, and the log loss."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, Names, as_matrix


def sigmoid(z: ArrayLike) -> Floats:
    """σ(z) = 1 / (1 + e⁻ᶻ).

    Lesson: chapters/regularization/review.ipynb
    >>> sigmoid([-1000, 0, 1000]).tolist()
    [0.0, 0.5, 1.0]
    """
    with np.errstate(over="ignore"):  # 1 / ∞ is 0, which is right
        return 1 / (1 + np.exp(-np.asarray(z, np.float64)))


def log_loss(z: ArrayLike, y: ArrayLike) -> Floats:
    """ℓ = ln(1 + eᶻ) − yz, which is −ln of the probability that the score z gives to the class y.

    Lesson: chapters/regularization/review.ipynb
    >>> log_loss([0, 1000], [1, 0]).round(2).tolist()
    [0.69, 1000.0]
    """
    z, y = np.asarray(z), np.asarray(y, dtype=np.float64)
    if y.ndim and z.shape[-y.ndim :] != y.shape:
        raise ValueError(f"z has shape {z.shape} and y has {y.shape}. Give them one shape.")
    return np.maximum((1 - 2 * y) * z, 0) + np.log1p(np.exp(-np.abs(z)))  # cannot overflow


def log_loss_slope(z: Floats, y: Floats) -> Floats:
    """σ(z) − y, arranged so that it keeps its digits when σ(z) rounds to 1."""
    sign = 1 - 2 * y
    return sign * sigmoid(sign * z)


@dataclass(frozen=True, eq=False)
class Parameters:
    """The intercept b, and the coefficients θ: one for each column."""

    intercept: float
    coef: Floats
    names: Names = field(default=None, kw_only=True)

    def scores(self, X: ArrayLike) -> Floats:
        """z = b + θᵀx for each row x."""
        X = as_matrix(X, columns=len(self.coef), names=self.names)
        return self.intercept + X @ self.coef

    def coef_for(self, names: Names) -> Floats:
        """θ in the order of these columns."""
        if not names or not self.names or names == self.names:
            return self.coef
        if unknown := [name for name in names if name not in self.names]:
            raise ValueError(f"The model has no coefficient for the columns {unknown}.")
        return self.coef[[self.names.index(name) for name in names]]


@dataclass(frozen=True, eq=False)
class State(Parameters):
    """Where an iterative method stands, and the cost J(b, θ) there."""

    cost: float


class LinearModel(Parameters):
    """Predicts the number ŷ = b + θᵀx."""

    predict = Parameters.scores


class LogisticModel(Parameters):
    """Predicts a class, 0 or 1, from the probability p = σ(b + θᵀx) of class 1."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """p for each row: shape (n,)."""
        return sigmoid(self.scores(X))

    def predict(self, X: ArrayLike) -> Indices:
        """1 where p is above a half, and otherwise 0."""
        return (self.scores(X) > 0).astype(np.intp)
