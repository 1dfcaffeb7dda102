"""Squared Euclidean distances by the norm expansion, as in Johnson, Douze and Jégou (2017).

The identity ‖x − c‖² = ‖x‖² − 2 x·c + ‖c‖² turns all distances into one matrix product. It also subtracts
large numbers to get small ones, so it loses digits for points that are close together and far from the
origin. The functions here move the origin into the data, and redo by plain subtraction what is in doubt.
"""

from collections.abc import Iterator

import numpy as np

from lib.checks import Floats, Indices, Numbers
from lib.fast.blocks import NARROW, for_blocks, row_blocks, squared_norms
from lib.fast.threads import in_parallel


def distances_to_own(X: Numbers, centres: Floats, labels: Indices) -> Floats:
    """‖xᵢ − c‖² for each row and the one centre that its label names."""
    result = np.empty(len(X))

    def fill(block: slice) -> None:
        result[block] = squared_norms(offsets_from_own(X[block], centres, labels[block]))

    for_blocks(fill, *X.shape)
    return result


def offsets_from_own(X: Numbers, centres: Floats, labels: Indices) -> Floats:
    """xᵢ − c for each row and the centre that its label names."""
    own = centres.take(labels, axis=0)
    return np.subtract(X.astype(np.float64, copy=False), own, out=own)


class Ruler:
    """Measures squared distances from some centres, good to about nine digits."""

    def __init__(self, centres: Floats) -> None:
        self.centres, self._origin = centres, middle(centres[:: len(centres) // 64 + 1])
        moved = centres - self._origin
        # Two more columns fold both norms into the product.
        self._left = np.ones((len(centres), centres.shape[1] + 2))
        self._left[:, :-2], self._left[:, -2] = -2 * moved, squared_norms(moved)

    def __call__(self, X: Numbers) -> Floats:
        """‖xᵢ − cⱼ‖² as a (k, rows) array, for a block of rows."""
        n, d = X.shape
        right = np.empty((n, d + 2), order="F" if d <= NARROW else "C")
        norms = squared_norms(np.subtract(X, self._origin, out=right[:, :-2]))
        right[:, -2], right[:, -1] = 1, norms
        distances = self._left @ right.T
        if distances.min() >= 1e-6 * norms.max():
            return distances
        cancelled = np.flatnonzero(distances < 1e-6 * norms)
        for part in row_blocks(len(cancelled), d):
            j, i = np.divmod(cancelled[part], n)
            distances[j, i] = squared_norms(X[i] - self.centres[j])
        return distances


def distance_blocks(centres: Floats, X: Numbers) -> Iterator[tuple[slice, Floats]]:
    """Each block of X's rows with its (k, rows) squared distances."""
    measure = Ruler(centres)
    for block in row_blocks(len(X), max(centres.shape)):
        yield block, measure(X[block])


def expanded_distances(centres: Floats, X: Numbers) -> Floats:
    """‖xᵢ − cⱼ‖² as one (k, n) array. Equal points are at distance exactly zero."""
    measure, result = Ruler(centres), np.empty((len(centres), len(X)))
    width = max(centres.shape)
    for_blocks(lambda block: np.copyto(result[:, block], measure(X[block])), len(X), width)
    return result


def gaussian_tiles(X: Floats, sigma: float, side: int = 256) -> Floats:
    """exp(−‖xᵢ − xⱼ‖² / 2σ²) for i ≠ j. Each tile above the diagonal is mirrored below it."""
    W = np.empty((len(X), len(X)))

    def fill(start: int) -> None:
        measure = Ruler(X[(rows := slice(start, start + side))])
        for first in range(start, len(X), side):
            tile = measure(X[(columns := slice(first, first + side))])
            np.exp(np.multiply(tile, max(-0.5 / sigma / sigma, -1e308), out=tile), out=tile)
            tile = np.minimum(tile, tile.T) if first == start else tile
            W[rows, columns], W[columns, rows] = tile, tile.T

    in_parallel(fill, range(0, len(X), side))
    np.fill_diagonal(W, 0)
    return W


def middle(points: Numbers) -> Floats:
    """A median of each column: unlike the mean, it is not dragged away by one remote point."""
    return np.sort(points, axis=0)[len(points) // 2].astype(np.float64)
