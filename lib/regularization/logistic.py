"""Logistic regression by Newton's method: minimize the cost's quadratic approximation, and repeat."""

import warnings
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from lib import linalg
from lib.checks import ConvergenceWarning, Floats, Numbers, as_count
from lib.linalg import solve
from lib.progress import counted
from lib.regularization.descent import LogisticCost, require_overlap
from lib.regularization.inputs import as_classes, as_examples, as_lam, is_large
from lib.regularization.models import LogisticModel, State, log_loss_slope, sigmoid

SETTLED = 1e-6  # a step is the last if it changes no score z by more than this × (1 + |z|)


def hessian(A: Floats, weights: Floats, lam: float) -> Floats:
    """H = AᵀWA + D, where W = diag(weights) and D = diag(0, λ, …, λ)."""
    weighted = A * np.sqrt(weights)[:, None]
    return weighted.T @ weighted + np.diag([0] + [lam] * (A.shape[1] - 1))


def newton_step(A: Floats, errors: Floats, H: Floats, w: Floats, lam: float) -> Floats:
    """−H⁻¹g, where A is X after a column of ones, errors is p − y and w is (b, θ)."""
    gradient = A.T @ errors + lam * np.r_[0, w[1:]]
    return -solve(H, gradient)


def step_length(slope: Callable[[float], float]) -> float:
    """The line search. Take t = 1 of the step, unless the cost rises there: then bisect for its minimum."""
    nearly_flat, short, t, long = max(-slope(0) / 10, 1e-20), 0.0, 1.0, 1.0
    while abs(now := slope(t)) > nearly_flat:
        short, long = (t, long) if now < 0 else (short, t)
        if short >= long * (1 - 1e-9):  # still falling at t = 1, or the two ends have met
            return short
        t = (short + long) / 2
    return t


def newton(X: Numbers, y: Floats, lam: float) -> Iterator[tuple[float, Floats]]:
    """b and θ of the best constant model, and after each step until the scores z settle."""
    columns = linalg.well_conditioned(X, lam)  # as for ridge; `restore` gives b and θ for X
    sizes = 1 + linalg.remoteness(X).max(axis=1)  # of each row: a few, unless it is huge
    A = unrotated = np.column_stack([np.ones(len(y)), columns.Z])
    w = np.r_[np.log(y.mean() / (1 - y.mean())), np.zeros(A.shape[1] - 1)]
    z = A @ w

    def slope(t: float) -> float:  # of nJ along the present step
        by_penalty = lam * (w + t * step)[1:] @ step[1:]
        return float(log_loss_slope(z + t * change, y) @ change + by_penalty)

    while True:
        yield (fit := columns.restore(w[0], w[1:]))
        errors = log_loss_slope(z, y)  # p − y
        weights = sigmoid(z) * sigmoid(-z) + 1e-300  # p (1 − p), never exactly 0
        if linalg.condition(H := hessian(A, weights, lam)) > linalg.ILL_CONDITIONED:
            # Rare: the columns are nearly dependent on the rows that still have weight. Rotate anew.
            columns = linalg.rotated(X, np.sqrt(weights))
            A, w = np.column_stack([A[:, 0], columns.Z]), columns.parameters(*fit)
            H = hessian(A, weights, lam)
        change = A @ (step := newton_step(A, errors, H, w, lam))  # of the scores
        if np.all(np.abs(change) <= SETTLED * (1 + np.abs(z))):
            break
        if lam == 0:  # if the scores or their change separate the classes, J has no minimum
            require_overlap(z, y, sizes)
            require_overlap(change, y, sizes)
        # Rare: a huge row dominates H. Its loss is about exp(−|z|), so where a step adds 1 − ρ to its |z|,
        # the minimum is −ln ρ away. Dividing the row's weight by that lengthens the step.
        rho = np.abs(1 - np.sign(z) * change) + 1e-12
        if (is_slow := (sizes > 1e3) & (rho < 0.01) & (np.abs(errors) < 0.01)).any():
            weights[is_slow] /= -np.log(rho[is_slow])
            change = A @ (step := newton_step(A, errors, hessian(A, weights, lam), w, lam))
        w = w + (t := step_length(slope)) * step
        # A rotation rounds w, and a huge row would magnify that into a jump of its score.
        z = A @ w if A is unrotated else z + t * change
    yield columns.restore(w[0] + step[0], (w + step)[1:])


def newton_states(X: ArrayLike, y: ArrayLike, lam: float) -> Iterator[State]:
    """The best constant model, and the state after each step w ← w − tH⁻¹g, until the scores settle.

    Lesson: chapters/regularization/logistic.ipynb
    >>> [round(state.cost, 3) for state in newton_states([[-1], [1]], [0, 1], 1)][:2]
    [0.693, 0.525]
    """
    cost = LogisticCost(X, as_classes(y, both=True), lam)
    for intercept, coef in newton(cost.X, cost.y, lam):
        yield State(intercept, coef, cost.value(intercept, coef), names=cost.names)


def logistic(X: ArrayLike, y: ArrayLike, lam: float, max_iter: int = 200) -> LogisticModel:
    """Minimize J = (mean log loss) + λ‖θ‖² / 2n. With λ = 0, separable classes are a ValueError.

    Lesson: chapters/regularization/logistic.ipynb
    >>> logistic([[-1], [1]], [0, 1], 0.2 / np.log(9)).predict_proba([[1]]).round(6)
    array([0.9])
    """
    (X, y, names), lam = as_examples(X, y), as_lam(lam)
    y, steps = as_classes(y, both=True), as_count(max_iter, "max_iter")
    if is_large(X):
        from lib.fast.lbfgs import quasi_newton

        if (w := quasi_newton(X, y, lam)) is not None:
            return LogisticModel(float(w[0]), w[1:], names=names)
    fits = newton(X, y, lam)
    *_, last = next(fits), *counted(islice(fits, steps), "Newton step")
    if next(fits, None):  # the method had more steps to take
        message = f"The fit had not settled after max_iter={steps} steps. Raise it, or lam."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return LogisticModel(*last, names=names)
