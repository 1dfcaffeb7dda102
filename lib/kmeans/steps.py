"""The objective, and the two steps that lower it."""

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import (
    Floats,
    Indices,
    Numbers,
    as_cluster_count,
    as_labels,
    as_matrix,
    as_points,
)
from lib.distances import squared_distances
from lib.fast.distances import distances_to_own
from lib.kmeans.cloud import Cloud
from lib.kmeans.sums import ClusterSums


def inertia(X: ArrayLike, centroids: ArrayLike, labels: ArrayLike) -> float:
    """J = Σᵢ ‖xᵢ − μ_c(i)‖², for X (n, d), centroids (k, d) and labels (n,)."""
    X, centroids = points_and_centroids(X, centroids)
    return float(
        distances_to_own(
            X, centroids, _cluster_numbers(labels, len(X), len(centroids))
        ).sum()
    )


def assign(X: ArrayLike, centroids: ArrayLike) -> Indices:
    """The assignment step: c(i) = argminⱼ ‖xᵢ − μⱼ‖². A tie goes to the lowest j."""
    X, centroids = points_and_centroids(X, centroids)
    return Cloud(X).nearest(centroids).labels


def update(X: ArrayLike, labels: ArrayLike, k: int) -> Floats:
    """The update step: μⱼ is the mean of the points with label j."""
    X = as_points(X)
    k = as_cluster_count(k, len(X))
    labels = _cluster_numbers(labels, len(X), k)
    sums = ClusterSums(X, labels, k)
    return refill_empty(X, labels, sums.means, sums.sizes)


def refill_empty(X: Numbers, labels: Indices, means: Floats, sizes: Indices) -> Floats:
    """Give each empty cluster the point that is farthest from its own centroid."""
    if sizes.all():
        return means
    centroids = means.copy()
    errors = distances_to_own(X, centroids, labels)
    for j in np.flatnonzero(sizes == 0):
        if errors.max() == 0:
            raise too_few_distinct(X, len(centroids))
        centroids[j] = X[errors.argmax()]
        errors = np.minimum(errors, squared_distances(centroids[[j]], X)[0])
    return centroids


def too_few_distinct(X: Numbers, k: int) -> ValueError:
    """The error for data that cannot fill k clusters."""
    distinct = len(np.unique(X, axis=0))
    if distinct >= k:
        return ValueError(
            f"k is {k}, but some rows of X differ by too little for float64 to tell them apart. "
            "Ask for fewer clusters, or subtract a large offset first."
        )
    return ValueError(
        f"k is {k}, but X has only {distinct} distinct rows. Ask for at most {distinct} clusters."
    )


def points_and_centroids(X: ArrayLike, centroids: ArrayLike) -> tuple[Numbers, Floats]:
    """Both arguments checked, and with the same number of columns."""
    X = as_points(X)
    return X, as_matrix(centroids, "centroids", columns=X.shape[1])


def _cluster_numbers(labels: ArrayLike, rows: int, k: int) -> Indices:
    labels = as_labels(labels, rows=rows)
    whole = labels.dtype.kind in "biu" or (
        labels.dtype.kind == "f" and (labels == labels.round()).all()
    )
    if not whole or labels.min() < 0 or labels.max() >= k:
        raise ValueError(
            f"labels must be whole numbers from 0 to {k - 1}: one for each of the {k} clusters."
        )
    return labels.astype(np.intp, copy=False)
