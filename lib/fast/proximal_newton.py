"""Logistic regression on many rows by proximal quasi-Newton steps (Lee, Sun and Saunders, 2014).

Each step minimizes a quadratic model of the usual rows' loss, plus the true loss of the few remote
rows, which no quadratic fits. Samples give the start and the Hessian, and BFGS updates correct it.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from lib.checks import Floats, Numbers
from lib.fast.blocks import for_blocks, sum_of_blocks, take_rows
from lib.linalg import ILL_CONDITIONED
from lib.progress import counted
from lib.regularization.logistic import hessian, step_length
from lib.regularization.models import log_loss_slope

MOST_PASSES, MOST_STEPS, ROWS_A_COLUMN = 60, 300, 10
SETTLED = 3e-5  # a change of every score by less than this share is the last


def proximal_newton(X: Numbers, y: Floats, lam: float) -> Floats | None:
    """b and θ as one vector w, or None if they do not settle."""
    (n, d), is_usual, rng = X.shape, ~is_remote(X), np.random.default_rng(0)
    penalty, remote = np.r_[0, np.full(d, lam)], np.flatnonzero(~is_usual)
    w = np.r_[np.log(y.mean() / (1 - y.mean())), np.zeros(d)]
    before, z, errors, random = *np.empty((3, n)), rng.random(len(X))
    if (share := max(ROWS_A_COLUMN * d, n / 40) / min(y.sum(), n - y.sum())) < 0.5:
        rows = np.flatnonzero((random < share) | ~is_usual)
        counts, prior = np.where(is_usual[rows], 1 / share, 1), np.diag(penalty + (not lam))
        start = _minimum(X[rows], y[rows], counts, w, 0 * w, prior, enough=n / 100)
        w = w if start is None else start

    def gradient(rows: slice) -> Floats:  # of the usual rows' loss
        z[rows] = (block := np.asarray(X[rows], np.float64)) @ w[1:] + w[0]
        errors[rows] = log_loss_slope(z[rows], y[rows]) * is_usual[rows]
        return np.append(errors[rows].sum(), np.dot(errors[rows], block))

    def slope(t: float) -> float:  # along the step that led to w
        between = log_loss_slope((1 - t) * before + t * z, y)
        return float(between @ (z - before) + (w - (1 - t) * step) * penalty @ step)

    step, g, moved, drift = 0 * w, 0 * w, np.inf, np.inf
    for passes in counted(iter(range(MOST_PASSES)), "pass"):
        before, z, old, last = z, before, g, moved
        g = sum_of_blocks(gradient, n, d // 3 + 1, d + 50) + penalty * w
        moved = _relative(z - before, z) if step.any() else np.inf
        if 0.3 < moved < np.inf and slope(1) > -slope(0) / 2:
            w, step = w - (1 - step_length(slope)) * step, 0 * w
            continue
        # A costly Hessian serves for longer. Many passes show that its sample was too small.
        if (drift := drift + moved + max(5 / d, 0.1)) >= 1 + d / 200:
            size = max(n / 5, ROWS_A_COLUMN * d, 2000) * 4 ** (passes // 8)
            H, drift = _sampled_hessian(X, errors, size, random) + np.diag(penalty), 0
        elif (curvature := (turn := g - old) @ step) > 0:
            push = H @ step
            H += np.outer(turn, turn / curvature) - np.outer(push, push / (push @ step))
        following = _minimum(X[remote], y[remote], 1, w, g, H)
        if following is None or moved**2 < SETTLED * min(last, 1):
            return following
        w, step = following, following - w
    return None


def _minimum(
    X: Numbers, y: Floats, counts: Numbers | int, start: Floats, g: Floats, H: Floats,
    enough: float = 0,
) -> Floats | None:  # fmt: skip
    """The w that minimizes Σ counts × loss + gᵀs + sᵀHs / 2, with s = w − start, by Newton's method."""
    A, w = np.column_stack([np.ones(len(y)), X]), start

    def slope(t: float) -> float:
        errors = counts * log_loss_slope(z + t * change, y)
        return float(errors @ change + (rest + t * H @ step) @ step)

    for _ in range(MOST_STEPS):
        errors, rest = log_loss_slope(z := A @ w, y), g + H @ (w - start)
        system = H + hessian(A, counts * (np.abs(errors) - errors**2), 0) if len(y) else H
        root, step, failed = dposv(system, downhill := -rest - counts * errors @ A)
        if failed or (system.diagonal() > ILL_CONDITIONED * root.diagonal() ** 2).any():
            return None
        if _relative(change := A @ step, z) < SETTLED:
            return w + step
        w = w + step_length(slope) * step
        if downhill @ step < enough:
            return w
    return None


def _sampled_hessian(X: Numbers, errors: Floats, size: float, random: Floats) -> Floats:
    """From about so many rows, drawn in proportion to their weights p(1 − p)."""
    weights, d = np.abs(errors) - errors**2, X.shape[1]
    least = weights.sum() / size * (size < len(X))  # a lighter row counts for this much
    chosen = np.flatnonzero(random * least <= weights)

    def of_block(block: slice) -> Floats:
        A = np.empty((len(rows := chosen[block]), d + 1))
        A[:, 0], A[:, 1:] = 1, take_rows(X, rows)
        A *= np.sqrt(np.maximum(weights[rows], least))[:, None]
        return np.dot(A.T, A)

    return sum_of_blocks(of_block, len(chosen), min(d, 64), 4 * d)


def is_remote(X: Numbers) -> Numbers:
    """Up to about 2% of the rows: those with a fill value, a rare category or a long tail."""
    squares = np.sort(np.square(X[:: len(X) // 200 + 1], dtype=float), axis=0)
    units, lengths = 1 / (squares[-len(squares) // 10] + 1e-60), np.empty(len(X))
    for_blocks(lambda i: np.dot(np.square(X[i], dtype=float), units, lengths[i]), *X.shape)
    some = np.sort(lengths[:: len(X) // 2000 + 1])
    return lengths > max(50 * some[len(some) // 2], some[-len(some) // 50])


def _relative(change: Floats, z: Floats) -> float:
    return float((np.abs(change) / (1 + np.abs(z))).max(initial=0))
