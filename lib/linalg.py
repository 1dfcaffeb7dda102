"""Solve the linear systems of regression without losing digits to rounding.

Nothing here changes a formula of the lessons. In exact arithmetic, `solve` is `np.linalg.solve`, and a fit
to the columns of `well_conditioned` is the fit to X. Ordinary tables need only the functions down to that
one. The rest is for nearly dependent columns, and for huge entries such as the fill value 9.97e36.
"""

from dataclasses import dataclass

import numpy as np

from lib.checks import Floats, Numbers

# A solve loses about log₁₀(condition number) of its 16 digits. A direct solution must stay below the first
# limit. An iteration such as Newton's corrects its own errors, and so may go up to the second.
WELL_CONDITIONED, ILL_CONDITIONED = 1e5, 1e10
HUGE = 1e7  # times a column's usual size: the square of such a value hides the others
LARGE_ELIMINATION = 2e6  # multiplications


@dataclass(frozen=True, eq=False)
class Rotation:
    """New columns Z = (X − origin) V, where the columns of V are perpendicular unit vectors.

    The coefficients a for Z and θ = Va for X have the same length, and the intercept absorbs the shift. So
    both give the same predictions and the same ridge penalty.
    """

    Z: Floats
    V: Floats
    origin: Floats

    def restore(self, intercept: float, coef: Floats) -> tuple[float, Floats]:
        """The b and θ for X, from those for Z."""
        return float(intercept - self.origin @ (self.V @ coef)), self.V @ coef

    def parameters(self, intercept: float, coef: Floats) -> Floats:
        """The b and θ for Z as one vector, from those for X."""
        return np.r_[intercept + self.origin @ coef, coef @ self.V]


def solve(A: Floats, b: Floats) -> Floats:
    """A⁻¹b for a positive definite A, scaled to a unit diagonal so that no column's unit matters."""
    scale = np.sqrt(A.diagonal())
    return (np.linalg.solve(A / scale / scale[:, None], (b.T / scale).T).T / scale).T


def condition(A: Floats) -> float:
    """Roughly A's condition number: by how much `solve` magnifies a random vector of errors."""
    errors = np.random.default_rng(0).normal(size=len(A))
    try:
        with np.errstate(divide="raise", invalid="raise"):
            scale = np.sqrt(A.diagonal())
            return float(np.linalg.norm(solve(A, errors * scale) * scale))
    except (np.linalg.LinAlgError, FloatingPointError):
        return np.inf


def small_entries(X: Numbers) -> Floats:
    """One of each column's smallest entries, to subtract. Subtracting a huge mean would erase the rest."""
    sample = X[:: len(X) // 256 + 1].astype(np.float64)
    return sample[np.abs(sample).argmin(axis=0), np.arange(X.shape[1])]


def well_conditioned(X: Numbers, lam: float) -> Rotation:
    """X's own columns, only shifted, if XᵀX + λI is safe to solve. Otherwise rotated ones."""
    (n, d), origin = X.shape, small_entries(X)
    Z = X - origin
    centred = Z - Z.mean(axis=0)
    if n > d and condition(centred.T @ centred + lam * np.eye(d)) < WELL_CONDITIONED:
        return Rotation(Z, np.eye(d), origin)
    return rotated(X, np.ones(n))


def remoteness(X: Numbers) -> Floats:
    """Each entry's size, as a multiple of its column's usual size: about 1, unless the entry is huge.

    A size is the distance from a small entry. The usual size is the median of the distinct sizes, so that a
    fill value counts once, however many rows have it.
    """
    ordered = np.sort(sizes := np.abs(X - small_entries(X)), axis=0)
    ranks = np.cumsum(np.diff(ordered, axis=0, prepend=0) > 0, axis=0)  # ties share a rank
    usual = ordered[(2 * ranks >= ranks[-1]).argmax(axis=0), np.arange(X.shape[1])]
    if (is_varied := ranks[-1] > 1).any():  # a column of two values is judged by the others
        usual = np.where(is_varied, usual, np.minimum(usual, np.median(usual[is_varied])))
    return sizes / np.where(usual > 0, usual, 1)


def split_huge(X: Numbers) -> tuple[Floats, Floats]:
    """X as a sum of two tables: its huge entries, such as fill values, and the others."""
    X, huge = np.asarray(X, np.float64), np.zeros(X.shape)
    # A few rows show that most tables have no such entry, which saves sorting them.
    gaps = np.diff(np.sort(X[:: len(X) // 8 + 1], axis=0), axis=0)
    if (np.ptp(X, axis=0) > HUGE * gaps.min(axis=0, initial=np.inf)).any():
        # A value that is huge in one column counts as huge in those with larger units too.
        huge = np.where(np.isin(X, X[remoteness(X) > HUGE]), X, 0)
    return huge, X - huge


def scaled_down(huge: Floats, rest: Floats) -> Floats:
    """huge + rest, with each independent mix of the huge rows shrunk to about HUGE times the rest."""
    mixes, Q = eliminate(huge.T.copy(), np.abs(huge.T), np.ones(huge.shape[1]))
    lengths = np.linalg.norm(rest[:, huge.any(axis=0)], axis=0)
    lengths = lengths[lengths > 0] if lengths.any() else np.ones(1)
    excess = np.abs(mixes).max(axis=0) / (HUGE * np.sqrt(lengths.min() * lengths.max()))
    return rest + Q @ (mixes / excess.clip(1)).T


def rotated(X: Numbers, weights: Floats) -> Rotation:
    """Well-conditioned columns, one for each direction in which the weighted rows vary.

    It serves the purpose of the SVD's rotation XV = US, and likewise leaves out the directions in which no
    row varies, which gives the minimum-norm solution. But an SVD would treat all that is far below the
    largest entry as rounding error, and `eliminate` keeps it.
    """
    # The origin is a small row with a large weight. Subtracting it erases the fewest digits.
    lengths = np.abs(X, dtype=np.float64).sum(axis=1)
    first = ((lengths + np.median(lengths)) / weights).argmin()
    (huge, huge_sizes), (A, sizes) = (
        (part - part[first], np.abs(part) + np.abs(part[first])) for part in split_huge(X)
    )
    # The huge entries are rotated alone, so that where they cancel, the others keep their digits.
    # U holds their directions, and `along` the table's part in those. Most tables have neither.
    rows = huge.any(axis=1)
    Z, U = eliminate(huge[rows], huge_sizes[rows], weights[rows])
    along, along_sizes = A @ U, sizes @ np.abs(U)
    A, sizes = A - along @ U.T, sizes + along_sizes @ np.abs(U.T)
    is_left = (np.abs(A) > 1e-13 * sizes).any(axis=0)  # the others are rounding error
    A, sizes = A * is_left, sizes * is_left
    along[rows] += Z
    A, sizes = np.hstack([A, along]), np.hstack([sizes, along_sizes + np.abs(along)])
    if A.size * min(A.shape) > LARGE_ELIMINATION and np.ptp(weights) == 0:
        from lib.fast.householder import eliminate_after_qr

        Z, V = eliminate_after_qr(A, sizes)
    else:
        Z, V = eliminate(A, sizes, weights)
    return Rotation(Z, V[: len(U)] + U @ V[len(U) :], X[first].astype(np.float64))


def eliminate(A: Floats, sizes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Z and an orthonormal V with A = ZVᵀ, by Gaussian elimination (Demmel and others, 1999).

    Each round picks the largest entry of the weighted rows, the pivot, and subtracts multiples of its row
    from all rows, to clear its column. The multiples go into L and the row into U, so that A = LU in the
    end. The rounds stop when every entry is below `noise`, an estimate of its rounding error. That starts in
    proportion to `sizes`, the magnitudes of the numbers that the entry was computed from.
    """
    noise, L, U = sizes * (16 * np.finfo(float).eps * np.sqrt(sum(A.shape))), [], []
    while (signal := np.abs(A) * (np.abs(A) > noise)).any():
        i = (signal.max(axis=1) * weights).argmax()
        j = signal[i].argmax()
        # An entry that is only noise counts as 0, unless it is too small to matter beside the pivot.
        is_usable = (signal[:, j] > 0) | (noise[:, j] * weights < signal[i, j] * weights[i])
        L.append(A[:, j] * is_usable)
        U.append(A[i] * (signal[i] > 0) / A[i, j])
        # The subtraction spreads the errors of the pivot's row and column.
        np.maximum(noise, np.outer(np.abs(L[-1] / A[i, j]), noise[i]), out=noise)
        np.maximum(noise, np.outer(noise[:, j], np.abs(U[-1])), out=noise)
        A -= np.outer(L[-1], U[-1])
        A[i], A[:, j] = 0, 0
        noise *= A != 0  # equal fill values cancel exactly
    lower, upper = np.reshape(L, (len(L), len(A))).T, np.reshape(U, (len(U), A.shape[1]))
    # With UUᵀ = FFᵀ, the rows of F⁻¹U are orthonormal. So Vᵀ = F⁻¹U and Z = LF.
    factor = np.linalg.cholesky(upper @ upper.T)
    return lower @ factor, np.linalg.solve(factor, upper).T
