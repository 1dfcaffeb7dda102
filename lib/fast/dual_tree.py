"""Kernel sums that skip whole boxes of far centres, after Gray and Moore's dual trees (2003).

One k-d tree groups the rows and another the centres. What is skipped changes no sum's first nine digits.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from lib.checks import Floats, Indices
from lib.fast.blocks import squared_norms
from lib.fast.distances import distance_blocks
from lib.fast.threads import in_parallel
from lib.progress import counted

GROUP, BOX = 128, 32  # the most rows, and centres, in a leaf
GROUPS_AT_ONCE = 64  # between reports of progress
MOST_COLUMNS = 10  # with more, few boxes are far enough to skip
TOLERANCE = 1e-9


def pruned_kernel_sum(X: Floats, centres: Floats, bandwidth: float) -> Floats:
    """ln Σᵢ exp(−‖x − cᵢ‖² / 2σ²) for each row x."""
    # A centre that is this much farther than the nearest one, in squared distance, adds nothing.
    margin = 2 * bandwidth**2 * np.log(len(centres) / TOLERANCE)
    if len(X) < 2 * GROUP or X.shape[1] > MOST_COLUMNS:
        boxes, groups = None, np.array_split(np.arange(len(X)), len(X) // GROUP + 1)
    else:
        boxes, groups = _Boxes(centres), list(_leaves(cKDTree(X, GROUP).tree))
    sums = np.full(len(X), -np.inf)

    def fill(group: Indices) -> None:
        rows = X[group]
        near = boxes.in_reach(rows, margin) if boxes else centres
        for _, terms in distance_blocks(rows, near):
            least = terms.min(axis=1)
            terms -= least[:, None]
            np.minimum(terms, margin, out=terms)
            terms *= -0.5 / bandwidth**2
            block = np.log(np.exp(terms, out=terms).sum(axis=1)) - least / 2 / bandwidth**2
            sums[group] = np.logaddexp(sums[group], block)

    for first in counted(range(0, len(groups), GROUPS_AT_ONCE), "batch"):
        in_parallel(fill, groups[first : first + GROUPS_AT_ONCE])
    return sums


class _Boxes:
    """The centres in compact groups, each within a box."""

    def __init__(self, centres: Floats) -> None:
        self.tree = cKDTree(centres, BOX)
        self.sizes = np.array([len(leaf) for leaf in _leaves(self.tree.tree)])
        self.ordered, firsts = centres[self.tree.indices], self.sizes.cumsum() - self.sizes
        self.lows = np.asfortranarray(np.minimum.reduceat(self.ordered, firsts))
        self.highs = np.asfortranarray(np.maximum.reduceat(self.ordered, firsts))

    def in_reach(self, points: Floats, margin: float) -> Floats:
        """The centres that matter to any of these points."""
        reach = self.tree.query(points, eps=1)[0].max() ** 2 + margin
        low, high = points.min(axis=0), points.max(axis=0)
        gaps = np.maximum(np.maximum(self.lows - high, low - self.highs), 0)
        near = squared_norms(gaps) <= reach * (1 + TOLERANCE)
        return self.ordered.compress(np.repeat(near, self.sizes), axis=0)


def _leaves(node: Any) -> Iterator[Indices]:
    """The rows in each leaf of a k-d tree, which halves them across their widest column."""
    if node.lesser is None:
        yield node.indices
    else:
        yield from _leaves(node.lesser)
        yield from _leaves(node.greater)
