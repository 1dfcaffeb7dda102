"""Look for the most likely mixture: find its hill on a sample, and finish on all the rows."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib.anomaly.climbing import climb
from lib.anomaly.components import Components, as_columns
from lib.anomaly.em import from_groups
from lib.anomaly.fitting import as_training_rows, fit_gaussian
from lib.anomaly.mixture import Mixture
from lib.anomaly.moments import moments
from lib.anomaly.regrouping import regroup, trial
from lib.checks import (
    ConvergenceWarning,
    Floats,
    Indices,
    Numbers,
    Seed,
    as_cluster_count,
    as_count,
    as_generator,
    as_positive,
)
from lib.fast.threads import one_blas_thread
from lib.kmeans import assign, inertia, kmeans, seed_plus_plus, update

FEWEST_SAMPLED, GROWTH = 500, 8
# Up to this many groups, rough centroids start EM as well as the whole k-means search does.
FEW_GROUPS, ROUGH_UPDATES = 4, 2


class Start(NamedTuple):
    """Components for the rows (X − origin) / scale, whose mean log density is about `fit`."""

    origin: Floats
    scale: Floats
    components: Components
    fit: float


@one_blas_thread()
def fit_mixture(
    X: ArrayLike, k: int, seed: Seed = 0, max_iter: int = 2000, tol: float = 1e-6
) -> Mixture:
    """k Gaussians, by EM from k-means, with merges and splits. The columns' units do not matter."""
    X, rng = as_training_rows(X), as_generator(seed)
    k, max_iter = as_cluster_count(k, len(X)), as_count(max_iter, "max_iter")
    tol = as_positive(tol, "tol")
    origin, scale, components = _search(X, k, rng)
    top = climb(as_columns(X, origin, scale), components, tol, max_iter)
    if not top.converged:
        message = f"EM was still climbing after max_iter={max_iter} steps. Raise max_iter."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)  # past the decorator
    log_likelihood = float(top.log_likelihood - len(X) * np.log(scale).sum())
    return Mixture(top.components, origin, scale, log_likelihood, top.n_iter, top.converged)


def _search(
    X: Numbers, k: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Components]:
    """An origin, units and components from which EM on all the rows has little left to do."""
    n, d = X.shape
    size = max(FEWEST_SAMPLED, 10 * k * (d + 20), n // 50)
    sample = _sample(X, size, k, rng)
    origin, scale, components, _ = _start(sample, k, rng)
    while True:
        rows = as_columns(sample, origin, scale)
        top, has_spare = regroup(rows, trial(rows, components), rng)
        components = top.following
        # A component with little to do suggests a group too rare for this sample to show.
        if not has_spare or len(sample) == n:
            return origin, scale, components
        size *= GROWTH
        sample = _sample(X, size, k, rng)


def _sample(X: Numbers, size: int, k: int, rng: np.random.Generator) -> Numbers:
    """So many random rows, and the remotest ones, which chance would miss."""
    n, d = X.shape
    if n <= 2 * size:
        return X
    chosen = rng.choice(n, size, replace=False)
    remoteness = fit_gaussian(X[chosen], diagonal=True).squared_distance(X)
    remote = np.flatnonzero(remoteness > 2 * remoteness[chosen].max())
    sample = X[np.union1d(chosen, rng.permutation(remote)[: size // 4])]
    # Where nearly all rows are alike, a sample may lack the k different ones that k-means needs.
    distinct = np.unique(moments(sample).standardize(sample) @ rng.normal(size=d))
    return sample if len(distinct) >= 2 * k else X


def _start(X: Numbers, k: int, rng: np.random.Generator) -> Start:
    """Groups in standardized rows, or else in whitened rows, which part groups that lie aslant."""
    Z, white = moments(X).standardize(X), fit_gaussian(X).whiten(X)
    plain = _from_labels(X, _round_groups(Z, k, rng))
    slanted = _from_labels(X, assign(white, _rough_centroids(white, k, rng)))
    return max(plain, slanted, key=lambda start: _promise(start, len(X)))


def _round_groups(Z: Floats, k: int, rng: np.random.Generator) -> Indices:
    if k <= FEW_GROUPS:
        both = _rough_centroids(Z, k, rng), kmeans(Z, k, rng).centroids
        labels = assign(Z, min(both, key=lambda c: round(inertia(Z, c, assign(Z, c)), 6)))
        if np.bincount(labels, minlength=k).all():
            return labels
    return kmeans(Z, k, rng).labels


def _from_labels(X: Numbers, labels: Indices) -> Start:
    origin, scale, components = from_groups(X, labels)
    # Each group's rows are at a mean squared distance of d from their own component.
    fit = components.weights @ components.log_peaks - len(scale) / 2 - np.log(scale).sum()
    return Start(origin, scale, components, fit)


def _rough_centroids(X: Floats, k: int, rng: np.random.Generator) -> Floats:
    centroids = seed_plus_plus(X, k, rng)
    for _ in range(ROUGH_UPDATES):
        centroids = update(X, assign(X, centroids), k)
    return centroids


def _promise(start: Start, rows: int) -> tuple[int, int, float]:
    """What ranks starts. A spike on a few rows has a high likelihood and no merit."""
    weights = start.components.weights
    well_fed = int(np.sum(weights * rows > len(start.scale) + 0.5))
    return len(weights), well_fed, round(start.fit, 6)
