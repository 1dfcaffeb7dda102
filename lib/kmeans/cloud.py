"""The data, prepared once for the many distance queries that k-means makes."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, Numbers, as_points, as_unread_points
from lib.distances import squared_distances
from lib.fast.blocks import (
    NARROW,
    fast_order,
    for_blocks,
    row_blocks,
    shares,
    shifted,
    squared_norms,
    sum_of_blocks,
    take_rows,
)
from lib.fast.distances import TINY_JOB, middle, subtracted_distances
from lib.fast.threads import in_parallel

# Between these lengths, squares and their sums fit a float32.
SHORTEST, LONGEST = 1e-12, 1e15
# Up to this many entries, a copy of X costs next to nothing.
SMALL_DATA = 2**18
# A row is remote if its ‖p‖² is this many times the mean. Gaussian data rarely gets there.
REMOTE = 12

Rows = Indices | slice


class Nearest(NamedTuple):
    """Each row's nearest centre, with bounds on the distances to it and to all the others."""

    labels: Indices
    own_at_most: Numbers
    others_at_least: Numbers


class Cloud:
    """X, and its rows p = x − o measured from an origin o inside it, in float32 if they fit.

    With m = c − o, the squared distance from x to c is ‖p‖² − 2 p·m + ‖m‖². Only the middle term changes
    with both, and it is a matrix product. Its rounding error has a known bound, so close calls can be
    redone more exactly, and labels do not depend on how the product rounds.
    """

    def __init__(self, X: Numbers) -> None:
        # A DataFrame's values come column by column, which makes picking rows slow.
        self.X = np.ascontiguousarray(X) if X.size <= SMALL_DATA else X
        with np.errstate(over="ignore", invalid="ignore"):
            self._prepare(np.float32)
        if not SHORTEST < self.radius <= self.magnitude < LONGEST:
            as_points(X)  # names a missing or infinite value
            self._prepare(np.float64)

    def nearest(self, centres: Floats, rows: Rows | None = None) -> Nearest:
        """The nearest centre to each row, or to the chosen `rows`. A tie goes to the lowest index."""
        if rows is None:
            parts = shares(len(self.X), sum(centres.shape))
            found = in_parallel(lambda part: self.nearest(centres, part), parts)
            return Nearest(*map(np.concatenate, zip(*found, strict=True)))
        norms = take_rows(self.norms, rows)
        moved = centres - self.origin
        constants = np.vecdot(moved, moved)[:, None]
        reach = float(constants.max()) ** 0.5
        if len(norms) * centres.size <= TINY_JOB or (
            self.dtype is np.float32 and reach > LONGEST
        ):
            return self._precisely(centres, rows)

        weights: Numbers = np.concatenate([-2 * moved, constants], 1, dtype=self.dtype)
        labels = np.empty(len(norms), np.intp)
        bounds: Numbers = np.empty((2, len(norms)), self.dtype)
        for block in row_blocks(len(norms), len(centres) // 4 + 1):
            scores = self._scores(weights, within(rows, block), len(labels[block]))
            labels[block] = _two_smallest(scores, bounds[:, block])

        error = self.error(self.radius, reach)
        (doubtful,) = (bounds[1] - bounds[0] <= 2 * error).nonzero()
        error += self._rounding * self.radius**2  # that of the norms
        bounds += norms
        bounds += np.array([[error], [-error]], self.dtype)
        own, others = np.sqrt(bounds.clip(0, np.inf, out=bounds), out=bounds)
        if len(doubtful) * centres.size > TINY_JOB:
            better = self._precisely(centres, within(rows, doubtful))
            labels[doubtful], own[doubtful], others[doubtful] = better
        elif len(doubtful):
            points = take_rows(self.X, within(rows, doubtful))
            labels[doubtful] = subtracted_distances(centres, points).argmin(axis=0)
            others[doubtful] = 0
        return Nearest(labels, own, others)

    def error(self, length: Any, reach: Any) -> Any:
        """The most that rounding can move ‖m‖² − 2 p·m, if ‖p‖ and ‖m‖ are at most these."""
        return self._rounding * 2 * (length + reach) * reach

    @cached_property
    def has_remote_points(self) -> bool:
        """Whether some row lies far enough out to compete for a centroid of its own."""
        return bool(self.radius**2 > REMOTE * self.norms.mean(dtype=np.float64))

    @cached_property
    def scatter(self) -> float:
        """Σ ‖p‖², in full precision."""

        def of_block(block: slice) -> Floats:
            return squared_norms(shifted(self.X[block], self.origin)).sum(keepdims=True)

        return float(sum_of_blocks(of_block, *self.X.shape)[0])

    @cached_property
    def columns(self) -> Numbers:
        """`points` transposed. Few long rows make for the quicker product."""
        return self.points.T.copy() if self.X.shape[1] <= NARROW else self.points.T

    def _prepare(self, dtype: type) -> None:
        X, (n, d), self.dtype = self.X, self.X.shape, dtype
        sample = X[:: n // (15 if X.size <= SMALL_DATA else 63) + 1]
        self.origin = middle(sample)
        if _needs_no_copy(X, sample, self.origin):
            self.points, self.origin = X, np.zeros(d)
        else:
            # A last column of ones folds ‖m‖² into the product.
            self.points = np.empty((n, d + 1), dtype)
        self.norms: Numbers = np.empty(n, dtype)

        def fill(block: slice) -> None:
            points = self.points[block]
            if self.points is not X:
                points[:, d] = 1
                np.subtract(X[block], self.origin, out=points[:, :d], order=fast_order(X))
            self.norms[block] = squared_norms(points[:, :d].astype(dtype, copy=False))

        for_blocks(fill, n, d)
        self._rounding = (X.shape[1] + 10) * float(np.finfo(dtype).epsneg)
        self.radius = float(self.norms.max()) ** 0.5
        self.magnitude = self.radius + float(self.origin @ self.origin) ** 0.5

    def _scores(self, weights: Numbers, rows: Rows, count: int) -> Numbers:
        """‖m‖² − 2 p·m as a (k, count) array."""
        width = self.points.shape[1]
        scores: Numbers = np.empty((len(weights), count), self.dtype)
        for block in row_blocks(count, width // 2):
            points = take_rows(self.points, within(rows, block))
            np.matmul(weights[:, :width], points.T, out=scores[:, block], dtype=self.dtype)
        if self.points is self.X:
            scores += weights[:, -1:]
        return scores

    def _precisely(self, centres: Floats, rows: Rows) -> Nearest:
        """From distances with nine good digits, and by plain subtraction where that is too few."""
        count = len(take_rows(self.norms, rows))
        labels, bounds = np.empty(count, np.intp), np.empty((2, count))
        for block in row_blocks(count, max(centres.shape)):
            points, two = take_rows(self.X, within(rows, block)), bounds[:, block]
            labels[block] = _two_smallest(squared_distances(centres, points), two)
            if points.size * len(centres) > TINY_JOB:
                (ties,) = (two[1] <= two[0] * (1 + 1e-7)).nonzero()
                for part in row_blocks(len(ties), centres.size):
                    distances = subtracted_distances(centres, points[ties[part]])
                    labels[block][ties[part]] = distances.argmin(axis=0)
        return Nearest(labels, *np.sqrt(bounds) * [[1 + 1e-7], [1 - 1e-7]])


Data = ArrayLike | Cloud
"""What callers pass, or the same already checked and prepared."""


def as_cloud(X: Data) -> Cloud:
    """X checked and prepared, unless it already is."""
    return X if isinstance(X, Cloud) else Cloud(as_unread_points(X))


def within(rows: Rows, part: Rows) -> Rows:
    """Those of `rows` at the positions `part`."""
    if not isinstance(rows, slice):
        return rows[part]
    if isinstance(part, slice):
        return slice(rows.start + part.start, rows.start + part.stop)
    return rows.start + part


def _needs_no_copy(X: Numbers, sample: Numbers, origin: Floats) -> bool:
    """A large, wide X of a narrow type is used as it is, unless it lies far from zero."""
    if X.size <= SMALL_DATA or X.shape[1] <= NARROW or X.itemsize > 4:
        return False
    spread = np.median(squared_norms(sample - origin))
    return X.flags.c_contiguous and bool(origin @ origin <= 16 * spread)


def _two_smallest(scores: Numbers, out: Numbers) -> Indices:
    """Where each column is least. That value and the next go to `out`, and `scores` is spoiled."""
    k, n = scores.shape
    first = np.minimum.reduce(scores, out=out[0])
    if n <= 512:
        labels = scores.argmin(axis=0)
    else:
        # The same as argmin(axis=0), which is not vectorized and takes up to ten times longer.
        countdown = np.arange(k - 1, -1, -1, dtype=np.min_scalar_type(k))[:, None]
        is_least = (scores == first).view(np.uint8)
        labels = (k - 1 - np.maximum.reduce(is_least * countdown)).astype(np.intp)
    scores.reshape(-1)[labels * n + np.arange(n)] = np.inf
    np.minimum.reduce(scores, out=out[1])
    return labels
