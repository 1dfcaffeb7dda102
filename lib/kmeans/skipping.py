"""The two steps for large data, made cheap by remembering the previous iteration."""

import numpy as np

from lib.checks import Floats, Indices
from lib.fast.blocks import row_blocks, shares, sum_of_blocks, take_rows
from lib.fast.distances import distance_blocks
from lib.fast.threads import in_parallel
from lib.kmeans.cloud import Cloud, Rows, within
from lib.kmeans.partition import ROUNDING, Partition
from lib.kmeans.sums import sums_by_label, transfers

# With this few clusters, nearly every centroid is a neighbour of every other.
ALL_NEIGHBOURS = 24
# Points are put on watch if they would fall due within so many steps like the last.
LOOK_AHEAD = 6
# A watch list pays once no more than one point in so many falls due.
FEW_DUE = 25


class Skipping(Partition):
    """Measures only the points that may have changed cluster, and keeps running totals for the means.

    A point's margin is how much farther its second-nearest centroid is than its own. By the triangle
    inequality, an update uses up at most the distance that its own centroid moves plus the farthest that a
    rival moves. A point whose margin is not used up cannot change cluster, so it is skipped.
    """

    def __init__(self, cloud: Cloud, centroids: Floats) -> None:
        super().__init__(cloud, centroids)
        X, k = self.X, self.k
        self._are_careful = True  # the centroids owe nothing to running totals
        # The margin that each cluster's points have lost since the start, and in the last update.
        self._spent, self._last_spent = np.zeros((2, k))
        # The value of `_spent` at which a point must be measured again.
        self._expiry = np.empty(len(X))
        # Until `_spent` passes the horizon, only the watched points can fall due.
        self._horizon, self._watched = np.full(k, -1.0), np.empty(0, np.intp)
        self._last_count = len(X)
        found = in_parallel(self._measure, shares(len(X), sum(centroids.shape)))
        self._labels = np.concatenate([labels for labels, _ in found])
        # A centroid farther than this from μⱼ is no rival for j's points.
        self._reach = np.max([reach for _, reach in found], axis=0)
        self._sizes = np.bincount(self._labels, minlength=k)[:, None]
        self._totals = sum_of_blocks(
            lambda block: sums_by_label(X[block], self._labels[block], k), *X.shape
        )

    @property
    def labels(self) -> Indices:
        return self._labels

    def update(self) -> None:
        means = self._totals / np.maximum(self._sizes, 1)
        # Rounding could undo a tiny step, and pass points to and fro for ever.
        is_tiny = np.abs(means - self.centroids).max() <= ROUNDING * self._cloud.magnitude
        if is_tiny or not self._sizes.all():
            self._update_carefully()
        else:
            self._move_to(means)
            self._are_careful = False

    def assign(self) -> bool:
        changed = self._relabel()
        if changed or self._are_careful:
            return changed
        self._update_carefully()  # running totals gather rounding errors
        return self._relabel()

    def _move_to(self, centroids: Floats) -> None:
        """Move the centroids, and charge each cluster for the margin that this may cost."""
        steps = centroids - self.centroids
        moves = np.sqrt(np.vecdot(steps, steps))
        self._reach += moves
        self._last_spent = moves + self._rival_moves(centroids, moves)
        self._spent += self._last_spent
        self.centroids = centroids

    def _update_carefully(self) -> None:
        self._move_to(self._careful_means())
        self._totals, self._are_careful = self._sums.means * self._sizes, True

    def _relabel(self) -> bool:
        due = self._due()
        count = len(self.X) if isinstance(due, slice) else len(due)
        parts = [within(due, part) for part in shares(count, sum(self.centroids.shape))]
        changed = False
        for reach, gains in in_parallel(self._remeasure, parts) if count else []:
            np.maximum(self._reach, reach, out=self._reach)
            if gains:
                sizes, totals = gains
                self._sizes += sizes[:, None]
                self._totals += totals
                self._forget_sums()
                changed = True
        return changed

    def _due(self) -> Rows:
        """The points whose margins are used up, or all if that is most of them."""
        n, expiry, labels = len(self.X), self._expiry, self._labels
        if FEW_DUE * self._last_count > n:
            (due,) = (expiry <= self._spent.take(labels)).nonzero()
            self._horizon[:] = -1
        else:
            if (self._spent > self._horizon).any():
                pace = np.maximum(self._last_spent, self._last_spent.max() / 2)
                self._horizon = self._spent + LOOK_AHEAD * pace
                (self._watched,) = (expiry <= self._horizon.take(labels)).nonzero()
            watched = self._watched
            due = watched.compress(
                expiry.take(watched) <= self._spent.take(labels.take(watched))
            )
        self._last_count = len(due)
        if 3 * len(due) <= 2 * n:
            return due
        self._horizon[:] = -1
        return slice(0, n)

    def _remeasure(self, rows: Rows) -> tuple[Floats, tuple[Indices, Floats] | None]:
        """Relabel some rows. Give their reach, and what the sizes and totals gain, if anything."""
        new, reach = self._measure(rows)
        old = take_rows(self._labels, rows)
        (changed,) = (old != new).nonzero()
        if len(changed) == 0:
            return reach, None
        old, new, rows = old.take(changed), new.take(changed), within(rows, changed)
        self._labels[rows] = new
        k, totals = self.k, np.zeros_like(self._totals)
        for block in row_blocks(len(changed), self.X.shape[1]):
            points = take_rows(self.X, within(rows, block))
            totals += transfers(points, old[block], new[block], k)
        sizes = np.bincount(new, minlength=k) - np.bincount(old, minlength=k)
        return reach, (sizes, totals)

    def _measure(self, rows: Rows) -> tuple[Indices, Floats]:
        """Renew some rows' margins. Give their labels, and how far each cluster must look for rivals."""
        labels, own, others = self._cloud.nearest(self.centroids, rows)
        reach = np.zeros(self.k)
        if self.k > ALL_NEIGHBOURS:
            np.maximum.at(reach, labels, np.add(own, others, dtype=np.float64) * (1 + 1e-6))
        # Shaving a hair off keeps rounding from passing a tie as a margin.
        others *= 1 - 1e-6
        others -= own
        self._expiry[rows] = (self._spent * (1 - 1e-9)).take(labels) + others
        return labels, reach

    def _rival_moves(self, centroids: Floats, moves: Floats) -> Floats:
        """For each cluster, the longest move among the other centroids within its reach."""
        if self.k <= ALL_NEIGHBOURS:
            *_, runner_up, longest = 0.0, *sorted(moves.tolist())
            return np.where(moves == longest, runner_up, longest)
        rival_moves = np.empty(self.k)
        for block, distances in distance_blocks(centroids, centroids):
            is_rival = distances <= 1.001 * self._reach[block] ** 2
            np.fill_diagonal(is_rival[block], False)
            rival_moves[block] = (is_rival * moves[:, None]).max(axis=0)
        return rival_moves
