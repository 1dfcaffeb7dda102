"""From points to a graph: its symmetric (n, n) matrix W of weights, with a zero diagonal."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Indices, as_count, as_matrix, as_positive
from lib.distances import squared_distances

Graph = Any  # a NumPy array, or a SciPy sparse matrix
LARGE_GRAPH = 500  # vertices; up to here, finding all n eigenvectors takes under 50 ms
MOST_DENSE_ROWS = 16_000  # 2 GB


def gaussian_graph(X: ArrayLike, sigma: float) -> Floats:
    """The full graph: wᵢⱼ = exp(−‖xᵢ − xⱼ‖² / 2σ²).

    Lesson: chapters/spectral/graphs.ipynb
    >>> gaussian_graph([[0], [1]], sigma=1).round(2).tolist()
    [[0.0, 0.61], [0.61, 0.0]]
    """
    X, sigma = as_matrix(X), as_positive(sigma, "sigma")
    require_room(len(X), "X", "Use the sparse neighbour graph, by leaving out sigma")
    with np.errstate(over="ignore"):
        if len(X) > LARGE_GRAPH:
            from lib.fast.distances import gaussian_tiles

            return gaussian_tiles(X, sigma)
        W = np.exp(-squared_distances(X, X) / sigma / sigma / 2)
    return with_diagonal(np.minimum(W, W.T), np.zeros(len(X)))  # rounding may differ


def neighbour_graph(
    X: ArrayLike, neighbours: int = 10, mutual: bool = False, *, dense: bool = False
) -> Graph:
    """wᵢⱼ = 1 if either row is among the other's nearest (both, if `mutual`).

    Lesson: chapters/spectral/graphs.ipynb
    >>> neighbour_graph([[0], [1], [3]], 1, dense=True)[1].tolist()
    [1.0, 0.0, 1.0]
    """
    _, nearest = nearest_neighbours(as_matrix(X), neighbours)
    choices = from_choices(nearest, np.ones(nearest.shape), dense)
    return 1.0 * (choices > 0.75 * mutual)


def scaled_graph(
    X: ArrayLike, neighbours: int = 10, lightest: float = 1e-3, *, dense: bool = False
) -> Graph:
    """wᵢⱼ = (median σ / sᵢⱼ) exp(−2‖xᵢ − xⱼ‖² / sᵢⱼ²) between neighbours, with sᵢⱼ = √(σᵢσⱼ).

    Lesson: chapters/spectral/embedding.ipynb
    >>> scaled_graph([[0], [1]], 1, dense=True).round(2).tolist()
    [[0.0, 0.14], [0.14, 0.0]]
    """
    distances, nearest = nearest_neighbours(as_matrix(X), neighbours)
    weights = scaled_weights(distances, nearest, as_positive(lightest, "lightest"))
    return from_choices(nearest, weights, dense)


def scaled_weights(distances: Floats, nearest: Indices, lightest: float = 1e-3) -> Floats:
    """The weight of the edge from each row to each of its `nearest` rows."""
    sigma = distances.mean(axis=1)
    sigma[sigma == 0] = sigma[sigma > 0].min(initial=1e100)  # for rows with many copies
    s = np.sqrt(sigma[:, None] * sigma[nearest])
    density = np.minimum(np.median(sigma) / s, 5)
    weights = np.maximum(density * np.exp(-2 * (distances / s) ** 2), lightest)
    # In a large sample, a gap between clusters shows only as a low density.
    power = np.interp(len(sigma), (2000, 4000), (0, 2.5))
    tau = sigma[nearest].mean(axis=1)
    height = np.clip(np.median(tau) / tau, 0.1, 2) ** power
    return weights * np.minimum(height[:, None], height[nearest])


def nearest_neighbours(X: Floats, neighbours: int) -> tuple[Floats, Indices]:
    """The distances to each row's nearest other rows, and their numbers, nearest first."""
    if as_count(neighbours, "neighbours") >= len(X):
        raise ValueError(f"neighbours is {neighbours}, but X has {len(X)} rows. Lower it.")
    if len(X) > LARGE_GRAPH:
        from lib.fast.nearest_neighbours import search

        return search(X, neighbours)
    squared = squared_distances(X, X)
    np.fill_diagonal(squared, np.inf)
    nearest = np.argsort(squared, kind="stable")[:, :neighbours]
    return np.sqrt(np.take_along_axis(squared, nearest, axis=1)), nearest


def from_choices(nearest: Indices, weights: Floats, dense: bool) -> Graph:
    """Join each row to its `nearest` rows. An edge that only one end chooses counts half."""
    if dense:
        require_room(len(nearest), "X", "Leave out dense=True")
        chosen = np.zeros((len(nearest), len(nearest)))
        np.put_along_axis(chosen, nearest, weights / 2, axis=1)
    else:
        from lib.fast.csr import from_rows

        chosen = from_rows(nearest, weights / 2)
    return chosen + chosen.T


def islands(W: Graph) -> Indices:
    """Number the connected components: label(i) = label(j) if a path joins i and j.

    Lesson: chapters/spectral/graphs.ipynb
    >>> islands([[0, 0, 1], [0, 0, 0], [1, 0, 0]]).tolist()
    [0, 1, 0]
    """
    return components(as_graph(W))


def components(W: Graph) -> Indices:
    """`islands` of a checked graph, by a search from each vertex that has no number yet."""
    if not isinstance(W, np.ndarray):
        from scipy.sparse.csgraph import connected_components

        return in_order_of_appearance(connected_components(W, connection="strong")[1])
    is_edge, numbers = W > 0, np.full(len(W), -1)
    while numbers.min() < 0:
        number, reached = numbers.max() + 1, np.arange(len(W)) == numbers.argmin()
        numbers[reached] = number
        while reached.any() and numbers.min() < 0:
            reached = is_edge[reached].any(axis=0) & (numbers < 0)
            numbers[reached] = number
    return numbers


def in_order_of_appearance(labels: Indices) -> Indices:
    """The same groups, renumbered: row 0 is in group 0, the next new group is 1, and so on."""
    _, first, groups = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[groups]


def as_graph(W: Graph) -> Graph:
    """A symmetric float64 copy of W without its diagonal. A sparse W stays sparse."""
    if hasattr(W, "toarray"):
        from lib.fast.csr import as_csr

        W = as_csr(W)
    else:
        require_room(max(getattr(W, "shape", ()), default=0), "W", "Pass a sparse matrix")
        W = as_matrix(W, "W")
    if W.shape[0] != W.shape[1]:
        raise ValueError(f"W must be square, not {W.shape}. For points, use scaled_graph.")
    if W.min() < 0:
        raise ValueError("W has a negative weight. Weights are similarities: zero or more.")
    if (W - W.T).max() > 2e-6 * W.max():  # float32 rounding passes
        raise ValueError("W is not symmetric. Pass (W + W.T) / 2.")
    return with_diagonal((W + W.T) / 2, np.zeros(W.shape[0]))


def with_diagonal(W: Graph, diagonal: Floats) -> Graph:
    """W with this diagonal. An array is changed in place."""
    if not isinstance(W, np.ndarray):
        from scipy.sparse import diags_array

        return W.tocsr() - diags_array(W.diagonal()) + diags_array(diagonal)
    np.fill_diagonal(W, diagonal)
    return W


def as_array(W: Graph) -> Floats:
    """W as a NumPy array."""
    return W if isinstance(W, np.ndarray) else W.toarray()


def require_room(rows: int, name: str, alternative: str) -> None:
    """Refuse a full matrix that is too large, before any of it is allocated."""
    if rows > MOST_DENSE_ROWS:
        raise ValueError(
            f"{name} has {rows:,} rows, so a full graph needs {8e-9 * rows**2:,.1f} GB of "
            f"memory; the limit is {MOST_DENSE_ROWS:,} rows. {alternative}."
        )
