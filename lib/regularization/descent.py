"""Gradient descent: step against the gradient, again and again."""

import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np

from lib.checks import ConvergenceWarning, as_count, as_positive
from lib.regularization.costs import Cost, LogisticCost, require_overlap
from lib.regularization.inputs import as_classes
from lib.regularization.models import LinearModel, LogisticModel, Parameters, State

FLAT = 1e-10  # times the largest slope that the data could give
DIVERGES = (
    "step_size={:g} is too large: the cost rises, so the descent diverges. "
    "Lower it, or standardize the columns."
)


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
