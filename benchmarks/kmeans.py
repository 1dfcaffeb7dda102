"""Lloyd's algorithm, the whole search, and the silhouette."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import faiss
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from benchmarks.measuring import Case
from lib import datasets, kmeans, metrics, preprocessing
from lib.checks import Floats, Numbers

ALGORITHMS = ("lloyd", "elkan")
UNTIL_DONE = 5000


def cases() -> Iterator[Case]:
    """Course-sized, large, wide, float32, real and awkward inputs."""
    for name, X, k in _inputs():
        data = f"{name}, {len(X):,} × {X.shape[1]}, k = {k}"
        yield _lloyd(data, X, k)
        yield _search(data, X, k)
        yield _silhouette(f"{name}, {len(X[:10_000]):,} × {X.shape[1]}", X, k)
    for name, X, k in _awkward_inputs():
        data = f"{name}, {len(X):,} × {X.shape[1]}, k = {k}"
        yield _lloyd(data, X, k)
        yield _search(data, X, k)


def _inputs() -> Iterator[tuple[str, Numbers, int]]:
    yield "iris", datasets.iris()[0], 3
    yield "two clouds", datasets.two_gaussians()[0], 4
    yield "digits", datasets.digits()[0], 10
    yield "photo", datasets.coffee().reshape(-1, 3), 16
    yield "grid", datasets.grid_of_blobs(10, 1000, 0.22)[0], 100
    yield "overlapping", _overlapping(200_000, 16, 20), 20
    yield "overlapping float32", _overlapping(200_000, 32, 12).astype(np.float32), 12
    yield "wide", _overlapping(20_000, 300, 10), 10
    readings = datasets.shuttle().drop(columns="state")
    yield "shuttle", preprocessing.fit_scaler(readings).transform(readings), 7
    yield "log-normal", np.random.default_rng(1).lognormal(0, 0.7, (60_000, 6)), 9
    yield "patches of the photo", _patches(), 32


def _awkward_inputs() -> Iterator[tuple[str, Numbers, int]]:
    rng = np.random.default_rng(2)
    filled = _overlapping(60_000, 8, 6)
    filled[:, :2][rng.random((len(filled), 2)) < 0.002] = 9999
    yield "fill values", filled, 8
    yield "heavy tails", rng.standard_t(2, (40_000, 8)), 8
    flags = rng.random((60_000, 12)) < 0.01
    yield "rare 0/1 columns", np.hstack([_overlapping(60_000, 4, 8), flags]), 8


def _patches() -> Numbers:
    """Every other 4 × 4 square of pixels, as a row of 48 bytes."""
    squares = sliding_window_view(datasets.coffee(), (4, 4), axis=(0, 1))[::2, ::2]
    return squares.reshape(-1, 48)


def _overlapping(n: int, d: int, k: int) -> Floats:
    """Groups whose centres are about four standard deviations apart."""
    rng = np.random.default_rng(d)
    return rng.permutation(datasets.blobs(rng.normal(0, 3 / np.sqrt(d), (k, d)), n // k)[0])


def _inertia(X: Numbers, centroids: Floats) -> float:
    return kmeans.inertia(X, centroids, kmeans.assign(X, centroids))


def _their_centroids(X: Numbers, k: int, **settings: object) -> Floats:
    return KMeans(k, random_state=0, **settings).fit(X).cluster_centers_


def _by_faiss(X: Numbers, k: int, start: Floats | None = None, **settings: int) -> Floats:
    model: Any = faiss.Kmeans(X.shape[1], k, min_points_per_centroid=1, **settings)
    first = None if start is None else start.astype(np.float32)
    model.train(np.ascontiguousarray(X, np.float32), init_centroids=first)
    return model.centroids.astype(np.float64)


def _lloyd(data: str, X: Numbers, k: int) -> Case:
    start = kmeans.seed_points(X, k)
    theirs = partial(_their_centroids, X, k, init=start, tol=0, max_iter=UNTIL_DONE)
    peers = {name: partial(theirs, algorithm=name) for name in ALGORITHMS}
    ours = partial(kmeans.lloyd, X, start, UNTIL_DONE)
    # faiss takes a set number of steps, so it is told how many are needed.
    steps = {"niter": ours().n_iter, "max_points_per_centroid": len(X)}
    others = {"faiss": partial(_by_faiss, X, k, start, **steps)}
    loss = partial(_inertia, X)
    return Case("lloyd", data, lambda: ours().centroids, peers, loss, 1e-4, others)


def _search(data: str, X: Numbers, k: int) -> Case:
    theirs = partial(_their_centroids, X, k, n_init=10)
    peers = {f"10 × {name}": partial(theirs, algorithm=name) for name in ALGORITHMS}
    ours = partial(kmeans.kmeans, X, k)
    others = {"10 × faiss": partial(_by_faiss, X, k, nredo=10)}
    loss = partial(_inertia, X)
    return Case("kmeans", data, lambda: ours().centroids, peers, loss, 1e-3, others)


def _silhouette(data: str, X: Numbers, k: int) -> Case:
    sample = X[np.random.default_rng(0).permutation(len(X))[:10_000]]
    labels = kmeans.assign(sample, sample[:k])
    peers = {"silhouette_score": partial(silhouette_score, sample, labels)}
    # There is one right value, so the two are as good exactly when they agree.
    ours = partial(metrics.silhouette, sample, labels)
    return Case("silhouette", data, ours, peers, lambda score: 2 - score, 1e-5)
