"""From points to a graph. Each function returns the symmetric (n, n) weights, with a zero diagonal."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lib.checks import Floats, Indices, as_count, as_matrix, as_positive
from lib.distances import squared_distances
from lib.fast.threads import in_parallel
from lib.spectral.neighbours import Neighbours, nearest_neighbours
from lib.spectral.weights import as_graph, island_numbers, require_room

NEIGHBOURS = 10
# No edge to a neighbour is lighter than this, so that a remote point keeps hold of the rest.
LIGHTEST = 1e-6
# Without a cap, a clump of nearly equal rows would outweigh all the others.
MOST_CROWDING = 5
# The power of `deepen_valleys` rises from 0 between these sizes, and applies within this range.
DEEPENING_ROWS, DEEPEST_POWER, DENSITY_RANGE = (2000, 4000), 2.5, (0.1, 2)
# exp(−690) is 1e-300. Smaller numbers lose digits, and slow the processor down.
LAST_EXPONENT = -690.0
TILE = 256


def gaussian_similarity(squared: Floats, sigma: float) -> Floats:
    """exp(−‖xᵢ − xⱼ‖² / 2σ²), from the squared distances."""
    with np.errstate(over="ignore"):
        exponent = squared * max(-0.5 / sigma / sigma, -1e308)
    if exponent.min() > LAST_EXPONENT:
        return np.exp(exponent, out=exponent)
    return np.exp(exponent, out=np.zeros_like(exponent), where=exponent > LAST_EXPONENT)


def gaussian_graph(X: ArrayLike, sigma: float) -> Floats:
    """The full graph: every pair of rows is joined by its Gaussian similarity."""
    X, sigma = as_matrix(X), as_positive(sigma, "sigma")
    require_room(
        len(X),
        "X",
        "Use the sparse neighbour graph: spectral_clustering without sigma, or scaled_graph",
    )
    W = np.empty((len(X), len(X)))

    def fill(start: int) -> None:
        down = slice(start, start + TILE)
        for across in (slice(left, left + TILE) for left in range(start, len(X), TILE)):
            tile = gaussian_similarity(squared_distances(X[down], X[across]), sigma)
            if across == down:
                tile = np.minimum(tile, tile.T)  # rounding may differ
            W[down, across], W[across, down] = tile, tile.T

    in_parallel(fill, range(0, len(X), TILE))
    np.fill_diagonal(W, 0)
    return W


def neighbour_graph(
    X: ArrayLike, neighbours: int = NEIGHBOURS, mutual: bool = False
) -> sparse.csr_array:
    """Weight 1 where either row is among the other's nearest (both, if `mutual`)."""
    _, rows = _search(X, neighbours)
    chosen = _directed(rows, np.ones(rows.shape))
    return chosen.minimum(chosen.T) if mutual else chosen.maximum(chosen.T)


def scaled_graph(
    X: ArrayLike, neighbours: int = NEIGHBOURS, lightest: float = LIGHTEST
) -> sparse.csr_array:
    """Join each row to its neighbours, measuring each edge by the scales at its ends."""
    distances, rows = _search(X, neighbours)
    sigma = local_scales(distances)
    roots = np.sqrt(sigma)
    scales = roots[:, None] * roots[rows]
    crowding = np.minimum(np.median(sigma) / scales, MOST_CROWDING)
    weights = crowding * np.exp(-2 * (distances / scales) ** 2)
    weights = np.maximum(weights, as_positive(lightest, "lightest"))
    chosen = _directed(rows, deepen_valleys(weights, sigma, rows) / 2)
    return chosen + chosen.T


def deepen_valleys(weights: Floats, sigma: Floats, rows: Indices) -> Floats:
    """In a large table, weigh each edge by a power of the density at its thinner end.

    A gap that a small sample leaves empty fills up in a large one. Neighbours then reach
    across it, and only their low density shows that it is there.
    """
    power = np.interp(len(rows), DEEPENING_ROWS, (0, DEEPEST_POWER))
    if power == 0:
        return weights
    around = sigma[rows].mean(axis=1)  # steadier than σᵢ, which matters in a power
    heights = np.clip(np.median(around) / around, *DENSITY_RANGE) ** power
    return weights * np.minimum(heights[:, None], heights[rows])


def local_scales(distances: Floats) -> Floats:
    """σᵢ: the mean distance from row i to its neighbours."""
    scales = distances.mean(axis=1)
    # A row whose neighbours are all copies of it has no scale, and borrows the least.
    return np.where(scales > 0, scales, scales[scales > 0].min(initial=1e100))


def islands(W: Any) -> Indices:
    """Each vertex's connected component, numbered 0, 1, … in order of appearance."""
    return island_numbers(as_graph(W))


def _search(X: ArrayLike, neighbours: int) -> Neighbours:
    X = as_matrix(X)
    if as_count(neighbours, "neighbours") >= len(X):
        raise ValueError(
            f"neighbours is {neighbours}, but each row of X has only {len(X) - 1} others. Lower it."
        )
    return nearest_neighbours(X, neighbours)


def _directed(rows: Indices, weights: Floats) -> sparse.csr_array:
    n, count = rows.shape
    # SciPy's solvers and scikit-learn want 32-bit indices.
    starts = np.arange(0, rows.size + 1, count, dtype=np.int32)
    chosen = sparse.csr_array(
        (weights.ravel(), rows.astype(np.int32).ravel(), starts), (n, n)
    )
    chosen.sort_indices()
    return chosen
