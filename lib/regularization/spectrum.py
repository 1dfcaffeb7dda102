"""The SVD of centred data, for columns that are nearly dependent, in very different units, or both.

A plain SVD measures everything against the largest column, so it mistakes a column in small units for
rounding noise. Here each column is measured against its own size.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, lu, qr, solve_triangular

from lib.checks import Floats, Numbers
from lib.fast.threads import one_blas_thread
from lib.preprocessing.scaling import centred

EPSILON = float(np.finfo(np.float64).eps)
SIMILAR_SIZES = 1e3


@dataclass(frozen=True, eq=False)
class Spectrum:
    """X − mean = U diag(s) Vᵀ, with only the r directions in which the rows really vary."""

    mean: Floats
    U: Floats
    s: Floats
    V: Floats

    def ridge_coefs(self, y: Floats, lams: Floats) -> Floats:
        """θ = V diag(s / (s² + λ)) Uᵀy for a centred y: a column for each λ."""
        s = self.s[:, None]
        return self.V @ ((self.U.T @ y)[:, None] / (s + lams / s))


@one_blas_thread()
def spectrum(X: Numbers) -> Spectrum:
    """Decompose X. A column that equals a mix of others, to within its rounding, adds no direction."""
    n, d = X.shape
    Z, mean = centred(X)
    # An entry's rounding error goes with its size before centring.
    sizes = np.hypot(np.linalg.norm(Z, axis=0), np.sqrt(n) * mean)
    sizes[sizes == 0] = 1
    Z /= sizes
    Q, R, order = qr(Z, overwrite_a=True, mode="economic", pivoting=True)
    noise = 4 * EPSILON * np.sqrt(n + d)
    rank = min(int(np.sum(np.abs(R.diagonal()) > noise)), n - 1)
    if rank == 0:
        return Spectrum(mean, np.empty((n, 0)), np.empty(0), np.empty((d, 0)))
    if rank == d:
        core, row_space = R * sizes[order], np.eye(d)
    else:
        mixes = _mixes(R[:rank, :rank], R[:rank, rank:], noise)
        row_space, factor = _graded_qr(
            np.vstack([np.eye(rank), mixes.T]) * sizes[order, None]
        )
        core = R[:rank, :rank] @ factor.T
    left, s, right = _graded_svd(core)
    return Spectrum(mean, Q[:, :rank] @ left, s, (row_space @ right)[np.argsort(order)])


def _mixes(independent: Floats, dependent: Floats, noise: float) -> Floats:
    """T with independent @ T = dependent, and exact zeros for the columns that play no part.

    A change of units would blow rounding noise in T up into a dependence that is not there.
    """
    inverse = solve_triangular(independent, np.eye(len(independent)))
    mixes = solve_triangular(independent, dependent)
    matters = np.abs(mixes) > noise * np.linalg.norm(inverse, axis=1, keepdims=True)
    is_harmless = np.linalg.norm(independent @ (mixes * ~matters), axis=0) <= noise
    mixes[:, is_harmless] *= matters[:, is_harmless]
    for j in np.flatnonzero(~is_harmless):
        used, refit = matters[:, j], np.zeros(len(mixes))
        Q, R = np.linalg.qr(independent[:, used])
        refit[used] = np.linalg.solve(R, Q.T @ dependent[:, j])
        if np.linalg.norm(independent @ refit - dependent[:, j]) <= 4 * noise:
            mixes[:, j] = refit
    return mixes


def _graded_qr(A: Floats) -> tuple[Floats, Floats]:
    """A = Q F with orthonormal Q. Taking the largest rows first keeps the digits of the small ones."""
    _, order = qr(A[np.argsort(-np.abs(A).max(axis=1))], mode="r", pivoting=True)
    # Elimination finds the row that is largest once the earlier columns are taken out.
    places = lu(A[:, order], p_indices=True)[0]
    Q, R = np.linalg.qr(A[np.argsort(places)][:, order])
    return Q[places], R[:, np.argsort(order)]


def _graded_svd(A: Floats) -> tuple[Floats, Floats, Floats]:
    """U, s and V of a square A. Jacobi's method is slower, but blind to the columns' units."""
    sizes = np.linalg.norm(A, axis=0)
    if sizes.max() <= SIMILAR_SIZES * sizes.min():
        U, s, Vt = np.linalg.svd(A)
        if s[-1] > np.sqrt(EPSILON) * s[0]:
            return U, s, Vt.T
    s, U, V, work, _, failed = lapack.dgejsv(A, joba=0, jobr=0, jobp=0)
    if failed:
        raise np.linalg.LinAlgError(
            "The SVD of X did not converge. Standardize its columns."
        )
    return U, s * (work[0] / work[1]), V
