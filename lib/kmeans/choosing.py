"""Evidence about the number of clusters. The silhouette is in `lib.metrics`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Seed, as_count, as_generator, as_matrix, as_points, as_vector
from lib.kmeans.search import kmeans
from lib.progress import counted


def inertia_curve(X: ArrayLike, k_max: int, seed: Seed = 0) -> Floats:
    """The inertias J₁, J₂, … that `kmeans` reaches for k = 1, …, k_max.

    Lesson: chapters/kmeans/choosing-k.ipynb
    >>> inertia_curve([[0], [2], [10]], 3).tolist()
    [56.0, 2.0, 0.0]
    """
    X = as_points(X)
    if as_count(k_max, "k_max") > len(X):
        raise ValueError(f"k_max is {k_max}, but X has only {len(X)} rows. Lower k_max.")
    ks = counted(range(1, k_max + 1), "k =")
    return np.array([kmeans(X, k, seed).inertia for k in ks])


def elbow(inertias: ArrayLike) -> int:
    """k = argmax (line − J), for the line from J₁ to the last J. Any curve has one.

    Lesson: chapters/kmeans/choosing-k.ipynb
    >>> elbow([100, 60, 10, 9, 8])
    3
    """
    if len(curve := as_vector(inertias, "inertias")) < 3:
        raise ValueError("inertias needs at least three values, for k = 1, 2, 3, ….")
    return int(np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)) + 1


@dataclass(frozen=True, eq=False)
class Gap:
    """Gap(k) = `reference` − `log_inertia`, with its standard `error`, for k = 1, 2, …."""

    log_inertia: Floats
    reference: Floats
    error: Floats

    @property
    def gap(self) -> Floats:
        """How much tighter the data's clusters are than those of data without any."""
        return self.reference - self.log_inertia

    @property
    def k(self) -> int:
        """The first k that k + 1 does not beat by more than its error, or else the last."""
        return int(np.argmax([*(self.gap[:-1] >= (self.gap - self.error)[1:]), True])) + 1


def gap_statistic(X: ArrayLike, k_max: int, references: int = 10, seed: Seed = 0) -> Gap:
    """Gap(k) = mean ln Jₖ of uniform data in a box around X − ln Jₖ of X.

    Lesson: chapters/kmeans/choosing-k.ipynb
    >>> gap_statistic([[0], [1], [2], [50], [51], [52]], 3).k
    2
    """
    X, rng, B = as_matrix(X), as_generator(seed), as_count(references, "references", 2)
    if not (inertias := inertia_curve(X, k_max, seed)).all():
        raise ValueError(f"k_max={k_max} gives each distinct row a cluster. Lower it.")
    centred = X - X.mean(axis=0)
    sides = np.ptp(centred @ np.linalg.svd(centred, full_matrices=False).Vh.T, axis=0)
    boxes = (rng.random((len(X), len(sides))) * sides for _ in range(B))
    curves = np.log([inertia_curve(box, k_max, rng) for box in boxes])
    return Gap(
        np.log(inertias), curves.mean(axis=0), curves.std(axis=0) * np.sqrt(1 + 1 / B)
    )
