"""The smallest eigenpairs of a large Laplacian, by Lanczos's method (ARPACK) with deflation.

One run can miss a copy of a repeated eigenvalue, but it does find the smallest one. So the vectors found
are projected out, and runs from new random starts follow until one finds nothing smaller. Each run works
on a function of L that spreads the smallest eigenvalues apart: a polynomial, or the inverse.

Lehoucq and Sorensen, "Deflation techniques for an implicitly restarted Arnoldi iteration", 1996.
Ericsson and Ruhe, "The spectral transformation Lanczos method", 1980.
Zhou and Saad, "A Chebyshev-Davidson algorithm for large symmetric eigenproblems", 2007.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.linalg.blas import daxpy, dsymv, dtrsv
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

from lib.adjacency import Pairs
from lib.checks import Floats
from lib.fast.block_lanczos import STRIP, by_block_lanczos
from lib.fast.multigrid import by_multigrid
from lib.fast.threads import one_blas_thread
from lib.progress import counted

Operator = Callable[[Floats], Floats]

SHIFT = 1e-12  # makes L invertible
NEGLIGIBLE = 1e-20  # such entries of L cannot move an eigenvalue, even all together
WIDEST_BAND = 6000  # the factors of a sparse matrix with a wider band fill the memory
FLAT = 3  # a graph whose squared band is below this many times its edges has sparse factors
SOLID = 0.1  # with a band above this share of the vertices, multigrid gains nothing
# Multigrid serves only the default graph, which has no faint edges, and alone has this tolerance.
MULTIGRID_ROWS, LOOSE = 10_000, 1e-3
# The tolerance of a closing run: a looser one might stop at the higher of two close eigenvalues.
TIGHT = 1e-5


class DenseLaplacian:
    """L = R⁻¹(D − W)R⁻¹, which is formed only on demand."""

    least_bound = 0.2  # for smaller eigenvalues, products with L cost more than its factors
    restarts, is_flat, has_room = 30, False, True

    def __init__(self, W: Floats, roots: Floats) -> None:
        # W is symmetric, and BLAS reads column by column.
        self.W, self.roots, self.order = np.ascontiguousarray(W).T, roots, np.arange(len(W))
        self.diagonal = dsymv(1, self.W, np.ones(len(W))) / roots / roots

    def times(self, v: Floats) -> Floats:
        """Lv."""
        return self.diagonal * v - dsymv(1, self.W, v / self.roots) / self.roots

    def polynomial(self, bound: float) -> Operator:
        """3 × bound − L. Products are so dear here that a higher degree saves nothing."""
        return lambda v: 3 * bound * v - self.times(v)

    def strip(self, start: int) -> Floats:
        """Some rows of L, from the diagonal onward. Products of tinier numbers would be slow."""
        rows = slice(start, start + STRIP)
        strip = self.W.T[rows, start:] * (-1 / self.roots[start:])
        strip *= 1 / self.roots[rows, None]
        np.fill_diagonal(np.minimum(strip, -NEGLIGIBLE, out=strip), self.diagonal[rows])
        return strip

    def inverse(self) -> Operator:
        """(L + SHIFT)⁻¹, by Cholesky's factorization."""
        L = np.empty(self.W.shape)
        for start in range(0, len(L), STRIP):
            L[start : start + STRIP, start:] = self.strip(start)
        np.fill_diagonal(L, self.diagonal + SHIFT)
        C, _ = linalg.cho_factor(L.T, True, True, check_finite=False)
        return lambda v: dtrsv(C, dtrsv(C, v, lower=1), lower=1, trans=1)


class SparseLaplacian:
    """The same, with its vertices in an `order` that suits the memory and the processor."""

    least_bound = 1e-5

    def __init__(self, W: sparse.csr_array, roots: Floats) -> None:
        order = reverse_cuthill_mckee(W, symmetric_mode=True)
        places, lengths = np.argsort(order), np.diff(W.indptr)
        band = 2 * float(np.abs(places.repeat(lengths) - places.take(W.indices)).mean())
        # Two steps reach about 2ᵈ times as many vertices as one. Beyond d = 2, factors fill up.
        some = W[:: len(order) // 100 + 1]
        flat = FLAT if (some @ W).nnz < 4 * some.nnz else FLAT / 10
        self.is_flat, self.has_room = band**2 < flat * W.nnz, band < WIDEST_BAND
        self.is_solid = not self.is_flat and len(roots) > max(band / SOLID, MULTIGRID_ROWS)
        self.restarts = 60 if self.has_room else 1000
        # A product is a third quicker if rows of one length follow each other.
        by_length = order[np.argsort(lengths[order], kind="stable")]
        self.order = order if self.is_flat else by_length
        self.A, roots = W[self.order][:, self.order], roots[self.order]
        self.diagonal = self.A @ np.ones(len(roots)) / roots / roots
        self.A.data /= roots.repeat(lengths[self.order])
        self.A.data /= roots.take(self.A.indices)

    def times(self, v: Floats) -> Floats:
        """Lv."""
        return self.diagonal * v - self.A @ v

    def shifted(self, shift: float) -> sparse.csr_array:
        """L + shift."""
        return sparse.diags_array(self.diagonal + shift, format="csr") - self.A

    def polynomial(self, bound: float) -> Operator:
        """Chebyshev's, which stays within ±1 from 2 × bound to 2, and grows quickly below."""
        if bound > 0.5:
            return lambda v: 3 * v - self.times(v)
        M = self.shifted(-1 - bound) * (2 / (bound - 1))

        def chebyshev(v: Floats) -> Floats:
            before, now = v, M @ v / 2
            for _ in range(int(2 / np.sqrt(bound))):
                before, now = now, daxpy(before, M @ now, a=-1)
            return now

        return chebyshev

    def inverse(self) -> Operator:
        """(L + SHIFT)⁻¹, by SuperLU in an order that uses the symmetry."""
        A, options = self.shifted(SHIFT).T, {"SymmetricMode": True, "Equil": False}
        factors = splu(A, "MMD_AT_PLUS_A", 0, relax=1, panel_size=1, options=options)
        return partial(factors.solve, trans="T")  # the same, as L is symmetric, but quicker


Laplacian = DenseLaplacian | SparseLaplacian


def smallest_eigenpairs(
    W: Any, roots: Floats, null: Floats, wanted: int, tolerance: float
) -> Pairs | None:
    """The first eigenpairs of R⁻¹(D − W)R⁻¹ beyond its `null` space; None if they do not converge."""
    L = (DenseLaplacian if isinstance(W, np.ndarray) else SparseLaplacian)(W, roots)
    null, rows, found = null[L.order].T, None, None
    with one_blas_thread(), suppress(ArpackError):
        # The block methods are quicker, but work in float32 and so serve only a loose tolerance.
        if isinstance(L, DenseLaplacian) and tolerance >= TIGHT:
            rows = by_block_lanczos(L.strip, null, wanted)
        elif isinstance(L, SparseLaplacian) and L.is_solid and tolerance >= LOOSE:
            rows = by_multigrid(L.shifted(SHIFT), null, wanted)
        if rows is not None:
            found = _rayleigh_ritz(L, rows - rows @ null.T @ null)
        elif not L.is_flat:
            found = _by_polynomial(L, null, wanted, tolerance)
    if not found and L.has_room:
        inverse = L.inverse()  # a factorization gains from BLAS's threads
        with one_blas_thread(), suppress(ArpackError):
            found = _deflated(L, inverse, null, wanted, tolerance, extra=4)
    return found and (found[0], found[1].T[np.argsort(L.order)])


def _by_polynomial(L: Laplacian, null: Floats, wanted: int, tol: float) -> Pairs | None:
    """None, if the eigenvalues are so small that the inverse is quicker or more exact."""
    rough = _run(L, L.polynomial(1), null, wanted, 0.02, extra=6)
    bound = _rayleigh_ritz(L, rough)[0][-1]  # no wanted eigenvalue is above this
    while bound > L.least_bound:
        found = _deflated(L, L.polynomial(bound), null, wanted, tol, extra=10)
        if found[0][-1] > bound / 50:  # otherwise the polynomial was too flat to part them
            return found
        bound = found[0][-1]
    return None


def _deflated(
    L: Laplacian, f: Operator, null: Floats, wanted: int, tol: float, extra: int
) -> Pairs:
    """Find all pairs but the last. Then add single pairs, until the newest comes after those."""
    values, found = np.empty(0), null[:0]
    for _ in counted(count(), "eigensolver step"):
        missing = wanted - 1 - len(found)
        enough = (tol if missing > 0 else min(tol, TIGHT)) / 5
        new = _run(L, f, np.vstack([null, found]), max(missing, 1), enough, extra)
        floor = values[: wanted - 1].max(initial=0) * (1 - tol / 5) - 1e-15
        values, found = _rayleigh_ritz(L, np.vstack([found, new]))
        if missing <= 0 and new[0] @ L.times(new[0]) >= floor:
            break
    return values[:wanted], found[:wanted]


def _run(
    L: Laplacian, f: Operator, known: Floats, size: int, tol: float, extra: int
) -> Floats:
    """Up to `size` leading eigenvectors of f(L), as rows orthogonal to the `known` rows.

    ARPACK tests for convergence only when its basis is full, so a quick run wants few `extra` vectors.
    """

    def project(v: Floats) -> Floats:
        return v - (v @ known.T) @ known

    n = known.shape[1]
    A = LinearOperator((n, n), lambda v: project(f(project(v))), dtype=float)
    start = project(np.random.default_rng([len(known), extra]).standard_normal((n,)))
    sizes, vectors = eigsh(
        A, size, which="LA", v0=start, ncv=2 * size + extra, tol=tol, maxiter=L.restarts
    )
    if sizes.max() > 1e9:
        # Eigenvalues near rounding need purer vectors, which one more product gives.
        vectors = np.column_stack([A @ v for v in vectors.T]) / sizes
    # Beside a much larger eigenvalue, a vector has few digits. A later run finds it again.
    return project(vectors.T[sizes >= 1e-4 * sizes.max()])


def _rayleigh_ritz(L: Laplacian, rows: Floats) -> Pairs:
    """The best approximations to eigenpairs within the span of the rows."""
    images = np.array([L.times(row) for row in rows])
    values, mixes = linalg.eigh(images @ rows.T, rows @ rows.T)
    return values, mixes.T @ rows
