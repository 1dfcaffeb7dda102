"""What the graph cannot decide: where remote points belong, and which components to join."""

import numpy as np

from lib.adjacency import eigenpairs
from lib.checks import Floats, Indices
from lib.kmeans import assign


def spare_clusters(eigenvalues: Floats, groups: Indices) -> int:
    """k − j clusters are left for remote groups, if the main rows need the j with the largest νⱼ₊₁ / νⱼ."""
    values = np.maximum(eigenvalues, 1e-13)
    # Along one long cluster the ratio reaches 4. So 5 is a clear gap, and so is one after 0.
    ratios = np.where(values[:-1] > 1e-13, np.minimum(values[1:] / values[:-1], 5), 5)
    ratios[0] = 2.25  # ν₁ is always 0. Within one round cluster the ratio reaches 2.
    return min(int(ratios[::-1].argmax()), len(np.unique(groups)) - 1)


def extended(
    X: Floats, groups: Indices, spare: int, labels: Indices, rows: Floats
) -> tuple[Indices, Floats]:
    """Extend the main rows' fit to X. A remote row gets a spare cluster, or copies the nearest main row."""
    own = single_linkage(X, groups, spare + 1)  # each row's spare cluster, or 0 for none
    nearest = np.cumsum(groups == 0) - 1  # a main row's place among the main rows
    nearest[groups > 0] = assign(X[groups > 0], X[groups == 0])
    rows = np.c_[rows[nearest] * (own == 0)[:, None], np.eye(spare + 1)[own, 1:]]
    return np.where(own > 0, labels.max() + own, labels[nearest]), rows


def eigenvalues(W: Floats, groups: Indices, of_main: Floats) -> Floats:
    """The whole graph's first eigenvalues. Parts that no edge joins each keep their own."""
    count, remote = len(of_main), W[groups > 0]
    if remote[:, groups == 0].any():
        return eigenpairs(W, count)[0]
    return np.sort([*of_main, *eigenpairs(remote[:, groups > 0], count)[0]])[:count]


def single_linkage(X: Floats, groups: Indices, k: int) -> Indices:
    """Join the two groups with the narrowest gap until k are left. Group 0 gets the label 0."""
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
