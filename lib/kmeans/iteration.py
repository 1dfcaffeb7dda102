"""Lloyd's algorithm: alternate the two steps until no label changes."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from numpy.typing import ArrayLike

from lib.checks import (
    ConvergenceWarning,
    Floats,
    Indices,
    as_cluster_count,
    as_count,
    as_matrix,
    as_points,
)
from lib.fast.threads import one_blas_thread
from lib.kmeans.cloud import Cloud, Data, as_cloud
from lib.kmeans.partition import Partition
from lib.kmeans.skipping import Skipping
from lib.kmeans.steps import assign
from lib.kmeans.tabulated import Tabulated
from lib.progress import counted

# For runs that must converge. Real data takes hundreds of updates at most.
UNTIL_DONE = 20_000


@dataclass(frozen=True, eq=False)
class Clustering:
    """Centroids (k, d), each row's nearest one (n,) and the inertia."""

    centroids: Floats
    labels: Indices = field(repr=False)
    inertia: float
    n_iter: int
    converged: bool

    def predict(self, X: ArrayLike) -> Indices:
        """The cluster of each new row: the one with the nearest centroid."""
        return assign(as_points(X, columns=self.centroids.shape[1]), self.centroids)


@dataclass(frozen=True, eq=False)
class State:
    """Where Lloyd's algorithm stands after an assignment step."""

    centroids: Floats
    labels: Indices
    n_iter: int
    converged: bool


def alternate(partition: Partition) -> Iterator[bool]:
    """Take the two steps in turn. After each assignment, say whether the run is over."""
    converged = False  # the partition comes with its first assignment made
    while not converged:
        yield converged
        partition.update()
        converged = not partition.assign()
    yield converged


def lloyd_states(X: Data, centroids: ArrayLike) -> Iterator[State]:
    """The state after each assignment step, until no label changes."""
    partition = _partition(as_cloud(X), centroids)
    for n_iter, converged in enumerate(alternate(partition)):
        yield State(partition.centroids, partition.labels.copy(), n_iter, converged)


def lloyd(X: Data, centroids: ArrayLike, max_iter: int = 300) -> Clustering:
    """Run Lloyd's algorithm from the given centroids. It warns if `max_iter` updates are not enough."""
    fit = advance(as_cloud(X), centroids, as_count(max_iter, "max_iter"))
    if not fit.converged:
        message = (
            f"Labels were still changing after max_iter={max_iter} updates. Raise max_iter."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return fit


@one_blas_thread()
def advance(cloud: Cloud, centroids: ArrayLike, updates: int) -> Clustering:
    """The clustering after at most so many updates, without a warning."""
    partition = _partition(cloud, centroids)
    *earlier, converged = counted(islice(alternate(partition), updates + 1), "assignment")
    return Clustering(
        partition.centroids, partition.labels, partition.inertia(), len(earlier), converged
    )


def _partition(cloud: Cloud, centroids: ArrayLike) -> Partition:
    centroids = as_matrix(centroids, "centroids", columns=cloud.X.shape[1]).copy()
    as_cluster_count(len(centroids), len(cloud.X))
    kind = Tabulated if Tabulated.suits(cloud, centroids) else Skipping
    return kind(cloud, centroids)
