"""From points to a graph: its symmetric (n, n) matrix W of weights, with a zero diagonal."""

import numpy as np
from numpy.typing import ArrayLike

from lib import adjacency
from lib.adjacency import Graph, from_choices, nearest_neighbours
from lib.checks import Floats, Indices, as_matrix, as_positive
from lib.distances import squared_distances


def gaussian_graph(X: ArrayLike, sigma: float) -> Floats:
    """The full graph: wᵢⱼ = exp(−‖xᵢ − xⱼ‖² / 2σ²).

    Lesson: chapters/spectral/graphs.ipynb
    >>> gaussian_graph([[0], [1]], sigma=1).round(2).tolist()
    [[0.0, 0.61], [0.61, 0.0]]
    """
    X, sigma = as_matrix(X), as_positive(sigma, "sigma")
    adjacency.require_room(len(X), "X", "Leave out sigma, for the neighbour graph")
    with np.errstate(over="ignore"):
        if len(X) > adjacency.LARGE_GRAPH:
            from lib.fast.distances import gaussian_tiles

            return gaussian_tiles(X, sigma)
        W = np.exp(-squared_distances(X, X) / sigma / sigma / 2)
    np.fill_diagonal(W, 0)
    return np.minimum(W, W.T)  # their rounding may differ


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
    return 1.0 * (choices > 0.75 * mutual)  # one end's choice gives ½, and both give 1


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
    """The wᵢⱼ of `scaled_graph` from each row to its `nearest`, where σᵢ is its mean distance to them."""
    sigma = distances.mean(axis=1)
    sigma[sigma == 0] = sigma[sigma > 0].min(initial=1e100)  # for rows with many copies
    s = np.sqrt(sigma[:, None] * sigma[nearest])
    density = np.minimum(np.median(sigma) / s, 5)
    weights = np.maximum(density * np.exp(-2 * (distances / s) ** 2), lightest)
    # Up to 2,000 rows the power is 0, and the rest changes nothing. A larger sample has points even between
    # its clusters, so edges get lighter again where the smoothed density, 1 / τ, is below its median.
    power = np.interp(len(sigma), (2000, 4000), (0, 2.5))
    tau = sigma[nearest].mean(axis=1)
    height = np.clip(np.median(tau) / tau, 0.1, 2) ** power
    return weights * np.minimum(height[:, None], height[nearest])


def islands(W: Graph) -> Indices:
    """Number the connected components: label(i) = label(j) if a path joins i and j.

    Lesson: chapters/spectral/graphs.ipynb
    >>> islands([[0, 0, 1], [0, 0, 0], [1, 0, 0]]).tolist()
    [0, 1, 0]
    """
    return adjacency.components(adjacency.as_graph(W))
