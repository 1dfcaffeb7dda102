"""The nearest centroid by a float32 matrix product, with a floating-point filter.

The product is that of faiss's exhaustive search (Johnson, Douze and Jégou, "Billion-scale
similarity search with GPUs", 2017). The filter is that of exact geometry (Fortune and
Van Wyk, "Efficient exact arithmetic for computational geometry", 1993): bound the rounding
error, and redo by subtraction only what the bound leaves in doubt.
"""

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.distances import subtracted_distances
from lib.fast import blocks
from lib.fast.blocks import for_blocks, row_blocks, squared_norms, take_rows
from lib.fast.distances import middle
from lib.fast.threads import in_parallel

# Between these squared lengths, the terms of a distance fit a float32.
SHORTEST, LONGEST = 1e-24, 1e30

Rows = Indices | slice


def nearest_centroids(X: Numbers, centroids: Floats) -> Indices:
    """What `assign` gives."""
    points, parts = CentredPoints(X, centroids), blocks.shares(len(X), sum(centroids.shape))
    return np.hstack(in_parallel(lambda rows: points.nearest(centroids, rows)[0], parts))


class CentredPoints:
    """The rows p = x − o, measured from an origin o inside the data.

    With m = μ − o, the squared distance is D² = ‖p‖² − 2 p·m + ‖m‖². It is rounded by at
    most ε (‖p‖ + ‖m‖)², and since ‖m‖ ≤ ‖p‖ + D, by at most ε (8 ‖p‖² + 2 D²). So a remote
    row puts no other in doubt.
    """

    def __init__(self, X: Numbers, centroids: Floats) -> None:
        sample = X[:: len(X) // 63 + 1]
        self.X, self._origin = X, middle(sample)
        norms = squared_norms(sample - self._origin)
        self.spread = float(np.median(norms[norms > 0])) ** 0.5 if norms.any() else 1.0
        """A typical row's distance from the origin."""
        is_central = np.linalg.norm(self._origin) < 3 * self.spread
        with np.errstate(over="ignore"):
            if is_central and X.dtype == np.float32 and X.flags.c_contiguous:  # no copy
                self._origin[:], self._table, self._norms = 0, X, squared_norms(X)
            else:
                self._tabulate(np.float32)
        farthest = squared_norms(centroids - self._origin).max(initial=self._norms.max())
        if self.spread**2 < SHORTEST or farthest > LONGEST:
            self._tabulate(np.float64)
        precision = np.finfo(self._table.dtype)
        self._epsilon = (X.shape[1] + 10) * float(precision.epsneg)
        self._underflow = (X.shape[1] + 10) * float(precision.tiny)

    def nearest(self, centroids: Floats, rows: Rows) -> tuple[Indices, Numbers, Numbers]:
        """Each row's label, the most that its centroid is away, and the least for others."""
        moved, norms = centroids - self._origin, take_rows(self._norms, rows)
        weights = np.column_stack([-2 * moved, squared_norms(moved)]).astype(norms.dtype)
        labels, own, others = np.empty(len(norms), np.intp), norms.copy(), norms.copy()
        source = self._table[rows] if isinstance(rows, slice) else self._table
        for block in row_blocks(len(norms), sum(centroids.shape) // 4 + 1):
            table = take_rows(source, block if isinstance(rows, slice) else rows[block])
            scores = weights[:, : table.shape[1]] @ table.T
            if self._table is self.X:  # it has no column of ones to add ‖m‖²
                scores += weights[:, -1:]
            labels[block], own[block], others[block] = _two_smallest(scores)
        error = 8 * self._epsilon * norms + self._underflow
        own = (own + norms + error) * (1 + 4 * self._epsilon)
        others = (others + norms - error) * (1 - 4 * self._epsilon)
        (doubtful,) = (others <= own).nonzero()
        for block in row_blocks(len(doubtful), centroids.size):
            some = doubtful[block]
            exact = subtracted_distances(centroids, self.X[within(rows, some)])
            labels[some], first, second = _two_smallest(exact)
            own[some] = first * (1 + self._epsilon) + self._underflow
            others[some] = np.maximum(second * (1 - self._epsilon) - self._underflow, 0)
        return labels, np.sqrt(own), np.sqrt(others)

    def _tabulate(self, dtype: type) -> None:
        X, (n, d) = self.X, self.X.shape
        self._table, self._norms = np.empty((n, d + 1), dtype), np.empty(n, dtype)

        def fill(block: slice) -> None:
            moved = self._table[block, :d]
            np.subtract(X[block], self._origin, out=moved, order=blocks.fast_order(X))
            self._table[block, d], self._norms[block] = 1, squared_norms(moved)

        for_blocks(fill, n, d)


def within(rows: Rows, positions: Indices) -> Indices:
    """Those of `rows` at these positions."""
    return rows.start + positions if isinstance(rows, slice) else rows.take(positions)


def _two_smallest(distances: Numbers) -> tuple[Indices, Numbers, Numbers]:
    """Where each column is least, that value, and the next. `distances` is overwritten."""
    k, n = distances.shape
    first = distances.min(axis=0)
    # The same as argmin(axis=0), which is not vectorized and takes up to ten times longer.
    countdown = np.arange(k - 1, -1, -1, dtype=np.min_scalar_type(k))[:, None]
    is_least = (distances == first).view(np.uint8)
    labels = (k - 1 - (is_least * countdown).max(axis=0)).astype(np.intp)
    distances.reshape(-1)[labels * n + np.arange(n)] = np.inf
    return labels, first, distances.min(axis=0)
