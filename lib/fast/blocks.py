"""Loop blocking: work through a tall array a few rows at a time, so that temporaries stay in the cache.

Lam, Rothberg and Wolf, "The cache performance and optimizations of blocked algorithms", 1991.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import iadd
from typing import Literal

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.fast.threads import MOST_THREADS, in_parallel

BLOCK_ENTRIES, SHARED_ENTRIES = 2**17, 2**20
FEWEST_ROWS, MOST_ROWS = 16, 2**15
NARROW = 12


def row_blocks(rows: int, width: int, first: int = 0) -> Iterator[slice]:
    """Slices from row `first` up to `rows`, sized for a temporary with `width` entries a row."""
    size = min(max(BLOCK_ENTRIES // width, FEWEST_ROWS), MOST_ROWS)
    return (slice(start, min(start + size, rows)) for start in range(first, rows, size))


def shares(rows: int, effort: int) -> list[slice]:
    """One, two, four or eight equal slices of the rows, each large enough to be worth a thread."""
    count = 1
    # Threads take turns at Python's lock, so the more there are, the larger their shares must be.
    most = min(MOST_THREADS, rows // 2)
    while count < most and rows * effort >= count**3 * SHARED_ENTRIES:
        count *= 2
    return [slice(rows * i // count, rows * (i + 1) // count) for i in range(count)]


def for_blocks(
    work: Callable[[slice], object], rows: int, width: int, effort: int | None = None
) -> None:
    """Call `work` on each block of rows, using every core.

    A row that costs more than a pass over `width` entries states its `effort`, in the same unit.
    """

    def go_through(share: slice) -> None:
        for block in row_blocks(share.stop, width, share.start):
            work(block)

    in_parallel(go_through, shares(rows, width if effort is None else effort))


def sum_of_blocks(
    term: Callable[[slice], Numbers], rows: int, width: int, effort: int | None = None
) -> Floats:
    """Σ term(block) in float64, using every core, and in an order that is the same for any number."""

    def subtotal(share: slice) -> Floats:
        first, *others = row_blocks(share.stop, width, share.start)
        return reduce(iadd, map(term, others), term(first).astype(np.float64))

    first, *rest = in_parallel(subtotal, shares(rows, width if effort is None else effort))
    return sum(rest, first)


def take_rows(X: Numbers, rows: Indices | slice) -> Numbers:
    """X[rows]. `take` is several times faster, but would first copy all of a non-contiguous X."""
    if isinstance(rows, slice) or not X.flags.c_contiguous:
        return X[rows]
    return X.take(rows, axis=0)


def shifted(X: Numbers, origin: Numbers) -> Floats:
    """X − origin, in float64."""
    return np.subtract(X, origin, dtype=np.float64, order=fast_order(X))


def fast_order(X: Numbers) -> Literal["F", "K"]:
    """NumPy's inner loop is slow along a short axis, so narrow data goes column by column."""
    return "F" if X.shape[1] <= NARROW else "K"


def squared_norms(X: Numbers) -> Numbers:
    """‖x‖² for each row x."""
    return np.einsum("ij,ij->i", X, X)
