"""The smallest eigenpairs of a neighbour graph, by SciPy's LOBPCG with aggregation multigrid.

A few products with L remove the jagged part of an error. What is left is smooth, so a coarser graph, in
which neighbours are merged, can describe it at a fraction of the cost.

Knyazev, "Toward the optimal preconditioned eigensolver", 2001.
Notay, "An aggregation-based algebraic multigrid method", 2010.
"""

import warnings
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lobpcg

from lib.checks import Floats, Numbers

# Jacobi steps that together damp the eigenvalues from 0.2 to 2: Chebyshev's nodes.
STEPS = (1 / (1.1 + 0.9 * np.cos(np.pi * (np.arange(4) + 0.5) / 4))).tolist()
# Merged vertices move as rigid blocks, which makes the coarse graph too stiff.
OVERSHOOT = 1.5


def by_multigrid(A: sparse.csr_array, null: Floats, wanted: int) -> Floats | None:
    """Rows that span the first eigenvectors of A beyond the `null` rows, or None on failure."""
    levels, coarse, heights, block = [], A, null.sum(axis=0), wanted + 1
    while len(heights) > max(300, 10 * (len(null) + block)):
        spread, heights = _merge_neighbours(coarse, heights)
        scale = sparse.diags_array(1 / coarse.diagonal())
        levels.append([M.astype(np.float32) for M in (scale @ coarse, scale, spread)])
        coarse = (spread.T @ coarse @ spread).tocsr()
    values, vectors = (each[..., len(null) :] for each in np.linalg.eigh(coarse.toarray()))
    # float32 cannot hold a smaller value, and a larger one's vector is too jagged to coarsen.
    if len(values) < block or values[0] < 1e-9 or values[wanted - 1] > 0.1:
        return None
    inverse = ((vectors / values) @ vectors.T).astype(np.float32)

    def cycle(r: Numbers, depth: int = 0, guess: bool = False) -> Numbers:
        """Roughly A⁻¹r. Or, as a `guess`, the coarsest graph's eigenvectors made smooth."""
        if depth == len(levels):
            return vectors[:, : 2 * block + 8].astype(np.float32) if guess else inverse @ r
        jacobi, scale, spread = levels[depth]
        x, target = spread @ cycle(OVERSHOOT * (spread.T @ r), depth + 1, guess), scale @ r
        for step in STEPS:
            x -= step * (jacobi @ x - target)
        return x

    start = cycle(np.zeros((A.shape[0], 1), np.float32), guess=True).astype(float)
    # The coarse graph may rank them wrongly, so take the best.
    start -= null.T @ (null @ start)
    start = start @ linalg.eigh(start.T @ (A @ start), start.T @ start)[1][:, :block]
    enough, M = values[wanted - 1] / 100, lambda r: cycle(r.astype("f4")).astype(float)
    solve = partial(lobpcg, A, M=M, tol=enough, maxiter=50, largest=False)
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        found, V = solve(start, Y=null.T)
        # The coarse graph can hide an eigenvector, which a run from a random start would reach.
        noise = np.random.default_rng(0).normal(size=(len(V), 1))
        (following,), _ = solve(noise, Y=np.hstack([null.T, V]))
        errors = np.linalg.norm(A @ V - V * found, axis=0)[:wanted]
        if errors.max() < 2 * enough and following > found[wanted - 1] - enough / 10:
            return V.T[:wanted]
    return None


def _merge_neighbours(
    A: sparse.csr_array, heights: Floats
) -> tuple[sparse.csr_array, Floats]:
    """Group each vertex with its firmest neighbour: a unit column a group, shaped like `heights`."""
    n, starts = len(heights), A.indptr[:-1]
    # Among equal bonds all would choose the same direction, and merge into one long chain.
    appeal = np.random.default_rng(0).uniform(0.9, 1, n) / np.sqrt(A.diagonal())
    bond = A.data * appeal[A.indices]
    firmest = np.flatnonzero(
        bond == np.repeat(np.minimum.reduceat(bond, starts), np.diff(A.indptr))
    )
    rows = np.arange(n + 1, dtype=np.int32)
    partners = A.indices[firmest[firmest.searchsorted(starts)]]
    # A loosely attached group may have an eigenvector of its own, so it joins no other.
    is_loose = A.diagonal() < 0.25 * np.median(A.diagonal())
    partners = np.where(is_loose, rows[:-1], partners)
    groups = connected_components(sparse.csr_array((heights, partners, rows), (n, n)))[1]
    merged = np.sqrt(np.bincount(groups, heights**2))
    return sparse.csr_array((heights / merged[groups], groups, rows)), merged
