"""Search on a sample, and leave only the last repairs to all the rows.

This is the idea of CLARA: Kaufman and Rousseeuw, "Finding groups in data" (1990), chapter 3.
"""

import numpy as np

from lib.checks import Numbers
from lib.fast.threads import one_blas_thread
from lib.kmeans.lloyd import Clustering, advance, assign, squared_errors
from lib.kmeans.search import DEEPEST, SETTLE, breaths, search
from lib.kmeans.seeding import seed_plus_plus
from lib.progress import counted

ERROR_A_BREATH = 0.015  # so much relative standard error in the sample adds a breath


@one_blas_thread()
def clara(X: Numbers, k: int, rng: np.random.Generator) -> Clustering:
    """What `search` finds on a sample, improved by a few breaths on all of X.

    Those put right what a sample misjudges, such as whether a remote row needs a centroid.
    If a few rows hold much of the inertia, the whole search runs on all of X.
    """
    size = min(max(len(X) // 8, 100 * (k + 10)), len(X))
    sample = X[np.sort(rng.choice(len(X), size, replace=False))]
    depth = 1 + int(_standard_error(sample, X, k, rng) / ERROR_A_BREATH)
    if depth >= DEEPEST:
        return search(X, k, rng)
    fit = advance(X, search(sample, k, rng).centroids, SETTLE)
    for breath in counted(breaths(X, fit, depth, rng), "breath"):
        fit = breath.best
    return fit


def _standard_error(sample: Numbers, X: Numbers, k: int, rng: np.random.Generator) -> float:
    """By what share a sample of this size typically misses the inertia of k seeds."""
    try:
        seeds = seed_plus_plus(sample, k, rng)
    except ValueError:  # it has fewer than k distinct rows
        return 1.0
    errors = squared_errors(X, seeds, assign(X, seeds))
    return float((errors / (errors.mean() or 1)).std() / np.sqrt(len(sample)))
