"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996): a cluster is a connected dense region."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib.checks import Floats, Indices, as_count, as_matrix, as_positive
from lib.distances import LARGE_JOB, squared_distances

NOISE = -1
TREE_COLUMNS = 10  # with more, a k-d tree excludes too few pairs to beat a matrix product
MOST_PAIRS = 200_000_000  # about 8 GB


@dataclass(frozen=True, eq=False)
class DensityClustering:
    """Each row's cluster in `labels`, with −1 for noise, and whether it `is_core`.

    Lesson: chapters/kmeans/other-ways.ipynb
    >>> dbscan([[0], [1], [2], [9]], 1, 3).is_core.tolist()
    [False, True, False, False]
    """

    labels: Indices
    is_core: NDArray[np.bool_]


def dbscan(X: ArrayLike, radius: float, min_points: int = 5) -> DensityClustering:
    """xᵢ is a core point if ‖xᵢ − xⱼ‖ ≤ radius for `min_points` rows j, counting i.

    A cluster grows from a core point to its neighbours, and on from those that are core.

    Lesson: chapters/kmeans/other-ways.ipynb
    >>> dbscan([[0], [1], [2], [9]], radius=1, min_points=3).labels.tolist()
    [0, 0, 0, -1]
    """
    X, radius = as_matrix(X), as_positive(radius, "radius")
    min_points = as_count(min_points, "min_points")
    if len(X) * X.size > LARGE_JOB:
        return by_components(close_pairs(X, radius), len(X), min_points)
    is_near = squared_distances(X, X) <= radius * radius
    is_core, labels = is_near.sum(axis=1) >= min_points, np.full(len(X), NOISE)
    for first in np.flatnonzero(is_core):
        if labels[first] == NOISE:
            reached, cluster = is_near[first], labels.max() + 1
            while (is_new := reached & (labels == NOISE)).any():
                labels[is_new] = cluster
                reached = is_near[is_new & is_core].any(axis=0)
    return DensityClustering(labels, is_core)


def by_components(pairs: Indices, n: int, min_points: int) -> DensityClustering:
    """The same labels from the (pairs, 2) neighbours, by SciPy's connected components."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    is_core = np.bincount(pairs.ravel(), minlength=n) + 1 >= min_points
    i, j = pairs.T.astype(np.int32)
    core_i, core_j = is_core[i], is_core[j]
    both = core_i & core_j
    graph = coo_array((np.ones(both.sum()), (i[both], j[both])), (n, n))
    graph.has_canonical_format = True  # no pair is repeated, so SciPy need not sort them
    labels, components = np.full(n, n), connected_components(graph, directed=False)[1]
    labels[is_core] = np.unique(components[is_core], return_inverse=True)[1]
    for border, core, chosen in [(i, j, core_j & ~both), (j, i, core_i & ~both)]:
        np.minimum.at(labels, border[chosen], labels[core[chosen]])
    return DensityClustering(np.where(labels < n, labels, NOISE), is_core)


def close_pairs(X: Floats, radius: float) -> Indices:
    """Each pair of rows that are within the radius, once."""
    n, limit = len(X), radius * radius
    if n * n / 2 > MOST_PAIRS:
        i, j = np.random.default_rng(0).integers(n, size=(2, n))
        count = np.sum(((X[i] - X[j]) ** 2).sum(axis=1)[i != j] <= limit) * n / 2
        if count > MOST_PAIRS:
            raise ValueError(
                f"About {count:.0e} pairs of rows are within radius={radius:g}, and at most "
                f"{MOST_PAIRS:.0e} fit in memory. Lower the radius, or use a sample."
            )
    return by_tree(X, radius) if X.shape[1] <= TREE_COLUMNS else by_products(X, limit)


def by_tree(X: Floats, radius: float) -> Indices:
    """The pairs within each half of the rows, and across the halves, each on a thread."""
    from scipy.spatial import KDTree

    from lib.fast.threads import in_parallel

    x = X[:, X.std(axis=0).argmax()]
    halves = np.array_split(x.argpartition(len(X) // 2), 2)
    trees = in_parallel(lambda rows: KDTree(X[rows], 24, balanced_tree=False), halves)

    def pairs(sides: tuple[int, int]) -> Indices:
        a, b = sides
        if a == b:
            return halves[a][trees[a].query_pairs(radius, output_type="ndarray")]
        found = trees[a].sparse_distance_matrix(trees[b], radius, output_type="ndarray")
        return np.column_stack([halves[a][found["i"]], halves[b][found["j"]]])

    return np.concatenate(in_parallel(pairs, [(0, 1), (0, 0), (1, 1)]))


def by_products(X: Floats, limit: float, side: int = 512) -> Indices:
    """The pairs whose squared distance is within the limit, one tile of the matrix at a time."""
    from lib.fast.distances import Ruler
    from lib.fast.threads import in_parallel

    def onward(start: int) -> Indices:
        measure, found = Ruler(X[start : start + side]), []
        for first in range(start, len(X), side // 2):
            tile = measure(X[first : first + side // 2])
            i, j = np.divmod(np.flatnonzero(tile <= 1.0001 * limit), tile.shape[1])
            squared, i, j = tile[i, j], i + start, j + first
            again = squared >= 0.9999 * limit  # the product rounds
            squared[again] = ((X[i[again]] - X[j[again]]) ** 2).sum(axis=1)
            found.append(np.column_stack([i, j])[(squared <= limit) & (i < j)])
        return np.concatenate(found)

    return np.concatenate(in_parallel(onward, range(0, len(X), side)))
