"""The two steps for small data, where the number of NumPy calls matters more than their size."""

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.fast.blocks import take_rows
from lib.kmeans.cloud import LONGEST, SMALL_DATA, Cloud
from lib.kmeans.partition import ROUNDING, Partition
from lib.kmeans.sums import sums_by_label

# The most multiplications a step, or their like, for which this beats skipping.
MOST_WORK = 6e6


class Tabulated(Partition):
    """Keeps a (k, n) table of which point belongs where, so that each step is one matrix product.

    A point within rounding error of a tie is entered under both centroids. The table then has more than
    n entries, and those points are measured again.
    """

    def __init__(self, cloud: Cloud, centroids: Floats) -> None:
        super().__init__(cloud, centroids)
        self._weights: Numbers = np.empty((self.k, cloud.points.shape[1]), cloud.dtype)
        # Some centroid lies within `inner` of the origin, now and later. So a point's nearest one lies
        # within `reach`, and one that is farther out loses by more than its own rounding error.
        moved = centroids - cloud.origin
        inner = max(cloud.norms.sum() / len(self.X), np.vecdot(moved, moved).min()) ** 0.5
        lengths = np.sqrt(cloud.norms)
        reach = 2 * lengths + float(inner)
        self._slack = cloud.error(lengths, reach) + 1e-13 * cloud.magnitude * reach
        self._table = self._tabulate(are_rough=False)
        labels = self.labels
        self._totals = sums_by_label(self.X, labels, self.k)
        self._sizes = np.bincount(labels, minlength=self.k)[:, None].astype(np.float64)

    @staticmethod
    def suits(cloud: Cloud, centroids: Floats) -> bool:
        """Whether the job is small."""
        (n, d), k = cloud.X.shape, len(centroids)
        is_small = n * (k + 2) * (d + 30) <= MOST_WORK and n * d <= SMALL_DATA
        return is_small and np.abs(centroids).max() < LONGEST

    @property
    def labels(self) -> Indices:
        return (np.arange(self.k, dtype=np.float32) @ self._table).astype(np.intp)

    def update(self) -> None:
        if np.count_nonzero(self._sizes) == self.k:
            self.centroids = self._totals / self._sizes
        else:
            self.centroids = self._careful_means()

    def assign(self) -> bool:
        table = self._tabulate(are_rough=True)
        gains = table - self._table  # 1 where a point arrives, and −1 where it leaves
        (changed,) = np.bitwise_or.reduce(gains).astype(bool).nonzero()
        if len(changed) == 0:
            self.centroids = self._careful_means()
            return False
        gains = gains.take(changed, axis=1).astype(np.float64)
        self._totals += gains.dot(take_rows(self.X, changed))
        self._sizes += np.add.reduce(gains, axis=1, keepdims=True)
        self._table = table
        self._forget_sums()
        return True

    def _tabulate(self, are_rough: bool) -> Numbers:
        """The table. Centroids that `are_rough` are recomputed first, if that could settle a tie."""
        # The nearest centroid is the one with the highest p·m − ‖m‖² / 2.
        cloud, weights = self._cloud, self._weights
        weights[:, :-1] = moved = self.centroids - cloud.origin
        weights[:, -1] = np.vecdot(moved, moved) / -2
        scores = weights.dot(cloud.columns)
        table = scores >= np.maximum.reduce(scores) - self._slack
        if np.count_nonzero(table) > len(self.X):
            (ties,) = (np.add.reduce(table, dtype=np.uint16) > 1).nonzero()
            labels, own, others = cloud.nearest(self.centroids, ties)
            if are_rough and (others - own).min() <= ROUNDING * cloud.magnitude:
                self.centroids = self._careful_means()
                labels = cloud.nearest(self.centroids, ties).labels
            table[:, ties] = labels == np.arange(self.k)[:, None]
        return table.view(np.int8)
