"""Restarts of Lloyd's algorithm: each run to the end, or raced against one another."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Seed, as_count, as_generator
from lib.kmeans.lloyd import UNTIL_DONE, Clustering, advance, lloyd
from lib.kmeans.seeding import seed_plus_plus, seed_points
from lib.progress import counted

Seeding = Callable[[ArrayLike, int, Seed], Floats]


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
    starts = [seed_points(X, k, rng) for _ in range(32)]
    while len(starts) > 1:
        fits = sorted((advance(X, s, 3) for s in starts), key=lambda fit: fit.inertia)
        starts = [fit.centroids for fit in fits[: len(fits) // 2]]
    return starts[0]
