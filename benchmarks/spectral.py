"""Spectral clustering on the full and the neighbour graph, against each of scikit-learn's solvers."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.cluster import SpectralClustering

from benchmarks.measuring import Case
from lib import datasets
from lib.checks import Indices, Numbers
from lib.datasets import shapes
from lib.metrics import adjusted_rand_index
from lib.spectral import spectral_clustering

SOLVERS = ("arpack", "lobpcg", "amg")


def cases() -> Iterator[Case]:
    """Course-sized, large, wide, float32 and real inputs."""
    centres = np.random.default_rng(0).normal(size=(5, 50))
    wide, groups = datasets.blobs(0.6 * centres, 1600)
    yield _case("moons", *shapes.moons(), sigma=0.1)
    yield _case("digits", *datasets.digits(), sigma=15)
    yield _case("moons", *shapes.moons(1500, 0.08), sigma=0.1)
    yield _case("rings", *shapes.rings(3, 400, 0.1), sigma=0.15)
    yield _case("wide float32", wide[::2].astype(np.float32), groups[::2], sigma=5)
    yield _case("moons", *shapes.moons())
    yield _case("iris", *datasets.iris())
    yield _case("digits", *datasets.digits())
    yield _case("grid", *datasets.grid_of_blobs(4, 500, 0.17))
    yield _case("moons", *shapes.moons(15_000, 0.09))
    # arpack factorizes the Laplacian, which takes minutes in three or more dimensions.
    solid = datasets.blobs(4 * np.eye(3), 7000)
    yield _case("three dimensions", *solid, solvers=SOLVERS[1:])
    yield _case("wide float32", wide.astype(np.float32), groups, solvers=SOLVERS[1:])
    # The solver was not tuned on these three.
    yield _case("untuned stripes", *shapes.stripes(4, 900, 0.12), sigma=0.15)
    yield _case("untuned spirals", *shapes.spirals(3, 15_000, 0.04))
    groups = np.arange(12_000) % 6
    tails = np.random.default_rng(1).standard_t(5, (12_000, 7))
    tails += 6 * np.eye(6, 7)[groups]
    yield _case("untuned heavy tails", tails, groups, solvers=SOLVERS[1:])
    filled, groups = shapes.moons(4000, 0.09)
    filled[::2000, 1] = 9999
    yield _case("fill values", filled, groups)
    yield _case("fill values", filled[::4], groups[::4], sigma=0.1)
    blobs, groups = datasets.blobs(5 * np.eye(4), 1500)
    flags = np.random.default_rng(2).random((len(blobs), 8)) < 0.01
    yield _case("rare 0/1 columns", np.hstack([blobs, flags]), groups, solvers=SOLVERS[1:])


def _case(
    name: str,
    X: Numbers,
    groups: Indices,
    sigma: float | None = None,
    solvers: tuple[str, ...] = SOLVERS,
) -> Case:
    k = len(set(groups))
    graph: dict[str, object]
    if sigma is None:
        job, graph = (
            "neighbour graph",
            {"affinity": "nearest_neighbors", "n_jobs": -1 if len(X) > 5000 else 1},
        )
    else:
        job, solvers = (
            "full graph",
            solvers if len(X) < 1000 else solvers[:2],
        )  # amg is for sparse matrices
        graph = {"gamma": 0.5 / sigma**2}
    peers = {
        solver: partial(_their_labels, X, k, eigen_solver=solver, **graph)
        for solver in solvers
    }
    return Case(
        f"spectral_clustering, {job}",
        f"{name}, {len(X):,} × {X.shape[1]}, k = {k}",
        lambda: spectral_clustering(X, k, sigma).labels,
        peers,
        lambda labels: 2 - adjusted_rand_index(groups, labels),
        0.02,
    )


def _their_labels(X: Numbers, k: int, **settings: object) -> Indices:
    """cluster_qr is scikit-learn's fastest way from the embedding to labels."""
    with warnings.catch_warnings(action="ignore"):
        return SpectralClustering(
            k, assign_labels="cluster_qr", random_state=0, **settings
        ).fit_predict(X)
