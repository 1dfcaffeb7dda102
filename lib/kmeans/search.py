"""Ways past a local minimum of the inertia: restarts, moving centroids, and moving points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, Numbers, Seed, as_count, as_generator, as_points
from lib.distances import squared_distances
from lib.kmeans.lloyd import UNTIL_DONE, Clustering, advance, lloyd, squared_errors
from lib.kmeans.seeding import seed_plus_plus, seed_points
from lib.progress import counted

Seeding = Callable[[ArrayLike, int, Seed], Floats]
# Iterations: enough to see which clusters to merge, and to tell a good move from a bad one.
BRIEFLY, SETTLE = 5, 8
DEEPEST = 7  # the most clusters that a breath adds to: more take longer, and seldom gain
FOR_OUTLIERS = 3  # at this depth, a breath adds only the farthest point
LARGE_CLUSTER = 500  # rows a cluster, above which searching on a sample pays


def restarts(
    X: ArrayLike, k: int, count: int = 10, seeding: Seeding = seed_plus_plus, seed: Seed = 0
) -> Iterator[Clustering]:
    """Runs from R = `count` starts. If one succeeds with chance p, all fail with (1 − p)ᴿ.

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> [fit.inertia for fit in restarts([[0], [2], [9]], 2, count=3)]
    [2.0, 2.0, 2.0]
    """
    rng = as_generator(seed)
    for _ in range(as_count(count, "count")):
        yield lloyd(X, seeding(X, k, rng), UNTIL_DONE)


def best_of_restarts(
    X: ArrayLike, k: int, count: int = 10, seeding: Seeding = seed_plus_plus, seed: Seed = 0
) -> Clustering:
    """The restart with the lowest inertia: J = min(J₁, …, J_R).

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> best_of_restarts([[0], [4], [7]], 2).inertia
    4.5
    """
    fits = counted(restarts(X, k, count, seeding, seed), "restart")
    return min(fits, key=lambda fit: fit.inertia)


def race(X: ArrayLike, k: int, rng: np.random.Generator) -> Floats:
    """Successive halving: of 32 starts, drop the worse half every three iterations."""
    X, starts = as_points(X), [seed_points(X, k, rng) for _ in range(32)]
    while len(starts) > 1:
        fits = sorted((advance(X, s, 3) for s in starts), key=lambda fit: fit.inertia)
        starts = [fit.centroids for fit in fits[: len(fits) // 2]]
    return starts[0]


@dataclass(frozen=True, eq=False)
class Breath:
    """One attempt: `grown` has k + r centroids, r = len(`removed`), and `shrunk` has k."""

    grown: Clustering
    removed: Indices
    shrunk: Clustering
    best: Clustering


def breaths(
    X: ArrayLike, fit: Clustering, depth: int = 5, seed: Seed = 0
) -> Iterator[Breath]:
    """Add a centroid to each of the m = `depth` worst clusters and at the farthest point. Merge back to k.

    A breath that gains under 0.01% lowers m by 1, down to 0. Above m = 3, breaths explore: they go on even
    from a worse fit. At m = 3 they try only the farthest point, and from there on they start from the best.

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> next(breaths([[0], [4], [7]], lloyd([[0], [4], [7]], [[2], [7]]))).best.inertia
    4.5
    """
    X, rng = as_data_of(fit, X), as_generator(seed)
    depth, best, k = as_count(depth, "depth"), fit, len(fit.centroids)
    while depth > 0 and best.inertia > 0:
        fit = fit if depth > FOR_OUTLIERS else best
        added = new_centroids(X, fit, 0 if depth == FOR_OUTLIERS else depth, rng)
        grown = advance(X, np.vstack([fit.centroids, added]), BRIEFLY)
        merged, removed = merge_cheapest(grown, k, merge_factors(grown, k, depth))
        fit = advance(X, merged, SETTLE, fit.names)
        if fit.inertia > 0.9999 * best.inertia:
            depth -= 1
        if fit.inertia < best.inertia:
            best = fit
        yield Breath(grown, removed, fit, best)


def new_centroids(X: Numbers, fit: Clustering, m: int, rng: np.random.Generator) -> Floats:
    """The point farthest from its centroid, and a draw from each of the m worst clusters."""
    errors = squared_errors(X, fit.centroids, fit.labels)
    inertias, rows = np.bincount(fit.labels, errors), [errors.argmax()]
    for j in np.argsort(-inertias, kind="stable")[: min(m, np.count_nonzero(inertias))]:
        (members,) = (fit.labels == j).nonzero()
        rows.append(rng.choice(members, p=errors[members] / inertias[j]))
    # There must be no more centroids than distinct rows, and rows with different errors are distinct.
    most = max(len(np.unique(errors)) - len(fit.centroids), 1)
    return np.unique(X[rows[:most]].astype(float), axis=0)


def merge_factors(grown: Clustering, k: int, depth: int) -> Floats:
    """Make the added clusters cost more to merge, or the merges would often just undo the additions."""
    sizes = np.bincount(grown.labels, minlength=len(grown.centroids))
    is_added = np.arange(len(sizes)) >= k
    if depth == FOR_OUTLIERS:  # also protect the outliers that have a centroid already
        return np.where(is_added | (sizes == 1), 10.0, 1.0)
    return np.where(is_added & (depth > FOR_OUTLIERS), 1.5, 1.0)


def merge_cheapest(fit: Clustering, k: int, factors: Floats) -> tuple[Floats, Indices]:
    """Merge pairs until k clusters are left. Each raises J by ‖μᵢ − μⱼ‖² / (1/nᵢ + 1/nⱼ)."""
    means, left = fit.centroids.copy(), np.arange(len(fit.centroids))
    sizes = np.bincount(fit.labels, minlength=len(means)).clip(1e-9)  # to divide by
    while len(left) > k:
        costs = squared_distances(means[left], means[left])
        costs /= np.add.outer(1 / sizes[left], 1 / sizes[left])
        costs[left[:, None] >= left] = np.inf  # each pair once, with i < j
        costs *= np.maximum.outer(factors[left], factors[left])
        i, j = left[list(np.unravel_index(costs.argmin(), costs.shape))]
        sizes[i] += sizes[j]
        means[i] += (means[j] - means[i]) * sizes[j] / sizes[i]
        left = left[left != j]
    return means[left], np.setdiff1d(range(len(means)), left)


def move_points(X: ArrayLike, fit: Clustering) -> Clustering:
    """Hartigan's rule: move x from i to j if nⱼ/(nⱼ+1) ‖x − μⱼ‖² < nᵢ/(nᵢ−1) ‖x − μᵢ‖².

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> move_points([[0], [4], [7]], lloyd([[0], [4], [7]], [[2], [7]])).inertia
    4.5
    """
    X, means = as_data_of(fit, X), fit.centroids.copy()
    sizes = np.bincount(fit.labels, minlength=len(means))

    def best_clusters(rows: slice) -> Indices:  # the cost of joining each, or of staying
        distances, own = squared_distances(means, X[rows]), fit.labels[rows]
        costs, here = distances * (sizes / (sizes + 1))[:, None], (own, np.arange(len(own)))
        costs[here] = distances[here] * sizes[own] / (sizes[own] - 1 + 1e-8)  # ties stay
        return np.where(sizes[own] > 1, costs.argmin(axis=0), own)

    # Find the rows that would move, in blocks to save memory. Test each again, as earlier moves shift means.
    blocks = [best_clusters(slice(row, row + 4096)) for row in range(0, len(X), 4096)]
    for row in np.flatnonzero(np.concatenate(blocks) != fit.labels):
        old, new = fit.labels[row], best_clusters(slice(row, row + 1))[0]
        for j, change in [(new, 1), (old, -1)]:
            sizes[j] += change
            means[j] += change * (X[row] - means[j]) / sizes[j]
    return advance(X, means, UNTIL_DONE, fit.names)


def kmeans(X: ArrayLike, k: int, seed: Seed = 0) -> Clustering:
    """Search for the least J = Σᵢ ‖xᵢ − μ_c(i)‖². Clusters are in order of their centroids.

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> kmeans([[9], [0], [2]], 2).labels.tolist()
    [1, 0, 0]
    """
    points, rng = as_points(X), as_generator(seed)
    if len(points) > LARGE_CLUSTER * (as_count(k, "k") + 10):
        from lib.fast.clara import clara

        fit = clara(points, k, rng)
    else:
        fit = search(points, k, rng)
    return lloyd(X, sorted(fit.centroids.tolist()), UNTIL_DONE)  # renumbers the clusters


def search(X: Numbers, k: int, rng: np.random.Generator) -> Clustering:
    """Greedy k-means++, then breaths, then Hartigan's rule for as long as it gains."""
    extra = 15 if len(X) * k < 2000 else 0  # a tiny job can afford more starts
    starts = [seed_plus_plus(X, k, rng), *(seed_points(X, k, rng) for _ in range(extra))]
    fit = min((advance(X, start, BRIEFLY) for start in starts), key=lambda f: f.inertia)
    for breath in counted(breaths(X, fit, min(k + 1, DEEPEST), rng), "breath"):
        fit = breath.best
    fit = advance(X, fit.centroids, UNTIL_DONE)
    while (moved := move_points(X, fit)).inertia < (1 - 1e-6) * fit.inertia:
        fit = moved
    return moved


def as_data_of(fit: Clustering, X: ArrayLike) -> Numbers:
    """X, checked to be of the shape that `fit` came from."""
    X = as_points(X, columns=fit.centroids.shape[1], names=fit.names)
    if len(X) != (n := len(fit.labels)):
        raise ValueError(f"X has {len(X)} rows, but fit has {n}. Pass the same data.")
    return X
