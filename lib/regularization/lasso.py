"""The lasso and the elastic net by coordinate descent on J = RSS / 2n + l1 ‖θ‖₁ + l2 ‖θ‖² / 2."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers, as_positive
from lib.linalg import remoteness, solve
from lib.preprocessing.scaling import centred
from lib.progress import counted
from lib.regularization.inputs import as_examples, as_lam, as_lams, is_large
from lib.regularization.models import LinearModel, State

# With so many columns, or columns × values of λ, the Python loop takes about 50 ms. More go to `lib.fast`.
MOST_COLUMNS, MOST_UPDATES = 100, 1500
MOST_SWEEPS, ROUNDING = 100, 1e-14
FAR = 1e5  # times the usual size: such an entry in several columns stalls the descent


def soft_threshold(value: ArrayLike, lam: float) -> Floats:
    """S(c, λ) = sign(c) max(|c| − λ, 0): move towards zero, and stop there.

    Lesson: chapters/regularization/lasso.ipynb
    >>> soft_threshold([-3, 0.5, 2], 1)
    array([-2.,  0.,  1.])
    """
    lam = as_lam(lam)
    return np.subtract(value, np.minimum(np.maximum(value, -lam), lam))


def update(
    X: Floats, residuals: Floats, coef: Floats, j: int, l1: float, l2: float
) -> None:
    """Give coefficient j its best value, with the others fixed. X is centred."""
    column, n = X[:, j], len(X)
    if (variance := column @ column / n) > 0:
        partial = residuals + column * coef[j]
        coef[j] = soft_threshold(column @ partial / n, l1) / (variance + l2)
        residuals[:] = partial - column * coef[j]


def coordinate_descent(X: Floats, y: Floats, coef: Floats, l1: float, l2: float) -> bool:
    """Sweep until the cost stops falling. False if that takes too long."""
    residuals, cost = y - X @ coef, np.inf
    for _ in counted(iter(range(MOST_SWEEPS)), "sweep"):
        for j in range(len(coef)):
            update(X, residuals, coef, j, l1, l2)
        solve_for_signs(X, y, coef, l1, l2)
        residuals = y - X @ coef
        previous, cost = cost, _cost(residuals, coef, l1, l2)
        if cost >= previous * (1 - ROUNDING):
            return True
    return False


def solve_for_signs(X: Floats, y: Floats, coef: Floats, l1: float, l2: float) -> None:
    """The active-set step: move θ towards the solution of (AᵀA / n + l2 I) θ = Aᵀy / n − l1 sign(θ)."""
    coef[np.abs(coef) * (X.var(axis=0) + l2) <= ROUNDING * l1] = 0  # only rounding error
    while len(used := np.flatnonzero(coef)):
        A, start, identity = X[:, used], coef[used], np.eye(len(used))
        # The slightly larger diagonal makes the system solvable when the columns are dependent.
        gram = A.T @ A / len(y) * (1 + ROUNDING * identity) + l2 * identity
        violation = A.T @ (y - A @ start) / len(y) - l1 * np.sign(start) - l2 * start
        step = solve(gram, violation)  # from the start to the solution
        overshoot = -step / start  # above 1 where the whole step would change a sign
        coef[used] += step / max(overshoot.max(), 1)
        if overshoot.max() <= 1:
            return
        coef[used[overshoot.argmax()]] = 0  # the step ended where this one reached zero


def coordinate_states(X: ArrayLike, y: ArrayLike, lam: float) -> Iterator[State]:
    """θ = 0, and the state after each coefficient in turn takes its best value, for ever.

    Lesson: chapters/regularization/lasso.ipynb
    >>> next(coordinate_states([[-1], [1]], [0, 4], 0.5)).cost
    2.0
    """
    (X, y, names), lam = as_examples(X, y), as_lam(lam)
    (X, mean), (residuals, y_mean), coef = centred(X), centred(y), np.zeros(X.shape[1])
    for j in cycle(range(len(coef))):
        intercept = float(y_mean - mean @ coef)
        yield State(intercept, coef.copy(), _cost(residuals, coef, lam, 0), names=names)
        update(X, residuals, coef, j, lam, 0)


def lasso(X: ArrayLike, y: ArrayLike, lam: float) -> LinearModel:
    """Minimize J = RSS / 2n + λ‖θ‖₁. Coefficients that the penalty removes are exactly zero.

    Lesson: chapters/regularization/lasso.ipynb
    >>> lasso([[-1, 0], [1, 0.1]], [0, 4], 0.5).coef.round(6)
    array([1.5, 0. ])
    """
    return elastic_net(X, y, lam, l1_share=1)


def elastic_net(X: ArrayLike, y: ArrayLike, lam: float, l1_share: float) -> LinearModel:
    """Minimize J = RSS / 2n + λρ‖θ‖₁ + λ(1 − ρ)‖θ‖² / 2, where ρ is `l1_share`.

    Lesson: chapters/regularization/more-ways.ipynb
    >>> elastic_net([[-1, -1], [1, 1]], [0, 4], 1, 0.5).coef.round(6)
    array([0.6, 0.6])
    """
    (X, y, names), lam = as_examples(X, y), as_lam(lam)
    if (share := as_positive(l1_share, "l1_share", allow_zero=True)) > 1:
        raise ValueError(f"l1_share must be between 0 and 1, but is {l1_share!r}.")
    (intercept,), (coef,) = _path(X, y, np.array([lam * share]), lam * (1 - share))
    return LinearModel(float(intercept), coef, names=names)


def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> Floats:
    """θ(λ) = the lasso's coefficients, for each λ in the order given: shape (len(lams), d).

    Lesson: chapters/regularization/lasso.ipynb
    >>> lasso_path([[-1], [1]], [0, 4], [0.5, 3]).round(6).tolist()
    [[1.5], [0.0]]
    """
    return _path(*as_examples(X, y)[:2], as_lams(lams), l2=0)[1]


def lasso_lam_max(X: ArrayLike, y: ArrayLike) -> float:
    """λ_max = max |Xᵀy| / n after centring: the smallest λ at which every coefficient is zero.

    Lesson: chapters/regularization/lasso.ipynb
    >>> lasso_lam_max([[-1], [1]], [0, 4])
    2.0
    """
    X, y, _ = as_examples(X, y)
    return float(np.abs(centred(y)[0] @ centred(X)[0]).max() / len(X))


def _path(X: Numbers, y: Floats, lams: Floats, l2: float) -> tuple[Floats, Floats]:
    """b and θ for each λ. Each descent starts from the fit with the next larger λ."""
    d = X.shape[1]
    is_small = not is_large(X) and d <= MOST_COLUMNS and d * len(lams) <= MOST_UPDATES
    if is_small and remoteness(X).max() < FAR:
        (Z, mean), (target, y_mean) = centred(X), centred(y)
        coef, path = np.zeros(d), np.empty((len(lams), d))
        for k in np.argsort(-lams):
            if not coordinate_descent(Z, target, coef, lams[k], l2):
                break  # too many sweeps: use least angle regression, below
            path[k] = coef
        else:  # every descent finished
            return y_mean - path @ mean, path
    from lib.fast.lars import lars_path

    return lars_path(X, y, lams, l2)


def _cost(residuals: Floats, coef: Floats, l1: float, l2: float) -> float:
    return float(np.mean(residuals**2) / 2 + l1 * np.abs(coef).sum() + l2 * coef @ coef / 2)
