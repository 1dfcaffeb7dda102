"""A large full graph in float32, which takes half the memory and half the time.

The graph is only used where rounding cannot matter. A step that finds that it could gives up, and the work
is done again in float64.
"""

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.blocks import row_blocks, squared_norms
from lib.fast.distances import middle
from lib.fast.threads import in_parallel
from lib.spectral.weights import MOST_DENSE_ROWS, MOSTLY_EMPTY, Graph

FEWEST_ROWS = 1000
# Sums in float32 move each eigenvalue by less than this.
ROUNDING = 1e-6
# Below this, that leaves an eigenvalue fewer than five digits.
SMALL = 0.05
# Each weight is at least exp(−40) = 4e-18, which is nothing if each vertex has an edge of 1e-7.
LAST_EXPONENT, FIRM_EDGE = -40, 1e-7


class NeedsFloat64Error(ArithmeticError):
    """The answer would depend on digits that float32 does not have."""


def require_float64(L: Graph) -> None:
    """Give up, if L is rounded."""
    if L.dtype != np.float64:
        raise NeedsFloat64Error


def rounded_gaussian_graph(X: Floats, sigma: float, k: int) -> Numbers:
    """`gaussian_graph`, by one product: −‖x − y‖²/2 = (x, −‖x‖²/2, 1)·(y, 1, −‖y‖²/2)."""
    n = len(X)
    if not max(FEWEST_ROWS, 16 * k) <= n <= MOST_DENSE_ROWS:
        raise NeedsFloat64Error
    with np.errstate(over="ignore"):
        scaled = (X - middle(X[:: n // 64])) / sigma
        halves = squared_norms(scaled) / 2
    if halves.max() > 1e8:
        raise NeedsFloat64Error
    # The larger the terms of that product, the more digits cancel.
    dtype = np.float32 if halves.max() < 30 else np.float64
    left: Numbers = np.column_stack([scaled, -halves, np.ones(n)]).astype(dtype)
    right: Numbers = np.vstack([scaled.T, np.ones(n), -halves]).astype(dtype)
    if np.mean(left[:: n // 32] @ right > LAST_EXPONENT) < MOSTLY_EMPTY:
        raise NeedsFloat64Error
    W = np.empty((n, n), np.float32)

    def fill(block: slice) -> float:
        rows = np.matmul(left[block], right, out=W[block])
        np.exp(rows.clip(LAST_EXPONENT, 0, out=rows), out=rows)
        np.fill_diagonal(rows[:, block], 0)
        return rows.max(axis=1).min()

    if min(in_parallel(fill, row_blocks(n, n // 4))) < FIRM_EDGE:
        raise NeedsFloat64Error
    return W


def sharpened(values: Floats, vectors: Floats, L: Numbers, roots: Floats) -> Floats:
    """The eigenvalues, with the small ones recomputed as vᵀLv by sums in float64."""
    small = np.flatnonzero(values < SMALL)[1:]  # the first is exactly 0
    if len(small) == 0:
        return values
    rows: Floats = np.vstack([roots, vectors.T[small]])
    parts = in_parallel(lambda block: L[block].astype(float) @ rows.T, row_blocks(*L.shape))
    images: Floats = np.vstack(parts).T
    # L should send the roots to 0. What is left is the error of the degrees on its diagonal.
    exact = images[1:] - images[0] / roots * rows[1:]
    values[small] = np.maximum(np.vecdot(exact, rows[1:]), 0)
    return np.sort(values)
