"""Two ways out of a local minimum: move whole centroids, or move single points.

The first follows Fritzke's "breathing k-means"; the second uses Hartigan's rule.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lib.checks import Floats, Indices, Numbers, Seed, as_count, as_generator
from lib.fast.blocks import squared_norms
from lib.fast.distances import distances_to_own, for_distances
from lib.kmeans.cloud import Cloud, Data, as_cloud
from lib.kmeans.iteration import UNTIL_DONE, Clustering, advance, lloyd
from lib.kmeans.seeding import ascending, draw_by_weight

# Enough to tell a good move from a bad one; the search's winner is run to convergence afterwards.
SETTLING_UPDATES = 8
# A breath that saves less than this share of the inertia counts as a failure.
WORTHWHILE = 1e-4
# Ratios of a move's cost to its saving: a sure gain is below the first, and a near one below 1 + this / m.
CLEAR_GAIN, NEARLY = 1 - 1e-8, 2


@dataclass(frozen=True, eq=False)
class Breath:
    """One attempt: the clustering with extra centroids, the same with k again, and the best so far."""

    grown: Clustering
    removed: Indices
    shrunk: Clustering
    best: Clustering


def breaths(X: Data, fit: Clustering, depth: int = 5, seed: Seed = 0) -> Iterator[Breath]:
    """Add centroids where the inertia is highest, and remove as many of low utility.

    Each breath that fails makes the next one shallower by a centroid, until none is left.
    """
    cloud, rng = _cloud_of(X, fit), as_generator(seed)
    depth, best = as_count(depth, "depth"), fit
    while depth > 0:
        added = new_centroids(cloud.X, fit, depth, rng)
        if len(added) == 0:
            return
        grown = advance(cloud, np.vstack([fit.centroids, added]), SETTLING_UPDATES)
        removed = least_useful(cloud.X, grown, len(added))
        fit = advance(cloud, np.delete(grown.centroids, removed, axis=0), SETTLING_UPDATES)
        if fit.inertia > (1 - WORTHWHILE) * best.inertia:
            depth -= 1
        if fit.inertia < best.inertia:
            best = fit
        yield Breath(grown, removed, fit, best)


def new_centroids(
    X: Numbers, fit: Clustering, count: int, rng: np.random.Generator
) -> Floats:
    """For each of the `count` clusters with the most error, one of its points, drawn as in k-means++."""
    k = len(fit.centroids)
    errors = distances_to_own(X, fit.centroids, fit.labels)
    rows = []
    for j in ascending(-np.bincount(fit.labels, errors, k))[:count]:
        (members,) = (fit.labels == j).nonzero()
        # Only a cluster with two different points can be split.
        if len(members) and (
            np.ptp(errors[members]) or (X[members] != X[members[0]]).any()
        ):
            rows.append(members[draw_by_weight(errors[members], 1, rng)[0]])
    # An empty cluster has first claim on such a point.
    empty = k - int(np.count_nonzero(np.bincount(fit.labels)))
    rows = rows[: max(len(rows) - empty, 0)]
    return X[rows].astype(float)


def utilities(X: Numbers, fit: Clustering) -> Floats:
    """How much the inertia would rise if each centroid vanished and its points went to their next choice."""
    k = len(fit.centroids)
    own, next_best = _alternatives(X, fit, np.ones(k))
    return np.bincount(fit.labels, next_best - own, k).astype(float)


def least_useful(X: Numbers, fit: Clustering, count: int) -> Indices:
    """The `count` centroids of least utility, sparing the nearest neighbour of each one that goes.

    Two centroids that share a group each look useless because of the other, so only one of them may go.
    """
    removed: list[int] = []
    spared: set[int] = set()
    for j in ascending(utilities(X, fit)):
        if j in spared:
            continue
        removed.append(j)
        if len(removed) == count:
            break
        gaps = squared_norms(fit.centroids - fit.centroids[j])
        gaps[removed] = np.inf
        if len(spared) + count < len(fit.centroids):
            spared.add(int(gaps.argmin()))
    return np.array(removed)


def move_points(X: Data, fit: Clustering) -> Clustering:
    """Move single points wherever that lowers the inertia once both means have followed, then run Lloyd.

    Leaving a cluster of m points saves m/(m − 1) times the squared distance to its mean, and joining one
    of m points costs m/(m + 1) times. `fit` must have converged.
    """
    cloud, k = _cloud_of(X, fit), len(fit.centroids)
    X = cloud.X
    sizes = np.bincount(fit.labels, minlength=k)
    own, cost = _alternatives(X, fit, sizes / (sizes + 1))
    saving = own * (sizes / np.maximum(sizes - 1, 1))[fit.labels]
    if not (cost < saving * CLEAR_GAIN).any():
        return fit
    # Each move shifts two means, which may tip a point that had nearly gained.
    gains = np.divide(cost, saving, out=np.full(len(X), np.inf), where=saving > 0)
    (candidates,) = (gains < 1 + NEARLY / sizes[fit.labels]).nonzero()
    means, counts = fit.centroids.copy(), sizes.astype(float)
    for i in candidates[ascending(gains[candidates])]:
        _move_if_better(X[i].astype(float), fit.labels[i], means, counts)
    return lloyd(cloud, means, UNTIL_DONE)


def _move_if_better(x: Floats, home: int, means: Floats, sizes: Floats) -> None:
    """Hartigan's rule for one point of the cluster `home`. The means and sizes follow it."""
    offsets = x - means
    distances = np.vecdot(offsets, offsets)
    costs = distances * sizes / (sizes + 1)
    costs[home] = np.inf
    target = (costs * CLEAR_GAIN <= costs.min()).argmax()
    if 0 < costs[target] * (sizes[home] - 1) < CLEAR_GAIN * distances[home] * sizes[home]:
        sizes[home] -= 1
        sizes[target] += 1
        means[home] -= offsets[home] / sizes[home]
        means[target] += offsets[target] / sizes[target]


def _cloud_of(X: Data, fit: Clustering) -> Cloud:
    """X prepared, and checked to have the shape of the data that `fit` came from."""
    cloud, fitted = as_cloud(X), (len(fit.labels), fit.centroids.shape[1])
    if cloud.X.shape != fitted:
        raise ValueError(
            f"X has shape {cloud.X.shape}, but fit was made for {fitted}. Pass the same data."
        )
    return cloud


def _alternatives(X: Numbers, fit: Clustering, weights: Floats) -> tuple[Floats, Floats]:
    """For each row: the squared distance to its centroid, and the least weighted one to another."""
    own, weighted = np.empty((2, len(X)))

    def fill(block: slice, distances: Floats) -> None:
        count = distances.shape[1]
        here = fit.labels[block] * count + np.arange(count)
        own[block] = distances.take(here)
        distances *= weights[:, None]
        distances.put(here, np.inf)
        distances.min(axis=0, out=weighted[block])

    for_distances(fill, fit.centroids, X)
    return own, weighted
