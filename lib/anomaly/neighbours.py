"""Two detectors that compare a row with its nearest training rows, in the columns' own units."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, Names, as_count, as_matrix, column_names
from lib.distances import LARGE_JOB, squared_distances


@dataclass(frozen=True, eq=False)
class NeighbourDetector:
    """What `fit_knn` and `fit_lof` return. Only the second has each row's Dₖ and R."""

    rows: Floats = field(repr=False)
    neighbours: int
    radii_and_reaches: tuple[Floats, Floats] | None = field(default=None, repr=False)
    names: Names = field(default=None, kw_only=True)

    def score(self, X: ArrayLike | None = None) -> Floats:
        """Low for an anomaly. Without X, each training row is scored by the others."""
        new = X if X is None else as_matrix(X, "X", self.rows.shape[1], self.names)
        distances, nearest = nearest_rows(self.rows, self.neighbours, new)
        if self.radii_and_reaches is None:
            return -distances[:, -1]
        radii, reaches = self.radii_and_reaches  # Dₖ(z) and R(z) of the training rows
        reach = np.maximum(distances, radii[nearest]).mean(axis=1)  # R(x)
        return -(reach[:, None] / reaches[nearest]).mean(axis=1)


def fit_knn(X: ArrayLike, neighbours: int = 5) -> NeighbourDetector:
    """score(x) = −Dₖ(x), where Dₖ is the distance to the k-th nearest training row.

    Lesson: chapters/anomaly/detectors.ipynb
    >>> fit_knn([[0], [1], [3]], neighbours=2).score([[7]])
    array([-6.])
    """
    names, X = column_names(X), as_matrix(X).copy()
    if as_count(neighbours, "neighbours") >= len(X):
        raise ValueError(f"neighbours is {neighbours}, but X has {len(X)} rows. Lower it.")
    return NeighbourDetector(X, neighbours, names=names)


def fit_lof(X: ArrayLike, neighbours: int = 20) -> NeighbourDetector:
    """score(x) = −mean R(x) / R(z) over x's neighbours z, with R(x) = mean max(‖x − z‖, Dₖ(z)).

    Lesson: chapters/anomaly/detectors.ipynb
    >>> fit_lof([[0], [1], [3]], neighbours=1).score([[7]])
    array([-2.])
    """
    knn = fit_knn(X, neighbours)
    distances, nearest = nearest_rows(knn.rows, neighbours)
    radii = distances[:, -1]
    # A row with k copies has Dₖ = 0, which would make its density infinite.
    radii = np.maximum(radii, radii[radii > 0].min() if radii.any() else 1e-100)
    reaches = np.maximum(distances, radii[nearest]).mean(axis=1)
    return NeighbourDetector(knn.rows, neighbours, (radii, reaches), names=knn.names)


def nearest_rows(rows: Floats, k: int, new: Floats | None = None) -> tuple[Floats, Indices]:
    """Distances and numbers of the k `rows` nearest to each new row, or else to each of the rows."""
    if len(rows if new is None else new) * rows.size > LARGE_JOB:
        from lib.fast.nearest_neighbours import search

        return search(rows, k, new)
    squared = squared_distances(rows if new is None else new, rows)
    if new is None:
        np.fill_diagonal(squared, np.inf)
    nearest = np.argsort(squared, axis=1, kind="stable")[:, :k]
    return np.sqrt(np.take_along_axis(squared, nearest, axis=1)), nearest
