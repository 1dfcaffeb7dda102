"""Lloyd's algorithm without the points that cannot have changed cluster.

Hamerly, "Making k-means even faster" (2010). Leaving distant centroids out of the bound
follows Ryšavý and Hamerly, "Geometric methods to accelerate k-means algorithms" (2016).
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.fast.blocks import shares, sum_of_blocks, take_rows
from lib.fast.distances import distance_blocks, offsets_from_own
from lib.fast.exhaustive_search import CentredPoints, within
from lib.fast.threads import in_parallel, one_blas_thread
from lib.kmeans.lloyd import State, refill_empty
from lib.progress import counted

# With this few clusters, nearly all are neighbours.
FEW_CLUSTERS = 24
# A mean that moves this many times the data's spread has lost digits in its running sum.
LONG_MOVE = 1000


def hamerly_states(X: Numbers, centroids: Floats) -> Iterator[State]:
    """The states of `lloyd_states`."""
    with one_blas_thread():
        points = CentredPoints(X, centroids)
        margins = Margins(points, centroids)
        sums = RunningSums(X, margins.labels, len(centroids))
    yield State(centroids, margins.labels.copy(), 0, False)
    for n_iter in counted(count(1), "iteration"):
        with one_blas_thread():
            centroids = sums.means(centroids, LONG_MOVE * points.spread)
            rows, before = margins.assign(centroids)
            if len(rows) == 0 and not sums.are_fresh:
                sums.add_up()  # a run ends on means that owe nothing to running sums
                centroids = sums.means(centroids, np.inf)
                rows, before = margins.assign(centroids)
            sums.transfer(rows, before)
        yield State(centroids, margins.labels.copy(), n_iter, len(rows) == 0)
        if len(rows) == 0:
            return


class Margins:
    """Each point's label, and a lower bound on how much farther its second choice is."""

    def __init__(self, points: CentredPoints, centroids: Floats) -> None:
        self._points, self._centroids = points, centroids
        self.labels = np.zeros(len(points.X), np.intp)
        self._margins = np.zeros(len(points.X))
        # A centroid farther than this from μⱼ is no second choice for any of j's points.
        self._reach = np.zeros(len(centroids))
        self._measure(np.arange(len(points.X)))

    def assign(self, centroids: Floats) -> tuple[Indices, Indices]:
        """The assignment step. It gives the rows that changed, and their old labels."""
        moves = np.linalg.norm(centroids - self._centroids, axis=1)
        self._centroids = centroids
        losses = moves + self._largest_other_move(moves)
        self._margins -= losses.take(self.labels)
        return self._measure(np.flatnonzero(self._margins <= 0))

    def _largest_other_move(self, moves: Floats) -> Floats:
        """For each cluster, the longest move among the other centroids within its reach."""
        if len(moves) <= FEW_CLUSTERS:
            *_, second, longest = 0.0, *sorted(moves.tolist())
            return np.where(moves == longest, second, longest)
        self._reach += moves
        largest = np.empty(len(moves))
        for block, distances in distance_blocks(self._centroids, self._centroids):
            is_near = distances <= 1.001 * self._reach[block] ** 2
            np.fill_diagonal(is_near[block], False)
            largest[block] = (is_near * moves[:, None]).max(axis=0)
        return largest

    def _measure(self, due: Indices) -> tuple[Indices, Indices]:
        """Renew the labels and margins of these rows."""
        n, centroids = len(self.labels), self._centroids
        # Picking out most of the rows would take longer than measuring the rest too.
        takes_all = 3 * len(due) > 2 * n

        def measure(share: slice) -> tuple[Indices, Indices, Numbers]:
            rows = share if takes_all else due[share]
            labels, own, others = self._points.nearest(centroids, rows)
            (changed,) = (labels != take_rows(self.labels, rows)).nonzero()
            before = self.labels.take(moved := within(rows, changed))
            self.labels[moved], self._margins[rows] = labels.take(changed), others - own
            reach = np.zeros(len(centroids), own.dtype)
            if len(reach) > FEW_CLUSTERS:
                np.maximum.at(reach, labels, own + others)
            return moved, before, reach

        parts = shares(n if takes_all else len(due), sum(centroids.shape))
        changed, before, reaches = zip(*in_parallel(measure, parts), strict=True)
        self._reach = np.max([self._reach, *reaches], axis=0)
        return np.concatenate(changed), np.concatenate(before)


class RunningSums:
    """Each cluster's size and sum, kept up to date from the points that change cluster.

    As in `update`, a cluster's points are measured from one of them, its origin.
    Narrower numbers need none, as float64 has digits to spare for their sums.
    """

    def __init__(self, X: Numbers, labels: Indices, k: int) -> None:
        self._X, self._labels, self._k = X, labels, k
        self.add_up()

    def add_up(self) -> None:
        """Start again from all the points."""
        X, labels, n = self._X, self._labels, len(self._X)
        first = np.full(self._k, n - 1)
        np.minimum.at(first, labels, np.arange(n))
        self._origins = X[first].astype(np.float64) * (X.itemsize > 4)
        self._sums = sum_of_blocks(lambda rows: self._sum(X[rows], labels[rows]), *X.shape)
        self._sizes, self.are_fresh = np.bincount(labels, minlength=self._k), True

    def transfer(self, rows: Indices, before: Indices) -> None:
        """Take these rows out of the clusters `before`, and into their present ones."""
        after, k = self._labels.take(rows), self._k

        def change(block: slice) -> Numbers:
            points = take_rows(self._X, rows[block])
            return self._sum(points, after[block]) - self._sum(points, before[block])

        if len(rows):
            self._sums += sum_of_blocks(change, len(rows), d := self._X.shape[1], 4 * d)
        self._sizes += np.bincount(after, minlength=k) - np.bincount(before, minlength=k)
        self.are_fresh = False

    def means(self, previous: Floats, longest_move: float) -> Floats:
        """The update step."""
        means = self._origins + self._sums / np.maximum(self._sizes, 1)[:, None]
        is_full = self._sizes.all()
        if is_full and (self.are_fresh or np.abs(means - previous).max() <= longest_move):
            return means
        if self.are_fresh:
            return refill_empty(self._X, means, self._labels)
        self.add_up()
        return self.means(previous, longest_move)

    def _sum(self, points: Numbers, labels: Indices) -> Numbers:
        if self._origins.any():
            points = offsets_from_own(points, self._origins, labels)
        k, d = self._origins.shape
        if k <= min(2 * d, 18):  # a product with few rows is quicker than counting
            return np.dot(
                np.eye(k).take(labels, axis=0).T, points.astype(float, copy=False)
            )
        cells = np.arange(k * d).reshape(k, d).take(labels, axis=0)
        return np.bincount(cells.ravel(), points.ravel(), k * d).reshape(k, d)
