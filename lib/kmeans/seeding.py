"""Three ways to choose the starting centroids. Each returns a (k, d) array."""

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Seed, as_cluster_count, as_count, as_generator, as_points
from lib.distances import squared_distances
from lib.kmeans.lloyd import too_few_distinct
from lib.progress import counted


def seed_box(X: ArrayLike, k: int, seed: Seed = 0) -> Floats:
    """k uniform draws from the box around the data: μ = min + u (max − min), 0 ≤ u < 1.

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> seed_box([[0], [10]], 2).round(1).tolist()
    [[6.4], [2.7]]
    """
    X = as_points(X)
    shape = as_cluster_count(k, len(X)), X.shape[1]
    return as_generator(seed).uniform(X.min(axis=0), X.max(axis=0), shape)


def seed_points(X: ArrayLike, k: int, seed: Seed = 0) -> Floats:
    """k rows of X, drawn without replacement: Pr(xᵢ is among them) = k/n.

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> seed_points([[0], [2], [9]], 2).tolist()
    [[2.0], [9.0]]
    """
    X = as_points(X)
    rows = as_generator(seed).choice(len(X), as_cluster_count(k, len(X)), replace=False)
    return X[rows].astype(float)


def seed_plus_plus(
    X: ArrayLike, k: int, seed: Seed = 0, candidates: int | None = None
) -> Floats:
    """k-means++: Pr(xᵢ) = D(xᵢ)² / Σ D², where D is the distance to the nearest seed.

    Each round draws several candidates (2 + ln k by default) and keeps the one that
    leaves the least inertia. `candidates=1` is the original method.

    Lesson: chapters/kmeans/starting-points.ipynb
    >>> seed_plus_plus([[0], [0], [9]], 2).tolist()
    [[9.0], [0.0]]
    """
    X, rng = as_points(X), as_generator(seed)
    k = as_cluster_count(k, len(X))
    draws = 2 + int(np.log(k)) if candidates is None else as_count(candidates, "candidates")
    chosen = [rng.integers(len(X))]
    d_squared = squared_distances(X[chosen].astype(float), X)[0]
    for _ in counted(range(k - 1), "seed"):
        if not d_squared.any():
            raise too_few_distinct(X, k)
        drawn = rng.choice(len(X), draws, p=d_squared / d_squared.sum())
        outcomes = np.minimum(squared_distances(X[drawn].astype(float), X), d_squared)
        inertias = outcomes.sum(axis=1)
        best = np.argmax(inertias <= (1 + 1e-8) * inertias.min())  # the first, in a tie
        chosen.append(drawn[best])
        d_squared = outcomes[best]
    return X[chosen].astype(float)
