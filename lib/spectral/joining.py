"""When a neighbour graph has more islands than there are clusters, it cannot say which belong together."""

import numpy as np

from lib.checks import Floats, Indices
from lib.fast.distances import distances_to_own
from lib.kmeans import assign, update
from lib.spectral.neighbours import nearest_neighbours

# Gaps are measured between about this many rows, spread evenly over the islands.
SAMPLE = 8000
# Islands this many times farther apart than they are wide are really repeats of single points.
CLUMPED = 10


def join_nearest(X: Floats, islands: Indices, k: int) -> Indices:
    """Join the two islands with the narrowest gap until k groups are left (single linkage)."""
    order, gaps = _spanning_order(X, islands)
    # Each group is a run of Prim's order, and starts at one of the k − 1 widest gaps.
    starts = np.zeros(len(order), np.intp)
    starts[np.argsort(-gaps, kind="stable")[:k]] = 1
    return (np.cumsum(starts) - 1)[np.argsort(order)][islands]


def clump_centres(X: Floats, islands: Indices) -> Floats | None:
    """The islands' means, if every island is a speck beside the usual gap; otherwise None."""
    centres = update(X, islands, islands.max() + 1)
    usual_gap = np.median(nearest_neighbours(centres, 1).distances) ** 2
    return (
        centres
        if CLUMPED**2 * distances_to_own(X, centres, islands).max() < usual_gap
        else None
    )


def _spanning_order(X: Floats, islands: Indices) -> tuple[Indices, Floats]:
    """Prim's method: visit the nearest island next. Gives the order, and each squared gap crossed."""
    kept = np.union1d(
        np.arange(0, len(X), len(X) // SAMPLE + 1), np.unique(islands, return_index=True)[1]
    )
    X, islands = X[kept], islands[kept]
    order, gaps, reach = [0], [np.inf], np.full(len(X), np.inf)
    while (is_left := islands != order[-1]).any():
        visited, X, islands = X[~is_left], X[is_left], islands[is_left]
        reach = np.minimum(reach[is_left], distances_to_own(X, visited, assign(X, visited)))
        order.append(islands[reach.argmin()])
        gaps.append(reach.min())
    return np.array(order), np.array(gaps)
