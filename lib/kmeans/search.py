"""Look for the lowest inertia: by restarts, or by improving one run."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Seed, as_count, as_generator
from lib.fast.threads import one_blas_thread
from lib.kmeans.cloud import as_cloud
from lib.kmeans.escaping import SETTLING_UPDATES, breaths, move_points
from lib.kmeans.iteration import UNTIL_DONE, Clustering, advance, lloyd
from lib.kmeans.racing import race
from lib.kmeans.seeding import Seeding, seed_plus_plus
from lib.progress import counted

# Beyond this, a random start has no real chance of getting every cluster right.
FEW_CLUSTERS = 16
DEEPEST = 5


def restarts(
    X: ArrayLike, k: int, count: int = 10, seeding: Seeding = seed_plus_plus, seed: Seed = 0
) -> Iterator[Clustering]:
    """`count` runs of Lloyd's algorithm to convergence, each from a start of its own."""
    cloud, rng = as_cloud(X), as_generator(seed)
    for _ in range(as_count(count, "count")):
        yield lloyd(cloud, seeding(cloud.X, k, rng), UNTIL_DONE)


def best_of_restarts(
    X: ArrayLike, k: int, count: int = 10, seeding: Seeding = seed_plus_plus, seed: Seed = 0
) -> Clustering:
    """The restart with the lowest inertia."""
    return lowest(counted(restarts(X, k, count, seeding, seed), "restart"))


@one_blas_thread()
def kmeans(X: ArrayLike, k: int, seed: Seed = 0) -> Clustering:
    """Cluster the rows of X: k-means++, Lloyd, and an escape from local minima.

    Clusters are numbered in the order of their centroids' first coordinate. `n_iter`
    counts the updates of the last run of Lloyd's algorithm only.
    """
    cloud, rng = as_cloud(X), as_generator(seed)
    starts = [seed_plus_plus(cloud.X, k, rng)]
    if cloud.has_remote_points:  # which a race on a sample would miss
        starts.append(seed_plus_plus(cloud.X, k, rng))
    elif 1 < k <= FEW_CLUSTERS:
        starts.append(race(cloud.X, k, rng))
    fit = lowest(advance(cloud, start, SETTLING_UPDATES) for start in starts)
    if k > 1:
        depth = DEEPEST if cloud.has_remote_points else min(k // 2, DEEPEST)
        for breath in counted(breaths(cloud, fit, depth, rng), "breath"):
            fit = breath.best
    fit = lloyd(cloud, fit.centroids, UNTIL_DONE)
    while (moved := move_points(cloud, fit)).inertia < (1 - 1e-6) * fit.inertia:
        fit = moved
    in_order = moved.centroids[np.lexsort(moved.centroids.T[::-1])]
    return lloyd(cloud, in_order, UNTIL_DONE)


def lowest(fits: Iterable[Clustering]) -> Clustering:
    """The clustering with the lowest inertia."""
    return min(fits, key=lambda fit: fit.inertia)
