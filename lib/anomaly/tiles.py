"""Spare a kernel sum the centres that are too far away to change its first ten digits."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from lib.checks import Floats, Indices
from lib.fast.blocks import squared_norms
from lib.fast.threads import in_parallel
from lib.progress import counted

TILE, LEAF = 128, 32
TILES_AT_ONCE = 64  # between reports of progress
# With fewer pairs or more columns than these, looking for far centres costs more than it saves.
FEWEST_PAIRS, MOST_COLUMNS = 2_000_000, 10


def in_tiles(
    kernel_sum: Callable[[Floats, Floats], Floats], points: Floats, centres: Floats
) -> Floats:
    """kernel_sum(points, centres) for a kernel of unit width, a group of points at a time."""
    m, (n, d) = len(points), centres.shape
    if m < 2 * TILE or m * n < FEWEST_PAIRS or d > MOST_COLUMNS:
        boxes, tiles = None, np.array_split(np.arange(m), m // TILE + 1)
    else:
        boxes, tiles = _Boxes(centres), list(_leaves(cKDTree(points, TILE).tree))
    sums = np.empty(m)

    def fill(tile: Indices) -> None:
        group = points[tile]
        sums[tile] = kernel_sum(group, boxes.in_reach(group) if boxes else centres)

    for first in counted(range(0, len(tiles), TILES_AT_ONCE), "batch"):
        in_parallel(fill, tiles[first : first + TILES_AT_ONCE])
    return sums


class _Boxes:
    """The centres in compact groups, each within a box."""

    def __init__(self, centres: Floats) -> None:
        self.tree = cKDTree(centres, LEAF)
        self.sizes = np.array([len(leaf) for leaf in _leaves(self.tree.tree)])
        self.ordered, firsts = centres[self.tree.indices], self.sizes.cumsum() - self.sizes
        self.lows = np.asfortranarray(np.minimum.reduceat(self.ordered, firsts))
        self.highs = np.asfortranarray(np.maximum.reduceat(self.ordered, firsts))

    def in_reach(self, points: Floats) -> Floats:
        """The centres that matter to any of these points."""
        nearest = self.tree.query(points, eps=1)[0].max()
        # Beyond this squared distance, all n terms together are 1e-10 of a near centre's term.
        reach = nearest**2 + 2 * np.log(len(self.ordered) * 1e10)
        low, high = points.min(axis=0), points.max(axis=0)
        gaps = np.maximum(np.maximum(self.lows - high, low - self.highs), 0)
        near = squared_norms(gaps) <= reach * (1 + 1e-9)
        return self.ordered.compress(np.repeat(near, self.sizes), axis=0)


def _leaves(node: Any) -> Iterator[Indices]:
    """The rows in each leaf of a k-d tree, which halves them across their widest column."""
    if node.lesser is None:
        yield node.indices
    else:
        yield from _leaves(node.lesser)
        yield from _leaves(node.greater)
