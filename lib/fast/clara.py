"""Search on a sample, and leave only the last repairs to all the rows.

This is the idea of CLARA: Kaufman and Rousseeuw, "Finding groups in data" (1990), chapter 3.
"""

import numpy as np

from lib.checks import Numbers
from lib.fast.threads import one_blas_thread
from lib.kmeans.lloyd import Clustering, advance, assign, squared_errors
from lib.kmeans.search import SETTLE, breaths, search
from lib.kmeans.seeding import seed_plus_plus
from lib.progress import counted

# With a larger relative standard error, a sample's inertia is no guide to the whole.
RELIABLE = 0.04


@one_blas_thread()
def clara(X: Numbers, k: int, rng: np.random.Generator) -> Clustering:
    """What `search` finds on a sample, with breaths of depth 1 on all of X.

    Those put right what a sample misjudges, such as whether a remote row needs a centroid.
    If a few rows hold much of the inertia, the whole search runs on all of X.
    """
    size = min(max(len(X) // 16, 100 * (k + 10)), len(X))
    sample = X[np.sort(rng.choice(len(X), size, replace=False))]
    if not _represents(sample, X, k, rng):
        return search(X, k, rng)
    fit = advance(X, search(sample, k, rng).centroids, SETTLE)
    for breath in counted(breaths(X, fit, 1, rng), "breath"):
        fit = breath.best
    return fit


def _represents(sample: Numbers, X: Numbers, k: int, rng: np.random.Generator) -> bool:
    """Whether a sample of this size gives a good estimate of the inertia of k seeds."""
    try:
        seeds = seed_plus_plus(sample, k, rng)
    except ValueError:  # it has fewer than k distinct rows
        return False
    errors = squared_errors(X, seeds, assign(X, seeds))
    return (
        not errors.any() or (errors / errors.mean()).std() < RELIABLE * len(sample) ** 0.5
    )
