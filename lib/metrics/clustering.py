"""Scores for a clustering: against known classes, or from the distances alone."""

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, as_labels, as_matrix
from lib.distances import squared_distances

# The number of subtractions above which it pays to measure each pair of rows only once.
LARGE_JOB = 2**21


def contingency(classes: ArrayLike, labels: ArrayLike) -> Indices:
    """How many rows each class (down) shares with each cluster (across), both in sorted order."""
    down, across = _paired_codes(classes, labels)
    table = np.zeros((down.max() + 1, across.max() + 1), np.intp)
    np.add.at(table, (down, across), 1)
    return table


def adjusted_rand_index(classes: ArrayLike, labels: ArrayLike) -> float:
    """Agreement on which pairs of rows belong together: 1 if the groups are the same, about 0 by chance."""
    down, across = _paired_codes(classes, labels)
    together_in_both = _pairs_together(down * len(down) + across)
    in_classes, in_clusters = _pairs_together(down), _pairs_together(across)
    if together_in_both == in_classes == in_clusters:
        return 1.0
    by_chance = in_classes * in_clusters / (len(down) * (len(down) - 1) // 2)
    return (together_in_both - by_chance) / ((in_classes + in_clusters) / 2 - by_chance)


def silhouette_values(X: ArrayLike, labels: ArrayLike) -> Floats:
    """s = (b − a) / max(a, b) for each row, and 0 for a row that is alone in its cluster.

    a is the row's mean distance to the rest of its cluster, and b its mean distance
    to the nearest other cluster. The time grows as n².
    """
    X = as_matrix(X)
    codes = _codes(labels, "labels", len(X))
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        raise ValueError(
            "labels names one cluster, and the silhouette compares at least two."
        )
    if len(X) * X.size > LARGE_JOB:
        from lib.fast.silhouette import tiled_mean_distances

        within, between = tiled_mean_distances(X, codes, sizes)
    else:
        within, between = mean_distances(X, codes, sizes)
    larger = np.maximum(within, between)
    defined = (sizes[codes] > 1) & (larger > 0)
    return np.divide(between - within, larger, out=np.zeros(len(X)), where=defined)


def mean_distances(X: Floats, codes: Indices, sizes: Indices) -> tuple[Floats, Floats]:
    """Each row's mean distance to the rest of its own cluster, and to the nearest other one."""
    is_member = codes[:, None] == np.arange(len(sizes))
    totals = np.sqrt(squared_distances(X, X)) @ is_member
    within = totals[is_member] / np.maximum(sizes[codes] - 1, 1)
    between = np.where(is_member, np.inf, totals / sizes).min(axis=1)
    return within, between


def silhouette(X: ArrayLike, labels: ArrayLike) -> float:
    """The mean of the rows' silhouette values, between −1 and 1."""
    return float(silhouette_values(X, labels).mean())


def _codes(labels: ArrayLike, name: str, rows: int | None = None) -> Indices:
    return np.unique(as_labels(labels, name, rows), return_inverse=True)[1]


def _paired_codes(classes: ArrayLike, labels: ArrayLike) -> tuple[Indices, Indices]:
    down = _codes(classes, "classes")
    return down, _codes(labels, "labels", len(down))


def _pairs_together(codes: Indices) -> int:
    sizes = np.unique(codes, return_counts=True)[1]
    return int(np.sum(sizes * (sizes - 1) // 2))
