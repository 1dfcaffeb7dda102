"""The whole method. `cluster_graph` is the lesson's four steps, so read it first."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lib import adjacency, checks, kmeans
from lib.adjacency import Graph, Pairs, components, eigenpairs, in_order_of_appearance
from lib.checks import Floats, Indices, Numbers, Seed
from lib.spectral import graphs, outliers
from lib.spectral.laplacians import TieWarning


@dataclass(frozen=True, eq=False)
class SpectralClustering:
    """Labels (n,), the unit rows that were clustered, and the first k + 1 eigenvalues of L_sym."""

    labels: Indices = field(repr=False)
    embedding: Floats = field(repr=False)
    eigenvalues: Floats


def spectral_clustering(
    X: ArrayLike, k: int, sigma: float | None = None, seed: Seed = 0
) -> SpectralClustering:
    """The steps of `cluster_graph` on W = `gaussian_graph(X, sigma)`, or else on `scaled_graph(X)`.

    Equal rows get one label. Remote rows are set aside, or each could take one of the k eigenvectors.

    Lesson: chapters/spectral/embedding.ipynb
    >>> spectral_clustering([[0], [1], [2], [7], [8], [9]], 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    X, rng = checks.as_matrix(X), checks.as_generator(seed)
    # Find the distinct rows, X[first], by their bytes, which is quick. Adding 0.0 turns −0.0 into 0.0.
    as_bytes = np.ascontiguousarray(X + 0.0, ">f8").view(f"V{8 * X.shape[1]}").ravel()
    _, first, copy_of, copies = np.unique(as_bytes, True, True, True)
    if checks.as_cluster_count(k, len(X)) > len(first):
        raise ValueError(f"k is {k}, but X has only {len(first)} distinct rows. Lower k.")
    if sigma is None:
        return _for_rows(_by_scaling(X[first], copies, k, rng), copy_of)
    W = graphs.gaussian_graph(X, sigma)
    pieces = components(W > 1e-6)  # a lighter edge is longer than 5σ
    is_remote = np.bincount(pieces) <= max(len(X) / (10 * k), 1)  # a tenth of a cluster
    groups = np.where(is_remote[pieces], pieces + 1, 0)
    return _for_rows(_with_remote(X, W, groups, k, rng, is_full=True), first[copy_of])


def cluster_graph(W: Graph, k: int, seed: Seed = 0) -> SpectralClustering:
    """k-means on the rows uᵢ / ‖uᵢ‖ of U = (v₁ … vₖ), the first k eigenvectors of L_sym.

    Lesson: chapters/spectral/embedding.ipynb
    >>> cluster_graph(np.kron(np.eye(2), np.ones((2, 2))) + 0.1, 2).labels.tolist()
    [0, 0, 1, 1]
    """
    W, rng = adjacency.as_graph(W), checks.as_generator(seed)
    if checks.as_count(k, "k") > W.shape[0]:
        raise ValueError(f"k is {k}, but W has only {W.shape[0]} vertices. Lower k.")
    return _cluster(W, eigenpairs(W, k + 1), k, rng)


def _cluster(W: Graph, found: Pairs, k: int, rng: Generator) -> SpectralClustering:
    """Steps 3 and 4, from k + 1 eigenpairs. If νₖ₊₁ = νₖ, the solver's choice of k vectors is arbitrary."""
    values, U = found[0][: k + 1], found[1][:, :k]
    if 1 < k < len(U) and values[k] < 1e-13:
        raise ValueError(
            f"The graph falls into more than {k} pieces, with next to no weight between "
            "them. Give it more edges (a larger sigma, or none), or raise k."
        )
    if 1 < k < len(U) and values[k] < 1.001 * values[k - 1]:
        more, V = eigenpairs(W, k + 8, tolerance=1e-10)
        U = V[:, more <= (1 + 1e-7) * more[k - 1] + 1e-14]  # keep all that tie with νₖ
        if U.shape == V.shape:
            raise ValueError(f"ν{k} is a much repeated eigenvalue. Change k or sigma.")
        if U.shape[1] > k:
            warnings.warn(f"ν{k} = ν{k + 1}: other clusters are as good.", TieWarning, 3)
    rows = unit_rows(U, W) if k > 1 else np.ones((len(U), 1))
    return SpectralClustering(in_order_of_appearance(k_means(rows, k, rng)), rows, values)


def unit_rows(U: Floats, W: Graph) -> Floats:
    """Scale each row to length 1. A row too short to have a reliable direction copies a neighbour's."""
    U = U * (np.linalg.norm(U, axis=1, keepdims=True) > 0.01 / np.sqrt(len(U)))
    while len(short := np.flatnonzero(~U.any(axis=1))):
        attachment = W[short] @ U.any(axis=1)  # weight to the rows that have a direction
        ready = short[attachment >= 0.01 * attachment.max()]  # the others wait for these
        U[ready] = U[np.ravel((W[ready] * U.any(axis=1)).argmax(axis=1))]  # heaviest edge
    return U / np.linalg.norm(U, axis=1, keepdims=True)


def k_means(rows: Floats, k: int, rng: Generator) -> Indices:
    """Lloyd's algorithm on unit rows. Each seed is the row at the widest angle from the earlier seeds."""
    fits = []
    for _ in range(10):
        chosen, cosines = [rng.integers(len(rows))], np.full(len(rows), -1.0)
        while len(chosen) < k:
            cosines = np.maximum(cosines, rows @ rows[chosen[-1]])
            chosen.append(cosines.round(9).argmin())  # other components all tie at 0
        fits.append(kmeans.lloyd(rows, rows[chosen], 10_000))
        if fits[-1].inertia < 0.15 * len(rows):  # tight clumps need no other start
            break
    return min(fits, key=lambda fit: round(fit.inertia, 6)).labels


def _by_scaling(X: Floats, copies: Numbers, k: int, rng: Generator) -> SpectralClustering:
    """Build the locally scaled graph of distinct rows, weighted by their copies, and find its remote rows."""
    if (n := len(X)) == 1:
        return cluster_graph([[0]], 1)
    # Ten neighbours, but fewer than a cluster holds. A single column has wide gaps by chance, and gets more.
    m = max(min(10, n // k - 1), 2, min(n // k // 30, 50) * (X.shape[1] == 1))
    distances, nearest = adjacency.nearest_neighbours(X, min(m, n - 1))
    weights = graphs.scaled_weights(distances, nearest) * np.sqrt(copies)[nearest]
    dense = n <= adjacency.LARGE_GRAPH
    W = adjacency.from_choices(nearest, weights * np.sqrt(copies)[:, None], dense)
    # Without its long edges (over 6σ of the row at their far end), the graph falls into pieces.
    is_long = distances > 6 * distances.mean(axis=1)[nearest]
    short = adjacency.from_choices(nearest, ~is_long, dense) if is_long.any() else W
    pieces, is_far = components(short), is_long.any(axis=1)
    if (sizes := np.bincount(pieces)).max() < n / (10 * k):  # all tiny: cluster their means
        means = kmeans.update(X, pieces, len(sizes))
        return _for_rows(_by_scaling(means, np.bincount(pieces, copies), k, rng), pieces)
    # A piece is remote if it is tiny, or most of its rows chose a long edge. Those rows are a group each.
    is_remote = (sizes < n / (10 * k)) | (np.bincount(pieces, is_far) > sizes / 2)
    groups = np.where(is_remote[pieces], 1 + np.where(is_far, n + np.arange(n), pieces), 0)
    return _with_remote(X, W, groups, k, rng, is_full=False)


def _with_remote(
    X: Floats, W: Graph, groups: Indices, k: int, rng: Generator, is_full: bool
) -> SpectralClustering:
    """Cluster the main rows (group 0), then place the remote ones. `is_full` means the Gaussian graph."""
    main, whole = np.flatnonzero(groups == 0), W
    if has_remote := max(k, len(X) / 2) < len(main) < len(X):  # a majority is never remote
        W = W[np.ix_(main, main)]
    values, U = eigenpairs(W, k + 1, tolerance=1e-5 if is_full else 1e-3)
    spare = outliers.spare_clusters(values, groups) if has_remote else 0
    if not is_full and not values.any() and (parts := components(W)).max() >= k:
        # With over k components, all k + 1 eigenvalues are 0 and say nothing. Join the nearest components.
        labels = outliers.single_linkage(X[main] if has_remote else X, parts, k)
        fit = SpectralClustering(labels, np.eye(k)[labels], values)
    else:
        fit = _cluster(W, (values, U), k - spare, rng)
    if not has_remote:
        return fit
    labels, rows = outliers.extended(X, groups, spare, fit.labels, fit.embedding)
    if is_full:
        return SpectralClustering(labels, rows, outliers.eigenvalues(whole, groups, values))
    return SpectralClustering(labels, rows, np.append(np.zeros(spare), fit.eigenvalues))


def _for_rows(fit: SpectralClustering, vertices: Indices) -> SpectralClustering:
    """The fit for each row of X, given the vertex that stands for it."""
    labels = in_order_of_appearance(fit.labels[vertices])
    return SpectralClustering(labels, fit.embedding[vertices], fit.eigenvalues)
