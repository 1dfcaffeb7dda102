"""What the graph cannot decide: where remote points belong, and which components to join."""

import numpy as np

from lib.checks import Floats, Indices
from lib.kmeans import assign


def spare_clusters(eigenvalues: Floats, groups: Indices) -> int:
    """How many of k clusters go to remote groups: the rest needs the j with the largest νⱼ₊₁ / νⱼ."""
    values = np.maximum(eigenvalues, 1e-13)
    # Along one long cluster the ratio reaches 4. So 5 is a clear gap, and so is one after 0.
    ratios = np.where(values[:-1] > 1e-13, np.minimum(values[1:] / values[:-1], 5), 5)
    ratios[0] = 2.25  # ν₁ is always 0. Within one round cluster the ratio reaches 2.
    return min(int(ratios[::-1].argmax()), len(np.unique(groups)) - 1)


def single_linkage(X: Floats, groups: Indices, k: int) -> Indices:
    """Join the two groups with the narrowest gap until k are left. Group 0 gets the label 0."""
    if k == 1:
        return np.zeros(len(X), np.intp)
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    sample = np.union1d(np.arange(0, len(X), len(X) // 8000 + 1), first)
    X, left = X[sample], groups[sample]
    # Prim's method: always visit the nearest group next.
    order, gaps, reach = [0], [np.inf], np.full(len(X), np.inf)
    while (is_left := left != order[-1]).any():
        visited, X, left = X[~is_left], X[is_left], left[is_left]
        squared = ((X - visited[assign(X, visited)]) ** 2).sum(axis=1)
        reach = np.minimum(reach[is_left], squared)
        order.append(left[reach.argmin()])
        gaps.append(reach.min())
    # Each cluster is a run of that order, and starts at one of the k widest gaps.
    starts = np.isin(range(len(gaps)), np.argsort(np.negative(gaps), kind="stable")[:k])
    return (np.cumsum(starts) - 1)[np.argsort(order)][groups]
