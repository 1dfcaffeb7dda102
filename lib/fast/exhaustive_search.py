"""The nearest centroid by a float32 matrix product, with a floating-point filter.

The product is that of faiss's exhaustive search (Johnson, Douze and Jégou, "Billion-scale
similarity search with GPUs", 2017). The filter is that of exact geometry (Fortune and
Van Wyk, "Efficient exact arithmetic for computational geometry", 1993): bound the rounding
error, and redo by subtraction only what the bound leaves in doubt.
"""

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.distances import subtracted_distances
from lib.fast.blocks import fast_order, for_blocks, row_blocks, squared_norms, take_rows
from lib.fast.distances import middle

# Between these squared lengths, the terms of a distance fit a float32.
SHORTEST, LONGEST = 1e-24, 1e30

Rows = Indices | slice


def nearest_centroids(X: Numbers, centroids: Floats) -> Indices:
    """What `assign` gives."""
    points, labels = CentredPoints(X, centroids), np.empty(len(X), np.intp)

    def fill(block: slice) -> None:
        labels[block] = points.nearest(centroids, block)[0]

    for_blocks(fill, len(X), points.width(centroids), sum(centroids.shape))
    return labels


class CentredPoints:
    """The rows p = x − o, measured from an origin o inside the data.

    With m = μ − o, the squared distance D² = ‖p‖² − 2 p·m + ‖m‖² is the product of
    (p, 1, ‖p‖²) and (−2m, ‖m‖², 1). It is rounded by at most ε (‖p‖ + ‖m‖)², and since
    ‖m‖ ≤ ‖p‖ + D, by at most ε (8 ‖p‖² + 2 D²). So a remote row puts no other in doubt.
    """

    def __init__(self, X: Numbers, centroids: Floats) -> None:
        sample = X[:: len(X) // 63 + 1]
        self.X, self._origin = X, middle(sample)
        norms = squared_norms(sample - self._origin)
        self.spread = float(np.median(norms[norms > 0])) ** 0.5 if norms.any() else 1.0
        """A typical row's distance from the origin."""
        with np.errstate(over="ignore"):
            self._table = self._tabulate(np.float32)
        farthest = max(
            float(self._table[:, -1].max()), squared_norms(centroids - self._origin).max()
        )
        if self.spread**2 < SHORTEST or farthest > LONGEST:
            self._table = self._tabulate(np.float64)
        precision = np.finfo(self._table.dtype)
        self._epsilon = (X.shape[1] + 10) * float(precision.epsneg)
        self._underflow = (X.shape[1] + 10) * float(precision.tiny)

    def width(self, centroids: Floats) -> int:
        """The memory that `nearest` needs for each row, as `row_blocks` counts it."""
        return sum(centroids.shape) // 4 + 1

    def nearest(self, centroids: Floats, rows: Rows) -> tuple[Indices, Numbers, Numbers]:
        """Each row's label, the most that its centroid is away, and the least for others."""
        table, moved = take_rows(self._table, rows), centroids - self._origin
        weights = np.ones((len(centroids), table.shape[1]), table.dtype)
        weights[:, :-2], weights[:, -2] = -2 * moved, squared_norms(moved)
        labels, own, others = _two_smallest(weights @ table.T)
        error = 8 * self._epsilon * table[:, -1] + self._underflow
        own = (own + error) * (1 + 4 * self._epsilon)
        others = (others - error) * (1 - 4 * self._epsilon)
        (doubtful,) = (others <= own).nonzero()
        for block in row_blocks(len(doubtful), centroids.size):
            some = doubtful[block]
            exact = subtracted_distances(centroids, self.X[within(rows, some)])
            labels[some], first, second = _two_smallest(exact)
            own[some] = first * (1 + self._epsilon) + self._underflow
            others[some] = np.maximum(second * (1 - self._epsilon) - self._underflow, 0)
        return labels, np.sqrt(own), np.sqrt(others)

    def _tabulate(self, dtype: type) -> Numbers:
        X, (n, d) = self.X, self.X.shape
        table: Numbers = np.empty((n, d + 2), dtype)

        def fill(block: slice) -> None:
            moved = table[block, :d]
            np.subtract(X[block], self._origin, out=moved, order=fast_order(X))
            table[block, d], table[block, d + 1] = 1, squared_norms(moved)

        for_blocks(fill, n, d)
        return table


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
