"""Exact nearest neighbours: a k-d tree in few dimensions, and filter-and-refine search in many.

Friedman, Bentley and Finkel, "An algorithm for finding best matches in logarithmic expected time", 1977.
Seidl and Kriegel, "Optimal multi-step k-nearest neighbor search", 1998.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from lib.checks import Floats, Indices, Numbers
from lib.fast.blocks import row_blocks, squared_norms, take_rows
from lib.fast.distances import middle
from lib.fast.threads import in_parallel

SCORES_AT_ONCE, MOST_LAYERS = 2**20, 16

Neighbours = tuple[Floats, Indices]  # distances and row numbers, nearest first


def search(X: Floats, count: int, new: Floats | None = None) -> Neighbours:
    """The `count` rows of X that are nearest to each new row, or else to each row among the others."""
    queries, wanted = (X, count + 1) if new is None else (new, count)
    n, columns = X.shape
    # Each further column about doubles a tree's work, and each doubling of n that of products.
    if columns <= 5 or n > 2 ** (columns + 8):
        tree = KDTree(X, 10 if columns <= 3 else 32, balanced_tree=False)
        find, step = lambda block: tree.query(queries[block], range(1, wanted + 1)), 1024
    else:
        find = _by_products(X, queries, wanted)
        step = min(max(SCORES_AT_ONCE // n, 64), 256)

    def others(start: int) -> Neighbours:
        distances, rows = find(slice(start, min(start + step, len(queries))))
        if new is not None:
            return distances, rows
        is_other = rows != start + np.arange(len(rows))[:, None]
        is_other[is_other.all(axis=1), -1] = False  # its copies crowded the row itself out
        return distances[is_other].reshape(-1, count), rows[is_other].reshape(-1, count)

    distances, rows = zip(*in_parallel(others, range(0, len(queries), step)), strict=True)
    return np.vstack(distances), np.vstack(rows)


def _by_products(X: Floats, queries: Floats, count: int) -> Callable[[slice], Neighbours]:
    """Shortlist with rounded scores, then measure by subtraction. A tie goes to the lowest row."""
    n, origin = len(X), middle(X[:: len(X) // 64 + 1])
    centred, asked = X - origin, queries - origin
    unit = max(np.abs(centred).max(), np.abs(asked).max()) or 1
    centred /= unit
    # Each row becomes (x, ‖x‖²), and they are dealt into layers. Remote rows fill the last.
    layers = min(max(n // (8 * count), 1), MOST_LAYERS)
    lifted = np.zeros((n + -n % layers, X.shape[1] + 1))
    lifted[:n, :-1], lifted[:n, -1], lifted[n:, -1] = centred, squared_norms(centred), 1e30
    rounded = lifted.astype(np.float32) if np.median(lifted[:, -1]) > 1e-24 else lifted

    def find(block: slice) -> Neighbours:
        size = len(points := asked[block] / unit)
        own, other = _shortlist(rounded, layers, points, count)
        if len(own) > 8 * count * size:
            own, other = _shortlist(lifted, layers, points, count)
        squared = np.empty(len(own))
        for part in row_blocks(len(own), X.shape[1]):
            differences = take_rows(X, other[part])
            differences -= take_rows(queries[block], own[part])
            squared[part] = squared_norms(differences)
        order = np.lexsort((squared, own.astype(np.int16)))  # short integers sort faster
        chosen = order[own[order].searchsorted(np.arange(size))[:, None] + np.arange(count)]
        return np.sqrt(squared[chosen]), other[chosen]

    return find


def _shortlist(
    lifted: Numbers, layers: int, points: Floats, count: int
) -> tuple[Indices, Indices]:
    """Pairs (point, row of X), sure to hold each one's nearest `count` rows, in X's order."""
    queries = np.column_stack([-2 * points, np.ones(len(points))]).astype(lifted.dtype)
    scores = lifted.reshape(layers, -1, lifted.shape[1]) @ queries.T
    # The only pass over all the scores. Later, only places with a low enough one are looked at.
    least = scores.min(axis=0)
    # `count` groups each have a score at or below this bound, and it needs no full sort.
    groups = min(8 * count, len(least))
    lows = least[: len(least) // groups * groups].reshape(-1, groups, len(queries)).min(0)
    bound = np.sort(lows.T)[:, count - 1]
    # Widen it by the most that rounding, and then underflow, can move a score.
    limits = np.finfo(lifted.dtype)
    bound += (
        4 * (lifted.shape[1] + 6) * limits.eps * (5 * squared_norms(points) + np.abs(bound))
    )
    bound += limits.tiny / limits.eps
    near = np.flatnonzero(least <= bound)
    place, own = np.divmod(near, len(queries))
    is_near = scores.reshape(layers, -1).take(near, axis=1) <= bound[own]
    layer, hit = np.divmod(np.flatnonzero(is_near), len(near))
    return own[hit], layer * len(least) + place[hit]
