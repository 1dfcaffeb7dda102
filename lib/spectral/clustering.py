"""The whole method: a graph, its first k eigenvectors, and k-means on their rows."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from lib.checks import (
    Floats,
    Indices,
    Seed,
    as_cluster_count,
    as_count,
    as_generator,
    as_matrix,
    as_positive,
)
from lib.fast.threads import one_blas_thread
from lib.kmeans import kmeans, lloyd
from lib.spectral.eigen import RESOLUTION, Accuracy, Spectrum, TieWarning, are_tied
from lib.spectral.embedding import NormalizedGraph
from lib.spectral.graphs import LIGHTEST, NEIGHBOURS, gaussian_graph, scaled_graph
from lib.spectral.joining import clump_centres, join_nearest
from lib.spectral.neighbours import distinct_rows
from lib.spectral.rounded import NeedsFloat64Error, require_float64, rounded_gaussian_graph
from lib.spectral.weights import as_graph, in_order_of_appearance

# An eigenvalue's error is about the square of its residual, or less than its last fall.
ENOUGH = Accuracy(residual=1e-3, fall=1e-5, last_fall=1e-5)
ROUGH = Accuracy(residual=2e-3, fall=1e-3, last_fall=0.03, is_wary=False)
# An island this many times smaller than another is poorly described by a coarse graph.
UNEVEN = 4
LONGEST_TIE = 8
# The least weight that ties strays on, and the ratio λₖ₊₁ / λₖ that then shows k clear groups.
FIRMLY, CLEAR_GAP = 1e-3, 2
# Unit rows with a mean squared distance to their centroids below this are plainly grouped.
TIGHT = 0.15


@dataclass(frozen=True, eq=False)
class SpectralClustering:
    """Labels (n,), the unit rows that were clustered (n, k), and the first k + 1 eigenvalues of L_sym."""

    labels: Indices = field(repr=False)
    embedding: Floats = field(repr=False)
    eigenvalues: Floats


def spectral_clustering(
    X: ArrayLike, k: int, sigma: float | None = None, seed: Seed = 0
) -> SpectralClustering:
    """Cluster the rows of X on the full Gaussian graph with `sigma`, or else on `scaled_graph`.

    Equal rows share a label. Clusters are numbered in order of appearance.
    """
    X = as_matrix(X)
    k, seed = as_cluster_count(k, len(X)), as_generator(seed)
    first, copy_of = distinct_rows(X)
    if len(first) < k:
        raise ValueError(f"k is {k}, but X has only {len(first)} distinct rows. Lower k.")
    with one_blas_thread():
        if sigma is None:
            fit = _by_neighbours(X[first], np.bincount(copy_of), k, seed)
            return _for_rows(fit, copy_of)
        fit = _by_full_graph(X, as_positive(sigma, "sigma"), k, seed)
    if len(first) == k:
        fit = SpectralClustering(copy_of, fit.embedding, fit.eigenvalues)
    return _for_rows(fit, first[copy_of])


@one_blas_thread()
def cluster_graph(W: Any, k: int, seed: Seed = 0) -> SpectralClustering:
    """Cluster the vertices of a given graph, dense or sparse."""
    graph = NormalizedGraph(as_graph(W))
    if as_count(k, "k") > graph.size:
        raise ValueError(f"k is {k}, but W has only {graph.size} vertices. Lower k.")
    return _cluster(graph, int(k), as_generator(seed), "W", "more edges", ENOUGH)


def _cluster(
    graph: NormalizedGraph, k: int, seed: Seed, name: str, cure: str, accuracy: Accuracy
) -> SpectralClustering:
    found = graph.spectrum(k + 1, accuracy)
    if k == 1:
        return SpectralClustering(
            np.zeros(graph.size, np.intp), np.ones((graph.size, 1)), found.values
        )
    if graph.island_count == k:
        return SpectralClustering(graph.islands, np.eye(k)[graph.islands], found.values)
    if k < graph.size and found.values[k] < RESOLUTION:
        pieces = graph.island_count if graph.island_count > k else f"more than {k}"
        raise ValueError(
            f"{name} falls into {pieces} pieces with next to no weight between them, so it "
            f"cannot say how to form {k} clusters. Use {cure}; or raise k."
        )
    embedding = graph.unit_rows(_first_vectors(graph, found, k, name))
    return SpectralClustering(_group(embedding, k, seed), embedding, found.values)


def _first_vectors(graph: NormalizedGraph, found: Spectrum, k: int, name: str) -> Floats:
    """The first k eigenvectors, and any that tie with the last: no choice among those is better."""
    if k == graph.size or found.values[k] - found.values[k - 1] > 1e-4 * found.values[k]:
        return found.vectors[:, :k]
    require_float64(graph.L)
    values, vectors = graph.spectrum(k + LONGEST_TIE)
    is_kept = are_tied(values[k - 1], values)
    if is_kept.sum() == k:
        return vectors[:, :k]
    if is_kept.all():
        raise ValueError(
            f"{name} has a much repeated eigenvalue, so no split into {k} clusters is better "
            "than another. Choose another k, or a smaller sigma if all weights are nearly equal."
        )
    message = f"{name} has eigenvalues {k} and {k + 1} equal, so other clusterings are as good as this."
    warnings.warn(message, TieWarning, stacklevel=5)
    return vectors[:, is_kept]


def _group(embedding: Floats, k: int, seed: Seed) -> Indices:
    """k-means. Clusters lie near right angles here, so k such rows are nearly always start enough."""
    sample = embedding[:: len(embedding) // (200 * k) + 1]
    # All rows have length 1, so a slight taper keeps rounding from choosing the first.
    tapered = sample.T * np.linspace(1, 0.999, len(sample))
    fit = lloyd(
        embedding, sample[linalg.qr(tapered, mode="r", pivoting=True)[1][:k]], 10_000
    )
    if fit.inertia > TIGHT * len(embedding):
        fit = min(fit, kmeans(embedding, k, seed), key=lambda each: round(each.inertia, 6))
    return in_order_of_appearance(fit.labels)


def _by_full_graph(X: Floats, sigma: float, k: int, seed: Seed) -> SpectralClustering:
    settings = k, seed, f"The graph with sigma={sigma:g}", "a larger sigma, or none", ENOUGH
    with suppress(NeedsFloat64Error):
        return _cluster(NormalizedGraph(rounded_gaussian_graph(X, sigma, k)), *settings)
    return _cluster(NormalizedGraph(gaussian_graph(X, sigma)), *settings)


def _by_neighbours(X: Floats, copies: Indices, k: int, seed: Seed) -> SpectralClustering:
    """Cluster distinct rows, each of which stands for so many copies."""
    graph = _default_graph(X, copies, k, LIGHTEST)
    if graph.island_count <= k or k == 1:
        sizes = np.bincount(graph.islands)
        accuracy = ROUGH._replace(is_wary=bool(sizes.max() > UNEVEN * sizes.min()))
        settings = k, seed, "The neighbour graph of X", "a sigma", accuracy
        fit = _cluster(graph, *settings)
        if graph.island_count < k and _has_strays(graph, fit.labels):
            # Strays may have taken a whole cluster. Tie them on, if that shows k clear groups.
            firm = _default_graph(X, copies, k, FIRMLY)
            tied = _cluster(firm, *settings)
            is_clear = tied.eigenvalues[k] > CLEAR_GAP * tied.eigenvalues[k - 1]
            if is_clear and not _has_strays(firm, tied.labels):
                return tied
        return fit
    centres = (
        clump_centres(X, graph.islands) if graph.island_count > NEIGHBOURS * k else None
    )
    if centres is not None:
        sizes = np.bincount(graph.islands, copies).astype(np.intp)
        return _for_rows(_by_neighbours(centres, sizes, k, seed), graph.islands)
    labels = join_nearest(X, graph.islands, k)
    return SpectralClustering(labels, np.eye(k)[labels], np.zeros(k + 1))


def _has_strays(graph: NormalizedGraph, labels: Indices) -> bool:
    """Whether some cluster is thinly connected, and has far less than its share of the volume."""
    sizes, volumes = np.bincount(labels), np.bincount(labels, graph.roots**2)
    is_thin = volumes / sizes < 0.75 * volumes.sum() / sizes.sum()
    return bool(np.any(is_thin & (volumes < volumes.mean() / 4)))


def _default_graph(X: Floats, copies: Indices, k: int, lightest: float) -> NormalizedGraph:
    n, usual_size = len(X), len(X) // k
    if n == 1:
        return NormalizedGraph(np.zeros((1, 1)))
    # In a small table, ten neighbours would reach outside a cluster of the usual size.
    neighbours = min(NEIGHBOURS, max(usual_size - 1, 2), n - 1)
    if X.shape[1] == 1:  # on a line there is no way around a chance gap
        neighbours = max(neighbours, min(usual_size // 30, 5 * NEIGHBOURS))
    W = scaled_graph(X, neighbours, lightest)
    if copies.max() > 1:
        heavier = sparse.diags_array(np.sqrt(copies), format="csr")
        W = heavier @ W @ heavier
    return NormalizedGraph(W)


def _for_rows(fit: SpectralClustering, vertices: Indices) -> SpectralClustering:
    labels = in_order_of_appearance(fit.labels[vertices])
    return SpectralClustering(labels, fit.embedding[vertices], fit.eigenvalues)
