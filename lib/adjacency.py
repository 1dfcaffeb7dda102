"""A graph's matrix of weights, as a NumPy array or a SciPy sparse matrix.

Here are the computations that the lessons leave to a library: checking the matrix, storing
it, and finding neighbours, connected components and the first eigenvectors of a Laplacian.
"""

from typing import Any

import numpy as np

from lib.checks import Floats, Indices, as_count, as_matrix
from lib.distances import squared_distances

Graph = Any  # a NumPy array, or a SciPy sparse matrix
Pairs = tuple[Floats, Floats]  # ascending eigenvalues, and their vectors as columns
LARGE_GRAPH = 500  # vertices; up to here, finding all n eigenvectors takes under 50 ms
MOST_DENSE_ROWS = 16_000  # 2 GB


def as_graph(W: Graph) -> Graph:
    """A symmetric float64 copy of W without its diagonal. A sparse W stays sparse."""
    if hasattr(W, "toarray"):
        from scipy.sparse import csr_array

        if W.ndim != 2 or 0 in W.shape:
            raise ValueError(f"W must be square and not empty, but is {W.shape}.")
        W = csr_array(W, copy=True)
        W.sum_duplicates()
        if W.dtype.kind == "c" or not np.isfinite(W.data).all():
            raise ValueError("W has a NaN, infinite or complex weight. Replace or drop it.")
        W = W.astype(np.float64)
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


def weight_to_others(W: Graph, keys: Indices, relation: np.ufunc) -> Floats:
    """For each i, Σⱼ wᵢⱼ over those j for which relation(keys[i], keys[j]) holds."""
    if isinstance(W, np.ndarray):
        return np.einsum("ij,ij->i", W, relation(keys[:, None], keys))
    W = W.tocoo()
    chosen = W.data * relation(keys[W.row], keys[W.col])
    return np.bincount(W.row, chosen, len(keys)).astype(float)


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
    n, count = nearest.shape
    if dense:
        require_room(n, "X", "Leave out dense=True")
        chosen = np.zeros((n, n))
        np.put_along_axis(chosen, nearest, weights / 2, axis=1)
    else:
        from scipy.sparse import csr_array

        # SciPy's solvers and scikit-learn want 32-bit indices.
        starts = np.arange(0, nearest.size + 1, count, dtype=np.int32)
        entries = weights.ravel() / 2, nearest.astype(np.int32).ravel(), starts
        chosen = csr_array(entries, (n, n)).tocsc().T  # the quickest way to sort them
    return chosen + chosen.T


def components(W: Graph) -> Indices:
    """Each vertex's connected component, by a search from each vertex that has none yet."""
    if not isinstance(W, np.ndarray):
        from scipy.sparse.csgraph import connected_components

        return in_order_of_appearance(connected_components(W, connection="strong")[1])
    numbers = np.full(len(W), -1)
    while numbers.min() < 0:
        number, reached = numbers.max() + 1, np.arange(len(W)) == numbers.argmin()
        numbers[reached] = number
        while reached.any() and numbers.min() < 0:
            reached = W[reached].any(axis=0) & (numbers < 0)
            numbers[reached] = number
    return numbers


def in_order_of_appearance(labels: Indices) -> Indices:
    """The same groups, renumbered: row 0 is in group 0, the next new group is 1, and so on."""
    _, first, groups = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[groups]


def scaled_laplacian(W: Graph, mass: Floats) -> Graph:
    """M^-½ (D − W) M^-½ with M = diag(mass), so L_sym if the masses are the degrees. 0 counts as 1."""
    roots = np.sqrt(mass + (mass == 0))
    return with_diagonal(0 - W / roots / roots[:, None], W.sum(axis=1) / roots / roots)


def eigenpairs(W: Graph, count: int, mass: float = 0, tolerance: float = 1e-5) -> Pairs:
    """The `count` smallest eigenvalues of L_sym, and their vectors. With a `mass`, those of (D − W) / mass.

    For a small graph this is `np.linalg.eigh`, except that the zero eigenvalues are set exactly. The
    `tolerance` is only for the solvers of large graphs.
    """
    masses = np.full(W.shape[0], mass) if mass else W.sum(axis=1)
    roots = np.sqrt(masses + (masses == 0))
    # Each component has the eigenvalue 0, with a known vector: D^½ 1 on it, and 0 elsewhere.
    # These are the columns of `null`, scaled to length 1 in two steps so that no square underflows.
    part = components(W)
    null = roots[:, None] * (part[:, None] == np.arange(min(count, part.max() + 1)))
    null /= null.max(axis=0)
    null /= np.linalg.norm(null, axis=0)
    n, known = null.shape
    wanted = min(count, n) - known
    if wanted == 0:
        return np.zeros(known), null
    found = None
    if n > max(LARGE_GRAPH, 8 * count):
        from lib.fast.lanczos import smallest_eigenpairs

        found = smallest_eigenpairs(W, roots, null, wanted, tolerance)
    if found is None:
        require_room(n, "The graph", "Ask for fewer eigenvectors, or add edges")
        # The solver would mix the known vectors with those of tiny eigenvalues. Adding 3 vvᵀ for each
        # raises its eigenvalue to 3, and so to the end of the list, since no other is above 2.
        found = np.linalg.eigh(scaled_laplacian(as_array(W), masses) + 3 * null @ null.T)
    values, vectors = found
    values = np.append(np.zeros(known), np.maximum(values[:wanted], 0))
    return values, np.hstack([null, starting_positive(vectors[:, :wanted])])


def starting_positive(vectors: Floats) -> Floats:
    """Each column, negated if need be so that its first clearly non-zero entry is positive."""
    first = (np.abs(vectors) > 1e-3 * np.abs(vectors).max(axis=0)).argmax(axis=0)
    return vectors * np.sign(vectors[first, np.arange(len(first))])


def faint_eigenpairs(W: Floats) -> Pairs:
    """L's first pairs, from L⁺ = RRᵀ. Each pivot is a sum of weights, so no digit cancels."""
    U, pivots = np.zeros_like(W), np.full(len(W), np.inf)
    for i in range(len(W) - 1):  # Grassmann, Taksar and Heyman's elimination
        row = W[i, i + 1 :] + (U[:i, i] * pivots[:i]) @ U[:i, i + 1 :]
        pivots[i] = max(row.sum(), 1e-300)
        U[i, i + 1 :] = row / pivots[i]
    R = np.linalg.inv(np.eye(len(W)) - U) / np.sqrt(pivots)
    vectors, sizes, _ = np.linalg.svd(R - R.mean(axis=0))
    return np.append(0, sizes[:-1][:2] ** -2), starting_positive(vectors[:, [-1, 0]])
