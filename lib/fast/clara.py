"""Search on a sample, and go on with all the rows only as far as the sample leaves doubt.

This is the idea of CLARA: Kaufman and Rousseeuw, "Finding groups in data" (1990), chapter 3.
"""

import numpy as np

from lib.checks import Numbers
from lib.fast.threads import one_blas_thread
from lib.kmeans.lloyd import UNTIL_DONE, Clustering, advance, assign, squared_errors
from lib.kmeans.search import BRIEFLY, DEEPEST, FOR_OUTLIERS, breaths, search
from lib.kmeans.seeding import seed_plus_plus
from lib.progress import counted

# A sample's relative standard error: where it misranks close minima, and where it is useless.
ROUGH, USELESS = 0.015, 0.09


@one_blas_thread()
def clara(X: Numbers, k: int, rng: np.random.Generator) -> Clustering:
    """The best of the breaths on a sample, and then on all of X if that may differ."""
    # With fewer rows a cluster than columns, each row holds its own centroid in place.
    size = min(max(len(X) // 8, 100 * (k + 10), 2 * k * X.shape[1]), len(X))
    sample = X[np.sort(rng.choice(len(X), size, replace=False))]
    try:
        seeds = seed_plus_plus(sample, k, rng, candidates=2)
    except ValueError:  # it has fewer than k distinct rows
        return search(X, k, rng)
    errors = squared_errors(X, seeds, assign(X, seeds))
    errors /= errors.mean() or 1
    if (standard_error := errors.std() / np.sqrt(size)) > USELESS:
        fit = search(X, k, rng)
        for breath in breaths(X, fit, FOR_OUTLIERS, rng):  # once more, after converging
            fit = breath.best
        return fit
    fit, tried = advance(sample, seeds, BRIEFLY), list[Clustering]()
    for breath in counted(breaths(sample, fit, min(k + 1, DEEPEST), rng), "breath"):
        fit, tried = breath.best, [*tried, breath.shrunk]
    # Whether a few remote rows need a centroid is what a sample judges worst.
    has_remote = errors[errors > 50].sum() > 1e-3 * len(X)
    is_rough = standard_error > ROUGH
    if is_rough or has_remote or _is_unsure(sample, fit, tried):
        fit = advance(X, fit.centroids, UNTIL_DONE)
        for breath in counted(breaths(X, fit, 5 if is_rough else 1, rng), "breath"):
            fit = breath.best
    return fit


def _is_unsure(sample: Numbers, best: Clustering, tried: list[Clustering]) -> bool:
    """Whether a cluster is tiny, or a clearly different fit is within three standard errors."""
    least = squared_errors(sample, best.centroids, best.labels)
    excesses = (squared_errors(sample, fit.centroids, fit.labels) - least for fit in tried)
    return np.bincount(best.labels).min() < 30 or any(
        e.std() > max(0.3 * least.std(), e.mean() * np.sqrt(len(e)) / 3) for e in excesses
    )
