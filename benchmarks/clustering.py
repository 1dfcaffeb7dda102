"""DBSCAN and hierarchical clustering."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from sklearn.cluster import DBSCAN, AgglomerativeClustering

from benchmarks.measuring import Case, Job
from lib import clustering, datasets, metrics
from lib.checks import Floats, Indices
from lib.datasets import shapes


def cases() -> Iterator[Case]:
    """Course-sized, long, wide and heavy-tailed inputs."""
    rng = np.random.default_rng(0)
    wide = datasets.blobs(rng.normal(size=(8, 40)), 1500)[0]
    yield _dbscan("moons", shapes.moons()[0], 0.2)
    yield _dbscan("moons", shapes.moons(25_000)[0], 0.015)
    yield _dbscan("heavy tails", rng.standard_t(2, (20_000, 5)), 0.7)
    yield _dbscan("wide", wide, 6.5)
    yield _agglomerate("moons", shapes.moons()[0], "single")
    yield _agglomerate("moons", shapes.moons(2000)[0], "single")
    yield _agglomerate("wide", wide[::4], "ward")


def _case(job: str, name: str, X: Floats, ours: Job, peers: Mapping[str, Job]) -> Case:
    expected = next(iter(peers.values()))()

    def loss(labels: Indices) -> float:
        return 2 - metrics.adjusted_rand_index(expected, labels)

    return Case(job, f"{name}, {len(X):,} × {X.shape[1]}", ours, peers, loss)


def _dbscan(name: str, X: Floats, radius: float) -> Case:
    ours = partial(lambda: clustering.dbscan(X, radius).labels)
    peers = {"DBSCAN": partial(DBSCAN(radius, n_jobs=-1).fit_predict, X)}
    return _case("dbscan", name, X, ours, peers)


def _agglomerate(name: str, X: Floats, linkage: str) -> Case:
    ours = partial(lambda: clustering.agglomerate(X, linkage).cut(8))
    model = AgglomerativeClustering(8, linkage=linkage)
    peers = {
        "AgglomerativeClustering": partial(model.fit_predict, X),
        "SciPy": partial(
            lambda: hierarchy.fcluster(hierarchy.linkage(X, linkage), 8, "maxclust")
        ),
    }
    return _case(f"agglomerate, {linkage}", name, X, ours, peers)
