"""Sums of squares and products of X's columns, in one pass and without a copy of X.

The shifted-data algorithm of Chan, Golub and LeVeque (1983): sums about a point near the mean do not cancel.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from lib.checks import Floats, Numbers
from lib.fast.blocks import shares, shifted, sum_of_blocks
from lib.fast.threads import one_blas_thread

# Blocks are sized as if no wider than this: a matrix product needs many rows to reach full speed.
WIDEST = 64
# Each of our threads keeps its own XᵀX. With more columns, BLAS's threads do as well and share one.
MOST_SHARED_COLUMNS = 1000


def own_threads(X: Numbers) -> AbstractContextManager[object]:
    """Keep BLAS's threads asleep for the whole of a fit, if its passes over X will use ours."""
    return one_blas_thread() if len(shares(len(X), effort(*X.shape))) > 1 else nullcontext()


def effort(n: int, d: int) -> int:
    """What a row of such an X counts for, when deciding how many threads to use."""
    return d if d <= min(n, MOST_SHARED_COLUMNS) else 0


def rough_centre(X: Numbers) -> Floats:
    """A point near enough to the mean that sums about it do not cancel: zero, if that will do."""
    # Measured from the first row, a constant column is exactly zero, however its mean would round.
    offsets = np.subtract(X[:: len(X) // 128 + 1], X[0], dtype=np.float64)
    mean = X[0] + offsets.mean(axis=0)
    return mean.astype(np.float64) * (mean**2 > 4 * offsets.var(axis=0)).any()


def sum_about(X: Numbers, origin: Floats, term: Callable[..., Numbers]) -> Floats:
    """Σ term(rows, X[rows] − origin) over blocks of rows. A block may be a view of X."""
    as_is = X.flags.c_contiguous and not origin.any()

    def of_rows(rows: slice) -> Numbers:
        return term(rows, np.asarray(X[rows], float) if as_is else shifted(X[rows], origin))

    return sum_of_blocks(of_rows, len(X), min(X.shape[1], WIDEST), effort(*X.shape))


def centred_products(X: Numbers, y: Floats | None = None) -> tuple[Floats, Floats, Floats]:
    """The column means, and XᵀX and Xᵀy after centring."""
    (n, d), origin = X.shape, rough_centre(X)

    def products(rows: slice, block: Numbers) -> Numbers:
        table = np.zeros((d + 2, d))
        np.dot(block.T, block, out=table[:d])  # unlike @, it always lets other threads run
        table[d] = np.dot(np.ones(len(block)), block)
        if y is not None:
            table[d + 1] = np.dot(y[rows], block)
        return table

    table = sum_about(X, origin, products)
    gram, shift, cross = table[:d], table[d] / n, table[d + 1]
    gram -= np.outer(table[d], shift)
    return origin + shift, gram, cross if y is None else cross - shift * y.sum()
