"""Lloyd's algorithm: the inertia, the two steps that lower it, and their loop."""

import warnings
from collections import namedtuple
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib import checks
from lib.checks import Floats, Indices, Names, Numbers
from lib.distances import LARGE_JOB, squared_distances

# An iteration costs about nk(d + 8), where the 8 is for the argmin. Above this, `lib.fast` is quicker.
LARGE_STEP = 2**18
UNTIL_DONE = 20_000  # iterations: real data needs hundreds at most
State = namedtuple("State", ["centroids", "labels", "n_iter", "converged"])


def inertia(X: ArrayLike, centroids: ArrayLike, labels: ArrayLike) -> float:
    """J = Σᵢ ‖xᵢ − μ_c(i)‖², for X (n, d), centroids (k, d) and labels (n,).

    Lesson: chapters/kmeans/two-steps.ipynb
    >>> inertia([[0], [2], [9]], [[1], [9]], [0, 0, 1])
    2.0
    """
    X, centroids = as_points_and_centroids(X, centroids)
    labels = as_cluster_numbers(labels, len(X), len(centroids))
    return float(squared_errors(X, centroids, labels).sum())


def assign(X: ArrayLike, centroids: ArrayLike) -> Indices:
    """The assignment step: c(i) = argminⱼ ‖xᵢ − μⱼ‖². A tie goes to the lowest j.

    Lesson: chapters/kmeans/two-steps.ipynb
    >>> assign([[0], [2], [9]], [[1], [8]]).tolist()
    [0, 0, 1]
    """
    X, centroids = as_points_and_centroids(X, centroids)
    if len(centroids) * X.size > LARGE_JOB:
        from lib.fast.exhaustive_search import nearest_centroids

        return nearest_centroids(X, centroids)
    return squared_distances(centroids, X).argmin(axis=0)


def update(X: ArrayLike, labels: ArrayLike, k: int) -> Floats:
    """The update step: μⱼ = (1/nⱼ) Σ xᵢ, over the nⱼ points with label j.

    Lesson: chapters/kmeans/two-steps.ipynb
    >>> update([[0], [2], [9]], [0, 0, 1], 2).tolist()
    [[1.0], [9.0]]
    """
    X = checks.as_matrix(X)
    labels = as_cluster_numbers(labels, len(X), checks.as_cluster_count(k, len(X)))
    centroids, sizes = np.zeros((k, X.shape[1])), np.bincount(labels, minlength=k)
    for j in np.flatnonzero(sizes):
        members = X.compress(labels == j, axis=0)
        # Measured from one member, the mean of equal values is exact.
        centroids[j] = members[0] + (members - members[0]).sum(axis=0) / sizes[j]
    return centroids if sizes.all() else refill_empty(X, centroids, labels)


def refill_empty(X: Numbers, centroids: Floats, labels: Indices) -> Floats:
    """Put each unused centroid on the point that is farthest from its own."""
    errors = squared_errors(X, centroids, labels)
    for j in np.flatnonzero(np.bincount(labels, minlength=len(centroids)) == 0):
        if not errors.any():
            raise too_few_distinct(X, len(centroids))
        centroids[j] = X[errors.argmax()]
        errors = np.minimum(errors, squared_distances(centroids[[j]], X)[0])
    return centroids


def lloyd_states(X: ArrayLike, centroids: ArrayLike) -> Iterator[State]:
    """Repeat μ = update(c) and c = assign(μ) until no label changes, giving each state.

    Lesson: chapters/kmeans/two-steps.ipynb
    >>> [s.labels.tolist() for s in lloyd_states([[0], [2], [9]], [[0], [2]])]
    [[0, 1, 1], [0, 0, 1], [0, 0, 1]]
    """
    X, centroids = as_points_and_centroids(X, centroids)
    (n, d), k = X.shape, checks.as_cluster_count(len(centroids), len(X))
    if n * k * (d + 8) > LARGE_STEP:
        from lib.fast.hamerly import hamerly_states

        yield from hamerly_states(X, centroids)
        return
    before, labels, n_iter = None, assign(X, centroids), 0
    while before is None or (labels != before).any():
        yield State(centroids, labels, n_iter, converged=False)
        centroids = update(X, labels, k)
        before, labels, n_iter = labels, assign(X, centroids), n_iter + 1
    yield State(centroids, labels, n_iter, converged=True)


@dataclass(frozen=True, eq=False)
class Clustering:
    """Centroids μ (k, d), each row's label c(i) = argminⱼ ‖xᵢ − μⱼ‖², and the inertia."""

    centroids: Floats
    labels: Indices = field(repr=False)
    inertia: float
    n_iter: int
    converged: bool
    names: Names = field(default=None, kw_only=True)

    def predict(self, X: ArrayLike) -> Indices:
        """The cluster of each new row: the one with the nearest centroid."""
        X = checks.as_points(X, columns=self.centroids.shape[1], names=self.names)
        return assign(X, self.centroids)


def lloyd(X: ArrayLike, centroids: ArrayLike, max_iter: int = 300) -> Clustering:
    """Lower J = Σᵢ ‖xᵢ − μ_c(i)‖² by the two steps. It warns if `max_iter` are too few.

    Lesson: chapters/kmeans/two-steps.ipynb
    >>> lloyd([[0], [2], [9]], [[0], [2]]).centroids.tolist()
    [[1.0], [9.0]]
    """
    (points, start), names = as_points_and_centroids(X, centroids), checks.column_names(X)
    fit = advance(points, start, checks.as_count(max_iter, "max_iter"), names)
    if not fit.converged:
        message = f"Labels were still changing at max_iter={max_iter}. Raise max_iter."
        warnings.warn(message, checks.ConvergenceWarning, stacklevel=2)
    return fit


def advance(X: Numbers, start: Floats, steps: int, names: Names = None) -> Clustering:
    """Lloyd's algorithm for at most `steps` iterations, with no warning if it has not converged."""
    last = next(s for s in lloyd_states(X, start) if s.converged or s.n_iter == steps)
    J = float(squared_errors(X, last.centroids, last.labels).sum())
    return Clustering(**last._asdict(), inertia=J, names=names)


def squared_errors(X: Numbers, centroids: Floats, labels: Indices) -> Floats:
    """‖xᵢ − μ_c(i)‖² for each row i: its term of the inertia."""
    if X.size > LARGE_STEP:
        from lib.fast.distances import distances_to_own

        return distances_to_own(X, centroids, labels)
    return np.einsum("nd->n", np.subtract(X, centroids.take(labels, 0), dtype=float) ** 2)


def too_few_distinct(X: Numbers, k: int) -> ValueError:
    """The error for data that cannot fill k clusters."""
    cause = "some rows of X differ by too little for float64 to tell them apart"
    if (distinct := len(np.unique(X, axis=0))) < k:
        cause = f"X has only {distinct} distinct rows"
    return ValueError(f"k is {k}, but {cause}. Ask for fewer clusters.")


def as_points_and_centroids(X: ArrayLike, centroids: ArrayLike) -> tuple[Numbers, Floats]:
    """Both arguments checked, and with the same columns."""
    points, names = checks.as_points(X), checks.column_names(X)
    return points, checks.as_matrix(centroids, "centroids", points.shape[1], names).copy()


def as_cluster_numbers(labels: ArrayLike, rows: int, k: int) -> Indices:
    """One label a row, from 0 to k − 1."""
    given = checks.as_vector(labels, "labels", rows)
    if ((numbers := given.clip(0, k - 1).astype(np.intp)) != given).any():
        raise ValueError(f"labels must be whole numbers from 0 to {k - 1}, as k is {k}.")
    return numbers
