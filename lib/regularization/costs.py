"""The costs of linear and logistic regression with a ridge penalty, and their gradients."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats
from lib.regularization.inputs import as_classes, as_examples, as_lam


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


def require_overlap(z: Floats, y: Floats, sizes: Floats | float = 1) -> None:
    """Refuse scores that separate the classes, both as they are and divided by the rows' sizes."""
    margins = (2 * y - 1) * z
    if all(m.max() > 0 and m.min() >= -1e-10 * m.max() for m in (margins, margins / sizes)):
        raise ValueError(
            "The classes are separable: a boundary has no row on its wrong side. With "
            "lam=0 the coefficients would grow without limit. Use a larger lam, such as 1."
        )


class Cost:
    """J(b, θ) = (mean loss of the scores z = b + Xθ) + λ‖θ‖² / 2n."""

    losses: Callable[[Floats, Floats], Floats]  # of each row, from z and y
    slopes: Callable[[Floats, Floats], Floats]  # their derivatives by z

    def __init__(self, X: ArrayLike, y: ArrayLike, lam: float = 0.0) -> None:
        X, self.y, self.names = as_examples(X, y)
        self.X, self.lam = np.asarray(X, np.float64), as_lam(lam)

    def value(self, intercept: float, coef: ArrayLike) -> float:
        """J at these parameters."""
        coef, n = self._as_coef(coef), len(self.y)
        losses = self.losses(intercept + self.X @ coef, self.y)
        return float(losses.mean() + self.lam * (coef @ coef) / (2 * n))

    def gradient(self, intercept: float, coef: ArrayLike) -> tuple[float, Floats]:
        """∂J/∂b, which has no penalty, and the gradient by θ."""
        coef, n = self._as_coef(coef), len(self.y)
        slopes = self.slopes(intercept + self.X @ coef, self.y)
        return float(slopes.mean()), (self.X.T @ slopes + self.lam * coef) / n

    def _as_coef(self, coef: ArrayLike) -> Floats:
        if (shape := np.shape(coef)) != (needed := self.X.shape[1:]):
            raise ValueError(f"coef has shape {shape}, but needs {needed}: one a column.")
        return np.asarray(coef, np.float64)


class LinearCost(Cost):
    """J = (RSS + λ‖θ‖²) / 2n."""

    losses = staticmethod(lambda z, y: (z - y) ** 2 / 2)
    slopes = staticmethod(lambda z, y: z - y)


class LogisticCost(Cost):
    """J = (mean log loss) + λ‖θ‖² / 2n, for targets that are 0 or 1."""

    losses, slopes = staticmethod(log_loss), staticmethod(log_loss_slope)

    def __init__(self, X: ArrayLike, y: ArrayLike, lam: float = 0.0) -> None:
        super().__init__(X, as_classes(y), lam)
