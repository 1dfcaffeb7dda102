"""Logistic regression on many columns by SciPy's L-BFGS, at nd a step (Nocedal and Wright, 2006)."""

import numpy as np
from scipy import optimize
from scipy.sparse.linalg import LinearOperator

from lib.checks import Floats, Numbers
from lib.fast.blocks import squared_norms, sum_of_blocks
from lib.fast.proximal_newton import ROWS_A_COLUMN, is_remote, proximal_newton
from lib.fast.threads import one_blas_thread
from lib.linalg import ILL_CONDITIONED
from lib.progress import counted
from lib.regularization.models import log_loss, log_loss_slope, sigmoid

MOST_COLUMNS, RANK = 1000, 32  # with more columns, a Hessian is not worth its time


@one_blas_thread()
def quasi_newton(X: Numbers, y: Floats, lam: float) -> Floats | None:
    """b and θ as one vector, by the method that suits X's shape. None if they do not settle."""
    n, d = X.shape
    if 3 * n < d and n <= MOST_COLUMNS:  # θ is a mix of the rows, so n columns will do
        values, U = np.linalg.eigh((X := np.asarray(X, np.float64)) @ X.T)
        is_sound = lam and values[0] * ILL_CONDITIONED > values[-1]
        w = quasi_newton(U * np.sqrt(values), y, lam) if is_sound else None
        return w if w is None else np.r_[w[0], U @ (w[1:] / np.sqrt(values)) @ X]
    w = lbfgs(X, y, lam) if d > min(max(300, n / 4), MOST_COLUMNS) else None
    return proximal_newton(X, y, lam) if w is None and d <= MOST_COLUMNS else w


def lbfgs(X: Numbers, y: Floats, lam: float) -> Floats | None:
    """Each run has a new preconditioner T, and costs about as much as making it."""
    (n, d), z, w = X.shape, np.zeros(len(X)), np.zeros(X.shape[1] + 1)

    def cost(move: Floats, start: Floats, T: LinearOperator) -> tuple[float, Floats]:
        """nJ at start + T move, and its gradient by the move. The scores are left in z."""
        w = start + T @ move

        def of_block(rows: slice) -> Floats:
            z[rows] = (block := np.asarray(X[rows], np.float64)) @ w[1:] + w[0]
            losses, errors = log_loss(z[rows], y[rows]), log_loss_slope(z[rows], y[rows])
            return np.hstack([losses.sum(), errors.sum(), np.dot(errors, block)])

        sums = sum_of_blocks(of_block, n, d // 3 + 1, d + 50)
        return sums[0] + lam * w[1:] @ w[1:] / 2, (sums[1:] + lam * np.r_[0, w[1:]]) @ T

    runs, tolerance = (10, 3e-6) if d > MOST_COLUMNS else (4, 3e-7)  # Newton can finish
    strides = np.where(is_remote(X), 1, n // (ROWS_A_COLUMN * d) + 1)
    rows = np.flatnonzero(np.arange(n) % strides == 0)
    for run in counted(iter(range(runs)), "L-BFGS run"):
        weights = (sigmoid(z) * sigmoid(-z) + 1e-300) * strides
        if (T := _rough_root(X[rows], weights[rows], lam)) is None:
            break
        value, gradient = cost(0 * w, w, T)
        if np.abs(gradient).max() <= (flat := tolerance * value**0.5):
            return w
        limits = {"maxfun": 15 + d * d // 4000 if run else 25, "ftol": 0, "gtol": flat}
        end = optimize.minimize(cost, 0 * w, (w, T), "L-BFGS-B", jac=True, options=limits)
        w = w + T @ (end.x if end.nit else -gradient)
    return None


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
