"""The nearest training rows of new rows: SciPy's k-d tree in few columns, and else matrix products.

Friedman, Bentley and Finkel, "An algorithm for finding best matches in logarithmic expected time", 1977.
"""

import numpy as np
from scipy.spatial import KDTree

from lib.checks import Floats, Indices
from lib.fast.distances import Ruler
from lib.fast.nearest_neighbours import search
from lib.fast.threads import in_parallel

GROUP = 16  # rows


def query(rows: Floats, k: int, new: Floats | None) -> tuple[Floats, Indices]:
    """What `lib.anomaly.neighbours.nearest_rows` returns."""
    if new is None:
        return search(rows, k)
    n, d = rows.shape
    if d <= 9 or n <= GROUP * k:
        tree, ranks = KDTree(rows, 32, balanced_tree=False), list(range(1, k + 1))
        blocks = np.array_split(new, len(new) // 1024 + 1)
        found = in_parallel(lambda block: tree.query(block, ranks), blocks)
    else:
        ruler, blocks = Ruler(rows), np.array_split(new, len(new) // 64 + 1)
        found = in_parallel(lambda block: _smallest(ruler(block), k), blocks)
    distances, nearest = zip(*found, strict=True)
    return np.vstack(distances), np.vstack(nearest)


def _smallest(squared: Floats, k: int) -> tuple[Floats, Indices]:
    """The k least entries of a column all lie in the k groups of entries with the least minima."""
    n, size = squared.shape
    groups = n // GROUP
    least = squared[: groups * GROUP].reshape(GROUP, groups, size).min(axis=0)
    best = np.argpartition(least.T, k - 1)[:, :k]
    ungrouped = np.tile(np.arange(groups * GROUP, n), (size, 1))
    places = np.hstack([*(best + groups * j for j in range(GROUP)), ungrouped])
    values = np.take_along_axis(squared.T, places, axis=1)
    order = np.argsort(values)[:, :k]
    return np.take_along_axis(values, order, 1) ** 0.5, np.take_along_axis(places, order, 1)
