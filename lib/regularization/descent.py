"""The costs of linear and logistic regression with a ridge penalty, and gradient descent on them."""

import warnings
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import ConvergenceWarning, Floats, as_count, as_positive
from lib.regularization import models
from lib.regularization.inputs import as_classes, as_examples, as_lam
from lib.regularization.models import LinearModel, LogisticModel, Parameters, State

FLAT = 1e-10  # times the largest slope that the data could give
DIVERGES = "step_size={:g} is too large: the descent diverges. Lower it, or standardize X."


def require_overlap(z: Floats, y: Floats, sizes: Floats | float = 1) -> None:
    """Refuse scores that separate the classes. Dividing by `sizes` stops a huge row hiding the others."""
    margins = (2 * y - 1) * z  # positive on the right side of the boundary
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

    losses, slopes = staticmethod(models.log_loss), staticmethod(models.log_loss_slope)

    def __init__(self, X: ArrayLike, y: ArrayLike, lam: float = 0.0) -> None:
        super().__init__(X, as_classes(y), lam)


def descent_states(
    cost: Cost, step_size: float, start: Parameters | None = None
) -> Iterator[State]:
    """The start (zero unless given), and each state after θ ← θ − α∇J, for ever.

    Lesson: chapters/regularization/review.ipynb
    >>> [s.coef.item() for s in islice(descent_states(LogisticCost([[2]], [1]), 0.5), 2)]
    [0.0, 0.5]
    """
    step_size = as_positive(step_size, "step_size")
    start = start or Parameters(0.0, np.zeros(cost.X.shape[1]))
    intercept, coef = start.intercept, start.coef_for(cost.names)
    ceiling = 1e12 * cost.value(intercept, coef)
    while (value := cost.value(intercept, coef)) <= ceiling:
        yield State(intercept, coef, value, names=cost.names)
        by_intercept, by_coef = cost.gradient(intercept, coef)
        intercept = intercept - step_size * by_intercept
        coef = coef - step_size * by_coef
    raise ValueError(DIVERGES.format(step_size))


def gradient_descent(
    cost: Cost, step_size: float, max_iter: int = 10_000
) -> LinearModel | LogisticModel:
    """Descend from zero until ∇J = 0. It warns if `max_iter` steps are too few.

    Lesson: chapters/regularization/review.ipynb
    >>> gradient_descent(LogisticCost([[-1], [1]], [0, 1], lam=1), 1).coef.round(3)
    array([0.675])
    """
    steps, n, costs = as_count(max_iter, "max_iter"), len(cost.y), []
    if is_logistic := isinstance(cost, LogisticCost):
        as_classes(cost.y, both=True)
    slope_size = np.linalg.norm(cost.slopes(np.zeros(n), cost.y)) / n
    flat = FLAT * slope_size * np.r_[np.sqrt(n), np.linalg.norm(cost.X, axis=0)]
    for state in islice(descent_states(cost, step_size), steps + 1):
        if is_logistic and cost.lam == 0:
            require_overlap(state.scores(cost.X), cost.y)
        if np.all(np.abs(np.hstack(cost.gradient(state.intercept, state.coef))) <= flat):
            break
        costs.append(state.cost)
    else:
        # The log loss grows too slowly to reach the ceiling: with too long a step it oscillates.
        if np.diff(costs[-20:]).max() > FLAT * state.cost:
            raise ValueError(DIVERGES.format(step_size))
        advice = "Standardize the columns, or raise max_iter, step_size or lam."
        message = f"The gradient had not vanished after max_iter={steps} steps. {advice}"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    model = LogisticModel if is_logistic else LinearModel
    return model(state.intercept, state.coef, names=cost.names)
