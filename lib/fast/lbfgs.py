"""Logistic regression by SciPy's L-BFGS, preconditioned with the Hessian of a sample of the rows.

A Newton step costs nd², and one of these nd (Nocedal and Wright, 2006, chapter 7).
"""

from itertools import islice
from typing import Any

import numpy as np
from scipy import linalg, optimize
from scipy.sparse.linalg import LinearOperator

from lib.checks import Floats, Numbers
from lib.fast.blocks import squared_norms, sum_of_blocks
from lib.fast.threads import one_blas_thread
from lib.progress import counted
from lib.regularization.conditioning import ILL_CONDITIONED, condition
from lib.regularization.logistic import hessian, newton
from lib.regularization.models import log_loss, log_loss_slope, sigmoid

# With more columns than this, only the Hessian's diagonal and RANK directions are worth their time.
MOST_COLUMNS, RANK, ROWS_A_COLUMN = 1000, 32, 10
MOST_ROUNDS, SETTLED = 10, 1e-5


@one_blas_thread()
def preconditioned_lbfgs(X: Numbers, y: Floats, lam: float) -> tuple[float, Floats] | None:
    """b and θ, or None if a further Newton step would still change a score."""
    n, d = X.shape
    # θ is a mix of the rows, so n columns can stand for all d.
    if 3 * n < d and n <= MOST_COLUMNS:
        values, U = np.linalg.eigh((X := np.asarray(X, np.float64)) @ X.T)
        if values[0] * ILL_CONDITIONED <= values[-1] or not lam:
            return None
        fit = preconditioned_lbfgs(U * np.sqrt(values), y, lam)
        return fit and (fit[0], U @ (fit[1] / np.sqrt(values)) @ X)
    z, random = np.empty(n), np.random.default_rng(0).random(n)

    def cost(move: Floats, start: Floats, T: Any) -> tuple[float, Floats]:
        """nJ at start + T move, and its gradient by the move. The scores are left in z."""
        w = start + T @ move

        def of_block(rows: slice) -> Floats:
            z[rows] = (block := np.asarray(X[rows], np.float64)) @ w[1:] + w[0]
            losses, errors = log_loss(z[rows], y[rows]), log_loss_slope(z[rows], y[rows])
            return np.hstack([losses.sum(), errors.sum(), errors @ block])

        sums = sum_of_blocks(of_block, n, d // 3 + 1, d + 50)
        return sums[0] + lam * w[1:] @ w[1:] / 2, (sums[1:] + lam * np.r_[0, w[1:]]) @ T

    # A row that holds much of some column's sum of squares is in every sample.
    squares = np.einsum("ij,ij->j", X, X, dtype=np.float64)
    shares = np.einsum("ij,ij,j->i", X, X, 1 / np.where(squares > 0, squares, 1))
    is_unusual, chance = shares > 10 * d / n, max(ROWS_A_COLUMN * d, n / 10, 1500) / n
    w, rows = np.zeros(d + 1), np.flatnonzero(is_unusual | (random < chance))
    if chance < 0.2 and np.ptp(y[rows]):
        *_, start = islice(newton(X[rows], y[rows], lam or 1), 30)
        w = np.hstack(start)
    z[:], slack = X @ w[1:] + w[0], 1 + 1e3 * is_unusual  # a huge row magnifies a tiny step
    for run_number in counted(iter(range(MOST_ROUNDS)), "L-BFGS run"):
        weights = sigmoid(z) * sigmoid(-z) + 1e-300
        chances = np.clip((weights / weights.mean() + 0.3) * chance, is_unusual, 1)
        rows = np.flatnonzero(random < chances)
        sample = X[rows], weights[rows] / chances[rows], lam
        # A nearly square X has no small sample, so its Hessian waits until the rough runs fail.
        is_rough = d > MOST_COLUMNS or (run_number < 4 and d > max(300, n / 4))
        T = _rough_root(*sample) if is_rough else None
        if T is None and d <= MOST_COLUMNS:
            T, is_rough = _inverse_root(*sample), False
        if T is None or (not lam and weights.min() < 1e-200):  # then it may be separable
            return None
        value, gradient = cost(np.zeros(d + 1), w, T)
        step, tolerance = T @ -gradient, 1e-7 * value**0.5
        if is_rough:  # such a T says too little about the Newton step
            if np.abs(gradient).max() <= (
                tolerance := (30 if d > MOST_COLUMNS else 3) * tolerance
            ):
                return float(w[0]), w[1:]
        elif np.all(np.abs(X @ step[1:] + step[0]) <= SETTLED * (np.abs(z) + slack)):
            return float(w[0] + step[0]), (w + step)[1:]
        # A run ends when it has cost about as much as a new preconditioner would.
        steps = 25 if is_rough and run_number == 0 else 15 + d * d // 4000
        limits = {"maxfun": steps, "ftol": 0, "gtol": tolerance}
        run = optimize.minimize(cost, 0 * w, (w, T), "L-BFGS-B", jac=True, options=limits)
        w = w + (T @ run.x if run.nit else step)
    return None


def _inverse_root(X: Numbers, weights: Floats, lam: float) -> Floats | None:
    """T with TᵀHT = I, or None if the Hessian H of these rows is ill-conditioned."""
    H = hessian(np.column_stack([np.ones(len(X)), X]), weights, lam)
    if condition(H) > ILL_CONDITIONED:
        return None
    return linalg.lapack.dtrtri(linalg.cholesky(H))[0]


def _rough_root(X: Numbers, weights: Floats, lam: float) -> LinearOperator | None:
    """A T that standardizes the columns, and shrinks H's leading directions (Halko and others, 2011)."""
    B = X - (mean := weights @ X / weights.sum())
    diagonal = squared_norms(np.multiply(B, np.sqrt(weights)[:, None], out=B).T) + lam
    if max(diagonal.max(), weights.sum()) >= ILL_CONDITIONED * lam:
        return None
    # Columns of similar size share one scale, which keeps the penalty's curvature uniform.
    usual = np.median(diagonal)
    scale = np.where(np.abs(np.log10(diagonal / usual)) < 1.5, usual, diagonal) ** -0.5
    sketch = np.random.default_rng(0).normal(size=(RANK, len(B))) @ B * scale
    Q = np.linalg.qr(sketch.T).Q
    values, mixes = np.linalg.eigh((Y := B @ (Q * scale[:, None])).T @ Y)
    curvatures, unit = values.clip(0) + lam / usual, weights.sum() ** -0.5
    U, shrink = Q @ mixes, np.sqrt(max(curvatures[0], 1) / curvatures).clip(0, 1) - 1

    def times(v: Floats) -> Floats:
        coef = scale * (v[1:] + U @ (shrink * (v[1:] @ U)))
        return np.append(unit * v[0] - mean @ coef, coef)

    def transposed(g: Floats) -> Floats:
        v = scale * (g[1:] - mean * g[0])
        return np.append(unit * g[0], v + U @ (shrink * (v @ U)))

    return LinearOperator((len(mean) + 1,) * 2, times, transposed, dtype=float)
