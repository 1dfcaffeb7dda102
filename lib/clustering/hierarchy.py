"""Agglomerative clustering, with the updates of Lance and Williams (1967)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.adjacency import in_order_of_appearance
from lib.checks import Floats, Indices, as_cluster_count, as_matrix
from lib.distances import squared_distances

LINKAGES = ("single", "complete", "average", "ward")
LARGE_TREE = 400  # rows, above which n³ steps take too long: SciPy needs only n²
FEW_COLUMNS = 12  # with more, a matrix product is quicker than subtracting
MOST_ROWS = 30_000  # SciPy holds two copies of the distances, which is then 7 GB


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Row t of `merges` is (a, b, height, size): clusters a and b become cluster n + t.

    Clusters 0 to n − 1 are the single rows. This is SciPy's linkage matrix.

    Lesson: chapters/kmeans/other-ways.ipynb
    >>> agglomerate([[0], [9], [2]]).cut(2).tolist()
    [0, 1, 0]
    """

    merges: Floats

    def cut(self, k: int) -> Indices:
        """The labels after n − k merges. Row 0 is in cluster 0, the next new one is 1, …."""
        n = len(self.merges) + 1
        pairs, owner = self.merges[:, :2].astype(int), np.arange(2 * n - 1)
        # From the last of those merges back to the first, both parts take the label of their union.
        for t in reversed(range(n - as_cluster_count(k, n))):
            owner[pairs[t]] = owner[n + t]
        return in_order_of_appearance(owner[:n])


def agglomerate(X: ArrayLike, linkage: str = "ward") -> Hierarchy:
    """From single rows, merge the clusters (A, B) = argmin D(A, B) until one is left.

    Lesson: chapters/kmeans/other-ways.ipynb
    >>> agglomerate([[0], [2], [9]], "single").merges.tolist()
    [[0.0, 1.0, 2.0, 2.0], [2.0, 3.0, 7.0, 3.0]]
    """
    X = as_job(X, linkage)
    if (n := len(X)) > LARGE_TREE:
        from scipy.cluster import hierarchy

        return Hierarchy(hierarchy.linkage(pair_distances(X), linkage))
    D = np.sqrt(squared_distances(X, X))
    np.fill_diagonal(D, np.inf)
    numbers, sizes, merges = np.arange(n), np.ones(n), np.empty((n - 1, 4))
    for t in range(n - 1):
        a, b = sorted(divmod(int(D.argmin()), n))
        merges[t] = *sorted(numbers[[a, b]]), D[a, b], sizes[a] + sizes[b]
        D[a] = D[:, a] = distances_to_union(D, sizes, a, b, linkage)
        D[b] = D[:, b] = D[a, a] = np.inf  # the union takes a's place, and b is gone
        numbers[a], sizes[a] = n + t, sizes[a] + sizes[b]
    return Hierarchy(merges)


def distances_to_union(D: Floats, sizes: Floats, a: int, b: int, linkage: str) -> Floats:
    """D(A ∪ B, C) for every cluster C, from the distances before the merge."""
    n_a, n_b, n_c = sizes[a], sizes[b], sizes
    if linkage == "single":
        return np.minimum(D[a], D[b])
    if linkage == "complete":
        return np.maximum(D[a], D[b])
    if linkage == "average":
        return (n_a * D[a] + n_b * D[b]) / (n_a + n_b)
    total = (n_a + n_c) * D[a] ** 2 + (n_b + n_c) * D[b] ** 2 - n_c * D[a, b] ** 2
    return np.sqrt(total / (n_a + n_b + n_c))


def pair_distances(X: Floats) -> Floats:
    """‖xᵢ − xⱼ‖ for each pair i < j, in the order that SciPy takes them."""
    from scipy.spatial.distance import pdist

    if X.shape[1] <= FEW_COLUMNS:
        return pdist(X)
    distances, end = np.empty(len(X) * (len(X) - 1) // 2), 0
    for first in range(0, len(X), 256):
        for i, row in enumerate(squared_distances(X[first : first + 256], X[first:])):
            start, end = end, end + len(row) - i - 1
            np.sqrt(row[i + 1 :], out=distances[start:end])
    return distances


def as_job(X: ArrayLike, linkage: str) -> Floats:
    """X, checked, if the linkage is known and the distances fit in memory."""
    if not isinstance(linkage, str) or linkage not in LINKAGES:
        raise ValueError(f"linkage must be one of {', '.join(LINKAGES)}, not {linkage!r}.")
    if len(X := as_matrix(X)) > MOST_ROWS:
        raise ValueError(
            f"X has {len(X):,} rows, but a hierarchy needs the distance of every pair, and "
            f"takes at most {MOST_ROWS:,}. Use a sample, or the centroids of a k-means fit."
        )
    return X
