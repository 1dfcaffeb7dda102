"""A graph as its matrix of edge weights, dense or sparse: the checks, and its islands."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lib.checks import Floats, Indices, as_matrix
from lib.fast.blocks import row_blocks

Graph: TypeAlias = Floats | sparse.csr_array

# A full matrix of this size takes 2 GB, and solving for its eigenvectors up to twice that.
MOST_DENSE_ROWS = 16_000
# A full matrix in which less than this share of the entries matter is solved as a sparse one.
MOSTLY_EMPTY = 0.1


def as_graph(W: Any) -> Graph:
    """A symmetric float64 copy of W without its diagonal. A sparse W stays sparse."""
    if sparse.issparse(W):
        W = sparse.csr_array(W, copy=True)
        W.sum_duplicates()
        if W.dtype.kind == "c" or not np.isfinite(W.data).all():
            raise ValueError("W has a NaN, infinite or complex weight. Replace or drop it.")
        W = W.astype(np.float64)
    else:
        require_room(
            max(getattr(W, "shape", ()), default=0), "W", "Pass a scipy.sparse matrix"
        )
        W = as_matrix(W, "W")
    if W.ndim != 2 or W.shape[0] != W.shape[1] or W.shape[0] == 0:
        raise ValueError(
            f"W must be square, with a row and a column for each vertex, but has shape {W.shape}. "
            "To turn points into a graph, use scaled_graph(X)."
        )
    if W.min() < 0:
        raise ValueError("W has a negative weight. Weights are similarities: zero or more.")
    return _symmetric_sparse(W) if sparse.issparse(W) else _symmetric_dense(W)


def require_room(rows: int, name: str, alternative: str) -> None:
    """Refuse a full matrix that is too large, before any of it is allocated."""
    if rows > MOST_DENSE_ROWS:
        raise ValueError(
            f"{name} has {rows:,} rows, so a full graph needs {8e-9 * rows**2:,.1f} GB of memory; "
            f"the limit is {MOST_DENSE_ROWS:,} rows. {alternative}."
        )


def dense(W: Graph) -> Floats:
    """W as an ordinary array."""
    return W if isinstance(W, np.ndarray) else W.toarray()


def island_numbers(W: Graph) -> Indices:
    """Each vertex's connected component, numbered by first appearance. Any weight above 0 connects."""
    if not isinstance(W, np.ndarray):
        return in_order_of_appearance(connected_components(W, connection="strong")[1])
    # SciPy would copy a full matrix into a sparse one, and overlook weights below 1e-8.
    numbers = np.full(len(W), -1)
    while (unseen := numbers < 0).any():
        number, waiting = numbers.max() + 1, [unseen.argmax()]
        numbers[waiting[0]] = number
        while waiting and (unseen := numbers < 0).any():
            reached = np.flatnonzero(unseen & (W[waiting.pop()] != 0))
            numbers[reached] = number
            waiting.extend(reached)
    return numbers


def in_order_of_appearance(labels: Indices) -> Indices:
    """The same groups, renumbered so that row 0 is in group 0, the next new group is 1, and so on."""
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(first))[labels]


def _symmetric_dense(W: Floats) -> Floats:
    result, largest = np.empty(W.shape), W.max()
    for block in row_blocks(*W.shape):
        result[block] = (W[block] + W.T[block]) / 2
        _require_symmetry(np.abs(result[block] - W[block]).max(), largest)
    np.fill_diagonal(result, 0)
    return result


def _symmetric_sparse(W: sparse.csr_array) -> sparse.csr_array:
    result = (W + W.T) / 2
    _require_symmetry(abs(result - W).max(), W.max())
    result = sparse.csr_array(result - sparse.diags_array(result.diagonal()))
    result.eliminate_zeros()
    return result


def _require_symmetry(difference: float, largest: float) -> None:
    if difference > 1e-6 * largest:  # float32 rounding passes
        raise ValueError(
            "W is not symmetric: an edge must weigh the same both ways. Pass (W + W.T) / 2."
        )
