"""The sums from which the cluster means and the inertia follow."""

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.fast.blocks import NARROW, sum_of_blocks, take_rows
from lib.fast.distances import offsets_from_own

# Up to so many multiplications, a product with a matrix of mostly zeros is the quickest way to add.
SMALL_PRODUCT = 2**20


class ClusterSums:
    """Each cluster's size and mean, from the offsets of its points from one of them, its anchor.

    That keeps every digit when the data lies far from zero, and gives equal points exactly their own mean.
    The mean of an empty cluster is meaningless.
    """

    def __init__(self, X: Numbers, labels: Indices, k: int) -> None:
        member = np.zeros(k, np.intp)
        np.maximum.at(member, labels, np.arange(len(X)))
        self._anchors = take_rows(X, member).astype(np.float64)

        def sums_and_squares(block: slice) -> Floats:
            offsets = offsets_from_own(X[block], self._anchors, labels[block])
            squares = np.vdot(offsets, offsets)
            return np.append(sums_by_label(offsets, labels[block], k), squares)

        totals = sum_of_blocks(sums_and_squares, *X.shape)
        self._totals, self._squares = totals[:-1].reshape(k, -1), totals[-1]
        self.sizes = np.bincount(labels, minlength=k)
        self.means = self._anchors + self._totals / np.maximum(self.sizes, 1)[:, None]

    def inertia(self, centroids: Floats) -> float:
        """Σ ‖x − μ‖² for these centroids."""
        moved = centroids - self._anchors
        return inertia_from(self._squares, self._totals, self.sizes[:, None], moved)


def inertia_from(
    squares: float, totals: Floats, sizes: Numbers, centroids: Floats
) -> float:
    """Σ ‖x − μ‖² = Σ ‖x‖² + Σⱼ μⱼ·(nⱼμⱼ − 2 Σ x), with x and μ measured from the same point."""
    return float(squares + np.sum(centroids * (sizes * centroids - 2 * totals)))


def sums_by_label(points: Numbers, labels: Indices, k: int) -> Numbers:
    """Row j is the sum of the points with label j. No BLAS is used, so every machine rounds alike."""
    n, d = points.shape
    points = points.astype(np.float64, copy=False)
    if points.size <= 8192 and (d > 3 or n < 64):
        cells = labels[:, None] * d + np.arange(d)
        return np.bincount(cells.ravel(), points.ravel(), k * d).reshape(k, d)
    if d <= NARROW // 3:
        return np.array([np.bincount(labels, column, k) for column in points.T]).T
    from scipy.sparse import csc_array  # slow to import, and narrow data never needs it

    return csc_array((np.ones(n), labels, np.arange(n + 1)), (k, n)) @ points


def transfers(points: Numbers, old: Indices, new: Indices, k: int) -> Floats:
    """What each cluster's sum gains when these points go from the clusters `old` to `new`."""
    points, each = points.astype(np.float64, copy=False), np.arange(len(points))
    if k * points.size > SMALL_PRODUCT:
        return sums_by_label(points, new, k) - sums_by_label(points, old, k)
    signs = np.zeros((k, len(points)))
    signs[new, each], signs[old, each] = 1, -1
    return signs @ points
